//! Decides what a tool's result does to a project: which file it goes to, and whether the lash is made again.

use std::path::Path;

use serde_json::{Value as Json, json};
use whipcord_motion::{Animation, Hand};
use whipcord_studio_edits::project::Project;
use whipcord_studio_edits::schema::Fields;
use whipcord_studio_edits::{Edit, STALE_LASH};

use super::{Locked, new_animation_path};
use crate::error::Result;
use crate::folder::Folder;

/// The arguments of `lash` that are not its settings.
const NOT_SETTINGS: [&str; 4] = ["animation", "output", "prop", "skeleton"];

/// Returns the project with a file open, given by any path that leads to it.
pub(crate) fn with_open_file(project: &Project, folder: &Folder, path: &Path) -> Result<Project> {
    Ok(project.patched(json!({ "animation": folder.name_of(path)? }))?)
}

impl Locked {
    /// Returns the project as it is once a tool has made an animation with these arguments.
    pub fn project_after(
        &self,
        tool: &str,
        arguments: &Fields,
        made: &Animation,
        report: &Json,
    ) -> Result<Project> {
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
        let mut project = match (text("output"), new_name) {
            (Some(path), _) => open(path)?,
            (None, Some(name)) => open(new_animation_path(&self.folder, name).as_ref())?,
            (None, None) => self.project.clone(),
        };
        let is_mirrored = tool == "mirror"
            && new_name.is_none()
            && arguments.get("joints").and_then(|all| all.get(0)).is_none();
        if let Some(held) = project.character.holds.filter(|_| is_mirrored) {
            let hand = if held.hand == Hand::Right {
                "LeftHand"
            } else {
                "RightHand"
            };
            project = project.patched(json!({ "character": { "holds": { "hand": hand } } }))?;
        }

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
        let gives_a_track = arguments
            .get("with")
            .is_some_and(|with| with.get("lashTrack").is_some());
        settings = match &self.animation {
            _ if gives_a_track => None,
            Ok(old) if tool != "lash" && old.lash_track != made.lash_track => {
                settings.and_then(|own| carry_over(own, tool, arguments, (old, made)))
            }
            _ => settings,
        };
        if project.lash_settings() == settings.as_ref() {
            return Ok(project);
        }
        Ok(project.with_lash_settings(settings.unwrap_or_default())?)
    }
}

/// Fits a lash's settings to an edit that has moved its track. Times follow a trim or a change of
/// speed. After any other edit, the settings that name a time or a place are forgotten.
fn carry_over(
    mut settings: Json,
    tool: &str,
    arguments: &Fields,
    (old, new): (&Animation, &Animation),
) -> Option<Json> {
    let fields = settings.as_object_mut()?;
    let (start, stretch) = match tool {
        "trim" => (
            arguments.get("from").and_then(Json::as_f64).unwrap_or(0.0),
            1.0,
        ),
        "retime" => (0.0, new.length() / old.length()),
        _ if fields.contains_key("keys") => return None,
        _ => {
            fields
                .retain(|name, _| !["throwAt", "throwToward", "crackAt"].contains(&name.as_str()));
            return Some(settings);
        }
    };
    // Returns whether the time is still within the animation.
    let moves = |time: &mut Json| {
        let moved = time
            .as_f64()
            .map(|own| ((own - start) * stretch * 1e4).round() / 1e4);
        *time = moved.into();
        moved.is_some_and(|own| (0.0..=new.length() + 1e-4).contains(&own))
    };
    fields.retain(|name, value| name != "throwAt" || moves(value));
    if let Some(keys) = fields.get_mut("keys") {
        let shapes = if keys.is_object() {
            &mut keys["keys"]
        } else {
            keys
        }
        .as_array_mut()?;
        shapes.retain_mut(|shape| shape.get_mut("time").is_some_and(moves));
        shapes.first()?;
    }
    Some(settings)
}

/// Whether an edit has changed the motion, and has left the lash's track behind or dropped it.
pub(crate) fn needs_new_lash(old: &Animation, new: &Animation) -> bool {
    (&old.keys, old.blend, old.looped) != (&new.keys, new.blend, new.looped)
        && (new.lash_track == old.lash_track || new.lash_track.is_none())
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
