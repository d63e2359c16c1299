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
    /// The number that the heartbeat shows while this resource is running.
    Account(u16, String),
    /// Whether a replacement should start this resource.
    Intent(String, bool),
    /// What each running resource has used. It is not part of a batch, because it differs from run to run.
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
    /// What it holds now, garbage included.
    pub memory_bytes: usize,
}
