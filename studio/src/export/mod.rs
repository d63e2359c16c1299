//! Writes a resource that gives every player a prop, an animation and a mesh, and builds a project's scene.

mod camera;
mod package;
pub(crate) mod scene;
mod script;

use std::path::{Path, PathBuf};

use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use whipcord_entities::text::is_control;
use whipcord_motion::{Animation, Blend, Key, MeshKey};
use whipcord_scripting_values::Value;
use whipcord_scripting_values::read::physical_prop_value;
use whipcord_studio_edits::check::check;
use whipcord_studio_edits::project::Project;
use whipcord_studio_edits::{animation_json, keep_upper_body};

use self::package::{Content, Package};
use self::scene::{Assets, scene_json};
pub(crate) use self::script::stage_script;
use self::script::{CSHARP, Dialect, JAVASCRIPT, LUA, Script, TYPESCRIPT};
use crate::error::{Error, Result};
use crate::folder::extension;
use crate::operation::{Operation, Outcome};
use crate::options::{JsonOption, SkeletonFile};
use crate::project::Stages;
use crate::workspace::Workspace;

/// How long an animation that doesn't loop holds its last pose before it plays again.
const PAUSE_SECONDS: f64 = 1.5;
/// [`default_prop`](crate::default_prop), as an option.
const DEFAULT_PROP: &str = r#"{"kind":"whip","physics":{"collide":2}}"#;
const MOST_NAME_BYTES: usize = 100;
const MOST_PLAIN_NAME: usize = 48;
/// The default place of a mesh: ahead and to the right of the player, at the height of a hand.
const MESH_PLACE: [f64; 3] = [0.8, 0.8, 1.0];

/// Write a resource that gives every player a prop, an animation, a mesh, or several of these. In a project, it has
/// the scene too
#[derive(Debug, Args, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Export {
    /// The resource's folder
    dir: PathBuf,
    #[arg(long, value_name = "A.json", help = "The animation to play")]
    #[schemars(
        description = "An animation's JSON file. Without it, the current animation if there is one"
    )]
    animation: Option<PathBuf>,
    /// Leave the current animation out
    #[arg(skip)]
    #[serde(default)]
    no_animation: bool,
    /// What the hand holds, as setPhysicalProp takes it: JSON such as {"kind":"whip"}, or a file's path. By default,
    /// nothing. A lash shows only with a whip
    #[arg(long, value_name = "JSON")]
    prop: Option<JsonOption>,
    /// A .glb or .gltf to put beside each player. It follows the animation's mesh keys
    #[arg(long, value_name = "M.glb")]
    mesh: Option<PathBuf>,
    /// Where a mesh without keys is, in metres from the player (default 0.8,0.8,1)
    #[arg(long, value_name = "X,Y,Z", value_delimiter = ',')]
    #[schemars(length(min = 3, max = 3), inner(range(min = -1000, max = 1000)))]
    mesh_at: Option<Vec<f64>>,
    /// The mesh's scale (default 1)
    #[arg(long, value_name = "N")]
    #[schemars(range(min = 0.01, max = 100))]
    mesh_scale: Option<f64>,
    /// Keep only the joints from Spine up, without lift, and let the player walk
    #[arg(long)]
    #[serde(default)]
    upper_body: bool,
    /// Play an animation that doesn't loop only once, and not again after each pause
    #[arg(long)]
    #[serde(default)]
    once: bool,
    /// Write Lua, and not JavaScript
    #[arg(long)]
    #[serde(default)]
    lua: bool,
    /// Write TypeScript, and not JavaScript
    #[arg(long)]
    #[serde(default)]
    typescript: bool,
    /// Write the server's script in C#, and not JavaScript
    #[arg(long)]
    #[serde(default)]
    csharp: bool,
    /// The resource's name (default: its folder's)
    #[arg(long)]
    name: Option<String>,
    /// Write over files that the studio didn't make, or that were edited since
    #[arg(long)]
    #[serde(default)]
    force: bool,
    #[command(flatten)]
    #[serde(flatten)]
    skeleton: SkeletonFile,
}

