//! A file on the server's disk, hashed again only when it may have changed.

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use whipcord_resources::sealed::MAX_FILE_BYTES;

/// The size and hash of a file's content.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Content {
    pub size: u64,
    pub hash: [u8; 32],
}

/// Why a file can't be sent.
#[derive(Debug, thiserror::Error)]
pub(super) enum SourceError {
    #[error("it is no longer a file")]
    Gone,
    #[error("it is larger than {} MiB; split it", MAX_FILE_BYTES >> 20)]
    TooLarge,
    #[error("it can't be read: {0}")]
    Unreadable(io::Error),
}

impl From<io::Error> for SourceError {
    fn from(cause: io::Error) -> Self {
        match cause.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Self::Gone,
            _ => Self::Unreadable(cause),
        }
    }
}

pub(super) struct Source {
    path: PathBuf,
    /// Locked while hashing, so that many requests for a touched file hash it once.
    known: Mutex<Option<(FileVersion, Content)>>,
}

impl Source {
    pub fn new(path: PathBuf) -> Self {
        Self {
            path,
            known: Mutex::new(None),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Opens the file, and returns it with its current size and hash. This blocks.
    pub fn open(&self) -> Result<(File, Content), SourceError> {
        // Opening a pipe would wait for a writer.
        if !self.path.metadata()?.is_file() {
            return Err(SourceError::Gone);
        }
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let file = super::reader::open(&self.path)?;
        let now = SystemTime::now();
        let stamp = FileVersion::of(&file.metadata()?);
        if let Some((_, content)) = known.filter(|(earlier, _)| *earlier == stamp) {
            return Ok((file, content));
        }
        if stamp.size > MAX_FILE_BYTES {
            return Err(SourceError::TooLarge);
        }
        let mut hasher = blake3::Hasher::new();
        hasher.update_reader((&file).take(stamp.size))?;
        let content = Content {
            size: hasher.count(),
            hash: hasher.finalize().into(),
        };
        *known = stamp.is_settled(now).then_some((stamp, content));
        Ok((file, content))
    }
}

/// The metadata of a file that changes when the file is written or replaced.
#[derive(Clone, Copy, PartialEq)]
struct FileVersion {
    size: u64,
    modified: Option<SystemTime>,
    /// The time of the last change, since 1970. On Unix it is the inode's time, which a copy that
    /// keeps dates can't set back.
    changed: Option<Duration>,
    device_and_inode: (u64, u64),
}

impl FileVersion {
    fn of(metadata: &Metadata) -> Self {
        let modified = metadata.modified().ok();
        #[cfg(unix)]
        let (changed, device_and_inode) = {
            use std::os::unix::fs::MetadataExt;
            let time = u64::try_from(metadata.ctime())
                .ok()
                .zip(u32::try_from(metadata.ctime_nsec()).ok());
            (
                time.map(|(seconds, nanos)| Duration::new(seconds, nanos)),
                (metadata.dev(), metadata.ino()),
            )
        };
        #[cfg(not(unix))]
        let (changed, device_and_inode) = (
            modified.and_then(|time| time.duration_since(UNIX_EPOCH).ok()),
            (0, 0),
        );
        Self {
            size: metadata.len(),
            modified,
            changed,
            device_and_inode,
        }
    }

    /// Whether any write after `now` is sure to change this metadata. Two writes within one step of
    /// the file system's clock get the same time.
    fn is_settled(&self, now: SystemTime) -> bool {
        let (Some(changed), Ok(now)) = (self.changed, now.duration_since(UNIX_EPOCH)) else {
            return false;
        };
        let clock_step = if changed.subsec_nanos() == 0 {
            Duration::from_secs(2)
        } else {
            Duration::from_millis(50)
        };
        now.abs_diff(changed) > clock_step
    }
}
