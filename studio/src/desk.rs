//! What an operation works with, what it gives back, and the options that many share.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use clap::Args;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use whipcord_motion::{Animation, PhysicalProp, Skeleton, SkeletonSpec};
use whipcord_protocol::read::{self, Reader};
use whipcord_protocol::{escape_controls, quote, suggestion};

use crate::error::{Error, Result};
use crate::folder::{Folder, extension};
use crate::input::{is_inline, prop_of};
use crate::literal::Syntax;
use crate::numbers::number;
use crate::source::Source;
use crate::{animation_json, default_prop, read_animation};

/// One thing that the studio does. Its fields are its options.
pub(crate) trait Operation {
    /// Whether it changes no file and no animation.
    const READS_ONLY: bool = false;

    fn run(&self, desk: &Desk) -> Result<Outcome>;
}

#[derive(Debug, Default)]
pub(crate) struct Desk {
    pub folder: Folder,
    /// What an MCP session is working on.
    pub current: Option<Animation>,
}

#[derive(Debug)]
pub(crate) struct Outcome {
    pub report: Json,
    /// A new or changed one.
    pub animation: Option<Animation>,
    pub png: Option<Vec<u8>>,
}

impl From<Json> for Outcome {
    fn from(report: Json) -> Self {
        Self {
            report,
            animation: None,
            png: None,
        }
    }
}

impl Desk {
    pub fn animation(&self, path: Option<&Path>) -> Result<Animation> {
        let none = || {
            Error::Usage(
                "there is no current animation: import one, or give a file as animation".into(),
            )
        };
        match path {
            Some(path) => Ok(read_animation(&self.folder.resolve(path)?)?),
            None => self.current.clone().ok_or_else(none),
        }
    }

    /// Writes data for people to edit. It won't go over a model, which a slip of `-o` would otherwise destroy.
    pub fn write_json(&self, path: &Path, json: &Json) -> Result<()> {
        if [
            "glb", "gltf", "vrm", "fbx", "bin", "png", "gif", "js", "lua",
        ]
        .contains(&extension(path).as_str())
        {
            return Err(Error::Usage(format!(
                "the result is JSON, so {} should end in .json",
                shown(path)
            )));
        }
        self.folder
            .write(path, (Syntax::Json.literal(json) + "\n").as_bytes())
    }
}

/// A path inside a message.
pub(crate) fn shown(path: &Path) -> String {
    escape_controls(&path.to_string_lossy()).into_owned()
}

/// JSON itself, or the path of a file with it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct JsonOption(Json);

impl From<String> for JsonOption {
    fn from(text: String) -> Self {
        Self(text.into())
    }
}

impl JsonSchema for JsonOption {
    fn schema_name() -> Cow<'static, str> {
        "JsonOption".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["object", "string"] })
    }
}

impl JsonOption {
    /// A mistake in JSON that is given in place is one of usage.
    pub fn read<T>(
        &self,
        desk: &Desk,
        name: &str,
        read: impl FnOnce(&Source) -> std::result::Result<T, whipcord_resources::Problem>,
    ) -> Result<T> {
        let text = match &self.0 {
            Json::String(path) if !is_inline(path) => {
                return Ok(read(&Source::file(&desk.folder.resolve(path.as_ref())?)?)?);
            }
            Json::String(text) => text.clone(),
            json => json.to_string(),
        };
        let result = Source::text(name.as_ref(), text).and_then(|source| read(&source));
        result.map_err(|problem| Error::Usage(format!("{name}: {}", problem.message)))
    }

    pub fn prop(&self, desk: &Desk) -> Result<Option<PhysicalProp>> {
        self.read(desk, "prop", prop_of)
    }
}

#[derive(Debug, Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Subject {
    #[arg(required = true, value_name = "A.json", help = "The animation's file")]
    #[schemars(description = "An animation's JSON file. Without it, the current animation")]
    pub animation: Option<PathBuf>,
}

impl Subject {
    pub fn read(&self, desk: &Desk) -> Result<Animation> {
        desk.animation(self.animation.as_deref())
    }
}

#[derive(Debug, Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Destination {
    /// The file to write the result to
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

impl Destination {
    /// Writes an animation if `Animations.define` would take it, and adds its outline to the report.
    pub fn deliver(&self, desk: &Desk, animation: Animation, mut report: Json) -> Result<Outcome> {
        let value = read::animation_value(&animation);
        read::animation(&Reader::new("the animation", &value, 0)).map_err(|error| {
            Error::Work(format!(
                "the result would not be a valid animation: {}",
                error.message
            ))
        })?;
        self.output
            .iter()
            .try_for_each(|path| desk.write_json(path, &animation_json(&animation)))?;
        let mut whole = outline(&animation);
        whole["output"] = self.output.as_deref().map(Path::to_string_lossy).into();
        if let Some((whole, report)) = whole.as_object_mut().zip(report.as_object_mut()) {
            whole.append(report);
        }
        Ok(Outcome {
            report: whole,
            animation: Some(animation),
            png: None,
        })
    }
}

pub(crate) fn outline(animation: &Animation) -> Json {
    json!({ "keys": animation.keys.len(), "seconds": number(animation.length(), 4), "loop": animation.looped })
}

#[derive(Debug, Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Body {
    /// A server's own skeleton, in place of the built-in one
    #[arg(long, value_name = "FILE")]
    skeleton: Option<PathBuf>,
}

impl Body {
    pub fn skeleton(&self, desk: &Desk) -> Result<Skeleton> {
        let Some(path) = &self.skeleton else {
            return Ok(Skeleton::humanoid());
        };
        let json = Source::file(&desk.folder.resolve(path)?)?.value.to_json();
        let json = json.map_err(|error| Error::about(path, error.message))?;
        let spec = SkeletonSpec::deserialize(json).map_err(|error| Error::about(path, error))?;
        Skeleton::new(&spec).map_err(|error| Error::about(path, error))
    }
}

#[derive(Debug, Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Performer {
    /// What the hand holds, as setPhysicalProp takes it: JSON such as {"kind":"whip","length":2,"grip":{"pitch":40}},
    /// a file's path, or the text null for nothing. By default, a whip with collide 2
    #[arg(long, value_name = "JSON")]
    prop: Option<JsonOption>,
    #[command(flatten)]
    #[serde(flatten)]
    body: Body,
}

impl Performer {
    pub fn read(&self, desk: &Desk) -> Result<(Option<PhysicalProp>, Skeleton)> {
        let prop = self
            .prop
            .as_ref()
            .map_or(Ok(Some(default_prop())), |prop| prop.prop(desk))?;
        Ok((prop, self.body.skeleton(desk)?))
    }
}

pub(crate) fn find_joint(skeleton: &Skeleton, name: &str) -> Result<usize> {
    skeleton.find(name).ok_or_else(|| {
        let hint = suggestion(
            name,
            skeleton.joints().iter().map(|joint| joint.name.as_str()),
        );
        Error::Usage(format!("the skeleton has no joint {}{hint}", quote(name)))
    })
}
