//! Moves the NPCs, once for each of the server's sends.

use glam::{DVec2, DVec3};
use whipcord_entities::{Id, Lock, Movement, RopeEnd, ranges, wrap_degrees};
use whipcord_physics::character::{FALL_OUT_HEIGHT, GRAVITY, RADIUS, STEP_HEIGHT};
use whipcord_physics::navigation::{Crowd, PERSONAL_SPACE, Pending, Spot, Surface};
use whipcord_physics::{SolidKind, Solids};
use whipcord_scripting_values::Value;

use super::orders::{News, Whereabouts};
use super::{Npc, World};

/// How many tiles of the navigation mesh a tick may build. That takes about half of it.
const TILES_A_TICK: f64 = 4.0;
/// After a stall, no more than this much time is made up for.
const MOST_SECONDS: f64 = 0.25;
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
struct Step<'a> {
    surface: Surface<'a>,
    crowd: &'a Crowd,
    solids: &'a Solids,
    random: &'a mut fastrand::Rng,
    dimension: u32,
    revision: u64,
    now: f64,
    seconds: f64,
    /// Where its order's subject is.
    subject: Option<DVec3>,
    /// The step and the turn that its animation makes, in place of its order's.
    root_motion: Option<(DVec2, f64)>,
    /// The other end and the length of each tether that holds it.
    tethers: Vec<(DVec2, f64)>,
}

impl World {
    /// When the NPCs or their mesh next have work. They step this many times a second.
    pub(crate) fn npcs_wake_at(&self, rate: f64, lead: f64) -> Option<f64> {
        if self
            .npcs
            .navigation
            .as_ref()
            .is_some_and(|navigation| navigation.is_busy())
        {
            return Some(self.now);
        }
        let may_be_blocked = || self.solid_world.solids.gliding().next().is_some();
        (self.npcs.count > 0 && (self.npcs.is_restless || may_be_blocked()))
            .then(|| self.next_step(rate, lead))
    }

    /// They step `lead` seconds before each send, so that their movements wait least.
    fn next_step(&self, rate: f64, lead: f64) -> f64 {
        (((self.npcs.stepped_at + lead) * rate + 1e-3).floor() + 1.0) / rate - lead - 1e-6
    }

    /// Steps the NPCs if that is due, and builds some of their mesh.
    pub(crate) fn move_npcs(&mut self, rate: f64, lead: f64, random: &mut fastrand::Rng) {
        if self.npcs.count == 0 && self.npcs.navigation.is_none() {
            return;
        }
        let mut navigation = self.take_navigation();
        navigation.allow(TILES_A_TICK);
        if self.now >= self.next_step(rate, lead) {
            let seconds = self.now - std::mem::replace(&mut self.npcs.stepped_at, self.now);
            // After a rest, they set off one step ago.
            let seconds = if seconds > MOST_SECONDS {
                1.0 / rate
            } else {
                seconds
            };
            self.step_npcs(&mut navigation, seconds, random);
        }
        navigation.build_ahead(&self.solid_world.solids);
        self.npcs.navigation = Some(navigation);
    }

