//! Version 1's two kinds of entity: players and props.

use std::collections::BTreeMap;

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};
use whipcord_entities::{Attachment, Placement, PropPhysics};
use whipcord_motion::{Action, Aims, AnimationState, Glide, Layer, PhysicalProp, Playing};

use super::layout;

/// A player, as everyone who sees them does.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[deprecated(note = "this is version 1's form; use `whipcord_entities::Entity`")]
pub struct PlayerState {
    /// Chosen by the client; not unique.
    pub nickname: String,
    /// Where they are.
    #[serde(with = "layout")]
    pub placement: Placement,
    /// What they hold and play.
    #[serde(with = "layout")]
    pub performance: AnimationState,
    /// `player.state`, each value as JSON text.
    pub values: BTreeMap<String, String>,
}

/// A part of a player that changes as a whole. The short names are what goes on the wire.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "each replaces the field of that name")]
#[deprecated(note = "this is version 1's form; use `whipcord_entities::Part`")]
pub enum PlayerPart {
    #[serde(rename = "p")]
    Placement(#[serde(with = "layout")] Placement),
    #[serde(rename = "h")]
    Held(#[serde(with = "layout")] Option<PhysicalProp>),
    #[serde(rename = "a")]
    Actions(#[serde(with = "layout")] Vec<Action>),
    #[serde(rename = "l")]
    Layers(#[serde(with = "layout")] Vec<Layer>),
    #[serde(rename = "o")]
    Pose(#[serde(with = "layout")] Option<Playing>),
    #[serde(rename = "i")]
    Aims(#[serde(with = "layout")] Aims),
    /// One key of `player.state`; `None` removes it.
    #[serde(rename = "v")]
    Value(String, Option<String>),
}

/// A world prop.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[deprecated(note = "this is version 1's form; use `whipcord_entities::Entity`")]
pub struct PropState {
    /// A relative path or a bare name, to be compared without case.
    pub model: String,
    /// In the world, or in the joint's frame if it is attached.
    #[serde(with = "layout")]
    pub position: DVec3,
    /// Likewise.
    #[serde(with = "layout")]
    pub rotation: DQuat,
    /// Along its own axes.
    #[serde(with = "layout")]
    pub scale: DVec3,
    /// How a game should simulate it.
    #[serde(with = "layout")]
    pub physics: PropPhysics,
    /// An invisible prop is on no client.
    pub visible: bool,
    /// Ignored while it is attached: it is seen wherever its holder is.
    pub dimension: u32,
    /// The joint that it follows.
    #[serde(with = "layout")]
    pub attachment: Option<Attachment>,
    /// How it is shown getting to `position`.
    #[serde(with = "layout")]
    pub glide: Option<Glide>,
}
