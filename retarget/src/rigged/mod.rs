//! Reads a model as its own rig, with its clips as they were authored.

mod capsules;
mod clips;
mod compress;
mod keyed;
mod sharing;
mod travel;
mod worn;

use std::path::Path;

use glam::{Affine3A, DAffine3, DMat3, DQuat, DVec3, Quat, Vec3};
use whipcord_entities::text::{escape_controls, quote};
use whipcord_motion::Skeleton;
use whipcord_motion::rig::{Binding, Local, MAX_MORPHS, MAX_NODES, Morph, Node, RigSpec};

pub use self::clips::{BakedClip, ClipOptions};
pub use self::keyed::keyed_tracks;
use crate::binding::rotation_of;
use crate::error::{Error, Result, malformed};
use crate::file::{self, Nodes, Subtree, Surfaces};
use crate::{JointMap, Model, rigs};

/// What a model is read as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Usage {
    /// It stands upright and faces +y. Of several rigs in its file, it is the most complete one.
    Character,
    /// It is the whole file, in the frame that a prop is drawn in.
    Prop,
}

/// A model with its rig.
pub struct Rigged {
    model: Model,
    usage: Usage,
    spec: RigSpec,
    subtree: Subtree,
    /// Each node in the pose that the mesh was bound in, in the entity's frame.
    bound: Vec<Affine3A>,
    /// What is taken off the root nodes' translations, to bring one of several rigs to the origin.
    shift: Vec3,
    /// Why it is not a humanoid, if it is a character and is not one.
    pub no_humanoid: Option<String>,
}

impl Rigged {
    /// Opens a model whose buffers are `within` a folder. `map` adds pairs of a humanoid's joints.
    pub fn open(
        path: &Path,
        within: &Path,
        usage: Usage,
        skeleton: &Skeleton,
        map: &JointMap,
    ) -> Result<Self> {
        let model = Model::open(path, within)?;
        let (humanoid, no_humanoid) =
            match (usage == Usage::Character).then(|| rigs::find(&model, skeleton, map)) {
                Some(Ok(rigs)) => (
                    rigs.into_iter().next().filter(|rig| {
                        rig.pairs.contains_key("Hips")
                            && rig.binding.to_body.matrix3.determinant() > 0.0
                    }),
                    None,
                ),
                Some(Err(error @ (Error::NoSkeleton | Error::NotHumanoid { .. }))) => {
                    (None, Some(error.to_string()))
                }
                Some(Err(error)) => return Err(error),
                None => (None, None),
            };
        let main = humanoid
            .as_ref()
            .map(|rig| rig.pairs["Hips"])
            .or_else(|| Some(*model.largest_skin()?.first()? as usize));
        let main = main.filter(|_| usage == Usage::Character);
        let is_other = main.map_or_else(
            || vec![false; model.nodes.0.len()],
            |joint| model.other_rigs(joint),
        );
        let subtree = choose_nodes(&model.nodes, &is_other)?;

        let upright = match (&humanoid, usage) {
            (Some(rig), _) => square(rig.binding.to_body.matrix3),
            (None, Usage::Character) => {
                DQuat::from_mat3(&DMat3::from_cols(DVec3::NEG_X, DVec3::Z, DVec3::Y))
            }
            (None, Usage::Prop) => DQuat::from_rotation_x(std::f64::consts::FRAC_PI_2),
        };
        let bind_pose = model.bind_pose().ok();
        let bind_pose = bind_pose.as_ref().unwrap_or(&model.nodes);
        let offset = main
            .filter(|_| is_other.contains(&true))
            .map_or(DVec3::ZERO, |joint| model.nodes.place(joint));
        let shift = offset.reject_from(upright.conjugate() * DVec3::Z);
        let root = DAffine3::from_quat(upright) * DAffine3::from_translation(-shift);
        let bound = subtree
            .members
            .iter()
            .map(|&node| (root * bind_pose.0[node].rest).as_affine3a())
            .collect();

        let mut rigged = Self {
            spec: RigSpec {
                upright: upright.as_quat().normalize(),
                size: 1.0,
                ..RigSpec::default()
            },
            bound,
            shift: shift.as_vec3(),
            model,
            usage,
            subtree,
            no_humanoid,
        };
        rigged.add_nodes()?;
        if let Some(rig) = humanoid {
            let bind = |(joint, node, offset): (usize, usize, DQuat)| {
                Some(Binding {
                    joint: joint as u16,
                    node: rigged.subtree.find(node)? as u16,
                    offset: offset.as_quat().normalize(),
                })
            };
            rigged.spec.humanoid = rig.binding.offsets().filter_map(bind).collect();
        }
        let surfaces = if usage == Usage::Character {
            Surfaces::of(&rigged.model)
        } else {
            Surfaces::default()
        };
        rigged.measure(&surfaces, skeleton);
        if !rigged.spec.is_valid(skeleton.joints().len()) {
            return Err(malformed(
                "a node's position or scale is not a number, or is over a million",
            ));
        }
        Ok(rigged)
    }

