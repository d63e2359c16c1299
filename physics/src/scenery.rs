//! The static solids near a rope, as the triangles that it collides with.

use std::f64::consts::PI;
use std::sync::{Arc, OnceLock};

use glam::DVec3;
use parry3d_f64::math::Pose;
use parry3d_f64::shape::{Shape, TypedShape};
use whipcord_motion::Bounds;
use whipcord_motion::rope::{Scenery, Triangle};

use crate::convert::from_vector;
use crate::{Solid, SolidKind, Solids};

/// How far, in metres, a round shape's facets should be from its true surface at most.
const FACET_ERROR: f64 = 0.002;

/// A copy of some static solids, which stays usable while the [`Solids`] go on changing.
#[derive(Debug)]
pub struct StaticScenery {
    /// By rising id.
    obstacles: Vec<Obstacle>,
}

#[derive(Debug)]
struct Obstacle {
    solid: Solid,
    /// A convex solid's faces, which are made when a rope first comes near it.
    faces: OnceLock<Vec<Triangle>>,
}

impl StaticScenery {
    /// The static solids that overlap a box, or `None` if there are none. It returns `old` if that
    /// has the same solids in the same places.
    pub fn gather(
        solids: &Solids,
        dimension: u32,
        bounds: &Bounds,
        old: Option<Arc<Self>>,
    ) -> Option<Arc<Self>> {
        let mut found = Vec::new();
        solids.near(dimension, bounds, |solid| {
            found.extend((solid.kind == SolidKind::Static && !solid.is_waiting()).then_some(solid));
        });
        found.sort_unstable_by_key(|solid| solid.id);
        let key = |solid: &Solid| {
            (
                solid.id,
                solid.transform,
                solid.scale,
                solid.collider.clone(),
            )
        };
        let is_current = |old: &Arc<Self>| {
            let known = old.obstacles.iter().map(|obstacle| key(&obstacle.solid));
            known.eq(found.iter().map(|solid| key(solid)))
        };
        if let Some(old) = old.filter(is_current) {
            return Some(old);
        }
        let obstacles = found.iter().map(|&solid| Obstacle {
            solid: solid.clone(),
            faces: OnceLock::new(),
        });
        (!found.is_empty()).then(|| {
            Arc::new(Self {
                obstacles: obstacles.collect(),
            })
        })
    }
}

impl Scenery for StaticScenery {
    fn triangles(&self, bounds: &Bounds, visit: &mut dyn FnMut(&Triangle)) {
        for Obstacle { solid, faces } in &self.obstacles {
            if !solid.bounds.overlaps(bounds) {
                continue;
            }
            solid.pieces(bounds, |pose, shape| match shape.as_triangle() {
                Some(piece) => {
                    let corners =
                        [piece.a, piece.b, piece.c].map(|corner| from_vector(*pose * corner));
                    Triangle::new(corners, false).iter().for_each(&mut *visit);
                }
                None => faces
                    .get_or_init(|| convex_faces(pose, shape))
                    .iter()
                    .for_each(&mut *visit),
            });
        }
    }
}

/// A convex shape's surface in the world, facing outward.
fn convex_faces(pose: &Pose, shape: &dyn Shape) -> Vec<Triangle> {
    let sides = |radius: f64| {
        4 * (PI / 4.0 * (radius / (2.0 * FACET_ERROR)).sqrt())
            .ceil()
            .clamp(2.0, 12.0) as u32
    };
    let (corners, faces) = match shape.as_typed_shape() {
        TypedShape::Cuboid(cuboid) => cuboid.to_trimesh(),
        TypedShape::ConvexPolyhedron(polyhedron) => polyhedron.to_trimesh(),
        TypedShape::Cylinder(cylinder) => cylinder.to_trimesh(sides(cylinder.radius)),
        TypedShape::Ball(ball) => ball.to_trimesh(sides(ball.radius), sides(ball.radius) / 2),
        TypedShape::Capsule(capsule) => {
            capsule.to_trimesh(sides(capsule.radius), sides(capsule.radius) / 2)
        }
        _ => shape.compute_local_aabb().to_trimesh(),
    };
    let corners: Vec<DVec3> = corners
        .into_iter()
        .map(|corner| from_vector(*pose * corner))
        .collect();
    let middle = corners.iter().sum::<DVec3>() / corners.len() as f64;
    let outward = |face: [u32; 3]| {
        let [a, b, c] = face.map(|index| corners[index as usize]);
        let faces_out = (b - a).cross(c - a).dot(a - middle) > 0.0;
        Triangle::new(if faces_out { [a, b, c] } else { [a, c, b] }, true)
    };
    faces.into_iter().filter_map(outward).collect()
}
