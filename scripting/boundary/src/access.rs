//! Who is banned, and who may do what.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// The permissions of everyone who has a role, by identity.
pub type Permissions = BTreeMap<String, BTreeSet<String>>;

/// One entry of the server's list of bans, which is keyed by an identity or an address.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ban {
    /// The player's nickname at the time, if they were connected.
    pub nickname: String,
    /// It may be empty.
    pub reason: String,
}

/// What a banned player is told.
pub fn ban_notice(reason: &str) -> String {
    match reason {
        "" => "you are banned".into(),
        reason => format!("you are banned: {reason}"),
    }
}

/// Returns `text` as an identity, or `None` if it is not one.
pub fn identity(text: &str) -> Option<String> {
    (text.len() == 64 && text.bytes().all(|digit| digit.is_ascii_hexdigit()))
        .then(|| text.to_lowercase())
}
