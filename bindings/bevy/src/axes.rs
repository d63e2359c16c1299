//! Converts between Whipcord's axes, where forward is +y and up is +z, and Bevy's, where they are -z and +y.

use bevy::prelude::*;
use whipcord_client_sync::glam::{DQuat, DVec3};

/// The rotation from Whipcord's axes to Bevy's.
pub const TO_BEVY: Quat = Quat::from_xyzw(
    -std::f32::consts::FRAC_1_SQRT_2,
    0.0,
    0.0,
    std::f32::consts::FRAC_1_SQRT_2,
);

/// A position or a direction in Bevy's axes.
pub fn to_bevy(vector: DVec3) -> Vec3 {
    Vec3::new(vector.x as f32, vector.z as f32, -vector.y as f32)
}

/// A position or a direction in Whipcord's axes.
pub fn to_whipcord(vector: Vec3) -> DVec3 {
    DVec3::new(vector.x.into(), (-vector.z).into(), vector.y.into())
}

/// A position and a rotation in Bevy's axes.
pub fn transform(position: DVec3, rotation: DQuat) -> Transform {
    let rotation = Quat::from_vec4(to_bevy(rotation.xyz()).extend(rotation.w as f32));
    Transform::from_translation(to_bevy(position)).with_rotation(rotation)
}
