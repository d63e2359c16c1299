//! `Storage` on SQLite.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, OptionalExtension, TransactionBehavior, params};
use whipcord_scripting_boundary::{Response, StorageOp};

use super::{Backend, Call, Entry, StorageError};

/// In SQLite's `user_version`.
const FORMAT: i64 = 1;

#[derive(Debug)]
pub(super) struct Sqlite {
    path: PathBuf,
    connection: Option<Connection>,
}

impl Sqlite {
    pub(super) fn new(path: &Path) -> Self {
        Self {
            path: path.into(),
            connection: None,
        }
    }

    fn connection(&mut self) -> Result<&mut Connection, StorageError> {
        Ok(match &mut self.connection {
            Some(connection) => connection,
            unopened => unopened.insert(open(&self.path)?),
        })
    }
}

impl Backend for Sqlite {
    fn place(&self) -> String {
        self.path.display().to_string()
    }

    fn check(&mut self) -> Result<(), StorageError> {
        if !self.path.exists() {
            return Ok(());
        }
        let verdict: String = self
            .connection()?
            .query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
        if verdict == "ok" {
            Ok(())
        } else {
            Err(StorageError::Damaged(verdict.replace('\n', " ")))
        }
    }

    fn transact(&mut self, calls: &[Call]) -> Result<Vec<Response>, StorageError> {
        let transaction = self
            .connection()?
            .transaction_with_behavior(TransactionBehavior::Immediate)?;
        let responses = calls
            .iter()
            .map(|(resource, op)| perform(&transaction, resource, op))
            .collect::<Result<_, _>>()?;
        transaction.commit()?;
        Ok(responses)
    }

    fn page(
        &mut self,
        (resource, key): (&str, &str),
        most: u32,
    ) -> Result<Vec<Entry>, StorageError> {
        let sql = "SELECT resource, key, value FROM entries WHERE (resource, key) > (?1, ?2) ORDER BY 1, 2 LIMIT ?3";
        let mut select = self.connection()?.prepare_cached(sql)?;
        let entries = select.query_map(params![resource, key, most], |row| row.try_into())?;
        Ok(entries.collect::<Result<_, _>>()?)
    }
}

fn open(path: &Path) -> Result<Connection, StorageError> {
    std::fs::create_dir_all(path.parent().unwrap_or(Path::new(".")))?;
    let connection = Connection::open(path)?;
    connection.busy_timeout(Duration::from_secs(5))?;
    let sql = "SELECT user_version, (SELECT count(*) FROM sqlite_schema) FROM pragma_user_version";
    let found: (i64, i64) = connection.query_row(sql, [], |row| row.try_into())?;
    match found {
        (FORMAT, _) => {}
        (0, 0) => connection.execute_batch(&format!(
            "PRAGMA journal_mode = WAL; BEGIN IMMEDIATE;
             CREATE TABLE IF NOT EXISTS entries (
                 resource TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (resource, key));
             PRAGMA user_version = {FORMAT}; COMMIT;"
        ))?,
        (..FORMAT, _) => return Err(StorageError::Damaged("it is another program's database".into())),
        (newer, _) => return Err(StorageError::Format(newer)),
    }
    connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;")?;
    Ok(connection)
}

fn perform(connection: &Connection, resource: &str, op: &StorageOp) -> rusqlite::Result<Response> {
    let get = |key: &str| -> rusqlite::Result<Option<String>> {
        let mut select = connection
            .prepare_cached("SELECT value FROM entries WHERE resource = ?1 AND key = ?2")?;
        select
            .query_row([resource, key], |row| row.get(0))
            .optional()
    };
    let put = |key: &str, value: &Option<String>| match value {
        Some(value) => connection
            .prepare_cached("REPLACE INTO entries VALUES (?1, ?2, ?3)")?
            .execute([resource, key, value]),
        None => connection
            .prepare_cached("DELETE FROM entries WHERE resource = ?1 AND key = ?2")?
            .execute([resource, key]),
    };
    Ok(match op {
        StorageOp::Get(key) => Response::Stored(get(key)?),
        StorageOp::Put(key, value) => {
            let existed = get(key)?.is_some();
            put(key, value)?;
            Response::Flag(existed)
        }
        StorageOp::Swap {
            key,
            expected,
            value,
        } => Response::Flag(get(key)? == *expected && put(key, value).map(|_| true)?),
        StorageOp::Keys(prefix) => {
            // A range rather than LIKE, so that no character of the prefix has a meaning.
            let mut select = connection.prepare_cached(
                "SELECT key FROM entries WHERE resource = ?1 AND key >= ?2 ORDER BY key",
            )?;
            let keys =
                select.query_map(params![resource, prefix], |row| row.get::<_, String>(0))?;
            Response::Keys(
                keys.take_while(|key| key.as_ref().map_or(true, |key| key.starts_with(prefix)))
                    .collect::<Result<_, _>>()?,
            )
        }
    })
}
