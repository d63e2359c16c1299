//! Adds bodies to a rapier world once they can be simulated.
//!
//! A body waits while a mesh under it is loading. It also waits while it is inside many others,
//! since the contacts of a heap of bodies in one place grow with the square of their number.

use std::collections::{BTreeMap, BTreeSet};

use parry3d_f64::math::Pose;
use parry3d_f64::partitioning::Bvh;
use parry3d_f64::shape::ShapeType;
use rapier3d_f64::prelude::{
    ActiveEvents, Collider, ColliderHandle, PhysicsWorld, QueryFilter, RigidBodyBuilder,
    RigidBodyHandle,
};
use whipcord_entities::Id;
use whipcord_motion::Bounds;

use super::Progress;
use super::scenery::collider;
use super::space::BULLET_SPEED;
use crate::convert::{to_aabb, to_pose, to_vector};
use crate::dynamics::{Bodies, Material, RigidBody};
use crate::{Solid, Solids};

/// A body waits while its centre is inside this many others.
const MOST_AROUND: usize = 4;
/// And while its box overlaps those of this many that are not much smaller, as in a sheaf of sticks.
const MOST_BESIDE: usize = 128;
/// How many of the waiting bodies are looked at again in one step.
const REVIEWS_A_STEP: usize = 64;
/// A body that is this near to a loading mesh, or to the space above it, could reach it in a step.
const NEAR_METRES: f64 = 4.0;
/// The angular damping of round shapes, which would otherwise roll for ever.
const ROLLING_DAMPING: f64 = 0.5;
/// Of other shapes. It lets a body that spins on a tether come to rest.
const ANGULAR_DAMPING: f64 = 0.02;

#[derive(Default)]
pub(super) struct Admission {
    /// The bodies that have not been looked at.
    fresh: BTreeSet<Id>,
    waiting: BTreeSet<Id>,
    /// The waiting bodies are looked at in turn. This is the last that was.
    reviewed: Id,
    /// How many more to look at.
    unreviewed: usize,
    /// The solids whose meshes are loading.
    loading: BTreeMap<Id, Bounds>,
}

impl Admission {
    pub(super) fn add(&mut self, id: Id) {
        self.fresh.insert(id);
    }

    pub(super) fn remove(&mut self, id: Id) {
        self.fresh.remove(&id);
        self.waiting.remove(&id);
    }

    pub(super) fn has_work(&self) -> bool {
        !self.fresh.is_empty() || self.unreviewed > 0
    }

    /// Notes that any waiting body may have been freed.
    pub(super) fn review_all(&mut self) {
        self.unreviewed = self.waiting.len();
    }

    pub(super) fn is_loading(&self) -> bool {
        !self.loading.is_empty()
    }

    pub(super) fn note_solid(&mut self, solid: &Solid) {
        if solid.is_waiting() {
            self.loading.insert(solid.id, solid.bounds);
            self.review_all();
        }
    }

    /// The solids that are no longer loading. Some may be gone.
    pub(super) fn take_loaded(&mut self, solids: &Solids) -> Vec<Id> {
        let is_done = |id: &Id, _: &mut _| !solids.get(*id).is_some_and(Solid::is_waiting);
        let done = self.loading.extract_if(.., is_done).map(|(id, _)| id);
        let done: Vec<_> = done.collect();
        if !done.is_empty() {
            self.review_all();
        }
        done
    }

    /// Whether a mesh that this solid could fall on is loading.
    pub(super) fn lacks_ground(&self, solid: &Solid) -> bool {
        let mut below = solid.bounds.grown(NEAR_METRES);
        below.min.z = f64::MIN;
        self.loading.values().any(|mesh| mesh.overlaps(&below))
    }

    /// Adds the bodies that need not wait, and returns them.
    pub(super) fn admit(
        &mut self,
        world: &mut PhysicsWorld,
        bodies: &Bodies,
        solids: &Solids,
        progress: &mut Progress,
    ) -> Vec<(Id, RigidBodyHandle)> {
        let count = self.unreviewed.min(self.waiting.len()).min(REVIEWS_A_STEP);
        let in_turn =
            (self.waiting.range(self.reviewed + 1..)).chain(self.waiting.range(..=self.reviewed));
        let mut candidates: Vec<Id> = in_turn.copied().take(count).collect();
        self.reviewed = candidates.last().copied().unwrap_or(self.reviewed);
        self.unreviewed = self.unreviewed.saturating_sub(REVIEWS_A_STEP);
        candidates.extend(std::mem::take(&mut self.fresh));

        let (mut admitted, mut newcomers) = (Vec::new(), Newcomers::default());
        for id in candidates {
            let Some((body, solid)) = bodies.get(id).zip(solids.get(id)) else {
                continue;
            };
            let may_enter = !self.lacks_ground(solid) && !newcomers.is_crowded(world, body, solid);
            match solid.shape().filter(|_| may_enter) {
                Some((shape, place)) => {
                    let (simulated, collider) =
                        build(id, body, (shape, to_pose(&place)), bodies.material(id));
                    let (handle, collider) = world.insert(simulated, collider);
                    newcomers.add(world, collider);
                    admitted.push((id, handle));
                    self.waiting.remove(&id);
                }
                None => progress
                    .halted
                    .extend(self.waiting.insert(id).then_some(id)),
            }
        }
        admitted
    }
}

/// The colliders that have been added since the last step, which rapier's queries don't find yet.
#[derive(Default)]
struct Newcomers {
    tree: Bvh,
    handles: Vec<ColliderHandle>,
}

impl Newcomers {
    fn add(&mut self, world: &PhysicsWorld, handle: ColliderHandle) {
        let bounds = world.colliders[handle].compute_aabb();
        self.tree.insert(bounds, self.handles.len() as u32);
        self.handles.push(handle);
    }

    fn is_crowded(&self, world: &PhysicsWorld, body: &RigidBody, solid: &Solid) -> bool {
        let (centre, bounds) = (to_vector(body.centre()), to_aabb(&solid.bounds));
        let new = (self.tree.intersect_aabb(&bounds))
            .map(|leaf| &world.colliders[self.handles[leaf as usize]]);
        let old = world.intersect_aabb_conservative(bounds, QueryFilter::only_dynamic());
        let (mut around, mut beside) = (0, 0);
        new.chain(old.map(|(_, other)| other)).any(|other| {
            let size = other.compute_aabb().extents().max_element();
            beside += usize::from(2.0 * size > bounds.extents().max_element());
            around += usize::from(other.shape().contains_point(other.position(), centre));
            around >= MOST_AROUND || beside >= MOST_BESIDE
        })
    }
}

fn build(
    id: Id,
    body: &RigidBody,
    (shape, place): (parry3d_f64::shape::SharedShape, Pose),
    material: Material,
) -> (RigidBodyBuilder, Collider) {
    let is_round = matches!(
        shape.shape_type(),
        ShapeType::Ball | ShapeType::Cylinder | ShapeType::Capsule
    );
    let simulated = RigidBodyBuilder::dynamic()
        .user_data(id.into())
        .pose(to_pose(&body.transform))
        .linvel(to_vector(body.velocity))
        .angvel(to_vector(body.angular_velocity))
        .sleeping(body.is_sleeping)
        .ccd_enabled(body.velocity.length() > BULLET_SPEED)
        .allow_fast_rotation(true)
        .angular_damping(if is_round {
            ROLLING_DAMPING
        } else {
            ANGULAR_DAMPING
        });
    let collider = collider(id, shape, material)
        .position(place)
        .mass(body.mass())
        .active_events(ActiveEvents::COLLISION_EVENTS);
    (simulated, collider.build())
}
