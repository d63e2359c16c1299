//! The time that a call gets past its limit, in which the script process can still stop it by
//! itself.
//!
//! On a busy machine the process may not get to run at all for a while. Replacing it then would
//! restart every resource for no reason, so the grace period is measured in the CPU time that the
//! process has used.

use std::time::Duration;

/// The longest grace period in wall-clock time. It ends the wait for a process that is blocked and
/// uses no CPU time.
const MAX_WALL_TIME: Duration = Duration::from_secs(10);

pub(crate) struct GracePeriod {
    pid: u32,
    length: Duration,
    cpu_time_at_start: Option<Duration>,
}

impl GracePeriod {
    pub(crate) fn start(pid: u32, length: Duration) -> Self {
        Self {
            pid,
            length,
            cpu_time_at_start: cpu_time(pid),
        }
    }

    /// Whether the period is over, given the wall-clock time since it started.
    pub(crate) fn is_over(&self, wall_time: Duration) -> bool {
        if wall_time <= self.length {
            return false;
        }
        match self.cpu_time_at_start.zip(cpu_time(self.pid)) {
            Some((start, now)) => {
                now.saturating_sub(start) >= self.length || wall_time > MAX_WALL_TIME
            }
            // The system doesn't tell, so wall-clock time decides.
            None => true,
        }
    }
}

/// The CPU time that a process has used, on Linux.
fn cpu_time(pid: u32) -> Option<Duration> {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    // After the program's name, the 12th and 13th fields are its user and system time, in
    // hundredths of a second.
    let mut fields = stat.rsplit_once(") ")?.1.split(' ').skip(11);
    let user: u64 = fields.next()?.parse().ok()?;
    let system: u64 = fields.next()?.parse().ok()?;
    Some(Duration::from_millis(10 * (user + system)))
}
