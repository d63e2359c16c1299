//! A model's own skeleton, and the clips that move it.
//!
//! A [`Rig`] has a model's nodes as its file has them, and [`Tracks`] are one clip for one rig. Both
//! are made by the server, so a client needs no glTF parser to pose a character.

mod cycle;
mod gait;
mod humanoid;
mod mixer;
mod pose;
mod tracks;

use glam::{Affine3A, Mat3A, Quat, Vec3, Vec4};

pub use self::cycle::{Cycle, measure_cycle};
pub use self::gait::{GaitClip, GaitRole, Model};
pub(crate) use self::humanoid::Humanoid;
pub(crate) use self::mixer::{RigMixer, Subject};
pub use self::pose::ModelPose;
pub use self::tracks::{Channel, MAX_SAMPLES, Tracks};
use crate::Skeleton;

/// The most nodes that a rig may have.
pub const MAX_NODES: usize = 1024;
/// The most morph targets that a rig may have.
pub const MAX_MORPHS: usize = 512;
/// A joint's number is an index into the server's skeleton or, with this added, into a rig's nodes.
pub const NODE_JOINT: u16 = 0x8000;
/// No number in a rig or a clip is larger.
const LARGEST: f32 = 1e6;

/// A node's translation, rotation and scale in its parent's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Local(pub [Vec4; 3]);

impl Local {
    /// The indices of its three parts.
    pub const TRANSLATION: usize = 0;
    #[allow(missing_docs, reason = "see above")]
    pub const ROTATION: usize = 1;
    #[allow(missing_docs, reason = "see above")]
    pub const SCALE: usize = 2;

    /// Puts the parts together.
    pub fn new(translation: Vec3, rotation: Quat, scale: Vec3) -> Self {
        Self([translation.extend(0.0), rotation.into(), scale.extend(0.0)])
    }

    /// How a pose keeps a morph target's weight.
    pub fn of_weight(weight: f32) -> Self {
        Self::new(Vec3::X * weight, Quat::IDENTITY, Vec3::ONE)
    }

    /// Its rotation. Blending leaves the stored one a little short.
    #[inline]
    pub fn rotation(&self) -> Quat {
        Quat::from_vec4(self.0[1] / self.0[1].length().max(1e-12))
    }

    /// The whole transform.
    pub fn affine(&self) -> Affine3A {
        self.affine_with(self.rotation())
    }

    #[inline]
    fn affine_with(&self, rotation: Quat) -> Affine3A {
        let (axes, scale) = (Mat3A::from_quat(rotation), self.0[2]);
        Affine3A {
            matrix3: Mat3A::from_cols(
                axes.x_axis * scale.x,
                axes.y_axis * scale.y,
                axes.z_axis * scale.z,
            ),
            translation: glam::Vec3A::from_vec4(self.0[0]),
        }
    }

    /// Moves it a share of the way to another, turning the short way round.
    #[inline]
    pub fn blend(&mut self, to: &Self, share: f32) {
        let [translation, rotation, scale] = &mut self.0;
        *translation += (to.0[0] - *translation) * share;
        *rotation = *rotation * (1.0 - share) + to.0[1] * share.copysign(rotation.dot(to.0[1]));
        *scale += (to.0[2] - *scale) * share;
    }
}

/// One node of a model: a joint, a mesh, or something that they hang from.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// As its file spells it.
    pub name: String,
    /// Always a lower index than its own.
    pub parent: Option<u16>,
    /// Its index among the file's nodes.
    pub source: u32,
    /// Where it is while no clip moves it.
    pub rest: Local,
}

/// Ties a node to a joint. The joint's rotation is the node's, followed by `offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "see above")]
pub struct Binding {
    pub joint: u16,
    pub node: u16,
    pub offset: Quat,
}

/// A capsule that has been fitted to the mesh around a node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NodeCapsule {
    /// The node that carries it.
    pub node: u16,
    /// In that node's frame.
    pub ends: [Vec3; 2],
    /// In metres, before the character's scale.
    pub radius: f32,
}

/// A morph target of one node's mesh.
#[derive(Clone, Debug, PartialEq)]
pub struct Morph {
    /// Several meshes may have a target of the same name.
    pub name: String,
    /// The node that has the mesh.
    pub node: u16,
    /// Its index among that mesh's targets.
    pub index: u16,
    /// Its weight while nothing sets it.
    pub weight: f32,
}

/// A rig as it is sent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RigSpec {
    /// Parents first.
    pub nodes: Vec<Node>,
    /// From the file's axes to the entity's.
    pub upright: Quat,
    /// The scale that the whole model gets, besides the entity's.
    pub size: f32,
    /// How tall it stands, in metres before the entity's scale.
    pub height: f32,
    /// How high a humanoid's ankles are when it stands.
    pub ankle_height: f32,
    /// The nodes that stand for the joints of the server's skeleton. Only a humanoid has them.
    pub humanoid: Vec<Binding>,
    /// For a worn mesh, the wearer's joints that its nodes follow, by rising node.
    pub follows: Vec<Binding>,
    /// Its body, for hits and ropes.
    pub capsules: Vec<NodeCapsule>,
    /// Its morph targets.
    pub morphs: Vec<Morph>,
}

