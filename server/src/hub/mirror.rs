//! The server's copy of the world: every entity, indexes for finding them, and what has changed
//! since the last send.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use glam::DVec3;
use rustc_hash::FxHashMap;
use slab::Slab;
use whipcord_entities::{Entity, Id, Part, PartName, Place, Placement, ScriptedPlace};
use whipcord_motion::DefinitionId;
use whipcord_physics::Solids;
use whipcord_protocol::TAG_TURN_BITS;
use whipcord_scripting_boundary::Audience;

use super::bodies::Bodies;
use super::extents::Extents;
use super::grid::{Grid, Location};
use super::move_check::MoveCheck;
use super::replicated::Replicated;
use super::ropes::Ropes;
use super::shared_message::SharedMessage;
use super::snapshot::STAY_METRES;
use super::speed_check::SpeedCheck;
use crate::compat::view::ReleasedView;

/// The index of an entity whose movement is streamed. Slots are reused, so that the tags in
/// datagrams stay short.
pub(super) type Slot = u32;

/// What the server knows of an entity's streamed movement, apart from its placement.
#[derive(Debug, Default)]
pub(super) struct Track {
    pub(super) id: Id,
    /// The client's own timestamp on its newest movement in this epoch.
    pub(super) reported: Option<f64>,
    /// When that movement arrived, unless the entity has stopped since.
    pub(super) moving_since: Option<f64>,
    /// The number of the first send that has that movement.
    pub(super) moved_for: u64,
    /// It has come to rest since the last send.
    pub(super) has_stopped: bool,
    pub(super) speed_check: SpeedCheck,
    pub(super) move_check: MoveCheck,
    pub(super) speed_limit: super::speed_limit::SpeedLimit,
    /// How many of its moves have been undone. Each starts an epoch that the scripts don't count,
    /// so clients' epochs are this far ahead of the scripts'.
    pub(super) undone: u32,
    /// Its client is still downloading files. Until it has them it sees only itself, and nobody
    /// sees it.
    pub(super) is_loading: bool,
    /// It has arrived or gone far since the last send, so every client must check at once whether
    /// it sees it.
    pub(super) has_jumped: bool,
}

/// Which parts of an entity need sending.
#[derive(Clone, Debug)]
pub(super) enum Dirty {
    /// Shared among all the clients that are waiting for the same parts.
    Parts(Arc<BTreeSet<PartName>>),
    Whole,
}

/// What has happened to one entity since the last send.
#[derive(Debug)]
pub(super) struct Changed {
    pub(super) dirty: Dirty,
    /// The changed parts that only its owner's client sees.
    pub(super) private_parts: BTreeSet<PartName>,
    /// Where it was at the last send, if it was in the grid.
    pub(super) was_at: Option<Location>,
    /// Whether it was [unplaced](Replicated::is_unplaced) at the last send.
    pub(super) was_unplaced: bool,
    /// Its [sole viewer](Replicated::sole_viewer) at the last send.
    pub(super) was_for: Option<Id>,
    /// The time at which its newest action started again, if that is all that has happened to its actions.
    pub(super) restarted_at: Option<f64>,
}

#[derive(Debug)]
pub(super) struct Mirror {
    /// The server gives out the ids itself, so their hash needs no defence against collisions. The entities
    /// are boxed, because up to half of the table is empty.
    entities: FxHashMap<Id, Box<Replicated>>,
    /// By slot.
    pub(super) tracks: Slab<Track>,
    /// The last tag that was given for each slot, free ones included.
    last_tags: Vec<u32>,
    /// The entities that scripts have placed in the world.
    pub(super) grid: Grid<Id>,
    /// The entities that are attached, by their holder.
    pub(super) attached: FxHashMap<Id, BTreeSet<Id>>,
    /// The items that have no place.
    pub(super) everywhere: BTreeSet<Id>,
    pub(super) ropes: Ropes,
    pub(super) wind: DVec3,
    pub(super) solids: Solids,
    pub(super) bodies: Bodies,
    pub(super) extents: Extents,
    /// The server time of the changes that are being applied.
    pub(super) now: f64,
    pub(super) changes: BTreeMap<Id, Changed>,
    /// Each as its `Define` or `Asset` message.
    pub(super) definitions: HashMap<DefinitionId, SharedMessage>,
    /// What client scripts can play, and how often that has changed.
    pub(super) shared_animations: (u64, whipcord_entities::SharedAnimations),
    /// Serves only the deprecated `Hub::visitors` and `Hub::props`. Any change to an entity clears
    /// it.
    pub(super) released_view: ReleasedView,
}

/// Where an entity is in the grid, if it is in it.
pub(super) fn grid_location(place: &Place) -> Option<Location> {
    place.scripted().and(place.location())
}

