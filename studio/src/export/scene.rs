//! Turns a project's scene into the data that an export's script builds it from, and finds its files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use glam::DVec3;
use serde_json::{Map, Value as Json, json};
use whipcord_entities::text::model_key;
use whipcord_motion::{Animation, EventKind, PhysicalProp};
use whipcord_scripting_values::read::{KINDS, PROP_PHYSICS, physical_prop_value, word_for};
use whipcord_studio_edits::numbers::number;
use whipcord_studio_edits::project::{Anchor, End, Object, Project, Rope};

use crate::error::{Error, Result};
use crate::folder::without_dots;
use crate::project::content::{self, Kind};
use crate::workspace::Workspace;

/// The project's files that a resource has to stream. They keep their paths, under one folder.
pub(crate) struct Assets {
    prefix: String,
    /// Each with its path in the resource.
    pub files: Vec<(String, PathBuf)>,
    /// A line about each file that can't be used.
    pub problems: Vec<String>,
}

impl Assets {
    /// `prefix` is their folder under `stream/`, with its last slash.
    pub fn new(prefix: &str) -> Self {
        Self {
            prefix: prefix.into(),
            files: Vec::new(),
            problems: Vec::new(),
        }
    }

    /// Adds a file with all that it needs, and returns the name that scripts know it by.
    pub fn add(&mut self, workspace: &Workspace, path: &str) -> String {
        if path.starts_with("shape:") {
            return path.into();
        }
        let is_known = self
            .files
            .iter()
            .any(|(own, _)| *own == self.streamed(path));
        if !is_known && let Err(problem) = self.add_new(workspace, path.as_ref()) {
            self.problems.push(problem.to_string());
        }
        format!("{}{path}", self.prefix)
    }

    fn streamed(&self, path: &str) -> String {
        format!("stream/{}{path}", self.prefix)
    }

    fn add_new(&mut self, workspace: &Workspace, path: &Path) -> Result<()> {
        let real = workspace.folder.resolve(path)?;
        let linked = match Kind::of(path) {
            _ if !real.is_file() => {
                return Err(Error::about(path, "is not in the project's folder"));
            }
            Some(Kind::Model) => workspace.linked_files(&real),
            Some(Kind::Image | Kind::Sound) => Ok(Vec::new()),
            Some(Kind::Fbx) => {
                return Err(Error::about(
                    path,
                    "has to be converted first, with addFiles",
                ));
            }
            _ => return Err(Error::about(path, "is not a model, a picture or a sound")),
        };
        let mut files = vec![(path.to_owned(), real)];
        for (name, real) in linked.map_err(|cause| Error::about(path, cause))? {
            files.push((path.parent().unwrap_or(path).join(name), real));
        }
        for (path, real) in files {
            let name = self.streamed(&without_dots(&path)?);
            match self
                .files
                .iter()
                .find(|(own, _)| server_name(own) == server_name(&name))
            {
                None => self.files.push((name, real)),
                Some((own, _)) if *own == name => {}
                Some((own, _)) => {
                    let other = &own[self.streamed("").len()..];
                    return Err(Error::about(
                        &path,
                        format!("has the same name as {other} to a server; rename one of them"),
                    ));
                }
            }
        }
        Ok(())
    }
}

/// A server ignores a name's case, and a picture's extension.
fn server_name(path: &str) -> String {
    match path.rsplit_once('.') {
        Some((stem, _)) if Kind::of(path.as_ref()) == Some(Kind::Image) => {
            model_key(stem).to_string()
        }
        _ => model_key(path).to_string(),
    }
}

fn vector(vector: DVec3) -> Json {
    json!({ "x": number(vector.x, 6), "y": number(vector.y, 6), "z": number(vector.z, 6) })
}

/// Makes an object of the fields that are not null.
fn fields<'a>(fields: impl IntoIterator<Item = (&'a str, Json)>) -> Json {
    let given = fields.into_iter().filter(|(_, value)| !value.is_null());
    given
        .map(|(name, value)| (name.to_owned(), value))
        .collect::<Map<_, _>>()
        .into()
}

