//! From the keys that are held to the player's movement.

use glam::DVec2;
use whipcord_client_sync::OwnMovement;
use whipcord_motion::{RUN_SPEED, WALK_SPEED};
use whipcord_protocol::wrap_degrees;

/// In m/s².
const ACCELERATION: f64 = 12.0;
/// In degrees a second.
const TURNING: f64 = 640.0;
/// After a stall, the player goes on from where they were instead of leaping.
const MOST_SECONDS: f64 = 0.25;

#[derive(Debug, Default)]
pub(crate) struct Legs {
    wanted: DVec2,
}

impl Legs {
    pub(crate) fn steer(&mut self, toward: DVec2, run: bool) {
        self.wanted = toward.normalize_or_zero() * if run { RUN_SPEED } else { WALK_SPEED };
    }

    /// The movement `seconds` later, or `None` for standing still.
    pub(crate) fn step(&self, mut own: OwnMovement, seconds: f64) -> Option<OwnMovement> {
        let (seconds, velocity) = (seconds.min(MOST_SECONDS), own.velocity.truncate());
        if self.wanted != DVec2::ZERO {
            let facing = (-self.wanted.x).atan2(self.wanted.y).to_degrees();
            own.heading +=
                wrap_degrees(facing - own.heading).clamp(-TURNING * seconds, TURNING * seconds);
        } else if velocity == DVec2::ZERO {
            return None;
        }
        own.velocity = velocity
            .move_towards(self.wanted, ACCELERATION * seconds)
            .extend(0.0);
        own.position += own.velocity * seconds;
        Some(own)
    }
}
