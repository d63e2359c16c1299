//! Positions and rotations.

use glam::{DQuat, DVec3};

/// A position and a rotation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Transform {
    /// In metres.
    pub position: DVec3,
    /// The rotation from this frame to its parent frame.
    pub rotation: DQuat,
}

impl Transform {
    /// Transforms a point from this frame to its parent frame.
    pub fn point(&self, local: DVec3) -> DVec3 {
        self.position + self.rotation * local
    }

    /// The parent frame, as this frame sees it.
    pub fn inverse(&self) -> Transform {
        let rotation = self.rotation.conjugate();
        Transform {
            position: rotation * -self.position,
            rotation,
        }
    }

    /// Transforms a child frame from this frame to its parent frame.
    pub fn then(&self, local: &Transform) -> Transform {
        Transform {
            position: self.point(local.position),
            rotation: self.rotation * local.rotation,
        }
    }
}

/// The rotation `Rz · Ry · Rx` for angles `[x, y, z]` in degrees.
///
/// ```
/// use glam::DVec3;
///
/// let turn_left = whipcord_motion::turn_from_degrees(DVec3::new(0.0, 0.0, 90.0));
/// assert!((turn_left * DVec3::Y).abs_diff_eq(DVec3::NEG_X, 1e-12));
/// ```
pub fn turn_from_degrees(angles: DVec3) -> DQuat {
    let half = angles * (std::f64::consts::PI / 360.0);
    // Most keyed rotations are about one axis, and testing for zero is cheaper than a sine.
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
