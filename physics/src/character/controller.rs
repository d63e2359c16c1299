//! Moves a character through time.

use glam::{DVec2, DVec3};
use whipcord_entities::Id;
use whipcord_entities::ranges::COORDINATE;
use whipcord_motion::{Bounds, Transform};

use super::body::{CLEARANCE, Overlap, Push, TOUCH_METRES, slide};
use super::{GRAVITY, HEIGHT, JUMP_SPEED, RADIUS, Surroundings, ground, passage};
use crate::{Hit, SolidKind};

/// The furthest that the body moves between two looks at the solids.
const STRIDE_METRES: f64 = 0.1;
/// The speed of a long fall, in m/s.
const TERMINAL_SPEED: f64 = 55.0;
/// The feet rise or sink to a new step at least this fast, in m/s, so that stairs look smooth.
const EASE_SPEED: f64 = 1.5;
/// How much faster than the character moves a tether can pull it, in m/s.
const REEL_SPEED: f64 = 12.0;
/// The share of its speed that a character on a taut tether loses in a second.
const SWING_DAMPING: f64 = 0.3;
/// The speed that a character reports while it presses on a rigid prop, so that the server pushes.
const PRESS_SPEED: f64 = 0.5;
/// A jump that is asked for this long before landing still happens.
const JUMP_MEMORY_SECONDS: f64 = 0.12;
/// A solid that moves further than this in one step has been teleported, and leaves its rider.
const MOST_CARRY_METRES: f64 = 3.0;
/// A character that finds no way out of a solid looks again after this long.
const ESCAPE_AGAIN_SECONDS: f64 = 0.5;
/// A smaller move is only rounding, and is dropped so that a still character is exactly still.
const LEAST_METRES: f64 = 1e-6;

/// What a character stands on.
#[derive(Clone, Copy, Debug)]
struct Footing {
    /// The ground's height. The feet may still be on their way to it.
    height: f64,
    /// The solid, and where it was then. The floor has none.
    solid: Option<(Id, Transform)>,
    /// How fast the solid carried the character in the last step.
    velocity: DVec3,
}

/// A body that walks, jumps and falls among solids. The [module's page](super) has an example.
#[derive(Clone, Debug, Default)]
pub struct Character {
    feet: DVec3,
    footing: Option<Footing>,
    /// The velocity that it keeps in the air, besides its walk.
    momentum: DVec3,
    velocity: DVec3,
    turn: f64,
    /// The seconds for which a jump is still wanted.
    jump_left: f64,
    escape_wait: f64,
    /// It is caught between steep surfaces, and can jump out.
    is_wedged: bool,
    is_pressing: bool,
    is_settled: bool,
}

impl Character {
    /// A character with its feet here. It finds the ground in its first step.
    pub fn new(feet: DVec3) -> Self {
        Self {
            feet,
            ..Self::default()
        }
    }

    /// The point between its feet.
    pub fn position(&self) -> DVec3 {
        self.feet
    }

    /// Its velocity in the last step, apart from that of what it rides.
    pub fn velocity(&self) -> DVec3 {
        self.velocity
    }

    /// How far what it rides turned it in the last step, in degrees about +z.
    pub fn turn(&self) -> f64 {
        self.turn
    }

    /// Whether it stands on something.
    pub fn is_grounded(&self) -> bool {
        self.footing.is_some()
    }

    /// Whether it will stay as it is until it walks, jumps, or its surroundings change.
    pub fn is_settled(&self) -> bool {
        self.is_settled
    }

    /// Makes it jump, if it is on the ground or about to land.
    pub fn jump(&mut self) {
        (self.jump_left, self.is_settled) = (JUMP_MEMORY_SECONDS, false);
    }

