//! Lets another thread ask for a tick.

use std::sync::{Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

#[derive(Default)]
pub(crate) struct Waker {
    is_set: Mutex<bool>,
    changed: Condvar,
    /// Tells a server that runs in real time.
    pub(crate) notify: OnceLock<fn()>,
}

impl Waker {
    fn lock(&self) -> MutexGuard<'_, bool> {
        self.is_set.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn wake(&self) {
        if !std::mem::replace(&mut *self.lock(), true) {
            self.changed.notify_all();
            self.notify.get().inspect(|notify| notify());
        }
    }

    /// Call it as a tick begins.
    pub(super) fn clear(&self) {
        *self.lock() = false;
    }

    /// Returns whether a tick has been asked for within this time.
    pub(crate) fn wait(&self, time: Duration) -> bool {
        let waited = self
            .changed
            .wait_timeout_while(self.lock(), time, |is_set| !*is_set);
        *waited.unwrap_or_else(PoisonError::into_inner).0
    }
}
