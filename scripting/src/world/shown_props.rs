//! The props that a client's scripts are told of. They are copies, so no change of one is sent.

use whipcord_entities::{Collider, Entity, Id};
use whipcord_motion::Transform;
use whipcord_physics::Mesh;
use whipcord_scripting_boundary::Triangles;
use whipcord_scripting_values::Value;

use super::{Prop, World};

impl World {
    /// Adds a prop or replaces its parts. Its state is kept apart, and stays as it is.
    pub(crate) fn show_prop(&mut self, id: Id, entity: Entity) {
        match self.props.get_mut(id) {
            Some(prop) => prop.record.entity = entity,
            None => {
                let prop = Prop::new(entity, None, true, Value::Null);
                self.props.insert(id, prop);
            }
        }
        self.note_solid_changed(id);
    }

    /// Puts a prop where the client shows it.
    pub(crate) fn show_prop_at(&mut self, id: Id, shown: Transform) {
        let prop = self.props.get_mut(id);
        if let Some(place) = prop.and_then(|prop| prop.record.entity.place.scripted_mut()) {
            (place.position, place.rotation, place.glide) = (shown.position, shown.rotation, None);
            self.note_solid_changed(id);
        }
    }

    pub(crate) fn hide_prop(&mut self, id: Id) {
        self.destroy_attached(id);
        self.props.remove(id);
        self.note_solid_changed(id);
    }

    /// Takes the mesh of this prop's model, for every prop that has the model.
    pub(crate) fn show_mesh(&mut self, id: Id, triangles: &Triangles) {
        let collider = self.props.get(id).and_then(|prop| prop.entity().collider());
        if let Some(Collider::Mesh(file)) = collider.cloned().as_deref() {
            let (vertices, triangles) = triangles.unpack();
            let mesh = Mesh::new(vertices, triangles).ok();
            self.solid_world.solids.supply(file, mesh.map(Into::into));
        }
    }
}
