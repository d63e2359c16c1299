//! Errors from downloading and opening files.

use std::io;
use std::path::PathBuf;

use whipcord_resources::sealed::{MAX_FILE_BYTES, MAX_FILES, Refusal};

/// Why a resource's file can't be downloaded or opened. `file` is its path and its resource, quoted
/// for display.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum FileError {
    #[error("the server lists {file} as larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge { file: String },
    #[error("the server lists more than the limit of {MAX_FILES} files or {} MiB", limit >> 20)]
    TooMuch { limit: u64 },
    #[error("can't download {file}: {refusal}")]
    Refused { file: String, refusal: Refusal },
    #[error("the download of {file} broke off: {cause}")]
    Interrupted { file: String, cause: io::Error },
    #[error("what the server sent for {file} is not what it listed")]
    WrongContent { file: String },
    #[error("{file} is not in the cache, or is damaged; wait for the download, or join again")]
    NotCached { file: String },
    #[error("can't use the cache in {}: {cause}", dir.display())]
    Cache { dir: PathBuf, cause: io::Error },
}

impl FileError {
    /// Whether the server's file changed or was withdrawn, so that a newer listing may follow.
    pub(crate) fn is_stale(&self) -> bool {
        matches!(
            self,
            Self::Refused {
                refusal: Refusal::Changed | Refusal::Withdrawn,
                ..
            }
        )
    }
}
