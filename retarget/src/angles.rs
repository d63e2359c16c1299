//! Converts rotations to Euler angles that interpolate well.

use glam::{DMat3, DQuat, DVec3};

/// Within about a third of a degree of gimbal lock, x and z rotate about the same axis.
const POLE: f64 = 0.005;

/// Converts a rotation to Euler angles `[x, y, z]` in degrees. Many sets of angles give the same
/// rotation, and this returns the one nearest to `near`.
///
/// ```
/// use glam::{DQuat, DVec3};
/// use whipcord_retarget::nearest_angles;
///
/// let rotation = DQuat::from_rotation_z(10_f64.to_radians());
/// let angles = nearest_angles(rotation, DVec3::new(0.0, 0.0, 350.0));
/// assert!(angles.abs_diff_eq(DVec3::new(0.0, 0.0, 370.0), 1e-9));
/// ```
pub fn nearest_angles(rotation: DQuat, near: DVec3) -> DVec3 {
    let m = DMat3::from_quat(rotation);
    let level = (m.x_axis.x * m.x_axis.x + m.x_axis.y * m.x_axis.y).sqrt();
    let y = (-m.x_axis.z).atan2(level).to_degrees();
    let unwrapped = |angles: DVec3| angles - ((angles - near) / 360.0).round() * 360.0;
    if level < POLE {
        // This is gimbal lock, as in an arm held out to the side. Only the sum or the difference of
        // x and z matters, so z keeps its value.
        let rest = DMat3::from_rotation_z(-near.z.to_radians()) * m;
        return unwrapped(DVec3::new(
            (-rest.z_axis.y).atan2(rest.y_axis.y).to_degrees(),
            y,
            near.z,
        ));
    }
    let (x, z) = (
        m.y_axis.z.atan2(m.z_axis.z).to_degrees(),
        m.x_axis.y.atan2(m.x_axis.x).to_degrees(),
    );
    let [plain, flipped] = [
        DVec3::new(x, y, z),
        DVec3::new(x + 180.0, 180.0 - y, z + 180.0),
    ]
    .map(unwrapped);
    if plain.distance_squared(near) <= flipped.distance_squared(near) {
        plain
    } else {
        flipped
    }
}
