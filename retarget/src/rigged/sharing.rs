//! Carries a pose from one model's rig to another's.
//!
//! Rigs of one skeleton share their nodes' rotations as they are. Other humanoids meet in the
//! server's skeleton.

use std::collections::HashMap;

use glam::{Affine3A, Quat, Vec3};
use whipcord_motion::Skeleton;
use whipcord_motion::rig::{Local, RigSpec, joint_key};

use super::Rigged;

enum Way {
    Same,
    /// How much longer the target's bones are, in their parents' units.
    ByName(f32),
    Humanoid,
}

pub(super) struct Transfer<'a> {
    from: &'a Rigged,
    to: &'a Rigged,
    skeleton: &'a Skeleton,
    way: Way,
    /// For each of the target's nodes and morph targets, the source's that has its name.
    namesakes: Vec<Option<usize>>,
    /// How much further the target goes in one step.
    pub(super) scale: f32,
}

pub(super) fn median(numbers: impl Iterator<Item = f32>) -> Option<f32> {
    let mut numbers: Vec<f32> = numbers.filter(|number| number.is_normal()).collect();
    numbers.sort_by(f32::total_cmp);
    numbers.get(numbers.len() / 2).copied()
}

fn placed(rig: &RigSpec, pose: &[Local]) -> (Vec<Affine3A>, Vec<Quat>) {
    let mut placed = (Vec::new(), Vec::new());
    rig.place(pose, Vec3::ONE, &mut placed.0, &mut placed.1);
    placed
}

/// A node's parent's transform and rotation.
fn parent_of(
    rig: &RigSpec,
    (places, turns): &(Vec<Affine3A>, Vec<Quat>),
    node: usize,
) -> (Affine3A, Quat) {
    rig.nodes[node]
        .parent
        .map_or((rig.root(Vec3::ONE), rig.upright), |parent| {
            (places[usize::from(parent)], turns[usize::from(parent)])
        })
}

impl Rigged {
    /// For each [`joint_key`], the node that has it. A joint wins over a mesh of the same name.
    pub(super) fn nodes_by_key(&self) -> HashMap<String, usize> {
        let mut order: Vec<usize> = (0..self.spec.nodes.len()).rev().collect();
        order.sort_by_key(|&node| self.is_joint(node));
        order
            .into_iter()
            .map(|node| (joint_key(&self.spec.nodes[node].name), node))
            .collect()
    }

    fn leg_length(&self, skeleton: &Skeleton) -> Option<f32> {
        let at = |name| {
            Some(self.bound[usize::from(self.node_of(skeleton.find(name)?)?.node)].translation)
        };
        Some(
            at("RightUpLeg")?.distance(at("RightLeg")?)
                + at("RightLeg")?.distance(at("RightFoot")?),
        )
    }
}

impl<'a> Transfer<'a> {
    /// Returns `None` if the rigs have nothing in common.
    pub(super) fn new(from: &'a Rigged, to: &'a Rigged, skeleton: &'a Skeleton) -> Option<Self> {
        let (source, target) = (&from.spec, &to.spec);
        let mut transfer = Self {
            from,
            to,
            skeleton,
            way: Way::Same,
            namesakes: Vec::new(),
            scale: 1.0,
        };
        if source == target {
            return Some(transfer);
        }
        let (by_key, is_skinned) = (
            from.nodes_by_key(),
            (0..target.nodes.len()).any(|node| to.is_joint(node)),
        );
        let nodes = target.nodes.iter().enumerate().map(|(index, node)| {
            by_key
                .get(&joint_key(&node.name))
                .copied()
                .filter(|_| !is_skinned || to.is_joint(index))
        });
        let morphs = target.morphs.iter().map(|morph| {
            Some(
                source.nodes.len()
                    + source
                        .morphs
                        .iter()
                        .position(|own| own.name == morph.name)?,
            )
        });
        transfer.namesakes = nodes.chain(morphs).collect();

        // The bones that both have, each as the target's node and the source's.
        let bones: Vec<(usize, usize)> = (0..target.nodes.len())
            .filter(|&node| transfer.shares_parent(node))
            .filter_map(|node| Some((node, transfer.namesakes[node]?)))
            .collect();
        let offsets = bones.iter().map(|&(own, theirs)| {
            [&target.nodes[own], &source.nodes[theirs]].map(|node| node.rest.0[0].truncate())
        });
        let agreeing = offsets
            .clone()
            .filter(|[own, theirs]| own.dot(*theirs) >= 0.9 * own.length() * theirs.length())
            .count();
        let is_named_alike = |binding: &whipcord_motion::rig::Binding| {
            transfer.namesakes[usize::from(binding.node)].is_some()
        };
        let is_one_skeleton = !bones.is_empty()
            && 10 * agreeing >= 9 * bones.len()
            && target.humanoid.iter().all(is_named_alike);
        let length =
            |rigged: &Rigged, node: usize| {
                Some(rigged.bound[node].translation.distance(
                    rigged.bound[usize::from(rigged.spec.nodes[node].parent?)].translation,
                ))
            };
        let legs = to
            .leg_length(skeleton)
            .zip(from.leg_length(skeleton))
            .map(|(own, theirs)| own / theirs);
        transfer.scale =
            median(legs.into_iter())
                .or_else(|| {
                    median(bones.iter().filter_map(|&(own, theirs)| {
                        Some(length(to, own)? / length(from, theirs)?)
                    }))
                })
                .unwrap_or(1.0);
        transfer.way =
            if !is_one_skeleton && !source.humanoid.is_empty() && !target.humanoid.is_empty() {
                Way::Humanoid
            } else {
                transfer.namesakes.iter().flatten().next()?;
                Way::ByName(
                    median(offsets.map(|[own, theirs]| own.length() / theirs.length()))
                        .unwrap_or(1.0),
                )
            };
        Some(transfer)
    }

