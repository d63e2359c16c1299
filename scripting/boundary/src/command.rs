//! Commands for the resources.
#![allow(
    missing_docs,
    reason = "the variants are documented, and their fields are named for what they hold"
)]

use serde::{Deserialize, Serialize};

/// What the owner asks of the resources, or the server does on the owner's behalf.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Command {
    /// Starts these, and what they require.
    Start(Vec<String>),
    /// Stops one, and what requires it.
    Stop(String),
    /// Starts these anew, with their dependants. One that is not running is started.
    Restart(Vec<String>),
    /// Restarts these because their files have changed. One that the owner stopped stays stopped.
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
