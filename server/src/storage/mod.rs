//! `Storage`, on SQLite or PostgreSQL.

mod postgres;
mod sqlite;
mod thread;

use std::path::Path;

use whipcord_scripting_boundary::{Response, StorageOp};

use self::postgres::Postgres;
use self::sqlite::Sqlite;
pub(crate) use self::thread::StorageThread;

/// How many values [`Storage::copy_to`] holds at once. Each has up to 1 MiB.
const PAGE_ENTRIES: u32 = 256;

/// A resource's name, and what to do with its storage.
type Call = (String, StorageOp);

/// A resource's name, a key, and its value as JSON text.
type Entry = (String, String, String);

#[derive(Debug, thiserror::Error)]
enum StorageError {
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    #[error("{}", postgres::explain(.0))]
    Postgres(#[from] tokio_postgres::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("its format {0} is from a newer Whipcord")]
    Format(i64),
    #[error("it is damaged ({0}); restore it from a backup")]
    Damaged(String),
    #[error(
        "its encoding is {0}, which can't hold all text. Make a database with ENCODING 'UTF8', and move any values there with whipcord storage copy"
    )]
    Encoding(String),
    #[error("no host matches target_session_attrs={0}")]
    WrongSession(String),
    #[error("the database did not answer in time")]
    Silent,
    #[error("{0}. It is not known whether the last writes were stored")]
    Uncertain(Box<Self>),
}

trait Backend: Send + std::fmt::Debug {
    /// Where it is, without any password.
    fn place(&self) -> String;
    /// Whether it can be read.
    fn check(&mut self) -> Result<(), StorageError>;
    /// Whether it is fit for new values as well.
    fn check_for_writing(&mut self) -> Result<(), StorageError> {
        Ok(())
    }
    fn transact(&mut self, calls: &[Call]) -> Result<Vec<Response>, StorageError>;
    /// The first entries after this resource and key, in order.
    fn page(&mut self, after: (&str, &str), most: u32) -> Result<Vec<Entry>, StorageError>;
}

/// Every resource's stored values. Its methods block, so call them outside any async runtime.
#[derive(Debug)]
pub struct Storage(Box<dyn Backend>);

impl Storage {
    /// The `storage.sqlite` in this data folder. The file is made when it is first used.
    pub fn new(data: &Path) -> Self {
        Self::sqlite(&data.join(Self::FILE))
    }

    /// The name of the file in a data folder.
    pub const FILE: &str = "storage.sqlite";

    /// This SQLite file.
    pub fn sqlite(path: &Path) -> Self {
        Self(Box::new(Sqlite::new(path)))
    }

    /// The database at this `postgres://` URL, with libpq's `PG` environment variables for what the
    /// URL leaves out. It connects when it is first used. No error repeats the password.
    pub fn postgres(url: &str) -> Result<Self, String> {
        Ok(Self(Box::new(Postgres::new(url).map_err(|cause| {
            format!("can't use the PostgreSQL URL: {cause}")
        })?)))
    }

    /// Where it is, without any password.
    pub fn place(&self) -> String {
        self.0.place()
    }

    /// Checks that the database can be reached, is not damaged, and is not from a newer Whipcord.
    pub fn check_readable(&mut self) -> Result<(), String> {
        self.0.check().map_err(|error| self.failed(&error))
    }

    /// Checks that the database is [readable](Self::check_readable), and can hold any value.
    pub fn check(&mut self) -> Result<(), String> {
        self.check_readable()?;
        self.0
            .check_for_writing()
            .map_err(|error| self.failed(&error))
    }

    /// Runs these calls in one transaction. Each names the resource whose storage it uses. This
    /// returns once the changes are on disk.
    pub fn execute(&mut self, calls: &[(String, StorageOp)]) -> Result<Vec<Response>, String> {
        self.0.transact(calls).map_err(|error| self.failed(&error))
    }

    /// Whether no resource has stored anything.
    pub fn is_empty(&mut self) -> Result<bool, String> {
        self.0
            .page(("", ""), 1)
            .map(|entries| entries.is_empty())
            .map_err(|error| self.failed(&error))
    }

    /// Copies every key of this storage into `other`, and returns how many there were. The other
    /// keys of `other` are kept.
    pub fn copy_to(&mut self, other: &mut Self) -> Result<u64, String> {
        let (mut after, mut count) = ((String::new(), String::new()), 0);
        loop {
            let entries = self
                .0
                .page((&after.0, &after.1), PAGE_ENTRIES)
                .map_err(|error| self.failed(&error))?;
            let Some((resource, key, _)) = entries.last() else {
                return Ok(count);
            };
            (after, count) = (
                (resource.clone(), key.clone()),
                count + entries.len() as u64,
            );
            let put = |(resource, key, value)| (resource, StorageOp::Put(key, Some(value)));
            other.execute(&entries.into_iter().map(put).collect::<Vec<_>>())?;
        }
    }

    fn failed(&self, error: &StorageError) -> String {
        whipcord_entities::text::escape_controls(&format!(
            "storage failed ({}): {error}",
            self.place()
        ))
        .into()
    }
}
