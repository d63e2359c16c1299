//! Imports a model's clips.

pub(crate) mod fbx;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};
use whipcord_entities::text::quote;
use whipcord_motion::Skeleton;
use whipcord_retarget::{JointMap, Limits, Options, Retargeter, Stretch, playable_name};
use whipcord_scripting_values::read::Reader;
use whipcord_studio_edits::keep_upper_body;
use whipcord_studio_edits::numbers::number;

use crate::error::{Error, Result};
use crate::export::plain_name;
use crate::folder::extension;
use crate::operation::{Operation, Outcome};
use crate::options::{JsonOption, OutputFile, SkeletonFile};
use crate::workspace::Workspace;

/// Import a humanoid's clip from a .glb, a .gltf, a .vrma or (through Blender) an .fbx, or list its clips
#[derive(Debug, Args, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Import {
    /// The model's file
    model: PathBuf,
    #[command(flatten)]
    #[serde(flatten)]
    output_file: OutputFile,
    /// The clip's name (default: the first)
    #[arg(long, value_name = "NAME")]
    clip: Option<String>,
    /// Only name the model's clips
    #[arg(long)]
    #[serde(default)]
    list: bool,
    /// Import every clip, each as a file in the output folder
    #[arg(long)]
    #[serde(default)]
    all: bool,
    /// Pairs of our joints and the model's to add or change: JSON such as {"RightArm":"upperarm_r"}, or a file's path
    #[arg(long, value_name = "FILE")]
    map: Option<JsonOption>,
    /// The samples a second that keys are chosen from (default 60)
    #[arg(long, value_name = "N")]
    #[schemars(range(min = 1, max = 240))]
    rate: Option<f64>,
    /// The most keys (default 32)
    #[arg(long, value_name = "N")]
    #[schemars(range(min = 2, max = 64))]
    max_keys: Option<usize>,
    /// Where in the clip to start, in seconds
    #[arg(long, value_name = "SECONDS")]
    #[schemars(range(min = 0, max = 86_400))]
    from: Option<f64>,
    /// Where in the clip to end, in seconds
    #[arg(long, value_name = "SECONDS")]
    #[schemars(range(min = 0, max = 86_400))]
    to: Option<f64>,
    /// Whether the result loops (default: if it ends as it starts)
    #[arg(long = "loop", value_name = "true|false", num_args = 0..=1, default_missing_value = "true")]
    #[serde(rename = "loop")]
    looped: Option<bool>,
    /// Keep only the 1.2 to 4 s that loop best, made seamless
    #[arg(long)]
    #[serde(default)]
    bake_loop: bool,
    /// Keep only the joints from Spine up, without lift
    #[arg(long)]
    #[serde(default)]
    upper_body: bool,
    #[command(flatten)]
    #[serde(flatten)]
    skeleton: SkeletonFile,
}

impl Operation for Import {
    fn run(&self, workspace: &Workspace) -> Result<Outcome> {
        if self.all && (self.clip.is_some() || self.output_file.output.is_none()) {
            return Err(Error::Usage(
                "importing all clips needs an output folder, and no clip's name".into(),
            ));
        }
        let map = self
            .map
            .as_ref()
            .map(|map| map.read(workspace, "map", |source| source.read("the map", joint_map)));
        let (map, skeleton) = (
            map.transpose()?.unwrap_or_default(),
            self.skeleton.read(workspace)?,
        );
        let path = workspace.folder.resolve(&self.model)?;
        let converted = (extension(&path) == "fbx")
            .then(|| fbx::to_glb(&path, workspace.folder.root()))
            .transpose()?;
        let model =
            workspace.open_model(converted.as_ref().map_or(&path, |converted| &converted.glb));
        let model = model.map_err(|cause| self.fault(cause))?;
        let clips = model.clip_names();
        if self.list {
            return Ok(json!({ "clips": clips }).into());
        }
        let first = clips
            .first()
            .ok_or_else(|| self.fault(whipcord_retarget::Error::NoClips))?;
        let retargeter = model
            .retargeter(&skeleton, &map)
            .and_then(|every_rig| match self.all {
                true => Ok(every_rig),
                false => every_rig.for_clip(self.clip.as_ref().unwrap_or(first)),
            })
            .map_err(|cause| self.fault(cause))?;
        let mut warnings = retargeter.warnings().to_vec();
        let missing = retargeter.missing_limbs().join(", ");
        warnings.extend(
            (!missing.is_empty()).then(|| format!("no joint was found for {missing}; give a map")),
        );
        let ignored = model.ignored_extensions().iter();
        warnings.extend(ignored.map(|name| {
            format!(
                "the extension {} is not needed for the joints, and was ignored",
                quote(name)
            )
        }));
        let mut outcome = match &self.output_file.output {
            Some(folder) if self.all => {
                self.every(workspace, &retargeter, &skeleton, clips, folder)?
            }
            _ => {
                if self.clip.is_none() && clips.len() > 1 {
                    warnings.push(format!(
                        "no clip was named, so this is the first of the model's {}",
                        clips.len()
                    ));
                }
                self.one(
                    workspace,
                    &retargeter,
                    &skeleton,
                    self.clip.as_ref().unwrap_or(first),
                    &self.output_file,
                )?
            }
        };
        let mapped = retargeter
            .pairs()
            .filter_map(|(ours, theirs)| Some((ours.to_owned(), theirs?.into())));
        let unpaired = retargeter
            .pairs()
            .filter(|(_, theirs)| theirs.is_none())
            .map(|(ours, _)| ours);
        outcome.report["mapped"] = mapped.collect::<Map<_, _>>().into();
        outcome.report["unmappedGltf"] = retargeter.unpaired_nodes().into();
        outcome.report["unmappedGame"] = unpaired.collect();
        outcome.report["warnings"] = warnings.into();
        Ok(outcome)
    }
}

