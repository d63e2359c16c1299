//! Protocol version 1. **It is frozen:** released clients, servers and recordings depend on every
//! byte of it.
//!
//! A frame is one MessagePack value in which structs are arrays, so no field can ever be added.
//! Recorded bytes in the tests pin it. What version 1 has no way to say is left out when a message
//! is converted.
#![allow(deprecated, reason = "these types are deprecated only for other uses")]

mod chat;
mod convert;
pub mod layout;
mod messages;
mod state;

use bytes::Bytes;
use whipcord_motion::{Definition, DefinitionId};

pub use self::chat::{CHAT_BYTES, chat_parts, check_chat};
pub(crate) use self::convert::is_player;
pub use self::convert::{FULL_REASON, SHUTDOWN_REASON, close_reason};
use self::layout::Layout;
pub use self::messages::{ClientMessage, ServerMessage};
pub use self::state::{PlayerPart, PlayerState, PropState};
use crate::{
    CloseCode, CloseReason, Hello, ToClient, ToServer, WireError, decode, decode_with_trailer,
    encode, frame, frame_with_trailer,
};

/// A definition's id in every version: the first 8 bytes of the BLAKE3 hash of its version 1
/// encoding.
///
/// If definitions gain a field, it must be hashed too, but only when it is set, so that existing
/// ids stay the same.
pub fn definition_id(definition: &Definition) -> DefinitionId {
    let hash = blake3::hash(&encode(&definition.to_v1()));
    DefinitionId(u64::from_be_bytes(std::array::from_fn(|index| {
        hash.as_bytes()[index]
    })))
}

pub(crate) fn encode_to_client(message: &ToClient) -> Option<Bytes> {
    if let ToClient::Chat(line) = message {
        let parts = chat_parts(line).into_iter().map(ServerMessage::Chat);
        return Some(parts.flat_map(|part| frame(&part)).collect());
    }
    ServerMessage::from_current(message).map(|message| frame(&message))
}

/// A message that version 1 lacks has no bytes.
pub(crate) fn encode_to_server(message: &ToServer) -> Bytes {
    ClientMessage::from_current(message.clone()).map_or_else(Bytes::new, |message| frame(&message))
}

pub(crate) fn encode_hello(hello: &Hello, trailer: &[u8]) -> Bytes {
    frame_with_trailer(&ClientMessage::Hello(hello.clone()), trailer)
}

/// A close with its code in the trailer, for a client whose version is not known yet.
pub(crate) fn encode_early_close(reason: &CloseReason) -> Bytes {
    frame_with_trailer(
        &ServerMessage::Close(reason.text.clone()),
        &reason.code.number().to_le_bytes(),
    )
}

/// Decodes a close, with or without a code in its trailer, and refuses any other message.
pub(crate) fn decode_early_close(frame: &[u8]) -> Result<ToClient, WireError> {
    #[derive(serde::Deserialize)]
    enum OnlyClose {
        #[serde(rename = "q")]
        Close(String),
    }
    let (OnlyClose::Close(text), trailer) = decode_with_trailer(frame)?;
    let mut reason = close_reason(text);
    if let Some(code) = trailer.first_chunk() {
        reason.code = CloseCode::from_number(u32::from_le_bytes(*code).into());
    }
    Ok(ToClient::Close(reason))
}

pub(crate) fn decode_to_client(frame: &[u8]) -> Result<ToClient, WireError> {
    match decode(frame)? {
        ServerMessage::Close(_) => decode_early_close(frame),
        message => Ok(message.into()),
    }
}

pub(crate) fn decode_to_server(frame: &[u8]) -> Result<ToServer, WireError> {
    let message = decode::<ClientMessage>(frame)?;
    if let ClientMessage::Chat(text) = &message {
        check_chat(text)?;
    }
    Ok(message.into())
}

/// Decodes a client's first frame, and returns its trailer too.
pub(crate) fn decode_first(frame: &[u8]) -> Result<(ToServer, &[u8]), WireError> {
    decode_with_trailer::<ClientMessage>(frame).map(|(message, trailer)| (message.into(), trailer))
}
