//! The files that a server's resources give to clients: downloaded once, and kept sealed.

mod download;
mod entry;
mod error;
mod eviction;
mod progress;
mod reader;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use whipcord_protocol::{FileEntry, ResourceListing};
use whipcord_resources::sealed::{
    FileId, MAX_DOWNLOADS, MAX_FILE_BYTES, MAX_FILES, MAX_TOTAL_BYTES,
};

use entry::{Entry, Stamp};
pub use error::FileError;
use progress::Meter;
pub use reader::FileReader;
use whipcord_client_sync_core::Progress;

/// The version of the cache's layout.
const LAYOUT_FOLDER: &str = "v1";

/// A folder of containers, which several clients may share. Clones share what has been verified.
#[derive(Clone, Debug)]
pub(crate) struct Cache {
    dir: PathBuf,
    /// In bytes, for the server being joined, and again for all others.
    limit: u64,
    /// Entries found sound, so that a new listing doesn't have all of them read again.
    verified: Arc<Mutex<HashMap<FileId, Stamp>>>,
}

impl Cache {
    /// The cache in `home`. Nothing is created until there is something to keep.
    pub(crate) fn new(home: &Path, limit: u64) -> Self {
        Self {
            dir: home.join("cache").join(LAYOUT_FOLDER),
            limit: limit.min(MAX_TOTAL_BYTES),
            verified: Arc::default(),
        }
    }

    /// Downloads whatever of `resources` is missing or damaged, and calls `progress` only if there is any.
    /// Dropping the future keeps the finished files and leaves nothing else behind.
    pub(crate) async fn sync(
        &self,
        connection: &quinn::Connection,
        secret: [u8; 32],
        resources: &[ResourceListing],
        progress: impl Fn(Progress) + Send + Sync,
    ) -> Result<(), FileError> {
        check_limits(resources, self.limit)?;
        let (cache, resources) = (self.clone(), resources.to_vec());
        let missing = self
            .blocking(move |interest| cache.take_stock(secret, resources, &interest))
            .await?;
        if missing.is_empty() {
            return Ok(());
        }
        let meter = Meter::start(missing.iter().map(|entry| entry.file.size), progress);
        let queue = Mutex::new(missing.into_iter());
        let next = || lock(&queue).next();
        let lane = || async {
            let mut stale = None;
            while let Some(entry) = next() {
                match download::fetch(self, connection, entry, &meter).await {
                    Err(error) if error.is_stale() => stale = stale.or(Some(error)),
                    outcome => outcome?,
                }
            }
            Ok::<_, FileError>(stale)
        };
        let stale: [_; MAX_DOWNLOADS] = tokio::try_join!(lane(), lane(), lane(), lane())?.into();
        stale.into_iter().flatten().next().map_or(Ok(()), Err)
    }

    /// The plain content of a cached file. Reading fails, at the latest at the end, if it is not what `file` lists.
    pub(crate) fn open(
        &self,
        secret: &[u8; 32],
        resource: &str,
        file: &FileEntry,
    ) -> Result<impl Read + Send + use<>, FileError> {
        let entry = Entry::new(*secret, resource.into(), file.clone());
        let content =
            File::open(entry.location(&self.dir)).and_then(|container| entry.unseal(container));
        content.map_err(|cause| match cause.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::InvalidData => FileError::NotCached {
                file: entry.label(),
            },
            _ => self.unusable(cause),
        })
    }

    /// The entries to download, smallest first so that scripts don't wait behind assets. Makes room for them. Blocks.
    fn take_stock(
        &self,
        secret: [u8; 32],
        resources: Vec<ResourceListing>,
        interest: &Interest,
    ) -> io::Result<Vec<Entry>> {
        let mut listed = HashMap::new();
        for resource in resources {
            let name = Arc::<str>::from(resource.name);
            let entries = resource
                .files
                .into_iter()
                .map(|file| Entry::new(secret, Arc::clone(&name), file));
            listed.extend(entries.map(|entry| (entry.id, entry)));
        }
        lock(&self.verified).retain(|id, _| listed.contains_key(id));
        let mut missing = Vec::new();
        for entry in listed.values() {
            interest.check()?;
            let earlier = lock(&self.verified).get(&entry.id).copied();
            match entry.inspect(&self.dir, earlier, interest) {
                Ok(stamp) => drop(lock(&self.verified).insert(entry.id, stamp)),
                Err(_) => missing.push(entry.clone()),
            }
        }
        interest.check()?;
        if !missing.is_empty() {
            std::fs::create_dir_all(&self.dir)?;
            eviction::trim(
                self.limit,
                &self.dir,
                &listed
                    .values()
                    .map(|entry| entry.location(&self.dir))
                    .collect(),
            );
        }
        missing.sort_by_key(|entry| entry.file.size);
        Ok(missing)
    }

    /// Does disk work away from the thread that runs play.
    async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(Interest) -> io::Result<T> + Send + 'static,
    ) -> Result<T, FileError> {
        let waiter = Arc::new(());
        let interest = Interest(Arc::downgrade(&waiter));
        let outcome = tokio::task::spawn_blocking(move || work(interest)).await;
        outcome
            .unwrap_or_else(|failure| Err(io::Error::other(failure)))
            .map_err(|cause| self.unusable(cause))
    }

    fn unusable(&self, cause: io::Error) -> FileError {
        FileError::Cache {
            dir: self.dir.clone(),
            cause,
        }
    }
}

/// Tells long disk work whether anyone still waits for it, since a blocking task can't be aborted.
struct Interest(std::sync::Weak<()>);

impl Interest {
    fn check(&self) -> io::Result<()> {
        if self.0.strong_count() > 0 {
            Ok(())
        } else {
            Err(io::Error::other("the download was cancelled"))
        }
    }
}

fn check_limits(resources: &[ResourceListing], limit: u64) -> Result<(), FileError> {
    let (mut count, mut bytes) = (0, 0);
    for resource in resources {
        for file in &resource.files {
            if file.size > MAX_FILE_BYTES {
                return Err(FileError::TooLarge {
                    file: entry::label(&resource.name, file),
                });
            }
            (count, bytes) = (count + 1, bytes + file.size);
            if count > MAX_FILES || bytes > limit {
                return Err(FileError::TooMuch { limit });
            }
        }
    }
    Ok(())
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