impl Import {
    fn fault(&self, cause: whipcord_retarget::Error) -> Error {
        Error::about(&self.model, cause)
    }

    fn one(
        &self,
        workspace: &Workspace,
        retargeter: &Retargeter,
        skeleton: &Skeleton,
        clip: &str,
        to: &OutputFile,
    ) -> Result<Outcome> {
        let usual = Options::default();
        let options = Options {
            limits: Limits {
                keys: self.max_keys.unwrap_or(usual.limits.keys),
                ..usual.limits
            },
            rate: self.rate.unwrap_or(usual.rate),
            from: self.from.unwrap_or(usual.from),
            to: self.to,
            looped: self.looped,
            bake_loop: self.bake_loop,
        };
        let mut imported = retargeter
            .import(clip, &options)
            .map_err(|cause| self.fault(cause))?;
        if self.upper_body {
            imported
                .left_out
                .extend(keep_upper_body(&mut imported.animation, skeleton));
        }
        let error =
            json!({ "mean": number(imported.error.mean, 2), "max": number(imported.error.max, 2) });
        let mut report =
            json!({ "clip": clip, "errorDegrees": error, "leftOut": imported.left_out });
        if let Some(stretch) = &imported.stretch {
            report["stretch"] = stretch_json(stretch);
        }
        to.finish(workspace, imported.animation, report)
    }

    /// Imports every clip. A clip that can't be imported doesn't stop the others.
    fn every(
        &self,
        workspace: &Workspace,
        retargeter: &Retargeter,
        skeleton: &Skeleton,
        clips: &[String],
        folder: &Path,
    ) -> Result<Outcome> {
        let (mut taken, mut reports, mut failures) = (HashSet::new(), Vec::new(), Vec::new());
        for (index, clip) in clips.iter().enumerate() {
            let mut name = if clip.is_ascii() {
                plain_name(clip)
            } else {
                playable_name(clip)
            };
            // Some file systems ignore letter case.
            while !taken.insert(name.to_lowercase()) {
                name = format!("{name}_{index}");
            }
            let output_file = OutputFile {
                output: Some(folder.join(name + ".json")),
            };
            match self.one(workspace, retargeter, skeleton, clip, &output_file) {
                Ok(outcome) => reports.push(outcome.report),
                Err(error) if reports.is_empty() && index + 1 == clips.len() => return Err(error),
                Err(error) => failures.push(json!({ "clip": clip, "error": error.to_string() })),
            }
        }
        Ok(json!({ "clips": reports, "failed": failures }).into())
    }
}

pub(crate) fn stretch_json(stretch: &Stretch) -> Json {
    json!({ "from": number(stretch.from, 3), "to": number(stretch.to, 3), "seamDegrees": number(stretch.seam_degrees, 1) })
}

fn joint_map(reader: &Reader) -> whipcord_scripting_values::Result<JointMap> {
    let pairs = reader.any_object()?;
    let pair = |(ours, theirs): (&str, Reader)| {
        Ok((
            ours.to_owned(),
            theirs
                .given()
                .map_or(Ok(""), |name| name.string())?
                .to_owned(),
        ))
    };
    pairs.entries().map(pair).collect()
}