    /// Moves on by about [`STEP_SECONDS`](super::STEP_SECONDS) at most, trying to walk at a
    /// velocity in m/s. `visit` gets the points that the feet pass.
    pub fn step(
        &mut self,
        world: &Surroundings,
        walk: DVec2,
        seconds: f64,
        mut visit: impl FnMut(DVec3),
    ) {
        if !(seconds > 0.0 && seconds.is_finite() && walk.is_finite()) {
            return;
        }
        let before = self.feet;
        let reel = if world.tethers.is_empty() {
            0.0
        } else {
            REEL_SPEED
        };
        let speed = walk.length() + self.momentum.length() + reel;
        (self.velocity, self.turn, self.is_pressing) = (DVec3::ZERO, 0.0, false);

        // Without a mesh there is no telling where its floors and walls are.
        let reach = Bounds::around([before, before + DVec3::Z * HEIGHT]);
        let (mut is_waiting, mut is_near_rigid) = (false, false);
        let reach = reach.grown(1.0 + speed * seconds);
        world.solids.near(world.dimension, &reach, |solid| {
            is_waiting |= solid.is_waiting();
            is_near_rigid |= solid.kind == SolidKind::Rigid;
        });
        if is_waiting {
            self.is_settled = false;
            return;
        }

        self.ride(world, seconds, &mut visit);
        self.get_clear(world, seconds);
        visit(self.feet);
        self.take_off(seconds);

        let start = self.feet;
        let strides = ((speed + JUMP_SPEED) * seconds / STRIDE_METRES).ceil();
        for _ in 0..strides as usize {
            self.stride(world, walk, speed, seconds / strides);
            visit(self.feet);
        }
        self.feet = self
            .feet
            .clamp(DVec3::splat(COORDINATE.min), DVec3::splat(COORDINATE.max));

        let across = (self.feet - start).truncate();
        if across.length() > LEAST_METRES {
            self.velocity = (across / seconds).clamp_length_max(speed).extend(0.0);
        }
        if self.is_pressing && self.velocity.length() < PRESS_SPEED {
            self.velocity = walk.clamp_length_max(PRESS_SPEED).extend(0.0);
        }
        if self.feet.distance(before) <= LEAST_METRES {
            self.feet = before;
        } else {
            self.velocity.z = self.momentum.z;
        }
        self.is_settled = self.feet == before
            && self.is_grounded()
            && self.jump_left == 0.0
            && world.tethers.is_empty()
            && !is_near_rigid;
    }

    /// Follows the solid under the feet to where it is now.
    fn ride(&mut self, world: &Surroundings, seconds: f64, visit: &mut impl FnMut(DVec3)) {
        let Some(footing) = &mut self.footing else {
            return;
        };
        footing.velocity = DVec3::ZERO;
        let Some((id, was)) = footing.solid else {
            return;
        };
        let moved = world.solids.get(id).map(|solid| solid.transform);
        let Some(is) = moved.filter(|is| *is != was) else {
            return;
        };
        let carry = is.point(was.inverse().point(self.feet)) - self.feet;
        if carry.length() > MOST_CARRY_METRES {
            return;
        }
        let strides = (carry.length() / STRIDE_METRES).ceil();
        for _ in 0..strides as usize {
            self.feet = slide(world, self.feet, carry / strides, Push::Carried(id)).feet;
            visit(self.feet);
        }
        footing.height = (footing.height + carry.z).min(self.feet.z + CLEARANCE);
        footing.solid = Some((id, is));
        // A solid that a script moves in jumps has no speed to pass on.
        if world.solids.get(id).is_some_and(|solid| solid.is_gliding()) {
            footing.velocity = (carry / seconds).clamp_length_max(TERMINAL_SPEED);
        }
        let turned = is.rotation * was.rotation.conjugate() * DVec3::X;
        self.turn = turned.y.atan2(turned.x).to_degrees();
    }

    /// Gets out of a solid that has appeared around the body, or has moved into it.
    fn get_clear(&mut self, world: &Surroundings, seconds: f64) {
        self.escape_wait = (self.escape_wait - seconds).max(0.0);
        if world.solids.has_floor() && self.feet.z < 0.0 {
            self.feet.z = 0.0;
        }
        let is_stuck = |overlap: Overlap| overlap.fixed > 0.05 || overlap.gliding > RADIUS - 0.05;
        let overlap = Overlap::at(world, self.feet, None);
        if overlap.fixed.max(overlap.gliding) <= TOUCH_METRES {
            return;
        }
        for push in [Push::Sideways(self.feet.z), Push::Outward] {
            let pushed = slide(world, self.feet, DVec3::ZERO, push).feet;
            if !is_stuck(Overlap::at(world, pushed, None)) {
                self.feet = pushed;
                return;
            }
        }
        if self.escape_wait == 0.0 {
            match passage::way_out(world, self.feet) {
                Some(free) => (self.feet, self.footing, self.momentum) = (free, None, DVec3::ZERO),
                None => self.escape_wait = ESCAPE_AGAIN_SECONDS,
            }
        }
    }

    fn take_off(&mut self, seconds: f64) {
        if self.jump_left > 0.0 && (self.is_grounded() || self.is_wedged) {
            self.leave_ground();
            self.momentum.z = self.momentum.z.max(0.0) + JUMP_SPEED;
            (self.jump_left, self.is_wedged) = (0.0, false);
        }
        self.jump_left = (self.jump_left - seconds).max(0.0);
    }

