//! Rigs, and the definitions that move them.

use std::sync::Arc;

use glam::{Quat, Vec3};
use prost::Message;
use whipcord_motion::rig::{self, Local, MAX_MORPHS, MAX_NODES};
use whipcord_motion::{self as motion, MAX_BLEND_MEMBERS, MAX_CAPSULES};

use super::animation::Definition;
use super::tagged::{List, Result, Tagged, narrow, read, read_list, write, write_list};

#[derive(Clone, PartialEq, Message)]
pub(super) struct Asset {
    #[prost(message, optional, tag = "1")]
    rig: Option<Rig>,
    #[prost(message, optional, tag = "2")]
    definition: Option<Definition>,
    /// Of [`Tracks`](super::tracks::Tracks), one for each of the definition's members.
    #[prost(bytes = "vec", repeated, tag = "3")]
    tracks: List,
}

impl Tagged for motion::Asset {
    type Wire = Asset;

    fn to_wire(&self) -> Asset {
        match self {
            Self::Rig(rig) => Asset {
                rig: Some(rig.to_wire()),
                ..Asset::default()
            },
            Self::Clips(definition, tracks) => Asset {
                rig: None,
                definition: write(definition),
                tracks: write_list(tracks),
            },
        }
    }

    fn from_wire(wire: Asset) -> Result<Self> {
        Ok(match wire.rig {
            Some(rig) => Self::Rig(Arc::new(Tagged::from_wire(rig)?)),
            None => Self::Clips(
                read(wire.definition)?,
                read_list(wire.tracks, MAX_BLEND_MEMBERS)?,
            ),
        })
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Rig {
    #[prost(bytes = "vec", repeated, tag = "1")]
    nodes: List,
    /// The upright rotation, the size, the height and the ankles' height.
    #[prost(float, repeated, tag = "2")]
    measures: Vec<f32>,
    #[prost(bytes = "vec", repeated, tag = "3")]
    humanoid: List,
    #[prost(bytes = "vec", repeated, tag = "4")]
    follows: List,
    #[prost(bytes = "vec", repeated, tag = "5")]
    capsules: List,
    #[prost(bytes = "vec", repeated, tag = "6")]
    morphs: List,
}

impl Tagged for rig::RigSpec {
    type Wire = Rig;

    fn to_wire(&self) -> Rig {
        Rig {
            nodes: write_list(&self.nodes),
            measures: [
                &self.upright.to_array()[..],
                &[self.size, self.height, self.ankle_height],
            ]
            .concat(),
            humanoid: write_list(&self.humanoid),
            follows: write_list(&self.follows),
            capsules: write_list(&self.capsules),
            morphs: write_list(&self.morphs),
        }
    }

    fn from_wire(wire: Rig) -> Result<Self> {
        let [x, y, z, w, size, height, ankle_height] = narrow(wire.measures)?;
        Ok(Self {
            nodes: read_list(wire.nodes, MAX_NODES)?,
            upright: Quat::from_xyzw(x, y, z, w),
            size,
            height,
            ankle_height,
            humanoid: read_list(wire.humanoid, MAX_NODES)?,
            follows: read_list(wire.follows, MAX_NODES)?,
            capsules: read_list(wire.capsules, MAX_CAPSULES)?,
            morphs: read_list(wire.morphs, MAX_MORPHS)?,
        })
    }
}

/// A node, a binding, a capsule or a morph target. Each says below what it keeps in the fields.
#[derive(Clone, PartialEq, Message)]
pub(super) struct Item {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(uint32, tag = "2")]
    node: u32,
    #[prost(uint32, tag = "3")]
    index: u32,
    #[prost(float, repeated, tag = "4")]
    numbers: Vec<f32>,
}

/// `node` is one more than its parent, or 0. `index` is its place in the file.
impl Tagged for rig::Node {
    type Wire = Item;

    fn to_wire(&self) -> Item {
        let [translation, rotation, scale] = self.rest.0.map(|part| part.to_array());
        let numbers = [&translation[..3], &rotation, &scale[..3]].concat();
        Item {
            name: self.name.clone(),
            node: self.parent.map_or(0, |parent| u32::from(parent) + 1),
            index: self.source,
            numbers,
        }
    }

    fn from_wire(wire: Item) -> Result<Self> {
        let numbers: [f32; 10] = narrow(wire.numbers)?;
        let rest = Local::new(
            Vec3::from_slice(&numbers),
            Quat::from_slice(&numbers[3..]),
            Vec3::from_slice(&numbers[7..]),
        );
        Ok(Self {
            name: wire.name,
            parent: wire.node.checked_sub(1).map(narrow).transpose()?,
            source: wire.index,
            rest,
        })
    }
}

/// `index` is the joint.
impl Tagged for rig::Binding {
    type Wire = Item;

    fn to_wire(&self) -> Item {
        Item {
            name: String::new(),
            node: self.node.into(),
            index: self.joint.into(),
            numbers: self.offset.to_array().into(),
        }
    }

    fn from_wire(wire: Item) -> Result<Self> {
        Ok(Self {
            joint: narrow(wire.index)?,
            node: narrow(wire.node)?,
            offset: Quat::from_array(narrow(wire.numbers)?),
        })
    }
}

/// The numbers are its two ends and its radius.
impl Tagged for rig::NodeCapsule {
    type Wire = Item;

    fn to_wire(&self) -> Item {
        let numbers = self
            .ends
            .iter()
            .flat_map(Vec3::to_array)
            .chain([self.radius])
            .collect();
        Item {
            node: self.node.into(),
            numbers,
            ..Item::default()
        }
    }

    fn from_wire(wire: Item) -> Result<Self> {
        let numbers: [f32; 7] = narrow(wire.numbers)?;
        Ok(Self {
            node: narrow(wire.node)?,
            ends: [0, 3].map(|start| Vec3::from_slice(&numbers[start..])),
            radius: numbers[6],
        })
    }
}

/// The number is its weight.
impl Tagged for rig::Morph {
    type Wire = Item;

    fn to_wire(&self) -> Item {
        Item {
            name: self.name.clone(),
            node: self.node.into(),
            index: self.index.into(),
            numbers: vec![self.weight],
        }
    }

    fn from_wire(wire: Item) -> Result<Self> {
        let [weight] = narrow(wire.numbers)?;
        Ok(Self {
            name: wire.name,
            node: narrow(wire.node)?,
            index: narrow(wire.index)?,
            weight,
        })
    }
}
