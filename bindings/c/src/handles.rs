//! Handles are numbers that are never reused, so a stale one can't reach another's object.

use std::collections::BTreeMap;
use std::io::Read;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::Status;
use crate::boundary::{Error, Result};
use crate::connection::Connection;

pub(crate) static CLIENTS: Handles<Connection> = Handles::new("client");
pub(crate) static FILES: Handles<Box<dyn Read + Send>> = Handles::new("file");

/// All kinds share it, so a file's handle is never a client's.
static NEXT: AtomicU64 = AtomicU64::new(1);

type Objects<T> = BTreeMap<u64, Arc<Mutex<T>>>;

pub(crate) struct Handles<T> {
    kind: &'static str,
    objects: Mutex<Objects<T>>,
}

impl<T> Handles<T> {
    pub(crate) const fn new(kind: &'static str) -> Self {
        Self {
            kind,
            objects: Mutex::new(BTreeMap::new()),
        }
    }

    pub(crate) fn add(&self, object: T) -> u64 {
        let handle = NEXT.fetch_add(1, Relaxed);
        self.objects().insert(handle, Arc::new(Mutex::new(object)));
        handle
    }

    /// Only this object is locked during the call.
    pub(crate) fn with<R>(&self, handle: u64, call: impl FnOnce(&mut T) -> Result<R>) -> Result<R> {
        let object = self
            .objects()
            .get(&handle)
            .cloned()
            .ok_or_else(|| self.invalid(handle))?;
        let broken = |_| {
            Error::new(
                Status::Internal,
                format!("an earlier call has broken this {}: close it", self.kind),
            )
        };
        call(&mut *object.lock().map_err(broken)?)
    }

    pub(crate) fn remove(&self, handle: u64) -> Result<()> {
        // Dropping it may take a moment, so the table is unlocked first.
        let object = self.objects().remove(&handle);
        object.map(drop).ok_or_else(|| self.invalid(handle))
    }

    fn objects(&self) -> MutexGuard<'_, Objects<T>> {
        self.objects.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn invalid(&self, handle: u64) -> Error {
        Error::new(
            Status::InvalidHandle,
            format!("{handle} is not the handle of an open {}", self.kind),
        )
    }
}
