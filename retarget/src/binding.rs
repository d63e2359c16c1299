//! Aligns our bones with a rig's bones in the rest pose, and then rotates them as the rig moves.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use whipcord_motion::{Skeleton, Transform};

use crate::error::Result;
use crate::file::{Curves, Effect, Nodes, Subtree, Surfaces};
use crate::floor::Floor;
use crate::matching::{Pairs, SIDES};
use crate::sampled::Frame;
use crate::upright::to_body;

const TRUNK: [&str; 9] = [
    "Hips", "Spine", "Spine1", "Spine2", "Spine3", "Spine4", "Neck", "Neck1", "Head",
];
/// The bones that accuracy is measured on.
pub(crate) const LIMBS: [&str; 4] = ["Arm", "ForeArm", "UpLeg", "Leg"];
/// A bone shorter than this many metres has no usable direction.
const SHORTEST_BONE: f64 = 0.005;
/// A trunk bone that rests at a larger angle than this from ours is a pivot or a helper, so we
/// don't align with it.
const MOST_TRUNK_LEAN_DEGREES: f64 = 50.0;
/// An elbow or a knee that is bent this much in the rest pose shows which way it hinges.
const CLEAR_BEND_DEGREES: f64 = 25.0;

/// Binds one of our joints to the node that it follows. Nodes are indices into the subtree.
struct JointBinding {
    node: usize,
    /// From the node's frame to our joint's.
    offset: DMat3,
    /// The node that the bone points at, and the bone's direction in our joint's frame.
    aim: Option<(usize, DVec3)>,
    is_limb: bool,
}

pub(crate) struct Binding {
    pub skeleton: Skeleton,
    pub subtree: Subtree,
    pub to_body: DAffine3,
    bindings: Vec<Option<JointBinding>>,
    /// The hips' node and its height at rest.
    hips: Option<(usize, f64)>,
    /// How high the feet rest above the file's floor.
    pub feet_at_rest: f64,
    floor: Option<Floor>,
    /// The one-piece arms whose direction at rest the file doesn't show.
    pub guessed_arms: Vec<usize>,
}

impl Binding {
    pub fn new(
        nodes: &Nodes,
        surfaces: &Surfaces,
        pairs: &Pairs,
        skeleton: &Skeleton,
    ) -> Result<Self> {
        let subtree = Subtree::new(nodes, pairs.values().copied())?;
        let to_body = to_body(nodes, pairs, skeleton);
        let place = |node: usize| to_body.transform_point3(nodes.place(node));
        let joints = skeleton.joints();
        // For each joint, the rotation in the body's frame that aligns it with the rig's bone.
        let mut alignments: Vec<DQuat> = Vec::new();
        let (mut bindings, mut guessed_arms) = (Vec::new(), Vec::new());
        for (index, joint) in joints.iter().enumerate() {
            let part = part_of(&joint.name);
            let is_trunk = TRUNK.contains(&part);
            // A leaning trunk or a sloping collarbone must not twist its children.
            let starts_upright =
                is_trunk || matches!(part, "Shoulder" | "Arm" | "UpLeg" | "Foot" | "ToeBase");
            let mut turn = joint
                .parent
                .filter(|_| !starts_upright)
                .map_or(DQuat::IDENTITY, |parent| alignments[parent]);
            let bone = |index: usize| {
                let (child, target) = bone_end(index, pairs, skeleton)?;
                let ours =
                    (joints[child].rest.position - joints[index].rest.position).try_normalize()?;
                let theirs = place(target) - place(*pairs.get(&joints[index].name)?);
                let is_usable =
                    !is_trunk || theirs.angle_between(ours).to_degrees() < MOST_TRUNK_LEAN_DEGREES;
                (theirs.length() > SHORTEST_BONE && is_usable)
                    .then(|| (child, target, ours, theirs.normalize()))
            };
            let mut aim = None;
            if let Some((child, target, ours, theirs)) = bone(index) {
                turn = DQuat::from_rotation_arc(turn * ours, theirs) * turn;
                let lower = bone(child).filter(|_| joints[child].parent == Some(index));
                if let ("Arm" | "UpLeg", Some((.., lower))) = (part, lower) {
                    let hinge = if part == "Arm" {
                        DVec3::Y
                    } else {
                        DVec3::NEG_Y
                    };
                    turn = twist_toward(theirs, turn * hinge, lower) * turn;
                }
                // The hips and hands are aligned only at rest. After that, they follow their nodes'
                // rotations.
                let keeps_aiming = !matches!(part, "Hips" | "Hand");
                aim = subtree
                    .find(target)
                    .filter(|_| keeps_aiming)
                    .map(|node| (node, joint.rest.rotation.inverse() * ours));
            } else if let ("Arm", Some(&node)) = (part, pairs.get(&joint.name)) {
                let outward = DVec3::X * joint.rest.position.x.signum();
                let theirs = one_piece_arm(nodes, surfaces, node, &to_body, outward);
                guessed_arms.extend(theirs.is_none().then_some(node));
                let elbow = joints.iter().find(|elbow| elbow.parent == Some(index));
                let ours = elbow
                    .and_then(|elbow| (elbow.rest.position - joint.rest.position).try_normalize());
                if let Some(ours) = ours {
                    turn = DQuat::from_rotation_arc(ours, theirs.unwrap_or(outward));
                }
            }
            alignments.push(turn);
            bindings.push(pairs.get(&joint.name).and_then(|&node| {
                let rest = to_body.matrix3 * nodes.0[node].rest.matrix3;
                let offset = rest.inverse() * DMat3::from_quat(turn * joint.rest.rotation);
                Some(JointBinding {
                    node: subtree.find(node)?,
                    offset,
                    aim,
                    is_limb: LIMBS.contains(&part),
                })
            }));
        }
        let hips = pairs
            .get("Hips")
            .and_then(|&node| Some((subtree.find(node)?, place(node).z)));
        let feet_at_rest = pairs.get("RightFoot").map_or(0.0, |&node| place(node).z);
        debug_assert_eq!(bindings.len(), joints.len());
        Ok(Self {
            skeleton: skeleton.clone(),
            floor: Floor::new((nodes, surfaces), pairs, skeleton, &subtree, &to_body),
            guessed_arms,
            subtree,
            to_body,
            bindings,
            hips,
            feet_at_rest,
        })
    }

