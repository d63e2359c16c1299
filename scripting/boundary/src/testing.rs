//! What crosses the boundary only while a resource's own test runs.
#![allow(
    missing_docs,
    reason = "the variants are documented, and their fields are named for what they hold"
)]

use glam::{DVec2, DVec3};
use serde::{Deserialize, Serialize};
use whipcord_entities::Id;
use whipcord_resources::Resource;

use crate::{Command, Fault, HttpResponse};

/// From the runner.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum TestInput {
    /// Runs a test file, given as a resource of its own, which shares the storage of the resource so named.
    Load(Box<Resource>, String),
    /// Starts the file's test of this index.
    Begin(usize),
    /// The step that was under way has finished, with JSON text or an error's message.
    Answer(Result<String, String>),
}

/// To the runner.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ForRunner {
    /// The file has a test of this name, at this place.
    Declared(String, Option<String>),
    /// The test waits for this.
    Step(TestStep),
    /// Scripts must report an error with this text.
    ExpectError(String),
    /// What `fetch` gets from its URL from now on.
    Stub(HttpResponse),
    /// The test is over, and with a fault has failed.
    Ended(Option<Fault>),
}

/// Something that takes time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum TestStep {
    /// Answers a list of the client's number and its player's id.
    Join {
        nickname: String,
        link: TestLink,
        token: Option<String>,
    },
    Advance(f64),
    Command(Command),
    /// Answers the lines logged so far.
    Log,
    /// For one of the clients that have joined, by its number.
    Client(usize, ClientStep),
}

/// What a test's client does, or is asked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ClientStep {
    Say(String),
    Emit(String, String),
    Walk(DVec2),
    MoveTo(DVec3),
    Press(String),
    Leave,
    /// Answers all that it shows.
    View,
    /// Answers how it shows one player.
    Sees(Id),
    /// Answers a frame for each sixtieth of this many seconds.
    Watch(f64),
}

/// The network between a test's client and the server.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum TestLink {
    #[default]
    Loopback,
    Good,
    Average,
    Poor,
}
