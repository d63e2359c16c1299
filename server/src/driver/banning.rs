//! The console's `ban`, `unban` and `bans` commands.

use std::net::IpAddr;

use whipcord_entities::text::{fold_case, quote};
use whipcord_scripting_boundary::table;

use super::Driver;
use crate::bans::{BannedPlayer, identity};
use crate::gate::Subscriber;

impl Driver {
    /// Bans an address, an identity, or the identity of a connected player.
    pub(super) fn ban(&mut self, who: &str, reason: String) -> Result<String, String> {
        let answer = if let Ok(ip) = who.parse::<IpAddr>().map(|ip| ip.to_canonical()) {
            self.bans
                .change(|list| Ok(list.addresses.insert(ip, reason)))?;
            format!("banned {ip}")
        } else {
            let player = match identity(who) {
                Some(identity) => self
                    .hub
                    .players()
                    .find(|player| player.identity == identity),
                None => Some(self.find_player(who)?),
            };
            let (key, nickname, advice) = match player {
                Some(player) => {
                    let advice = format!(
                        "; a new key gets round this, and `ban {}` bans the address too",
                        player.ip
                    );
                    (
                        player.identity.to_owned(),
                        player.entity.name().to_owned(),
                        advice,
                    )
                }
                None => (who.to_lowercase(), String::new(), String::new()),
            };
            self.bans.change(|list| {
                Ok(list
                    .identities
                    .insert(key.clone(), BannedPlayer { nickname, reason }))
            })?;
            format!("banned {key}{advice}")
        };
        self.hub
            .close_where(|ip, identity| self.bans.refusal(ip, identity));
        Ok(answer)
    }

    /// Lifts the ban of an address, an identity, or a nickname that only one banned player had.
    pub(super) fn unban(&mut self, who: &str) -> Result<String, String> {
        let (address, name) = (
            who.parse::<IpAddr>().ok().map(Subscriber::from),
            fold_case(who),
        );
        self.bans.change(|list| {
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
    }

    pub(super) fn list_bans(&mut self) -> String {
        self.bans.refresh();
        let list = self.bans.list();
        let addresses = list
            .addresses
            .iter()
            .map(|(ip, reason)| vec![ip.to_string(), String::new(), reason.clone()]);
        let players = list
            .identities
            .iter()
            .map(|(key, player)| vec![key.clone(), player.nickname.clone(), player.reason.clone()]);
        let rows: Vec<_> = addresses.chain(players).collect();
        if rows.is_empty() {
            "nobody is banned".into()
        } else {
            table(&["banned", "nickname", "reason"], rows)
        }
    }
}
