//! The shapes that make entities solid.

use glam::DVec3;
use whipcord_motion::Bounds;

use crate::ranges;
use crate::text::{is_label, is_relative_path};

/// A shape that needs no file. It fills a box that stands on the entity's position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Primitive {
    /// The whole box.
    Box,
    /// A ball, or an ellipsoid in a box that is not a cube.
    Sphere,
    /// An upright cylinder.
    Cylinder,
    /// An upright capsule, as wide as the box's shortest side.
    Capsule,
    /// A wedge that rises toward +y.
    Ramp,
}

impl Primitive {
    /// The models that are built in, and their shapes.
    pub const MODELS: &[(&str, Self)] = &[
        ("shape:box", Self::Box),
        ("shape:sphere", Self::Sphere),
        ("shape:cylinder", Self::Cylinder),
        ("shape:ramp", Self::Ramp),
    ];

    /// The shape of a built-in model, such as `shape:box`.
    pub fn of_model(model: &str) -> Option<Self> {
        let mut models = Self::MODELS.iter();
        let found = models.find(|(name, _)| name.eq_ignore_ascii_case(model));
        found.map(|&(_, shape)| shape)
    }
}

/// A streamed glTF file. Each side reads the triangles from its own copy.
#[derive(Clone, Debug, PartialEq)]
pub struct MeshFile {
    /// The resource that streams it.
    pub resource: String,
    /// Its path within that resource.
    pub path: String,
    /// Differs whenever its triangles do.
    pub version: u64,
    /// The box around its triangles, in the model's own frame.
    pub bounds: Bounds,
    /// Which of the file's triangles it has.
    pub part: MeshPart,
}

/// The meshes under one of a file's nodes. The default is all of them.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MeshPart {
    /// `None` is the whole scene.
    pub node: Option<u32>,
    /// The nodes whose meshes, and whose descendants' meshes, are left out. `node` itself never is.
    pub except: Vec<u32>,
}

impl MeshFile {
    /// Whether clients would accept it.
    pub fn is_valid(&self) -> bool {
        let is_near = |corner| ranges::COLLIDER_COORDINATE.contains_all(corner);
        is_label(&self.resource)
            && is_relative_path(&self.path)
            && self.part.except.len() <= ranges::MAX_MOVING_PARTS
            && is_near(self.bounds.min)
            && is_near(self.bounds.max)
    }
}

/// Invisible triangles that stop characters and rigid props from either side, but no ray or rope.
#[derive(Clone, Debug, PartialEq)]
pub struct Walls {
    /// In the entity's own frame.
    pub vertices: Vec<DVec3>,
    /// Indices into the vertices.
    pub triangles: Vec<[u32; 3]>,
}

/// An entity's shape, before its scale is applied.
#[derive(Clone, Debug, PartialEq)]
pub enum Collider {
    /// A simple shape, and the size of the box that it fills.
    Primitive(Primitive, DVec3),
    /// A file's triangles or, if the entity is rigid, their convex hull.
    Mesh(MeshFile),
    /// An area's boundary.
    Walls(Walls),
}

impl Collider {
    /// The box around it, in the entity's own frame.
    pub fn bounds(&self) -> Bounds {
        match self {
            Self::Primitive(_, size) => {
                let half = size.truncate() / 2.0;
                Bounds::around([(-half).extend(0.0), half.extend(size.z)])
            }
            Self::Mesh(file) => file.bounds,
            Self::Walls(walls) => Bounds::around(walls.vertices.iter().copied()),
        }
    }

    pub(crate) fn is_valid(&self) -> bool {
        let is_near = |point: &DVec3| ranges::COLLIDER_COORDINATE.contains_all(*point);
        match self {
            Self::Primitive(_, size) => ranges::COLLIDER_SIZE.contains_all(*size),
            Self::Mesh(file) => file.is_valid(),
            Self::Walls(Walls {
                vertices,
                triangles,
            }) => {
                let mut corners = triangles.iter().flatten();
                ranges::WALL_ITEMS.contains(&vertices.len())
                    && ranges::WALL_ITEMS.contains(&triangles.len())
                    && vertices.iter().all(is_near)
                    && corners.all(|&corner| (corner as usize) < vertices.len())
            }
        }
    }
}
