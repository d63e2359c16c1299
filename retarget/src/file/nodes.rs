//! A model's nodes at rest, and the few of them that are posed.

use std::collections::HashMap;

use glam::{DAffine3, DMat4, DQuat, DVec3};

use super::Curves;
use super::curves::rotation;
use super::document::{self, Document};
use crate::error::{Error, Result, malformed};

/// The deepest allowed hierarchy. It is far deeper than any rig, and it bounds every walk up to the
/// root.
const MOST_DEPTH: usize = 256;
/// The most nodes that are posed for each frame.
const MOST_POSED: usize = 1024;

#[derive(Clone, Copy)]
pub(crate) struct Local {
    pub translation: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
}

impl Local {
    fn of(node: &document::Node) -> Self {
        if let Some(matrix) = node
            .matrix
            .map(|matrix| DAffine3::from_mat4(DMat4::from_cols_array(&matrix)))
        {
            let (scale, turn, translation) = matrix.to_scale_rotation_translation();
            return Self {
                translation,
                rotation: rotation(turn.into()),
                scale,
            };
        }
        Self {
            translation: node.translation.unwrap_or_default().into(),
            rotation: rotation(node.rotation.unwrap_or_default().into()),
            scale: node.scale.map_or(DVec3::ONE, DVec3::from),
        }
    }

    pub fn affine(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}

#[derive(Clone)]
pub(crate) struct Node {
    pub name: String,
    /// The standard name that the file gives it as a part of a body, such as `leftUpperArm`.
    pub role: Option<String>,
    pub parent: Option<usize>,
    /// Whether a skin lists it, or it has a role.
    pub is_joint: bool,
    /// The largest skin that lists it.
    pub skin: Option<usize>,
    pub has_mesh: bool,
    pub is_animated: bool,
    /// In the file's world.
    pub rest: DAffine3,
    pub local: Local,
    pub depth: usize,
}

#[derive(Clone)]
pub(crate) struct Nodes(pub Vec<Node>);

impl Nodes {
    pub(super) fn new(document: &Document) -> Result<Self> {
        let node = |(index, node): (usize, &document::Node)| {
            let local = Local::of(node);
            Node {
                name: node.name.clone().unwrap_or_else(|| format!("node_{index}")),
                role: None,
                parent: None,
                is_joint: false,
                skin: None,
                has_mesh: node.mesh.is_some(),
                is_animated: false,
                rest: local.affine(),
                local,
                depth: 0,
            }
        };
        let mut nodes: Vec<Node> = document.nodes.iter().enumerate().map(node).collect();
        let missing = |index: u32| malformed(format!("there is no node {index}"));
        for (parent, node) in document.nodes.iter().enumerate() {
            for &child in &node.children {
                if nodes
                    .get_mut(child as usize)
                    .ok_or_else(|| missing(child))?
                    .parent
                    .replace(parent)
                    .is_some()
                {
                    return Err(malformed(format!("node {child} has two parents")));
                }
            }
        }
        for (index, skin) in document.skins_by_size() {
            for &joint in &skin.joints {
                let node = nodes
                    .get_mut(joint as usize)
                    .ok_or_else(|| missing(joint))?;
                (node.is_joint, node.skin) = (true, node.skin.or(Some(index)));
            }
        }
        for (role, node) in document.extensions.roles() {
            let node = nodes.get_mut(node as usize).ok_or_else(|| missing(node))?;
            (node.is_joint, node.role) = (true, Some(role.clone()));
        }
        let channels = document
            .animations
            .iter()
            .flat_map(|animation| &animation.channels);
        for (target, _) in channels.filter_map(|channel| channel.target.resolve()) {
            nodes
                .get_mut(target)
                .ok_or_else(|| malformed(format!("there is no node {target}")))?
                .is_animated = true;
        }
        let mut waiting: Vec<usize> = (0..nodes.len())
            .filter(|&node| nodes[node].parent.is_none())
            .collect();
        let mut placed = 0;
        while let Some(parent) = waiting.pop() {
            placed += 1;
            let (rest, depth) = (nodes[parent].rest, nodes[parent].depth + 1);
            if depth > MOST_DEPTH {
                return Err(Error::TooLarge(format!(
                    "its nodes are nested over {MOST_DEPTH} deep"
                )));
            }
            for child in document.nodes[parent]
                .children
                .iter()
                .map(|&child| child as usize)
            {
                (nodes[child].rest, nodes[child].depth) = (rest * nodes[child].rest, depth);
                waiting.push(child);
            }
        }
        if placed < nodes.len() {
            Err(malformed("a node is its own ancestor"))
        } else {
            Ok(Self(nodes))
        }
    }

    /// Returns the nodes with other rest transforms for some. The rest follow their parents.
    pub(super) fn resting_at(&self, rests: &HashMap<usize, DAffine3>) -> Self {
        let mut nodes = self.0.clone();
        let mut order: Vec<usize> = (0..nodes.len()).collect();
        order.sort_by_key(|&node| nodes[node].depth);
        for index in order {
            let node = &nodes[index];
            let parent = node
                .parent
                .map_or(DAffine3::IDENTITY, |parent| nodes[parent].rest);
            let rest = rests
                .get(&index)
                .copied()
                .unwrap_or(parent * node.local.affine());
            nodes[index].rest = rest;
        }
        Self(nodes)
    }

    /// From its parent up to its root.
    pub fn ancestors(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.0[node].parent, |&node| self.0[node].parent)
    }

    pub fn is_under(&self, node: usize, ancestor: usize) -> bool {
        self.ancestors(node).any(|node| node == ancestor)
    }

    pub fn place(&self, node: usize) -> DVec3 {
        self.0[node].rest.translation
    }
}

/// Some nodes and their ancestors, parents first.
#[derive(Clone)]
pub(crate) struct Subtree {
    /// For each of the model's nodes, its index here.
    indices: Vec<Option<usize>>,
    parents: Vec<Option<usize>>,
    pub rest: Vec<Local>,
    /// Each one's index among the model's nodes.
    pub members: Vec<usize>,
}

impl Subtree {
    pub fn new(nodes: &Nodes, wanted: impl Iterator<Item = usize>) -> Result<Self> {
        let mut members: Vec<usize> = wanted
            .flat_map(|node| nodes.ancestors(node).chain([node]))
            .collect();
        members.sort_unstable_by_key(|&node| (nodes.0[node].depth, node));
        members.dedup();
        if members.len() > MOST_POSED {
            return Err(Error::TooLarge(format!(
                "it has over {MOST_POSED} joints and nodes that they hang from"
            )));
        }
        let mut indices = vec![None; nodes.0.len()];
        members
            .iter()
            .enumerate()
            .for_each(|(index, &node)| indices[node] = Some(index));
        Ok(Self {
            parents: members
                .iter()
                .map(|&node| indices[nodes.0[node].parent?])
                .collect(),
            rest: members.iter().map(|&node| nodes.0[node].local).collect(),
            indices,
            members,
        })
    }

    pub fn find(&self, node: usize) -> Option<usize> {
        *self.indices.get(node)?
    }

    /// Each member's transform at a time, with `root` in place of the file's world.
    pub fn pose(&self, curves: &Curves, time: f64, root: &DAffine3) -> Vec<DAffine3> {
        let mut locals = self.rest.clone();
        curves.apply(time, &mut locals);
        let mut posed: Vec<DAffine3> = Vec::with_capacity(locals.len());
        for (local, parent) in locals.iter().zip(&self.parents) {
            posed.push(*parent.map_or(root, |parent| &posed[parent]) * local.affine());
        }
        posed
    }
}
