//! One dimension's rapier world.

use std::collections::BTreeMap;

use glam::DVec3;
use rapier3d_f64::prelude::{
    CoefficientCombineRule, ColliderBuilder, PhysicsWorld, RigidBodyHandle, Vector,
};
use whipcord_entities::Id;
use whipcord_entities::ranges::COORDINATE;
use whipcord_motion::Bounds;

use super::admission::Admission;
use super::impacts::Impacts;
use super::pushers::{Pusher, Pushers};
use super::scenery::Scenery;
use super::tethers::{Tether, Tethers};
use super::{Progress, STEP_RATE};
use crate::character::GRAVITY;
use crate::convert::{from_pose, from_vector, to_vector};
use crate::dynamics::{Bodies, MAX_ANGULAR_SPEED, MAX_SPEED};
use crate::{Solid, Solids};

/// rapier always stops a body at a fixed solid. From this speed, in m/s, it is swept against moving
/// ones too, which costs more.
pub(super) const BULLET_SPEED: f64 = 15.0;

pub(super) static EVERYWHERE: std::sync::LazyLock<Bounds> =
    std::sync::LazyLock::new(|| Bounds::around([DVec3::splat(-1e12), DVec3::splat(1e12)]));

/// One step of an advance.
#[derive(Clone, Copy)]
pub(super) struct Step {
    /// The server time at its end.
    pub(super) time: f64,
    /// How many steps are left, including this one.
    pub(super) left: u64,
}

/// Each rigid body, with its handle unless it is waiting to be admitted.
pub(super) type Members = BTreeMap<Id, Option<RigidBodyHandle>>;

/// The user data of a rapier body or collider is its entity's id. The floor's is 0.
pub(super) struct Space {
    world: PhysicsWorld,
    members: Members,
    admission: Admission,
    pub(super) scenery: Scenery,
    pushers: Pushers,
    tethers: Tethers,
    /// The bodies that moved in the last step.
    awake: Vec<(Id, RigidBodyHandle)>,
    /// Whether something has changed that rapier has not stepped over yet.
    has_changed: bool,
}

impl Space {
    pub(super) fn new(has_floor: bool) -> Self {
        let mut world = PhysicsWorld::new();
        world.gravity = Vector::NEG_Z * GRAVITY;
        world.integration_parameters.dt = 1.0 / STEP_RATE;
        world.integration_parameters.normalized_max_linear_velocity = MAX_SPEED;
        if has_floor {
            // rapier can't sweep a fast body against a half-space. These rules give each body its
            // own friction and bounce.
            let (width, depth) = (2.0 * COORDINATE.max, 500.0);
            let floor = ColliderBuilder::cuboid(width, width, depth)
                .translation(Vector::NEG_Z * depth)
                .friction(1.0)
                .friction_combine_rule(CoefficientCombineRule::Multiply);
            world.insert_collider(floor, None);
        }
        Self {
            world,
            members: Members::new(),
            admission: Admission::default(),
            scenery: Scenery::default(),
            pushers: Pushers::default(),
            tethers: Tethers::default(),
            awake: Vec::new(),
            has_changed: false,
        }
    }

    pub(super) fn has_bodies(&self) -> bool {
        !self.members.is_empty()
    }

    /// Whether a step could change anything.
    pub(super) fn is_active(&self) -> bool {
        self.has_changed
            || self.world.islands.num_active_bodies() > 0
            || self.admission.has_work()
            || self.scenery.has_gliders()
    }

    pub(super) fn awake(&self) -> impl ExactSizeIterator<Item = Id> {
        self.awake.iter().map(|&(id, _)| id)
    }

    /// The solids whose meshes have arrived since the last call.
    pub(super) fn take_loaded(&mut self, solids: &Solids) -> Vec<Id> {
        self.admission.take_loaded(solids)
    }

    pub(super) fn update(&mut self, solid: &Solid, bodies: &mut Bodies) {
        let (id, material) = (solid.id, bodies.material(solid.id));
        self.admission.note_solid(solid);
        let Some(body) = bodies.bodies.get_mut(&id) else {
            self.remove_body(id);
            self.has_changed |= self.scenery.update(&mut self.world, solid, material);
            return;
        };
        if std::mem::take(&mut body.is_new) {
            // Taking it out wakes whatever rested on it.
            self.remove(id);
            self.members.insert(id, None);
            self.admission.add(id);
        } else if let Some(&Some(handle)) = self.members.get(&id) {
            let old = &self.world.bodies[handle];
            let (velocity, spin) = (to_vector(body.velocity), to_vector(body.angular_velocity));
            if body.is_sleeping && old.is_sleeping() {
                return;
            }
            let simulated = &mut self.world.bodies[handle];
            if body.is_sleeping {
                simulated.sleep();
            } else {
                simulated.set_linvel(velocity, false);
                simulated.set_angvel(spin, false);
                simulated.enable_ccd(body.velocity.length() > BULLET_SPEED);
                simulated.wake_up(true);
            }
            self.has_changed = true;
        }
    }

