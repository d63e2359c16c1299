//! Who may not join, kept in `data/bans.json`.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{self, ErrorKind};
use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use whipcord_protocol::{CloseCode, CloseReason};
use whipcord_resources::private_file;

use crate::ServeError;
use crate::gate::Subscriber;

const FORMAT: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct BanList {
    format: u32,
    /// Maps each banned address to the reason for its ban.
    #[serde(default)]
    pub(crate) addresses: BTreeMap<IpAddr, String>,
    #[serde(default)]
    pub(crate) identities: BTreeMap<String, BannedPlayer>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct BannedPlayer {
    /// The player's nickname at the time of the ban, if they were connected.
    pub(crate) nickname: String,
    pub(crate) reason: String,
}

pub(crate) struct Bans {
    path: PathBuf,
    /// The file as it was just before `list` was read from it.
    stamp: Option<(SystemTime, u64)>,
    list: BanList,
    by_subscriber: HashMap<Subscriber, IpAddr>,
}

/// Returns `text` as an identity, or `None` if it is not one.
pub(crate) fn identity(text: &str) -> Option<String> {
    (text.len() == 64 && text.bytes().all(|digit| digit.is_ascii_hexdigit()))
        .then(|| text.to_lowercase())
}

fn read(path: &Path) -> Result<BanList, String> {
    if std::fs::metadata(path)
        .is_err_and(|error| matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory))
    {
        return Ok(BanList {
            format: FORMAT,
            ..BanList::default()
        });
    }
    let text = whipcord_resources::read_text(path).map_err(|problem| problem.message)?;
    let wrong = |error: serde_json::Error| {
        whipcord_entities::text::escape_controls(&error.to_string()).into_owned()
    };
    match serde_json::from_str::<serde_json::Value>(&text).map_err(wrong)?["format"].as_u64() {
        Some(newer) if newer > u64::from(FORMAT) => {
            return Err(format!("its format {newer} is from a newer Whipcord"));
        }
        _ => {}
    }
    let list: BanList = serde_json::from_str(&text).map_err(wrong)?;
    let identities = list
        .identities
        .into_iter()
        .map(|(key, player)| match identity(&key) {
            Some(identity) => Ok((identity, player)),
            None => Err(format!(
                "{} is not an identity of 64 hexadecimal digits",
                whipcord_entities::text::quote(&key)
            )),
        });
    Ok(BanList {
        identities: identities.collect::<Result<_, _>>()?,
        ..list
    })
}

/// The file's time and size, which tell when it has changed.
fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

/// Keeps other servers on the same folder from changing the file, until the result is dropped. The
/// lock is on a file of its own, because each change replaces `bans.json`.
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

impl Bans {
    pub(crate) fn open(data: &Path) -> Result<Self, ServeError> {
        let path = data.join("bans.json");
        let mut bans = Self {
            stamp: stamp(&path),
            path: path.clone(),
            list: BanList::default(),
            by_subscriber: HashMap::new(),
        };
        bans.set(read(&path).map_err(|cause| ServeError::Bans { path, cause })?);
        Ok(bans)
    }

    fn set(&mut self, list: BanList) {
        self.by_subscriber = list.addresses.keys().map(|&ip| (ip.into(), ip)).collect();
        self.list = list;
    }

    /// Takes in what another server or the owner has written to the file.
    pub(crate) fn refresh(&mut self) {
        let current = stamp(&self.path);
        if std::mem::replace(&mut self.stamp, current) != current && current.is_some() {
            match read(&self.path) {
                Ok(list) => self.set(list),
                Err(cause) => tracing::warn!(
                    "can't read {}: {cause}; the earlier bans still apply",
                    self.path.display()
                ),
            }
        }
    }

    pub(crate) fn list(&self) -> &BanList {
        &self.list
    }

    /// Returns the refusal to send to this player if they are banned.
    pub(crate) fn refusal(&self, ip: IpAddr, identity: &str) -> Option<CloseReason> {
        let by_address = || self.list.addresses.get(self.by_subscriber.get(&ip.into())?);
        let reason = self
            .list
            .identities
            .get(identity)
            .map(|player| &player.reason)
            .or_else(by_address)?;
        let text = if reason.is_empty() {
            "you are banned".into()
        } else {
            format!("you are banned: {reason}")
        };
        Some(CloseReason::new(CloseCode::Banned, text))
    }

    /// Reads the file again before changing it, so that the owner's own edits are kept. If that
    /// fails, nothing changes.
    pub(crate) fn change<T>(
        &mut self,
        change: impl FnOnce(&mut BanList) -> Result<T, String>,
    ) -> Result<T, String> {
        let failed = |cause: &dyn std::fmt::Display| {
            format!("can't change {}: {cause}", self.path.display())
        };
        let _lock = lock(&self.path).map_err(|cause| failed(&cause))?;
        let mut list = read(&self.path).map_err(|cause| failed(&cause))?;
        let result = change(&mut list)?;
        let bytes = serde_json::to_vec_pretty(&list).map_err(io::Error::from);
        bytes
            .and_then(|bytes| private_file::replace(&self.path, &bytes))
            .map_err(|cause| failed(&cause))?;
        self.stamp = stamp(&self.path);
        self.set(list);
        Ok(result)
    }
}