impl Mirror {
    pub(super) fn new(view_distance: f64) -> Self {
        let reach = view_distance + STAY_METRES;
        Self {
            entities: FxHashMap::default(),
            tracks: Slab::new(),
            last_tags: Vec::new(),
            grid: Grid::new(reach),
            attached: FxHashMap::default(),
            everywhere: BTreeSet::new(),
            ropes: Ropes::new(reach),
            wind: DVec3::ZERO,
            solids: Solids::new(true),
            bodies: Bodies::default(),
            extents: Extents::new(view_distance),
            now: 0.0,
            changes: BTreeMap::new(),
            definitions: HashMap::new(),
            shared_animations: Default::default(),
            released_view: ReleasedView::default(),
        }
    }

    pub(super) fn get(&self, id: Id) -> Option<&Replicated> {
        self.entities.get(&id).map(|found| &**found)
    }

    pub(super) fn entities(&self) -> impl ExactSizeIterator<Item = (Id, &Entity)> {
        self.entities
            .iter()
            .map(|(&id, replicated)| (id, &replicated.entity))
    }

    /// One more than the highest slot that has been used.
    pub(super) fn slot_count(&self) -> usize {
        self.last_tags.len()
    }

    pub(super) fn slot(&self, id: Id) -> Option<Slot> {
        let replicated = self.get(id)?;
        replicated
            .entity
            .place
            .streamed()
            .map(|_| replicated.index as Slot)
    }

    /// Every change to an entity goes through here, so that nothing stale is sent.
    fn get_mut(&mut self, id: Id) -> Option<&mut Replicated> {
        let replicated = self.entities.get_mut(&id)?;
        replicated.forget_encoded();
        self.released_view.clear();
        Some(replicated)
    }

    /// An entity's streamed movement. A change to it goes out in datagrams, unless the place is
    /// also [marked](Self::mark).
    pub(super) fn movement_mut(&mut self, id: Id) -> Option<(&mut Placement, &mut Track)> {
        let replicated = self.entities.get_mut(&id)?;
        replicated.forget_encoded();
        self.released_view.clear();
        Some((
            replicated.entity.place.streamed_mut()?,
            &mut self.tracks[replicated.index],
        ))
    }

    /// The entity's entry in this send's changes. Call it before moving the entity, so that it
    /// notes the old location.
    fn changed(&mut self, id: Id) -> &mut Changed {
        self.changes.entry(id).or_insert_with(|| {
            let old = self.entities.get(&id).map(|old| &**old);
            Changed {
                dirty: Dirty::Parts(Arc::default()),
                private_parts: BTreeSet::new(),
                was_at: old.and_then(|old| grid_location(&old.entity.place)),
                was_unplaced: old.is_some_and(Replicated::is_unplaced),
                was_for: old.and_then(Replicated::sole_viewer),
                restarted_at: None,
            }
        })
    }

    /// Notes that a part has to be sent to everyone who sees the entity.
    pub(super) fn mark(&mut self, id: Id, part: PartName) {
        if let Dirty::Parts(parts) = &mut self.changed(id).dirty {
            Arc::make_mut(parts).insert(part);
        }
    }

    /// Adds an entity, in place of any that has this id.
    pub(super) fn insert(&mut self, id: Id, entity: Entity) {
        self.remove(id);
        self.solids.update(id, Some(&entity), self.now);
        self.extents.update(id, Some(&entity));
        self.entities
            .insert(id, Box::new(Replicated::new(entity, self.now)));
        self.add_to_index(id);
    }

    pub(super) fn remove(&mut self, id: Id) -> Option<Entity> {
        self.changed(id).dirty = Dirty::Whole;
        self.remove_from_index(id);
        self.solids.update(id, None, self.now);
        self.bodies.outdate(id);
        self.extents.update(id, None);
        self.released_view.clear();
        self.entities
            .remove(&id)
            .map(|replicated| replicated.entity)
    }

    pub(super) fn update(&mut self, id: Id, part: Part) {
        if self.get(id).is_none() {
            return;
        }
        let name = part.name();
        if let Part::Actions(actions) = &part {
            let before = &self.entities[&id].entity.animation().actions;
            let began = actions.last().map(|action| action.began);
            let began = began.filter(|began| {
                whipcord_motion::restarted(before, *began).as_ref() == Some(actions)
            });
            let changed = self.changed(id);
            changed.restarted_at = began.filter(
                |_| matches!(&changed.dirty, Dirty::Parts(parts) if !parts.contains(&name)),
            );
        }
        self.mark(id, name.clone());
        if matches!(name, PartName::Place | PartName::Rope) {
            self.bodies.outdate(id);
            self.remove_from_index(id);
        }
        let now = self.now;
        if let Some(replicated) = self.get_mut(id) {
            match replicated.entity.apply(part) {
                PartName::Place => replicated.placed_at = now,
                PartName::Rope => replicated.changed_at = now,
                _ => {}
            }
        }
        if name.affects_solid() {
            let entity = self.entities.get(&id).map(|found| &found.entity);
            self.solids.update(id, entity, self.now);
            self.extents.update(id, entity);
        }
        match name {
            PartName::Place | PartName::Rope => self.add_to_index(id),
            PartName::Look => self.review_viewers(id),
            PartName::Body => {
                if let Some(slot) = self.slot(id) {
                    let limit = self.entities[&id].entity.body.max_speed;
                    self.tracks[slot as usize].speed_limit.set(limit, now);
                }
            }
            _ => {}
        }
    }

