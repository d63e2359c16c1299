//! Lists the models, pictures, sounds and animations in a project's folder.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::Serialize;

use crate::folder::{Folder, extension};
use crate::input::read_animation;

/// The search stops after this many files and folders, since a project may be opened in any folder.
const MOST_ENTRIES: usize = 20_000;
/// No animation is larger, so a larger JSON file is not read to find out.
const MOST_ANIMATION_BYTES: u64 = 2 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Kind {
    Model,
    /// It has to be converted before it can be used.
    Fbx,
    Image,
    Sound,
    Animation,
}

impl Kind {
    pub fn of(path: &Path) -> Option<Self> {
        Some(match extension(path).as_str() {
            "glb" | "gltf" | "vrm" | "vrma" => Self::Model,
            "fbx" => Self::Fbx,
            "png" | "jpg" | "jpeg" | "webp" | "ktx2" => Self::Image,
            "ogg" | "mp3" | "wav" => Self::Sound,
            "json" => Self::Animation,
            _ => return None,
        })
    }
}

/// A file's size and when it was last written, which change when it does.
pub(crate) type Stamp = Option<(u64, SystemTime)>;

pub(crate) fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

/// Finds the files of every kind, by their paths from the folder, in order. It leaves out hidden
/// folders, the saves, and resources such as the exports.
pub(crate) fn files(folder: &Folder) -> Vec<(String, Kind, PathBuf)> {
    let (mut found, mut visited) = (Vec::new(), 0);
    let mut waiting = std::collections::VecDeque::from([String::new()]);
    while let Some(dir) = waiting.pop_front() {
        let entries = folder
            .resolve(dir.as_ref())
            .ok()
            .and_then(|dir| dir.read_dir().ok());
        for entry in entries
            .into_iter()
            .flatten()
            .flatten()
            .take(MOST_ENTRIES - visited)
        {
            visited += 1;
            let Some(name) = entry
                .file_name()
                .into_string()
                .ok()
                .filter(|name| !name.starts_with('.'))
            else {
                continue;
            };
            let (path, real) = (format!("{dir}{name}"), entry.path());
            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                let real = folder.resolve(&real).ok().filter(|real| real.is_file());
                found.extend(
                    Kind::of(path.as_ref())
                        .zip(real)
                        .map(|(kind, real)| (path, kind, real)),
                );
            } else if path != "saves"
                && name != "node_modules"
                && !real.join("package.json").exists()
            {
                waiting.push_back(path + "/");
            }
        }
    }
    found.sort_by(|a, b| a.0.cmp(&b.0));
    found
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Entry {
    path: String,
    kind: Kind,
    /// A model's clips.
    clips: Vec<String>,
    /// Why a model can't be read.
    problem: Option<String>,
}

/// Describes the files, and reads each one again only when it has changed.
#[derive(Debug, Default)]
pub(crate) struct Content(HashMap<String, (Stamp, Option<Entry>)>);

impl Content {
    pub fn list(&mut self, folder: &Folder) -> Vec<Entry> {
        let (mut before, mut entries) = (std::mem::take(&mut self.0), Vec::new());
        for (path, kind, real) in files(folder) {
            let stamp = stamp(&real);
            let known = before.remove(&path).filter(|(own, _)| *own == stamp);
            let entry = known.map_or_else(|| describe(&path, kind, &real), |(_, entry)| entry);
            entries.extend(entry.clone());
            self.0.insert(path, (stamp, entry));
        }
        entries
    }
}

/// Returns `None` for JSON that is not an animation.
fn describe(path: &str, kind: Kind, real: &Path) -> Option<Entry> {
    if kind == Kind::Animation {
        stamp(real).filter(|(size, _)| *size <= MOST_ANIMATION_BYTES)?;
        read_animation(real).ok()?;
    }
    let clips = match kind {
        Kind::Model => whipcord_retarget::clip_names(real),
        _ => Ok(Vec::new()),
    };
    Some(Entry {
        path: path.into(),
        kind,
        problem: clips.as_ref().err().map(ToString::to_string),
        clips: clips.unwrap_or_default(),
    })
}
