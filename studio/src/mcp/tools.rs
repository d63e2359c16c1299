//! The tools that only an MCP session has: undo and redo, saves, and listing files.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use whipcord_entities::text::quote;
use whipcord_scripting_values::suggestion;
use whipcord_studio_edits::animation_json;

use crate::error::{Error, Result};
use crate::operation::{Operation, Outcome};
use crate::options::{InputFile, OutputFile};
use crate::session::Session;
use crate::tool::{Call, Entry};
use crate::workspace::Workspace;

const SAVES: &str = "saves";
const MOST_LISTED: usize = 500;

pub(super) fn entries() -> [Entry; 7] {
    [
        Entry::of::<Files>("files"),
        Entry::of::<Show>("show"),
        Entry::calling::<Undo>("undo"),
        Entry::calling::<Redo>("redo"),
        Entry::of::<Save>("save"),
        Entry::of::<Load>("load"),
        Entry::of::<Saves>("saves"),
    ]
}

/// Lists a folder's entries in order. The name of a subfolder ends in a slash.
fn listing(workspace: &Workspace, dir: &Path) -> Result<Vec<String>> {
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

/// Go back to the animation that was current before the last change. Files that were written stay
#[derive(Deserialize, JsonSchema)]
struct Undo {}

impl Call for Undo {
    const READS_ONLY: bool = false;

    fn call(&self, _: &str, session: &mut Session) -> Result<Outcome> {
        session.undo().map(Outcome::from)
    }
}

/// Bring back the change that was last undone
#[derive(Deserialize, JsonSchema)]
struct Redo {}

impl Call for Redo {
    const READS_ONLY: bool = false;

    fn call(&self, _: &str, session: &mut Session) -> Result<Outcome> {
        session.redo().map(Outcome::from)
    }
}

fn save_path(name: &str) -> Result<PathBuf> {
    if name.trim().is_empty()
        || name.len() > 100
        || !name
            .chars()
            .all(|c| c.is_alphanumeric() || " -_".contains(c))
    {
        return Err(Error::Usage(format!(
            "name must be 1 to 100 letters, digits, spaces, - and _, got {}",
            quote(name)
        )));
    }
    Ok(Path::new(SAVES).join(format!("{name}.json")))
}

fn saved_names(workspace: &Workspace) -> Vec<String> {
    let files = listing(workspace, SAVES.as_ref()).unwrap_or_default();
    files
        .iter()
        .filter_map(|file| file.strip_suffix(".json"))
        .map(String::from)
        .collect()
}

/// Keep the current animation by name, as saves/NAME.json
#[derive(Deserialize, JsonSchema)]
struct Save {
    /// Letters, digits, spaces, - and _
    name: String,
    /// Replace a save that has this name
    #[serde(default)]
    replace: bool,
}

impl Operation for Save {
    fn run(&self, workspace: &Workspace) -> Result<Outcome> {
        let (path, animation) = (save_path(&self.name)?, workspace.animation(None)?);
        if !self.replace && workspace.folder.resolve(&path)?.exists() {
            return Err(Error::Work(format!(
                "there is a save named {}; set replace to replace it",
                quote(&self.name)
            )));
        }
        Ok(OutputFile { output: Some(path) }
            .finish(workspace, animation, json!({}))?
            .report
            .into())
    }
}

/// Make a save, or an animation's file, the current animation
#[derive(Deserialize, JsonSchema)]
struct Load {
    /// A save's name
    name: Option<String>,
    /// An animation's JSON file, in place of a name
    animation: Option<PathBuf>,
}

impl Operation for Load {
    fn run(&self, workspace: &Workspace) -> Result<Outcome> {
        let path = match (&self.name, &self.animation) {
            (Some(name), None) if !workspace.folder.resolve(&save_path(name)?)?.exists() => {
                let hint = suggestion(name, saved_names(workspace).iter().map(String::as_str));
                return Err(Error::Work(format!(
                    "there is no save named {}{hint}",
                    quote(name)
                )));
            }
            (Some(name), None) => save_path(name)?,
            (None, Some(path)) => path.clone(),
            _ => return Err(Error::Usage("give either name or animation".into())),
        };
        OutputFile { output: None }.finish(workspace, workspace.animation(Some(&path))?, json!({}))
    }
}

/// List the saves' names
#[derive(Deserialize, JsonSchema)]
struct Saves {}

impl Operation for Saves {
    const READS_ONLY: bool = true;

    fn run(&self, workspace: &Workspace) -> Result<Outcome> {
        Ok(json!({ "saves": saved_names(workspace) }).into())
    }
}
