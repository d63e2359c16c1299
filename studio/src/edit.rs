//! The subcommands that read an animation, apply one of the library's edits, and write the result.

use std::path::PathBuf;

use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use whipcord_motion::{Animation, Key, Skeleton};
use whipcord_studio_edits::{self as edits, Edit, find_joint};

use crate::error::Result;
use crate::flags::Flags;
use crate::import::stretch_json;
use crate::operation::{Operation, Outcome};
use crate::options::{InputFile, JsonOption, OutputFile, SkeletonFile};
use crate::workspace::Workspace;

#[derive(Debug, Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Files {
    #[command(flatten)]
    #[serde(flatten)]
    input: InputFile,
    #[command(flatten)]
    #[serde(flatten)]
    output_file: OutputFile,
}

impl Files {
    /// Runs an edit that keeps the lash in step with the body. Its report has no warnings.
    fn edit(&self, workspace: &Workspace, edit: &dyn Edit, skeleton: &Skeleton) -> Result<Outcome> {
        let edited = edit.apply(&self.input.read(workspace)?, skeleton)?;
        debug_assert!(edited.warnings.is_empty());
        self.output_file
            .finish(workspace, edited.animation, json!({}))
    }

    /// Runs an edit that changes only the pose. Its report has a list of warnings.
    pub fn edit_pose(
        &self,
        workspace: &Workspace,
        edit: &dyn Edit,
        skeleton: &Skeleton,
    ) -> Result<Outcome> {
        let edited = edit.apply(&self.input.read(workspace)?, skeleton)?;
        let report = json!({ "warnings": edited.warnings });
        self.output_file.finish(workspace, edited.animation, report)
    }
}

/// Give one joint the turns of another
#[derive(Debug, Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct CopyJoint {
    #[command(flatten)]
    #[serde(flatten)]
    files: Files,
    #[command(flatten)]
    #[serde(flatten)]
    options: Flags<edits::CopyJoint>,
    #[command(flatten)]
    #[serde(flatten)]
    skeleton: SkeletonFile,
}

impl Operation for CopyJoint {
    fn run(&self, workspace: &Workspace) -> Result<Outcome> {
        let (options, skeleton) = (self.options.parse()?, self.skeleton.read(workspace)?);
        // A wrong option is reported before any problem with the animation's file.
        find_joint(&skeleton, &options.to)?;
        self.files.edit_pose(workspace, &options, &skeleton)
    }
}

/// Mirror a whole animation with its lash, or give the other side's joints the mirror image of some joints' turns
#[derive(Debug, Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Mirror {
    #[command(flatten)]
    #[serde(flatten)]
    files: Files,
    #[command(flatten)]
    #[serde(flatten)]
    options: Flags<edits::Mirror>,
    #[command(flatten)]
    #[serde(flatten)]
    skeleton: SkeletonFile,
}

impl Operation for Mirror {
    fn run(&self, workspace: &Workspace) -> Result<Outcome> {
        let (options, skeleton) = (self.options.parse()?, self.skeleton.read(workspace)?);
        if options.joints.is_empty() {
            self.files.edit(workspace, &options, &skeleton)
        } else {
            self.files.edit_pose(workspace, &options, &skeleton)
        }
    }
}

/// Multiply joints' angles, to make a motion larger or smaller
#[derive(Debug, Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Scale {
    #[command(flatten)]
    #[serde(flatten)]
    files: Files,
    #[command(flatten)]
    #[serde(flatten)]
    options: Flags<edits::Scale>,
}

impl Operation for Scale {
    fn run(&self, workspace: &Workspace) -> Result<Outcome> {
        self.files
            .edit_pose(workspace, &self.options.parse()?, &Skeleton::humanoid())
    }
}

/// Even out joints' turns, by moving each key toward the line between its neighbours. The first and last stay
#[derive(Debug, Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Smooth {
    #[command(flatten)]
    #[serde(flatten)]
    files: Files,
    #[command(flatten)]
    #[serde(flatten)]
    options: Flags<edits::Smooth>,
}

impl Operation for Smooth {
    fn run(&self, workspace: &Workspace) -> Result<Outcome> {
        self.files
            .edit_pose(workspace, &self.options.parse()?, &Skeleton::humanoid())
    }
}

/// Take joints out of every key, so that they are left to the body's own motion
#[derive(Debug, Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Remove {
    #[command(flatten)]
    #[serde(flatten)]
    files: Files,
    #[command(flatten)]
    #[serde(flatten)]
    options: Flags<edits::Remove>,
}

impl Operation for Remove {
    fn run(&self, workspace: &Workspace) -> Result<Outcome> {
        self.files
            .edit_pose(workspace, &self.options.parse()?, &Skeleton::humanoid())
    }
}

/// Keep only a part of an animation
#[derive(Debug, Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Trim {
    #[command(flatten)]
    #[serde(flatten)]
    files: Files,
    #[command(flatten)]
    #[serde(flatten)]
    options: Flags<edits::Trim>,
}

