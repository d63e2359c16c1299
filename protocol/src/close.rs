//! Why a connection ends.

use std::fmt;

/// The kind of reason for which a connection ends. Programs decide by this; the text is for people.
///
/// The numbers go on the wire, and are also the error code of the QUIC close.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CloseCode {
    /// None of the others, or a code from a later version.
    Other = 0,
    /// The server is stopping. The client may try again.
    ShuttingDown = 1,
    /// The server has no free place. The client may try again.
    Full = 2,
    /// The owner or a script removed the player.
    Kicked = 3,
    /// The player's identity or address is banned.
    Banned = 4,
    /// The client was not admitted, because of its nickname or key, or because a script said no.
    Refused = 5,
    /// The password is missing or wrong.
    Password = 6,
    /// The two ends have no protocol version in common.
    Version = 7,
    /// The other end sent something that is malformed, out of range or out of turn.
    BadMessage = 8,
    /// The other end fell too far behind, or kept this one waiting.
    TooSlow = 9,
    /// The address has made too many connections or guesses.
    RateLimited = 10,
    /// The network failed. A client reports this itself, and may try again.
    ConnectionLost = 11,
}

impl CloseCode {
    const ALL: [Self; 12] = [
        Self::Other,
        Self::ShuttingDown,
        Self::Full,
        Self::Kicked,
        Self::Banned,
        Self::Refused,
        Self::Password,
        Self::Version,
        Self::BadMessage,
        Self::TooSlow,
        Self::RateLimited,
        Self::ConnectionLost,
    ];

    /// Its number on the wire.
    pub fn number(self) -> u32 {
        self as u32
    }

    /// The code with this number, or [`Other`](Self::Other) for a number that this version doesn't
    /// know.
    pub fn from_number(number: u64) -> Self {
        Self::ALL
            .into_iter()
            .find(|code| u64::from(code.number()) == number)
            .unwrap_or(Self::Other)
    }
}

/// Why a connection ends: a code for programs, and a sentence for the player.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CloseReason {
    /// The kind of reason.
    pub code: CloseCode,
    /// Plain text, which an owner or a script may have written.
    pub text: String,
}

impl CloseReason {
    /// A reason with this code and text.
    pub fn new(code: CloseCode, text: impl Into<String>) -> Self {
        Self {
            code,
            text: text.into(),
        }
    }
}

impl fmt::Display for CloseReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
