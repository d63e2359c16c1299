//! The replicated world: what the server mirrors and each client keeps a copy of.

use std::collections::BTreeMap;

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};
use whipcord_motion::{
    Action, Aims, AnimationState, Definition, DefinitionId, Glide, Layer, PhysicalProp, Playing,
    PropPlace, Transform,
};

use crate::Movement;

/// A player's or a prop's id. They share one sequence, and none is used twice.
pub type Id = u64;

/// The dimension that players start in.
pub const DEFAULT_DIMENSION: u32 = u32::MAX;

/// How far a player whose heading is held may look around, in degrees. The game's camera keeps to it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LookLimits {
    /// To either side.
    pub yaw: f64,
    /// Above the horizon.
    pub up: f64,
    /// Below the horizon.
    pub down: f64,
}

/// What the server holds still.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Lock {
    /// Nothing.
    #[default]
    Free,
    /// The position.
    Place,
    /// The position and the heading.
    PlaceAndHeading(Option<LookLimits>),
}

impl Lock {
    /// What is believed of a movement, for a player who was `at`.
    pub fn restrain(self, at: &Movement, wanted: Movement) -> Movement {
        let held = Movement {
            time: wanted.time,
            velocity: DVec3::ZERO,
            ..*at
        };
        match self {
            Self::Free => wanted,
            Self::Place => Movement {
                heading: wanted.heading,
                ..held
            },
            Self::PlaceAndHeading(_) => held,
        }
    }
}

/// Where a player is, sent reliably: on arrival in view, on a new epoch, and on coming to rest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    /// Raised by a teleport, spawn, lock or change of dimension. Movement from an older one is dropped.
    pub epoch: u32,
    /// What stands for this player and epoch in datagrams. The server gives it.
    pub tag: u32,
    /// The last movement that the server believed.
    pub movement: Movement,
    /// Players see only their own.
    pub dimension: u32,
    /// What the server holds still.
    pub lock: Lock,
}

/// A player, as everyone who sees them does.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PlayerState {
    /// Chosen by the client; not unique.
    pub nickname: String,
    /// Where they are.
    pub placement: Placement,
    /// What they hold and play.
    pub performance: AnimationState,
    /// `player.state`, each value as JSON text.
    pub values: BTreeMap<String, String>,
}

/// A part of a player that changes as a whole. The short names are what goes on the wire.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "each replaces the field of that name")]
pub enum PlayerPart {
    #[serde(rename = "p")]
    Placement(Placement),
    #[serde(rename = "h")]
    Held(Option<PhysicalProp>),
    #[serde(rename = "a")]
    Actions(Vec<Action>),
    #[serde(rename = "l")]
    Layers(Vec<Layer>),
    #[serde(rename = "o")]
    Pose(Option<Playing>),
    #[serde(rename = "i")]
    Aims(Aims),
    /// One key of `player.state`; `None` removes it.
    #[serde(rename = "v")]
    Value(String, Option<String>),
}

/// Names a [`PlayerPart`], so that changes that are waiting merge.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "as in `PlayerPart`")]
pub enum PartKey {
    Placement,
    Held,
    Actions,
    Layers,
    Pose,
    Aims,
    Value(String),
}

impl PartKey {
    /// The parts of a [`AnimationState`].
    pub const PERFORMANCE: [Self; 5] = [
        Self::Held,
        Self::Actions,
        Self::Layers,
        Self::Pose,
        Self::Aims,
    ];
}

impl PlayerState {
    /// Replaces one part, and says which.
    pub fn apply(&mut self, part: PlayerPart) -> PartKey {
        fn set<T>(field: &mut T, value: T, key: PartKey) -> PartKey {
            *field = value;
            key
        }
        let performance = &mut self.performance;
        match part {
            PlayerPart::Placement(placement) => {
                set(&mut self.placement, placement, PartKey::Placement)
            }
            PlayerPart::Held(held) => set(&mut performance.held, held, PartKey::Held),
            PlayerPart::Actions(actions) => {
                set(&mut performance.actions, actions, PartKey::Actions)
            }
            PlayerPart::Layers(layers) => set(&mut performance.layers, layers, PartKey::Layers),
            PlayerPart::Pose(pose) => set(&mut performance.pose, pose, PartKey::Pose),
            PlayerPart::Aims(aims) => set(&mut performance.aims, aims, PartKey::Aims),
            PlayerPart::Value(key, value) => {
                match value {
                    Some(value) => self.values.insert(key.clone(), value),
                    None => self.values.remove(&key),
                };
                PartKey::Value(key)
            }
        }
    }

    /// One part as it is now.
    pub fn part(&self, key: &PartKey) -> PlayerPart {
        let performance = &self.performance;
        match key {
            PartKey::Placement => PlayerPart::Placement(self.placement),
            PartKey::Held => PlayerPart::Held(performance.held),
            PartKey::Actions => PlayerPart::Actions(performance.actions.clone()),
            PartKey::Layers => PlayerPart::Layers(performance.layers.clone()),
            PartKey::Pose => PlayerPart::Pose(performance.pose),
            PartKey::Aims => PlayerPart::Aims(performance.aims),
            PartKey::Value(key) => PlayerPart::Value(key.clone(), self.values.get(key).cloned()),
        }
    }
}

/// How a game should simulate a world prop. Whipcord only carries it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum PropPhysics {
    /// Solid and fixed.
    #[default]
    Static,
    /// Solid and falling.
    Rigid,
    /// Not solid.
    None,
}

/// The joint that a prop follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attachment {
    /// The player.
    pub holder: Id,
    /// An index into the skeleton's joints.
    pub joint: u16,
}

/// A world prop.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PropState {
    /// A relative path or a bare name, to be compared without case.
    pub model: String,
    /// In the world, or in the joint's frame if it is attached.
    pub position: DVec3,
    /// Likewise.
    pub rotation: DQuat,
    /// Along its own axes.
    pub scale: DVec3,
    /// How a game should simulate it.
    pub physics: PropPhysics,
    /// An invisible prop is on no client.
    pub visible: bool,
    /// Ignored while it is attached: it is seen wherever its holder is.
    pub dimension: u32,
    /// The joint that it follows.
    pub attachment: Option<Attachment>,
    /// How it is shown getting to `position`.
    pub glide: Option<Glide>,
}

impl PropState {
    /// Where it is shown at a server time: in the world, or in its joint's frame.
    pub fn shown(&self, now: f64) -> Transform {
        self.glide
            .as_ref()
            .and_then(|glide| glide.at(now))
            .unwrap_or(Transform {
                position: self.position,
                rotation: self.rotation,
            })
    }

    /// Where it is at a server time, for IK to follow.
    pub fn place(&self, now: f64) -> PropPlace {
        let position = self.shown(now).position;
        match self.attachment {
            Some(Attachment { holder, joint }) => PropPlace::Attached {
                holder,
                joint: joint.into(),
                offset: position,
            },
            None => PropPlace::Free(position),
        }
    }
}

/// A definition's name on the wire: the start of the BLAKE3 hash of its encoding.
pub fn definition_id(definition: &Definition) -> DefinitionId {
    let hash = blake3::hash(&crate::encode(definition));
    DefinitionId(
        hash.as_bytes()[..8]
            .iter()
            .fold(0, |id, &byte| id << 8 | u64::from(byte)),
    )
}
