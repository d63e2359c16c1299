//! Steers a piece of a lash round the body.

use glam::{DQuat, DVec3};
use whipcord_motion::Capsule;

/// The lash keeps this many metres from the body, so that it also clears it between frames.
const MARGIN: f64 = 0.04;
/// Turning away from one limb can lead into another, so the limbs are tried this many times.
const PASSES: usize = 4;

/// Returns the direction nearest to `wanted` in which a piece from `start` stays out of the body.
pub(super) fn clear_of(body: &[Capsule], start: DVec3, mut wanted: DVec3, length: f64) -> DVec3 {
    for _ in 0..PASSES {
        let before = wanted;
        for capsule in body {
            let radius = capsule.radius + MARGIN;
            // The capsule is taken to be the ball on its axis that is nearest to the piece.
            let centre = nearest_on(capsule, start + wanted * length);
            let along = (centre - start).dot(wanted).clamp(0.0, length);
            let to_centre = nearest_on(capsule, start + wanted * along) - start;
            let distance = to_centre.length();
            if distance >= radius + length || distance < 1e-9 {
                continue;
            }
            let least = if distance > radius && distance.powi(2) - radius.powi(2) < length.powi(2) {
                (radius / distance).asin()
            } else {
                // The piece can't touch the ball on its way, so only its end has to be outside.
                let cosine = (distance.powi(2) + length.powi(2) - radius.powi(2))
                    / (2.0 * distance * length);
                cosine.clamp(-1.0, 1.0).acos().max(if distance > radius {
                    0.0
                } else {
                    std::f64::consts::FRAC_PI_2
                })
            };
            let inward = to_centre / distance;
            if inward.angle_between(wanted) < least - 1e-6 {
                let axis = inward
                    .cross(wanted)
                    .normalize_or(inward.any_orthonormal_vector());
                wanted = DQuat::from_axis_angle(axis, least) * inward;
            }
        }
        if wanted == before {
            break;
        }
    }
    wanted
}

/// Returns the point on a capsule's axis that is nearest to `point`.
pub(crate) fn nearest_on(capsule: &Capsule, point: DVec3) -> DVec3 {
    let axis = capsule.to - capsule.from;
    let share = (point - capsule.from).dot(axis) / axis.length_squared().max(1e-12);
    capsule.from + axis * share.clamp(0.0, 1.0)
}
