//! A model's collision triangles.

use std::f64::consts::PI;
use std::fmt;
use std::sync::OnceLock;

use glam::DVec3;
use parry3d_f64::math::Vector;
use parry3d_f64::partitioning::BvhNode;
use parry3d_f64::shape::{SharedShape, TriMesh, TriMeshFlags};
use parry3d_f64::transformation::try_convex_hull;
use whipcord_entities::ranges;
use whipcord_motion::Bounds;

use crate::convert::{from_aabb, from_vector, to_aabb, to_vector};
use crate::ray::{END_METRES, steps_to_triangle};

/// A hull has no more corners than this, because each one slows every contact.
const HULL_CORNERS: usize = 256;
/// A hull that is thinner than this share of its size counts as flat.
const LEAST_THICKNESS: f64 = 1e-5;

/// Why triangles can't be a collider. Each message continues a sentence that names the model.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each has its message")]
pub enum MeshError {
    #[error("has no triangles")]
    NoTriangles,
    #[error("has {0} triangles, and a collider may have at most {most}", most = ranges::MESH_TRIANGLES)]
    TooManyTriangles(usize),
    #[error("has a triangle with a corner that is not among its vertices")]
    MissingVertex,
    #[error("has a vertex that is not a finite number")]
    NotFinite,
    #[error("has a vertex more than {} m from its origin", ranges::COLLIDER_COORDINATE.max)]
    TooLarge,
    #[error("is flat, so its convex hull has no volume")]
    Flat,
}

type Hull = (Vec<Vector>, Vec<[u32; 3]>);

/// Triangles with a tree for searching them. Every prop of the model shares one, at any scale.
pub struct Mesh {
    shape: SharedShape,
    hull: OnceLock<Option<Hull>>,
}

impl fmt::Debug for Mesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Mesh({} triangles)", self.triangles().len())
    }
}

impl Mesh {
    /// Checks the triangles, drops those with no area, and builds the tree. For a whole level this
    /// takes too long for a tick or a frame.
    pub fn new(vertices: Vec<DVec3>, triangles: Vec<[u32; 3]>) -> Result<Self, MeshError> {
        Self::with_flags(vertices, triangles, TriMeshFlags::empty())
    }

    /// Like [`new`](Self::new), but slower: it also finds the edges within flat surfaces, so that
    /// rigid bodies slide over them without a bump.
    pub fn for_dynamics(vertices: Vec<DVec3>, triangles: Vec<[u32; 3]>) -> Result<Self, MeshError> {
        let flags = TriMeshFlags::FIX_INTERNAL_EDGES_TWO_SIDED;
        Self::with_flags(vertices, triangles, flags)
    }

    fn with_flags(
        vertices: Vec<DVec3>,
        mut triangles: Vec<[u32; 3]>,
        flags: TriMeshFlags,
    ) -> Result<Self, MeshError> {
        if triangles.len() > ranges::MESH_TRIANGLES {
            return Err(MeshError::TooManyTriangles(triangles.len()));
        }
        for &corner in triangles.iter().flatten() {
            let vertex = vertices
                .get(corner as usize)
                .ok_or(MeshError::MissingVertex)?;
            if !vertex.is_finite() {
                return Err(MeshError::NotFinite);
            }
            if !ranges::COLLIDER_COORDINATE.contains_all(*vertex) {
                return Err(MeshError::TooLarge);
            }
        }
        triangles.retain(|corners| {
            let [a, b, c] = corners.map(|corner| vertices[corner as usize]);
            (b - a).cross(c - a).try_normalize().is_some()
        });
        let vertices = vertices.into_iter().map(to_vector).collect();
        let mesh =
            TriMesh::with_flags(vertices, triangles, flags).map_err(|_| MeshError::NoTriangles)?;
        Ok(Self {
            shape: SharedShape::new(mesh),
            hull: OnceLock::new(),
        })
    }

    /// The box around its triangles.
    pub fn bounds(&self) -> Bounds {
        from_aabb(&self.mesh().local_aabb())
    }

    /// The points that [`triangles`](Self::triangles) index.
    pub fn vertices(&self) -> impl ExactSizeIterator<Item = DVec3> {
        self.mesh().vertices().iter().copied().map(from_vector)
    }

    /// Each triangle's corners.
    pub fn triangles(&self) -> &[[u32; 3]] {
        self.mesh().indices()
    }