/// Returns the constant `SCENE`, and adds to `assets` the files that it and the animation's sounds need.
pub(crate) fn scene_json(
    project: &Project,
    animation: Option<&Animation>,
    workspace: &Workspace,
    assets: &mut Assets,
) -> Json {
    if let Some(animation) = animation {
        add_sounds(animation, workspace, assets);
    }
    let mut file = |path: &String| Json::from(assets.add(workspace, path));
    let character = &project.character;
    let base = character.model.as_ref().map(|model| {
        let gait = character
            .gait
            .iter()
            .map(|(role, clip)| (*role, whipcord_retarget::playable_name(clip).into()));
        let model = ("model", file(character.base.as_ref().unwrap_or(model)));
        fields([model].into_iter().chain(gait))
    });
    let target = project.target.as_ref().map(|target| {
        fields([
            ("name", "Target".into()),
            ("position", vector(target.position)),
            (
                "rotation",
                json!({ "z": number(target.stance().heading, 2) }),
            ),
            ("model", target.model.as_ref().map(&mut file).into()),
            ("frozen", true.into()),
        ])
    });
    fields([
        ("model", character.model.as_ref().map(&mut file).into()),
        ("base", base.into()),
        ("wears", character.wears.iter().map(&mut file).collect()),
        ("target", target.into()),
        ("hour", project.hour.map(|hour| number(hour, 3)).into()),
        (
            "wind",
            (project.wind != DVec3::ZERO)
                .then(|| vector(project.wind))
                .into(),
        ),
        (
            "objects",
            project
                .objects
                .iter()
                .map(|own| object_json(own, &mut file))
                .collect(),
        ),
        ("ropes", project.ropes.iter().map(rope_json).collect()),
    ])
}

/// An event names a sound by its bare name, which is the same wherever the file is streamed.
fn add_sounds(animation: &Animation, workspace: &Workspace, assets: &mut Assets) {
    let sounds = animation
        .events
        .iter()
        .filter(|event| event.kind == EventKind::Sound);
    let mut wanted: HashSet<_> = sounds
        .map(|sound| model_key(&sound.name).to_string())
        .collect();
    if wanted.is_empty() {
        return;
    }
    for (path, kind, _) in content::files(&workspace.folder) {
        let stem = Path::new(&path)
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy();
        if kind == Kind::Sound && wanted.remove(&*model_key(&stem).to_string()) {
            assets.add(workspace, &path);
        }
    }
}

fn object_json(object: &Object, mut file: impl FnMut(&String) -> Json) -> Json {
    let color = Json::from(object.color.map(|color| format!("#{color:06x}")));
    // Only a bare shape can be painted without replacing its material.
    let is_bare =
        object.images.is_empty() && (object.model.starts_with("shape:") || color.is_null());
    let model = file(&object.model);
    let material = (!is_bare).then(|| {
        let images = object.images.iter().map(|(slot, path)| (*slot, file(path)));
        let tiling = object.tiling.map(|times| number(times, 4));
        fields(images.chain([("color", color.clone()), ("tiling", tiling.into())]))
    });
    let cloth = object.cloth.map(|cloth| {
        json!({ "pin": cloth.pin, "weight": number(cloth.weight, 4), "stiffness": number(cloth.stiffness, 4) })
    });
    let physics = if cloth.is_some() {
        "none"
    } else {
        word_for(PROP_PHYSICS, object.physics)
    };
    let joint = match &object.anchor {
        Anchor::Joint(joint) => Some(joint.as_str()),
        _ => None,
    };
    let numbers = object
        .body
        .iter()
        .map(|(name, value)| (*name, number(*value, 4)));
    let placed = [
        ("name", object.name.as_str().into()),
        ("model", model),
        ("joint", joint.into()),
        (
            "keyed",
            (object.anchor == Anchor::Keys).then_some(true).into(),
        ),
        ("position", vector(object.position)),
        ("rotation", vector(object.rotation)),
        ("scale", vector(object.scale)),
        (
            "physics",
            (object.anchor == Anchor::World).then_some(physics).into(),
        ),
        ("color", if is_bare { color } else { Json::Null }),
        ("material", material.into()),
        ("cloth", cloth.into()),
    ];
    fields(placed.into_iter().chain(numbers))
}

fn rope_json(rope: &Rope) -> Json {
    let end = |end: &End| match end {
        End::Point(point) => json!({ "point": vector(*point) }),
        End::Joint(joint) => json!({ "joint": joint }),
        End::Object(name, offset) => json!({ "object": name, "offset": vector(*offset) }),
    };
    let held = PhysicalProp {
        physics: rope.physics,
        ..PhysicalProp::new(rope.kind)
    };
    let physics = physical_prop_value(&held).to_json().unwrap_or_default()["physics"].take();
    let [from, to] = rope.ends.each_ref().map(|own| own.as_ref().map(end).into());
    fields([
        ("name", rope.name.as_str().into()),
        ("kind", word_for(KINDS, rope.kind).into()),
        ("length", number(rope.length, 4)),
        ("segments", rope.segments.into()),
        ("from", from),
        ("to", to),
        ("tether", rope.tether.into()),
        ("physics", physics),
    ])
}
