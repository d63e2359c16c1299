//! The messages that only a client's script host sends and receives.
#![allow(
    missing_docs,
    reason = "the variants are documented, and their fields are named for what they hold"
)]

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};
use whipcord_entities::{Entity, Id};
use whipcord_motion::{Definition, DefinitionId};
use whipcord_protocol::v1::layout;
use whipcord_protocol::v2::embedded;
use whipcord_resources::ModuleFiles;

use crate::Triangles;

/// Something that has happened to a client.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ClientInput {
    /// The id of the client's own player. It is sent before any resource starts.
    Own(Id),
    /// A character, or a prop that one aims at, has come into view or has changed.
    Entity(Id, #[serde(with = "embedded")] Box<Entity>),
    /// An entity is no longer in view.
    Gone(Id),
    /// The files that a resource's `require` can load. They take effect when it next starts.
    Modules(String, ModuleFiles),
    /// An event from the server: its name, and its payload as JSON text.
    Event(String, String),
    /// A key went down.
    Key(String),
    /// An animation that a player in view plays, before its first use.
    Define(
        #[serde(with = "layout")] DefinitionId,
        #[serde(with = "embedded")] Definition,
    ),
    /// No player in view plays this animation any more.
    Forget(#[serde(with = "layout")] DefinitionId),
    /// The server's release. It is sent before any resource starts.
    ServerVersion(String),
    /// A prop has come into view or has changed.
    Prop(Id, #[serde(with = "embedded")] Box<Entity>),
    /// Where the client shows a solid prop.
    PropShown(Id, DVec3, DQuat),
    /// A prop is no longer in view.
    PropGone(Id),
    /// The mesh of this prop's collider. Each file's is sent once.
    Mesh(Id, Triangles),
    /// The same as `Define`, for a rig or an animation of one.
    Asset(
        #[serde(with = "layout")] DefinitionId,
        #[serde(with = "embedded")] whipcord_motion::Asset,
    ),
    /// What the scripts can play. Everything that it names has been defined.
    SharedAnimations(#[serde(with = "embedded")] whipcord_entities::SharedAnimations),
    /// A key went up.
    KeyUp(String),
    /// The HTML in the view with this id has sent an event: its name, and its payload as text.
    WebEvent(Id, String, String),
    /// Each running resource's name and the paths of its files, in the order that they started.
    Files(Vec<(String, Vec<String>)>),
    /// The server's time of day: an hour, the server time that it was at, and the time scale.
    Sky([f64; 3]),
}

/// Where a game's camera is, and what it sees.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CameraPose {
    pub position: DVec3,
    /// The direction that it looks in.
    pub forward: DVec3,
    /// The direction of the top of the screen.
    pub up: DVec3,
    /// The vertical field of view, in degrees.
    pub fov: f64,
    /// The screen's width divided by its height.
    pub aspect: f64,
}

/// Where a script has put the camera.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ThirdPerson {
    /// The camera's distance behind the player, in metres.
    pub distance: f64,
    /// The height of the camera's target above the player's feet, in metres.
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
