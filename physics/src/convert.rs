//! Conversions to and from parry's and rapier's types, which come from another version of glam.
#![allow(missing_docs, reason = "each is named for its result")]

use glam::{DQuat, DVec3};
use parry3d_f64::bounding_volume::Aabb;
use parry3d_f64::math::{Pose, Rotation, Vector};
use whipcord_motion::{Bounds, Transform};

#[inline]
pub fn to_vector(vector: DVec3) -> Vector {
    vector.to_array().into()
}

#[inline]
pub fn from_vector(vector: Vector) -> DVec3 {
    vector.to_array().into()
}

#[inline]
pub fn to_pose(transform: &Transform) -> Pose {
    let rotation = Rotation::from_array(transform.rotation.to_array());
    Pose::from_parts(to_vector(transform.position), rotation)
}

#[inline]
pub fn from_pose(pose: &Pose) -> Transform {
    Transform {
        position: from_vector(pose.translation),
        rotation: DQuat::from_array(pose.rotation.to_array()),
    }
}

#[inline]
pub fn to_aabb(bounds: &Bounds) -> Aabb {
    Aabb::new(to_vector(bounds.min), to_vector(bounds.max))
}

#[inline]
pub fn from_aabb(aabb: &Aabb) -> Bounds {
    Bounds::around([from_vector(aabb.mins), from_vector(aabb.maxs)])
}
