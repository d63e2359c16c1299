//! The tools that only an MCP session has: undo and redo, edits of single keys, and listing files.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use whipcord_motion::Skeleton;
use whipcord_studio_edits::{self as edits, animation_json};

use crate::edit::Files as EditFiles;
use crate::error::{Error, Result};
use crate::flags::Flags;
use crate::operation::{Operation, Outcome};
use crate::options::InputFile;
use crate::session::Session;
use crate::tool::{Call, Entry};
use crate::workspace::Workspace;

const MOST_LISTED: usize = 500;

pub(crate) fn entries() -> [Entry; 6] {
    [
        Entry::of::<Files>("files"),
        Entry::of::<Show>("show"),
        Entry::calling::<Undo>("undo"),
        Entry::calling::<Redo>("redo"),
        Entry::of::<MoveKeys>("moveKeys"),
        Entry::of::<DeleteKeys>("deleteKeys"),
    ]
}

/// Lists a folder's entries in order. The name of a subfolder ends in a slash.
pub(crate) fn listing(workspace: &Workspace, dir: &Path) -> Result<Vec<String>> {
    let entries = workspace
        .folder
        .resolve(dir)?
        .read_dir()
        .map_err(|cause| Error::about(dir, format!("can't be listed: {cause}")))?;
    let name = |entry: std::fs::DirEntry| {
        let is_dir = workspace.folder.resolve(&entry.path()).ok()?.is_dir();
        Some(entry.file_name().to_string_lossy().into_owned() + if is_dir { "/" } else { "" })
    };
    let mut names: Vec<String> = entries.flatten().filter_map(name).collect();
    names.sort();
    Ok(names)
}

/// List the files in a folder, to find models and animations
#[derive(Deserialize, JsonSchema)]
struct Files {
    /// The folder (default: the server's own)
    dir: Option<PathBuf>,
}

impl Operation for Files {
    const READS_ONLY: bool = true;

    fn run(&self, workspace: &Workspace) -> Result<Outcome> {
        let names = listing(workspace, self.dir.as_deref().unwrap_or(".".as_ref()))?;
        let (listed, more) = names.split_at(names.len().min(MOST_LISTED));
        Ok(json!({ "files": listed, "more": more.len() }).into())
    }
}

/// Give an animation as the JSON that Animations.define takes
#[derive(Deserialize, JsonSchema)]
struct Show {
    #[serde(flatten)]
    input: InputFile,
    /// Give a lash track's frames, which are long, and not only their count
    #[serde(default)]
    frames: bool,
}

impl Operation for Show {
    const READS_ONLY: bool = true;

    fn run(&self, workspace: &Workspace) -> Result<Outcome> {
        let animation = self.input.read(workspace)?;
        let mut json = animation_json(&animation);
        if let Some(track) = animation.lash_track.filter(|_| !self.frames) {
            json["lashTrack"]["frames"] = track.frames.len().into();
        }
        Ok(json.into())
    }
}

/// Go back to before the last change, whoever made it. Files that were written as an output stay
#[derive(Deserialize, JsonSchema)]
struct Undo {}

impl Call for Undo {
    const READS_ONLY: bool = false;

    fn call(&self, _: &str, session: &mut Session) -> Result<Outcome> {
        session.undo_or_redo(true).map(Outcome::from)
    }
}

/// Bring back the change that was last undone
#[derive(Deserialize, JsonSchema)]
struct Redo {}

impl Call for Redo {
    const READS_ONLY: bool = false;

    fn call(&self, _: &str, session: &mut Session) -> Result<Outcome> {
        session.undo_or_redo(false).map(Outcome::from)
    }
}

/// Move or copy keys in time, or only one joint's or one part's. A key that lands on another replaces it
#[derive(Deserialize, JsonSchema)]
struct MoveKeys {
    #[serde(flatten)]
    files: EditFiles,
    #[serde(flatten)]
    options: Flags<edits::MoveKeys>,
}

impl Operation for MoveKeys {
    fn run(&self, workspace: &Workspace) -> Result<Outcome> {
        self.files
            .edit_pose(workspace, &self.options.parse()?, &Skeleton::humanoid())
    }
}

/// Delete keys, or only one joint's or one part's
#[derive(Deserialize, JsonSchema)]
struct DeleteKeys {
    #[serde(flatten)]
    files: EditFiles,
    #[serde(flatten)]
    options: Flags<edits::DeleteKeys>,
}

impl Operation for DeleteKeys {
    fn run(&self, workspace: &Workspace) -> Result<Outcome> {
        self.files
            .edit_pose(workspace, &self.options.parse()?, &Skeleton::humanoid())
    }
}