    /// The joints that follow a node, in the order of a [`Frame`]'s turns.
    pub fn joints(&self) -> Vec<String> {
        let bound = self
            .skeleton
            .joints()
            .iter()
            .zip(&self.bindings)
            .filter(|(_, binding)| binding.is_some());
        bound.map(|(joint, _)| joint.name.clone()).collect()
    }

    /// Each joint that follows a node, with that node among the model's, and the rotation from the
    /// node's frame to the joint's.
    pub fn offsets(&self) -> impl Iterator<Item = (usize, usize, DQuat)> {
        self.bindings
            .iter()
            .enumerate()
            .filter_map(|(joint, binding)| {
                let JointBinding { node, offset, .. } = binding.as_ref()?;
                Some((joint, self.subtree.members[*node], rotation_of(*offset)?))
            })
    }

    /// Returns what a clip does to the paired nodes.
    pub fn effect(&self, curves: &Curves) -> Effect {
        let is_paired = |node| self.bindings.iter().flatten().any(|own| own.node == node);
        curves.effect(&self.subtree, is_paired)
    }

    pub fn frame(&self, curves: &Curves, time: f64) -> Frame {
        let posed = self.subtree.pose(curves, time, &self.to_body);
        let mut worlds: Vec<DQuat> = Vec::with_capacity(self.bindings.len());
        let mut turns = Vec::with_capacity(self.bindings.len());
        for (joint, binding) in self.skeleton.joints().iter().zip(&self.bindings) {
            let parent = joint
                .parent
                .map_or(DQuat::IDENTITY, |parent| worlds[parent]);
            let world = binding
                .as_ref()
                .and_then(|binding| binding.world(&posed))
                .unwrap_or(parent * joint.local.rotation);
            if binding.is_some() {
                turns.push((parent.inverse() * world * joint.local.rotation.inverse()).normalize());
            }
            worlds.push(world);
        }
        let hips = self.hips.map(|(node, rest)| {
            let moved = posed[node].translation - DVec3::Z * rest;
            let correction =
                |floor: &Floor| floor.correction(&posed, &self.skeleton, &worlds, moved.z);
            moved + DVec3::Z * self.floor.as_ref().map_or(0.0, correction)
        });
        Frame {
            turns,
            hips: hips.filter(|hips| hips.is_finite()).unwrap_or_default(),
        }
    }

    /// Returns, for each limb, the angle in degrees between the rig's bone at `time` and our posed
    /// bone.
    pub fn limb_errors(&self, curves: &Curves, time: f64, joints: &[Transform]) -> Vec<f64> {
        let posed = self.subtree.pose(curves, time, &self.to_body);
        let error = |(binding, joint): (&Option<JointBinding>, &Transform)| {
            let binding = binding.as_ref().filter(|binding| binding.is_limb)?;
            let (theirs, ours) = binding.bone(&posed)?;
            Some(theirs.angle_between(joint.rotation * ours).to_degrees())
        };
        self.bindings.iter().zip(joints).filter_map(error).collect()
    }
}

