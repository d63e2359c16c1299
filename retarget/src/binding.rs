//! Lays our bones along a rig's at rest, and from then on turns them as the rig turns.

use glam::{DAffine3, DMat3, DQuat, DVec3};
use whipcord_motion::{Skeleton, Transform};

use crate::error::Result;
use crate::file::{Curves, Nodes, Subtree};
use crate::matching::{Pairs, SIDES};
use crate::take::Frame;
use crate::upright::to_body;

const TRUNK: [&str; 9] = [
    "Hips", "Spine", "Spine1", "Spine2", "Spine3", "Spine4", "Neck", "Neck1", "Head",
];
/// The bones that accuracy is measured on.
pub(crate) const LIMBS: [&str; 4] = ["Arm", "ForeArm", "UpLeg", "Leg"];
/// A bone shorter than this, in metres, points nowhere.
const SHORTEST_BONE: f64 = 0.005;
/// A trunk bone that rests further than this from ours is a pivot or a helper, and is not laid along.
const MOST_TRUNK_LEAN_DEGREES: f64 = 50.0;
/// An elbow or a knee that rests bent by this much shows which way it hinges.
const CLEAR_BEND_DEGREES: f64 = 25.0;

/// One of our joints, and the node that it follows. Nodes are indices into the subtree.
struct Link {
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
    to_body: DAffine3,
    links: Vec<Option<Link>>,
    /// The hips' node and its height at rest.
    hips: Option<(usize, f64)>,
    /// How high the feet rest above the file's floor.
    pub feet_at_rest: f64,
}

