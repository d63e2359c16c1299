//! The tools that work on a project's scene, its history and its open editor.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use whipcord_studio_edits::project::Project;

use super::add_files::AddFiles;
use super::edits::remake_lash;
use super::requests::ask;
use crate::error::{Error, Result};
use crate::operation::Outcome;
use crate::options::JsonOption;
use crate::session::Session;
use crate::tool::{Call, Entry};

pub(crate) fn entries() -> [Entry; 6] {
    [
        Entry::calling::<Describe>("project"),
        Entry::calling::<Scene>("scene"),
        Entry::of::<AddFiles>("addFiles"),
        Entry::calling::<ListHistory>("history"),
        Entry::calling::<Picture>("picture"),
        Entry::calling::<Try>("try"),
    ]
}

/// Give the project's scene, the files that it can use with each model's clips, and what in it a server would refuse
#[derive(Deserialize, JsonSchema)]
struct Describe {}

impl Call for Describe {
    const READS_ONLY: bool = true;

    fn call(&self, _: &str, session: &mut Session) -> Result<Outcome> {
        let content = session.content.list(&session.workspace.folder);
        let project = session.workspace.project.clone();
        let problems = project
            .as_ref()
            .map(|project| problems(session, project))
            .transpose()?;
        Ok(json!({ "project": project.as_ref().map(Project::json), "content": content, "problems": problems }).into())
    }
}

fn problems(session: &mut Session, project: &Project) -> Result<Vec<String>> {
    let Session {
        workspace, stages, ..
    } = session;
    let stage = stages.get(workspace, (project, workspace.current.as_ref()), None)?;
    Ok(stage.problems.clone())
}

/// Change the project's scene, and make a project if the folder has none. The character stands at the origin and faces
/// +y. Files are paths in the folder, and vectors are [x, y, z]
#[derive(Deserialize, JsonSchema)]
struct Scene {
    /// A JSON merge patch, in which null removes a field. The fields are
    /// character: {holds (as setPhysicalProp takes it), model, wears: [file], base (a model with clips), idle, walk, run};
    /// target: {position, model}; sky: {hour, wind};
    /// objects: {NAME: {model (a file, or shape:box, shape:sphere, shape:cylinder, shape:ramp, shape:sheet), position,
    /// rotation, scale, joint (that holds it), keyed (true to follow the mesh keys), physics (static, rigid, none), mass,
    /// friction, bounce, cloth: {pin (top, left, right, none), weight, stiffness}, color (#rrggbb), texture, normalMap,
    /// specularMap, tiling: [across, along]}};
    /// ropes: {NAME: {kind (rope, chain), length, segments, physics, tether, from, to}}, where an end is a point, {joint}
    /// or {object, offset}, and a rope without to hangs free
    with: JsonOption,
}

impl Call for Scene {
    const READS_ONLY: bool = false;

    fn call(&self, name: &str, session: &mut Session) -> Result<Outcome> {
        let patch = self.with.read(&session.workspace, "with", |source| {
            source.read("the patch", |patch| {
                patch.any_object().and(patch.value().to_json())
            })
        })?;
        if patch.get("animation").is_some() {
            return Err(Error::Usage("use load to open another animation".into()));
        }
        // A folder gets its project only once the change is known to be good.
        let before = session
            .workspace
            .project
            .clone()
            .unwrap_or_else(|| Project::new("none.json"));
        let after = before.patched(patch.clone())?;
        // A scene that already has a fault can still be changed, and so mended.
        let found = problems(session, &after)?;
        if !found.is_empty() {
            let known = problems(session, &before)?;
            if let Some(new) = found.iter().find(|problem| !known.contains(problem)) {
                return Err(Error::Work(new.clone()));
            }
        }
        let after = session.require_project()?.project.patched(patch)?;
        let (mut report, mut animation) = (json!({ "warnings": found }), None);
        if after.character.holds != before.character.holds {
            animation = session.workspace.current.clone();
            if let Some(animation) = &mut animation {
                remake_lash(&after, animation, &mut report);
            }
        }
        session.commit(name, &after, animation.as_ref())?;
        Ok(report.into())
    }
}

/// List the steps that undo and redo go through in a project, with who made each
#[derive(Deserialize, JsonSchema)]
struct ListHistory {}

pub(super) fn history_json(history: &super::History) -> Json {
    let step = |step: &super::history::Step| json!({ "label": step.label, "by": step.by });
    json!({ "steps": Vec::from_iter(history.steps.iter().map(step)), "done": history.done })
}

impl Call for ListHistory {
    const READS_ONLY: bool = true;

    fn call(&self, _: &str, session: &mut Session) -> Result<Outcome> {
        let none = || Error::Work("this folder has no project yet; scene makes one".into());
        Ok(history_json(&session.locked.as_ref().ok_or_else(none)?.history).into())
    }
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum View {
    Front,
    Side,
    Top,
}

/// Take a picture of the 3D view of the editor, which must be open in a browser
#[derive(Deserialize, JsonSchema)]
struct Picture {
    /// First move the playhead to this time, in seconds
    #[schemars(range(min = 0, max = 60))]
    time: Option<f64>,
    /// First turn the camera to this view
    #[serde(default)]
    #[schemars(with = "Option<String>", extend("enum" = ["front", "side", "top", null]))]
    view: Option<View>,
}

impl Call for Picture {
    const READS_ONLY: bool = true;

    fn call(&self, name: &str, session: &mut Session) -> Result<Outcome> {
        // The editor has to read the project before it can show it.
        session.unlock();
        let request = json!({ "tool": name, "time": self.time, "view": self.view });
        let mut report = ask(&session.workspace.folder, &request)?;
        let png = report
            .as_object_mut()
            .and_then(|report| report.shift_remove("png"));
        let mut outcome = Outcome::from(report);
        outcome.png = png.and_then(|png| STANDARD.decode(png.as_str()?).ok());
        Ok(outcome)
    }
}

/// Have the open editor start a server with the project's export, and give the address at which a browser can play
#[derive(Deserialize, JsonSchema)]
struct Try {}

impl Call for Try {
    const READS_ONLY: bool = false;

    fn call(&self, name: &str, session: &mut Session) -> Result<Outcome> {
        session.unlock();
        Ok(ask(&session.workspace.folder, &json!({ "tool": name }))?.into())
    }
}
