//! Moves a humanoid's nodes as the server's skeleton moves, and finds that skeleton's joints on them.

use glam::{Affine3A, DQuat, Quat, Vec3, Vec3A, Vec4};

use super::{Local, ModelPose, RigSpec};
use crate::ik::Chains;
use crate::{Skeleton, Transform};

/// An animation that names a joint takes over all of that joint's region, so that a model's own idle
/// doesn't bend the rest of the limb. Each region starts at one of these, and the hips' has the rest.
const REGIONS: [&str; 4] = ["Spine", "Neck", "RightShoulder", "LeftShoulder"];

/// A set of regions, with a bit for each.
pub(crate) type Regions = u8;

/// How a node follows its joint.
#[derive(Clone, Copy, Debug)]
struct Link {
    joint: usize,
    /// The joint of the nearest node above that has one.
    above: Option<usize>,
    /// The node's own rotation is `before`, then the rotation between those joints, and then `after`.
    before: Quat,
    after: Quat,
    /// Whether the joint gives the node its position too. That is so for the hips, and for a foot that
    /// doesn't hang from its leg.
    is_placed: bool,
}

/// Where a joint is: at a point of one node, and turned like another.
#[derive(Clone, Copy, Debug)]
struct Anchor {
    node: usize,
    point: Vec3A,
    turned_like: usize,
    offset: Quat,
}

#[derive(Debug)]
pub(crate) struct Humanoid {
    /// The server's skeleton, with this model's proportions.
    pub(crate) skeleton: Skeleton,
    pub(crate) chains: Chains,
    /// By node.
    links: Vec<Option<Link>>,
    /// For each node, the joint that it or its nearest bound ancestor follows.
    pub(crate) joint_of: Vec<Option<usize>>,
    /// For each node that the skeleton's animations move, its region.
    regions: Vec<Regions>,
    /// By joint.
    pub(crate) joint_regions: Vec<Regions>,
    anchors: Vec<Anchor>,
    /// The node of the hips.
    pub(crate) hips: usize,
    /// The hips' translation when it stands, and what a metre of lift adds to that.
    standing: (Vec4, Vec4),
    pub(crate) has_loose_nodes: bool,
}

impl Humanoid {
    pub(crate) fn new(spec: &RigSpec, skeleton: &Skeleton) -> Option<Self> {
        let joints = skeleton.joints();
        let binding = |joint: usize| {
            spec.humanoid
                .iter()
                .find(|binding| usize::from(binding.joint) == joint)
        };
        let hips_joint = skeleton.find("Hips")?;
        let hips = usize::from(binding(hips_joint)?.node);
        let region = |joint| {
            (0..REGIONS.len()).rfind(|&region| {
                skeleton
                    .find(REGIONS[region])
                    .is_some_and(|root| skeleton.is_under(joint, root))
            })
        };
        let mut humanoid = Self {
            skeleton: skeleton.clone(),
            chains: Chains::new(skeleton, |_| false),
            links: vec![None; spec.nodes.len()],
            joint_of: vec![None; spec.nodes.len()],
            regions: vec![0; spec.nodes.len()],
            joint_regions: (0..joints.len())
                .map(|joint| region(joint).map_or(1, |region| 2 << region))
                .collect(),
            anchors: Vec::new(),
            hips,
            standing: (spec.nodes[hips].rest.0[0], Vec4::ZERO),
            has_loose_nodes: false,
        };
        humanoid.link(spec);
        let (rest, mut places, mut turns) = (spec.rest_pose(), Vec::new(), Vec::new());
        spec.place(&rest, Vec3::ONE, &mut places, &mut turns);
        humanoid.anchor(spec, &places, &turns);

        // Stand it in the skeleton's rest pose, with its feet on the floor.
        let (mut pose, unturned) = (rest, vec![DQuat::IDENTITY; joints.len()]);
        humanoid.convert(
            spec,
            (&unturned, 0.0),
            Regions::MAX,
            &mut Vec::new(),
            |node, local| pose[node] = local,
        );
        spec.place(&pose, Vec3::ONE, &mut places, &mut turns);
        let at = |joint: usize| {
            places[humanoid.anchors[joint].node].transform_point3a(humanoid.anchors[joint].point)
        };
        let foot = skeleton
            .find("RightFoot")
            .filter(|&foot| binding(foot).is_some());
        let shift = -at(hips_joint).with_z(foot.map_or(0.0, |foot| at(foot).z - spec.ankle_height));
        let fitted = skeleton.with_proportions(|joint| (at(joint) + shift).as_dvec3());
        let to_parent = spec.nodes[hips]
            .parent
            .map_or(spec.root(Vec3::ONE), |parent| places[usize::from(parent)])
            .matrix3
            .inverse();
        let lift = fitted.joints()[hips_joint].rest.position.z
            / joints[hips_joint].rest.position.z.max(0.01);
        humanoid.standing = (
            humanoid.standing.0 + (to_parent * shift).extend(0.0),
            (to_parent * Vec3A::Z * lift as f32).extend(0.0),
        );
        humanoid.chains = Chains::new(&fitted, |joint| binding(joint).is_some());
        humanoid.skeleton = fitted;
        (humanoid.standing.0 + humanoid.standing.1)
            .is_finite()
            .then_some(humanoid)
    }