impl Operation for Trim {
    fn run(&self, workspace: &Workspace) -> Result<Outcome> {
        self.files
            .edit(workspace, &self.options.parse()?, &Skeleton::humanoid())
    }
}

/// Make an animation faster or slower
#[derive(Debug, Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Retime {
    #[command(flatten)]
    #[serde(flatten)]
    files: Files,
    #[command(flatten)]
    #[serde(flatten)]
    options: Flags<edits::Retime>,
}

impl Operation for Retime {
    fn run(&self, workspace: &Workspace) -> Result<Outcome> {
        self.files
            .edit(workspace, &self.options.parse()?, &Skeleton::humanoid())
    }
}

/// Make everything happen later or earlier. A loop wraps round; anything else waits on its first pose, or loses its start
#[derive(Debug, Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Shift {
    #[command(flatten)]
    #[serde(flatten)]
    files: Files,
    #[command(flatten)]
    #[serde(flatten)]
    options: Flags<edits::Shift>,
}

impl Operation for Shift {
    fn run(&self, workspace: &Workspace) -> Result<Outcome> {
        self.files
            .edit(workspace, &self.options.parse()?, &Skeleton::humanoid())
    }
}

/// Keep only the 1.2 to 4 s that loop best, made seamless. It keeps turns, lift and events
#[derive(Debug, Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct BakeLoop {
    #[command(flatten)]
    #[serde(flatten)]
    files: Files,
    #[command(flatten)]
    #[serde(flatten)]
    skeleton: SkeletonFile,
}

impl Operation for BakeLoop {
    fn run(&self, workspace: &Workspace) -> Result<Outcome> {
        let animation = self.files.input.read(workspace)?;
        let (edited, stretch) = edits::bake_loop(&animation, &self.skeleton.read(workspace)?)?;
        let report = json!({ "stretch": stretch_json(&stretch), "warnings": edited.warnings });
        self.files
            .output_file
            .finish(workspace, edited.animation, report)
    }
}

/// Add, change or remove keys, set the blend, the loop and the events, or start a new animation
#[derive(Debug, Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Patch {
    #[arg(
        value_name = "A.json",
        required_unless_present = "new",
        help = "The animation's file"
    )]
    #[schemars(description = "An animation's JSON file. Without it, the current animation")]
    animation: Option<PathBuf>,
    #[command(flatten)]
    #[serde(flatten)]
    output_file: OutputFile,
    /// JSON, or a file's path: {"keys": [{"time": 0.5, "pose": {"RightArm": [90, 0, 0]}}], "blend", "loop", "events"}.
    /// Each key is merged into the one at its time, or else into a new one with the pose that shows then. A key may
    /// also have lift, prop, lash and mesh. null takes a field or a joint out, and "remove": true the whole key
    #[arg(long, value_name = "JSON")]
    with: JsonOption,
    /// Start from the rest pose, and not from an animation
    #[arg(long, conflicts_with = "animation")]
    #[serde(default)]
    new: bool,
    #[command(flatten)]
    #[serde(flatten)]
    skeleton: SkeletonFile,
}

impl Operation for Patch {
    fn run(&self, workspace: &Workspace) -> Result<Outcome> {
        let skeleton = self.skeleton.read(workspace)?;
        let before = if self.new {
            Animation::new(vec![Key::default()])
        } else {
            workspace.animation(self.animation.as_deref())?
        };
        let edited = self.with.read(workspace, "with", |source| {
            source.read("the patch", |patch| {
                edits::Patch::apply_reader(patch, &before, &skeleton)
            })
        })?;
        let report = json!({ "warnings": edited.warnings });
        self.output_file.finish(workspace, edited.animation, report)
    }
}

/// Declares commands that apply one edit of the pose, on any skeleton.
macro_rules! pose_commands {
    ($($(#[$help:meta])* $name:ident,)*) => {$(
        $(#[$help])*
        #[derive(Debug, Args, Serialize, Deserialize, JsonSchema)]
        pub(crate) struct $name {
            #[command(flatten)]
            #[serde(flatten)]
            files: Files,
            #[command(flatten)]
            #[serde(flatten)]
            options: Flags<edits::$name>,
            #[command(flatten)]
            #[serde(flatten)]
            skeleton: SkeletonFile,
        }

        impl Operation for $name {
            fn run(&self, workspace: &Workspace) -> Result<Outcome> {
                let (options, skeleton) = (self.options.parse()?, self.skeleton.read(workspace)?);
                self.files.edit_pose(workspace, &options, &skeleton)
            }
        }
    )*};
}

pose_commands! {
    /// Add a turn to joints at every key
    Offset,
    /// Turn a joint about an axis of the body, at one time. It adds a key if there is none
    Turn,
    /// Place a hand or a foot by bending its limb, at one time. It adds a key if there is none
    Reach,
    /// Swap left and right in the pose at one time
    MirrorPose,
}
