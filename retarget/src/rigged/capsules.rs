//! Measures a model, and fits capsules to its mesh.

use glam::Vec3;
use whipcord_motion::Skeleton;
use whipcord_motion::rig::NodeCapsule;

use super::Rigged;
use crate::file::Surfaces;

/// The largest this many are kept, which leaves out fingers and the like.
const MOST_CAPSULES: usize = 24;

impl Rigged {
    pub(super) fn measure(&mut self, surfaces: &Surfaces, skeleton: &Skeleton) {
        let count = self.spec.nodes.len();
        let points = |node: usize| {
            surfaces
                .points(self.subtree.members[node])
                .iter()
                .map(|point| point.as_vec3())
        };
        let on_mesh = (0..count).flat_map(|node| points(node).map(move |point| (node, point)));
        let mut heights: Vec<f32> = on_mesh
            .map(|(node, point)| self.bound[node].transform_point3(point).z)
            .collect();
        let has_mesh = !heights.is_empty();
        if !has_mesh {
            heights.extend(self.bound.iter().map(|place| place.translation.z));
        }
        let (low, high) = heights.iter().fold((f32::MAX, f32::MIN), |(low, high), z| {
            (low.min(*z), high.max(*z))
        });
        let height = Some(high - low)
            .filter(|height| *height > 1e-6)
            .unwrap_or(1.0);

        let is_skinned = (0..count).any(|node| self.is_joint(node));
        let fit = |node: usize| {
            // A compressed mesh can't be read, so its bones are given a likely thickness.
            let bones =
                self.spec.nodes.iter().enumerate().filter(|(child, own)| {
                    own.parent == Some(node as u16) && self.is_joint(*child)
                });
            let ends = bones
                .flat_map(|(_, child)| [Vec3::ZERO, child.rest.0[0].truncate()])
                .filter(|_| self.is_joint(node));
            let is_carrier = self.is_joint(node)
                || !is_skinned && self.model.nodes.0[self.subtree.members[node]].has_mesh;
            let points: Vec<Vec3> = if has_mesh {
                points(node).filter(|_| is_carrier).collect()
            } else {
                ends.collect()
            };
            let axes = self.bound[node].matrix3;
            let scale = Vec3::new(
                axes.x_axis.length(),
                axes.y_axis.length(),
                axes.z_axis.length(),
            );
            capsule_around(
                node,
                &points,
                scale,
                if has_mesh { 0.005 } else { 0.05 } * height,
            )
        };
        let mut capsules: Vec<(f32, NodeCapsule)> = (0..count).filter_map(fit).collect();
        capsules.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.spec.capsules = capsules
            .into_iter()
            .take(MOST_CAPSULES)
            .map(|(_, capsule)| capsule)
            .collect();
        self.spec.height = height;

        let ankle = skeleton
            .find("RightFoot")
            .and_then(|foot| self.node_of(foot));
        let ankle = ankle.map(|binding| self.bound[usize::from(binding.node)].translation.z);
        // A model that doesn't rest on the floor relies on its clips to put it there.
        let floor = if low.abs() < 0.1 * height && !has_mesh {
            0.0
        } else {
            low
        };
        self.spec.ankle_height = ankle.map_or(0.0, |ankle| (ankle - floor).max(0.0));
    }
}

/// The capsule along the longest side of the box around some points, with a measure of its volume.
fn capsule_around(
    node: usize,
    points: &[Vec3],
    scale: Vec3,
    least_radius: f32,
) -> Option<(f32, NodeCapsule)> {
    let (low, high) = (
        points.iter().copied().reduce(Vec3::min)?,
        points.iter().copied().reduce(Vec3::max)?,
    );
    let size = (high - low) * scale;
    let (axis, length) = (size.max_position(), size.max_element());
    let radius = ((size.element_sum() - length) / 4.0).max(least_radius);
    let half = Vec3::AXES[axis] * (length / 2.0 - 0.8 * radius).max(0.0) / scale;
    let capsule = NodeCapsule {
        node: node as u16,
        ends: [low.midpoint(high) - half, low.midpoint(high) + half],
        radius,
    };
    (half.is_finite() && length > 0.0).then_some((radius * radius * length, capsule))
}
