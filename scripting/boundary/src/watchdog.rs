//! Decides when a script process is stuck.
//!
//! A paused or busy machine may not run the process at all for a while. Replacing it then would
//! restart every resource for no reason, so a call is judged by the processor time that it uses.

use std::time::{Duration, Instant};

use whipcord_system::Usage;

use crate::heartbeat::{GRACE, POLL, Reading};

/// How long the host's own work between two calls may take.
const HOST_ALLOWANCE: Duration = Duration::from_secs(30);
/// A call that uses no processor time for this much longer than it may take is blocked.
const BLOCKED: Duration = Duration::from_secs(10);

/// Watches one process's heartbeat.
#[derive(Debug)]
pub struct Watchdog {
    pid: u32,
    /// The call that was running at the last look, and whether it was the host's own work.
    call: Option<(u64, bool)>,
    looked: Instant,
    /// The process's processor time at the last look, from the second look at a call.
    cpu_time: Option<Duration>,
    used: Duration,
    /// For how long the call has used no processor time.
    idle: Duration,
}

impl Watchdog {
    /// Watches the process with this id.
    pub fn new(pid: u32) -> Self {
        Self {
            pid,
            call: None,
            looked: Instant::now(),
            cpu_time: None,
            used: Duration::ZERO,
            idle: Duration::ZERO,
        }
    }

    /// Whether the call that is running is past its allowance, and past the [`GRACE`] in which the
    /// process could have stopped it. Ask every [`POLL`]. While `is_held_up`, the process is
    /// waiting for its supervisor.
    pub fn is_stuck(&mut self, reading: &Reading, is_held_up: bool) -> bool {
        let call = Some((reading.serial, reading.running == 0));
        if self.call != call {
            *self = Self {
                call,
                ..Self::new(self.pid)
            };
            return false;
        }
        // Only the time that we were awake for counts, in case the whole machine was paused.
        let passed = std::mem::replace(&mut self.looked, Instant::now())
            .elapsed()
            .min(2 * POLL);
        let before = std::mem::replace(
            &mut self.cpu_time,
            Usage::of(self.pid).map(|usage| usage.time),
        );
        let used = match before.zip(self.cpu_time) {
            Some((before, now)) => now.saturating_sub(before),
            None if is_held_up => Duration::ZERO,
            None => passed,
        };
        self.used += used;
        self.idle = if used.is_zero() && !is_held_up {
            self.idle + passed
        } else {
            Duration::ZERO
        };
        let allowed = if reading.running == 0 {
            HOST_ALLOWANCE
        } else {
            reading.allowed
        };
        self.used > allowed + GRACE || self.idle > allowed + BLOCKED
    }
}