impl Operation for Export {
    fn run(&self, workspace: &Workspace) -> Result<Outcome> {
        let prop = self
            .prop
            .as_ref()
            .map(|prop| prop.prop(workspace))
            .transpose()?
            .flatten();
        let skeleton = self.skeleton.read(workspace)?;
        let has_current = workspace.current.is_some() || workspace.unreadable.is_some();
        let has_animation = self.animation.is_some() || (has_current && !self.no_animation);
        let mut animation = has_animation
            .then(|| workspace.animation(self.animation.as_deref()))
            .transpose()?;
        let project = workspace.project.as_ref();
        if let Some(project) = project {
            let stage = Stages::default().get(workspace, (project, animation.as_ref()), None)?;
            if let Some(problem) = stage.problems.first() {
                return Err(Error::Work(problem.clone()));
            }
            // A project always has an animation, but one that does nothing would only lock the players in place.
            animation.take_if(|own| {
                own.keys == [Key::default()] && own.events.is_empty() && own.lash_track.is_none()
            });
        }
        let (keyed, dialect) = (project.and_then(Project::keyed_object), self.dialect()?);
        if animation.is_none() && prop.is_none() && self.mesh.is_none() && project.is_none() {
            return Err(Error::Usage(
                "there is nothing to export: give an animation, a prop or a mesh".into(),
            ));
        }
        let mut warnings = Vec::new();
        if let Some(animation) = &mut animation {
            let gone = if self.upper_body {
                keep_upper_body(animation, &skeleton)
            } else {
                Vec::new()
            };
            if animation.lash_track.is_some() && gone.iter().any(|joint| joint == "Hips") {
                warnings.push(
                    "the lash was made with the hips turning; import only the upper body, and make it again".into(),
                );
            }
            if self.mesh.is_none() && keyed.is_none() && animation.mesh_at(0.0).is_some() {
                warnings.push("the animation has mesh keys, and no mesh is given".into());
            }
            warnings.extend(
                check(animation, prop, &skeleton)
                    .problems
                    .iter()
                    .map(ToString::to_string),
            );
            if self.prop.is_none() {
                warnings.push(format!(
                    "the hand is empty, though the preview and the other commands give it a whip; add --prop '{DEFAULT_PROP}' for that whip, or --prop null for none"
                ));
            }
        }

        let name = self.name(workspace)?;
        if self.csharp {
            warnings.push(format!("a server runs C# only if it trusts the resource: add \"trust\": {} to its server.json, or give it --set trust=*", json!([name])));
        }
        let (plain, mut files) = (plain_name(&name), Vec::new());
        let mesh = self
            .mesh
            .as_ref()
            .map(|mesh| mesh_files(workspace, mesh, &name, &mut files))
            .transpose()?;
        let mut assets = Assets::new(&format!("{}/", stream_folder(&name)));
        let scene =
            project.map(|project| scene_json(project, animation.as_ref(), workspace, &mut assets));
        let mesh = match (mesh, keyed) {
            (Some(_), Some(_)) => {
                return Err(Error::Usage(
                    "the scene already has an object that follows the mesh keys".into(),
                ));
            }
            (None, Some(object)) => {
                let scale = Value::object(
                    ["x", "y", "z"]
                        .into_iter()
                        .zip(object.scale.to_array().map(Value::from)),
                );
                let place = MeshKey {
                    at: object.position.into(),
                    turn: object.rotation.into(),
                };
                Some(mesh_json(
                    assets.add(workspace, &object.model),
                    scale,
                    &place,
                    animation.as_ref(),
                ))
            }
            (mesh, None) => mesh.map(|model| {
                let at = self.mesh_at.as_deref().and_then(|at| at.try_into().ok());
                let place = MeshKey {
                    at: at.unwrap_or(MESH_PLACE),
                    turn: [0.0; 3],
                };
                mesh_json(
                    model,
                    self.mesh_scale.unwrap_or(1.0).into(),
                    &place,
                    animation.as_ref(),
                )
            }),
        };
        files.extend(
            assets
                .files
                .into_iter()
                .map(|(name, path)| (name, Content::CopyOf(path))),
        );
        let ending = animation
            .as_ref()
            .filter(|animation| !animation.looped && animation.length() > 0.0);
        let script = Script {
            prop: prop.and_then(|prop| physical_prop_value(&prop).to_json().ok()),
            animation: animation
                .as_ref()
                .map(|animation| (plain.as_str(), animation_json(animation))),
            mesh,
            scene: scene.map(|scene| (plain.as_str(), scene)),
            finishes_mesh: keyed.is_some(),
            upper_body: self.upper_body,
            camera: animation
                .as_ref()
                .filter(|_| !self.upper_body)
                .map(|animation| camera::behind(animation, prop, &skeleton)),
            ends: ending.is_some(),
            repeat_ms: ending
                .filter(|_| !self.once)
                .map(|animation| ((animation.length() + PAUSE_SECONDS) * 1000.0) as u32),
        };
        let manifest = add_scripts(&script, dialect, &name, &mut files);
        let written = Package {
            dir: &self.dir,
            manifest,
            files,
        }
        .write(&workspace.folder, self.force)?;
        let played = animation.is_some().then_some(plain.as_str());
        Ok(json!({ "output": self.dir, "resource": name, "animation": played, "files": written, "warnings": warnings })
            .into())
    }
}