    fn step_npcs(
        &mut self,
        navigation: &mut whipcord_physics::navigation::Navigation,
        seconds: f64,
        random: &mut fastrand::Rng,
    ) {
        let (mut crowd, mut walkers, revision) = (
            std::mem::take(&mut self.npcs.crowd),
            Vec::new(),
            navigation.revision(),
        );
        crowd.clear();
        self.npcs.is_restless = false;
        for (id, character) in self
            .characters
            .iter()
            .filter(|(_, character)| character.has_body)
        {
            let (placement, entity) = (character.placement(), &character.record.entity);
            let index = entity.health().died.is_none().then(|| {
                crowd.add(
                    placement.dimension,
                    placement.movement.position,
                    placement.movement.velocity.truncate(),
                )
            });
            if let Some(npc) = character
                .npc
                .as_ref()
                .filter(|_| character.record.owner.is_some())
            {
                let is_driven = npc.has_order()
                    || entity.root_motion.is_some() && character.record.action.is_some()
                    || self.ropes_on(id).next().is_some();
                let is_unsettled = npc.settled_at != Some(revision) || npc.velocity != DVec2::ZERO;
                let is_busy = !npc.is_frozen && (is_driven || is_unsettled)
                    || placement.movement.velocity != DVec3::ZERO;
                walkers.extend(is_busy.then_some((id, index)));
            }
        }
        for (id, index) in walkers {
            self.npcs.is_restless = true;
            let character = self.characters.last(id);
            let (placement, entity) = (*character.placement(), &character.record.entity);
            let npc = character.npc.as_ref().expect("it is an NPC");
            let is_resting = npc.route.is_empty()
                && npc.velocity == DVec2::ZERO
                && self.now < npc.waits_until
                && npc.order.subject().is_none();
            if is_resting
                && npc.settled_at == Some(revision)
                && placement.movement.velocity == DVec3::ZERO
                && entity.root_motion.is_none()
            {
                continue;
            }
            index.inspect(|&index| crowd.look_from(placement.dimension, index));
            let (from, pace, solids) =
                (placement.movement, entity.pace(), &self.solid_world.solids);
            let mut step = Step {
                surface: navigation.surface(solids, placement.dimension),
                crowd: &crowd,
                solids,
                random,
                dimension: placement.dimension,
                revision,
                now: self.now,
                seconds,
                subject: npc
                    .order
                    .subject()
                    .and_then(|subject| self.whereabouts(subject, placement.dimension)),
                root_motion: entity.root_step(
                    &self.definitions.library,
                    from.heading,
                    self.now - seconds,
                    self.now,
                ),
                tethers: self.tethers_of(id),
            };
            let character = self.characters.get_mut(id).expect("it is there");
            let (mut to, news) = character.npc.as_mut().expect("it is an NPC").step(
                &mut step,
                &from,
                placement.lock,
            );
            to.stride =
                (from.stride + pace.stride_rate(to.heading, to.velocity) * seconds).rem_euclid(1.0);
            if (Movement {
                time: from.time,
                ..to
            }) != from
            {
                character.placement_mut().movement = to;
                character.history.push(to);
                index.inspect(|&index| crowd.moved(index, to.position, to.velocity.truncate()));
                self.npcs.moves.push((id, placement.epoch, to));
                self.note_walked(id, to.position);
            }
            self.report(id, news);
        }
        self.npcs.crowd = crowd;
    }

    fn report(&mut self, id: Id, news: Option<News>) {
        match news {
            Some(News::Ended(status)) => self.end_order(id, status),
            Some(News::Waypoint(index, is_last)) => {
                self.raise(
                    "patrolWaypoint",
                    vec![
                        self.characters.value(id),
                        Value::object([("waypointIndex", index.into())]),
                    ],
                );
                if is_last {
                    self.end_order(id, "done");
                }
            }
            None => {}
        }
        if self.characters.last(id).position().z < FALL_OUT_HEIGHT && self.put_back_if_fallen(id) {
            // With nothing under its spawn, it would fall for ever.
            let spawn = self.characters.last(id);
            let has_ground = self
                .solid_world
                .solids
                .ground(
                    spawn.placement().dimension,
                    spawn.position() + DVec3::Z,
                    FALL_OUT_HEIGHT,
                )
                .is_some();
            self.freeze(id, !has_ground);
            self.raise("fellOut", vec![self.characters.value(id)]);
        }
    }

    fn whereabouts(&self, subject: Whereabouts, dimension: u32) -> Option<DVec3> {
        match subject {
            Whereabouts::Point(point) => Some(point),
            Whereabouts::Entity(id) => self
                .record(id)
                .and(self.location_of(id))
                .filter(|(own, _)| *own == dimension)
                .map(|(_, position)| position),
        }
    }

    fn tethers_of(&self, id: Id) -> Vec<(DVec2, f64)> {
        let tether = |rope: &whipcord_entities::Rope| {
            let anchor = match rope.tether_on(id)?.1 {
                RopeEnd::Point(point) => point,
                // It drags a rigid prop, instead of being held by it.
                RopeEnd::Entity { id, .. } => {
                    self.location_of(id)
                        .filter(|_| self.rigid.bodies.get(id).is_none())?
                        .1
                }
            };
            Some((anchor.truncate(), rope.length))
        };
        self.ropes_on(id)
            .filter_map(|rope| tether(self.rope(rope)?))
            .collect()
    }
}

impl Npc {
    fn step(&mut self, step: &mut Step, from: &Movement, lock: Lock) -> (Movement, Option<News>) {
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