    /// Whether a node of the target and its namesake hang from namesakes.
    fn shares_parent(&self, node: usize) -> bool {
        let theirs = self.namesakes[node]
            .and_then(|theirs| self.from.spec.nodes[theirs].parent)
            .map(usize::from);
        theirs.is_some()
            && self.to.spec.nodes[node]
                .parent
                .and_then(|parent| self.namesakes[usize::from(parent)])
                == theirs
    }

    /// The target's nodes and morph targets that follow some of the source's.
    pub(super) fn targets(&self, animated: impl Iterator<Item = usize>) -> Vec<u16> {
        let animated: std::collections::BTreeSet<usize> = animated.collect();
        let followers = (0..self.namesakes.len())
            .filter(|&own| self.namesakes[own].is_some_and(|theirs| animated.contains(&theirs)));
        let followers: Vec<usize> = match self.way {
            Way::Same => animated.iter().copied().collect(),
            Way::ByName(_) => followers.collect(),
            Way::Humanoid => self
                .to
                .spec
                .humanoid
                .iter()
                .map(|binding| binding.node.into())
                .chain(followers.filter(|&own| own >= self.to.spec.nodes.len()))
                .collect(),
        };
        followers.into_iter().map(|target| target as u16).collect()
    }

    pub(super) fn apply(&self, theirs: Vec<Local>) -> Vec<Local> {
        let mut pose = self.to.spec.rest_pose();
        match self.way {
            Way::Same => return theirs,
            Way::ByName(ratio) => self.by_name(&theirs, ratio, &mut pose),
            Way::Humanoid => self.by_skeleton(&theirs, &mut pose),
        }
        for (weight, namesake) in pose
            .iter_mut()
            .zip(&self.namesakes)
            .skip(self.to.spec.nodes.len())
        {
            *weight = namesake.map_or(*weight, |namesake| theirs[namesake]);
        }
        pose
    }

    fn by_name(&self, theirs: &[Local], ratio: f32, pose: &mut [Local]) {
        let (source, target) = (&self.from.spec, &self.to.spec);
        let posed = placed(source, theirs);
        for node in 0..target.nodes.len() {
            let Some(namesake) = self.namesakes[node] else {
                continue;
            };
            let (local, rest) = (theirs[namesake], source.nodes[namesake].rest);
            if self.shares_parent(node) {
                // A bone keeps the target's length, unless the clip changes it.
                let is_moved = local.0[0].distance(rest.0[0]) > 1e-4 * rest.0[0].length();
                pose[node] = Local([
                    if is_moved {
                        local.0[0] * ratio
                    } else {
                        pose[node].0[0]
                    },
                    local.0[1],
                    local.0[2],
                ]);
            } else {
                // Files differ in what lies above a skeleton: its armature's axes and unit.
                let (parent, turn) = parent_of(target, &placed(target, pose), node);
                let position = parent
                    .inverse()
                    .transform_point3a(posed.0[namesake].translation * self.scale);
                (pose[node].0[0], pose[node].0[1]) = (
                    position.extend(0.0),
                    (turn.conjugate() * posed.1[namesake]).into(),
                );
            }
        }
    }

    fn by_skeleton(&self, theirs: &[Local], pose: &mut [Local]) {
        let (target, joints) = (&self.to.spec, self.skeleton.joints());
        let posed = placed(&self.from.spec, theirs);
        let lineage =
            |joint: usize| std::iter::successors(Some(joint), |&joint| joints[joint].parent);
        let mut bindings = target.humanoid.clone();
        bindings.sort_by_key(|binding| binding.joint);
        let mut own = placed(target, pose);
        for binding in bindings {
            let (joint, node) = (usize::from(binding.joint), usize::from(binding.node));
            let Some(leader) = lineage(joint).find_map(|joint| self.from.node_of(joint)) else {
                continue;
            };
            let between = joints[usize::from(leader.joint)].rest.rotation.conjugate()
                * joints[joint].rest.rotation;
            let rotation = posed.1[usize::from(leader.node)]
                * leader.offset
                * between.as_quat()
                * binding.offset.conjugate();
            let (parent, turn) = parent_of(target, &own, node);
            pose[node].0[Local::ROTATION] = (turn.conjugate() * rotation).normalize().into();
            let position = match lineage(joint)
                .skip(1)
                .find_map(|joint| self.to.node_of(joint))
                .map(|above| usize::from(above.node))
            {
                None => Some(posed.0[usize::from(leader.node)].translation * self.scale),
                Some(above) if target.lineage(node).any(|own| own == above) => None,
                // A foot that doesn't hang from its leg has to be taken along.
                Some(above) => Some(
                    (own.0[above] * self.to.bound[above].inverse())
                        .transform_point3a(self.to.bound[node].translation),
                ),
            };
            if let Some(position) = position {
                pose[node].0[Local::TRANSLATION] =
                    parent.inverse().transform_point3a(position).extend(0.0);
            }
            target.place(pose, Vec3::ONE, &mut own.0, &mut own.1);
        }
    }
}
