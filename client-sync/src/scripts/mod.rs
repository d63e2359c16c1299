//! Resources' client scripts, run in a process of their own, with no access to the player's files
//! or network.
//!
//! The [`Launcher`] names a program that calls [`run_script_process`] with its last argument, and
//! has [`CountingAllocator`] as its global allocator. `whipcord script-process` is one.
//!
//! In a browser, [`WorkerScripts`] takes the place of [`ClientScripts`].

mod compat;
mod driver;
mod feed;
mod input;
mod local;
mod players;
#[cfg(not(target_family = "wasm"))]
mod process;
mod props;
mod surroundings;
mod worker;

use std::collections::BTreeMap;

#[cfg(not(target_family = "wasm"))]
pub use whipcord_scripting::{CountingAllocator, run_script_process};
pub use whipcord_scripting_boundary::{CameraPose, Launcher, Level, LogLine, ThirdPerson};

pub use self::feed::ScriptFeed;
pub use self::input::PlayerInput;
#[cfg(not(target_family = "wasm"))]
pub use self::process::ClientScripts;
pub use self::worker::WorkerScripts;

/// What client scripts ask of the game.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ScriptEvent {
    /// A line that a script printed, or its error.
    Log(LogLine),
    /// Plain text to show for a moment.
    Notification(String),
    /// Sets the camera. `None` gives control of it back to the game.
    Camera(Option<ThirdPerson>),
    /// Every key that is bound now, in lower case.
    Keys(Vec<String>),
    /// What the bound keys do, by key, for all those that a script has given a label.
    KeyLabels(BTreeMap<String, String>),
}