    /// Its convex hull at a scale, which is a rigid prop's shape.
    pub fn hull(&self, scale: DVec3) -> Result<SharedShape, MeshError> {
        let hull = self.hull.get_or_init(|| self.find_hull());
        let (corners, faces) = hull.as_ref().ok_or(MeshError::Flat)?;
        // parry's own scaling gives wrong normals unless the scale is uniform.
        let corners = corners.iter().map(|&corner| corner * to_vector(scale));
        SharedShape::convex_mesh(corners.collect(), faces).ok_or(MeshError::Flat)
    }

    fn find_hull(&self) -> Option<Hull> {
        let mut used = self.triangles().concat();
        used.sort_unstable();
        used.dedup();
        let vertices = self.mesh().vertices();
        let mut points: Vec<Vector> = used.iter().map(|&at| vertices[at as usize]).collect();
        if points.len() > HULL_CORNERS {
            let furthest = |direction: Vector| {
                let further =
                    |a: &Vector, b: &Vector| a.dot(direction).total_cmp(&b.dot(direction));
                points.iter().copied().max_by(further)
            };
            points = directions().filter_map(furthest).collect();
        }
        let (corners, faces) = try_convex_hull(&points).ok()?;

        let first = *corners.first()?;
        let six_volumes = faces.iter().map(|face| {
            let [a, b, c] = face.map(|corner| corners[corner as usize] - first);
            a.dot(b.cross(c))
        });
        let size = self.mesh().local_aabb().extents().max_element();
        let least = size.powi(3) * LEAST_THICKNESS * LEAST_THICKNESS;
        (six_volumes.sum::<f64>() / 6.0 > least).then_some((corners, faces))
    }

    /// Its triangles as one shape. At any scale but 1 this copies them.
    pub(crate) fn shape(&self, scale: DVec3) -> SharedShape {
        if scale == DVec3::ONE {
            return self.shape.clone();
        }
        SharedShape::new(self.mesh().clone().scaled(to_vector(scale)))
    }

    /// Visits the triangles whose boxes overlap this one.
    pub(crate) fn near(&self, bounds: &Bounds, mut visit: impl FnMut([DVec3; 3])) {
        for index in self.mesh().bvh().intersect_aabb(&to_aabb(bounds)) {
            visit(self.triangle(index));
        }
    }

    /// The first triangle within `most` times `direction` of `origin`, and how many times it is.
    pub(crate) fn cast(
        &self,
        origin: DVec3,
        direction: DVec3,
        most: f64,
    ) -> Option<(f64, [DVec3; 3])> {
        // parry's own test of a box divides anew for each one. A direction of 0 must give no NaN.
        let inverse = direction
            .recip()
            .clamp(DVec3::splat(-1e200), DVec3::splat(1e200));
        let to_box = |node: &BvhNode, best: f64| {
            let low = (from_vector(node.mins()) - END_METRES - origin) * inverse;
            let high = (from_vector(node.maxs()) + END_METRES - origin) * inverse;
            let entry = low.min(high).max_element().max(0.0);
            let exit = low.max(high).min_element().min(best);
            if entry <= exit { entry } else { f64::MAX }
        };
        let steps = |index, _| steps_to_triangle(origin, direction, self.triangle(index));
        let (index, steps) = self.mesh().bvh().find_best(most, to_box, steps)?;
        Some((steps, self.triangle(index)))
    }

    fn triangle(&self, index: u32) -> [DVec3; 3] {
        let triangle = self.mesh().triangle(index);
        [triangle.a, triangle.b, triangle.c].map(from_vector)
    }

    fn mesh(&self) -> &TriMesh {
        self.shape.as_trimesh().expect("it was made as a mesh")
    }
}

/// The axes, and further directions that are spread evenly along a spiral.
fn directions() -> impl Iterator<Item = Vector> {
    let count = HULL_CORNERS - 6;
    let spiral = (0..count).map(move |index| {
        let z = 1.0 - (2 * index + 1) as f64 / count as f64;
        let (sin, cos) = (index as f64 * PI * (3.0 - 5f64.sqrt())).sin_cos();
        let radius = (1.0 - z * z).sqrt();
        Vector::new(radius * cos, radius * sin, z)
    });
    let axes = Vector::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    axes.chain(spiral)
}
