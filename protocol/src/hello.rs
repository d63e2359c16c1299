//! How a client introduces itself.

use serde::{Deserialize, Serialize};

use crate::{is_control, ranges};

/// What a server that is stopping tells its clients. They may try again.
pub const SHUTDOWN_REASON: &str = "the server is shutting down";
/// How a full server's refusal starts. A client may try again.
pub const FULL_REASON: &str = "the server is full";

/// Spaces, joiners, fillers and marks that show nothing by themselves.
fn is_blank(c: char) -> bool {
    c.is_whitespace()
        || matches!(
            c,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{180b}'..='\u{180f}'
        )
        || matches!(c, '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{206f}' | '\u{2800}' | '\u{3164}')
        || matches!(c, '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}' | '\u{e0000}'..='\u{e0fff}')
}

/// A client's introduction.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Hello {
    /// 1–32 characters, not all blank, with no control characters.
    pub nickname: String,
    /// For `playerConnecting` to judge.
    pub join_token: Option<String>,
    /// For a server that has one. Scripts never see it.
    pub password: Option<String>,
}

impl Hello {
    /// With no token and no password.
    pub fn new(nickname: impl Into<String>) -> Self {
        Self {
            nickname: nickname.into(),
            ..Self::default()
        }
    }

    /// Why a server would refuse it, if it would.
    pub fn problem(&self) -> Option<String> {
        let (nickname, allowed) = (&self.nickname, ranges::NICKNAME_CHARACTERS);
        if !allowed.contains(&nickname.chars().count())
            || nickname.chars().all(is_blank)
            || nickname.contains(is_control)
        {
            let (least, most) = allowed.into_inner();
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