impl Export {
    fn dialect(&self) -> Result<&'static Dialect> {
        match (self.lua, self.typescript, self.csharp) {
            (false, false, false) => Ok(&JAVASCRIPT),
            (true, false, false) => Ok(&LUA),
            (false, true, false) => Ok(&TYPESCRIPT),
            (false, false, true) => Ok(&CSHARP),
            _ => Err(Error::Usage(
                "choose only one of Lua, TypeScript and C#".into(),
            )),
        }
    }

    /// Returns the resource's name. A manifest needs it on one line, with no space at either end.
    fn name(&self, workspace: &Workspace) -> Result<String> {
        let dir = workspace.folder.resolve(&self.dir)?;
        let own = dir
            .file_name()
            .map(Into::into)
            .or_else(|| Some(dir.canonicalize().ok()?.file_name()?.to_owned()));
        let name = self
            .name
            .clone()
            .or_else(|| Some(own?.to_string_lossy().into()))
            .unwrap_or_default();
        let name = name.replace(is_control, " ");
        let name = name[..name.floor_char_boundary(MOST_NAME_BYTES)].trim();
        if name.is_empty() {
            Err(Error::Usage("the resource needs a name".into()))
        } else {
            Ok(name.into())
        }
    }
}

/// Returns the constant `MESH`. It stays at `still` if the animation has no mesh keys.
fn mesh_json(model: String, scale: Value, still: &MeshKey, animation: Option<&Animation>) -> Json {
    let place = |time: f64, MeshKey { at, turn }: &MeshKey| {
        Value::object([
            ("time", time.into()),
            ("at", (*at).into()),
            ("turn", (*turn).into()),
        ])
    };
    let keyed = |key: &Key| Some(place(key.time, key.mesh.as_ref()?));
    let mut keys: Vec<Value> = animation
        .iter()
        .flat_map(|animation| &animation.keys)
        .filter_map(keyed)
        .collect();
    if keys.is_empty() {
        keys.push(place(0.0, still));
    }
    let smooth = animation
        .filter(|_| keys.len() > 1)
        .map(|animation| animation.blend != Blend::Linear);
    let fields = [
        ("model", model.into()),
        ("scale", scale),
        ("smooth", Value::optional(smooth)),
        ("keys", Value::List(keys)),
    ];
    Value::object(fields).to_json().unwrap_or_default()
}

/// Adds the scripts to `files`, and returns the manifest that lists them.
fn add_scripts(
    script: &Script,
    dialect: &Dialect,
    name: &str,
    files: &mut Vec<(String, Content)>,
) -> Json {
    let mut manifest = json!({ "name": name, "version": "1.0.0", "kcds": { "edition": 2 } });
    for (side, dialect, text) in [
        ("server", dialect, Some(script.server(dialect))),
        (
            "client",
            dialect.for_clients(),
            script.client(dialect.for_clients()),
        ),
    ] {
        if let Some(text) = text {
            let file = format!("{side}.{}", dialect.extension);
            manifest["kcds"][format!("{side}Scripts")] = json!([file]);
            files.push((file, Content::Text(text)));
        }
    }
    manifest
}

/// Adds a model with its buffers and images to `files`, and returns the name that scripts spawn it
/// by.
fn mesh_files(
    workspace: &Workspace,
    mesh: &Path,
    resource: &str,
    files: &mut Vec<(String, Content)>,
) -> Result<String> {
    let (path, kind) = (workspace.folder.resolve(mesh)?, extension(mesh));
    if !matches!(kind.as_str(), "glb" | "gltf") {
        return Err(Error::about(mesh, "must be a .glb or a .gltf"));
    }
    let linked = workspace.linked_within_folder(&path, mesh)?;
    let folder = stream_folder(resource);
    let model = format!(
        "{folder}/{}.{kind}",
        portable(&mesh.file_stem().unwrap_or_default().to_string_lossy())
    );
    files.push((format!("stream/{model}"), Content::CopyOf(path)));
    for (name, source) in linked {
        let name = format!("stream/{folder}/{name}");
        if files.iter().all(|(other, _)| *other != name) {
            files.push((name, Content::CopyOf(source)));
        }
    }
    Ok(model)
}

/// The folder under `stream/` that holds an export's files.
fn stream_folder(resource: &str) -> String {
    format!("objects/kcds/{}", portable(resource))
}

fn portable(name: &str) -> String {
    let is_portable = name
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    if is_portable && name.len() <= MOST_NAME_BYTES {
        name.into()
    } else {
        plain_name(name)
    }
}

/// Turns a name into a valid animation name. If it is too long or not ASCII, a hash is added to
/// keep it unique.
pub(crate) fn plain_name(name: &str) -> String {
    let plain: String = name
        .chars()
        .map(|c| if c.is_ascii_alphanumeric() { c } else { '_' })
        .collect();
    if name.is_ascii() && (1..=MOST_PLAIN_NAME).contains(&plain.len()) {
        return plain;
    }
    format!(
        "{plain:.most$}_{}",
        &blake3::hash(name.as_bytes()).to_hex()[..6],
        most = MOST_PLAIN_NAME - 7
    )
}
