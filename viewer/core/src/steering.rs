//! Turns the direction that the page asks for into the player's walk.

use glam::DVec2;
use whipcord_entities::wrap_degrees;
use whipcord_motion::{RUN_SPEED, WALK_SPEED};

/// In m/s².
const ACCELERATION: f64 = 12.0;
/// In degrees a second.
const TURN_RATE: f64 = 640.0;
/// A player who stands and aims ignores a smaller turn, in degrees.
const LEAST_TURN: f64 = 0.01;

/// Speeds the player up, slows them down and turns them, as the page asks.
#[derive(Debug, Default)]
pub struct Steering {
    target_velocity: DVec2,
    velocity: DVec2,
    facing: Option<f64>,
}

impl Steering {
    /// Sets the direction to go in along the floor. Zero stops.
    pub fn steer(&mut self, toward: DVec2, run: bool) {
        self.target_velocity =
            toward.normalize_or_zero() * if run { RUN_SPEED } else { WALK_SPEED };
    }

    /// Makes the player face a heading in degrees, or with `None` the way that they walk.
    pub fn face(&mut self, heading: Option<f64>) {
        self.facing = heading.filter(|heading| heading.is_finite());
    }

    /// Returns the velocity and the heading to walk with `seconds` later, or `None` if the player
    /// stands still.
    pub fn step(&mut self, mut heading: f64, seconds: f64) -> Option<(DVec2, f64)> {
        let target = self.target_velocity;
        if let Some(facing) = self.facing {
            let turn = wrap_degrees(facing - heading);
            if turn.abs() < LEAST_TURN && target == DVec2::ZERO && self.velocity == DVec2::ZERO {
                return None;
            }
            heading += turn;
        } else if target != DVec2::ZERO {
            let (facing, most) = ((-target.x).atan2(target.y), TURN_RATE * seconds);
            heading += wrap_degrees(facing.to_degrees() - heading).clamp(-most, most);
        } else if self.velocity == DVec2::ZERO {
            return None;
        }
        self.velocity = self.velocity.move_towards(target, ACCELERATION * seconds);
        Some((self.velocity, heading))
    }
}
