//! What crosses the boundary only on a client.
#![allow(
    missing_docs,
    reason = "the variants are documented, and their fields are named for what they hold"
)]

use serde::{Deserialize, Serialize};
use whipcord_entities::{Entity, Id};
use whipcord_protocol::v2::embedded;
use whipcord_resources::ModuleFiles;

/// Something that has happened to a client.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ClientInput {
    /// Which player is its own. It comes before any resource starts.
    Own(Id),
    /// An entity has come into view, or has changed.
    Entity(Id, #[serde(with = "embedded")] Box<Entity>),
    /// An entity is no longer in view.
    Gone(Id),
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
