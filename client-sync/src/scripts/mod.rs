//! Resources' client scripts, run in a process of their own.

pub use whipcord_scripting::{Launcher, Level, LogLine};

use crate::{Client, Event};

/// Where a script has put the camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ThirdPerson {
    /// Metres behind the player.
    pub distance: f64,
    /// Metres above their feet, of the point that it looks at.
    pub height: f64,
}

/// What client scripts ask of the game.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ScriptEvent {
    /// A line that a script printed, or its error.
    Log(LogLine),
    /// Plain text to show for a moment.
    Notification(String),
    /// `None` gives the camera back to the game.
    Camera(Option<ThirdPerson>),
    /// Every key that is bound now, in lower case.
    Keys(Vec<String>),
}

/// The client scripts of a server's running resources.
pub struct ClientScripts;

impl ClientScripts {
    /// The process starts only once a resource has client scripts.
    pub fn new(_launcher: Launcher) -> Self {
        Self
    }

    /// Call it once a frame, with what [`Client::events`] gave. It never waits for a script.
    pub fn update(&mut self, _client: &Client, _events: &[Event]) -> Vec<ScriptEvent> {
        Vec::new()
    }

    /// Tells the scripts that a key went down: `v`, `f5`, `space`, `up`…
    pub fn press(&mut self, _key: &str) {}
}
