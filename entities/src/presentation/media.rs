//! Which streamed file stands for the name of a model, a sound or an effect.

use std::collections::BTreeSet;

use super::BUILT_IN_EFFECTS;
use crate::ModelNames;
use crate::text::{fold_case, model_key, quote, suggestion};

/// The sounds that need no file. `whip_crack` is another name for `crack`, and `steps` for `step`.
pub const BUILT_IN_SOUNDS: [&str; 7] = [
    "crack",
    "swish",
    "chain",
    "step",
    "impact",
    "whip_crack",
    "steps",
];

const SOUND_EXTENSIONS: [&str; 3] = [".wav", ".mp3", ".ogg"];

/// One of a resource's files.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MediaFile {
    /// The resource's name.
    pub resource: String,
    /// From the resource's folder.
    pub path: String,
}

/// The files that the running resources send to clients. Models, sounds and effects are those
/// under `stream/`, and go by a path within that folder or by a bare name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Media {
    models: ModelNames<MediaFile>,
    sounds: ModelNames<MediaFile>,
    effects: ModelNames<MediaFile>,
    files: BTreeSet<MediaFile>,
}

impl Media {
    /// Adds a resource's files. They hide those of the same name that were added before.
    pub fn add<'a>(&mut self, resource: &str, paths: impl Iterator<Item = &'a str> + Clone) {
        let file = |path: &str| MediaFile {
            resource: resource.into(),
            path: path.into(),
        };
        self.models.add(paths.clone(), file);
        self.sounds
            .add_files(&SOUND_EXTENSIONS, paths.clone(), file);
        self.effects.add_files(&[".json"], paths.clone(), file);
        self.files.extend(paths.map(file));
    }

    /// The paths of one resource's files, sorted.
    pub fn paths_of<'a>(&'a self, resource: &'a str) -> impl Iterator<Item = &'a str> + Clone {
        let first = MediaFile {
            resource: resource.into(),
            path: String::new(),
        };
        let own = self
            .files
            .range(first..)
            .take_while(move |file| file.resource == resource);
        own.map(|file| file.path.as_str())
    }

    /// A sound's file. A built-in sound has none, unless a resource streams one of its name.
    pub fn sound(&self, name: &str) -> Option<&MediaFile> {
        self.sounds.find(name)
    }

    /// A model's file. A built-in shape has none.
    pub fn model(&self, name: &str) -> Option<&MediaFile> {
        self.models.find(name)
    }

    /// An effect's file.
    pub fn effect(&self, name: &str) -> Option<&MediaFile> {
        self.effects.find(name)
    }

    /// Whether a sound is streamed or built in.
    pub fn has_sound(&self, name: &str) -> bool {
        self.sound(name).is_some() || BUILT_IN_SOUNDS.contains(&fold_case(name).as_str())
    }

    /// Says that a sound doesn't exist, and which one was probably meant.
    pub fn missing_sound(&self, name: &str) -> String {
        missing("sound", name, self.sounds.names().chain(BUILT_IN_SOUNDS))
    }

    /// The same for an effect.
    pub fn missing_effect(&self, name: &str) -> String {
        missing("effect", name, self.effects.names().chain(BUILT_IN_EFFECTS))
    }
}

fn missing<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str>) -> String {
    let hint = suggestion(&model_key(name), BTreeSet::from_iter(known));
    format!("no {what} is named {}{hint}", quote(name))
}
