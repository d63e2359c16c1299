//! Where a moving lash meets a solid.

use glam::DVec3;
use parry3d_f64::math::{Pose, Vector};
use parry3d_f64::query::{ShapeCastOptions, cast_shapes};
use parry3d_f64::shape::Capsule;
use whipcord_motion::Bounds;

use crate::Solid;
use crate::convert::{from_vector, to_vector};

/// The point at which a lash first touches a solid in one move.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LashContact {
    /// In the world.
    pub position: DVec3,
    /// How that part of the lash moves over the whole move, in metres.
    pub travel: DVec3,
}

impl LashContact {
    /// Sweeps a lash whose points move from `before` to `after`. Each of its pieces is taken to
    /// move without turning, so the move should be short.
    pub fn find(solid: &Solid, before: &[DVec3], after: &[DVec3], radius: f64) -> Option<Self> {
        let mut first = None::<(f64, Self)>;
        for (from, to) in before.windows(2).zip(after.windows(2)) {
            let swept = Bounds::around([from[0], from[1], to[0], to[1]]).grown(radius);
            if !swept.overlaps(&solid.bounds) {
                continue;
            }
            let travel = to[0].midpoint(to[1]) - from[0].midpoint(from[1]);
            let piece = Capsule::new(Vector::ZERO, to_vector(from[1] - from[0]), radius);
            let start = Pose::from_translation(to_vector(from[0]));
            solid.pieces(&swept, |pose, shape| {
                let (way, options) = (
                    to_vector(travel),
                    ShapeCastOptions::with_max_time_of_impact(1.0),
                );
                if let Ok(Some(hit)) =
                    cast_shapes(&start, way, &piece, pose, Vector::ZERO, shape, options)
                    && (hit.witness1 + hit.witness2).is_finite()
                    && first.is_none_or(|(share, _)| hit.time_of_impact < share)
                {
                    let position = from_vector(pose.transform_point(hit.witness2));
                    let along = (hit.witness1.dot(piece.segment.b)
                        / piece.segment.b.length_squared().max(1e-12))
                    .clamp(0.0, 1.0);
                    let travel = (to[0] - from[0]).lerp(to[1] - from[1], along);
                    first = Some((hit.time_of_impact, Self { position, travel }));
                }
            });
        }
        first.map(|(_, contact)| contact)
    }
}
