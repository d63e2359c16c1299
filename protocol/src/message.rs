//! What crosses the network. The short names are what goes on the wire.

use serde::{Deserialize, Serialize};
use whipcord_motion::{Definition, DefinitionId, SkeletonSpec};

use crate::{ClientSide, Hello, Id, Movement, PlayerPart, PlayerState, PropState};

/// From a client, reliably and in order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ClientMessage {
    /// Always the first.
    #[serde(rename = "h")]
    Hello(Hello),
    /// It has the resources' files.
    #[serde(rename = "l")]
    Loaded,
    /// It has stopped, in this epoch. A datagram could be lost, and no other would follow.
    #[serde(rename = "r")]
    Rest(u32, Movement),
    /// A line of chat, or a command.
    #[serde(rename = "c")]
    Chat(String),
    /// A name, and a payload as JSON text.
    #[serde(rename = "e")]
    Event(String, String),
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

/// A running resource, as clients know it.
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

/// From the server, reliably and in order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ServerMessage {
    /// Always the first, unless the client is refused.
    #[serde(rename = "w")]
    Welcome(Box<Welcome>),
    /// The secret that opens sealed files, and the running resources in the order they started.
    #[serde(rename = "m")]
    Resources(
        #[serde(with = "serde_bytes")] [u8; 32],
        Vec<ResourceListing>,
    ),
    /// The server time from which the players that follow count as in view.
    #[serde(rename = "t")]
    Time(f64),
    /// Sent once, before its first use.
    #[serde(rename = "d")]
    Define(DefinitionId, Definition),
    /// Nothing uses it any more.
    #[serde(rename = "f")]
    Forget(DefinitionId),
    /// A player, whole.
    #[serde(rename = "n")]
    Player(Id, Box<PlayerState>),
    /// One part of a player in view.
    #[serde(rename = "u")]
    Update(Id, PlayerPart),
    /// A prop, whole.
    #[serde(rename = "p")]
    Prop(Id, PropState),
    /// A player or a prop is gone, or out of view.
    #[serde(rename = "x")]
    Remove(Id),
    /// The client has the world, with all that `playerReady` did to it.
    #[serde(rename = "r")]
    Ready,
    /// A line of chat.
    #[serde(rename = "c")]
    Chat(ChatLine),
    /// A name, and a payload as JSON text.
    #[serde(rename = "e")]
    Event(String, String),
    /// Why the connection ends. Always the last.
    #[serde(rename = "q")]
    Close(String),
}

/// Unreliable, in either direction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Datagram {
    /// A client asks the time, with a number to match the answer by.
    #[serde(rename = "i")]
    Ping(u16),
    /// The server's time on receiving that ping.
    #[serde(rename = "o")]
    Pong(u16, f64),
    /// A client's own [`Move`](crate::Move), packed, with its time on the server's clock.
    #[serde(rename = "m")]
    Move(f64, #[serde(with = "serde_bytes")] Vec<u8>),
    /// The server's time of sending, and other players' movements for a [`CrowdReader`](crate::CrowdReader).
    #[serde(rename = "c")]
    Crowd(f64, #[serde(with = "serde_bytes")] Vec<u8>),
}