    fn add_nodes(&mut self) -> Result<()> {
        for (index, &source) in self.subtree.members.iter().enumerate() {
            let node = &self.model.nodes.0[source];
            let parent = node
                .parent
                .and_then(|parent| self.subtree.find(parent))
                .map(|parent| parent as u16);
            let rest = self.local(&node.local, parent.is_none());
            self.spec.nodes.push(Node {
                name: label(&node.name),
                parent,
                source: source as u32,
                rest,
            });
            for (target, (name, weight)) in self.model.morph_targets(source).enumerate() {
                if self.spec.morphs.len() == MAX_MORPHS {
                    return Err(Error::TooLarge(format!(
                        "it has over {MAX_MORPHS} morph targets, with those of {}",
                        quote(&node.name)
                    )));
                }
                self.spec.morphs.push(Morph {
                    name: label(&name),
                    node: index as u16,
                    index: target as u16,
                    weight,
                });
            }
        }
        Ok(())
    }

    fn local(&self, local: &file::Local, is_root: bool) -> Local {
        let shift = if is_root { self.shift } else { Vec3::ZERO };
        Local::new(
            local.translation.as_vec3() - shift,
            local.rotation.as_quat(),
            local.scale.as_vec3(),
        )
    }

    /// Its rig.
    pub fn spec(&self) -> &RigSpec {
        &self.spec
    }

    /// The names of its clips.
    pub fn clip_names(&self) -> &[String] {
        self.model.clip_names()
    }

    /// The names of the nodes that have meshes.
    pub fn parts(&self) -> impl Iterator<Item = &str> {
        self.spec
            .nodes
            .iter()
            .filter(|node| self.model.nodes.0[node.source as usize].has_mesh)
            .map(|node| node.name.as_str())
    }

    fn is_joint(&self, node: usize) -> bool {
        self.model.nodes.0[self.subtree.members[node]].is_joint
    }

    /// A node's rotation in the pose that the mesh was bound in.
    fn bound_rotation(&self, node: usize) -> Quat {
        rotation_of(self.bound[node].as_daffine3().matrix3)
            .unwrap_or_default()
            .as_quat()
    }

    /// The node that stands for one of the skeleton's joints.
    fn node_of(&self, joint: usize) -> Option<&Binding> {
        self.spec
            .humanoid
            .iter()
            .find(|binding| usize::from(binding.joint) == joint)
    }
}

/// A name as it can be sent and printed.
fn label(name: &str) -> String {
    let name = escape_controls(name);
    name[..name.floor_char_boundary(256)].to_owned()
}

/// All the nodes or, where there are too many, those that move.
fn choose_nodes(nodes: &Nodes, is_other: &[bool]) -> Result<Subtree> {
    let own = || (0..nodes.0.len()).filter(|&node| !is_other[node]);
    let are_few = own().count() <= MAX_NODES;
    let subtree = Subtree::new(
        nodes,
        own().filter(|&node| are_few || nodes.0[node].is_joint || nodes.0[node].is_animated),
    )?;
    if subtree.members.is_empty() {
        return Err(malformed("it has no node that could move"));
    }
    Ok(subtree)
}

/// The rotation of some axes. If that is nearly made of right angles, it is made so exactly, because
/// the rest is only the model's posture.
fn square(axes: DMat3) -> DQuat {
    let rotation = rotation_of(axes).unwrap_or_default();
    let axes = DMat3::from_quat(rotation);
    let rounded = DMat3::from_cols_array(&axes.to_cols_array().map(f64::round));
    if rounded.abs_diff_eq(axes, 0.25) {
        DQuat::from_mat3(&rounded)
    } else {
        rotation
    }
}
