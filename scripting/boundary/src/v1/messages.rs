//! Version 1's messages and records.
#![allow(
    missing_docs,
    reason = "the variants are documented, and their fields are named for what they hold"
)]

use glam::DVec3;
use serde::{Deserialize, Serialize};
use whipcord_entities::{Id, Lock, Movement, Placement};
use whipcord_motion::{Definition, DefinitionId};
use whipcord_protocol::v1::{PlayerPart, PlayerState, PropState, layout};
use whipcord_protocol::{ChatLine, ClientSide, Hello};
use whipcord_resources::{ModuleFiles, Resource};

use crate::record::Start;
use crate::{
    Audience, Command, ConnectionId, ForGame, ForRunner, Found, LogLine, Lookup, Origin, Request,
    Response, TestInput,
};

/// Everything that has happened since the last one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[deprecated(note = "this is version 1's form; use `whipcord_scripting_boundary::Tick`")]
pub struct Tick {
    /// The server's time, which stands still for the whole tick.
    pub now: f64,
    /// Each player's newest movement, with its epoch.
    #[serde(with = "layout")]
    pub moves: Vec<(Id, u32, Movement)>,
    pub inputs: Vec<Input>,
}

/// Something that happened outside the scripts.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[deprecated(note = "this is version 1's form; use `whipcord_scripting_boundary::Input`")]
pub enum Input {
    /// Every resource on disk, dependencies first.
    Resources(Vec<Resource>),
    Command(Command),
    /// Someone wants to join.
    Connecting {
        connection: ConnectionId,
        #[serde(with = "layout")]
        hello: Hello,
        origin: Origin,
    },
    /// Someone who was already playing under an earlier host.
    Adopt {
        connection: ConnectionId,
        id: Id,
        nickname: String,
        origin: Origin,
        #[serde(with = "layout")]
        placement: Placement,
        ready: bool,
    },
    /// A client has the resources' files.
    Loaded(Id),
    Left(ConnectionId),
    Chat(Id, String),
    /// A player has moved faster than the `maxSpeed` setting: this fast, in m/s.
    Speeding(Id, f64),
    /// Asks for a [`Notice::Usage`](crate::Notice::Usage).
    Measure,
    /// A name, and a payload as JSON text.
    ClientEvent(Id, String, String),
    /// A [`Change::Request`] has finished.
    Done(u64, Result<Response, String>),
    /// For a host on a client.
    Client(ClientInput),
    /// For a host that runs a test.
    Test(TestInput),
}

/// What one tick did.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[deprecated(note = "this is version 1's form; use `whipcord_scripting_boundary::Batch`")]
pub struct Batch {
    pub changes: Vec<Change>,
    /// The highest id given so far.
    pub last_id: Id,
    /// When the scripts need a tick even if nothing happens.
    pub wake_at: Option<f64>,
    /// Whether resources are still starting or stopping.
    pub busy: bool,
    /// From a host on a client.
    pub for_game: Vec<ForGame>,
    /// From a host that runs a test.
    pub for_runner: Vec<ForRunner>,
}

/// One effect of the scripts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[deprecated(note = "this is version 1's form; use `whipcord_scripting_boundary::Change`")]
pub enum Change {
    Admit(ConnectionId, Id),
    /// Refuses a newcomer or kicks a player.
    Disconnect(ConnectionId, String),
    /// `playerReady` has run.
    Ready(Id),
    /// A new epoch. Without a position or a heading, the server keeps its own.
    Place {
        id: Id,
        epoch: u32,
        position: Option<DVec3>,
        heading: Option<f64>,
        dimension: u32,
        #[serde(with = "layout")]
        lock: Lock,
    },
    /// What a player holds or plays.
    Part(Id, PlayerPart),
    /// One key of `player.state`, as JSON text. A value that only the server sees counts as
    /// removed.
    Value {
        id: Id,
        key: String,
        value: Option<String>,
        owner_only: bool,
    },
    /// `None` destroys it.
    Prop(Id, Option<(PropState, Audience)>),
    Define(
        #[serde(with = "layout")] DefinitionId,
        #[serde(with = "layout")] Definition,
    ),
    Forget(#[serde(with = "layout")] DefinitionId),
    /// For one player, or everyone.
    Chat(Option<Id>, #[serde(with = "layout")] ChatLine),
    /// A name and a payload as JSON text, for one player or everyone.
    Event(Option<Id>, String, String),
    ResourceStarted(String, #[serde(with = "layout")] Option<ClientSide>),
    ResourceStopped(String),
    /// Slow work for the server to do, answered by an [`Input::Done`] with the same number.
    Request(u64, Request),
}

/// Something that has happened to a client.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[deprecated(note = "this is version 1's form; use `whipcord_scripting_boundary::ClientInput`")]
pub enum ClientInput {
    /// Which player is its own. It comes before any resource starts.
    Own(Id),
    /// A player has come into view or changed, or with `None` has gone.
    Player(Id, Option<Box<PlayerState>>),
    /// What a resource's `require` can load, from its next start on.
    Modules(String, ModuleFiles),
    /// A name and a payload as JSON text, from the server.
    Event(String, String),
    /// A key went down.
    Key(String),
}

/// One entry. A tick is followed by its reads and lines, and then by its changes, unless it never
/// finished.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[deprecated(
    note = "this is version 1's form; use `whipcord_scripting_boundary::recording::Record`"
)]
pub enum Record {
    /// A script process begins: the first, or a replacement.
    Start(Box<Start>),
    Tick(Tick),
    Read(Lookup, Found),
    Log(LogLine),
    Changes(Vec<Change>),
}