impl RigSpec {
    /// Whether its indices and numbers are in range, for a skeleton with this many joints.
    pub fn is_valid(&self, joints: usize) -> bool {
        let is_small = |numbers: &[f32]| numbers.iter().all(|number| number.abs() <= LARGEST);
        let has = |node: u16| usize::from(node) < self.nodes.len();
        let is_node = |(index, node): (usize, &Node)| {
            node.parent.is_none_or(|parent| usize::from(parent) < index)
                && node.name.len() <= 256
                && node.rest.0.iter().all(|part| is_small(part.as_ref()))
        };
        let is_binding = |binding: &Binding| has(binding.node) && binding.offset.is_normalized();
        (1..=MAX_NODES).contains(&self.nodes.len())
            && self.nodes.iter().enumerate().all(is_node)
            && self.upright.is_normalized()
            && self.size > 0.0
            && is_small(&[self.size, self.height, self.ankle_height])
            && self.humanoid.len() <= joints
            && self
                .humanoid
                .iter()
                .all(|binding| is_binding(binding) && usize::from(binding.joint) < joints)
            && self.follows.is_sorted_by(|a, b| a.node < b.node)
            && self.follows.iter().all(is_binding)
            && self.capsules.len() <= crate::MAX_CAPSULES
            && self.capsules.iter().all(|capsule| {
                has(capsule.node)
                    && (0.0..=LARGEST).contains(&capsule.radius)
                    && capsule.ends.iter().all(|end| is_small(end.as_ref()))
            })
            && self.morphs.len() <= MAX_MORPHS
            && self.morphs.iter().all(|morph| {
                has(morph.node) && morph.name.len() <= 256 && is_small(&[morph.weight])
            })
    }

    /// Every node at rest, and then the weight of every morph target.
    pub fn rest_pose(&self) -> Vec<Local> {
        let weights = self
            .morphs
            .iter()
            .map(|morph| Local::of_weight(morph.weight));
        self.nodes
            .iter()
            .map(|node| node.rest)
            .chain(weights)
            .collect()
    }

    /// Works out each node's transform and rotation in the entity's frame, at a scale.
    pub fn place(
        &self,
        pose: &[Local],
        scale: Vec3,
        places: &mut Vec<Affine3A>,
        turns: &mut Vec<Quat>,
    ) {
        let root = self.root(scale);
        places.resize(self.nodes.len(), root);
        turns.resize(self.nodes.len(), self.upright);
        for (index, (node, local)) in self.nodes.iter().zip(pose).enumerate() {
            let (place, turn) = node.parent.map_or((root, self.upright), |parent| {
                (places[usize::from(parent)], turns[usize::from(parent)])
            });
            let rotation = local.rotation();
            (places[index], turns[index]) = (place * local.affine_with(rotation), turn * rotation);
        }
    }

    /// From the file's world to the entity's frame, at a scale.
    pub fn root(&self, scale: Vec3) -> Affine3A {
        Affine3A::from_scale(scale * self.size) * Affine3A::from_quat(self.upright)
    }

    /// A node, its parent, and so on.
    pub fn lineage(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.nodes[node].parent.map(usize::from))
    }
}

/// A valid [`RigSpec`], ready to pose.
#[derive(Debug)]
pub struct Rig {
    spec: RigSpec,
    pub(crate) rest: Vec<Local>,
    pub(crate) humanoid: Option<Humanoid>,
}

impl Rig {
    /// Prepares a valid rig for the server's skeleton.
    pub fn new(spec: RigSpec, skeleton: &Skeleton) -> Self {
        Self {
            rest: spec.rest_pose(),
            humanoid: Humanoid::new(&spec, skeleton),
            spec,
        }
    }

    /// Its nodes and the rest of what was sent.
    pub fn spec(&self) -> &RigSpec {
        &self.spec
    }

    /// Whether it has the joints of the server's skeleton, so that what is made for those plays on it.
    pub fn is_humanoid(&self) -> bool {
        self.humanoid.is_some()
    }

    /// The server's skeleton with a humanoid's proportions.
    pub fn skeleton(&self) -> Option<&Skeleton> {
        self.humanoid.as_ref().map(|humanoid| &humanoid.skeleton)
    }

    /// A humanoid's legs' length from hip to ankle, in metres.
    pub fn leg_length(&self) -> Option<f64> {
        Some(
            self.humanoid
                .as_ref()?
                .chains
                .legs
                .as_ref()?
                .measures
                .length,
        )
    }

    /// Finds a node by its name, or else by its [`joint_key`].
    pub fn find(&self, name: &str) -> Option<usize> {
        let mut names = self.spec.nodes.iter().map(|node| &node.name);
        names.clone().position(|own| own == name).or_else(|| {
            let key = joint_key(name);
            names.position(|own| joint_key(own) == key)
        })
    }
}

/// The form in which joints' names are compared: in lower case, without a rig's prefix, and with
/// dots, dashes and spaces as underscores.
///
/// ```
/// use whipcord_motion::rig::joint_key;
///
/// assert_eq!(joint_key("mixamorig:LeftArm"), joint_key("leftarm"));
/// assert_eq!(joint_key("DEF-upper_arm.L"), "upper_arm_l");
/// ```
pub fn joint_key(name: &str) -> String {
    let name = name.rsplit([':', '|']).next().unwrap_or(name);
    let key = name.to_lowercase().replace(['.', '-', ' '], "_");
    let prefixes = [
        "mixamorig_",
        "mixamorig",
        "def_",
        "armature_",
        "bip01_",
        "j_bip_",
    ];
    prefixes
        .iter()
        .find_map(|prefix| key.strip_prefix(prefix))
        .unwrap_or(&key)
        .to_owned()
}
