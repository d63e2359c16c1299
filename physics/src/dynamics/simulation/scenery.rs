//! The solids that are not rigid, as rapier has them: fixed colliders, and kinematic bodies for
//! those that glide.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;
use rapier3d_f64::prelude::{
    CoefficientCombineRule, ColliderBuilder, ColliderHandle, PhysicsWorld, RigidBodyBuilder,
    RigidBodyHandle, SharedShape,
};
use whipcord_entities::{Collider, Id, ScriptedPlace};
use whipcord_motion::Transform;

use super::STEP_RATE;
use crate::Solid;
use crate::convert::{from_vector, to_pose};
use crate::dynamics::Material;

/// A step of a glide that is this much longer than twice its neighbours is a jump, and pushes
/// nothing.
const JUMP_METRES: f64 = 0.25;
/// A solid stays kinematic for this long after its glide, in case another follows.
const LINGER_SECONDS: f64 = 0.25;

struct Piece {
    made_of: (Arc<Collider>, DVec3),
    /// It is kept, because scaling a mesh is slow.
    shape: (SharedShape, Transform),
    material: Material,
    /// Where it is, or where its glide ends.
    transform: Transform,
    collider: ColliderHandle,
}

#[derive(Default)]
pub(super) struct Scenery {
    pieces: BTreeMap<Id, Piece>,
    gliders: BTreeMap<Id, (RigidBodyHandle, ScriptedPlace)>,
}

pub(super) fn collider(id: Id, shape: SharedShape, material: Material) -> ColliderBuilder {
    ColliderBuilder::new(shape)
        .user_data(id.into())
        .friction(material.friction)
        .restitution(material.bounce)
        .restitution_combine_rule(CoefficientCombineRule::Max)
}

impl Scenery {
    pub(super) fn ids(&self) -> impl Iterator<Item = Id> {
        self.pieces.keys().copied()
    }

    pub(super) fn has_gliders(&self) -> bool {
        !self.gliders.is_empty()
    }

    /// Adds or changes a solid, and returns whether anything is different.
    pub(super) fn update(
        &mut self,
        world: &mut PhysicsWorld,
        solid: &Solid,
        material: Material,
    ) -> bool {
        let (id, glide) = (solid.id, solid.gliding.as_deref());
        let made_of = (solid.collider.clone(), solid.scale);
        let transform = glide.map_or(solid.transform, ScriptedPlace::transform);
        let old = self.pieces.get_mut(&id);
        let shape = match old.filter(|old| old.made_of == made_of) {
            Some(old) => {
                match (glide, self.gliders.get_mut(&id)) {
                    _ if old.material != material => {}
                    (Some(glide), Some((_, place))) => {
                        (*place, old.transform) = (glide.clone(), transform);
                        return true;
                    }
                    (None, None) if old.transform == transform => return false,
                    _ => {}
                }
                Some(old.shape.clone())
            }
            None => solid.shape(),
        };

        let was_there = self.remove(world, id);
        let Some(shape) = shape else {
            return was_there;
        };
        let parent = glide.map(|place| {
            let body = RigidBodyBuilder::kinematic_position_based().pose(to_pose(&solid.transform));
            let handle = world.insert_body(body);
            self.gliders.insert(id, (handle, place.clone()));
            handle
        });
        let mut piece = Piece {
            made_of,
            shape,
            material,
            transform,
            collider: ColliderHandle::invalid(),
        };
        piece.insert(world, id, parent);
        self.pieces.insert(id, piece);
        true
    }

    /// Removes a solid, which wakes what touched it. Returns whether it was there.
    pub(super) fn remove(&mut self, world: &mut PhysicsWorld, id: Id) -> bool {
        let Some(piece) = self.pieces.remove(&id) else {
            return false;
        };
        match self.gliders.remove(&id) {
            Some((handle, _)) => drop(world.remove_body(handle)),
            None => drop(world.remove_collider(piece.collider)),
        }
        true
    }

    /// Sends the gliding solids to where they are at this server time.
    pub(super) fn step(&mut self, world: &mut PhysicsWorld, time: f64) {
        self.gliders.retain(|id, (handle, place)| {
            let end = place.glide.as_ref().map_or(0.0, |glide| glide.end());
            if time > end + LINGER_SECONDS {
                world.remove_body(*handle);
                if let Some(piece) = self.pieces.get_mut(id) {
                    piece.insert(world, *id, None);
                }
                return false;
            }
            let (body, next) = (&mut world.bodies[*handle], place.shown(time));
            let step = next.position.distance(from_vector(body.translation()));
            let before = body.linvel().length() / STEP_RATE;
            let after = (place.shown(time + 1.0 / STEP_RATE).position).distance(next.position);
            if step > JUMP_METRES + 2.0 * before.max(after) {
                body.set_position(to_pose(&next), true);
            } else {
                body.set_next_kinematic_position(to_pose(&next));
            }
            true
        });
    }
}

impl Piece {
    fn insert(&mut self, world: &mut PhysicsWorld, id: Id, parent: Option<RigidBodyHandle>) {
        let (shape, place) = self.shape.clone();
        let place = match parent {
            Some(_) => place,
            None => self.transform.then(&place),
        };
        let collider = collider(id, shape, self.material).position(to_pose(&place));
        self.collider = world.insert_collider(collider, parent);
    }
}
