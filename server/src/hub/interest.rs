//! Decides which entities a client sees: those in its own dimension, as far as the view distance.
//!
//! The search depends only on an entity's place. Entities whose movement is streamed are checked at
//! every send. The others are checked when they change and when the client moves, and attached ones
//! follow their holder. A rope is in view when one of its ends is, and an item with no place always is.

use glam::DVec3;
use whipcord_entities::{Id, Rope};
use whipcord_protocol::{SentCourse, Version};

use super::grid::Location;
use super::known_solids::{SolidsTold, restricts_moves};
use super::mirror::{Dirty, Slot};
use super::snapshot::{Mover, STAY_METRES, Snapshot};
use super::view::{Priority, View};

/// A moving client searches the grid again once it has gone this far.
const SEARCH_AGAIN_METRES: f64 = 4.0;

/// A mover that a client sees. Its own player is one of them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sighting {
    id: Id,
    pub(super) slot: Slot,
    /// The number of the last send that gave the client its movement.
    pub(super) sent_in: u64,
    pub(super) sent_course: SentCourse,
}

/// What one client can see.
#[derive(Debug, Default)]
pub(super) struct Interest {
    /// Sorted by slot, which packs best.
    pub(super) sightings: Vec<Sighting>,
    /// By slot.
    is_sighted: Vec<bool>,
    /// Where the grid was last searched from.
    searched_from: Option<Location>,
    /// Whether it has looked at the items that have no place. After that, only their changes matter.
    has_items: bool,
    pub(super) solids: SolidsTold,
    pub(super) rests: super::rests::Rests,
}

fn is_within(from: Location, (dimension, position): Location, distance: f64) -> bool {
    dimension == from.0 && position.distance_squared(from.1) <= distance * distance
}

/// Brings one client's view up to date during a send.
pub(super) struct InterestUpdate<'a> {
    pub(super) world: &'a Snapshot<'a>,
    pub(super) own_slot: Slot,
    pub(super) version: Version,
    pub(super) interest: &'a mut Interest,
    pub(super) view: &'a mut View,
}

