//! Rays, and where they meet the floor, triangles and convex shapes.

use glam::DVec3;
use parry3d_f64::math::Pose;
use parry3d_f64::query;
use parry3d_f64::shape::{self, Shape};
use whipcord_entities::Id;
use whipcord_motion::Capsule;

use crate::convert::{from_vector, to_vector};

/// A surface this close to either end of a ray counts as met, whichever way the numbers rounded.
pub(crate) const END_METRES: f64 = 1e-6;
/// Triangles count as this much larger, so that no ray slips between two that share an edge.
const EDGE_SHARE: f64 = 1e-9;

/// A straight line of limited length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// Where it starts.
    pub origin: DVec3,
    /// A unit vector.
    pub direction: DVec3,
    /// In metres.
    pub length: f64,
}

/// Where a ray meets a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// Whose surface it is. `None` is the floor.
    pub id: Option<Id>,
    /// In the world.
    pub position: DVec3,
    /// A unit vector out of the surface, on the side that the ray came from.
    pub normal: DVec3,
    /// From the ray's start, in metres.
    pub distance: f64,
}

impl Ray {
    /// The ray from one point to another, unless they are the same.
    pub fn between(from: DVec3, to: DVec3) -> Option<Self> {
        Some(Self {
            origin: from,
            direction: (to - from).try_normalize()?,
            length: from.distance(to),
        })
    }

    /// Where it comes down on the floor at z = 0.
    pub fn floor_hit(&self) -> Option<Hit> {
        let distance = -self.origin.z / self.direction.z;
        let mut hit = (self.direction.z < 0.0)
            .then(|| self.hit(None, distance, DVec3::Z))
            .flatten()?;
        hit.position.z = 0.0;
        Some(hit)
    }

    /// Where it enters one of an entity's capsules.
    pub fn capsule_hit(&self, id: Id, capsule: &Capsule) -> Option<Hit> {
        let (from, to) = (to_vector(capsule.from), to_vector(capsule.to));
        let shape = shape::Capsule::new(from, to, capsule.radius);
        self.convex_hit(id, &Pose::IDENTITY, &shape)
    }

    /// A ray that starts inside the shape leaves it without a hit.
    pub(crate) fn convex_hit(&self, id: Id, pose: &Pose, shape: &dyn Shape) -> Option<Hit> {
        let earlier = query::Ray::new(
            to_vector(self.origin - self.direction * END_METRES),
            to_vector(self.direction),
        );
        let found = shape
            .cast_ray_and_get_normal(pose, &earlier, self.reach() + END_METRES, true)
            .filter(|found| found.time_of_impact > 0.0)?;
        let distance = found.time_of_impact - END_METRES;
        self.hit(Some(id), distance, from_vector(found.normal))
    }

    pub(crate) fn hit(&self, id: Option<Id>, distance: f64, normal: DVec3) -> Option<Hit> {
        (-END_METRES..=self.reach()).contains(&distance).then(|| {
            // Rounding takes off what starting earlier has added to a round number.
            let distance = (distance.clamp(0.0, self.length) * 1e10).round() / 1e10;
            Hit {
                id,
                position: self.origin + self.direction * distance,
                normal: normal + 0.0,
                distance,
            }
        })
    }

    pub(crate) fn reach(&self) -> f64 {
        self.length + END_METRES
    }

    pub(crate) fn to_parry(self) -> query::Ray {
        query::Ray::new(to_vector(self.origin), to_vector(self.direction))
    }
}

/// How many times `direction` it is from `origin` to a triangle, by Möller and Trumbore's method.
pub(crate) fn steps_to_triangle(
    origin: DVec3,
    direction: DVec3,
    [a, b, c]: [DVec3; 3],
) -> Option<f64> {
    let (ab, ac, from_a) = (b - a, c - a, origin - a);
    let (across, along) = (direction.cross(ac), from_a.cross(ab));
    // For a ray in the triangle's plane this is infinite, and every comparison below fails.
    let inverse = ab.dot(across).recip();
    let (u, v) = (from_a.dot(across) * inverse, direction.dot(along) * inverse);
    let steps = ac.dot(along) * inverse;
    (u >= -EDGE_SHARE && v >= -EDGE_SHARE && u + v <= 1.0 + EDGE_SHARE && steps >= 0.0)
        .then_some(steps)
}
