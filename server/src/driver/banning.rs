//! The console's `ban`, `unban` and `bans` commands, and the bans that scripts make.

use std::collections::BTreeMap;
use std::net::IpAddr;

use whipcord_entities::text::{fold_case, quote};
use whipcord_scripting_boundary::{Ban, Input, table};

use super::Driver;
use crate::bans::BannedPlayer;
use crate::gate::Subscriber;

impl Driver {
    /// Bans an address, an identity, or the identity of a connected player.
    pub(super) fn ban(&mut self, who: &str, reason: String) -> Result<String, String> {
        let answer = if let Ok(ip) = who.parse::<IpAddr>().map(|ip| ip.to_canonical()) {
            self.bans
                .change(|list| Ok(list.addresses.insert(ip, reason)))?;
            format!("banned {ip}")
        } else {
            let (key, player) = self.identify(who)?;
            let (nickname, advice) = player.map_or_else(Default::default, |player| {
                let advice = format!(
                    "; a new key gets round this, and `ban {}` bans the address too",
                    player.ip
                );
                (player.entity.name().to_owned(), advice)
            });
            self.bans.change(|list| {
                Ok(list
                    .identities
                    .insert(key.clone(), BannedPlayer { nickname, reason }))
            })?;
            format!("banned {key}{advice}")
        };
        self.hub
            .close_where(|ip, identity| self.bans.refusal(ip, identity));
        self.tell_bans();
        Ok(answer)
    }

    /// Lifts the ban of an address, an identity, or a nickname that only one banned player had.
    pub(super) fn unban(&mut self, who: &str) -> Result<String, String> {
        let (address, name) = (
            who.parse::<IpAddr>().ok().map(Subscriber::from),
            fold_case(who),
        );
        self.bans
            .change(|list| {
                let addresses = list
                    .addresses
                    .extract_if(.., |&ip, _| Some(ip.into()) == address)
                    .count();
                let is_meant = |key: &String, player: &mut BannedPlayer| {
                    address.is_none() && (*key == name || fold_case(&player.nickname) == name)
                };
                match (addresses, list.identities.extract_if(.., is_meant).count()) {
                    (0, 0) => Err(format!(
                        "{} is not banned; type bans for the list",
                        quote(who)
                    )),
                    (_, 2..) => Err(format!(
                        "several are banned as {}; type bans for their identities",
                        quote(who)
                    )),
                    _ => Ok(format!("unbanned {who}")),
                }
            })
            .inspect(|_| self.tell_bans())
    }

    /// Stores the bans that scripts have added or lifted. The hub has closed their connections.
    pub(super) fn store_bans(&mut self, changes: BTreeMap<String, Option<Ban>>) {
        let stored = self.bans.change(|list| {
            changes
                .into_iter()
                .for_each(|(who, ban)| list.set(who, ban));
            Ok(())
        });
        if let Err(cause) = stored {
            tracing::error!("a script's ban is not stored: {cause}");
        }
    }

    pub(super) fn tell_bans(&mut self) {
        self.hub
            .queue_input(Input::Bans(self.bans.list().entries().collect()));
    }

    pub(super) fn list_bans(&mut self) -> String {
        self.refresh_access();
        let entries = self.bans.list().entries();
        let rows = Vec::from_iter(entries.map(|(who, ban)| vec![who, ban.nickname, ban.reason]));
        if rows.is_empty() {
            "nobody is banned".into()
        } else {
            table(&["banned", "nickname", "reason"], rows)
        }
    }
}
