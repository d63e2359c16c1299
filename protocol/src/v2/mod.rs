//! Protocol version 2. A frame is one Protocol Buffers message, so every field has a tag and can be
//! left out.
//!
//! Version 2 grows without a new version number, by these rules:
//!
//! - A new field, part or message takes a new tag. A tag is never used again for something else.
//! - A field that is missing must mean what earlier releases did.
//! - A reader skips the fields, parts and messages that it doesn't know. It reads an unknown enum number as the enum's
//!   first value.

mod animation;
mod appearance;
mod asset;
mod body;
pub mod embedded;
mod entity;
mod messages;
mod place;
mod playback;
mod presentation;
mod rope;
mod session;
mod skeleton;
mod tagged;
mod tracks;

pub(crate) use self::messages::{
    decode_offer, decode_to_client, decode_to_server, encode_offer, encode_to_client,
    encode_to_server,
};
