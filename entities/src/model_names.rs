//! Which streamed file stands for a prop's model.

use std::collections::HashMap;

use crate::text::model_key;

const EXTENSIONS: [&str; 5] = [".vrma", ".vrm", CONVERTED_FBX, ".gltf", ".glb"];

/// Ends the name under which an `.fbx` is streamed as glTF.
const CONVERTED_FBX: &str = ".fbx.glb";

/// Whether a resource's file is a model: a `.glb`, a `.gltf`, a `.vrm` or a `.vrma` under `stream/`.
pub fn is_model_file(path: &str) -> bool {
    let key = model_key(path);
    key.starts_with("stream/") && EXTENSIONS.iter().any(|end| key.ends_with(end))
}

/// The model files of the running resources, each under every name that a prop may use for it.
///
/// ```
/// use whipcord_entities::ModelNames;
///
/// let mut names = ModelNames::default();
/// names.add(["stream/camp/Tent.glb"].into_iter(), str::to_owned);
/// assert_eq!(names.find("tent").unwrap(), "stream/camp/Tent.glb");
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct ModelNames<T>(HashMap<String, T>);

impl<T> Default for ModelNames<T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<T: Clone> ModelNames<T> {
    /// Adds the models among one resource's files, each as what `make` makes of its path. They hide
    /// the models of the same name that were added before, and a `.glb` hides a `.gltf`.
    pub fn add<'a>(
        &mut self,
        paths: impl Iterator<Item = &'a str> + Clone,
        make: impl Fn(&str) -> T,
    ) {
        self.add_files(&EXTENSIONS, paths, make);
    }

    /// Adds the files with these extensions, of which the later hide the earlier.
    pub(crate) fn add_files<'a>(
        &mut self,
        extensions: &[&str],
        paths: impl Iterator<Item = &'a str> + Clone,
        make: impl Fn(&str) -> T,
    ) {
        for extension in extensions {
            for file in paths.clone() {
                let key = model_key(file);
                let path = key.strip_prefix("stream/").unwrap_or_default();
                let Some(stem) = path.strip_suffix(extension) else {
                    continue;
                };
                let (found, bare) = (make(file), stem.rsplit('/').next().unwrap_or(stem));
                let names = [path.to_owned(), stem.to_owned(), format!("*/{bare}")];
                self.0.extend(names.map(|name| (name, found.clone())));
            }
        }
    }

    /// Every name that [`find`](Self::find) knows, in no particular order.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(|name| name.trim_start_matches("*/"))
    }

    /// Finds a model by its path under `stream/`, with any extension, or by its bare name in any folder.
    pub fn find(&self, model: &str) -> Option<&T> {
        if self.0.is_empty() {
            return None;
        }
        let key = model_key(model);
        let stem = key
            .rsplit_once('.')
            .filter(|(_, end)| !end.contains('/'))
            .map_or(&*key, |(stem, _)| stem);
        [&key, stem, &format!("*/{stem}")]
            .into_iter()
            .find_map(|name| self.0.get(name))
    }
}
