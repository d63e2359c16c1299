//! Holds a player to their `player.maxSpeed`.

use crate::bucket::{Bucket, Rate};

/// How long a client may take to learn of a new limit, in seconds.
const GRACE_SECONDS: f64 = 1.5;
/// What a player who had no limit may still be doing meanwhile, in m/s.
const FREE_SPEED: f64 = 8.0;
/// For rounding, and for sliding along walls.
const TOLERANCE: f64 = 1.1;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct SpeedLimit {
    limit: Option<f64>,
    /// The limit before the last change, and the time of that change.
    earlier: (f64, f64),
    metres: Bucket,
}

impl SpeedLimit {
    pub(super) fn set(&mut self, limit: Option<f64>, now: f64) {
        self.earlier = (
            std::mem::replace(&mut self.limit, limit).unwrap_or(FREE_SPEED),
            now,
        );
    }

    /// Counts a step over the ground, unless it is too long for the time that has passed.
    pub(super) fn allows(&mut self, metres: f64, now: f64) -> bool {
        let Some(mut speed) = self.limit else {
            return true;
        };
        if now - self.earlier.1 < GRACE_SECONDS {
            speed = speed.max(self.earlier.0);
        }
        // A second's way can arrive at once, after packets have been lost.
        let rate = Rate {
            a_second: speed * TOLERANCE + 0.01,
            burst: speed + 1.0,
        };
        let mut after = self.metres;
        let is_allowed = after.spend(rate, now, metres) == 0.0;
        if is_allowed {
            self.metres = after;
        }
        is_allowed
    }
}
