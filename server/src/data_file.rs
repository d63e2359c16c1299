//! A JSON file in `data/` that the owner and other servers on the same folder may change too.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::Serialize;
use serde::de::DeserializeOwned;
use whipcord_entities::text::{escape_controls, quote};
use whipcord_resources::private_file;
use whipcord_scripting_boundary::identity;

/// What such a file holds.
pub(crate) trait Content: Serialize + DeserializeOwned {
    /// The value of its field `format`.
    const FORMAT: u32;
    /// What the log calls it.
    const NAME: &str;

    /// What a missing file stands for.
    fn empty() -> Self;

    /// Checks what was read, and puts it in its usual form.
    fn checked(self) -> Result<Self, String>;
}

pub(crate) struct DataFile<T> {
    path: PathBuf,
    /// The file as it was just before `content` was read from it.
    stamp: Option<(SystemTime, u64)>,
    content: T,
}

/// Checks that each key is an identity, and puts it in lower case.
pub(crate) fn by_identity<T, C: FromIterator<(String, T)>>(
    entries: impl IntoIterator<Item = (String, T)>,
) -> Result<C, String> {
    let entry = |(key, value): (String, T)| match identity(&key) {
        Some(identity) => Ok((identity, value)),
        None => Err(format!(
            "{} is not an identity of 64 hexadecimal digits",
            quote(&key)
        )),
    };
    entries.into_iter().map(entry).collect()
}

fn read<T: Content>(path: &Path) -> Result<T, String> {
    if std::fs::metadata(path)
        .is_err_and(|error| matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory))
    {
        return Ok(T::empty());
    }
    let text = whipcord_resources::read_text(path).map_err(|problem| problem.message)?;
    let wrong = |error: serde_json::Error| escape_controls(&error.to_string()).into_owned();
    match serde_json::from_str::<serde_json::Value>(&text).map_err(wrong)?["format"].as_u64() {
        Some(newer) if newer > u64::from(T::FORMAT) => {
            Err(format!("its format {newer} is from a newer Whipcord"))
        }
        _ => serde_json::from_str::<T>(&text).map_err(wrong)?.checked(),
    }
}

/// The file's time and size, which tell when it has changed.
fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

/// Keeps other servers on the same folder from changing the file, until the result is dropped. The
/// lock is on a file of its own, because each change replaces the file itself.
fn lock(path: &Path) -> io::Result<File> {
    path.parent().map(std::fs::create_dir_all).transpose()?;
    let mut options = File::options();
    let file = options
        .create(true)
        .append(true)
        .read(true)
        .open(path.with_extension("lock"))?;
    file.lock().map(|()| file)
}

impl<T: Content> DataFile<T> {
    pub(crate) fn open(path: &Path) -> Result<Self, String> {
        Ok(Self {
            stamp: stamp(path),
            content: read(path)?,
            path: path.into(),
        })
    }

    pub(crate) fn content(&self) -> &T {
        &self.content
    }

    /// Takes in what another server or the owner has written, and returns whether there was anything.
    pub(crate) fn refresh(&mut self) -> bool {
        let current = stamp(&self.path);
        if std::mem::replace(&mut self.stamp, current) == current || current.is_none() {
            return false;
        }
        let warn = |cause: &String| {
            tracing::warn!(
                "can't read {}: {cause}; the earlier {} still apply",
                self.path.display(),
                T::NAME
            )
        };
        read(&self.path)
            .inspect_err(warn)
            .map(|content| self.content = content)
            .is_ok()
    }

    /// Reads the file again before changing it, so that the owner's own edits are kept. If that
    /// fails, nothing changes.
    pub(crate) fn change<R>(
        &mut self,
        change: impl FnOnce(&mut T) -> Result<R, String>,
    ) -> Result<R, String> {
        let failed = |cause: &dyn std::fmt::Display| {
            format!("can't change {}: {cause}", self.path.display())
        };
        let _lock = lock(&self.path).map_err(|cause| failed(&cause))?;
        let mut content = read(&self.path).map_err(|cause| failed(&cause))?;
        let result = change(&mut content)?;
        let bytes = serde_json::to_vec_pretty(&content).map_err(io::Error::from);
        bytes
            .and_then(|bytes| private_file::replace(&self.path, &bytes))
            .map_err(|cause| failed(&cause))?;
        (self.stamp, self.content) = (stamp(&self.path), content);
        Ok(result)
    }
}
