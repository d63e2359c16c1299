//! A resource's modules, held in memory. Clients use this so that they never write a script to disk
//! unencrypted.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::ModuleError;
use super::request::{Place, Request};
use crate::javascript::JAVASCRIPT_EXTENSIONS;
use crate::listing::{Kind, fold};
use crate::problem::Problem;
use crate::resource::{Language, Script};
use crate::tree::{Found, PathError, components, extension};

/// Scripts and JSON files by their paths, for `require` to search as it would a folder.
///
/// ```
/// use whipcord_resources::{Language, ModuleFiles};
///
/// let mut files = ModuleFiles::default();
/// files.insert("lib/dice.js", b"exports.sides = 6;")?;
/// let path = files.locate(Language::JavaScript, "client.js", "./lib/dice")?;
/// assert_eq!(files.get(&path).unwrap().source, "exports.sides = 6;");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModuleFiles(Arc<BTreeMap<String, Script>>);

impl ModuleFiles {
    /// Whether a file of this name could be a module, or a module's source map.
    pub fn could_load(path: &str) -> bool {
        let extension = extension(path);
        matches!(extension.as_str(), "json" | "lua" | "map")
            || JAVASCRIPT_EXTENSIONS.contains(&&*extension)
    }

    /// Adds a file, decoded as [`read_text`](crate::read_text) would.
    pub fn insert(&mut self, path: &str, bytes: &[u8]) -> Result<(), Problem> {
        let source = crate::text::decode(bytes).map_err(|error| error.in_file(Path::new(path)))?;
        Arc::make_mut(&mut self.0).insert(
            fold(path),
            Script {
                path: path.to_owned(),
                source,
            },
        );
        Ok(())
    }

    /// The file at a path, in any letter case.
    pub fn get(&self, path: &str) -> Option<&Script> {
        self.0.get(&fold(path))
    }

    /// Every file, in the order of their paths.
    pub fn scripts(&self) -> impl Iterator<Item = &Script> {
        self.0.values()
    }

    /// Finds a module among these files, as [`locate_module`](super::locate_module) does on disk.
    pub fn locate(
        &self,
        language: Language,
        from: &str,
        request: &str,
    ) -> Result<String, ModuleError> {
        super::find(
            &Request::new(&Place::Memory(self.clone()), request),
            language,
            from,
        )
        .map(|found| found.real_path)
    }

    pub(super) fn find(&self, written: &str) -> Result<Found, PathError> {
        let path = components(written)?.join("/");
        let inside = fold(&path) + "/";
        let is_folder = || {
            self.0
                .range(inside.clone()..)
                .next()
                .is_some_and(|(key, _)| key.starts_with(&inside))
        };
        let (path, kind) = match self.get(&path) {
            Some(file) => (file.path.clone(), Kind::File),
            None if path.is_empty() || is_folder() => (path, Kind::Folder),
            None => return Err(PathError::Missing { near: None }),
        };
        Ok(Found {
            real_path: path.clone(),
            location: path.clone().into(),
            path,
            kind,
        })
    }
}
