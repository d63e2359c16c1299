//! Tracks the progress of downloads.

use std::sync::Mutex;

use whipcord_client_sync_core::Progress;

use super::lock;

/// The progress of several downloads together.
pub(super) struct ProgressTracker<F> {
    progress: Mutex<Progress>,
    report: F,
}

impl<F: Fn(Progress)> ProgressTracker<F> {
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
