//! The refusal of a chat line or an event.

use whipcord_entities::ranges;

/// Why a chat line or an event was not sent.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum SendError {
    #[error(
        "a chat line can have at most {} bytes, or {} on a server of protocol version 1",
        ranges::CHAT_BYTES,
        whipcord_protocol::v1::CHAT_BYTES
    )]
    ChatTooLong,
    #[error(
        "an event needs a name of 1 to {} bytes, and a payload of at most 32 KiB and 64 levels",
        ranges::NAME_BYTES
    )]
    BadEvent,
}
