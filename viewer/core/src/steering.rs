//! Turns the direction that the page asks for into the player's movement.

use glam::DVec2;
use whipcord_client_sync::OwnMovement;
use whipcord_entities::wrap_degrees;
use whipcord_motion::{RUN_SPEED, WALK_SPEED};

/// In m/s².
const ACCELERATION: f64 = 12.0;
/// In degrees a second.
const TURN_RATE: f64 = 640.0;
/// A longer step is cut to this, so that the player doesn't leap forward after a stall.
const MAX_STEP_SECONDS: f64 = 0.25;

/// Speeds the player up, slows them down and turns them, as the page asks.
#[derive(Debug, Default)]
pub struct Steering {
    target_velocity: DVec2,
}

impl Steering {
    /// Sets the direction to go in along the floor. Zero stops.
    pub fn steer(&mut self, toward: DVec2, run: bool) {
        self.target_velocity =
            toward.normalize_or_zero() * if run { RUN_SPEED } else { WALK_SPEED };
    }

    /// Returns the movement `seconds` later, or `None` if the player stands still.
    pub fn step(&self, mut own: OwnMovement, seconds: f64) -> Option<OwnMovement> {
        let (seconds, velocity) = (seconds.min(MAX_STEP_SECONDS), own.velocity.truncate());
        if self.target_velocity != DVec2::ZERO {
            let facing = (-self.target_velocity.x)
                .atan2(self.target_velocity.y)
                .to_degrees();
            own.heading +=
                wrap_degrees(facing - own.heading).clamp(-TURN_RATE * seconds, TURN_RATE * seconds);
        } else if velocity == DVec2::ZERO {
            return None;
        }
        own.velocity = velocity
            .move_towards(self.target_velocity, ACCELERATION * seconds)
            .extend(0.0);
        own.position += own.velocity * seconds;
        Some(own)
    }
}
