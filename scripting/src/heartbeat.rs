//! A few words of shared memory through which the script process shows what it is running. Its
//! supervisor can read them even when the process hangs or has died.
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

/// This process's heartbeat, if it runs scripts. The allocator and the hosts write to it.
pub(crate) static OWN: OnceLock<Heartbeat> = OnceLock::new();

#[repr(C)]
struct Words {
    /// Raised with each new allowance.
    serial: AtomicU64,
    allowed_ms: AtomicU64,
    running: AtomicU64,
    out_of_memory: AtomicU64,
}

#[derive(Debug)]
pub(crate) struct Heartbeat(MmapRaw);

/// What the parent sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Reading {
    pub(crate) serial: u64,
    pub(crate) allowed: Duration,
    /// The memory account of the resource that is running, or 0 for none.
    pub(crate) running: u16,
    pub(crate) out_of_memory: bool,
}

impl Heartbeat {
    pub(crate) fn map(file: &File) -> io::Result<Self> {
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

    pub(crate) fn set_running(&self, account: u16) {
        self.words().running.store(account.into(), Relaxed);
    }

    pub(crate) fn read(&self) -> Reading {
        let words = self.words();
        Reading {
            serial: words.serial.load(Relaxed),
            allowed: Duration::from_millis(words.allowed_ms.load(Relaxed)),
            running: words.running.load(Relaxed) as u16,
            out_of_memory: words.out_of_memory.load(Relaxed) != 0,
        }
    }
}

/// Called inside the allocator, so it must not allocate.
pub(crate) fn note_out_of_memory() {
    if let Some(heartbeat) = OWN.get() {
        heartbeat.words().out_of_memory.store(1, Relaxed);
    }
}

pub(crate) fn own() -> Option<&'static Heartbeat> {
    OWN.get()
}
