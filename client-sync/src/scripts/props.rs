//! Keeps the scripts' copy of the props up to date, with the meshes that rays need.

use std::collections::BTreeMap;
use std::sync::Arc;

use whipcord_entities::{Collider, Entity, Id};
use whipcord_motion::Transform;
use whipcord_scripting_boundary::{ClientInput, Triangles};

use crate::Replica;

/// What the scripts have been told.
#[derive(Debug, Default)]
pub(super) struct ToldProps {
    /// Each with the place where it was shown, if it is solid.
    props: BTreeMap<Id, (Arc<Entity>, Option<Transform>)>,
    /// The version of each mesh, by its resource and path.
    meshes: BTreeMap<(String, String), u64>,
}

impl ToldProps {
    /// Whether the scripts still know of this prop, though it has gone.
    pub(super) fn is_stale(&self, id: Id, replica: &Replica) -> bool {
        self.props.contains_key(&id) && replica.entity(id).is_none()
    }

    /// The inputs that bring the scripts up to date with the replica.
    pub(super) fn update(&mut self, replica: &Replica) -> Vec<ClientInput> {
        let gone = self
            .props
            .extract_if(.., |id, _| replica.entity(*id).is_none());
        let mut inputs: Vec<_> = gone.map(|(id, _)| ClientInput::PropGone(id)).collect();
        let is_prop =
            |entity: &Entity| entity.place.scripted().is_some() && entity.look.model.is_some();
        for (id, entity) in replica
            .shared_entities()
            .filter(|(_, entity)| is_prop(entity))
        {
            let shown = replica.solids().get(id).map(|solid| solid.transform);
            let told = self.props.insert(id, (entity.clone(), shown));
            let told = told.filter(|(told, _)| Arc::ptr_eq(told, entity));
            if told.is_none() {
                inputs.push(ClientInput::Prop(id, Box::new(Entity::clone(entity))));
            }
            if let Some(at) = shown.filter(|_| told.is_none_or(|(_, told)| told != shown)) {
                inputs.push(ClientInput::PropShown(id, at.position, at.rotation));
            }
            if let Some(Collider::Mesh(file)) = entity.collider().map(Arc::as_ref)
                && let Some(mesh) = replica.solids().mesh(file)
                && self
                    .meshes
                    .insert((file.resource.clone(), file.path.clone()), file.version)
                    != Some(file.version)
            {
                let triangles = Triangles::new(mesh.vertices(), mesh.triangles());
                inputs.push(ClientInput::Mesh(id, triangles));
            }
        }
        inputs
    }
}
