//! A mesh on its way to a client's scripts.

use glam::DVec3;
use serde::{Deserialize, Serialize};

/// Vertices and triangles as little-endian bytes, which cross the pipe without being parsed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Triangles {
    #[serde(with = "serde_bytes")]
    vertices: Vec<u8>,
    #[serde(with = "serde_bytes")]
    corners: Vec<u8>,
}

impl Triangles {
    /// Packs a mesh.
    pub fn new(vertices: impl Iterator<Item = DVec3>, triangles: &[[u32; 3]]) -> Self {
        let parts = vertices.flat_map(|vertex| vertex.to_array());
        let corners = triangles.iter().flatten();
        Self {
            vertices: parts.flat_map(f64::to_le_bytes).collect(),
            corners: corners.flat_map(|corner| corner.to_le_bytes()).collect(),
        }
    }

    /// The vertices, and each triangle's indices into them.
    pub fn unpack(&self) -> (Vec<DVec3>, Vec<[u32; 3]>) {
        let vertices = self.vertices.as_chunks().0.as_chunks().0.iter();
        let triangles = self.corners.as_chunks().0.as_chunks().0.iter();
        (
            vertices
                .map(|parts| DVec3::from_array(parts.map(f64::from_le_bytes)))
                .collect(),
            triangles
                .map(|corners| corners.map(u32::from_le_bytes))
                .collect(),
        )
    }
}
