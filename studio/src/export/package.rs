//! Writes an export's files. The manifest records their hashes, so that the next export replaces
//! only files that nobody has edited.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use serde_json::{Map, Value as Json, json};

use crate::error::{Error, Result};
use crate::folder::Folder;
use crate::source::Source;

const MANIFEST: &str = "package.json";
const NOTE: &str = "whipcordStudio";
const NOTE_VERSION: u32 = 1;

pub(super) enum Content {
    Text(String),
    CopyOf(PathBuf),
}

pub(super) struct Package<'a> {
    pub dir: &'a Path,
    pub manifest: Json,
    /// The files, each with its path within the folder.
    pub files: Vec<(String, Content)>,
}

impl Package<'_> {
    /// Writes the files and returns their names. If another file is in the way of one, nothing is
    /// written.
    pub fn write(mut self, folder: &Folder, force: bool) -> Result<Vec<String>> {
        let mut unedited = self.unedited(folder)?;
        let names: Vec<String> = [MANIFEST.into()]
            .into_iter()
            .chain(self.files.iter().map(|(name, _)| name.clone()))
            .collect();
        for name in &names {
            let path = self.dir.join(name);
            if folder.resolve(&path)?.exists() && !force && !unedited.contains(name) {
                let cause = "was not made by the studio, or has been edited since; export elsewhere, or force it";
                return Err(Error::about(&path, cause));
            }
        }
        let mut hashes = Map::from_iter([(MANIFEST.into(), text_hash(&self.manifest).into())]);
        for (name, content) in &self.files {
            let path = self.dir.join(name);
            folder.write_with(&path, |file| match content {
                Content::Text(text) => file.write_all(text.as_bytes()),
                Content::CopyOf(source) => io::copy(&mut File::open(source)?, file).map(drop),
            })?;
            hashes.insert(name.clone(), file_hash(&folder.resolve(&path)?).into());
        }
        self.manifest[NOTE] = json!({ "version": NOTE_VERSION, "files": hashes });
        folder.write(
            &self.dir.join(MANIFEST),
            format!("{:#}\n", self.manifest).as_bytes(),
        )?;
        unedited.retain(|name| !names.contains(name));
        for path in unedited.iter().map(|name| self.dir.join(name)) {
            folder.remove(&path)?;
        }
        Ok(names)
    }

    /// Lists the files of the last export that have not been edited since.
    fn unedited(&self, folder: &Folder) -> Result<Vec<String>> {
        let source = Source::file(&folder.resolve(&self.dir.join(MANIFEST))?);
        let mut manifest = source
            .ok()
            .and_then(|source| source.value.to_json().ok())
            .unwrap_or_default();
        let note = manifest
            .as_object_mut()
            .and_then(|fields| fields.shift_remove(NOTE))
            .unwrap_or_default();
        let hash = |name: &str| match name {
            MANIFEST => Some(text_hash(&manifest)),
            _ if !Path::new(name)
                .components()
                .all(|part| matches!(part, Component::Normal(_))) =>
            {
                None
            }
            _ => file_hash(&folder.resolve(&self.dir.join(name)).ok()?),
        };
        let noted = note["files"]
            .as_object()
            .filter(|_| note["version"] == NOTE_VERSION)
            .into_iter()
            .flatten();
        Ok(noted
            .filter(|(name, noted)| hash(name).is_some_and(|hash| **noted == hash))
            .map(|(name, _)| name.clone())
            .collect())
    }
}

fn short(hash: blake3::Hash) -> String {
    hash.to_hex()[..16].into()
}

fn text_hash(json: &Json) -> String {
    short(blake3::hash(json.to_string().as_bytes()))
}

fn file_hash(path: &Path) -> Option<String> {
    let file = File::open(Some(path).filter(|path| path.is_file())?).ok()?;
    Some(short(
        blake3::Hasher::new().update_reader(file).ok()?.finalize(),
    ))
}
