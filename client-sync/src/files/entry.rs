//! A file that the server lists, and the encrypted container that holds it in the cache.

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use whipcord_entities::text::quote;
use whipcord_protocol::FileEntry;
use whipcord_resources::sealed::{Checked, EXTENSION, FileId, Unsealer};

use super::Cancellation;

/// A container's modification time records its last use, to within this duration. It isn't updated
/// more often, because each update makes other clients verify the container again.
const DATE_PRECISION: Duration = Duration::from_secs(24 * 60 * 60);
const VERIFY_BYTES: u64 = 64 << 10;

#[derive(Clone)]
pub(super) struct Entry {
    pub id: FileId,
    pub file: FileEntry,
    resource: Arc<str>,
    secret: [u8; 32],
}

/// A container's size and modification time, which show whether it has changed since it was
/// verified.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Stamp {
    size: u64,
    modified: SystemTime,
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> io::Result<Self> {
        Ok(Self {
            size: metadata.len(),
            modified: metadata.modified()?,
        })
    }
}

impl Entry {
    pub fn new(secret: [u8; 32], resource: Arc<str>, file: FileEntry) -> Self {
        Self {
            id: FileId::new(&secret, &resource, &file.hash),
            file,
            resource,
            secret,
        }
    }

    pub fn label(&self) -> String {
        label(&self.resource, &self.file)
    }

    /// Returns the container's path. It is named by the file's id, so that no text from the server
    /// reaches the file system.
    pub fn location(&self, dir: &Path) -> PathBuf {
        dir.join(format!("{}.{EXTENSION}", self.id))
    }

    pub fn unseal<R: Read>(&self, container: R) -> io::Result<Checked<Unsealer<R>>> {
        Ok(Checked::new(
            Unsealer::new(&self.secret, &self.resource, container)?,
            self.file.size,
            self.file.hash,
        ))
    }

    /// Reads a container to its end. The error's kind is `InvalidData` if it doesn't hold this
    /// file.
    pub fn verify(&self, container: &File, cancellation: &Cancellation) -> io::Result<()> {
        let mut content = self.unseal(container)?;
        let mut scratch = vec![0; self.file.size.clamp(1, VERIFY_BYTES) as usize];
        while content.read(&mut scratch)? > 0 {
            cancellation.check()?;
        }
        Ok(())
    }

    /// Succeeds if the cache holds a valid copy of this file. Verification is skipped if the
    /// container still matches the `earlier` stamp.
    pub fn inspect(
        &self,
        dir: &Path,
        earlier: Option<Stamp>,
        cancellation: &Cancellation,
    ) -> io::Result<Stamp> {
        let location = self.location(dir);
        let stamp = Stamp::of(&location.metadata()?)?;
        if earlier == Some(stamp) {
            return Ok(stamp);
        }
        self.verify(&File::open(&location)?, cancellation)?;
        if stamp
            .modified
            .elapsed()
            .is_ok_and(|age| age > DATE_PRECISION)
        {
            // A read-only cache is still usable, so a failure here is ignored.
            return Ok(renew_date(&location).unwrap_or(stamp));
        }
        Ok(stamp)
    }
}

fn renew_date(location: &Path) -> io::Result<Stamp> {
    let container = File::options().write(true).open(location)?;
    container.set_modified(SystemTime::now())?;
    Stamp::of(&container.metadata()?)
}

/// A file's name for messages, safe to print.
pub(super) fn label(resource: &str, file: &FileEntry) -> String {
    format!("{} of {}", quote(&file.path), quote(resource))
}
