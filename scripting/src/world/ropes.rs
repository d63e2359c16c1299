//! Ropes between things, and the wind that moves them.

use std::collections::BTreeMap;

use glam::DVec3;
use whipcord_entities::{Entity, Id, PartName, Rope, RopeIndex, ranges};
use whipcord_scripting_boundary::Change;
use whipcord_scripting_values::{Result, ScriptError};

use super::World;
use super::entities::EntityRecord;
use crate::handle::HandleMap;
use crate::run_id::RunId;

#[derive(Debug)]
pub(crate) struct RopeRecord {
    pub(crate) record: EntityRecord,
    /// The player whose lead rope it is. Scripts never see those.
    pub(crate) leader: Option<Id>,
}

impl RopeRecord {
    pub(crate) fn rope(&self) -> &Rope {
        let rope = self.record.entity.rope.as_deref();
        rope.expect("every rope has that part")
    }
}

#[derive(Debug)]
pub(crate) struct Ropes {
    pub(crate) table: HandleMap<RopeRecord>,
    index: RopeIndex,
    /// The lead ropes, by the player who holds each.
    leads: BTreeMap<Id, Id>,
}

impl Default for Ropes {
    fn default() -> Self {
        Self {
            table: HandleMap::new("Rope"),
            index: RopeIndex::default(),
            leads: BTreeMap::new(),
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Wind {
    velocity: DVec3,
    /// The last resource to set it.
    owner: Option<RunId>,
    is_dirty: bool,
}

impl Wind {
    pub(crate) fn set(&mut self, velocity: DVec3, owner: Option<RunId>) {
        self.is_dirty |= (velocity, owner) != (self.velocity, self.owner);
        (self.velocity, self.owner) = (velocity, owner);
    }

    pub(super) fn stop_if_owned_by(&mut self, run: RunId) {
        if self.owner == Some(run) {
            self.set(DVec3::ZERO, None);
        }
    }

    /// The resource that has set it in this tick.
    pub(super) fn changed_by(&self) -> Option<RunId> {
        self.owner.filter(|_| self.is_dirty)
    }

    pub(super) fn take_change(&mut self) -> Option<Change> {
        std::mem::take(&mut self.is_dirty).then_some(Change::Wind(self.velocity))
    }
}

impl World {
    /// A rope that is in the world.
    pub(crate) fn rope(&self, id: Id) -> Option<&Rope> {
        self.ropes.table.get(id).map(RopeRecord::rope)
    }

    /// The ropes that are tied to an entity, by rising id.
    pub(crate) fn ropes_on(&self, entity: Id) -> impl Iterator<Item = Id> {
        self.ropes.index.on(entity)
    }

    pub(crate) fn create_rope(&mut self, owner: RunId, rope: Rope) -> Result<Id> {
        if self.ropes.table.len() - self.ropes.leads.len() >= ranges::MAX_ROPES {
            return Err(ScriptError::range_error(format!(
                "the server already has {} ropes, which is the most that it can have",
                ranges::MAX_ROPES
            )));
        }
        Ok(self.add_rope(owner, rope, None))
    }

    /// Replaces a player's lead rope. One to an entity that has gone is not made.
    pub(crate) fn set_lead_rope(&mut self, owner: RunId, player: Id, rope: Option<Rope>) {
        if let Some(&old) = self.ropes.leads.get(&player) {
            self.destroy_rope(old);
        }
        let is_tied = |rope: &Rope| rope.entities().all(|id| self.record(id).is_some());
        if let Some(rope) = rope.filter(is_tied) {
            let id = self.add_rope(owner, rope, Some(player));
            self.ropes.leads.insert(player, id);
        }
    }

    fn add_rope(&mut self, owner: RunId, rope: Rope, leader: Option<Id>) -> Id {
        let (id, rope) = (self.next_id(), self.with_ends_checked(rope));
        self.ropes.index.add(id, &rope);
        let mut entity = Entity::default();
        entity.rope = Some(Box::new(rope));
        let record = EntityRecord::new(entity, Some(owner));
        self.ropes.table.insert(id, RopeRecord { record, leader });
        self.note_made(id);
        self.count_rope();
        id
    }

    /// Changes a rope, and returns whether it is in the world.
    pub(crate) fn change_rope(&mut self, id: Id, change: impl FnOnce(&mut Rope)) -> bool {
        let Some(old) = self.rope(id).cloned() else {
            return false;
        };
        let mut new = old.clone();
        change(&mut new);
        if new.ends == [None; 2] {
            let places = old.entities().filter_map(|entity| self.location_of(entity));
            let mut points = old.points().chain(places.map(|(_, position)| position));
            new.dropped_at = points.next().unwrap_or_default();
        }
        let new = self.with_ends_checked(new);
        if new != old {
            self.ropes.index.remove(id, &old);
            self.ropes.index.add(id, &new);
            if let Some(record) = self.change(id, PartName::Rope) {
                record.entity.rope = Some(Box::new(new));
            }
        }
        true
    }

    /// Puts a rope in the dimension of its first entity, and frees the ends whose entities have gone.
    fn with_ends_checked(&self, mut rope: Rope) -> Rope {
        let is_here = |id: &Id| self.record(*id).is_some();
        let first = rope.entities().find(is_here).or(rope.entities().next());
        for end in &mut rope.ends {
            end.take_if(|end| end.entity().is_some_and(|id| !is_here(&id)));
        }
        if let Some((dimension, position)) = first.and_then(|id| self.location_of(id)) {
            rope.dimension = dimension;
            if rope.ends == [None; 2] {
                rope.dropped_at = position;
            }
        }
        rope
    }

    pub(super) fn destroy_rope(&mut self, id: Id) -> bool {
        if self.rope(id).is_none() {
            return false;
        }
        self.note_removed(id);
        let ropes = &mut self.ropes;
        if let Some(gone) = ropes.table.remove(id) {
            ropes.index.remove(id, gone.rope());
            gone.leader.and_then(|leader| ropes.leads.remove(&leader));
        }
        true
    }

    /// Frees the ends that are on an entity that is about to go. A lead rope goes with it.
    pub(super) fn untie(&mut self, entity: Id) {
        for id in self.ropes_on(entity).collect::<Vec<_>>() {
            if self.ropes.table.last(id).leader.is_some() {
                self.destroy_rope(id);
                continue;
            }
            self.change_rope(id, |rope| {
                for end in &mut rope.ends {
                    end.take_if(|end| end.entity() == Some(entity));
                }
            });
        }
    }

    /// Makes the ropes on an entity, and on what it carries, follow it to another dimension.
    pub(crate) fn bring_ropes_along(&mut self, entity: Id) {
        for id in self.ropes_on(entity).collect::<Vec<_>>() {
            self.change_rope(id, |_| {});
        }
        for attached in self.attached_to(entity) {
            self.bring_ropes_along(attached);
        }
    }
}
