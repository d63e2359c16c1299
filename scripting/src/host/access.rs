//! The scripts' copy of the server's bans and permissions.

use std::cell::{Ref, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::net::Ipv6Addr;

use whipcord_entities::Id;
use whipcord_scripting_boundary::{Ban, Change, Origin, Permissions, ban_notice};
use whipcord_scripting_values::{Result, ScriptError};

use super::Host;

const MAX_BANS: usize = 100_000;

#[derive(Default)]
pub(crate) struct Access {
    permissions: RefCell<Permissions>,
    bans: RefCell<BTreeMap<String, Ban>>,
    /// What scripts have changed in this tick.
    ban_changes: RefCell<BTreeMap<String, Option<Ban>>>,
}

/// Whether one of these is the permission, is `*`, or is like `ranch.*` for `ranch.reset`.
fn includes(held: &BTreeSet<String>, permission: &str) -> bool {
    let mut families = permission
        .match_indices('.')
        .map(|(dot, _)| format!("{}.*", &permission[..dot]));
    held.contains(permission) || held.contains("*") || families.any(|family| held.contains(&family))
}

impl Access {
    pub(crate) fn bans(&self) -> Ref<'_, BTreeMap<String, Ban>> {
        self.bans.borrow()
    }

    /// Takes the server's list, with this tick's changes on top of it.
    pub(super) fn set_bans(&self, mut bans: BTreeMap<String, Ban>) {
        for (who, ban) in self.ban_changes.borrow().clone() {
            bans.remove(&who);
            bans.extend(ban.map(|ban| (who, ban)));
        }
        self.bans.replace(bans);
    }

    /// Lifts a ban, and returns whether there was one. The ban of an IPv6 address covers its /64.
    pub(crate) fn unban(&self, who: &str) -> bool {
        let prefix = |text: &str| Some(text.parse::<Ipv6Addr>().ok()?.to_bits() >> 64);
        let (bans, wanted) = (&mut *self.bans.borrow_mut(), prefix(who));
        let covers = |key: &String| key == who || (wanted.is_some() && prefix(key) == wanted);
        let lifted = Vec::from_iter(
            bans.extract_if(.., |key, _| covers(key))
                .map(|(key, _)| (key, None)),
        );
        let was_banned = !lifted.is_empty();
        self.ban_changes.borrow_mut().extend(lifted);
        was_banned
    }

    pub(super) fn has_any(&self, identity: &str) -> bool {
        self.permissions.borrow().contains_key(identity)
    }

    /// What to tell someone who is banned.
    pub(super) fn refusal(&self, origin: &Origin) -> Option<String> {
        let bans = self.bans.borrow();
        bans.get(&origin.identity)
            .or(bans.get(&origin.ip))
            .map(|ban| ban_notice(&ban.reason))
    }

    pub(super) fn take_change(&self) -> Option<Change> {
        Some(self.ban_changes.take())
            .filter(|changes| !changes.is_empty())
            .map(Change::Bans)
    }
}

impl Host {
    /// Whether a player who is here has a permission.
    pub(crate) fn can(&self, player: Id, permission: &str) -> bool {
        let (world, permissions) = (self.world.borrow(), self.access.permissions.borrow());
        let held = world
            .player(player)
            .and_then(|player| permissions.get(&player.origin.identity));
        held.is_some_and(|held| includes(held, permission))
    }

    pub(super) fn set_permissions(&self, permissions: Permissions) {
        self.access.permissions.replace(permissions);
        self.review_commands();
    }

    /// Gives a permission in a test, where there is no console to do it.
    pub(crate) fn grant(&self, identity: String, permission: &str) {
        self.access
            .permissions
            .borrow_mut()
            .entry(identity)
            .or_default()
            .insert(permission.into());
        self.review_commands();
    }

    /// Bans an identity or an address, and removes the players who have it.
    pub(crate) fn ban(&self, who: String, reason: &str) -> Result<()> {
        if self.access.bans().len() >= MAX_BANS && !self.access.bans().contains_key(&who) {
            return Err(ScriptError::range_error(format!(
                "scripts can't add to a list of {MAX_BANS} bans"
            )));
        }
        let (mut nickname, mut banned) = (String::new(), Vec::new());
        for (id, player) in self.world.borrow().players() {
            if player.origin.identity == who {
                nickname = player.nickname().into();
            }
            banned.extend(
                [&player.origin.identity, &player.origin.ip]
                    .contains(&&who)
                    .then_some(id),
            );
        }
        let ban = Ban {
            nickname,
            reason: reason.into(),
        };
        self.access
            .bans
            .borrow_mut()
            .insert(who.clone(), ban.clone());
        self.access.ban_changes.borrow_mut().insert(who, Some(ban));
        banned
            .into_iter()
            .for_each(|id| _ = self.kick(id, &ban_notice(reason)));
        Ok(())
    }
}
