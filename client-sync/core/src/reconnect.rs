//! When a client connects again.

use std::time::Duration;

use whipcord_protocol::CloseCode;

/// How a client reconnects when its connection is lost or the server restarts. It never reconnects
/// after a kick or a ban.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reconnect {
    /// The wait before the first attempt, which doubles for each later attempt. Each wait is
    /// shortened at random by up to half, so that clients don't all return at once.
    pub first_wait: Duration,
    /// The upper limit on the wait between attempts.
    pub longest_wait: Duration,
    /// How long after losing the connection the client stops trying.
    pub give_up_after: Duration,
}

impl Default for Reconnect {
    /// Waits half a second at first and 15 seconds at most, and gives up after 5 minutes.
    fn default() -> Self {
        let [first_wait, longest_wait, give_up_after] =
            [500, 15_000, 300_000].map(Duration::from_millis);
        Self {
            first_wait,
            longest_wait,
            give_up_after,
        }
    }
}

impl Reconnect {
    /// Whether another attempt could succeed after a connection has ended with this code.
    pub fn may_follow(code: CloseCode, was_admitted: bool) -> bool {
        match code {
            CloseCode::ConnectionLost | CloseCode::ShuttingDown => true,
            // A full server may still be counting the client's own old connection, until that
            // times out.
            CloseCode::Full => !was_admitted,
            _ => false,
        }
    }

    /// Returns the wait before an attempt. `attempt` counts from 1, and `random` is from 0 to 1.
    pub fn wait_before(&self, attempt: u32, random: f64) -> Duration {
        let wait = self
            .first_wait
            .saturating_mul(2_u32.saturating_pow(attempt.saturating_sub(1)))
            .min(self.longest_wait);
        wait - (wait / 2).mul_f64(random)
    }
}
