//! Who may not join, kept in `data/bans.json`.

use std::collections::{BTreeMap, HashMap};
use std::net::IpAddr;
use std::path::Path;

use serde::{Deserialize, Serialize};
use whipcord_protocol::{CloseCode, CloseReason};
use whipcord_scripting_boundary::{Ban, ban_notice};

use crate::ServeError;
use crate::data_file::{Content, DataFile, by_identity};
use crate::gate::Subscriber;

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

impl Content for BanList {
    const FORMAT: u32 = 1;
    const NAME: &str = "bans";

    fn empty() -> Self {
        Self {
            format: Self::FORMAT,
            ..Self::default()
        }
    }

    fn checked(self) -> Result<Self, String> {
        Ok(Self {
            identities: by_identity(self.identities)?,
            ..self
        })
    }
}

impl BanList {
    /// Adds or, with `None`, lifts the ban of an address or an identity.
    pub(crate) fn set(&mut self, who: String, ban: Option<Ban>) {
        match (who.parse(), ban) {
            (Ok(ip), Some(ban)) => _ = self.addresses.insert(ip, ban.reason),
            (Ok(ip), None) => _ = self.addresses.remove(&ip),
            (Err(_), Some(Ban { nickname, reason })) => {
                _ = self
                    .identities
                    .insert(who, BannedPlayer { nickname, reason })
            }
            (Err(_), None) => _ = self.identities.remove(&who),
        }
    }

    /// The addresses, and then the identities.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (String, Ban)> {
        let ban = |nickname: &str, reason: &str| Ban {
            nickname: nickname.into(),
            reason: reason.into(),
        };
        let addresses = self
            .addresses
            .iter()
            .map(move |(ip, reason)| (ip.to_string(), ban("", reason)));
        addresses.chain(
            self.identities
                .iter()
                .map(move |(key, player)| (key.clone(), ban(&player.nickname, &player.reason))),
        )
    }
}

pub(crate) struct Bans {
    file: DataFile<BanList>,
    by_subscriber: HashMap<Subscriber, IpAddr>,
}

impl Bans {
    pub(crate) fn open(data: &Path) -> Result<Self, ServeError> {
        let path = data.join("bans.json");
        let file = DataFile::open(&path).map_err(|cause| ServeError::Bans { path, cause })?;
        let mut bans = Self {
            file,
            by_subscriber: HashMap::new(),
        };
        bans.index();
        Ok(bans)
    }

    fn index(&mut self) {
        self.by_subscriber = self
            .list()
            .addresses
            .keys()
            .map(|&ip| (ip.into(), ip))
            .collect();
    }

    /// See [`DataFile::refresh`].
    pub(crate) fn refresh(&mut self) -> bool {
        self.file.refresh().then(|| self.index()).is_some()
    }

    pub(crate) fn list(&self) -> &BanList {
        self.file.content()
    }

    /// Returns the refusal to send to this player if they are banned.
    pub(crate) fn refusal(&self, ip: IpAddr, identity: &str) -> Option<CloseReason> {
        let list = self.list();
        let by_address = || list.addresses.get(self.by_subscriber.get(&ip.into())?);
        let reason = list
            .identities
            .get(identity)
            .map(|player| &player.reason)
            .or_else(by_address)?;
        Some(CloseReason::new(CloseCode::Banned, ban_notice(reason)))
    }

    /// See [`DataFile::change`].
    pub(crate) fn change<T>(
        &mut self,
        change: impl FnOnce(&mut BanList) -> Result<T, String>,
    ) -> Result<T, String> {
        self.file.change(change).inspect(|_| self.index())
    }
}
