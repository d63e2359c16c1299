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

/// How long past its allowance a call is given to be stopped inside the process.
pub const GRACE: Duration = Duration::from_millis(300);
/// How often a heartbeat is read while scripts are running.
pub const POLL: Duration = Duration::from_millis(25);

/// This process's heartbeat, if it runs scripts. The allocator and the hosts write to it.
static OWN: OnceLock<Heartbeat> = OnceLock::new();

#[derive(Debug, Default)]
#[repr(C)]
struct Words {
    /// Raised with each new allowance.
    serial: AtomicU64,
    allowed_ms: AtomicU64,
    running: AtomicU64,
    out_of_memory: AtomicU64,
}

/// A mapping of the shared words.
#[derive(Debug)]
pub struct Heartbeat(Storage);

#[derive(Debug)]
enum Storage {
    Shared(MmapRaw),
    /// A browser's worker shares no memory, so a function is told of each change.
    Watched(Words, fn(Reading)),
}

/// What the supervisor sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reading {
    /// It changes whenever a new call begins.
    pub serial: u64,
    /// How long that call may take.
    pub allowed: Duration,
    /// The memory account of the resource that is running, or 0 for none.
    pub running: u16,
    /// Whether an allocation has been refused during that call.
    pub out_of_memory: bool,
}

impl Heartbeat {
    pub(crate) fn map(file: &File) -> io::Result<Self> {
        file.set_len(size_of::<Words>() as u64)?;
        MmapRaw::map_raw(file).map(|mapping| Self(Storage::Shared(mapping)))
    }

    fn words(&self) -> &Words {
        match &self.0 {
            // SAFETY: the mapping starts on a page, is as long as `Words` and lives as long as
            // `self`. Any bytes are valid atomics, and both processes touch them only as atomics.
            Storage::Shared(mapping) => unsafe { &*mapping.as_ptr().cast() },
            Storage::Watched(words, _) => words,
        }
    }

    fn tell_watcher(&self) {
        if let Storage::Watched(_, watcher) = &self.0 {
            watcher(self.read());
        }
    }

    /// Says that whatever runs from now on may take this long.
    pub fn allow(&self, time: Duration) {
        let words = self.words();
        words.allowed_ms.store(time.as_millis() as u64, Relaxed);
        words.out_of_memory.store(0, Relaxed);
        words.serial.store(words.serial.load(Relaxed) + 1, Relaxed);
        self.tell_watcher();
    }

    /// Shows the memory account of the resource that is running, or 0 for none.
    pub fn set_running(&self, account: u16) {
        self.words().running.store(account.into(), Relaxed);
        self.tell_watcher();
    }

    /// What the words say now.
    pub fn read(&self) -> Reading {
        let words = self.words();
        Reading {
            serial: words.serial.load(Relaxed),
            allowed: Duration::from_millis(words.allowed_ms.load(Relaxed)),
            running: words.running.load(Relaxed) as u16,
            out_of_memory: words.out_of_memory.load(Relaxed) != 0,
        }
    }
}

/// Shows that an allocation was refused. The allocator calls this, so it must not allocate.
pub fn note_out_of_memory() {
    if let Some(heartbeat) = OWN.get() {
        heartbeat.words().out_of_memory.store(1, Relaxed);
        heartbeat.tell_watcher();
    }
}

/// Makes this file the process's own heartbeat, unless it has one already.
pub fn install(file: &File) -> io::Result<&'static Heartbeat> {
    let heartbeat = Heartbeat::map(file)?;
    Ok(OWN.get_or_init(|| heartbeat))
}

/// Like [`install`], for a host that shares no memory. `watcher` is told of each change, and must
/// not allocate.
pub fn install_watched(watcher: fn(Reading)) -> &'static Heartbeat {
    OWN.get_or_init(|| Heartbeat(Storage::Watched(Words::default(), watcher)))
}

/// This process's heartbeat, if one has been [installed](install).
pub fn own() -> Option<&'static Heartbeat> {
    OWN.get()
}
