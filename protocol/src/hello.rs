//! How a client introduces itself.

use serde::{Deserialize, Serialize};

use crate::{is_control, ranges};

/// A client's introduction.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Hello {
    /// 1–32 characters, with no control characters.
    pub nickname: String,
    /// For `playerConnecting` to judge.
    pub join_token: Option<String>,
    /// For a server that has one. Scripts never see it.
    pub password: Option<String>,
}

impl Hello {
    /// With no token and no password.
    pub fn new(nickname: impl Into<String>) -> Self {
        Self { nickname: nickname.into(), ..Self::default() }
    }

    /// Why a server would refuse it, if it would.
    pub fn problem(&self) -> Option<String> {
        let (nickname, allowed) = (&self.nickname, ranges::NICKNAME_CHARACTERS);
        if !allowed.contains(&nickname.chars().count()) || nickname.trim().is_empty() || nickname.contains(is_control) {
            let (least, most) = allowed.into_inner();
            return Some(format!("a nickname must be {least} to {most} characters, with no control characters"));
        }
        let too_long = self.join_token.as_ref().is_some_and(|token| token.len() > ranges::JOIN_TOKEN_BYTES);
        too_long.then(|| format!("a join token must be at most {} bytes", ranges::JOIN_TOKEN_BYTES))
    }
}
