//! Downloads the files that a server's resources give to clients, and caches them encrypted.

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
use progress::ProgressTracker;
pub use reader::FileReader;
use whipcord_client_sync_core::Progress;

/// The version of the cache's layout.
const LAYOUT_FOLDER: &str = "v1";

/// A folder of containers, which several clients may share. Clones share what has been verified.
#[derive(Clone, Debug)]
pub(crate) struct Cache {
    dir: PathBuf,
    /// The most bytes that the current server's files may take. Other servers' files may together
    /// take the same amount again.
    limit: u64,
    /// The entries that have passed verification, so that a new listing doesn't read them all
    /// again.
    verified: Arc<Mutex<HashMap<FileId, Stamp>>>,
}

impl Cache {
    /// Opens the cache in `home`. Its folder is created only when there is a file to store.
    pub(crate) fn new(home: &Path, limit: u64) -> Self {
        Self {
            dir: home.join("cache").join(LAYOUT_FOLDER),
            limit: limit.min(MAX_TOTAL_BYTES),
            verified: Arc::default(),
        }
    }

    /// Downloads the files of `resources` that are missing or damaged. `progress` is called only if
    /// there are any. Dropping the future keeps the finished files and removes the unfinished ones.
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
            .blocking(move |cancellation| cache.find_missing(secret, resources, &cancellation))
            .await?;
        if missing.is_empty() {
            return Ok(());
        }
        let tracker = ProgressTracker::start(missing.iter().map(|entry| entry.file.size), progress);
        let queue = Mutex::new(missing.into_iter());
        let next = || lock(&queue).next();
        let lane = || async {
            let mut stale = None;
            while let Some(entry) = next() {
                match download::fetch(self, connection, entry, &tracker).await {
                    Err(error) if error.is_stale() => stale = stale.or(Some(error)),
                    outcome => outcome?,
                }
            }
            Ok::<_, FileError>(stale)
        };
        let stale: [_; MAX_DOWNLOADS] = tokio::try_join!(lane(), lane(), lane(), lane())?.into();
        stale.into_iter().flatten().next().map_or(Ok(()), Err)
    }

    /// Opens a cached file for reading its decrypted content. If the content doesn't match `file`,
    /// a read fails, at the latest at the end of the file.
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

    /// Returns the entries to download, and trims the cache if there are any. The smallest come
    /// first, so that scripts don't wait behind assets. This method blocks.
    fn find_missing(
        &self,
        secret: [u8; 32],
        resources: Vec<ResourceListing>,
        cancellation: &Cancellation,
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
            cancellation.check()?;
            let earlier = lock(&self.verified).get(&entry.id).copied();
            match entry.inspect(&self.dir, earlier, cancellation) {
                Ok(stamp) => drop(lock(&self.verified).insert(entry.id, stamp)),
                Err(_) => missing.push(entry.clone()),
            }
        }
        cancellation.check()?;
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

    /// Runs disk work on a blocking thread, so that it doesn't stall the network thread.
    async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(Cancellation) -> io::Result<T> + Send + 'static,
    ) -> Result<T, FileError> {
        let waiter = Arc::new(());
        let cancellation = Cancellation(Arc::downgrade(&waiter));
        let outcome = tokio::task::spawn_blocking(move || work(cancellation)).await;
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

/// Tells long disk work that its caller has stopped waiting, since a blocking task can't be
/// aborted.
struct Cancellation(std::sync::Weak<()>);

impl Cancellation {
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
