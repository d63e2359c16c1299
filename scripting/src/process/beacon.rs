//! A few shared words by which the child shows what it is doing. They can be read when it can no longer speak.
#![allow(
    unsafe_code,
    reason = "memory that two processes share can only be reached through a pointer"
)]

use std::fs::File;
use std::io;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use memmap2::MmapRaw;

use crate::memory::Account;

/// That of the process that runs scripts, for its allocator and its hosts to reach.
pub(super) static OWN: OnceLock<Beacon> = OnceLock::new();

#[repr(C)]
struct Words {
    /// Raised with each new allowance.
    serial: AtomicU64,
    allowed_ms: AtomicU64,
    running: AtomicU64,
    out_of_memory: AtomicU64,
}

#[derive(Debug)]
pub(crate) struct Beacon(MmapRaw);

/// What the parent sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Reading {
    pub(super) serial: u64,
    pub(super) allowed: Duration,
    pub(super) running: Account,
    pub(super) out_of_memory: bool,
}

impl Beacon {
    pub(super) fn map(file: &File) -> io::Result<Self> {
        file.set_len(size_of::<Words>() as u64)?;
        MmapRaw::map_raw(file).map(Self)
    }

    fn words(&self) -> &Words {
        // SAFETY: the mapping starts on a page, is as long as `Words` and lives as long as `self`. Any bytes are valid
        // atomics, and both processes touch them only as atomics.
        unsafe { &*self.0.as_ptr().cast() }
    }

    /// Says that whatever runs from now on may take this long.
    pub(crate) fn allow(&self, time: Duration) {
        let words = self.words();
        words.allowed_ms.store(time.as_millis() as u64, Relaxed);
        words.out_of_memory.store(0, Relaxed);
        words.serial.store(words.serial.load(Relaxed) + 1, Relaxed);
    }

    pub(crate) fn set_running(&self, account: Account) {
        self.words().running.store(account.into(), Relaxed);
    }

    pub(super) fn read(&self) -> Reading {
        let words = self.words();
        Reading {
            serial: words.serial.load(Relaxed),
            allowed: Duration::from_millis(words.allowed_ms.load(Relaxed)),
            running: words.running.load(Relaxed) as Account,
            out_of_memory: words.out_of_memory.load(Relaxed) != 0,
        }
    }
}

/// Called inside the allocator, so it must not allocate.
pub(crate) fn note_out_of_memory() {
    OWN.get()
        .inspect(|beacon| beacon.words().out_of_memory.store(1, Relaxed));
}

pub(crate) fn own_beacon() -> Option<&'static Beacon> {
    OWN.get()
}
