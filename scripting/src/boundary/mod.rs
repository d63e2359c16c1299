//! What crosses between the server and the scripts: a [`Tick`] goes in and a [`Batch`] comes out.
#![allow(
    missing_docs,
    reason = "the variants are documented, and their fields are named for what they hold"
)]

mod client;
mod testing;

use std::collections::BTreeSet;

use glam::DVec3;
use serde::{Deserialize, Serialize};
use whipcord_motion::{Animation, Definition, DefinitionId, SkeletonSpec};
use whipcord_protocol::{
    ChatLine, ClientSide, Hello, Id, Lock, Movement, Placement, PlayerPart, PropState,
};
use whipcord_resources::{Catalog, Language, Resource, Settings};

pub use self::client::*;
pub use self::testing::*;

/// The server's number for a connection, from before it has a player.
pub type ConnectionId = u64;

/// Which part of the API a host's scripts get.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Side {
    #[default]
    Server,
    Client,
}

/// What a script host starts with.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Setup {
    pub settings: Settings,
    /// `None` is the built-in one.
    pub skeleton: Option<SkeletonSpec>,
    pub catalog: Option<Catalog>,
    /// Every random number that scripts see comes from this.
    pub seed: [u8; 32],
    /// Unix seconds at server time 0.
    pub unix_epoch: f64,
    /// The highest id that an earlier host gave.
    pub last_id: Id,
}

/// Everything that has happened since the last one.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tick {
    /// The server's time, which stands still for the whole tick.
    pub now: f64,
    /// Each player's newest movement, with its epoch.
    pub moves: Vec<(Id, u32, Movement)>,
    pub inputs: Vec<Input>,
}

/// Who is at the other end of a connection.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    pub ip: String,
    /// The fingerprint of the key that the client has proved it holds.
    pub identity: String,
}

/// Something that happened outside the scripts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Input {
    /// Every resource on disk, dependencies first.
    Resources(Vec<Resource>),
    Command(Command),
    /// Someone wants to join.
    Connecting {
        connection: ConnectionId,
        hello: Hello,
        origin: Origin,
    },
    /// Someone who was already playing under an earlier host.
    Adopt {
        connection: ConnectionId,
        id: Id,
        nickname: String,
        origin: Origin,
        placement: Placement,
        ready: bool,
    },
    /// A client has the resources' files.
    Loaded(Id),
    Left(ConnectionId),
    Chat(Id, String),
    /// A player has moved faster than the `maxSpeed` setting: this fast, in m/s.
    Speeding(Id, f64),
    /// Asks for a [`Notice::Usage`].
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

/// What the owner, or the server for them, asks of the resources.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Command {
    /// Starts these, and what they require.
    Start(Vec<String>),
    /// Stops one, and what requires it.
    Stop(String),
    /// Starts these anew, with their dependants. One that is not running is started.
    Restart(Vec<String>),
    /// The same, for changed files: one that the owner stopped stays stopped.
    Reload(Vec<String>),
    /// Starts what an earlier host was running, with or without its dependencies.
    Resume {
        running: Vec<String>,
        failed: Option<String>,
    },
    /// Stops everything.
    Shutdown,
    /// Prints each resource's state.
    List,
    /// Prints each resource's time and memory.
    Profile,
    /// A console line that the server doesn't know.
    Console(String),
}

/// What one tick did.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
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

/// Who sees a value of `player.state`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scope {
    Broadcast,
    Owner,
    Server,
}

/// Which of the players near a prop see it. Clients are never told.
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
        lock: Lock,
    },
    /// What a player holds or plays.
    Part(Id, PlayerPart),
    /// One key of `player.state`, as JSON text. A value that only the server sees counts as removed.
    Value {
        id: Id,
        key: String,
        value: Option<String>,
        owner_only: bool,
    },
    /// `None` destroys it.
    Prop(Id, Option<(PropState, Audience)>),
    Define(DefinitionId, Definition),
    Forget(DefinitionId),
    /// For one player, or everyone.
    Chat(Option<Id>, ChatLine),
    /// A name and a payload as JSON text, for one player or everyone.
    Event(Option<Id>, String, String),
    ResourceStarted(String, Option<ClientSide>),
    ResourceStopped(String),
    /// Slow work for the server to do, answered by an [`Input::Done`] with the same number.
    Request(u64, Request),
}

/// Work that must not hold up the scripts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    /// A resource's name, and what to do with its storage.
    Storage(String, StorageOp),
    Fetch(HttpRequest),
}

/// Values are JSON text; `None` is no value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum StorageOp {
    /// Answers [`Response::Stored`].
    Get(String),
    /// Answers [`Response::Flag`]: whether the key had a value.
    Put(String, Option<String>),
    /// Writes only if the key still holds `expected`. Answers [`Response::Flag`]: whether it did.
    Swap {
        key: String,
        expected: Option<String>,
        value: Option<String>,
    },
    /// Answers [`Response::Keys`]: those with this prefix, sorted.
    Keys(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HttpRequest {
    pub method: String,
    pub url: String,
    pub headers: Vec<(String, String)>,
    #[serde(with = "serde_bytes")]
    pub body: Option<Vec<u8>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HttpResponse {
    pub status: u16,
    pub status_text: String,
    /// After redirects.
    pub url: String,
    pub headers: Vec<(String, String)>,
    #[serde(with = "serde_bytes")]
    pub body: Vec<u8>,
}

/// The result of a [`Request`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Response {
    Stored(Option<String>),
    Flag(bool),
    Keys(Vec<String>),
    Http(HttpResponse),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Level {
    Debug,
    Info,
    Warn,
    Error,
}

/// One line for the log, free of control characters. Lines leave at once, so that a hang loses none.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LogLine {
    pub level: Level,
    /// The resource that it is from or about.
    pub resource: Option<String>,
    pub text: String,
}

impl std::fmt::Display for LogLine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.resource {
            Some(resource) => write!(f, "[{resource}] {}", self.text),
            None => f.write_str(&self.text),
        }
    }
}

/// What a host says at once, without waiting for its batch, because the server needs it even if the host dies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Notice {
    Log(LogLine),
    /// The number by which the host says that this resource is the one running.
    Account(u16, String),
    /// Whether a replacement should start this resource.
    Intent(String, bool),
    /// Of each running resource. It is no part of a batch, since it differs from run to run.
    Usage(Vec<ResourceUsage>),
    /// An error or a warning that has just been logged, with its place apart from its message.
    Fault(Fault),
    /// What the host has read from the disk, for a recording.
    Read(Lookup, Found),
}

/// Something wrong with a script.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fault {
    pub level: Level,
    pub resource: String,
    pub message: String,
    /// Innermost first, each as `file:line`. A place in another resource starts with that one's name and a slash.
    pub trace: Vec<String>,
}

/// A question about a resource's files.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Lookup {
    /// The path that a `require` means.
    Module {
        resource: String,
        language: Language,
        from: String,
        request: String,
    },
    /// A module's text.
    Text { resource: String, path: String },
    /// The clips of a streamed glTF file.
    Clips { resource: String, path: String },
}

/// The answer to a [`Lookup`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Found {
    Text(String),
    /// Each by its name, and what could not be had.
    Clips(Vec<(String, Animation)>, Vec<String>),
    Failure(String),
}

/// What a resource has used since it started.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ResourceUsage {
    pub name: String,
    pub time: std::time::Duration,
    pub calls: u64,
    /// What it holds now, garbage included.
    pub memory_bytes: usize,
}
