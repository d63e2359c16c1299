//! A project: the scene that the editor shows, and the name of the animation that is open.
//!
//! It is changed by [merge patches](Project::patched) of its JSON, so that one operation serves
//! for every field.
//!
//! ```
//! use serde_json::json;
//! use whipcord_studio_edits::project::Project;
//!
//! let project = Project::new("wave.json").patched(json!({ "objects": { "Crate": { "model": "shape:box" } } }))?;
//! assert_eq!(project.objects[0].name, "Crate");
//! assert!(project.patched(json!({ "sky": { "hour": 25 } })).is_err());
//! # Ok::<(), whipcord_studio_edits::Error>(())
//! ```

mod read;

use glam::DVec3;
use serde_json::{Value as Json, json};
use whipcord_entities::PropPhysics;
use whipcord_motion::{PhysicalProp, Physics, PropKind, Stance};
use whipcord_scripting_values::Value;
use whipcord_scripting_values::read::Reader;

pub use self::read::{MOST_THINGS, PLACE};
use crate::error::Result;
use crate::lash::Lash;
use crate::patch::merge;

/// The version of the format that this build writes, which is also the newest that it reads.
pub const VERSION: u32 = 1;

/// The name of a project's file in its folder.
pub const FILE: &str = "whipcord-studio.json";

/// A valid project. Its files are named by their paths from the project's folder.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Project {
    json: Json,
    /// The file of the animation that is open.
    pub animation: String,
    /// The one who plays it, at the origin and facing +y.
    pub character: Character,
    /// A second character, to aim at.
    pub target: Option<Target>,
    /// The time of day.
    pub hour: Option<f64>,
    /// The wind's velocity in m/s.
    pub wind: DVec3,
    /// The shapes and models.
    pub objects: Vec<Object>,
    /// The ropes and chains that no hand holds.
    pub ropes: Vec<Rope>,
}

/// The character who plays the animation.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Character {
    /// `None` is the built-in body.
    pub model: Option<String>,
    /// The model whose skeleton and clips it uses, if not its own.
    pub base: Option<String>,
    /// Those of `idle`, `walk` and `run` that are set, each with its clip.
    pub gait: Vec<(&'static str, String)>,
    /// The skinned meshes that it wears.
    pub wears: Vec<String>,
    /// The rope, whip or chain in its hand.
    pub holds: Option<PhysicalProp>,
}

/// A character who stands still and faces the first.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Target {
    /// Where its feet are.
    pub position: DVec3,
    /// `None` is the built-in body.
    pub model: Option<String>,
}

impl Target {
    /// Where it stands, and which way it faces.
    pub fn stance(&self) -> Stance {
        Stance {
            position: self.position,
            heading: self.position.x.atan2(-self.position.y).to_degrees(),
            ..Stance::default()
        }
    }
}

/// What places an [`Object`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Anchor {
    /// It stands in the world.
    World,
    /// This joint of the character holds it.
    Joint(String),
    /// It follows the animation's mesh keys, and stands at its own place if there are none.
    Keys,
}

/// A shape or a model.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Object {
    /// No other object has it.
    pub name: String,
    /// A file, or a built-in shape such as `shape:box`.
    pub model: String,
    /// What `position` and `rotation` are measured from.
    pub anchor: Anchor,
    /// In metres.
    pub position: DVec3,
    /// Angles in degrees.
    pub rotation: DVec3,
    /// Along its own axes.
    pub scale: DVec3,
    /// Whether it is solid, and whether it falls.
    pub physics: PropPhysics,
    /// Those of `mass`, `friction` and `bounce` that are set.
    pub body: Vec<(&'static str, f64)>,
    /// Makes it cloth.
    pub cloth: Option<Cloth>,
    /// As `0xRRGGBB`.
    pub color: Option<u32>,
    /// Those of `texture`, `normalMap` and `specularMap` that are set, each with its file.
    pub images: Vec<(&'static str, String)>,
    /// How often the images repeat, across and along.
    pub tiling: [f64; 2],
}

/// The options of `setCloth`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cloth {
    /// `top`, `left`, `right` or `none`.
    pub pin: &'static str,
    /// In kg/m².
    pub weight: f64,
    /// From 0 to 1.
    pub stiffness: f64,
}

/// What an end of a [`Rope`] is tied to.
#[derive(Clone, Debug, PartialEq)]
pub enum End {
    /// A point in the world.
    Point(DVec3),
    /// One of the character's joints.
    Joint(String),
    /// The object of this name, at this offset in its frame.
    Object(String, DVec3),
}

/// A rope or a chain between things.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rope {
    /// No other rope has it.
    pub name: String,
    /// A rope or a chain.
    pub kind: PropKind,
    /// In metres.
    pub length: f64,
    /// How many pieces it is simulated as.
    pub segments: u8,
    /// How it moves.
    pub physics: Physics,
    /// The first end is always tied. The second hangs free if it is `None`.
    pub ends: [Option<End>; 2],
    /// Whether it holds what it is tied to.
    pub tether: bool,
}

impl Project {
    /// Makes an empty scene, with the animation at this path open.
    pub fn new(animation: &str) -> Self {
        Self {
            json: json!({ "version": VERSION, "animation": animation }),
            animation: animation.into(),
            character: Character::default(),
            target: None,
            hour: None,
            wind: DVec3::ZERO,
            objects: Vec::new(),
            ropes: Vec::new(),
        }
    }

    /// Validates a project's JSON.
    pub fn from_json(json: Json) -> Result<Self> {
        let value = Value::from(json);
        Ok(Self::read(
            &Reader::new("the project", &value, 0).as_options(),
        )?)
    }

    /// The JSON that it was read from.
    pub fn json(&self) -> &Json {
        &self.json
    }

    /// Returns the project with a JSON merge patch applied, in which `null` removes a field.
    pub fn patched(&self, patch: Json) -> Result<Self> {
        let mut json = self.json.clone();
        merge(&mut json, patch);
        Self::from_json(json)
    }

    /// The arguments with which the open animation's lash was made, if they are known.
    pub fn lash_settings(&self) -> Option<&Json> {
        self.json.get("lashes")?.get(&self.animation)
    }

    /// Returns the project with other [`lash_settings`](Self::lash_settings). `null` forgets them.
    pub fn with_lash_settings(&self, settings: Json) -> Result<Self> {
        let patch = |settings: Json| json!({ "lashes": { &self.animation: settings } });
        self.patched(patch(Json::Null))?.patched(patch(settings))
    }

    /// The open animation's lash, if it is one of those that are quick to make again: designed or keyed.
    pub fn lash(&self) -> Option<Result<Lash>> {
        Lash::from_settings(self.lash_settings()?, self.character.holds)
    }

    /// Returns a saved project whose animation is now in `file`. It keeps this one's lash settings for
    /// every other animation.
    pub fn restored(&self, saved: &Self, file: &str) -> Result<Self> {
        let merged = saved
            .patched(json!({ "animation": file, "lashes": null }))?
            .patched(json!({ "lashes": self.json["lashes"] }))?;
        match saved.lash_settings() {
            settings if settings == merged.lash_settings() => Ok(merged),
            settings => merged.with_lash_settings(settings.cloned().unwrap_or_default()),
        }
    }

    /// The object that follows the animation's mesh keys.
    pub fn keyed_object(&self) -> Option<&Object> {
        let mut objects = self.objects.iter();
        objects.find(|object| object.anchor == Anchor::Keys)
    }
}
