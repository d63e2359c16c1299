//! What comes out of the scripts.
#![allow(
    missing_docs,
    reason = "the variants are documented, and their fields are named for what they hold"
)]

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;
use serde::{Deserialize, Serialize};
use whipcord_entities::{Entity, Id, Lock, Part, PartName};
use whipcord_motion::{Definition, DefinitionId};
use whipcord_protocol::v1::layout;
use whipcord_protocol::v2::embedded;
use whipcord_protocol::{ChatLine, ClientSide};
use whipcord_resources::{Edition, JsEngine};

use crate::{ConnectionId, FetchCommand, ForGame, ForRunner, MovingBodies, Request};

/// What one tick did.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Batch {
    pub changes: Vec<Change>,
    /// Whose the entities and parts in these changes are, by the resource's name. If the scripts
    /// are lost, this tells the server what the resource that is to blame had made.
    #[serde(default)]
    pub owners: BTreeMap<String, Vec<Owned>>,
    /// The highest id given so far.
    pub last_id: Id,
    /// When the scripts need a tick even if nothing happens.
    pub wake_at: Option<f64>,
    /// Whether resources are still starting or stopping.
    pub busy: bool,
    /// Whether the scripts need a tick whenever someone has moved.
    #[serde(default)]
    pub follows_movement: bool,
    /// The rigid bodies that are moving, at most once for each of the server's sends. They apply
    /// after the changes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bodies: Option<MovingBodies>,
    /// The NPCs that have moved, each with its epoch. One without a velocity has stopped. They apply
    /// after the changes.
    #[serde(
        default,
        skip_serializing_if = "Vec::is_empty",
        with = "crate::tick::compact_moves"
    )]
    pub moves: Vec<(Id, u32, whipcord_entities::Movement)>,
    /// From a host on a client.
    pub for_game: Vec<ForGame>,
    /// From a host on a client, when they have changed: the labels of all bound keys that have one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key_labels: Option<BTreeMap<String, String>>,
    /// From a host that runs a test.
    pub for_runner: Vec<ForRunner>,
}

/// Something that goes when its resource stops.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Owned {
    /// An entity that it made.
    Entity(Id),
    /// A part of an entity that it did not make.
    Part(Id, PartName),
    /// One of an entity's layers, by the layer's id.
    Layer(Id, Id),
    /// The wind, which it was the last to set.
    Wind,
}

/// Who sees a value of `player.state`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scope {
    Broadcast,
    Owner,
    Server,
}

/// Which of the players near an entity see it. Clients are never told.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Audience {
    /// `None` is everyone.
    pub only: Option<BTreeSet<Id>>,
    pub except: BTreeSet<Id>,
}

impl Audience {
    pub fn includes(&self, player: Id) -> bool {
        self.only.as_ref().is_none_or(|only| only.contains(&player))
            && !self.except.contains(&player)
    }
}

/// One effect of the scripts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Change {
    /// Lets a connection in, as the player with this id.
    Admit(ConnectionId, Id),
    /// Refuses a newcomer or kicks a player.
    Disconnect(ConnectionId, String),
    /// A line for a newcomer who is waiting to be admitted.
    JoinStatus(ConnectionId, String),
    /// `playerReady` has run.
    Ready(Id),
    /// Starts a new epoch for an entity whose movement is streamed. Without a position or a
    /// heading, the server keeps the one that it has, which may be newer than the scripts'.
    Place {
        id: Id,
        epoch: u32,
        position: Option<DVec3>,
        heading: Option<f64>,
        dimension: u32,
        #[serde(with = "layout")]
        lock: Lock,
    },
    /// Makes an entity, in place of any that has this id. Everyone may see it.
    Insert(Id, #[serde(with = "embedded")] Box<Entity>),
    /// Replaces one part of an entity. Whether its place is streamed is fixed when it is made.
    Update(Id, #[serde(with = "embedded")] Part),
    /// Sets one key of an entity's state to JSON text. A value that only scripts may see counts as
    /// removed.
    State {
        id: Id,
        key: String,
        value: Option<String>,
        owner_only: bool,
    },
    /// Says who may see an entity.
    Audience(Id, Audience),
    /// Destroys an entity.
    Remove(Id),
    /// Sets the velocity of the wind, in m/s.
    Wind(DVec3),
    /// Supplies an animation, before its first use.
    Define(
        #[serde(with = "layout")] DefinitionId,
        #[serde(with = "embedded")] Definition,
    ),
    /// Supplies a rig or an animation of one, before its first use.
    Asset(
        #[serde(with = "layout")] DefinitionId,
        #[serde(with = "embedded")] whipcord_motion::Asset,
    ),
    /// Replaces what client scripts can play.
    SharedAnimations(#[serde(with = "embedded")] whipcord_entities::SharedAnimations),
    /// Nothing uses this animation any more.
    Forget(#[serde(with = "layout")] DefinitionId),
    /// A line of chat, for one player or for everyone. From a client's scripts, it is for the server.
    Chat(Option<Id>, #[serde(with = "layout")] ChatLine),
    /// An event's name and its payload as JSON text, for one player or for everyone.
    Event(Option<Id>, String, String),
    ResourceStarted {
        name: String,
        #[serde(with = "layout")]
        client: Option<ClientSide>,
        edition: Edition,
        #[serde(default)]
        engine: JsEngine,
    },
    ResourceStopped(String),
    /// Slow work for the server to do. It is answered by an [`Input::Done`](crate::Input::Done)
    /// with the same number.
    Request(u64, Request),
    /// A command for the fetch with this number.
    Fetch(u64, FetchCommand),
    /// A sound, a burst or the like, for these players. From a client's scripts, it is for that client.
    Cue(
        Vec<Id>,
        #[serde(with = "embedded")] whipcord_entities::presentation::Cue,
    ),
    /// The bans that scripts have added or lifted in this tick, by identity or address.
    Bans(BTreeMap<String, Option<crate::Ban>>),
}
