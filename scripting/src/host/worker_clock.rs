//! The clock of a browser's worker, which can't read processor time.

use std::time::Duration;

use crate::worker_imports as imports;

pub(super) struct CpuClock;

impl CpuClock {
    pub(super) fn new() -> Self {
        Self
    }

    /// The time that the worker has been awake. It never falls.
    pub(super) fn now(&self) -> Duration {
        Duration::from_micros((imports::awake_ms() * 1e3) as u64)
    }
}
