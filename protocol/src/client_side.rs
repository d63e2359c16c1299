//! What a resource runs on clients.

use serde::{Deserialize, Serialize};

/// A resource's client scripts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClientSide {
    /// Otherwise they are JavaScript.
    pub is_lua: bool,
    /// The paths of some of its files, in running order.
    pub scripts: Vec<String>,
    /// The names that it may register as exports.
    pub exports: Vec<String>,
    /// The same as on the server.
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
