//! The messages between the test runner and a script host that runs a resource's test.
#![allow(
    missing_docs,
    reason = "the variants are documented, and their fields are named for what they hold"
)]

use glam::{DVec2, DVec3};
use serde::{Deserialize, Serialize};
use whipcord_entities::Id;
use whipcord_resources::Resource;

use crate::{Command, Fault, HttpResponse};

/// A message from the test runner to the script host.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum TestInput {
    /// Runs a test file as a resource of its own. It shares the storage of the named resource.
    Load(Box<Resource>, String),
    /// Starts the test with this index in the file.
    Begin(usize),
    /// The step that was under way has finished, with JSON text or an error's message.
    Answer(Result<String, String>),
}

/// A message from the script host to the test runner.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ForRunner {
    /// The file declares a test, with this name and source location.
    Declared(String, Option<String>),
    /// The test is waiting for the runner to perform this step.
    Step(TestStep),
    /// Scripts must report an error with this text.
    ExpectError(String),
    /// From now on, a `fetch` of this response's URL returns this response.
    Stub(HttpResponse),
    /// The test has ended. It failed if there is a fault.
    Ended(Option<Fault>),
}

/// An action that a test asks the runner to perform.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum TestStep {
    /// Joins a client. The answer is a list of the client's number and its player's id.
    Join {
        nickname: String,
        link: TestLink,
        token: Option<String>,
    },
    Advance(f64),
    Command(Command),
    /// Asks for the lines logged so far.
    Log,
    /// A step for the client with this number.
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
    /// Asks for everything that the client shows.
    View,
    /// Asks how the client shows one player.
    Sees(Id),
    /// Advances time by this many seconds, and asks for the client's frames at 60 a second.
    Watch(f64),
}

impl ClientStep {
    /// The name under which a jump is sent as a [`Press`](Self::Press). No key has it. This enum is
    /// released and exhaustive, so it can't gain a variant.
    pub const JUMP: &str = "jump";
}

/// What a test's client can do beyond a [`ClientStep`]. For the same reason as a jump, it is sent as
/// a press, of its own JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum TestAction {
    /// A key goes down, or with `false` up.
    Key { name: String, is_down: bool },
    /// Chooses an item of the menu with this id.
    Choose { menu: String, index: u32 },
}

impl TestAction {
    /// The input that a pressed key's name stands for, if it is no key's.
    pub fn of_press(key: &str) -> Option<Self> {
        serde_json::from_str(key).ok()
    }
}

impl From<TestAction> for ClientStep {
    fn from(input: TestAction) -> Self {
        Self::Press(serde_json::to_string(&input).expect("it has only string keys"))
    }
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
