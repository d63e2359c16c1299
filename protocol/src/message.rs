//! The messages of a connection's reliable stream, as the server and the client use them. Each
//! protocol version converts them to types of its own.

use glam::DVec3;
use serde::{Deserialize, Serialize};
use whipcord_entities::{Entity, Id, Movement, Part};
use whipcord_motion::{Definition, DefinitionId, SkeletonSpec};

use crate::{ClientSide, CloseReason, Hello, Route};

/// A message from a client.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ToServer {
    /// The client introduces itself. This is always its first message.
    Hello(Hello),
    /// The client has downloaded the resources' files.
    Loaded,
    /// The player has stopped, in this epoch. It is sent reliably because no later datagram would
    /// make up for a loss.
    Rest(u32, Movement),
    /// The same as [`Rest`](Self::Rest), with the way that the player came.
    RestAfter(u32, Movement, Route),
    /// The answer to [`ToClient::SolidsSent`]: its time, and the server time at which it arrived.
    SolidsKnown(f64, f64),
    /// A line of chat, or a command.
    Chat(String),
    /// An event's name, and its payload as JSON text.
    Event(String, String),
    /// How many seconds in the past the client shows the moving players that are nearest to it.
    ViewDelays(Vec<(Id, f64)>),
    /// The player has chosen this item of a menu, counted from 0, or has used a prompt.
    Choose(Id, u32),
}

/// A message from the server.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ToClient {
    /// The client has been admitted. Only [`JoinStatus`](Self::JoinStatus) or a refusal can come
    /// before it.
    Welcome(Box<Welcome>),
    /// A line for someone who is waiting to be admitted.
    JoinStatus(String),
    /// The server's release, such as `1.2.3`. It follows the welcome.
    ServerVersion(String),
    /// The world has no floor at z = 0. It follows the welcome.
    NoFloor,
    /// The secret that opens sealed files, and the running resources in the order that they
    /// started.
    Resources([u8; 32], Vec<RunningResource>),
    /// The server time from which the entities that follow count as in view.
    Time(f64),
    /// An animation. It is sent once, before its first use.
    Define(DefinitionId, Definition),
    /// A rig, or an animation of one. It is sent and forgotten as an animation is.
    Asset(DefinitionId, whipcord_motion::Asset),
    /// What client scripts can play. It comes after everything that it names.
    SharedAnimations(whipcord_entities::SharedAnimations),
    /// Nothing uses this animation any more.
    Forget(DefinitionId),
    /// A whole entity. It replaces any that the client has with this id.
    Entity(Id, Box<Entity>),
    /// One part of an entity that the client has.
    Update(Id, Part),
    /// An entity's newest action starts again at this server time, as [`restarted`](whipcord_motion::restarted) says.
    Restart(Id, f64),
    /// An entity is gone, or out of view.
    Remove(Id),
    /// The velocity of the wind in every dimension, in m/s. It is zero until this is sent.
    Wind(DVec3),
    /// The player is being put somewhere else at this server time, and should hold still until the
    /// solids there have arrived.
    SolidsComing(f64),
    /// The client has the solids in its view as they were at this server time, or newer.
    SolidsSent(f64),
    /// The client has the world, including all that `playerReady` did to it.
    Ready,
    /// A line of chat.
    Chat(ChatLine),
    /// An event's name, and its payload as JSON text.
    Event(String, String),
    /// A sound, a burst or the like.
    Cue(whipcord_entities::presentation::Cue),
    /// Why the connection ends. This is always the last message.
    Close(CloseReason),
}

/// The engine of a resource whose server names none.
pub(crate) const FIRST_ENGINE: &str = "boa";

/// A running resource.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RunningResource {
    /// Its name, files and client scripts.
    pub listing: ResourceListing,
    /// The number of the edition that its scripts are written for.
    pub edition: u32,
    /// The name of the engine that runs its JavaScript, as a manifest gives it.
    pub engine: String,
}

impl From<ResourceListing> for RunningResource {
    /// A resource of edition 1.
    fn from(listing: ResourceListing) -> Self {
        Self {
            listing,
            edition: 1,
            engine: FIRST_ENGINE.into(),
        }
    }
}

/// What a client learns on being admitted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Welcome {
    /// Its own player.
    pub id: Id,
    /// The server's `name` setting.
    pub server_name: Option<String>,
    /// How often movement is sent, in Hz.
    pub send_rate: u32,
    /// `None` is the built-in one.
    pub skeleton: Option<SkeletonSpec>,
}

/// A line of chat.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChatLine {
    /// A nickname, or what a script chose.
    pub author: String,
    /// Plain text, never markup.
    pub text: String,
    /// As `#rrggbb`.
    pub color: Option<String>,
}

impl ChatLine {
    /// The author of a script's line, unless the script chooses another.
    pub const SERVER: &str = "Server";

    /// Makes the line that passes on what a player said. Its author is never
    /// [`SERVER`](Self::SERVER), whatever their nickname.
    pub fn from_player(nickname: &str, text: &str) -> Self {
        let suffix = if nickname == Self::SERVER {
            " (player)"
        } else {
            ""
        };
        Self {
            author: format!("{nickname}{suffix}"),
            text: text.to_owned(),
            color: None,
        }
    }
}

/// One file of a resource that clients get.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileEntry {
    /// Relative to the resource's folder, with forward slashes.
    pub path: String,
    /// In bytes, before sealing.
    pub size: u64,
    /// BLAKE3 of the content.
    #[serde(with = "serde_bytes")]
    pub hash: [u8; 32],
}

/// A running resource's name, files and client scripts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ResourceListing {
    /// From its manifest.
    pub name: String,
    /// Differs each time it starts.
    pub run: u64,
    /// What a client must have.
    pub files: Vec<FileEntry>,
    /// What it runs on clients, if anything.
    pub client: Option<ClientSide>,
}
