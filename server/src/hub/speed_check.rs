//! How fast a player is going over the ground, for the `maxSpeed` setting.

/// Speed is averaged over this long.
const WINDOW_SECONDS: f64 = 1.0;
/// The longest silence that counts as time spent moving, since packets may have been lost.
const MOST_SILENCE_SECONDS: f64 = 5.0;
/// For rounding, and for a client's clock being corrected.
const TOLERANCE: f64 = 1.05;

/// Distances are divided by the client's own timestamps, which network jitter doesn't disturb.
/// Forging them gains very little, because they may not run far ahead of the server's clock, and it
/// is the server's clock that ends a window.
#[derive(Debug, Default)]
pub(super) struct SpeedCheck {
    metres: f64,
    seconds: f64,
    /// The timestamp of the last step, unless the player has stopped or been teleported since.
    stamp: Option<f64>,
    /// When the first step of this window arrived.
    opened: Option<f64>,
}

impl SpeedCheck {
    pub(super) fn step(&mut self, metres: f64, stamp: f64, now: f64) {
        let last = self.stamp.replace(stamp);
        self.seconds += last.map_or(0.0, |last| (stamp - last).clamp(0.0, MOST_SILENCE_SECONDS));
        self.metres += metres;
        self.opened.get_or_insert(now);
    }

    /// Notes that the player has stopped, so the time until the next step doesn't count as moving.
    pub(super) fn halt(&mut self) {
        self.stamp = None;
    }

    /// Ends a window that is over, and gives its speed if that is above `limit`.
    pub(super) fn excess(&mut self, now: f64, limit: f64) -> Option<f64> {
        self.opened
            .take_if(|opened| now - *opened >= WINDOW_SECONDS)?;
        let speed = std::mem::take(&mut self.metres)
            / std::mem::take(&mut self.seconds).max(WINDOW_SECONDS);
        (speed > limit * TOLERANCE).then_some(speed)
    }
}