    fn leave_ground(&mut self) {
        if let Some(footing) = self.footing.take() {
            self.momentum = footing.velocity;
        }
    }

    /// The height from which the next step is measured.
    fn level(&self) -> f64 {
        let ground = self.footing.map_or(f64::MIN, |footing| footing.height);
        self.feet.z.max(ground)
    }

    fn move_sideways(&mut self, world: &Surroundings, by: DVec3) {
        if by != DVec3::ZERO {
            let moved = slide(world, self.feet, by, Push::Sideways(self.level()));
            self.feet = moved.feet;
            self.is_pressing |= moved.has_met_rigid;
        }
    }

    /// A part of a step, short enough that the body can't pass through anything.
    fn stride(&mut self, world: &Surroundings, walk: DVec2, speed: f64, seconds: f64) {
        let start = self.feet;
        let across = (walk + self.momentum.truncate()) * seconds;
        self.move_sideways(world, across.extend(0.0));
        for tether in world.tethers {
            match tether.level_pull(self.feet) {
                Some(pull) if self.is_grounded() => {
                    self.move_sideways(world, pull.clamp_length_max(speed * seconds));
                }
                None if self.is_grounded() => {
                    self.leave_ground();
                    self.swing(world, speed, seconds);
                }
                _ => {}
            }
        }
        self.follow_ground(world, self.feet.distance(start), seconds);
        if !self.is_grounded() {
            self.fall(world, seconds);
        }
        if !self.is_grounded() {
            self.swing(world, speed, seconds);
        }
    }

    /// Keeps the feet on the ground after a move of this many metres, up and down steps and ramps.
    fn follow_ground(&mut self, world: &Surroundings, metres: f64, seconds: f64) {
        let Some(footing) = self.footing else {
            return;
        };
        let (from, lowest) = (self.feet.with_z(self.level()), footing.height - CLEARANCE);
        let slope_drop = from.z - footing.height + 1.01 * metres + TOUCH_METRES;
        let Some(hit) = ground::under(world, from, lowest, slope_drop) else {
            return self.leave_ground();
        };
        self.stand_on(world, &hit);
        let most = (EASE_SPEED * seconds).max(1.05 * metres);
        let rise = hit.position.z - self.feet.z;
        if rise.abs() > LEAST_METRES {
            self.move_sideways(world, DVec3::Z * rise.clamp(-most, most));
        }
        if (hit.position.z - self.feet.z).abs() <= LEAST_METRES {
            self.feet.z = hit.position.z;
        }
    }

    fn stand_on(&mut self, world: &Surroundings, hit: &Hit) {
        let solid = hit.id.and_then(|id| world.solids.get(id));
        self.footing = Some(Footing {
            // Rounding takes off the error of the ray, so that level ground has one height.
            height: ((hit.position.z * 1e8).round() / 1e8).min(self.feet.z + CLEARANCE),
            solid: solid.map(|solid| (solid.id, solid.transform)),
            velocity: self.footing.map_or(DVec3::ZERO, |old| old.velocity),
        });
        (self.momentum, self.is_wedged) = (DVec3::ZERO, false);
    }

    fn fall(&mut self, world: &Surroundings, seconds: f64) {
        let (from, old_speed) = (self.feet, self.momentum.z);
        self.momentum.z = (old_speed - GRAVITY * seconds).max(-TERMINAL_SPEED);
        let rise = old_speed.midpoint(self.momentum.z) * seconds;
        if rise <= 0.0
            && let Some(hit) = ground::under(world, from, from.z + rise, f64::INFINITY)
        {
            self.feet.z = hit.position.z.min(from.z);
            return self.stand_on(world, &hit);
        }
        self.feet = slide(world, from, DVec3::Z * rise, Push::Outward).feet;
        // A ceiling has ended the jump, or something holds the body up.
        let is_stopped = (self.feet.z - from.z) * rise.signum() < 0.1 * rise.abs();
        if is_stopped {
            self.momentum = DVec3::ZERO;
        }
        self.is_wedged = is_stopped && rise < 0.0;
    }

    /// Lets the tethers hold a character that is in the air.
    fn swing(&mut self, world: &Surroundings, speed: f64, seconds: f64) {
        for tether in world.tethers {
            let Some(pull) = tether.pull(self.feet) else {
                continue;
            };
            let (by, inward) = (
                pull.clamp_length_max(speed * seconds),
                pull.normalize_or_zero(),
            );
            self.feet = slide(world, self.feet, by, Push::Outward).feet;
            self.momentum -= inward * self.momentum.dot(inward).min(0.0);
            self.momentum *= (-SWING_DAMPING * seconds).exp();
        }
    }
}
