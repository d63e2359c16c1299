//! Keeps our body as far from the floor as the model's is.
//!
//! The hips' height alone can't do that. A short, stout figure that lies on the floor has its hips
//! at half their standing height, and ours would float there.

use glam::{DAffine3, DQuat, DVec3};
use whipcord_motion::Skeleton;

use crate::file::{Nodes, Subtree, Surfaces};
use crate::matching::Pairs;

/// The file's own floor counts if the lowest joint of the feet rests between these heights.
const FEET_ABOVE_FLOOR: std::ops::Range<f64> = -0.02..0.35;
/// A gap under this many metres is left as it is.
const GAP_TOLERANCE: f64 = 0.005;
/// How far one of our joints may sink before the body is raised.
const SINK_TOLERANCE: f64 = 0.04;
/// While the model's trunk is nearer to the floor than this, ours is raised less, so that a sitting
/// body isn't propped up on its longer legs.
const SEATED_BELOW: f64 = 0.2;

/// One of our joints, as a ball.
struct Ball {
    joint: usize,
    radius: f64,
    is_paired: bool,
}

/// One of the model's joints, as a ball, with the points of the mesh that it carries.
struct Part {
    /// An index into the subtree.
    node: usize,
    radius: f64,
    points: Vec<DVec3>,
    is_trunk: bool,
}

impl Part {
    fn lowest(&self, posed: &DAffine3) -> f64 {
        let heights = self
            .points
            .iter()
            .map(|&point| posed.transform_point3(point).z);
        heights.fold(posed.translation.z - self.radius, f64::min)
    }
}

/// Heights are in metres, with the model scaled to our legs.
pub(crate) struct Floor {
    height: f64,
    ours: Vec<Ball>,
    theirs: Vec<Part>,
}

impl Floor {
    /// Returns `None` unless the hips and a foot are paired.
    pub fn new(
        (nodes, surfaces): (&Nodes, &Surfaces),
        pairs: &Pairs,
        skeleton: &Skeleton,
        subtree: &Subtree,
        to_body: &DAffine3,
    ) -> Option<Self> {
        let joints = skeleton.joints();
        let hips = skeleton
            .find("Hips")
            .filter(|_| pairs.contains_key("Hips"))?;
        let node = |joint: usize| pairs.get(&joints[joint].name).copied();
        let rest = |node: usize| *to_body * nodes.0[node].rest;
        let is_foot = |joint: usize| {
            ["Foot", "ToeBase"]
                .iter()
                .any(|end| joints[joint].name.ends_with(end))
        };
        let body = || (0..joints.len()).filter(|&joint| skeleton.is_under(joint, hips));
        let (sole, our_sole) = body()
            .filter(|&joint| is_foot(joint))
            .filter_map(|joint| {
                Some((
                    rest(node(joint)?).translation.z,
                    joints[joint].rest.position.z,
                ))
            })
            .min_by(|a, b| a.0.total_cmp(&b.0))?;
        let height = if FEET_ABOVE_FLOOR.contains(&sole) {
            0.0
        } else {
            sole - our_sole
        };

        let ball = |joint: usize| {
            let limbs = skeleton
                .limbs()
                .iter()
                .filter(|limb| limb.from == joint || limb.to == joint);
            let capsule = limbs.map(|limb| limb.radius).fold(0.0, f64::max);
            Ball {
                joint,
                radius: if is_foot(joint) {
                    joints[joint].rest.position.z
                } else {
                    capsule
                },
                is_paired: node(joint).is_some(),
            }
        };
        let ours: Vec<Ball> = body().map(ball).collect();
        let part = |ball: &Ball| {
            let node = node(ball.joint)?;
            let mut part = Part {
                node: subtree.find(node)?,
                radius: if is_foot(ball.joint) {
                    rest(node).translation.z - height
                } else {
                    ball.radius
                },
                points: surfaces.points(node).to_vec(),
                is_trunk: ball.joint == hips || joints[ball.joint].name.starts_with("Spine"),
            };
            // What reaches well under the floor at rest is not the body's surface.
            if part.lowest(&rest(node)) < height - FEET_ABOVE_FLOOR.end {
                part.points.clear();
            }
            Some(part)
        };
        let theirs = ours.iter().filter_map(part).collect();
        Some(Self {
            height,
            ours,
            theirs,
        })
    }

    /// Returns what to add to `lift`, given the model's pose and our joints' rotations in the body's
    /// frame.
    pub fn correction(
        &self,
        posed: &[DAffine3],
        skeleton: &Skeleton,
        rotations: &[DQuat],
        lift: f64,
    ) -> f64 {
        let (mut surface, mut centre, mut trunk) = (f64::MAX, f64::MAX, f64::MAX);
        for part in &self.theirs {
            let lowest = part.lowest(&posed[part.node]) - self.height;
            surface = surface.min(lowest);
            centre = centre.min(posed[part.node].translation.z - self.height);
            if part.is_trunk {
                trunk = trunk.min(lowest);
            }
        }
        // A mesh that dips into the floor only touches it, but a swimmer's joints are under it too.
        let wanted = surface.max(centre.min(0.0));

        let mut places: Vec<DVec3> = Vec::with_capacity(rotations.len());
        for joint in skeleton.joints() {
            let offset = joint.local.position;
            places.push(
                joint
                    .parent
                    .map_or(offset, |parent| places[parent] + rotations[parent] * offset),
            );
        }
        let (mut gap, mut depth) = (f64::MAX, f64::MIN);
        for ball in &self.ours {
            let above = places[ball.joint].z + lift - wanted;
            gap = gap.min(above - ball.radius);
            if ball.is_paired {
                depth = depth.max(-above);
            }
        }
        let raised = (depth - SINK_TOLERANCE).max(0.0) * (trunk / SEATED_BELOW).clamp(0.0, 1.0);
        raised - (gap - GAP_TOLERANCE).max(0.0)
    }
}
