//! Who may not join, kept in `data/bans.json`.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, ErrorKind};
use std::net::IpAddr;
use std::path::{Path, PathBuf};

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

impl Bans {
    pub(crate) fn open(data: &Path) -> Result<Self, ServeError> {
        let path = data.join("bans.json");
        let list = read(&path).map_err(|cause| ServeError::Bans {
            path: path.clone(),
            cause,
        })?;
        Ok(Self::of(path, list))
    }

    fn of(path: PathBuf, list: BanList) -> Self {
        Self {
            by_subscriber: list.addresses.keys().map(|&ip| (ip.into(), ip)).collect(),
            path,
            list,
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
        let mut list = read(&self.path).map_err(|cause| failed(&cause))?;
        let result = change(&mut list)?;
        let bytes = serde_json::to_vec_pretty(&list).map_err(io::Error::from);
        bytes
            .and_then(|bytes| private_file::replace(&self.path, &bytes))
            .map_err(|cause| failed(&cause))?;
        *self = Self::of(self.path.clone(), list);
        Ok(result)
    }
}
