//! Lets another process ask the open editor for what only it can do, such as a picture of its view.
//!
//! A request and its reply are files in the project's private folder, so the editor's address and
//! its secret are never written down.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use serde_json::{Value as Json, json};

use super::history::read_if_there;
use super::{PRIVATE, lock_file};
use crate::error::{Error, Result};
use crate::folder::Folder;

const PATIENCE: Duration = Duration::from_secs(60);

fn dir() -> PathBuf {
    Path::new(PRIVATE).join("requests")
}

/// Returns the lock that an editor holds for as long as it runs, or `None` if one is running.
pub(super) fn editor_lock(folder: &Folder) -> Result<Option<File>> {
    let file = lock_file(folder, "editor")?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(cause) => Err(Error::about(
            PRIVATE.as_ref(),
            format!("can't be locked: {cause}"),
        )),
    }
}

/// Asks the editor, and waits for its reply.
pub(super) fn ask(folder: &Folder, request: &Json) -> Result<Json> {
    if !super::exists(folder) || editor_lock(folder)?.is_some() {
        return Err(Error::Work(
            "the editor is not open; start it with whipcord studio open".into(),
        ));
    }
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    let path = dir().join(format!("{}-{}.request", std::process::id(), now.as_nanos()));
    folder.write(&path, request.to_string().as_bytes())?;
    let (started, reply) = (Instant::now(), path.with_extension("reply"));
    while started.elapsed() < PATIENCE {
        if let Some(bytes) = read_if_there(folder, &reply)? {
            folder.remove(&reply)?;
            let mut reply: Json = serde_json::from_slice(&bytes).unwrap_or_default();
            return match reply["error"].as_str() {
                Some(message) => Err(Error::Work(message.into())),
                None => Ok(reply["result"].take()),
            };
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    // The editor may have taken it in the meantime.
    _ = folder.remove(&path);
    Err(Error::Work("the editor did not answer".into()))
}

/// Something that another process has asked of the editor.
#[derive(Debug)]
pub struct Request {
    /// Its `tool`, which is `picture` or `try`, and that tool's options.
    pub json: Json,
    folder: Folder,
    reply: PathBuf,
}

impl Request {
    pub(super) fn take_all(folder: &Folder) -> Vec<Self> {
        let entries = folder
            .resolve(&dir())
            .ok()
            .and_then(|dir| dir.read_dir().ok());
        let take = |entry: std::fs::DirEntry| {
            let path =
                Some(entry.path()).filter(|path| crate::folder::extension(path) == "request")?;
            let bytes = read_if_there(folder, &path).ok()??;
            folder.remove(&path).ok()?;
            Some(Self {
                json: serde_json::from_slice(&bytes).ok()?,
                folder: folder.clone(),
                reply: path.with_extension("reply"),
            })
        };
        entries
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(take)
            .collect()
    }

    /// Replies with a result, or with the reason why there is none.
    pub fn answer(self, answer: std::result::Result<Json, String>) {
        let reply = answer.map_or_else(
            |error| json!({ "error": error }),
            |result| json!({ "result": result }),
        );
        // If this fails, the one who asked is told that no answer came.
        _ = self.folder.write(&self.reply, reply.to_string().as_bytes());
    }
}
