//! The state of every rigid body.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::DVec3;
use parry3d_f64::mass_properties::MassProperties;
use rustc_hash::FxHashMap;
use whipcord_entities::{Collider, Id};
use whipcord_motion::Transform;

use crate::convert::{from_vector, to_pose, to_vector};
use crate::{Solid, SolidKind};

/// No body moves faster than this, in m/s.
pub const MAX_SPEED: f64 = 200.0;
/// No body turns faster than this, in rad/s.
pub const MAX_ANGULAR_SPEED: f64 = 100.0;
/// In kg/m³.
const WOOD_DENSITY: f64 = 600.0;
/// In kg. The solver divides by masses.
const LEAST_MASS: f64 = 1e-6;
/// In kg. The solver takes a much heavier body for one that nothing can push.
const MOST_MASS: f64 = 1e8;

/// What a solid is made of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Material {
    /// In kg. 0 means that of wood.
    pub mass: f64,
    /// Two solids that touch use the mean of theirs.
    pub friction: f64,
    /// The share of its speed that a bounce keeps. Two solids that touch use the higher of theirs.
    pub bounce: f64,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            mass: 0.0,
            friction: 0.6,
            bounce: 0.1,
        }
    }
}

/// One body, as of the last step and the changes since.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "dynamics"), allow(dead_code))]
pub struct RigidBody {
    pub(super) dimension: u32,
    pub(super) transform: Transform,
    pub(super) velocity: DVec3,
    pub(super) angular_velocity: DVec3,
    pub(super) is_sleeping: bool,
    pub(super) epoch: u32,
    /// In the entity's frame.
    pub(super) mass: MassProperties,
    /// What `mass` was worked out from: the collider, the scale, the material, and whether the
    /// mesh was still to come.
    made_of: (Arc<Collider>, DVec3, Material, bool),
    /// Whether more than its motion has changed since the simulation last took it.
    pub(super) is_new: bool,
    /// The server time of its last impact that was reported.
    pub(super) struck_at: f64,
}

impl RigidBody {
    /// Where it is.
    pub fn transform(&self) -> Transform {
        self.transform
    }

    /// The velocity of its centre of mass, in m/s.
    pub fn velocity(&self) -> DVec3 {
        self.velocity
    }

    /// About the world's axes, in rad/s.
    pub fn angular_velocity(&self) -> DVec3 {
        self.angular_velocity
    }

    /// Whether it is at rest, and costs nothing.
    pub fn is_sleeping(&self) -> bool {
        self.is_sleeping
    }

    /// Counts the times that it has been put somewhere.
    pub fn epoch(&self) -> u32 {
        self.epoch
    }

    /// In kg.
    pub fn mass(&self) -> f64 {
        self.mass.mass()
    }

    /// Its centre of mass in the world.
    pub fn centre(&self) -> DVec3 {
        self.transform.point(from_vector(self.mass.local_com))
    }

    /// Wakes it with these velocities, or as much of them as the limits allow.
    pub fn set_velocity(&mut self, velocity: DVec3, angular_velocity: DVec3) {
        debug_assert!(velocity.is_finite() && angular_velocity.is_finite());
        self.velocity = velocity.clamp_length_max(MAX_SPEED);
        self.angular_velocity = angular_velocity.clamp_length_max(MAX_ANGULAR_SPEED);
        self.is_sleeping = false;
    }

    /// Applies an impulse at a point in the world, and an angular impulse.
    pub fn apply_impulse(&mut self, impulse: DVec3, point: DVec3, angular_impulse: DVec3) {
        let turn = angular_impulse + (point - self.centre()).cross(impulse);
        let rotation = to_pose(&self.transform).rotation;
        let spin = self.mass.world_inv_inertia(&rotation) * to_vector(turn);
        self.set_velocity(
            self.velocity + impulse * self.mass.inv_mass,
            self.angular_velocity + from_vector(spin),
        );
    }

    /// Lets it move again.
    pub fn wake(&mut self) {
        self.is_sleeping = false;
    }

