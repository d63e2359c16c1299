//! The limits on the files that all running resources offer together. They keep the listing's
//! entries under 2 MiB.

use std::ops::Add;

use whipcord_resources::sealed::{MAX_FILES, MAX_TOTAL_BYTES};

const MAX_PATH_BYTES: usize = 1 << 20;

/// How much of the allowance some files take.
#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    files: usize,
    path_bytes: usize,
    content_bytes: u64,
}

/// The limit that was exceeded.
#[derive(Debug, PartialEq, thiserror::Error)]
pub(super) enum LimitExceeded {
    #[error(
        "the running resources may have {MAX_FILES} files for clients in all; pack small ones together"
    )]
    Files,
    #[error("the paths of all files for clients may add up to {} MiB; shorten them", MAX_PATH_BYTES >> 20)]
    Paths,
    #[error("the running resources may have {} GiB of files for clients in all; remove some", MAX_TOTAL_BYTES >> 30)]
    Content,
}

impl Usage {
    pub fn of_file(path: &str, size: u64) -> Self {
        Self {
            files: 1,
            path_bytes: path.len(),
            content_bytes: size,
        }
    }

    pub fn check(self) -> Result<(), LimitExceeded> {
        if self.files > MAX_FILES {
            Err(LimitExceeded::Files)
        } else if self.path_bytes > MAX_PATH_BYTES {
            Err(LimitExceeded::Paths)
        } else if self.content_bytes > MAX_TOTAL_BYTES {
            Err(LimitExceeded::Content)
        } else {
            Ok(())
        }
    }
}

impl Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            files: self.files + other.files,
            path_bytes: self.path_bytes + other.path_bytes,
            content_bytes: self.content_bytes + other.content_bytes,
        }
    }
}
