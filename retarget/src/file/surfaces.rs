//! The outermost points of the part of a model's mesh that each node carries.

use std::collections::HashMap;

use glam::{DAffine3, DVec3, Vec3};

use super::Model;
use super::accessors::Accessors;
use super::document::{Attributes, Shape};

/// A model with more vertices than this is treated as having no mesh.
const MOST_VERTICES: usize = 2_000_000;
/// Points are kept for the directions of a cube's faces, edges and corners.
const DIRECTIONS: usize = 27;

/// For each node, the furthest vertex in each direction, in the node's own frame.
#[derive(Default)]
pub(crate) struct Surfaces(HashMap<usize, [DVec3; DIRECTIONS]>);

impl Surfaces {
    /// Clips don't need a mesh, so one that is compressed or damaged just gives no points.
    pub fn of(model: &Model) -> Self {
        Self::read(model).unwrap_or_default()
    }

    pub fn points(&self, node: usize) -> &[DVec3] {
        self.0.get(&node).map_or(&[], |points| points)
    }

    fn read(model: &Model) -> Option<Self> {
        let (document, mut surfaces) = (&model.document, Self::default());
        let (mut accessors, mut vertices) = (Accessors::new(model), 0);
        // On a skinned body, the rigid meshes are things that it holds or wears.
        let is_skinned = document.nodes.iter().any(|node| node.skin.is_some());
        for (index, node) in document.nodes.iter().enumerate() {
            let Some(mesh) = node.mesh.filter(|_| node.skin.is_some() == is_skinned) else {
                continue;
            };
            let skin = node.skin.and_then(|skin| document.skins.get(skin as usize));
            let inverses = skin.map(|skin| accessors.inverse_binds(skin));
            let inverses = inverses.transpose().ok()?.unwrap_or_default();
            vertices += inverses.len();
            for primitive in &document.meshes.get(mesh as usize)?.primitives {
                let Attributes {
                    position,
                    joints_0,
                    weights_0,
                } = primitive.attributes;
                let places = accessors.attribute(position?, Shape::Vec3).ok()?;
                vertices += places.len() / 3;
                if vertices > MOST_VERTICES || document.accessors[position?].buffer_view.is_none() {
                    return None;
                }
                let places = places.as_chunks().0.iter();
                let places = places.map(|&place| Vec3::from_array(place).as_dvec3());
                let Some(skin) = skin else {
                    let (carrier, frame) = rigid_carrier(model, index);
                    for place in places {
                        surfaces.add(index, place);
                        surfaces.add(carrier, frame.transform_point3(place));
                    }
                    continue;
                };
                let joints = accessors.attribute(joints_0?, Shape::Vec4).ok()?;
                let weights = accessors.attribute(weights_0?, Shape::Vec4).ok()?;
                let influences = joints.chunks_exact(4).zip(weights.chunks_exact(4));
                for (place, (joints, weights)) in places.zip(influences) {
                    let heaviest = (0..4).max_by(|&a, &b| weights[a].total_cmp(&weights[b]))?;
                    let joint = joints[heaviest] as usize;
                    let local = inverses.get(joint)?.transform_point3(place);
                    surfaces.add(skin.joints[joint] as usize, local);
                }
            }
        }
        Some(surfaces)
    }

    fn add(&mut self, node: usize, point: DVec3) {
        let furthest = self.0.entry(node).or_insert([point; DIRECTIONS]);
        for (index, own) in furthest.iter_mut().enumerate() {
            let direction = [index % 3, index / 3 % 3, index / 9].map(|step| step as f64 - 1.0);
            if DVec3::from(direction).dot(point - *own) > 0.0 {
                *own = point;
            }
        }
    }
}

/// Returns the node that moves a rigid mesh, and the mesh's transform in that node's frame.
fn rigid_carrier(model: &Model, mesh: usize) -> (usize, DAffine3) {
    let node = &model.nodes.0[mesh];
    match node.parent {
        Some(parent) if !node.is_animated => (parent, node.local.affine()),
        _ => (mesh, DAffine3::IDENTITY),
    }
}