    /// Stops it where it is, until something wakes it.
    pub fn sleep(&mut self) {
        self.set_velocity(DVec3::ZERO, DVec3::ZERO);
        self.is_sleeping = true;
    }
}

/// The bodies of all dimensions, and the materials of all solids.
#[derive(Debug, Default)]
pub struct Bodies {
    pub(super) bodies: FxHashMap<Id, RigidBody>,
    /// Only those that differ from the default.
    materials: FxHashMap<Id, Material>,
    /// The solids, rigid or not, that have changed since a simulation last looked.
    pub(super) changed: BTreeSet<Id>,
}

impl Bodies {
    /// Whether there is no rigid body.
    pub fn is_empty(&self) -> bool {
        self.bodies.is_empty()
    }

    /// An entity's body, if it is rigid.
    pub fn get(&self, id: Id) -> Option<&RigidBody> {
        self.bodies.get(&id)
    }

    /// The same as [`get`](Self::get), for changing it.
    pub fn get_mut(&mut self, id: Id) -> Option<&mut RigidBody> {
        let body = self.bodies.get_mut(&id)?;
        self.changed.insert(id);
        Some(body)
    }

    /// What a solid is made of.
    pub fn material(&self, id: Id) -> Material {
        self.materials.get(&id).copied().unwrap_or_default()
    }

    /// Takes note of an entity's solid as it is now, or of its having none. A body that has been
    /// put somewhere else starts from rest, in a new epoch.
    pub fn update(&mut self, id: Id, solid: Option<&Solid>, material: Material) {
        if solid.is_some() && material != Material::default() {
            self.materials.insert(id, material);
        } else {
            self.materials.remove(&id);
        }
        let rigid = solid.filter(|solid| solid.kind == SolidKind::Rigid);
        // A simulation keeps its scenery until it has seen that the last body is gone.
        if rigid.is_some() || !self.is_empty() || !self.changed.is_empty() {
            self.changed.insert(id);
        }
        let Some(solid) = rigid else {
            self.bodies.remove(&id);
            return;
        };

        let collider = solid.collider.clone();
        let made_of = (collider, solid.scale, material, solid.is_waiting());
        let body = self.bodies.entry(id).or_insert_with(|| RigidBody {
            dimension: solid.dimension,
            transform: solid.transform,
            velocity: DVec3::ZERO,
            angular_velocity: DVec3::ZERO,
            is_sleeping: false,
            epoch: 0,
            mass: mass_properties(solid, material),
            made_of: made_of.clone(),
            is_new: true,
            struck_at: f64::MIN,
        });
        if body.made_of != made_of {
            (body.mass, body.made_of) = (mass_properties(solid, material), made_of);
            (body.is_new, body.is_sleeping) = (true, false);
        }
        if (body.dimension, body.transform) != (solid.dimension, solid.transform) {
            (body.dimension, body.transform) = (solid.dimension, solid.transform);
            (body.is_new, body.epoch) = (true, body.epoch.wrapping_add(1));
            body.set_velocity(DVec3::ZERO, DVec3::ZERO);
        }
    }
}

fn mass_properties(solid: &Solid, material: Material) -> MassProperties {
    let mut properties = match solid.shape() {
        Some((shape, place)) => shape
            .mass_properties(WOOD_DENSITY)
            .transform_by(&to_pose(&place)),
        // Until its mesh has come, it counts as a box.
        None => {
            let bounds = solid.collider.bounds().scaled(solid.scale);
            let half = ((bounds.max - bounds.min) / 2.0).max(DVec3::splat(0.001));
            let mut properties = MassProperties::from_cuboid(WOOD_DENSITY, to_vector(half));
            properties.local_com = to_vector(bounds.min + half);
            properties
        }
    };
    let mass = Some(material.mass).filter(|&mass| mass > 0.0);
    properties.set_mass(
        mass.unwrap_or(properties.mass())
            .clamp(LEAST_MASS, MOST_MASS),
        true,
    );
    properties
}