    pub(super) fn remove(&mut self, id: Id) {
        self.remove_body(id);
        self.has_changed |= self.scenery.remove(&mut self.world, id);
    }

    fn remove_body(&mut self, id: Id) {
        match self.members.remove(&id) {
            Some(Some(handle)) => {
                self.world.remove_body(handle);
                self.has_changed = true;
            }
            Some(None) => self.admission.remove(id),
            None => {}
        }
    }

    pub(super) fn set_pushers(&mut self, pushers: &[Pusher], now: f64) {
        self.has_changed |= self.pushers.set(&mut self.world, pushers, now);
    }

    pub(super) fn set_tethers(&mut self, tethers: &[Tether]) {
        self.has_changed |= self.tethers.set(&mut self.world, tethers);
    }

    pub(super) fn step(
        &mut self,
        step: Step,
        bodies: &mut Bodies,
        solids: &Solids,
        progress: &mut Progress,
    ) {
        self.halt_above_missing_meshes(solids);
        if std::mem::take(&mut self.has_changed) || !self.awake.is_empty() {
            self.admission.review_all();
        }
        let world = &mut self.world;
        let admitted = self.admission.admit(world, bodies, solids, progress);
        self.members
            .extend(admitted.iter().map(|&(id, handle)| (id, Some(handle))));
        self.scenery.step(world, step.time);
        self.pushers.step(world, step.time);
        self.tethers.step(world, &self.members, step.left);

        let impacts = Impacts::default();
        world.step_with_events(&(), &impacts);
        impacts.report(step.time, bodies, &mut progress.impacts);
        self.read_back(bodies, progress, &admitted);
    }

    /// Takes out the awake bodies that have come above a mesh that is still loading.
    fn halt_above_missing_meshes(&mut self, solids: &Solids) {
        if !self.admission.is_loading() {
            return;
        }
        for (id, handle) in self.awake.clone() {
            if self.members.get(&id) == Some(&Some(handle))
                && solids
                    .get(id)
                    .is_some_and(|solid| self.admission.lacks_ground(solid))
            {
                self.remove_body(id);
                self.members.insert(id, None);
                self.admission.add(id);
            }
        }
    }

    /// Copies what the step has done to the bodies' states.
    fn read_back(
        &mut self,
        bodies: &mut Bodies,
        progress: &mut Progress,
        admitted: &[(Id, RigidBodyHandle)],
    ) {
        // rapier wakes a new body that touches anything, even if it was added asleep.
        let mut kept_asleep = rustc_hash::FxHashSet::default();
        for &(id, handle) in admitted {
            if bodies.get(id).is_some_and(|body| body.is_sleeping) {
                self.world.bodies[handle].sleep();
                kept_asleep.insert(id);
            }
        }

        for (id, handle) in self.awake.drain(..) {
            // rapier disables a body whose numbers have overflowed, and leaves it where it was.
            if let Some(simulated) = self.world.bodies.get(handle)
                && (simulated.is_sleeping() || !simulated.is_enabled())
                && let Some(body) = bodies.bodies.get_mut(&id).filter(|body| !body.is_sleeping)
            {
                body.transform = from_pose(simulated.position());
                body.transform.position = inside_world(body.transform.position);
                body.is_new = !simulated.is_enabled();
                body.sleep();
                progress.moved.push(id);
                progress.rested.push(id);
            }
        }

        for handle in self.world.islands.active_bodies() {
            let simulated = &self.world.bodies[handle];
            let id = simulated.user_data as Id;
            let Some(body) = bodies.bodies.get_mut(&id) else {
                continue;
            };
            if !simulated.is_dynamic() || kept_asleep.contains(&id) {
                continue;
            }
            body.transform = from_pose(simulated.position());
            let spin = from_vector(simulated.angvel());
            body.set_velocity(from_vector(simulated.linvel()), spin);
            self.awake.push((id, handle));
            progress.moved.push(id);

            // Changing a rapier body is slow, so it is done only when one of these is wrong.
            let inside = inside_world(body.transform.position);
            let is_bullet = body.velocity.length_squared() > BULLET_SPEED * BULLET_SPEED;
            if inside != body.transform.position
                || is_bullet != simulated.is_ccd_enabled()
                || spin.length_squared() > MAX_ANGULAR_SPEED * MAX_ANGULAR_SPEED
                // One that was told to sleep is still simulated while it touches an awake one.
                || simulated.is_sleeping()
            {
                let is_outside = inside.cmpne(body.transform.position);
                body.velocity = DVec3::select(is_outside, DVec3::ZERO, body.velocity);
                body.transform.position = inside;
                let simulated = &mut self.world.bodies[handle];
                simulated.set_translation(to_vector(inside), false);
                simulated.set_linvel(to_vector(body.velocity), false);
                simulated.set_angvel(to_vector(body.angular_velocity), false);
                simulated.enable_ccd(is_bullet);
                simulated.wake_up(simulated.is_sleeping());
            }
        }
    }
}

fn inside_world(position: DVec3) -> DVec3 {
    position.clamp(DVec3::splat(COORDINATE.min), DVec3::splat(COORDINATE.max))
}