    fn link(&mut self, spec: &RigSpec) {
        for (index, node) in spec.nodes.iter().enumerate() {
            let Some(binding) = spec
                .humanoid
                .iter()
                .find(|binding| usize::from(binding.node) == index)
            else {
                self.joint_of[index] = node
                    .parent
                    .and_then(|parent| self.joint_of[usize::from(parent)]);
                continue;
            };
            let (joint, mut between, mut above) =
                (usize::from(binding.joint), Quat::IDENTITY, None);
            for ancestor in spec.lineage(index).skip(1) {
                above = self.links[ancestor];
                if above.is_some() {
                    break;
                }
                between = spec.nodes[ancestor].rest.rotation() * between;
                self.regions[ancestor] |= self.joint_regions[joint];
            }
            let before = (above.map_or(spec.upright, |link| link.after) * between).conjugate();
            let (above, is_placed) = (above.map(|link| link.joint), index == self.hips);
            self.links[index] = Some(Link {
                joint,
                above,
                before,
                after: binding.offset.conjugate(),
                is_placed,
            });
            (self.joint_of[index], self.regions[index]) = (Some(joint), self.joint_regions[joint]);
        }
    }

    /// Finds each joint's place on the nodes, which are given at rest.
    fn anchor(&mut self, spec: &RigSpec, places: &[Affine3A], turns: &[Quat]) {
        let joints = self.skeleton.joints();
        let bound = |joint: usize| {
            let binding = spec
                .humanoid
                .iter()
                .find(|binding| usize::from(binding.joint) == joint)?;
            Some((usize::from(binding.node), binding.offset))
        };
        let lineage =
            |joint: usize| std::iter::successors(Some(joint), |&joint| joints[joint].parent);
        // How much longer the model is than the skeleton from a bound joint to the next one down.
        let ratio = |from: usize, through: usize| {
            let below = (through..joints.len()).find(|&to| {
                to != from && self.skeleton.is_under(to, through) && bound(to).is_some()
            })?;
            let theirs = places[bound(from)?.0]
                .translation
                .distance(places[bound(below)?.0].translation);
            Some(
                theirs
                    / joints[from]
                        .rest
                        .position
                        .distance(joints[below].rest.position) as f32,
            )
            .filter(|ratio| ratio.is_finite())
        };
        for (index, joint) in joints.iter().enumerate() {
            let above = lineage(index).skip(1).find(|&above| bound(above).is_some());
            let carrier = above.and_then(bound).map_or(self.hips, |(node, _)| node);
            let in_carrier = |point: Vec3A| {
                Some(places[carrier].inverse().transform_point3a(point))
                    .filter(|point| point.is_finite())
                    .unwrap_or_default()
            };
            self.anchors.push(match (bound(index), above) {
                (Some((node, offset)), Some(_))
                    if !spec.lineage(node).any(|own| own == carrier) =>
                {
                    self.has_loose_nodes = true;
                    self.links[node]
                        .iter_mut()
                        .for_each(|link| link.is_placed = true);
                    Anchor {
                        node: carrier,
                        point: in_carrier(places[node].translation),
                        turned_like: node,
                        offset,
                    }
                }
                (Some((node, offset)), _) => Anchor {
                    node,
                    point: Vec3A::ZERO,
                    turned_like: node,
                    offset,
                },
                (None, _) => {
                    let offset = above
                        .and_then(bound)
                        .map_or(Quat::IDENTITY, |(_, offset)| offset);
                    let local = above.map_or(joint.rest, |above| {
                        joints[above].rest.inverse().then(&joint.rest)
                    });
                    let ratio = above.and_then(|above| {
                        ratio(above, index)
                            .or_else(|| lineage(above).find_map(|from| ratio(from, above)))
                    });
                    let step =
                        turns[carrier] * offset * (local.position.as_vec3() * ratio.unwrap_or(1.0));
                    let point = in_carrier(places[carrier].translation + Vec3A::from(step));
                    Anchor {
                        node: carrier,
                        point,
                        turned_like: carrier,
                        offset: offset * local.rotation.as_quat(),
                    }
                }
            });
        }
    }

