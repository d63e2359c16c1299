//! What crosses the boundary only on a client.

use serde::{Deserialize, Serialize};
use whipcord_protocol::{Id, PlayerState};
use whipcord_resources::ModuleFiles;

/// Something that has happened to a client.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ClientInput {
    /// Which player is its own. It comes before any resource starts.
    Own(Id),
    /// A player has come into view or changed, or with `None` has gone.
    Player(Id, Option<Box<PlayerState>>),
    /// What a resource's `require` can load, from its next start on.
    Modules(String, ModuleFiles),
    /// A name and a payload as JSON text, from the server.
    Event(String, String),
    /// A key went down.
    Key(String),
}

/// Where a script has put the camera.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ThirdPerson {
    /// Metres behind the player.
    pub distance: f64,
    /// Metres above their feet, of the point that it looks at.
    pub height: f64,
}

/// What client scripts ask of the game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ForGame {
    Notification(String),
    Camera(Option<ThirdPerson>),
    /// Every key that is bound now.
    Keys(Vec<String>),
}
