//! The runtimes' adapters and compiled C#, in the user's cache folder.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use whipcord_scripting_values::{Result, ScriptError};

/// What has not been used for this long is deleted when something new is made.
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

/// A folder that is named by all that goes into it.
pub(super) struct Cached(pub(super) PathBuf);

impl Cached {
    pub(super) fn of<'a>(inputs: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        let mut hasher = blake3::Hasher::new();
        for input in inputs {
            hasher
                .update(&input.len().to_le_bytes())
                .update(input.as_bytes());
        }
        let folders = directories::ProjectDirs::from("", "", "whipcord");
        let folders = folders
            .ok_or_else(|| ScriptError::plain("there is no cache folder: set XDG_CACHE_HOME"))?;
        Ok(Self(
            folders
                .cache_dir()
                .join("runtimes")
                .join(&hasher.finalize().to_hex()[..32]),
        ))
    }

    /// Has `fill` make the folder, unless it exists. Other servers see it whole or not at all.
    pub(super) fn make(&self, fill: impl FnOnce(&Path) -> io::Result<()>) -> Result<&Path> {
        let parent = self.0.parent().unwrap_or(&self.0);
        if self.0.is_dir() {
            _ = filetime::set_file_mtime(&self.0, SystemTime::now().into());
            return Ok(&self.0);
        }
        let unwritable = |cause: io::Error| {
            ScriptError::plain(format!(
                "{} can't be written: {cause}. Set XDG_CACHE_HOME to a folder that can",
                parent.display()
            ))
        };
        let draft = fs::create_dir_all(parent)
            .and_then(|()| tempfile::tempdir_in(parent))
            .map_err(unwritable)?;
        for entry in parent.read_dir().into_iter().flatten().flatten() {
            let age = entry
                .metadata()
                .and_then(|own| own.modified())
                .ok()
                .and_then(|time| time.elapsed().ok());
            if age > Some(KEPT_FOR) {
                _ = fs::remove_dir_all(entry.path());
            }
        }
        fill(draft.path()).map_err(|cause| ScriptError::plain(cause.to_string()))?;
        fs::rename(draft.path(), &self.0).or_else(|cause| {
            if self.0.is_dir() {
                Ok(())
            } else {
                Err(unwritable(cause))
            }
        })?;
        Ok(&self.0)
    }
}
