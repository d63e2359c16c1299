//! How a client introduces itself.

use serde::{Deserialize, Serialize};
use whipcord_entities::ranges;
use whipcord_entities::text::is_nickname;

/// A client's introduction.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Hello {
    /// The player's name: 1–32 characters, not all blank, with no control characters.
    pub nickname: String,
    /// A token that the server's `playerConnecting` handlers can check.
    pub join_token: Option<String>,
    /// The server's password, if it has one. Scripts never see it.
    pub password: Option<String>,
}

impl Hello {
    /// Creates a hello with no token and no password.
    pub fn new(nickname: impl Into<String>) -> Self {
        Self {
            nickname: nickname.into(),
            ..Self::default()
        }
    }

    /// Checks the nickname and the token's length, and returns why a server would refuse them.
    pub fn problem(&self) -> Option<String> {
        if !is_nickname(&self.nickname) {
            let (least, most) = ranges::NICKNAME_CHARACTERS.into_inner();
            return Some(format!(
                "a nickname must be {least} to {most} characters, with no control characters"
            ));
        }
        let too_long = self
            .join_token
            .as_ref()
            .is_some_and(|token| token.len() > ranges::JOIN_TOKEN_BYTES);
        too_long.then(|| {
            format!(
                "a join token must be at most {} bytes",
                ranges::JOIN_TOKEN_BYTES
            )
        })
    }
}
