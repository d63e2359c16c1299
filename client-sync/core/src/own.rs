//! The client's own movement, and when to send it.
//!
//! On a bare floor a walk is a straight line at any height, and costs nothing between sends. The
//! character controller takes over once there is a reason to fall.

use glam::{DVec2, DVec3};
use whipcord_entities::{Lock, MAX_SPEED, Movement, Placement, wrap_degrees};
use whipcord_physics::character::{Character, STEP_SECONDS, Trail};
use whipcord_protocol::Route;

use whipcord_motion::Pace;

use crate::interpolation::extrapolate;
use crate::root_motion::RootFollower;
use crate::{Replica, walker};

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
    /// The velocity that the game has asked for.
    wanted_walk: DVec2,
    /// The same, within the speed limit.
    walk: DVec2,
    max_speed: Option<f64>,
    has_changed: bool,
    is_moving: bool,
    /// The game sets the movement itself.
    is_set_by_game: bool,
    /// Since the last placement there have been solids, a tether, a jump or no floor.
    has_gravity: bool,
    /// It is absent without gravity, under a lock, and while the game sets the movement.
    character: Option<Character>,
    /// The player holds still until the client has the solids of this server time.
    awaited_solids: Option<f64>,
    has_been_sent_solids: bool,
    /// Something may move the character even if it doesn't walk.
    is_restless: bool,
    trail: Trail,
    pace: Pace,
    root_motion: RootFollower,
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
            (self.has_gravity, self.character) = (false, None);
            self.trail = Trail::default();
            self.set_walk(self.wanted_walk, None, now);
        }
        is_new
    }

    pub(crate) fn await_solids(&mut self, time: f64) {
        self.awaited_solids = Some(time);
    }

    /// Notes that the client has the solids of this server time.
    pub(crate) fn solids_arrived(&mut self, time: f64) {
        self.awaited_solids.take_if(|awaited| *awaited <= time);
        // The server says this only of a world that has solids, which may all be out of view.
        (self.has_gravity, self.has_been_sent_solids) = (true, true);
    }

    /// Brings the character, and the solids that glide, up to the server time `now`.
    pub(crate) fn advance(&mut self, replica: &mut Replica, now: f64) {
        if let Some(own) = replica.entity(replica.welcome().id) {
            self.pace = own.pace();
            if std::mem::replace(&mut self.max_speed, own.body.max_speed) != self.max_speed
                && !self.is_set_by_game
            {
                self.set_walk(self.wanted_walk, Some(self.movement.heading), now);
            }
            let is_carried = self.root_motion.review(own, replica.library(), now);
            self.has_gravity |= is_carried;
            self.is_restless |= is_carried;
        }
        self.review_character(replica, now);
        if let Some(mut character) = self.character.take() {
            // Nothing has happened to a settled character, so one step shows whether it still is.
            let from = if self.needs_steps() {
                self.movement.time
            } else {
                self.movement.time.max(now - STEP_SECONDS)
            };
            for step in walker::steps(from, now) {
                replica.advance_solids(step.0);
                let (last, walk) = (self.movement, self.walk);
                let movement = if self.awaited_solids.is_some() {
                    Movement {
                        time: step.0,
                        velocity: DVec3::ZERO,
                        ..last
                    }
                } else {
                    let visit = |feet| self.trail.push(step.0, feet);
                    let drive = (walk, self.pace, &mut self.root_motion);
                    walker::step(&mut character, replica, &last, drive, step, visit)
                };
                self.change(movement);
                // The server pushes a rigid prop only while it hears that the player presses on it.
                self.has_changed |= movement.velocity != DVec3::ZERO;
                self.is_restless = !character.is_settled() || self.root_motion.is_carrying;
            }
            self.is_restless |= replica.has_gliding_solids();
            self.character = Some(character);
        }
        replica.advance_solids(now);
    }

    /// Starts the character controller if there is a reason to.
    fn review_character(&mut self, replica: &Replica, now: f64) {
        let Some(dimension) = replica.own_dimension().filter(|_| self.character.is_none()) else {
            return;
        };
        let solids = replica.solids();
        self.has_gravity = self.has_gravity
            || self.awaited_solids.is_some()
            || !solids.has_floor()
            || solids.has_any(dimension)
            || replica.tethers_on(replica.welcome().id).next().is_some();
        if self.has_gravity && !self.is_set_by_game && self.lock == Lock::Free {
            self.change(Movement {
                time: now,
                ..self.at(now)
            });
            self.trail.push(now, self.movement.position);
            self.character = Some(Character::new(self.movement.position));
            self.is_restless = true;
        }
    }

    /// Makes a settled character look at its surroundings again.
    pub(crate) fn wake(&mut self) {
        self.is_restless = true;
    }

    fn needs_steps(&self) -> bool {
        self.is_restless || self.walk != DVec2::ZERO
    }

    /// Whether [`advance`](Self::advance) has not stepped the character for this long.
    pub(crate) fn is_behind(&self, now: f64, seconds: f64) -> bool {
        self.character.is_some() && now - self.movement.time >= seconds
    }

    pub(crate) fn jump(&mut self, replica: &mut Replica, now: f64) {
        self.advance(replica, now);
        if std::mem::take(&mut self.is_set_by_game) {
            self.set_walk(DVec2::ZERO, None, now);
        }
        // A player whom a script has put above or below a bare floor has nothing to jump from.
        self.has_gravity |= self.movement.position.z == 0.0;
        self.review_character(replica, now);
        if let Some(character) = &mut self.character {
            character.jump();
            self.is_restless = true;
        }
    }

    /// The movement at a time. A character must have been advanced to that time.
    pub(crate) fn at(&self, now: f64) -> Movement {
        let seconds = now - self.movement.time;
        if self.character.is_some() {
            extrapolate(
                &self.movement,
                seconds.clamp(-SILENCE_SECONDS, 0.0),
                self.pace,
            )
        } else if self.walk == DVec2::ZERO {
            self.movement
        } else {
            extrapolate(&self.movement, seconds, self.pace)
        }
    }

    /// The movement at a time that the character may not have reached yet.
    fn ahead(&self, replica: Option<&Replica>, now: f64) -> Movement {
        let is_free = self.needs_steps() && self.awaited_solids.is_none();
        let character = self.character.clone().filter(|_| is_free);
        let Some((mut character, replica)) = character.zip(replica) else {
            return self.at(now);
        };
        let mut root_motion = self.root_motion;
        walker::steps(self.movement.time, now).fold(self.movement, |last, step| {
            walker::step(
                &mut character,
                replica,
                &last,
                (self.walk, self.pace, &mut root_motion),
                step,
                |_| {},
            )
        })
    }

    pub(crate) fn read(&self, replica: Option<&Replica>, now: f64) -> OwnMovement {
        let Movement {
            position,
            heading,
            velocity,
            stride,
            ..
        } = self.ahead(replica, now);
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
            self.pace,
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
            self.wanted_walk = DVec2::ZERO;
            (self.walk, self.is_set_by_game, self.character) = (DVec2::ZERO, true, None);
            self.change(movement);
            if self.has_gravity {
                self.trail.push(now, self.movement.position);
            }
        }
        is_taken
    }

    /// Without a heading, the player faces the way that they walk.
    pub(crate) fn walk(
        &mut self,
        replica: Option<&mut Replica>,
        velocity: DVec2,
        heading: Option<f64>,
        now: f64,
    ) {
        self.is_set_by_game = false;
        if let Some(replica) = replica {
            self.advance(replica, now);
        }
        self.set_walk(velocity, heading, now);
    }

    fn set_walk(&mut self, velocity: DVec2, heading: Option<f64>, now: f64) {
        let from = self.at(now);
        self.wanted_walk = velocity;
        self.walk = if velocity.is_finite() {
            velocity.clamp_length_max(self.max_speed.unwrap_or(MAX_SPEED - 0.01))
        } else {
            DVec2::ZERO
        };
        let heading = match heading.filter(|heading| heading.is_finite()) {
            Some(heading) => wrap_degrees(heading),
            None if self.walk == DVec2::ZERO => from.heading,
            None => wrap_degrees((-self.walk.x).atan2(self.walk.y).to_degrees()) + 0.0,
        };
        if self.character.is_some() {
            self.is_restless = true;
            return self.change(Movement {
                heading,
                ..self.movement
            });
        }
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
        let may_move = self.character.is_some() && self.needs_steps();
        self.epoch.is_some() && (self.has_changed || self.is_moving || may_move)
    }

    /// The way by which the player came to where they are. Only a server with solids needs it.
    pub(crate) fn route(&mut self) -> Route {
        if !self.has_been_sent_solids {
            return Route::default();
        }
        let end = self.movement.position;
        Route::new(&self.trail.corners(end), end)
    }

    /// Returns the movement to send now. A player who stays still sends nothing.
    pub(crate) fn report(&mut self, now: f64) -> Option<Report> {
        let epoch = self.epoch?;
        if self.walk != DVec2::ZERO && self.character.is_none() {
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
