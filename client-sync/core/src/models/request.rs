//! Reading one model's file, which is the slow part and can be done on any thread.

use std::io::{self, Read};
use std::sync::Arc;

use whipcord_entities::MeshFile;
use whipcord_motion::cloth::ClothMesh;
use whipcord_physics::Mesh;
use whipcord_retarget::{Geometry, Purpose};

/// A streamed model whose triangles a session needs, for a collider or for cloth.
#[derive(Clone, Debug)]
pub struct ModelRequest {
    pub(super) file: MeshFile,
    pub(super) purpose: Purpose,
    /// How many times the files had been fetched when it was taken.
    pub(super) downloads: u64,
}

/// The answer to a [`ModelRequest`]. Its clones share the triangles, so one can serve many sessions.
#[derive(Clone, Debug)]
pub struct LoadedModel {
    pub(super) shape: Option<Shape>,
    /// Reads on from the file's name. A file that is not the server's has both this and a shape.
    pub(super) problem: Option<String>,
}

#[derive(Clone, Debug)]
pub(super) enum Shape {
    Collider(Arc<Mesh>),
    Cloth(Arc<ClothMesh>),
}

impl ModelRequest {
    /// The model's resource and path.
    pub fn file(&self) -> &MeshFile {
        &self.file
    }

    /// Whether one [`LoadedModel`] answers both.
    pub fn is_like(&self, other: &Self) -> bool {
        self.purpose == other.purpose && self.file == other.file
    }

    /// Reads the model, which takes a good part of a second for a level. `open` gives the size and
    /// the content of the resource's file at a path, in any letter case.
    pub fn load<R: Read>(&self, open: impl FnMut(&str) -> io::Result<(u64, R)>) -> LoadedModel {
        let geometry = Geometry::read_part(&self.file.path, self.purpose, &self.file.part, open);
        let geometry = geometry.map_err(|error| error.to_string());
        (geometry.and_then(|geometry| self.build(geometry))).unwrap_or_else(LoadedModel::failed)
    }

    fn build(&self, geometry: Geometry) -> Result<LoadedModel, String> {
        let is_other = geometry.version() != self.file.version;
        let shape = if self.purpose == Purpose::Cloth {
            let mesh = ClothMesh::new(&geometry.vertices, &geometry.triangles);
            Shape::Cloth(mesh.map_err(|error| error.to_string())?.into())
        } else {
            let mesh = Mesh::new(geometry.vertices, geometry.triangles);
            Shape::Collider(mesh.map_err(|error| error.to_string())?.into())
        };
        Ok(LoadedModel {
            shape: Some(shape),
            problem: is_other.then(|| "differs from the server's".into()),
        })
    }
}

impl LoadedModel {
    pub(super) fn failed(problem: String) -> Self {
        Self {
            shape: None,
            problem: Some(problem),
        }
    }

    /// Whether it has the triangles that the server has.
    pub fn is_sound(&self) -> bool {
        self.problem.is_none()
    }
}
