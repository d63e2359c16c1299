//! What every entity has, whatever class scripts know it by: its parts, its owner, and the tracking
//! of its changes.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;
use whipcord_entities::{Entity, Id, PartName};
use whipcord_scripting_boundary::{Audience, Change, Scope};
use whipcord_scripting_values::Value;

use super::World;
use super::actions::CurrentAction;
use super::appearances::Dress;
use crate::run_id::RunId;
use whipcord_motion::EventCursors;

/// One value of an entity's state.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct StateValue {
    pub(crate) json: String,
    pub(crate) scope: Scope,
    /// The resource that set it.
    pub(crate) owner: RunId,
}

impl StateValue {
    /// The part of it that clients are told.
    fn shown(&self) -> (&str, Scope) {
        (&self.json, self.scope)
    }
}

/// An entity, with what only the scripts' side knows of it.
#[derive(Debug, Default)]
pub(crate) struct EntityRecord {
    /// Its state is kept in `values` instead, with each value's scope.
    pub(crate) entity: Entity,
    pub(crate) values: BTreeMap<String, StateValue>,
    /// The resource that made it. A client's player has none.
    pub(super) owner: Option<RunId>,
    /// `None` is everyone.
    audience: Option<Box<Audience>>,
    /// The last resource to change the audience.
    audience_set_by: Option<RunId>,
    /// What resources of edition 1 have assigned in place of newer properties. These can still be
    /// assigned once the entity is gone.
    own_fields: RefCell<BTreeMap<(RunId, &'static str), Value>>,
    /// The entities that are attached to it.
    pub(super) attached: BTreeSet<Id>,
    pub(crate) action: Option<Box<CurrentAction>>,
    pub(super) cursors: EventCursors,
    /// Counts its playings of animations, by which clients notice a restart.
    pub(super) takes: u32,
    pub(super) dress: Option<Box<Dress>>,
}

impl EntityRecord {
    pub(super) fn new(entity: Entity, owner: Option<RunId>) -> Self {
        Self {
            entity,
            owner,
            ..Self::default()
        }
    }

    pub(crate) fn audience(&self) -> Option<&Audience> {
        self.audience.as_deref()
    }

    pub(crate) fn is_shown_to(&self, player: Id) -> bool {
        self.audience()
            .is_none_or(|audience| audience.includes(player))
    }

    /// Takes a player who has left out of its audience. The server needn't hear of that.
    pub(super) fn forget_viewer(&mut self, player: Id) {
        if let Some(audience) = &mut self.audience {
            audience.except.remove(&player);
            audience.only.as_mut().map(|only| only.remove(&player));
        }
    }

    pub(crate) fn own_field(&self, run: RunId, name: &'static str) -> Option<Value> {
        self.own_fields.borrow().get(&(run, name)).cloned()
    }

    pub(crate) fn set_own_field(&self, run: RunId, name: &'static str, value: Value) {
        self.own_fields.borrow_mut().insert((run, name), value);
    }
}

/// What has changed in this tick. Only the last value of each leaves, so many calls cost one
/// message.
#[derive(Debug, Default)]
pub(super) struct Dirty {
    pub(super) made_or_removed: BTreeSet<Id>,
    audiences: BTreeSet<Id>,
    pub(super) parts: BTreeSet<(Id, PartName)>,
}

impl World {
    /// An entity that is in the world. Each class of entity has a table of its own, for its
    /// handles, and only this method and the next three list the tables.
    pub(crate) fn record(&self, id: Id) -> Option<&EntityRecord> {
        let player = self.characters.get(id).map(|player| &player.record);
        player
            .or_else(|| self.props.get(id).map(|prop| &prop.record))
            .or_else(|| self.ropes.table.get(id).map(|rope| &rope.record))
            .or_else(|| self.items.table.get(id).map(|item| &item.record))
    }

    /// The same as [`record`](Self::record), for a change that clients needn't hear of.
    pub(crate) fn record_mut(&mut self, id: Id) -> Option<&mut EntityRecord> {
        let player = self.characters.get_mut(id).map(|player| &mut player.record);
        player
            .or_else(|| self.props.get_mut(id).map(|prop| &mut prop.record))
            .or_else(|| self.ropes.table.get_mut(id).map(|rope| &mut rope.record))
            .or_else(|| self.items.table.get_mut(id).map(|item| &mut item.record))
    }

