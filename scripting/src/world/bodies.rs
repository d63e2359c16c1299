//! Keeps the rigid bodies in step with their props. The host's [`Physics`](crate::host) moves them.

use std::collections::BTreeSet;

use glam::DVec3;
use whipcord_entities::{Id, PartName, PropPhysics, ScriptedPlace, Simulated, ranges};
use whipcord_motion::Transform;
use whipcord_physics::dynamics::{Bodies, Material, RigidBody};
use whipcord_physics::{SolidKind, Solids};
use whipcord_scripting_values::read::{quaternion_value, vector_value};
use whipcord_scripting_values::{Result, ScriptError};

use super::World;

#[derive(Debug, Default)]
pub(crate) struct RigidProps {
    /// Up to date whenever the solids are.
    pub(crate) bodies: Bodies,
    /// The server time of the bodies' poses.
    pub(crate) time: f64,
    /// The props that count toward the limit. Some lack a body for now, such as invisible ones.
    counted: BTreeSet<Id>,
}

impl World {
    /// A prop's body, if it is rigid.
    pub(crate) fn body(&mut self, id: Id) -> Option<&RigidBody> {
        self.solids();
        self.rigid.bodies.get(id)
    }

    /// Changes a prop's body, and returns whether it has one.
    pub(crate) fn change_body(&mut self, id: Id, change: impl FnOnce(&mut RigidBody)) -> bool {
        self.solids();
        self.rigid.bodies.get_mut(id).map(change).is_some()
    }

    /// Stops a body where it is, and returns whether there is one.
    pub(crate) fn put_to_sleep(&mut self, id: Id) -> bool {
        let Some(was_sleeping) = self.body(id).map(RigidBody::is_sleeping) else {
            return false;
        };
        if !was_sleeping {
            self.change_body(id, RigidBody::sleep);
            self.note_rest(id);
        }
        true
    }

    /// Puts a body back where its prop was spawned, and returns whether there is one.
    pub(crate) fn reset_body(&mut self, id: Id) -> bool {
        let stop = |body: &mut RigidBody| body.set_velocity(DVec3::ZERO, DVec3::ZERO);
        if !self.change_body(id, stop) {
            return false;
        }
        let spawned = self.props.last(id).spawned;
        let record = self.change(id, PartName::Place);
        if let Some(place) = record.and_then(|record| record.entity.place.scripted_mut()) {
            (place.position, place.rotation) = (spawned.position, spawned.rotation);
        }
        true
    }

    /// Changes what a prop is made of, and returns whether it is in the world.
    pub(crate) fn change_material(&mut self, id: Id, change: impl FnOnce(&mut Material)) -> bool {
        let Some(prop) = self.props.get_mut(id) else {
            return false;
        };
        change(&mut prop.material);
        self.note_solid_changed(id);
        true
    }

    /// Refuses to make one more prop rigid at the limit. `id` is that prop, unless it is new.
    pub(crate) fn check_room_for_rigid(&mut self, id: Option<Id>) -> Result<()> {
        self.solids();
        let counted = &self.rigid.counted;
        if counted.len() < ranges::MAX_RIGID_PROPS || id.is_some_and(|id| counted.contains(&id)) {
            return Ok(());
        }
        Err(ScriptError::range_error(format!(
            "the server already has {} rigid props, which is the most that it can have",
            ranges::MAX_RIGID_PROPS
        )))
    }

    /// Ends the glide of a prop that has become rigid, at the point that it has reached.
    pub(super) fn end_glide_if_rigid(&mut self, id: Id) {
        let now = self.now;
        let is_rigid = (self.props.get(id)).is_some_and(|prop| prop.entity().is_rigid());
        if let Some(place) = self.unmarked_place(id)
            && is_rigid
            && place.glide.is_some()
        {
            let Transform { position, rotation } = place.shown(now);
            let edge = DVec3::splat(ranges::COORDINATE.max);
            (place.position, place.rotation) = (position.clamp(-edge, edge), rotation.normalize());
            (place.glide, place.spin) = (None, DVec3::ZERO);
        }
    }

    /// Brings an entity's body up to date with its solid.
    pub(super) fn update_body(&mut self, id: Id, solids: &Solids) {
        let (prop, rigid) = (self.props.get(id), &mut self.rigid);
        let material = prop.map(|prop| prop.material).unwrap_or_default();
        // A client's copy of a rigid prop moves only as the server says.
        let is_ours = prop.is_some_and(|prop| prop.may_have_body);
        let solid = solids.get(id);
        let solid = solid.filter(|solid| is_ours || solid.kind != SolidKind::Rigid);
        rigid.bodies.update(id, solid, material);
        if is_ours && prop.is_some_and(|prop| prop.entity().body.physics == PropPhysics::Rigid) {
            rigid.counted.insert(id);
        } else {
            rigid.counted.remove(&id);
        }

        let has_body = rigid.bodies.get(id).map(RigidBody::epoch);
        let (time, Some(prop)) = (rigid.time, self.props.get_mut(id)) else {
            return;
        };
        // A prop's epochs go on rising when it loses its body and gets another.
        if std::mem::replace(&mut prop.body_epoch, has_body) != has_body {
            prop.epochs = prop.epochs.wrapping_add(1);
            let epoch = prop.epochs;
            if let Some(place) = self.unmarked_place(id) {
                place.simulated = has_body.map(|_| Simulated { time, epoch });
            }
            self.send_place(id);
        }
    }

    /// A prop's place, for a change that neither clients nor the solids need to hear of.
    pub(super) fn unmarked_place(&mut self, id: Id) -> Option<&mut ScriptedPlace> {
        self.props.get_mut(id)?.record.entity.place.scripted_mut()
    }

    /// Sends a prop's place reliably, as it is at the end of the tick.
    pub(super) fn send_place(&mut self, id: Id) {
        self.dirty.parts.insert((id, PartName::Place));
    }

    pub(super) fn note_rest(&mut self, id: Id) {
        self.send_place(id);
        let place = self.props.last(id).place();
        let arguments = vec![
            self.props.value(id),
            vector_value(place.position),
            quaternion_value(place.rotation),
        ];
        self.raise("propRest", arguments);
    }
}
