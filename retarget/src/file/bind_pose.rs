//! Recovers the pose that a model's skins were bound in, whatever pose the file was saved in.
//!
//! The inverse bind matrices give each joint's transform in the mesh's own space. A file doesn't
//! say how that space lies in its world, and exporters differ, so that is inferred.

use std::collections::{HashMap, HashSet};

use glam::{DAffine3, DVec3};

use super::accessors::Accessors;
use super::{Model, Nodes};
use crate::error::Result;

/// Scales within this fraction of each other are the same.
const SCALE_TOLERANCE: f64 = 0.02;

/// A skin's joints, each with its transform in the mesh's space.
struct BindPose<'a> {
    nodes: &'a Nodes,
    joints: Vec<(usize, DAffine3)>,
}

impl Model {
    /// Returns the nodes with the bind pose as their rest. Where no skin gives one, a node rests as
    /// it was saved.
    pub(crate) fn bind_pose(&self) -> Result<Nodes> {
        let skinned = self.document.nodes.iter().enumerate().rev();
        let meshes: HashMap<usize, usize> = skinned
            .filter_map(|(index, node)| Some((node.skin? as usize, index)))
            .collect();
        let mut accessors = Accessors::new(self);
        let mut rests: HashMap<usize, DAffine3> = HashMap::new();
        for (index, skin) in self.document.skins_by_size() {
            let pose = BindPose::new(&self.nodes, &skin.joints, &accessors.inverse_binds(skin)?);
            // Skins that share a joint must agree about where it is.
            let shared = pose
                .joints
                .iter()
                .find_map(|(joint, bind)| Some(*rests.get(joint)? * bind.inverse()));
            if let Some(to_world) = shared.or_else(|| pose.placement(meshes.get(&index).copied())) {
                for &(joint, bind) in &pose.joints {
                    rests.entry(joint).or_insert(to_world * bind);
                }
            }
        }
        Ok(self.nodes.resting_at(&rests))
    }
}

impl<'a> BindPose<'a> {
    fn new(nodes: &'a Nodes, joints: &[u32], inverses: &[DAffine3]) -> Self {
        let mut joints: Vec<(usize, DAffine3)> = joints
            .iter()
            .zip(inverses)
            .map(|(&joint, inverse)| (joint as usize, inverse.inverse()))
            .filter(|(_, bind)| bind.is_finite())
            .collect();
        // Exporters write the identity for a joint that no vertex follows. It is a true bind
        // matrix only if the joint's child is bound at its own offset from the origin.
        let is_at_offset = |(joint, bind): &&(usize, DAffine3)| {
            let offset = nodes.0[*joint].local.translation;
            bind.translation.distance(offset) < offset.length() * SCALE_TOLERANCE
        };
        let at_origin: HashSet<usize> = joints
            .iter()
            .filter(is_at_offset)
            .filter_map(|&(joint, _)| nodes.0[joint].parent)
            .collect();
        joints.retain(|(joint, bind)| *bind != DAffine3::IDENTITY || at_origin.contains(joint));
        Self { nodes, joints }
    }

    /// Returns the transform from the mesh's space to the world. Exporters use the world itself, the
    /// mesh's node or the armature, so this takes whichever brings the joints nearest to where they
    /// were saved.
    fn placement(&self, mesh: Option<usize>) -> Option<DAffine3> {
        let nodes = self.nodes;
        let &(root, bind) = self
            .joints
            .iter()
            .min_by_key(|(joint, _)| nodes.0[*joint].depth)?;
        let as_saved = nodes.0[root].rest * bind.inverse();
        let scale = self.scale().unwrap_or_else(|| size(&as_saved));
        let rated = |frame: DAffine3| {
            let ratio = scale / size(&frame);
            let is_rescaled = (ratio - 1.0).abs() > SCALE_TOLERANCE;
            let mut to_world = frame;
            if is_rescaled {
                // A quantised mesh has a scale and an origin of its own.
                to_world.matrix3 *= ratio;
                to_world.translation += nodes.place(root) - (to_world * bind).translation;
            }
            let misses = self.places(&to_world).zip(&self.joints);
            let miss: f64 = misses
                .map(|(place, (joint, _))| place.distance_squared(nodes.place(*joint)))
                .sum();
            (is_rescaled, miss, to_world)
        };
        let frames = mesh.into_iter().chain(nodes.ancestors(root));
        let nearest = std::iter::once(DAffine3::IDENTITY)
            .chain(frames.map(|node| nodes.0[node].rest))
            .filter(|frame| frame.matrix3.determinant() * as_saved.matrix3.determinant() > 0.0)
            .map(rated)
            .min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)))
            .map(|(.., to_world)| to_world);
        // The mesh's space may be one that no node has.
        let nearest = nearest.filter(|nearest| self.stands(nearest) || !self.stands(&as_saved));
        Some(nearest.unwrap_or(as_saved)).filter(DAffine3::is_finite)
    }

    /// How many times longer a typical bone is in the world than in the mesh's space.
    fn scale(&self) -> Option<f64> {
        let binds: HashMap<usize, DAffine3> = self.joints.iter().copied().collect();
        let ratio = |&(joint, bind): &(usize, DAffine3)| {
            let parent = self.nodes.0[joint].parent?;
            let bound = bind.translation.distance(binds.get(&parent)?.translation);
            let saved = self.nodes.place(joint).distance(self.nodes.place(parent));
            Some(saved / bound).filter(|ratio| ratio.is_normal())
        };
        let mut ratios: Vec<f64> = self.joints.iter().filter_map(ratio).collect();
        ratios.sort_by(f64::total_cmp);
        ratios.get(ratios.len() / 2).copied()
    }

    fn places(&self, to_world: &DAffine3) -> impl Iterator<Item = DVec3> {
        let binds = self.joints.iter();
        binds.map(|(_, bind)| to_world.transform_point3(bind.translation))
    }

    /// Whether the joints are upright, and the lowest is near the floor.
    fn stands(&self, to_world: &DAffine3) -> bool {
        let low = self.places(to_world).fold(DVec3::MAX, DVec3::min);
        let extent = self.places(to_world).fold(DVec3::MIN, DVec3::max) - low;
        extent.y > extent.max_element() * 0.5 && low.y.abs() < extent.y * 0.15
    }
}

fn size(frame: &DAffine3) -> f64 {
    frame.matrix3.determinant().abs().cbrt()
}
