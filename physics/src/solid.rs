//! One entity's collider, in its place.

use std::sync::Arc;

use glam::DVec3;
use parry3d_f64::math::Pose;
use parry3d_f64::shape::{Shape, SharedShape, Triangle};
use whipcord_entities::{Collider, Id, ScriptedPlace};
use whipcord_motion::{Bounds, Transform};

use crate::convert::{to_pose, to_vector};
use crate::ray::END_METRES;
use crate::{Hit, Mesh, Ray, primitive};

/// What a solid stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SolidKind {
    /// A prop that only scripts move. It stops everything.
    Static,
    /// A prop that the server simulates.
    Rigid,
    /// An area's boundary. It stops characters and rigid props, but no ray or rope.
    Walls,
}

#[derive(Clone, Debug)]
pub(crate) enum Geometry {
    /// A shape, and its place in the entity's frame.
    Convex(SharedShape, Transform),
    Triangles(Arc<Mesh>),
    /// Its mesh has not been supplied yet.
    Waiting,
    /// Its mesh could not be read.
    Missing,
}

impl Geometry {
    /// `mesh` is what has been supplied for a collider that names a file.
    pub(crate) fn new(
        collider: &Collider,
        kind: SolidKind,
        scale: DVec3,
        mesh: Option<&Option<Arc<Mesh>>>,
    ) -> Self {
        let made = match (collider, mesh) {
            (Collider::Primitive(shape, size), _) => primitive::shape(*shape, *size * scale)
                .map(|(shape, place)| Self::Convex(shape, place)),
            (Collider::Walls(walls), _) => {
                let mesh = Mesh::new(walls.vertices.clone(), walls.triangles.clone());
                mesh.ok().map(Arc::new).map(Self::Triangles)
            }
            (Collider::Mesh(_), None) => Some(Self::Waiting),
            (Collider::Mesh(_), Some(Some(mesh))) if kind == SolidKind::Rigid => {
                let hull = mesh.hull(scale).ok();
                hull.map(|hull| Self::Convex(hull, Transform::default()))
            }
            (Collider::Mesh(_), Some(mesh)) => mesh.clone().map(Self::Triangles),
        };
        made.unwrap_or(Self::Missing)
    }
}

/// An entity that is solid.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Solid {
    /// The entity's id.
    pub id: Id,
    /// What it stops.
    pub kind: SolidKind,
    /// The dimension that it is in.
    pub dimension: u32,
    /// Where the entity is now.
    pub transform: Transform,
    /// The box around it in the world.
    pub bounds: Bounds,
    /// The server time at which it last appeared, changed shape, was put somewhere else or ended a
    /// glide. [`Solids::move_to`](crate::Solids::move_to) leaves this alone.
    pub changed_at: f64,
    /// The entity's collider.
    pub collider: Arc<Collider>,
    /// The entity's scale.
    pub scale: DVec3,
    pub(crate) geometry: Geometry,
    /// In its own frame, with its scale.
    pub(crate) own_bounds: Bounds,
    /// The entity's place, until its glide has ended.
    pub(crate) gliding: Option<Box<ScriptedPlace>>,
}

impl Solid {
    /// Whether it is on a glide that has not ended.
    pub fn is_gliding(&self) -> bool {
        self.gliding.is_some()
    }

    /// Whether its mesh is still to be supplied. Until then it stops nothing.
    pub fn is_waiting(&self) -> bool {
        matches!(self.geometry, Geometry::Waiting)
    }

    /// Visits the convex pieces of it that may overlap a box in the world, each with its pose. A
    /// mesh's pieces are triangles.
    pub fn pieces(&self, bounds: &Bounds, mut visit: impl FnMut(&Pose, &dyn Shape)) {
        match &self.geometry {
            Geometry::Convex(shape, place) => {
                visit(&to_pose(&self.transform.then(place)), &**shape)
            }
            Geometry::Triangles(mesh) => {
                let (pose, local) = (
                    to_pose(&self.transform),
                    bounds.transformed(&self.transform.inverse()),
                );
                mesh.near(&local.scaled(self.scale.recip()), |corners| {
                    let [a, b, c] = corners.map(|corner| to_vector(corner * self.scale));
                    visit(&pose, &Triangle::new(a, b, c));
                });
            }
            Geometry::Waiting | Geometry::Missing => {}
        }
    }

    /// All of it as one shape, with that shape's place in the entity's frame. This copies a mesh
    /// that is scaled.
    pub fn shape(&self) -> Option<(SharedShape, Transform)> {
        match &self.geometry {
            Geometry::Convex(shape, place) => Some((shape.clone(), *place)),
            Geometry::Triangles(mesh) => Some((mesh.shape(self.scale), Transform::default())),
            Geometry::Waiting | Geometry::Missing => None,
        }
    }

    /// Where a ray first meets it. A ray that starts inside a convex solid doesn't hit it, and a
    /// mesh's triangles are hit from both sides.
    pub fn cast(&self, ray: &Ray) -> Option<Hit> {
        match &self.geometry {
            Geometry::Convex(shape, place) => {
                ray.convex_hit(self.id, &to_pose(&self.transform.then(place)), &**shape)
            }
            Geometry::Triangles(mesh) => {
                let inverse = self.transform.inverse();
                let origin = inverse.point(ray.origin - ray.direction * END_METRES) / self.scale;
                let direction = inverse.rotation * ray.direction / self.scale;
                let (steps, corners) = mesh.cast(origin, direction, ray.reach() + END_METRES)?;
                let [a, b, c] = corners.map(|corner| corner * self.scale);
                let normal = self.transform.rotation * (b - a).cross(c - a).normalize_or_zero();
                let facing = -normal.dot(ray.direction).signum();
                ray.hit(Some(self.id), steps - END_METRES, normal * facing)
            }
            Geometry::Waiting | Geometry::Missing => None,
        }
    }

    /// Whether a ray that has hit it can go on to hit it again.
    pub(crate) fn is_concave(&self) -> bool {
        matches!(self.geometry, Geometry::Triangles(_))
    }

    pub(crate) fn place(&mut self, transform: Transform) {
        self.transform = transform;
        self.bounds = self.own_bounds.transformed(&transform);
    }
}
