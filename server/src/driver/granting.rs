//! The console's `grant`, `revoke` and `roles` commands.

use whipcord_entities::text::{fold_case, quote, suggestion};
use whipcord_scripting_boundary::{Input, identity, table};

use super::Driver;
use crate::hub::ConnectedPlayer;

impl Driver {
    /// Gives a role to an identity, or to a connected player's.
    pub(super) fn grant(&mut self, who: &str, role: &str) -> Result<String, String> {
        let defined = &self.roles.defined;
        if !defined.contains_key(role) {
            let hint = suggestion(role, defined.keys().map(String::as_str));
            return Err(format!(
                "server.json has no role {}{hint}; type roles for the list",
                quote(role)
            ));
        }
        let (key, player) = self.identify(who)?;
        let nickname = player.map(|player| player.entity.name().to_owned());
        self.roles.grants.change(|grants| {
            let grantee = grants.identities.entry(key).or_default();
            grantee.nickname = nickname.unwrap_or_else(|| grantee.nickname.clone());
            Ok(grantee.roles.insert(role.into()))
        })?;
        self.tell_permissions();
        Ok(format!("granted {role} to {who}"))
    }

    /// Takes a role away. Someone who is not connected also goes by the nickname in the list.
    pub(super) fn revoke(&mut self, who: &str, role: &str) -> Result<String, String> {
        let known = self.identify(who).ok().map(|(key, _)| key);
        self.roles.grants.change(|grants| {
            let meant = grants
                .identities
                .iter_mut()
                .filter(|(key, grantee)| match &known {
                    Some(known) => known == *key,
                    None => fold_case(&grantee.nickname) == fold_case(who),
                });
            match &mut Vec::from_iter(meant.filter(|(_, grantee)| grantee.roles.contains(role)))[..]
            {
                [(_, grantee)] => grantee.roles.remove(role),
                [] => {
                    return Err(format!(
                        "{} doesn't have the role {}; type roles for the list",
                        quote(who),
                        quote(role)
                    ));
                }
                _ => {
                    return Err(format!(
                        "several are listed as {}; type roles for their identities",
                        quote(who)
                    ));
                }
            };
            grants
                .identities
                .retain(|_, grantee| !grantee.roles.is_empty());
            Ok(())
        })?;
        self.tell_permissions();
        Ok(format!("revoked {role} from {who}"))
    }

    pub(super) fn list_roles(&mut self) -> String {
        self.refresh_access();
        let roles = self
            .roles
            .defined
            .iter()
            .map(|(role, permissions)| vec![role.clone(), permissions.join(", ")]);
        let grants = self
            .roles
            .grants
            .content()
            .identities
            .iter()
            .map(|(key, grantee)| {
                vec![
                    grantee.nickname.clone(),
                    Vec::from_iter(grantee.roles.clone()).join(", "),
                    key.clone(),
                ]
            });
        let roles = table(&["role", "permissions"], roles.collect());
        match Vec::from_iter(grants) {
            rows if rows.is_empty() => format!("{roles}\nnobody has a role"),
            rows => format!(
                "{roles}\n{}",
                table(&["nickname", "roles", "identity"], rows)
            ),
        }
    }

    /// The identity that `who` stands for, with their player if they are connected.
    pub(super) fn identify(
        &self,
        who: &str,
    ) -> Result<(String, Option<ConnectedPlayer<'_>>), String> {
        let player = match identity(who) {
            Some(identity) => self
                .hub
                .players()
                .find(|player| player.identity == identity),
            None => Some(self.find_player(who)?),
        };
        let key = player
            .as_ref()
            .map_or_else(|| who.to_lowercase(), |player| player.identity.into());
        Ok((key, player))
    }

    fn tell_permissions(&mut self) {
        self.hub
            .queue_input(Input::Permissions(self.roles.permissions()));
    }

    /// Takes in what others have written to the files of bans and roles.
    pub(super) fn refresh_access(&mut self) {
        if self.bans.refresh() {
            self.tell_bans();
        }
        if self.roles.grants.refresh() {
            self.tell_permissions();
        }
    }

    /// Tells a new script process of the bans and the permissions, before any resource starts.
    pub(super) fn introduce_access(&mut self) {
        let (bans, permissions) = (
            self.bans.list().entries().collect(),
            self.roles.permissions(),
        );
        for input in [Input::Bans(bans), Input::Permissions(permissions)] {
            self.hub.queue_first(input);
        }
    }
}
