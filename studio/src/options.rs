//! The options that many operations share: the input and output files, the prop and the skeleton.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use clap::Args;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use whipcord_motion::{Animation, PhysicalProp, Skeleton};
use whipcord_studio_edits::numbers::number;
use whipcord_studio_edits::{animation_json, validate};

use crate::error::{Error, Result};
use crate::input::{default_prop, is_inline, prop_of, read_skeleton};
use crate::operation::Outcome;
use crate::source::Source;
use crate::workspace::Workspace;

/// An option that holds either JSON or the path of a JSON file.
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
    /// Reads the JSON. A mistake in inline JSON is a usage error, and one in a file is not.
    pub fn read<T>(
        &self,
        workspace: &Workspace,
        name: &str,
        read: impl FnOnce(&Source) -> std::result::Result<T, whipcord_resources::Problem>,
    ) -> Result<T> {
        let text = match &self.0 {
            Json::String(path) if !is_inline(path) => {
                return Ok(read(&Source::file(
                    &workspace.folder.resolve(path.as_ref())?,
                )?)?);
            }
            Json::String(text) => text.clone(),
            json => json.to_string(),
        };
        let result = Source::text(name.as_ref(), text).and_then(|source| read(&source));
        result.map_err(|problem| Error::Usage(format!("{name}: {}", problem.message)))
    }

    pub fn prop(&self, workspace: &Workspace) -> Result<Option<PhysicalProp>> {
        self.read(workspace, "prop", prop_of)
    }
}

#[derive(Debug, Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct InputFile {
    #[arg(required = true, value_name = "A.json", help = "The animation's file")]
    #[schemars(description = "An animation's JSON file. Without it, the current animation")]
    pub animation: Option<PathBuf>,
}

impl InputFile {
    pub fn read(&self, workspace: &Workspace) -> Result<Animation> {
        workspace.animation(self.animation.as_deref())
    }
}

#[derive(Debug, Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct OutputFile {
    /// The file to write the result to
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

impl OutputFile {
    /// Validates an animation, writes it if there is an output file, and starts the report with its
    /// outline.
    pub fn finish(
        &self,
        workspace: &Workspace,
        animation: Animation,
        mut report: Json,
    ) -> Result<Outcome> {
        validate(&animation)?;
        if let Some(path) = self
            .output
            .as_ref()
            .filter(|_| self.output != workspace.step_output)
        {
            workspace.write_json(path, &animation_json(&animation))?;
        }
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
pub(crate) struct SkeletonFile {
    /// A server's own skeleton, in place of the built-in one
    #[arg(long, value_name = "FILE")]
    skeleton: Option<PathBuf>,
}

impl SkeletonFile {
    pub fn read(&self, workspace: &Workspace) -> Result<Skeleton> {
        let Some(path) = &self.skeleton else {
            return Ok(Skeleton::humanoid());
        };
        Ok(read_skeleton(&workspace.folder.resolve(path)?)?)
    }
}

#[derive(Debug, Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Character {
    /// What the hand holds, as setPhysicalProp takes it: JSON such as {"kind":"whip","length":2,"grip":{"pitch":40}},
    /// a file's path, or the text null for nothing. By default, a whip with collide 2
    #[arg(long, value_name = "JSON")]
    prop: Option<JsonOption>,
    #[command(flatten)]
    #[serde(flatten)]
    skeleton: SkeletonFile,
}

impl Character {
    pub fn read(&self, workspace: &Workspace) -> Result<(Option<PhysicalProp>, Skeleton)> {
        let prop = self
            .prop
            .as_ref()
            .map_or(Ok(Some(default_prop())), |prop| prop.prop(workspace))?;
        Ok((prop, self.skeleton.read(workspace)?))
    }
}
