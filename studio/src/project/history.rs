//! The undo history of a project, which is kept on disk so that every front end shares it.
//!
//! A step records the bytes of the files that it changed, by their hashes. So undoing it restores
//! them exactly, and a change by any other program can be a step too.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use whipcord_entities::text::quote;

use super::{PRIVATE, PROJECT_FILE};
use crate::error::{Error, Result};
use crate::folder::Folder;

const VERSION: u32 = 1;
const MOST_STEPS: usize = 500;

/// The hash of a file's bytes, or `None` if there is no such file.
type Content = Option<String>;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Step {
    pub label: String,
    pub by: String,
    files: Vec<Change>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Change {
    path: String,
    before: Content,
    after: Content,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct History {
    version: u32,
    /// Counts every step, undo and redo.
    pub revision: u64,
    /// How many of the steps are done. The rest have been undone.
    pub done: usize,
    pub steps: Vec<Step>,
    /// What each file held when it was last seen.
    known: BTreeMap<String, Content>,
}

pub(super) fn file() -> PathBuf {
    Path::new(PRIVATE).join("history.json")
}

fn blobs() -> PathBuf {
    Path::new(PRIVATE).join("history")
}

fn hash(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex()[..32].into()
}

pub(super) fn read_if_there(folder: &Folder, path: &Path) -> Result<Option<Vec<u8>>> {
    match std::fs::read(folder.resolve(path)?) {
        Ok(bytes) => Ok(Some(bytes)),
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(Error::about(path, format!("can't be read: {cause}"))),
    }
}

/// Keeps a copy of these bytes.
fn keep(folder: &Folder, bytes: Option<&[u8]>) -> Result<Content> {
    let Some(bytes) = bytes else {
        return Ok(None);
    };
    let path = blobs().join(hash(bytes));
    if !folder.resolve(&path)?.exists() {
        folder.write(&path, bytes)?;
    }
    Ok(Some(hash(bytes)))
}

/// Keeps a copy of a file as it is now.
fn keep_file(folder: &Folder, path: &str) -> Result<Content> {
    keep(folder, read_if_there(folder, path.as_ref())?.as_deref())
}

impl History {
    pub fn read(folder: &Folder) -> Result<Self> {
        let Some(bytes) = read_if_there(folder, &file())? else {
            return Ok(Self {
                version: VERSION,
                ..Self::default()
            });
        };
        let refuse = |cause: &str| {
            let advice = "Delete it to go on without the earlier steps";
            Error::about(&file(), format!("{cause}. {advice}"))
        };
        let json: Json = serde_json::from_slice(&bytes).unwrap_or_default();
        if json["version"].as_u64() > Some(VERSION.into()) {
            return Err(refuse("is from a newer Whipcord"));
        }
        let history = Self::deserialize(json).ok();
        history
            .filter(|history| history.done <= history.steps.len())
            .ok_or_else(|| refuse("is damaged"))
    }

    /// Makes a step of whatever another program has done to these files since they were last seen.
    pub fn notice_changes(&mut self, folder: &Folder, paths: &[&str]) -> Result<()> {
        let (mut files, count) = (Vec::new(), self.known.len());
        for &path in paths {
            let after = keep_file(folder, path)?;
            match self.known.insert(path.into(), after.clone()) {
                Some(before) if before != after => files.push(Change {
                    path: path.into(),
                    before,
                    after,
                }),
                _ => {}
            }
        }
        if let Some(first) = files.first() {
            let label = format!("Change {}", first.path);
            self.push(folder, &label, "another program", files)
        } else if self.known.len() > count {
            self.write(folder)
        } else {
            Ok(())
        }
    }

    /// Writes files in this order, as one step. `seen` is a file that has just been noticed, and may
    /// have been overwritten since.
    pub fn commit(
        &mut self,
        folder: &Folder,
        (label, by): (&str, &str),
        files: &[(&str, Vec<u8>)],
        seen: &str,
    ) -> Result<()> {
        let mut changes = Vec::new();
        for (path, bytes) in files {
            let before = match self.known.get(*path) {
                Some(known) if *path == seen => known.clone(),
                _ => keep_file(folder, path)?,
            };
            let after = keep(folder, Some(bytes))?;
            if before != after {
                folder.write(path.as_ref(), bytes)?;
                self.known.insert((*path).into(), after.clone());
                changes.push(Change {
                    path: (*path).into(),
                    before,
                    after,
                });
            }
        }
        if changes.is_empty() {
            return Ok(());
        }
        self.push(folder, label, by, changes)
    }

    fn push(&mut self, folder: &Folder, label: &str, by: &str, files: Vec<Change>) -> Result<()> {
        let mut dropped = self.steps.split_off(self.done);
        self.steps.push(Step {
            label: label.into(),
            by: by.into(),
            files,
        });
        dropped.extend(
            self.steps
                .drain(..self.steps.len().saturating_sub(MOST_STEPS)),
        );
        (self.done, self.revision) = (self.steps.len(), self.revision + 1);
        self.write(folder)?;

        let changes = self.steps.iter().flat_map(|step| &step.files);
        let used = changes.flat_map(|change| [&change.before, &change.after]);
        let used: BTreeSet<&String> = used.chain(self.known.values()).flatten().collect();
        for change in dropped.iter().flat_map(|step| &step.files) {
            let contents = [&change.before, &change.after].into_iter().flatten();
            for unused in contents
                .filter(|name| !used.contains(name) && name.chars().all(|c| c.is_ascii_hexdigit()))
            {
                // A copy that stays behind only takes up room.
                _ = std::fs::remove_file(folder.resolve(&blobs().join(unused))?);
            }
        }
        Ok(())
    }

    /// Undoes or redoes one step, and returns its label.
    pub fn cross(&mut self, folder: &Folder, is_undo: bool) -> Result<String> {
        let verb = if is_undo { "undo" } else { "redo" };
        let index = self.done.checked_sub(is_undo.into());
        let step = index.and_then(|index| self.steps.get(index));
        let step = step.ok_or_else(|| Error::Work(format!("there is nothing to {verb}")))?;
        let mut restored = Vec::new();
        for Change {
            path,
            before,
            after,
        } in &step.files
        {
            let (from, to) = if is_undo {
                (after, before)
            } else {
                (before, after)
            };
            let refuse =
                |cause: &str| Error::Work(format!("can't {verb} {}: {cause}", quote(&step.label)));
            if read_if_there(folder, path.as_ref())?.as_deref().map(hash) != *from {
                return Err(refuse(&format!("{} has been changed since", quote(path))));
            }
            let bytes = to
                .as_ref()
                .map(|name| read_if_there(folder, &blobs().join(name)));
            let bytes = bytes.transpose()?.flatten();
            if bytes.as_deref().map(hash) != *to {
                return Err(refuse(
                    "the history's copy of the file is missing or damaged",
                ));
            }
            restored.push((path, bytes, to));
        }
        // In this order, the project never names an animation that isn't there.
        restored.sort_by_key(|(path, bytes, _)| (bytes.is_none(), *path == PROJECT_FILE));
        for (path, bytes, content) in restored {
            match bytes {
                Some(bytes) => folder.write(path.as_ref(), &bytes)?,
                None => folder.remove(path.as_ref())?,
            }
            self.known.insert(path.clone(), content.clone());
        }
        let label = step.label.clone();
        self.done = if is_undo {
            self.done - 1
        } else {
            self.done + 1
        };
        self.revision += 1;
        self.write(folder)?;
        Ok(label)
    }

    fn write(&self, folder: &Folder) -> Result<()> {
        let bytes = serde_json::to_vec(self).map_err(|cause| Error::about(&file(), cause))?;
        folder.write(&file(), &bytes)
    }
}
