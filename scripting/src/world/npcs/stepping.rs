//! Steps all the NPCs, once for each of the server's sends.

use glam::{DVec2, DVec3};
use whipcord_entities::{Id, Movement, RopeEnd};
use whipcord_physics::character::FALL_OUT_HEIGHT;
use whipcord_scripting_values::Value;

use super::World;
use super::orders::{News, Whereabouts};
use super::walking::Step;

/// How many tiles of the navigation mesh a tick may build. That takes about half of it.
const TILES_A_TICK: f64 = 5.0;
/// After a stall, no more than this much time is made up for.
const MOST_SECONDS: f64 = 0.25;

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