    /// Gives `write` each node of some regions as the skeleton's turns and lift would have it.
    pub(crate) fn convert(
        &self,
        spec: &RigSpec,
        (turns, lift): (&[DQuat], f64),
        regions: Regions,
        worlds: &mut Vec<Quat>,
        mut write: impl FnMut(usize, Local),
    ) {
        worlds.clear();
        for (joint, turn) in self.skeleton.joints().iter().zip(turns) {
            let local = (*turn * joint.local.rotation).as_quat();
            worlds.push(joint.parent.map_or(local, |parent| worlds[parent] * local));
        }
        for (index, node) in spec
            .nodes
            .iter()
            .enumerate()
            .filter(|(index, _)| self.regions[*index] & regions != 0)
        {
            let mut local = node.rest;
            if let Some(link) = &self.links[index] {
                let between = link
                    .above
                    .map_or(Quat::IDENTITY, |above| worlds[above].conjugate())
                    * worlds[link.joint];
                local.0[Local::ROTATION] = (link.before * between * link.after).into();
            }
            if index == self.hips {
                local.0[Local::TRANSLATION] = self.standing.0 + self.standing.1 * lift as f32;
            }
            write(index, local);
        }
    }

    /// Finds the skeleton's joints in the world.
    pub(crate) fn find_joints(&self, pose: &ModelPose, joints: &mut Vec<Transform>) {
        let facing = pose.frame.rotation.as_quat();
        joints.clear();
        joints.extend(self.anchors.iter().map(|anchor| Transform {
            position: pose.frame.position
                + (facing * pose.nodes[anchor.node].transform_point3a(anchor.point)).as_dvec3(),
            rotation: (facing * pose.turns[anchor.turned_like] * anchor.offset).as_dquat(),
        }));
    }

    /// Moves the nodes to joints that inverse kinematics has changed.
    pub(crate) fn follow_joints(
        &self,
        spec: &RigSpec,
        joints: &[Transform],
        locals: &[Local],
        pose: &mut ModelPose,
    ) {
        let (to_frame, root) = (
            pose.frame.inverse(),
            spec.root(Vec3::splat(pose.scale as f32)),
        );
        for (index, (node, local)) in spec.nodes.iter().zip(locals).enumerate() {
            let (place, turn) = node.parent.map_or((root, spec.upright), |parent| {
                (
                    pose.nodes[usize::from(parent)],
                    pose.turns[usize::from(parent)],
                )
            });
            let joint = self.links[index].map(|link| (link, to_frame.then(&joints[link.joint])));
            let rotation = joint.map_or(local.rotation(), |(link, joint)| {
                (turn.conjugate() * joint.rotation.as_quat() * link.after).normalize()
            });
            (pose.nodes[index], pose.turns[index]) =
                (place * local.affine_with(rotation), turn * rotation);
            if let Some((_, joint)) = joint.filter(|(link, _)| link.is_placed) {
                pose.nodes[index].translation = joint.position.as_vec3().into();
            }
        }
    }
}
