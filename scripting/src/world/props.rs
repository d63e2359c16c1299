//! World props, free or attached to a player or another prop.

use whipcord_entities::{Entity, Id, PropPhysics, ScriptedPlace};
use whipcord_motion::Transform;
use whipcord_physics::dynamics::Material;
use whipcord_scripting_values::{Result, ScriptError, Value};

use super::entities::EntityRecord;
use super::{Raised, World};
use crate::run_id::RunId;

#[derive(Debug)]
pub(crate) struct Prop {
    pub(crate) record: EntityRecord,
    /// False for a prop that an animation holds, and for an area's walls. Scripts never see those.
    pub(crate) listed: bool,
    /// False if an edition 1 resource made it.
    pub(crate) may_have_body: bool,
    pub(crate) material: Material,
    /// Where it was made.
    pub(super) spawned: Transform,
    /// Its body's epoch when that was last looked at, if it had a body.
    pub(super) body_epoch: Option<u32>,
    /// How often that has changed, which is the epoch that clients are told.
    pub(super) epochs: u32,
    /// The holder's handle, which keeps the holder readable for as long as the prop is.
    pub(crate) holder: Value,
    /// For the collider of a moving part, the prop that it is a part of.
    pub(crate) part_of: Option<Id>,
    /// The other way round.
    pub(crate) parts: Vec<Id>,
}

impl Prop {
    pub(super) fn new(entity: Entity, owner: Option<RunId>, listed: bool, holder: Value) -> Self {
        let spawned = entity.place.scripted().map(ScriptedPlace::transform);
        Self {
            record: EntityRecord::new(entity, owner),
            listed,
            may_have_body: false,
            material: Material::default(),
            spawned: spawned.unwrap_or_default(),
            body_epoch: None,
            epochs: 0,
            holder,
            part_of: None,
            parts: Vec::new(),
        }
    }

    pub(crate) fn entity(&self) -> &Entity {
        &self.record.entity
    }

    pub(crate) fn place(&self) -> &ScriptedPlace {
        self.entity()
            .place
            .scripted()
            .expect("a script places every prop")
    }

    pub(crate) fn model(&self) -> &str {
        self.entity().look.model.as_deref().unwrap_or_default()
    }
}

impl World {
    pub(crate) fn spawn_prop(
        &mut self,
        owner: RunId,
        entity: Entity,
        may_have_body: bool,
    ) -> Result<Value> {
        if self.listed_props >= self.max_props {
            let message = format!(
                "the server already has {} props, which is its maxProps",
                self.max_props
            );
            return Err(ScriptError::range_error(message));
        }
        if may_have_body && entity.body.physics == PropPhysics::Rigid {
            self.check_room_for_rigid(None)?;
        }
        let id = self.add_prop(owner, entity, true);
        self.props
            .get_mut(id)
            .expect("it has been added")
            .may_have_body = may_have_body;
        self.listed_props += 1;
        self.raise_about_prop("propSpawn", id);
        Ok(self.props.value(id))
    }

    pub(crate) fn add_prop(&mut self, owner: RunId, entity: Entity, listed: bool) -> Id {
        debug_assert!(entity.place.scripted().is_some());
        let id = self.next_id();
        let holder = entity
            .place
            .holder()
            .map_or(Value::Null, |holder| self.entity_value(holder));
        self.props
            .insert(id, Prop::new(entity, Some(owner), listed, holder));
        self.note_made(id);
        self.count_prop(id);
        id
    }

    /// These events cost nothing against the budget, which limits the number of props instead.
    fn raise_about_prop(&mut self, name: &'static str, id: Id) {
        let arguments = vec![self.props.value(id)];
        self.raised.push(Raised { name, arguments });
    }

    /// Destroys an entity that a script made, and returns whether it was in the world.
    pub(crate) fn destroy(&mut self, id: Id) -> bool {
        let Some(listed) = self.props.get(id).map(|prop| prop.listed) else {
            return self.destroy_rope(id) || self.destroy_item(id) || self.remove_npc(id);
        };
        if self.animated_props.contains(&id) {
            self.stop_playing(id);
            self.animated_props.remove(&id);
            self.props
                .last(id)
                .parts
                .clone()
                .into_iter()
                .for_each(|part| _ = self.destroy(part));
        }
        self.destroy_attached(id);
        self.leave_areas(id);
        self.note_removed(id);
        self.props.remove(id);
        self.note_prop_moved(id);
        if listed {
            self.listed_props -= 1;
            self.raise_about_prop("propDestroy", id);
        }
        true
    }

    /// The resource that made an entity.
    pub(crate) fn owner_of(&self, id: Id) -> Option<RunId> {
        self.record(id)?.owner
    }

    /// An attached prop is in its holder's dimension.
    pub(crate) fn dimension_of(&self, prop: &Prop) -> u32 {
        let holder = prop.entity().place.holder();
        let location = holder.and_then(|holder| self.location_of(holder));
        location.map_or(prop.place().dimension, |(dimension, _)| dimension)
    }
}
