//! One primitive of a mesh as triangles, in the pose that the file stores.

use std::rc::Rc;

use glam::{DAffine3, DVec3, Vec3};

use super::accessors::Accessors;
use super::document::{Document, Primitive, Shape};
use super::geometry::{Geometry, GeometryError};
use crate::error::{Error, malformed};

const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;
/// The most morph targets that may shape one mesh at rest.
const MOST_MORPHS: usize = 64;
const UNUSED: u32 = u32::MAX;

/// How many triangles a primitive claims to have. Points and lines have none.
pub(super) fn triangle_count(document: &Document, primitive: &Primitive) -> u64 {
    let positions = primitive.attributes.position;
    let corners = positions.and(primitive.indices.or(positions));
    // An accessor that doesn't exist is reported when it is read.
    let count = |index: usize| document.accessors.get(index).map_or(3, |found| found.count);
    match (primitive.mode.unwrap_or(TRIANGLES), corners.map(count)) {
        (TRIANGLES, Some(count)) => count / 3,
        (STRIP | FAN, Some(count)) => count.saturating_sub(2),
        _ => 0,
    }
}

/// What shapes a node's mesh, apart from the node's transform.
pub(super) struct Pose<'a> {
    pub morph_weights: &'a [f32],
    /// For a skinned mesh, each joint's transform from the bind pose to the file's world.
    pub joints: Option<&'a [DAffine3]>,
}

/// Reads primitives, keeping only the vertices that their triangles use.
pub(super) struct Primitives<'a> {
    pub accessors: Accessors<'a>,
    document: &'a Document,
    /// For each of an accessor's vertices, its index among those that are kept.
    kept_as: Vec<u32>,
}

impl<'a> Primitives<'a> {
    pub fn new(model: &'a super::Model) -> Self {
        Self {
            accessors: Accessors::for_meshes(model),
            document: &model.document,
            kept_as: Vec::new(),
        }
    }

    pub fn read(&mut self, primitive: &Primitive, pose: &Pose) -> Result<Geometry, GeometryError> {
        let Some(position) = primitive.attributes.position else {
            return Ok(Geometry::default());
        };
        let is_stored = |index: usize| {
            let accessor = self.document.accessors.get(index);
            accessor.is_none_or(|accessor| accessor.buffer_view.is_some())
        };
        let mut extensions = primitive.extensions.keys();
        if let Some(name) = extensions.find(|name| name.contains("compression"))
            && !(is_stored(position) && primitive.indices.is_none_or(is_stored))
        {
            return Err(GeometryError::Compressed(whipcord_entities::text::quote(
                name,
            )));
        }
        let positions = self.accessors.attribute(position, Shape::Vec3)?;
        let (used, triangles) = self.triangles(primitive, positions.len() / 3)?;
        let vector = |numbers: &[f32], at: usize| Vec3::from_slice(&numbers[3 * at..]).as_dvec3();
        let mut vertices: Vec<DVec3> = used.iter().map(|&at| vector(&positions, at)).collect();

        let morphs = primitive.targets.iter().zip(pose.morph_weights);
        let morphs = morphs.filter_map(|(target, &weight)| Some((target.position?, weight)));
        for (count, (target, weight)) in morphs.filter(|morph| morph.1 != 0.0).enumerate() {
            if count == MOST_MORPHS {
                let text = format!("over {MOST_MORPHS} morph targets shape one of its meshes");
                return Err(Error::TooLarge(text).into());
            }
            let shifts = self.matching(target, Shape::Vec3, positions.len())?;
            for (vertex, &at) in vertices.iter_mut().zip(&used) {
                *vertex += vector(&shifts, at) * f64::from(weight);
            }
        }

        let skinning = (primitive.attributes.joints_0).zip(primitive.attributes.weights_0);
        if let Some((joints, (indices, weights))) = pose.joints.zip(skinning) {
            let length = positions.len() / 3 * 4;
            let indices = self.matching(indices, Shape::Vec4, length)?;
            let weights = self.matching(weights, Shape::Vec4, length)?;
            for (vertex, &at) in vertices.iter_mut().zip(&used) {
                let (mut sum, mut total) = (DVec3::ZERO, 0.0);
                for slot in (4 * at..4 * at + 4).filter(|&slot| weights[slot] > 0.0) {
                    let joint = joints.get(indices[slot] as usize);
                    let joint = joint.ok_or_else(|| malformed("a vertex has a stray joint"))?;
                    sum += joint.transform_point3(*vertex) * f64::from(weights[slot]);
                    total += f64::from(weights[slot]);
                }
                *vertex = if total > 0.0 { sum / total } else { *vertex };
            }
        }
        Ok(Geometry {
            vertices,
            triangles,
        })
    }

    /// Reads an attribute that must have this many numbers.
    pub fn matching(
        &mut self,
        index: usize,
        shape: Shape,
        length: usize,
    ) -> Result<Rc<[f32]>, Error> {
        let numbers = self.accessors.attribute(index, shape)?;
        if numbers.len() < length {
            return Err(malformed(format!("accessor {index} has too few elements")));
        }
        Ok(numbers)
    }

    /// The vertices that are used, and the triangles as indices into that list.
    fn triangles(
        &mut self,
        primitive: &Primitive,
        vertex_count: usize,
    ) -> Result<(Vec<usize>, Vec<[u32; 3]>), Error> {
        let indices = primitive.indices;
        let indices = indices.map(|index| self.accessors.attribute(index, Shape::Scalar));
        let indices = indices.transpose()?;
        if self.kept_as.len() < vertex_count {
            self.kept_as.resize(vertex_count, UNUSED);
        }
        let count = triangle_count(self.document, primitive) as usize;
        let (mut used, mut triangles) = (Vec::new(), vec![[0; 3]; count]);
        for (at, triangle) in triangles.iter_mut().enumerate() {
            let corners = match primitive.mode {
                Some(STRIP) => [at, at + 1 + at % 2, at + 2 - at % 2],
                Some(FAN) => [at + 1, at + 2, 0],
                _ => [3 * at, 3 * at + 1, 3 * at + 2],
            };
            for (kept, corner) in triangle.iter_mut().zip(corners) {
                let vertex = indices.as_ref().map_or(corner, |all| all[corner] as usize);
                if vertex >= vertex_count {
                    return Err(malformed("a triangle has a corner that is not a vertex"));
                }
                if self.kept_as[vertex] == UNUSED {
                    self.kept_as[vertex] = used.len() as u32;
                    used.push(vertex);
                }
                *kept = self.kept_as[vertex];
            }
        }
        for &vertex in &used {
            self.kept_as[vertex] = UNUSED;
        }
        Ok((used, triangles))
    }
}
