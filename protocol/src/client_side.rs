//! What a resource runs on clients.

use serde::{Deserialize, Serialize};

/// A resource's client scripts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClientSide {
    /// Whether the scripts are Lua rather than JavaScript.
    pub is_lua: bool,
    /// The paths of the scripts among the resource's files, in the order that they run.
    pub scripts: Vec<String>,
    /// The names that the scripts may register as exports.
    pub exports: Vec<String>,
    /// What happens after an uncaught error. The resource's server scripts have the same setting.
    pub on_error: OnError,
}

/// What follows an error that a script doesn't catch: the manifest's `errorBehavior`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "as in the manifest")]
pub enum OnError {
    #[default]
    Stop,
    Restart,
    Continue,
}