    /// Changes a scripted place. The next send works out who sees the entity, but doesn't send the
    /// place to those who already do.
    pub(super) fn move_unmarked(&mut self, id: Id, change: impl FnOnce(&mut ScriptedPlace)) {
        if (self.get(id)).is_none_or(|found| found.entity.place.scripted().is_none()) {
            return;
        }
        self.changed(id);
        self.remove_from_index(id);
        if let Some(place) = (self.get_mut(id)).and_then(|found| found.entity.place.scripted_mut())
        {
            change(place);
        }
        self.add_to_index(id);
    }

    pub(super) fn set_audience(&mut self, id: Id, audience: Audience) {
        self.changed(id);
        let now = self.now;
        let Some(replicated) = self.get_mut(id) else {
            return;
        };
        if replicated.audience != audience {
            replicated.changed_at = now;
        }
        replicated.audience = audience;
        self.review_viewers(id);
    }

    /// Makes the next send work out afresh who sees this entity.
    fn review_viewers(&mut self, id: Id) {
        self.changed(id);
        if let Some(slot) = self.slot(id) {
            self.tracks[slot as usize].has_jumped = true;
        }
    }

    /// Sets or removes one key of an entity's state.
    pub(super) fn set_state(
        &mut self,
        id: Id,
        key: String,
        value: Option<String>,
        owner_only: bool,
    ) {
        let Some(replicated) = self.get_mut(id) else {
            return;
        };
        let was_there = replicated.entity.state.contains_key(&key);
        let was_private = replicated.private_keys.remove(&key);
        // Other clients must not even learn the name of a key that they were never meant to see.
        let others_care = (was_there && !was_private) || (value.is_some() && !owner_only);
        let owner_cares = was_there || value.is_some();
        if owner_only {
            replicated.private_keys.insert(key.clone());
        }
        let part = replicated.entity.apply(Part::State(key, value));
        if others_care {
            self.mark(id, part);
        } else if owner_cares {
            self.changed(id).private_parts.insert(part);
        }
    }

    /// Forgets the changes, once every client has taken note of them.
    pub(super) fn end_send(&mut self) {
        self.changes.clear();
        self.bodies.stopped.clear();
        self.extents.end_send();
        for (_, track) in &mut self.tracks {
            (track.has_jumped, track.has_stopped) = (false, false);
        }
    }

    fn add_to_index(&mut self, id: Id) {
        let Some(replicated) = self.entities.get_mut(&id) else {
            return;
        };
        if let Some(rope) = &replicated.entity.rope {
            self.ropes.add(id, rope);
        }
        if replicated.entity.is_everywhere() {
            self.everywhere.insert(id);
        }
        let place = &mut replicated.entity.place;
        if let Some(placement) = place.streamed_mut() {
            let slot = self.tracks.insert(Track {
                id,
                has_jumped: true,
                ..Track::default()
            });
            if slot == self.last_tags.len() {
                self.last_tags.push((slot as Slot) << TAG_TURN_BITS);
            }
            placement.tag = self.last_tags[slot];
            debug_assert_eq!((placement.tag >> TAG_TURN_BITS) as usize, slot);
            replicated.index = slot;
        } else if let Some(holder) = place.holder() {
            self.attached.entry(holder).or_default().insert(id);
        } else if let Some(location) = grid_location(place) {
            replicated.index = self.grid.insert(id, location);
        }
    }

    fn remove_from_index(&mut self, id: Id) {
        let Some(Replicated { entity, index, .. }) = self.entities.get(&id).map(|found| &**found)
        else {
            return;
        };
        let index = *index;
        self.everywhere.remove(&id);
        if let Some(rope) = &entity.rope {
            self.ropes.remove(id, rope);
        }
        if let Some(placement) = entity.place.streamed() {
            self.last_tags[index] = placement.tag;
            let track = self.tracks.remove(index);
            debug_assert_eq!(track.id, id);
        } else if let Some(holder) = entity.place.holder() {
            let siblings = self.attached.entry(holder).or_default();
            siblings.remove(&id);
            if siblings.is_empty() {
                self.attached.remove(&holder);
            }
        } else if let Some(location) = grid_location(&entity.place)
            && let Some(moved) = self.grid.remove(index, location)
            && let Some(moved) = self.entities.get_mut(&moved)
        {
            moved.index = index;
        }
    }
}
