//! What a script host reports at once, outside its batches.
#![allow(
    missing_docs,
    reason = "the variants are documented, and their fields are named for what they hold"
)]

use serde::{Deserialize, Serialize};
use whipcord_motion::Animation;
use whipcord_protocol::v1::layout;
use whipcord_resources::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Level {
    Debug,
    Info,
    Warn,
    Error,
}

/// One line for the log, free of control characters. Lines are sent at once, so that none is lost
/// if a script hangs.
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

/// A message that a host sends without waiting for its batch, because the server needs it even if
/// the host dies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Notice {
    Log(LogLine),
    /// Maps a number to a resource's name. The heartbeat shows that number while the resource's
    /// code runs.
    Account(u16, String),
    /// Whether a replacement host should start this resource, if this host dies.
    Intent(String, bool),
    /// What each running resource has used. It is not part of a batch, because it differs from run
    /// to run.
    Usage(Vec<ResourceUsage>),
    /// An error or a warning that has just been logged, with its source location as separate data.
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
    /// The stack trace, innermost first, each frame as `file:line`. A frame in another resource
    /// starts with that resource's name and a slash.
    pub trace: Vec<String>,
}

/// A request to read from a resource's files.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Lookup {
    /// Resolves a `require` to a path.
    Module {
        resource: String,
        language: Language,
        from: String,
        request: String,
    },
    /// Reads a module's text.
    Text { resource: String, path: String },
    /// Reads the clips of a streamed glTF file.
    Clips { resource: String, path: String },
}

impl Lookup {
    /// The name of the resource that it is about.
    pub fn resource(&self) -> &str {
        let (Self::Module { resource, .. }
        | Self::Text { resource, .. }
        | Self::Clips { resource, .. }) = self;
        resource
    }
}

/// The answer to a [`Lookup`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Found {
    Text(String),
    /// The clips by name, and a message for each clip that couldn't be read.
    Clips(
        #[serde(with = "layout")] Vec<(String, Animation)>,
        Vec<String>,
    ),
    Failure(String),
}

/// What a resource has used since it started.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ResourceUsage {
    pub name: String,
    pub time: std::time::Duration,
    pub calls: u64,
    /// The memory that the resource holds now, including uncollected garbage.
    pub memory_bytes: usize,
}