    /// The same as [`record`](Self::record), but it also finds one that is gone and still readable.
    pub(crate) fn last_record(&self, id: Id) -> Option<&EntityRecord> {
        let player = self.characters.find_last(id).map(|player| &player.record);
        player
            .or_else(|| self.props.find_last(id).map(|prop| &prop.record))
            .or_else(|| self.ropes.table.find_last(id).map(|rope| &rope.record))
            .or_else(|| self.items.table.find_last(id).map(|item| &item.record))
    }

    /// The script's value for a character or a prop, or null. A moving part stands for its prop.
    pub(crate) fn entity_value(&self, id: Id) -> Value {
        match self.characters.value(id) {
            Value::Null => self.props.value(
                self.props
                    .find_last(id)
                    .and_then(|prop| prop.part_of)
                    .unwrap_or(id),
            ),
            player => player,
        }
    }

    pub(super) fn records(&self) -> impl Iterator<Item = (Id, &EntityRecord)> {
        let players = self
            .characters
            .iter()
            .map(|(id, player)| (id, &player.record));
        players
            .chain(self.props.iter().map(|(id, prop)| (id, &prop.record)))
            .chain(self.ropes.table.iter().map(|(id, rope)| (id, &rope.record)))
            .chain(self.items.table.iter().map(|(id, item)| (id, &item.record)))
    }

    /// An entity that is in the world, with one of its parts marked as changed.
    pub(crate) fn change(&mut self, id: Id, part: PartName) -> Option<&mut EntityRecord> {
        self.record(id)?;
        self.definitions.may_have_unused |= matches!(
            part,
            PartName::Actions | PartName::Layers | PartName::Pose | PartName::Appearance
        );
        if part.affects_solid() {
            self.note_solid_changed(id);
        }
        self.dirty.parts.insert((id, part));
        self.record_mut(id)
    }

    /// Whether an entity is new in this tick, or any of these parts has changed in it.
    pub(crate) fn has_changed(&self, id: Id, parts: &[PartName]) -> bool {
        self.dirty.made_or_removed.contains(&id)
            || parts
                .iter()
                .any(|part| self.dirty.parts.contains(&(id, part.clone())))
    }

    /// Sets or removes a value of an entity's state, and returns whether it is in the world.
    pub(crate) fn set_value(&mut self, id: Id, key: &str, new: Option<StateValue>) -> bool {
        let Some(record) = self.record_mut(id) else {
            return false;
        };
        let written = new.as_ref().map(|value| (value.json.len(), value.scope));
        let is_same =
            record.values.get(key).map(StateValue::shown) == new.as_ref().map(StateValue::shown);
        let old = match new {
            Some(new) => record.values.insert(key.to_owned(), new),
            None => record.values.remove(key),
        };
        if is_same {
            return true;
        }
        if id == whipcord_entities::WORLD_ID
            && !std::mem::replace(&mut self.items.has_world_state, true)
        {
            self.dirty.made_or_removed.insert(id);
        }
        // Only the tick's last value is sent, so a later one costs only what it adds.
        let is_first = self
            .dirty
            .parts
            .insert((id, PartName::State(key.to_owned())));
        if let Some((bytes, scope)) = written {
            let counted = old.filter(|_| !is_first).map(|old| old.json.len());
            if counted.is_none_or(|counted| bytes > counted) {
                let added = counted.map_or(key.len() + bytes, |counted| bytes - counted);
                self.count_value(id, added, scope == Scope::Broadcast);
            }
        }
        true
    }

    /// Changes who may see an entity, and returns whether it is in the world.
    pub(crate) fn change_audience(
        &mut self,
        id: Id,
        by: RunId,
        change: impl FnOnce(&mut Audience),
    ) -> bool {
        let Some(record) = self.record_mut(id) else {
            return false;
        };
        change(record.audience.get_or_insert_default());
        record.audience_set_by = Some(by);
        self.dirty.audiences.insert(id);
        true
    }

    /// Notes that a script has made this entity, which is already in its class's table.
    pub(super) fn note_made(&mut self, id: Id) {
        self.dirty.made_or_removed.insert(id);
        self.note_solid_changed(id);
        if let Some(holder) = self.holder_mut(id) {
            holder.attached.insert(id);
        }
    }

