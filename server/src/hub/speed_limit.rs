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
    /// The highest recent limit, and the time at which it was changed.
    earlier: (f64, f64),
    metres: Bucket,
}

impl SpeedLimit {
    pub(super) fn set(&mut self, limit: Option<f64>, now: f64) {
        let old = std::mem::replace(&mut self.limit, limit);
        if old != limit {
            let old = old.unwrap_or(FREE_SPEED);
            // A higher limit that is still in its grace keeps it, but doesn't get a new one.
            if self.with_grace(old, now) == old {
                self.earlier = (old, now);
            }
        }
    }

    /// A limit, or a higher one that the client may still be keeping to.
    fn with_grace(&self, limit: f64, now: f64) -> f64 {
        let (speed, since) = self.earlier;
        if now - since < GRACE_SECONDS {
            limit.max(speed)
        } else {
            limit
        }
    }

    /// Counts a step over the ground, unless it is too long for the time that has passed.
    pub(super) fn allows(&mut self, metres: f64, now: f64) -> bool {
        let Some(speed) = self.limit.map(|limit| self.with_grace(limit, now)) else {
            return true;
        };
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
