//! Counting what has arrived.

use std::sync::Mutex;

use super::lock;

/// How far the download of the files that the cache lacked has come.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Progress {
    /// How much of `total_bytes` has arrived.
    pub done_bytes: u64,
    /// The size of all that has to be downloaded. It shrinks if the server turns out not to have a file any more.
    pub total_bytes: u64,
    /// The files not yet verified and stored. The download is over when this is 0.
    pub files_left: usize,
}

/// The progress of several downloads together.
pub(super) struct Meter<F> {
    progress: Mutex<Progress>,
    report: F,
}

impl<F: Fn(Progress)> Meter<F> {
    pub fn start(sizes: impl ExactSizeIterator<Item = u64>, report: F) -> Self {
        let progress = Progress {
            done_bytes: 0,
            files_left: sizes.len(),
            total_bytes: sizes.sum(),
        };
        report(progress);
        Self {
            progress: Mutex::new(progress),
            report,
        }
    }

    pub fn update(&self, change: impl FnOnce(&mut Progress)) {
        let mut progress = lock(&self.progress);
        change(&mut progress);
        (self.report)(*progress);
    }
}