    /// Notes that a script's entity is about to be taken out of its class's table.
    pub(super) fn note_removed(&mut self, id: Id) {
        self.dirty.made_or_removed.insert(id);
        self.note_solid_changed(id);
        if let Some(holder) = self.holder_mut(id) {
            holder.attached.remove(&id);
        }
    }

    pub(super) fn holder_mut(&mut self, id: Id) -> Option<&mut EntityRecord> {
        self.record_mut(self.record(id)?.entity.place.holder()?)
    }

    /// The entities that are attached directly to this one.
    pub(super) fn attached_to(&self, id: Id) -> BTreeSet<Id> {
        let attached = self.record(id).map(|record| record.attached.clone());
        attached.unwrap_or_default()
    }

    /// An entity that may have gone, then its holder, that one's holder, and so on.
    pub(crate) fn holders_from(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(id), |&id| self.last_record(id)?.entity.place.holder())
    }

    /// The entity that carries this one and is not attached itself. That may be this one.
    pub(crate) fn root_of(&self, id: Id) -> Id {
        self.holders_from(id).last().unwrap_or(id)
    }

    /// The dimension and the position of an entity that may have gone, or of what carries it.
    pub(crate) fn location_of(&self, id: Id) -> Option<(u32, DVec3)> {
        self.last_record(self.root_of(id))?.entity.place.location()
    }

    /// Destroys everything that is attached to an entity that is about to go, and unties it.
    pub(crate) fn destroy_attached(&mut self, id: Id) {
        for attached in self.attached_to(id) {
            self.destroy(attached);
        }
        self.untie(id);
    }

    /// Destroys the entities that a resource made, removes the values that it set on the others,
    /// and shows the players that it hid.
    pub(super) fn remove_entities_and_values_of(&mut self, run: RunId) {
        let (mut made, mut values) = (Vec::new(), Vec::new());
        for (id, record) in self.records() {
            if record.owner == Some(run) {
                made.push(id);
            } else {
                let keys = record.values.iter().filter(|(_, value)| value.owner == run);
                values.extend(keys.map(|(key, _)| (id, key.clone())));
            }
        }
        for id in self
            .characters
            .ids_where(|player| player.record.audience_set_by == Some(run))
        {
            self.change_audience(id, run, |audience| *audience = Audience::default());
        }
        for id in made {
            self.destroy(id);
        }
        for (id, key) in values {
            if let Some(record) = self.change(id, PartName::State(key.clone())) {
                record.values.remove(&key);
            }
        }
    }

    /// Appends this tick's changes to entities. Each definition comes before its first use.
    pub(super) fn take_entity_changes(&mut self, changes: &mut Vec<Change>) {
        let Dirty {
            made_or_removed,
            audiences,
            parts,
        } = std::mem::take(&mut self.dirty);
        for &id in &made_or_removed {
            self.announce_definitions(id, changes);
            changes.push(match self.record(id) {
                Some(record) => Change::Insert(id, Box::new(record.entity.clone())),
                None => Change::Remove(id),
            });
        }
        for id in audiences {
            let audience = self
                .record(id)
                .and_then(|record| record.audience.as_deref());
            changes.extend(audience.map(|audience| Change::Audience(id, audience.clone())));
        }
        for (id, part) in parts {
            if let PartName::State(key) = part {
                changes.extend(self.record(id).map(|record| state_change(id, record, key)));
            } else if !made_or_removed.contains(&id) {
                self.announce_definitions(id, changes);
                changes.extend(
                    self.record(id)
                        .map(|record| Change::Update(id, record.entity.part(&part))),
                );
            }
        }
    }

    fn announce_definitions(&mut self, id: Id, changes: &mut Vec<Change>) {
        let needed = self
            .record(id)
            .into_iter()
            .flat_map(|record| record.entity.definitions());
        for definition in Vec::from_iter(needed) {
            changes.extend(self.definitions.announce(definition));
        }
    }
}

/// A value that only scripts may see counts as removed.
fn state_change(id: Id, record: &EntityRecord, key: String) -> Change {
    let shown = record
        .values
        .get(&key)
        .filter(|value| value.scope != Scope::Server);
    let owner_only = shown.is_some_and(|value| value.scope == Scope::Owner);
    Change::State {
        id,
        key,
        value: shown.map(|value| value.json.clone()),
        owner_only,
    }
}