impl JointBinding {
    /// Returns the direction of the rig's bone in the body's frame, and of our bone in its joint's
    /// frame.
    fn bone(&self, posed: &[DAffine3]) -> Option<(DVec3, DVec3)> {
        let (target, ours) = self.aim?;
        Some((
            (posed[target].translation - posed[self.node].translation).try_normalize()?,
            ours,
        ))
    }

    /// Returns our joint's rotation in the body's frame, or `None` while the node is scaled to
    /// zero.
    fn world(&self, posed: &[DAffine3]) -> Option<DQuat> {
        let world = rotation_of(posed[self.node].matrix3 * self.offset)?;
        // Scaling, translated joints and intermediate nodes can all move a bone's end without
        // rotating its node.
        Some(self.bone(posed).map_or(world, |(theirs, ours)| {
            DQuat::from_rotation_arc(world * ours, theirs) * world
        }))
    }
}

/// The rotation of some axes, whatever their lengths, unless they have none.
pub(crate) fn rotation_of(axes: DMat3) -> Option<DQuat> {
    let x = axes.x_axis.try_normalize()?;
    let y = axes.y_axis.reject_from_normalized(x).try_normalize()?;
    Some(DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y))).normalize())
}

fn part_of(joint: &str) -> &str {
    SIDES
        .iter()
        .find_map(|(side, _)| joint.strip_prefix(side))
        .unwrap_or(joint)
}

/// Our joint at the far end of a joint's bone, and the rig's node there.
fn bone_end(index: usize, pairs: &Pairs, skeleton: &Skeleton) -> Option<(usize, usize)> {
    let name = skeleton.joints()[index].name.as_str();
    let end = |ours: &str, theirs: &str| Some((skeleton.find(ours)?, *pairs.get(theirs)?));
    if let Some(place) = TRUNK.iter().position(|joint| *joint == name) {
        return TRUNK[place + 1..]
            .iter()
            .find_map(|joint| end(joint, joint));
    }
    let side = &name[..name.len() - part_of(name).len()];
    let sided =
        |ours: &str, theirs: &str| end(&format!("{side}{ours}"), &format!("{side}{theirs}"));
    match part_of(name) {
        "Shoulder" => sided("Arm", "Arm"),
        "Arm" => sided("ForeArm", "ForeArm").or_else(|| sided("Hand", "Hand")),
        "ForeArm" => sided("Hand", "Wrist").or_else(|| sided("Hand", "Hand")),
        "Hand" => sided("HandSlot", "Knuckle"),
        "UpLeg" => sided("Leg", "Leg").or_else(|| sided("Foot", "Foot")),
        "Leg" => sided("Foot", "Ankle").or_else(|| sided("Foot", "Foot")),
        _ => skeleton
            .joints()
            .iter()
            .filter(|joint| joint.parent == Some(index))
            .find_map(|joint| end(&joint.name, &joint.name)),
    }
}

/// Returns the direction at rest, in the body's frame, of an arm that has no elbow and no hand.
fn one_piece_arm(
    nodes: &Nodes,
    surfaces: &Surfaces,
    arm: usize,
    to_body: &DAffine3,
    outward: DVec3,
) -> Option<DVec3> {
    let axes = to_body.matrix3 * nodes.0[arm].rest.matrix3;
    let points = || surfaces.points(arm).iter().copied();
    let bounds = points().reduce(DVec3::min).zip(points().reduce(DVec3::max));
    let mesh = bounds.map(|(low, high)| axes * low.midpoint(high));
    let children = nodes.0.iter().filter(|node| node.parent == Some(arm));
    let tip = children
        .map(|child| to_body.transform_vector3(child.rest.translation - nodes.place(arm)))
        .max_by(|a, b| a.length().total_cmp(&b.length()));
    // Most tools point a bone along its y axis, and no arm rests pointing up or inward.
    let along_y = axes
        .y_axis
        .try_normalize()
        .filter(|axis| axis.dot(outward - DVec3::Z) > 0.7);
    let mut clues = [tip, mesh, along_y].into_iter().flatten();
    clues
        .find(|clue| clue.length() > SHORTEST_BONE)?
        .try_normalize()
}

/// Returns the twist about `bone` that lines up its hinge direction with the way the `lower` bone
/// is bent.
fn twist_toward(bone: DVec3, hinge: DVec3, lower: DVec3) -> DQuat {
    let (hinge, bent) = (
        hinge.reject_from_normalized(bone),
        lower.reject_from_normalized(bone),
    );
    // A limb that rests bent backwards is a quirk of the model, and says nothing about the hinge.
    if bent.length() < CLEAR_BEND_DEGREES.to_radians().sin() || bent.dot(hinge) <= 0.0 {
        return DQuat::IDENTITY;
    }
    DQuat::from_axis_angle(bone, hinge.cross(bent).dot(bone).atan2(hinge.dot(bent)))
}
