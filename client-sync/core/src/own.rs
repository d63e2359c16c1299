//! The client's own movement, and when to send it.

use glam::{DVec2, DVec3};
use whipcord_entities::{Lock, MAX_SPEED, Movement, Placement, wrap_degrees};

use crate::interpolation::extrapolate;

/// If the game sets no movement for this long, the player counts as stopped, whatever their last
/// velocity was.
const SILENCE_SECONDS: f64 = 0.5;

/// The movement of the client's own player. Read it, change it and set it again. A value that was
/// read before a teleport is refused, so that it can't undo the teleport.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OwnMovement {
    /// The point on the floor between the player's feet.
    pub position: DVec3,
    /// The direction that the player faces, in degrees about +z. A heading of 0 faces +y.
    pub heading: f64,
    /// The velocity in m/s. It sets the gait, and lets other clients extrapolate the movement.
    pub velocity: DVec3,
    epoch: u32,
    stride: f64,
}

impl OwnMovement {
    /// How far the legs are through their cycle, as in a [`Movement`].
    pub fn stride(&self) -> f64 {
        self.stride
    }
}

/// A movement to send to the server, with its epoch.
pub(crate) enum Report {
    Moving(u32, Movement),
    Resting(u32, Movement),
}

#[derive(Debug, Default)]
pub(crate) struct OwnPlayer {
    /// `None` until the server has placed the player.
    epoch: Option<u32>,
    lock: Lock,
    movement: Movement,
    walk: DVec2,
    has_changed: bool,
    is_moving: bool,
}

impl OwnPlayer {
    /// Applies the server's placement if it starts a new epoch, and returns whether it did.
    pub(crate) fn place(&mut self, placement: &Placement, now: f64) -> bool {
        let is_new = self.epoch.replace(placement.epoch) != Some(placement.epoch);
        if is_new {
            (self.movement, self.lock) = (
                Movement {
                    time: now,
                    ..placement.movement
                },
                placement.lock,
            );
            (self.has_changed, self.is_moving) = (false, false);
            self.walk(self.walk, now);
        }
        is_new
    }

    pub(crate) fn at(&self, now: f64) -> Movement {
        if self.walk == DVec2::ZERO {
            self.movement
        } else {
            extrapolate(&self.movement, now - self.movement.time)
        }
    }

    pub(crate) fn read(&self, now: f64) -> OwnMovement {
        let Movement {
            position,
            heading,
            velocity,
            stride,
            ..
        } = self.at(now);
        OwnMovement {
            position,
            heading,
            velocity,
            stride,
            epoch: self.epoch.unwrap_or(u32::MAX),
        }
    }

    pub(crate) fn set(&mut self, wanted: OwnMovement, now: f64) -> bool {
        let stride = extrapolate(
            &self.movement,
            (now - self.movement.time).clamp(0.0, SILENCE_SECONDS),
        )
        .stride;
        let velocity = wanted.velocity.clamp_length_max(MAX_SPEED - 0.01);
        let movement = Movement {
            time: now,
            position: wanted.position,
            heading: wrap_degrees(wanted.heading),
            velocity,
            stride,
        };
        let is_taken = self.epoch == Some(wanted.epoch) && movement.is_possible();
        if is_taken {
            self.walk = DVec2::ZERO;
            self.change(movement);
        }
        is_taken
    }

    pub(crate) fn walk(&mut self, velocity: DVec2, now: f64) {
        let from = self.at(now);
        self.walk = if velocity.is_finite() {
            velocity.clamp_length_max(MAX_SPEED - 0.01)
        } else {
            DVec2::ZERO
        };
        let heading = if self.walk == DVec2::ZERO {
            from.heading
        } else {
            wrap_degrees((-self.walk.x).atan2(self.walk.y).to_degrees()) + 0.0
        };
        self.change(Movement {
            time: now,
            heading,
            velocity: self.walk.extend(0.0),
            ..from
        });
    }

    fn change(&mut self, wanted: Movement) {
        let movement = self.lock.restrain(&self.movement, wanted);
        self.has_changed |= Movement {
            time: self.movement.time,
            ..movement
        } != self.movement;
        self.movement = movement;
    }

    /// Whether there will be something to report at the next send.
    pub(crate) fn is_active(&self) -> bool {
        self.epoch.is_some() && (self.has_changed || self.is_moving)
    }

    /// Returns the movement to send now. A player who stays still sends nothing.
    pub(crate) fn report(&mut self, now: f64) -> Option<Report> {
        let epoch = self.epoch?;
        if self.walk != DVec2::ZERO {
            self.change(self.at(now));
        }
        if std::mem::take(&mut self.has_changed) {
            self.is_moving = true;
            return Some(Report::Moving(epoch, self.movement));
        }
        let has_stopped =
            self.movement.velocity == DVec3::ZERO || now - self.movement.time > SILENCE_SECONDS;
        if !(self.is_moving && has_stopped) {
            return None;
        }
        (self.is_moving, self.movement.velocity) = (false, DVec3::ZERO);
        Some(Report::Resting(epoch, self.movement))
    }
}
