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
}