impl InterestUpdate<'_> {
    /// Movers that walk into view are found only when `searches` is set, which spreads that work
    /// over several sends.
    pub(super) fn run(&mut self, searches: bool) {
        let own = &self.world.movers[self.own_slot as usize];
        self.update_movers(own, searches);
        if !std::mem::replace(&mut self.interest.has_items, true) {
            for &id in &self.world.mirror.everywhere {
                self.check(id, own.id, None);
            }
        }
        self.update_changed(own);
        let searched_before = self.interest.searched_from;
        self.search_grid(own);
        if self.interest.searched_from != searched_before {
            self.search_ropes(own, searched_before);
        }
        self.update_followers(own);
    }

    /// Looks at the ropes that are tied to points near the last two searches of the grid.
    fn search_ropes(&mut self, own: &Mover, before: Option<Location>) {
        let (ropes, from) = (&self.world.mirror.ropes, self.interest.searched_from);
        for location in before.into_iter().chain(from) {
            let check = |id, _| _ = self.check(id, own.id, from);
            ropes.by_point.near(location, check);
        }
    }

    /// Makes what is attached or tied to an entity come and go with it.
    fn update_followers(&mut self, own: &Mover) {
        let mirror = self.world.mirror;
        while let Some(id) = self.view.crossed.pop_front() {
            let attached = mirror.attached.get(&id).into_iter().flatten().copied();
            for follower in attached.chain(mirror.ropes.by_entity.on(id)) {
                self.check(follower, own.id, self.interest.searched_from);
            }
        }
    }

    fn sees_an_end(&self, id: Id, rope: &Rope, from: Option<Location>) -> bool {
        let stay = if self.view.sees(id) { STAY_METRES } else { 0.0 };
        let distance = self.world.view_distance + stay;
        let is_near =
            |point| from.is_some_and(|at| is_within(at, (rope.dimension, point), distance));
        rope.entities().any(|entity| self.view.sees(entity)) || rope.points().any(is_near)
    }

    fn update_movers(&mut self, own: &Mover, searches: bool) {
        let (world, from, interest) = (self.world, own.location, &mut *self.interest);
        let may_see = |mover: &Mover| {
            !mover.is_restricted
                || mover.id == own.id
                || world
                    .mirror
                    .get(mover.id)
                    .is_some_and(|found| found.may_be_seen_by(own.id))
        };
        let mut crossed = Vec::new();

        // Drop the movers that have left, and note the changes of those that stay.
        interest.is_sighted.resize(world.movers.len(), false);
        interest.sightings.retain(|sighting| {
            let mover = &world.movers[sighting.slot as usize];
            let stays = mover.id == sighting.id
                && is_within(from, mover.location, world.view_distance + STAY_METRES)
                && may_see(mover);
            if !stays {
                interest.is_sighted[sighting.slot as usize] = false;
                crossed.push((sighting.id, false));
                return false;
            }
            if mover.has_changed {
                let changed = &world.mirror.changes[&mover.id];
                // A client's own actions may be those of its scripts, and not the server's.
                let may_restart = self.version > Version::V1 && mover.id != own.id;
                if !(may_restart && self.view.restart(mover.id, changed)) {
                    self.view.mark(mover.id, &changed.dirty, Priority::High);
                }
            }
            if mover.has_stopped {
                interest.rests.note(world, sighting.slot, self.view);
            }
            true
        });
        interest.rests.review(world, self.own_slot, self.view);

        // Add the movers that have come into view.
        let stayed = interest.sightings.len();
        let mut consider = |slot: Slot, position: DVec3| {
            if interest.is_sighted[slot as usize]
                || !is_within(from, (from.0, position), world.view_distance)
            {
                return;
            }
            let mover = &world.movers[slot as usize];
            if may_see(mover) {
                interest.is_sighted[slot as usize] = true;
                interest.sightings.push(Sighting {
                    id: mover.id,
                    slot,
                    sent_in: world.number,
                    sent_course: SentCourse::default(),
                });
                crossed.push((mover.id, true));
            }
        };
        if own.is_loading {
            consider(self.own_slot, from.1);
        } else if searches || own.has_jumped {
            world.crowd.near(from, consider);
        } else {
            world.jumpers.near(from, consider);
        }
        if interest.sightings.len() > stayed {
            interest.sightings.sort_by_key(|sighting| sighting.slot);
        }

        for (id, is_seen) in crossed {
            self.view.set_visible(id, is_seen, Priority::High);
        }
        if own.has_changed {
            let private_parts = world.mirror.changes[&own.id].private_parts.clone();
            self.view
                .mark(own.id, &Dirty::Parts(private_parts.into()), Priority::High);
        }
    }

    /// Looks at the entities, other than movers, that have changed since the last send.
    fn update_changed(&mut self, own: &Mover) {
        let (world, searched_from) = (self.world, self.interest.searched_from);
        let mut removed = Vec::new();
        let mut update = |id: Id, from: Option<Location>| {
            if world.mirror.get(id).is_none() {
                removed.push(id);
            } else if self.check(id, own.id, from) {
                self.interest.solids.has_news |= restricts_moves(world.mirror, id);
                self.view
                    .mark(id, &world.mirror.changes[&id].dirty, Priority::Normal);
            }
        };
        let first = world
            .changed_for
            .partition_point(|&(viewer, _)| viewer < own.id);
        let own_items = world.changed_for[first..]
            .iter()
            .take_while(|&&(viewer, _)| viewer == own.id);
        for &id in world
            .changed_anywhere
            .iter()
            .chain(own_items.map(|(_, id)| id))
        {
            update(id, searched_from);
        }
        if let Some(from) = searched_from {
            world
                .changed_nearby
                .near(from, |id, _| update(id, Some(from)));
            let far = world.view_distance + STAY_METRES;
            for extents in &world.changed_extents {
                extents.near(from, far, |id| update(id, Some(from)));
            }
        }
        // Removals go last. When a restart's props take several sends, nothing blinks out meanwhile.
        for id in removed {
            self.view.set_visible(id, false, Priority::Normal);
        }
    }

    /// Finds the entities in the grid that the client has moved toward or away from.
    fn search_grid(&mut self, own: &Mover) {
        let (world, to, from) = (self.world, own.location, self.interest.searched_from);
        let enough = if own.is_moving && !own.has_jumped {
            SEARCH_AGAIN_METRES
        } else {
            0.0
        };
        if own.is_loading || from.is_some_and(|from| is_within(from, to, enough)) {
            return;
        }
        self.interest.searched_from = Some(to);

        // Only an entity that has come near or gone far can differ, and arithmetic finds those
        // without a look-up.
        let (near, far) = (world.view_distance, world.view_distance + STAY_METRES);
        let (extents, mut come_near) = (&world.mirror.extents, Vec::new());
        if let Some(from) = from {
            world.mirror.grid.near(from, |id, position| {
                let location = (from.0, position);
                if !is_within(to, location, far) {
                    if is_within(from, location, far) && extents.nearest(id, to).is_none() {
                        self.view.set_visible(id, false, Priority::Normal);
                    }
                } else if is_within(to, location, near) && !is_within(from, location, near) {
                    come_near.push(id);
                }
            });
        }
        // After a short step, the search above has already covered everything that is near now.
        if !from.is_some_and(|from| is_within(from, to, STAY_METRES)) {
            world.mirror.grid.near(to, |id, position| {
                if is_within(to, (to.0, position), near) {
                    come_near.push(id);
                }
            });
        }
        // Solids with extents may have come near or gone far, wherever their positions are.
        for location in from.into_iter().chain([to]) {
            extents.index.near(location, far, |id| come_near.push(id));
        }
        for id in come_near {
            self.check(id, own.id, Some(to));
        }
    }

    /// Puts an entity that is not a mover in or out of view, and returns whether it is in view.
    ///
    /// Distances are measured from where the grid was last searched, so that the next search starts
    /// from a known state. Before the first search there is no such place, and only attached
    /// entities can be in view.
    fn check(&mut self, id: Id, viewer: Id, from: Option<Location>) -> bool {
        let distance = self.world.view_distance;
        let found = self
            .world
            .mirror
            .get(id)
            .filter(|found| found.may_be_seen_by(viewer));
        let is_seen = found.is_some_and(|found| {
            if let Some(rope) = &found.entity.rope {
                return self.sees_an_end(id, rope, from);
            }
            match (
                found.entity.place.holder(),
                found.entity.place.location().zip(from),
            ) {
                (Some(holder), _) => self.view.sees(holder),
                (None, Some((location, from))) => {
                    let location = self
                        .world
                        .mirror
                        .extents
                        .nearest(id, from)
                        .unwrap_or(location);
                    is_within(from, location, distance)
                        || is_within(from, location, distance + STAY_METRES) && self.view.sees(id)
                }
                (None, None) => found.entity.is_everywhere(),
            }
        });
        self.view.set_visible(id, is_seen, Priority::Normal);
        is_seen
    }
}
