//! Named saves. A save is an animation's file and, in a project, a copy of the project's file.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use whipcord_entities::text::quote;
use whipcord_scripting_values::suggestion;

use crate::error::{Error, Result};
use crate::mcp::tools::listing;
use crate::operation::{Operation, Outcome};
use crate::options::OutputFile;
use crate::project::edits::with_open_file;
use crate::project::{new_animation_path, read_project};
use crate::session::Session;
use crate::tool::{Call, Entry};
use crate::workspace::Workspace;

const SAVES: &str = "saves";

pub(crate) fn entries() -> [Entry; 4] {
    [
        Entry::of::<Save>("save"),
        Entry::calling::<Load>("load"),
        Entry::of::<Saves>("saves"),
        Entry::of::<DeleteSave>("deleteSave"),
    ]
}

/// The file with a save's scene, which only the saves of a project have.
fn scene_path(name: &str) -> PathBuf {
    Path::new(SAVES).join("scenes").join(format!("{name}.json"))
}

/// Returns the path of a save that exists.
fn find(workspace: &Workspace, name: &str) -> Result<PathBuf> {
    let path = save_path(name)?;
    if workspace.folder.resolve(&path)?.exists() {
        return Ok(path);
    }
    let hint = suggestion(name, saved_names(workspace).iter().map(String::as_str));
    Err(Error::Work(format!(
        "there is no save named {}{hint}",
        quote(name)
    )))
}

fn remove_scene(workspace: &Workspace, name: &str) -> Result<()> {
    if workspace.folder.resolve(&scene_path(name))?.exists() {
        workspace.folder.remove(&scene_path(name))?;
    }
    Ok(())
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

pub(crate) fn saved_names(workspace: &Workspace) -> Vec<String> {
    let files = listing(workspace, SAVES.as_ref()).unwrap_or_default();
    files
        .iter()
        .filter_map(|file| file.strip_suffix(".json"))
        .map(String::from)
        .collect()
}

/// Keep the current animation by name, as saves/NAME.json. In a project, the scene is kept with it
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
        let saved = OutputFile { output: Some(path) }.finish(workspace, animation, json!({}))?;
        match &workspace.project {
            Some(project) => workspace.write_json(&scene_path(&self.name), project.json())?,
            None => remove_scene(workspace, &self.name)?,
        }
        Ok(saved.report.into())
    }
}

/// Make a save, or an animation's file, the current animation. In a project, a save brings back its scene too
#[derive(Deserialize, JsonSchema)]
struct Load {
    /// A save's name
    name: Option<String>,
    /// An animation's JSON file, in place of a name
    animation: Option<PathBuf>,
}

impl Call for Load {
    const READS_ONLY: bool = false;

    fn call(&self, tool: &str, session: &mut Session) -> Result<Outcome> {
        let workspace = &session.workspace;
        let path = match (&self.name, &self.animation) {
            (Some(name), None) => find(workspace, name)?,
            (None, Some(path)) => path.clone(),
            _ => return Err(Error::Usage("give either name or animation".into())),
        };
        let (folder, animation) = (&workspace.folder, workspace.animation(Some(&path))?);
        let mut outcome =
            OutputFile { output: None }.finish(workspace, animation.clone(), json!({}))?;
        let Some(project) = &workspace.project else {
            session.advance(tool, animation, &mut outcome.report)?;
            return Ok(outcome);
        };
        if !folder.name_of(&path)?.starts_with(&format!("{SAVES}/")) {
            session.commit(tool, &with_open_file(project, folder, &path)?, None)?;
            return Ok(outcome);
        }
        // A save itself is never opened, or the next edit would change it.
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let mut file = new_animation_path(folder, &name);
        let mut saved = with_open_file(project, folder, file.as_ref())?;
        if self.name.is_some() && folder.resolve(&scene_path(&name))?.exists() {
            let scene = read_project(folder, &scene_path(&name))?;
            // An animation that has been closed and changed since is left as it is.
            let holds_the_same = || {
                workspace
                    .animation(Some(scene.animation.as_ref()))
                    .is_ok_and(|own| own == animation)
            };
            if scene.animation == project.animation || holds_the_same() {
                file.clone_from(&scene.animation);
            }
            saved = project.restored(&scene, &file)?;
        }
        session.commit(tool, &saved, Some(&animation))?;
        Ok(outcome)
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

/// Delete a save. This can't be undone
#[derive(Deserialize, JsonSchema)]
struct DeleteSave {
    /// The save's name
    name: String,
}

impl Operation for DeleteSave {
    fn run(&self, workspace: &Workspace) -> Result<Outcome> {
        workspace.folder.remove(&find(workspace, &self.name)?)?;
        remove_scene(workspace, &self.name)?;
        Ok(json!({ "saves": saved_names(workspace) }).into())
    }
}