impl Binding {
    pub fn new(nodes: &Nodes, pairs: &Pairs, skeleton: &Skeleton) -> Result<Self> {
        let subtree = Subtree::new(nodes, pairs.values().copied())?;
        let to_body = to_body(nodes, pairs, skeleton);
        let place = |node: usize| to_body.transform_point3(nodes.place(node));
        let joints = skeleton.joints();
        // For each joint, the turn in the body's frame that lays it along the rig's bone.
        let mut laid: Vec<DQuat> = Vec::new();
        let mut links = Vec::new();
        for (index, joint) in joints.iter().enumerate() {
            let part = part_of(&joint.name);
            let is_trunk = TRUNK.contains(&part);
            // A lean of the trunk or a slope of the collarbone must not twist what hangs from it.
            let starts_upright =
                is_trunk || matches!(part, "Shoulder" | "Arm" | "UpLeg" | "Foot" | "ToeBase");
            let mut turn = joint
                .parent
                .filter(|_| !starts_upright)
                .map_or(DQuat::IDENTITY, |parent| laid[parent]);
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
                if let ("Arm" | "UpLeg", Some((.., lower))) = (part, bone(child)) {
                    let hinge = if part == "Arm" {
                        DVec3::Y
                    } else {
                        DVec3::NEG_Y
                    };
                    turn = twist_toward(theirs, turn * hinge, lower) * turn;
                }
                // Only the way that these rest matters: their own nodes carry their turns.
                let keeps_aiming = !matches!(part, "Hips" | "Hand");
                aim = subtree
                    .find(target)
                    .filter(|_| keeps_aiming)
                    .map(|node| (node, joint.rest.rotation.inverse() * ours));
            }
            laid.push(turn);
            links.push(pairs.get(&joint.name).and_then(|&node| {
                let rest = to_body.matrix3 * nodes.0[node].rest.matrix3;
                let offset = rest.inverse() * DMat3::from_quat(turn * joint.rest.rotation);
                Some(Link {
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
        Ok(Self {
            skeleton: skeleton.clone(),
            subtree,
            to_body,
            links,
            hips,
            feet_at_rest,
        })
    }

    /// The joints that follow a node, in the order of a [`Frame`]'s turns.
    pub fn joints(&self) -> Vec<String> {
        let linked = self
            .skeleton
            .joints()
            .iter()
            .zip(&self.links)
            .filter(|(_, link)| link.is_some());
        linked.map(|(joint, _)| joint.name.clone()).collect()
    }

    pub fn frame(&self, curves: &Curves, time: f64) -> Frame {
        let posed = self.subtree.pose(curves, time, &self.to_body);
        let mut worlds: Vec<DQuat> = Vec::with_capacity(self.links.len());
        let mut turns = Vec::with_capacity(self.links.len());
        for (joint, link) in self.skeleton.joints().iter().zip(&self.links) {
            let parent = joint
                .parent
                .map_or(DQuat::IDENTITY, |parent| worlds[parent]);
            let world = link
                .as_ref()
                .and_then(|link| link.world(&posed))
                .unwrap_or(parent * joint.local.rotation);
            if link.is_some() {
                turns.push((parent.inverse() * world * joint.local.rotation.inverse()).normalize());
            }
            worlds.push(world);
        }
        let hips = self
            .hips
            .map(|(node, rest)| posed[node].translation - DVec3::Z * rest);
        Frame {
            turns,
            hips: hips.filter(|hips| hips.is_finite()).unwrap_or_default(),
        }
    }

    /// For each limb, the angle in degrees between the rig's at a time and that of our posed joints.
    pub fn limb_errors(&self, curves: &Curves, time: f64, joints: &[Transform]) -> Vec<f64> {
        let posed = self.subtree.pose(curves, time, &self.to_body);
        let error = |(link, joint): (&Option<Link>, &Transform)| {
            let link = link.as_ref().filter(|link| link.is_limb)?;
            let (theirs, ours) = link.bone(&posed)?;
            Some(theirs.angle_between(joint.rotation * ours).to_degrees())
        };
        self.links.iter().zip(joints).filter_map(error).collect()
    }
}

impl Link {
    /// The rig's bone in the body's frame, and ours in its joint's.
    fn bone(&self, posed: &[DAffine3]) -> Option<(DVec3, DVec3)> {
        let (target, ours) = self.aim?;
        Some((
            (posed[target].translation - posed[self.node].translation).try_normalize()?,
            ours,
        ))
    }

    /// `None` while the node is scaled to nothing.
    fn world(&self, posed: &[DAffine3]) -> Option<DQuat> {
        let axes = posed[self.node].matrix3 * self.offset;
        let x = axes.x_axis.try_normalize()?;
        let y = axes.y_axis.reject_from_normalized(x).try_normalize()?;
        let world = DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y))).normalize();
        // Stretch, sliding joints and nodes in between all move a bone's end without turning its node.
        Some(self.bone(posed).map_or(world, |(theirs, ours)| {
            DQuat::from_rotation_arc(world * ours, theirs) * world
        }))
    }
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
        "Arm" => sided("ForeArm", "ForeArm"),
        "ForeArm" => sided("Hand", "Wrist").or_else(|| sided("Hand", "Hand")),
        "Hand" => sided("HandSlot", "Knuckle"),
        "UpLeg" => sided("Leg", "Leg"),
        "Leg" => sided("Foot", "Ankle").or_else(|| sided("Foot", "Foot")),
        _ => skeleton
            .joints()
            .iter()
            .filter(|joint| joint.parent == Some(index))
            .find_map(|joint| end(&joint.name, &joint.name)),
    }
}

/// The turn about `bone` that brings the way it hinges round to where the `lower` bone is bent.
fn twist_toward(bone: DVec3, hinge: DVec3, lower: DVec3) -> DQuat {
    let (hinge, bent) = (
        hinge.reject_from_normalized(bone),
        lower.reject_from_normalized(bone),
    );
    // One that is bent the wrong way is only drawn oddly.
    if bent.length() < CLEAR_BEND_DEGREES.to_radians().sin() || bent.dot(hinge) <= 0.0 {
        return DQuat::IDENTITY;
    }
    DQuat::from_axis_angle(bone, hinge.cross(bent).dot(bone).atan2(hinge.dot(bent)))
}
