//! The undo history of a project, which is kept on disk so that every front end shares it.
//!
//! A step records the bytes of the files that it changed, by their hashes. So undoing it restores
//! them exactly, and a change by any other program can be a step too.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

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
    /// What the project's file and the open animation's held when they were last seen.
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

/// Gives a file a content that has been kept.
fn restore(folder: &Folder, path: &str, content: &Content) -> Result<()> {
    let Some(name) = content else {
        return folder.remove(path.as_ref());
    };
    let bytes = read_if_there(folder, &blobs().join(name))?.filter(|bytes| hash(bytes) == *name);
    let lost = || {
        Error::about(
            path.as_ref(),
            "can't be restored, because the history's copy is missing or damaged",
        )
    };
    folder.write(path.as_ref(), &bytes.ok_or_else(lost)?)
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
    /// A file that has only just been opened has no such change.
    pub fn notice_changes(&mut self, folder: &Folder, paths: &[&str]) -> Result<()> {
        let (mut files, mut has_new_file) = (Vec::new(), false);
        for &path in paths {
            let after = keep_file(folder, path)?;
            match self.known.insert(path.into(), after.clone()) {
                Some(before) if before != after => files.push(Change {
                    path: path.into(),
                    before,
                    after,
                }),
                known => has_new_file |= known.is_none(),
            }
        }
        if let Some(first) = files.first() {
            let label = format!("Change {}", first.path);
            self.push(folder, &label, "another program", files)
        } else if has_new_file {
            self.write(folder)
        } else {
            Ok(())
        }
    }

    /// Stops watching every animation but the one that is open.
    pub fn watch_only(&mut self, animation: &str) {
        self.known
            .retain(|path, _| path == PROJECT_FILE || path == animation);
    }

    /// Writes files in this order, as one step.
    pub fn commit(
        &mut self,
        folder: &Folder,
        (label, by): (&str, &str),
        files: &[(&str, Vec<u8>)],
    ) -> Result<()> {
        let mut changes = Vec::new();
        for (path, bytes) in files {
            changes.push(Change {
                path: (*path).into(),
                before: keep_file(folder, path)?,
                after: keep(folder, Some(bytes))?,
            });
        }
        changes.retain(|change| change.before != change.after);
        if changes.is_empty() {
            return Ok(());
        }
        self.apply(folder, &changes)?;
        self.push(folder, label, by, changes)
    }

    /// Gives each file its new content. If one can't be written, the others get their old content back.
    fn apply(&mut self, folder: &Folder, changes: &[Change]) -> Result<()> {
        for (done, change) in changes.iter().enumerate() {
            if let Err(error) = restore(folder, &change.path, &change.after) {
                for Change { path, before, .. } in changes[..done].iter().rev() {
                    restore(folder, path, before)?;
                }
                return Err(error);
            }
        }
        self.known.extend(
            changes
                .iter()
                .map(|change| (change.path.clone(), change.after.clone())),
        );
        Ok(())
    }

    fn push(&mut self, folder: &Folder, label: &str, by: &str, files: Vec<Change>) -> Result<()> {
        let count = self.steps.len() + 1;
        self.steps.truncate(self.done);
        self.steps.push(Step {
            label: label.into(),
            by: by.into(),
            files,
        });
        self.steps
            .drain(..self.steps.len().saturating_sub(MOST_STEPS));
        (self.done, self.revision) = (self.steps.len(), self.revision + 1);
        self.write(folder)?;
        if self.steps.len() < count {
            self.remove_unused_copies(&folder.resolve(&blobs())?);
        }
        Ok(())
    }

    fn remove_unused_copies(&self, dir: &Path) {
        let changes = self.steps.iter().flat_map(|step| &step.files);
        let used = changes.flat_map(|change| [&change.before, &change.after]);
        let used: BTreeSet<&String> = used.chain(self.known.values()).flatten().collect();
        for copy in dir.read_dir().into_iter().flatten().flatten() {
            if !used.contains(&copy.file_name().to_string_lossy().into_owned()) {
                // A copy that stays behind only takes up room.
                _ = std::fs::remove_file(copy.path());
            }
        }
    }

    /// Undoes or redoes one step, and returns its label. It fails if that would write the file `spared`.
    pub fn undo_or_redo(
        &mut self,
        folder: &Folder,
        is_undo: bool,
        spared: Option<&str>,
    ) -> Result<String> {
        let verb = if is_undo { "undo" } else { "redo" };
        let index = self.done.checked_sub(is_undo.into());
        let step = index.and_then(|index| self.steps.get_mut(index));
        let step = step.ok_or_else(|| Error::Work(format!("there is nothing to {verb}")))?;
        let mut changes = Vec::new();
        for Change {
            path,
            before,
            after,
        } in &mut step.files
        {
            if spared == Some(path) {
                return Err(Error::about(
                    path.as_ref(),
                    format!("has a mistake in it; correct that before you {verb}"),
                ));
            }
            let (from, to) = if is_undo {
                (after, before)
            } else {
                (before, after)
            };
            // Another program may have changed the file while it was not open. Going back gives that version.
            *from = keep_file(folder, path)?;
            changes.push(Change {
                path: path.clone(),
                before: from.clone(),
                after: to.clone(),
            });
        }
        let label = step.label.clone();
        // In this order, the project never names an animation that isn't there.
        changes.sort_by_key(|change| (change.after.is_none(), change.path == PROJECT_FILE));
        changes.retain(|change| change.before != change.after);
        self.apply(folder, &changes)?;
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
