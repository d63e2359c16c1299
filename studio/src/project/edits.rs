//! Decides what a tool's result does to a project: which file it goes to, and whether the lash is made again.

use std::path::Path;

use serde_json::{Value as Json, json};
use whipcord_motion::Animation;
use whipcord_studio_edits::project::Project;
use whipcord_studio_edits::schema::Fields;
use whipcord_studio_edits::{Edit, STALE_LASH};

use super::{Locked, new_animation_path};
use crate::error::Result;
use crate::folder::Folder;

/// These move the lash's track along with the keys, but not the times and places in its settings.
const MOVES_THE_LASH: [&str; 5] = ["trim", "retime", "shift", "mirror", "loop"];
/// The settings of a lash that name a time or a place.
const PLACED_SETTINGS: [&str; 4] = ["throwAt", "throwToward", "crackAt", "keys"];
/// The arguments of `lash` that are not its settings.
const NOT_SETTINGS: [&str; 4] = ["animation", "output", "prop", "skeleton"];

/// Returns the project with a file open, given by any path that leads to it.
pub(crate) fn with_open_file(project: &Project, folder: &Folder, path: &Path) -> Result<Project> {
    Ok(project.patched(json!({ "animation": folder.name_of(path)? }))?)
}

impl Locked {
    /// Returns the project as it is once a tool has made an animation with these arguments.
    pub fn project_after(&self, tool: &str, arguments: &Fields, report: &Json) -> Result<Project> {
        let text = |name: &str| arguments.get(name).and_then(Json::as_str).map(Path::new);
        let open = |path: &Path| with_open_file(&self.project, &self.folder, path);
        let other =
            text("animation").filter(|path| !open(path).is_ok_and(|own| own == self.project));
        // Only what came from the open animation may replace it.
        let new_name = match other {
            Some(path) => path.file_stem().and_then(|stem| stem.to_str()),
            None if tool == "import" => report["clip"].as_str(),
            None => (arguments.get("new") == Some(&true.into())).then_some("untitled"),
        };
        let project = match (text("output").and_then(|path| open(path).ok()), new_name) {
            (Some(project), _) => project,
            (None, Some(name)) => open(new_animation_path(&self.folder, name).as_ref())?,
            (None, None) => self.project.clone(),
        };

        let mut settings = self
            .project
            .lash_settings()
            .filter(|_| new_name.is_none())
            .cloned();
        if tool == "lash" {
            let mut given = arguments.clone();
            given.retain(|name, _| !NOT_SETTINGS.contains(&name.as_str()));
            settings = Some(given.into());
        }
        let is_placed = |own: &mut Json| PLACED_SETTINGS.iter().any(|name| own.get(name).is_some());
        let gives_a_track = arguments
            .get("with")
            .is_some_and(|with| with.get("lashTrack").is_some());
        settings.take_if(|own| gives_a_track || (MOVES_THE_LASH.contains(&tool) && is_placed(own)));
        if project.lash_settings() == settings.as_ref() {
            return Ok(project);
        }
        Ok(project.with_lash_settings(settings.unwrap_or_default())?)
    }
}

/// Makes a designed or a keyed lash again, so that it follows a hand or a whip that has changed.
pub(crate) fn remake_lash(project: &Project, animation: &mut Animation, report: &mut Json) {
    let Some(Ok(lash)) = project.lash() else {
        return;
    };
    let mut warnings = report["warnings"].as_array().cloned().unwrap_or_default();
    match lash.apply(animation, &whipcord_motion::Skeleton::humanoid()) {
        Ok(edited) => {
            *animation = edited.animation;
            warnings.retain(|warning| warning != STALE_LASH);
            warnings.extend(edited.warnings.into_iter().map(Json::from));
        }
        Err(cause) => warnings.push(format!("the lash was not made again: {cause}").into()),
    }
    report["warnings"] = warnings.into();
}
