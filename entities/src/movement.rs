//! The movement of entities that walk, and the locks that the server can put on it.

use glam::DVec3;
use serde::{Deserialize, Serialize};
use whipcord_motion::{Locomotion, Stance, goes_backward};

use crate::ranges;

/// The highest speed that can be sent, along each axis, in m/s.
pub const MAX_SPEED: f64 = 327.0;

/// Where an entity is at one moment, and how it is moving.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Movement {
    /// On the server's clock.
    pub time: f64,
    /// On the floor between the feet.
    pub position: DVec3,
    /// Degrees about +z; 0 faces +y.
    pub heading: f64,
    /// In m/s.
    pub velocity: DVec3,
    /// The phase of the walk cycle, from 0 to 1. The owner's client counts it, so that everyone
    /// sees the same step.
    pub stride: f64,
}

impl Movement {
    /// Whether it is finite and inside the world.
    pub fn is_possible(&self) -> bool {
        self.time.abs() <= 1e12
            && self
                .position
                .to_array()
                .into_iter()
                .all(|part| ranges::COORDINATE.contains(part))
            && self.heading.abs() <= 360.0
            && self
                .velocity
                .to_array()
                .into_iter()
                .all(|part| part.abs() <= MAX_SPEED)
            && ranges::UNIT.contains(self.stride)
    }

    /// The movement at a time between this one's and a later one's.
    pub fn toward(&self, later: &Self, time: f64) -> Self {
        let share = (time - self.time) / (later.time - self.time);
        // Quick legs can go round more than half a cycle between two updates of a distant body.
        let likely = match self.velocity.truncate().length() * (later.time - self.time) {
            ..0.3 => 0.0,
            _ if goes_backward(self.heading, self.velocity) => -0.35,
            _ => 0.35,
        };
        let steps = later.stride - self.stride;
        Self {
            time,
            position: self.position + (later.position - self.position) * share,
            heading: wrap_degrees(
                self.heading + wrap_degrees(later.heading - self.heading) * share,
            ),
            velocity: self.velocity.lerp(later.velocity, share),
            stride: (self.stride + (steps - (steps - likely).round()) * share).rem_euclid(1.0),
        }
    }

    /// What is needed to place a body's feet, given its rate of turning in degrees a second.
    pub fn locomotion(&self, turn_rate: f64) -> Locomotion {
        Locomotion {
            stance: self.stance(),
            velocity: self.velocity,
            turn_rate,
        }
    }

    /// The part of it that is needed to pose a body.
    pub fn stance(&self) -> Stance {
        Stance {
            position: self.position,
            heading: self.heading,
            speed: self.velocity.truncate().length(),
            stride: self.stride,
        }
    }
}

/// Wraps an angle to the range above −180° and up to 180°. An angle that is already in it stays
/// exact.
pub fn wrap_degrees(angle: f64) -> f64 {
    if angle > -180.0 && angle <= 180.0 {
        angle
    } else {
        180.0 - (180.0 - angle).rem_euclid(360.0)
    }
}

/// How far a player whose heading is held may look around, in degrees. The game's camera keeps to
/// it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LookLimits {
    /// To either side.
    pub yaw: f64,
    /// Above the horizon.
    pub up: f64,
    /// Below the horizon.
    pub down: f64,
}

/// What the server holds still.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Lock {
    /// Nothing.
    #[default]
    Free,
    /// The position.
    Place,
    /// The position and the heading.
    PlaceAndHeading(Option<LookLimits>),
}

impl Lock {
    /// Limits the movement `wanted` to what the lock allows, for a player whose last movement was
    /// `at`.
    pub fn restrain(self, at: &Movement, wanted: Movement) -> Movement {
        let held = Movement {
            time: wanted.time,
            velocity: DVec3::ZERO,
            ..*at
        };
        match self {
            Self::Free => wanted,
            Self::Place => Movement {
                heading: wanted.heading,
                ..held
            },
            Self::PlaceAndHeading(_) => held,
        }
    }
}

/// The place of an entity whose movement is streamed. It is sent reliably when the entity comes
/// into view, starts a new epoch or stops; datagrams carry the movement in between.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    /// Counts teleports, spawns, locks and changes of dimension. Movement from an older epoch is
    /// dropped.
    pub epoch: u32,
    /// The short number that identifies this entity and epoch in datagrams. The server assigns it.
    pub tag: u32,
    /// The last movement that the server accepted.
    pub movement: Movement,
    /// A player sees only what is in their own dimension.
    pub dimension: u32,
    /// What the server holds still.
    pub lock: Lock,
}

impl Placement {
    pub(crate) fn is_valid(&self) -> bool {
        let limits_are_valid = match self.lock {
            Lock::PlaceAndHeading(Some(LookLimits { yaw, up, down })) => {
                ranges::LOCK_YAW.contains(yaw)
                    && ranges::LOCK_PITCH.contains(up)
                    && ranges::LOCK_PITCH.contains(down)
            }
            _ => true,
        };
        limits_are_valid && self.movement.is_possible()
    }
}
