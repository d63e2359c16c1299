//! Whipcord's wire protocol: the messages between a client and a server, and each version's
//! encoding of them.
//!
//! A [`ClientCodec`] and a [`ServerCodec`] agree on a [`Version`], and turn the bytes of a
//! connection's stream into [`ToServer`] and [`ToClient`] messages. Neither does any I/O.
//!
//! ```
//! use whipcord_protocol::{ClientCodec, CloseCode, CloseReason, Hello, ServerCodec, ToClient, ToServer, Version};
//!
//! let (mut client, mut server) = (ClientCodec::new(Version::LATEST), ServerCodec::default());
//! server.push(&client.open(&Hello::new("Ada")));
//! assert_eq!(server.next_message()?, Some(ToServer::Hello(Hello::new("Ada"))));
//! assert_eq!(server.version(), Version::V2);
//!
//! let refusal = ToClient::Close(CloseReason::new(CloseCode::Full, "come back at noon"));
//! client.push(&server.encode(&refusal));
//! assert_eq!(client.next_message()?, Some(refusal));
//! # Ok::<(), whipcord_protocol::WireError>(())
//! ```
#![warn(missing_docs)]

mod bits;
mod bodies;
mod check;
mod client_side;
mod close;
mod codec;
mod compat;
mod crowd;
mod datagram;
mod error;
mod framing;
mod hello;
mod message;
mod moves;
mod msgpack;
mod paces;
mod route;
mod tls;
pub mod v1;
pub mod v2;
mod version;
pub mod web;

pub use bodies::{BODY_EPOCH_MASK, BodyWriter, read_bodies};
pub use client_side::{ClientSide, OnError};
pub use close::{CloseCode, CloseReason};
pub use codec::{ClientCodec, ServerCodec};
pub use compat::*;
pub use crowd::{Course, CrowdReader, CrowdWriter, PackedMove, SentCourse, TAG_TURN_BITS};
pub use datagram::{Datagram, MAX_DATAGRAM, Move};
pub use error::WireError;
pub use framing::{FrameReader, MAX_CLIENT_FRAME, MAX_SERVER_FRAME, greeting};
pub use hello::Hello;
pub use message::{
    ChatLine, FileEntry, ResourceListing, RunningResource, ToClient, ToServer, Welcome,
};
pub use moves::{KeyedMove, MoveEncoder, MoveReader, MoveWriter, Reception, is_moves};
pub use msgpack::{decode, decode_with_trailer, encode, frame, frame_with_trailer, named_frame};
pub use route::{MAX_CORNERS, Route};
pub use tls::{ALPN, fingerprint};
pub use v1::definition_id;
pub use version::Version;
