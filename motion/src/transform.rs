//! Places and turns.

use glam::{DQuat, DVec3};

/// A position and a rotation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Transform {
    /// In metres.
    pub position: DVec3,
    /// From this frame to the one it is given in.
    pub rotation: DQuat,
}

impl Transform {
    /// Where a point of this frame lies in the outer one.
    pub fn point(&self, local: DVec3) -> DVec3 {
        self.position + self.rotation * local
    }

    /// Where a frame inside this one lies in the outer one.
    pub fn then(&self, local: &Transform) -> Transform {
        Transform {
            position: self.point(local.position),
            rotation: self.rotation * local.rotation,
        }
    }
}

/// The rotation `Rz · Ry · Rx` for angles `[x, y, z]` in degrees.
pub fn turn_from_degrees(angles: DVec3) -> DQuat {
    let half = angles * (std::f64::consts::PI / 360.0);
    // Most keyed turns are about one axis, and a sine costs more than the test.
    let sin_cos = |angle: f64| {
        if angle == 0.0 {
            (0.0, 1.0)
        } else {
            angle.sin_cos()
        }
    };
    let ((sx, cx), (sy, cy), (sz, cz)) = (sin_cos(half.x), sin_cos(half.y), sin_cos(half.z));
    DQuat::from_xyzw(
        sx * cy * cz - cx * sy * sz,
        cx * sy * cz + sx * cy * sz,
        cx * cy * sz - sx * sy * cz,
        cx * cy * cz + sx * sy * sz,
    )
}
