//! One NPC's step along its route.

use glam::{DVec2, DVec3};
use whipcord_entities::{Lock, Movement, ranges, wrap_degrees};
use whipcord_physics::character::{GRAVITY, RADIUS, STEP_HEIGHT};
use whipcord_physics::navigation::{Crowd, PERSONAL_SPACE, Pending, Spot, Surface};
use whipcord_physics::{SolidKind, Solids};

use super::Npc;
use super::orders::News;

/// In m/s² and in degrees a second.
const ACCELERATION: f64 = 10.0;
const TURN_RATE: f64 = 540.0;
/// It has reached a corner of its route when it is this near.
const CORNER_METRES: f64 = 0.25;
const GOAL_METRES: f64 = 0.02;
/// Someone may stand on its goal, so it stops this near when it gets no nearer for a moment.
const CROWDED: (f64, f64) = (2.5 * PERSONAL_SPACE, 1.5);
/// Anywhere else, it looks for another route after this long without progress, and then gives up.
const STUCK_SECONDS: (f64, f64) = (1.0, 15.0);

/// What one NPC's step needs besides the NPC.
pub(super) struct Step<'a> {
    pub(super) surface: Surface<'a>,
    pub(super) crowd: &'a Crowd,
    pub(super) solids: &'a Solids,
    pub(super) random: &'a mut fastrand::Rng,
    pub(super) dimension: u32,
    pub(super) revision: u64,
    pub(super) now: f64,
    pub(super) seconds: f64,
    /// Where its order's subject is.
    pub(super) subject: Option<DVec3>,
    /// The step and the turn that its animation makes, in place of its order's.
    pub(super) root_motion: Option<(DVec2, f64)>,
    /// The other end and the length of each tether that holds it.
    pub(super) tethers: Vec<(DVec2, f64)>,
}

impl Npc {
    pub(super) fn step(
        &mut self,
        step: &mut Step,
        from: &Movement,
        lock: Lock,
    ) -> (Movement, Option<News>) {
        let mut to = Movement {
            time: step.now,
            velocity: DVec3::ZERO,
            ..*from
        };
        if self.is_frozen {
            self.velocity = DVec2::ZERO;
            return (to, None);
        }
        // It stands still while its part of the mesh is being built.
        let walked = (lock == Lock::Free && self.fall == 0.0)
            .then(|| self.walk(step, &mut to).ok())
            .flatten();
        if walked.is_none() {
            self.velocity = DVec2::ZERO;
            self.progress.1 = step.now;
        }
        let moved = (to.position - from.position).truncate();
        if moved != DVec2::ZERO || self.settled_at != Some(step.revision) {
            self.land(step, &mut to, moved.length());
        }
        to.velocity = (moved / step.seconds)
            .extend(-self.fall)
            .clamp_length_max(100.0);
        (to, walked.flatten())
    }

    fn walk(&mut self, step: &mut Step, to: &mut Movement) -> Result<Option<News>, Pending> {
        if !self.has_order() && step.root_motion.is_none() && step.tethers.is_empty() {
            self.velocity = DVec2::ZERO;
            return Ok(None);
        }
        let known = self.spot.filter(|spot| step.surface.is_current(spot));
        let Some(mut spot) = (if known.is_some() {
            known
        } else {
            step.surface.locate(to.position)?
        }) else {
            return Ok(self.has_order().then_some(News::Ended("failed")));
        };
        let (start, onto_mesh) = (
            to.position.truncate(),
            (spot.point - to.position).truncate(),
        );
        if onto_mesh.length() > 1e-3 {
            to.position += onto_mesh
                .clamp_length_max(self.speed.max(1.0) * step.seconds)
                .extend(0.0);
            return Ok(None);
        }
        (spot.point.z, self.spot) = (to.position.z, Some(spot));

        let (mut offset, news) = match step.root_motion {
            Some((offset, turn)) => {
                to.heading = wrap_degrees(to.heading + turn);
                self.progress.1 = step.now;
                (offset, None)
            }
            None if self.has_order() => self.follow_route(step, spot, &mut to.heading)?,
            None => (DVec2::ZERO, None),
        };
        for &(anchor, length) in &step.tethers {
            offset = (anchor + (start + offset - anchor).clamp_length_max(length) - start)
                .clamp_length_max(ranges::NPC_SPEED.max * step.seconds);
        }
        if offset.length_squared() > 1e-12 {
            let end = step
                .surface
                .slide(spot, start + step.crowd.deflect(offset))?;
            let is_inside = ranges::COORDINATE.contains_all(end.point);
            if is_inside
                && step.crowd.allows(end.point.truncate() - start)
                && !step.meets_glider(to.position, end.point.truncate())
            {
                (to.position, self.spot) = (end.point.with_z(to.position.z), Some(end));
            }
        }
        Ok(news)
    }

