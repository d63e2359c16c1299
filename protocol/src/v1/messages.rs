//! Version 1's messages. The short names are what goes on the wire.

use serde::{Deserialize, Serialize};
use whipcord_entities::{Id, Movement};
use whipcord_motion::{Definition, DefinitionId};

use super::layout;
use super::state::{PlayerPart, PlayerState, PropState};
use crate::{ChatLine, Hello, ResourceListing, Welcome};

/// From a client, reliably and in order.
#[deprecated(
    note = "this is version 1's form; use `ToServer` with a `ClientCodec` or a `ServerCodec`"
)]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ClientMessage {
    /// Always the first.
    #[serde(rename = "h")]
    Hello(#[serde(with = "layout")] Hello),
    /// It has the resources' files.
    #[serde(rename = "l")]
    Loaded,
    /// It has stopped, in this epoch. A datagram could be lost, and no other would follow.
    #[serde(rename = "r")]
    Rest(u32, #[serde(with = "layout")] Movement),
    /// A line of chat, or a command.
    #[serde(rename = "c")]
    Chat(String),
    /// A name, and a payload as JSON text.
    #[serde(rename = "e")]
    Event(String, String),
}

/// From the server, reliably and in order.
#[deprecated(
    note = "this is version 1's form; use `ToClient` with a `ClientCodec` or a `ServerCodec`"
)]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ServerMessage {
    /// Always the first, unless the client is refused.
    #[serde(rename = "w")]
    Welcome(#[serde(with = "layout")] Box<Welcome>),
    /// The secret that opens sealed files, and the running resources in the order they started.
    #[serde(rename = "m")]
    Resources(
        #[serde(with = "serde_bytes")] [u8; 32],
        #[serde(with = "layout")] Vec<ResourceListing>,
    ),
    /// The server time from which the players that follow count as in view.
    #[serde(rename = "t")]
    Time(f64),
    /// Sent once, before its first use.
    #[serde(rename = "d")]
    Define(
        #[serde(with = "layout")] DefinitionId,
        #[serde(with = "layout")] Definition,
    ),
    /// Nothing uses it any more.
    #[serde(rename = "f")]
    Forget(#[serde(with = "layout")] DefinitionId),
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
    Chat(#[serde(with = "layout")] ChatLine),
    /// A name, and a payload as JSON text.
    #[serde(rename = "e")]
    Event(String, String),
    /// Why the connection ends. Always the last.
    #[serde(rename = "q")]
    Close(String),
}