    /// Returns the step that its route asks for.
    fn follow_route(
        &mut self,
        step: &mut Step,
        spot: Spot,
        heading: &mut f64,
    ) -> Result<(DVec2, Option<News>), Pending> {
        let (at, stuck_for) = (spot.point.truncate(), step.now - self.progress.1);
        // The mesh may have changed, or a crowd may have pushed it behind a corner.
        let is_stuck = stuck_for > STUCK_SECONDS.0
            && (stuck_for / STUCK_SECONDS.0).fract() < step.seconds / STUCK_SECONDS.0;
        if (self.revision != step.revision || is_stuck)
            && !step.surface.is_open(spot, self.route.iter().copied())?
        {
            self.route.clear();
        }
        self.revision = step.revision;
        let news = self.plan(&mut step.surface, spot, step.subject, step.now, step.random)?;
        while self.route.len() > 1
            && self.route[0].truncate().distance(at) < CORNER_METRES + self.speed * step.seconds
        {
            if self.route[0].truncate().distance(at) > GOAL_METRES
                && !step.surface.is_open(spot, [self.route[1]].into_iter())?
            {
                break;
            }
            self.route.pop_front();
        }
        let Some(corner) = self
            .route
            .front()
            .filter(|_| news.is_none())
            .map(|corner| corner.truncate())
        else {
            self.velocity = DVec2::ZERO;
            return Ok((DVec2::ZERO, news));
        };
        let legs = self.route.iter().zip(self.route.iter().skip(1));
        let left = corner.distance(at) + legs.map(|(from, to)| from.distance(*to)).sum::<f64>();
        if left < self.progress.0 - 0.05 {
            self.progress = (left, step.now);
        }
        let stuck_for = step.now - self.progress.1;
        if left < GOAL_METRES || left < CROWDED.0 && stuck_for > CROWDED.1 {
            return Ok((DVec2::ZERO, self.arrive(step.now, step.random)));
        } else if stuck_for > STUCK_SECONDS.1 {
            return Ok((DVec2::ZERO, self.give_up()));
        }

        let wanted = step
            .crowd
            .steer((corner - at).normalize_or_zero() * self.speed, left);
        let (facing, most) = (
            (-wanted.x).atan2(wanted.y).to_degrees(),
            TURN_RATE * step.seconds,
        );
        *heading = wrap_degrees(*heading + wrap_degrees(facing - *heading).clamp(-most, most));
        // It turns before it sets off, so that an animal doesn't walk sideways.
        let speed = wanted.length() * wrap_degrees(facing - *heading).to_radians().cos().max(0.05);
        let speed = speed
            .min(self.velocity.length() + ACCELERATION * step.seconds)
            .min(corner.distance(at) / step.seconds);
        self.velocity = wanted.normalize_or_zero() * speed;
        Ok((self.velocity * step.seconds, None))
    }

    /// Puts it on the ground, or lets it fall, after it has gone this far.
    fn land(&mut self, step: &Step, to: &mut Movement, metres: f64) {
        let (reach, drop) = (
            STEP_HEIGHT + 0.1 + metres,
            (self.fall + GRAVITY * step.seconds) * step.seconds,
        );
        let lowest = to.position.z - if self.fall == 0.0 { reach } else { drop };
        match step.solids.ground(
            step.dimension,
            to.position + DVec3::Z * reach.min(1.5),
            lowest,
        ) {
            Some((height, _)) => {
                (to.position.z, self.fall, self.settled_at) = (height, 0.0, Some(step.revision))
            }
            // The mesh spans cracks.
            None if metres > 0.0 => self.settled_at = None,
            None if step.solids.has_floor() && to.position.z < 0.0 => {
                (to.position.z, self.fall) = (0.0, 0.0)
            }
            None => {
                self.fall = (self.fall + GRAVITY * step.seconds).min(60.0);
                (to.position.z, self.spot, self.settled_at) = (to.position.z - drop, None, None);
            }
        }
    }
}

impl Step<'_> {
    /// Whether a solid that is gliding, and so is not in the mesh, stands in the way.
    fn meets_glider(&self, from: DVec3, to: DVec2) -> bool {
        let way = (to - from.truncate()).normalize_or_zero() * RADIUS;
        let is_glider =
            |solid: &whipcord_physics::Solid| solid.kind == SolidKind::Static && solid.is_gliding();
        self.solids.gliding().next().is_some()
            && [0.5, 1.2].into_iter().any(|height| {
                let hit = self.solids.raycast(
                    self.dimension,
                    from + DVec3::Z * height,
                    (to + way).extend(from.z + height),
                    is_glider,
                );
                hit.is_some_and(|hit| hit.id.is_some())
            })
    }
}
