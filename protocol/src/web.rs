//! What a browser and a server add around the usual stream and datagrams: the handshake in which a
//! browser proves its key, the framing of a WebSocket, `connect.json` and downloads.
//!
//! The client starts its stream with [`OPENING`]. The server starts its own with a [`Challenge`],
//! and the client answers with a [`Proof`]. After that, both streams are what a
//! [`ClientCodec`](crate::ClientCodec) and a [`ServerCodec`](crate::ServerCodec) write.
//!
//! ```
//! use whipcord_protocol::web::{Challenge, Frame, Ticket};
//!
//! let challenge = Challenge::new([1; 32], [2; 32], Ticket([3; 16]));
//! let message = Frame::Stream(&challenge.encode()).encode();
//!
//! let Frame::Stream(received) = Frame::decode(&message)? else { panic!() };
//! assert_eq!(Challenge::decode(&received[..10])?, None);
//! assert_eq!(Challenge::decode(received)?, Some(challenge));
//! # Ok::<(), whipcord_protocol::WireError>(())
//! ```

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{CloseCode, CloseReason, MAX_CLIENT_FRAME, MAX_DATAGRAM, WireError, fingerprint};

/// The version of everything in this module.
pub const VERSION: u32 = 1;
/// The first bytes of each side's stream: `WHIW`, and [`VERSION`] as a little-endian `u32`.
pub const OPENING: [u8; 8] = *b"WHIW\x01\0\0\0";
/// The most bytes of the stream that one WebSocket message may carry.
pub const MAX_STREAM_CHUNK: usize = MAX_CLIENT_FRAME + 4;

/// Keeps a signature that was made for joining from being valid for anything else.
const SIGNING_CONTEXT: &[u8] = b"whipcord web join 1";
/// What comes before an Ed25519 key in its SubjectPublicKeyInfo (RFC 8410).
const KEY_INFO_PREFIX: &[u8] = b"\x30\x2a\x30\x05\x06\x03\x2b\x65\x70\x03\x21\x00";
/// WebSocket leaves the close codes from 4000 to applications.
const FIRST_CLOSE_CODE: u16 = 4000;
/// The room for a text in a WebSocket's close frame.
const MAX_CLOSE_TEXT: usize = 123;

/// The content of `connect.json`. A client ignores fields that it doesn't know.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ConnectInfo {
    /// The server's [`VERSION`].
    pub version: u32,
    /// The server's name, if it has one.
    pub name: Option<String>,
    /// The fingerprint of the server's key.
    pub key: String,
    /// Whether joining needs a password.
    pub has_password: bool,
    /// Names the build of the page that the server offers, so that an older page can reload.
    pub build: String,
    /// How to reach the server by WebTransport, if that is possible.
    pub web_transport: Option<WebTransportInfo>,
}

/// Where a server accepts WebTransport, and how to recognise it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct WebTransportInfo {
    /// The UDP port, on the host that served `connect.json`.
    pub port: u16,
    /// The SHA-256 hashes, in hex, of the certificates that the server may show.
    pub certificate_hashes: Vec<String>,
}

/// Lets a browser download files, from its admission until its connection ends. It displays as hex.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ticket(pub [u8; 16]);

impl Ticket {
    /// Reads a ticket as it is displayed.
    pub fn parse(text: &str) -> Option<Self> {
        let is_hex = text.len() == 32 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        let number = u128::from_str_radix(text, 16).ok().filter(|_| is_hex)?;
        Some(Self(number.to_be_bytes()))
    }

    /// The address of the file with this id, relative to the page.
    pub fn file_url(self, id: impl fmt::Display) -> String {
        format!("files/{id}?ticket={self}")
    }
}

impl fmt::Display for Ticket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

/// The start of the server's stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Challenge {
    /// The fingerprint of the server's key, as bytes.
    pub server: [u8; 32],
    /// Random, and new for each connection.
    pub nonce: [u8; 32],
    /// This connection's ticket for downloads.
    pub ticket: Ticket,
}

impl Challenge {
    /// How many bytes of the stream it takes, with the [`OPENING`] before it.
    pub const BYTES: usize = OPENING.len() + 80;

    /// A challenge with these fields.
    pub fn new(server: [u8; 32], nonce: [u8; 32], ticket: Ticket) -> Self {
        Self {
            server,
            nonce,
            ticket,
        }
    }

    /// The opening and the challenge.
    pub fn encode(&self) -> Vec<u8> {
        [&OPENING[..], &self.server, &self.nonce, &self.ticket.0].concat()
    }

    /// Reads the start of a server's stream. Returns `None` until enough of it has arrived.
    pub fn decode(stream: &[u8]) -> Result<Option<Self>, WireError> {
        Ok(after_opening(stream)?.and_then(|rest| {
            let (server, rest) = rest.split_first_chunk()?;
            let (nonce, rest) = rest.split_first_chunk()?;
            Some(Self::new(*server, *nonce, Ticket(*rest.first_chunk()?)))
        }))
    }

    /// The server's fingerprint in hex, as `connect.json` and the server's log give it.
    pub fn server_fingerprint(&self) -> String {
        blake3::Hash::from_bytes(self.server).to_hex().to_string()
    }

    /// The message that the client signs with Ed25519.
    pub fn message_to_sign(&self) -> Vec<u8> {
        [SIGNING_CONTEXT, &self.server, &self.nonce].concat()
    }
}

/// A client's answer to a [`Challenge`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Proof {
    /// The client's Ed25519 public key.
    pub public_key: [u8; 32],
    /// That key's signature of [`Challenge::message_to_sign`].
    pub signature: [u8; 64],
}

impl Proof {
    /// How many bytes of the stream it takes, with the [`OPENING`] before it.
    pub const BYTES: usize = OPENING.len() + 96;

    /// A proof with these fields.
    pub fn new(public_key: [u8; 32], signature: [u8; 64]) -> Self {
        Self {
            public_key,
            signature,
        }
    }

    /// The proof alone, since the client has sent the [`OPENING`] already.
    pub fn encode(&self) -> Vec<u8> {
        [&self.public_key[..], &self.signature].concat()
    }

    /// Reads the start of a client's stream, from its opening. Returns `None` until enough of it has
    /// arrived. The signature still has to be verified.
    pub fn decode(stream: &[u8]) -> Result<Option<Self>, WireError> {
        Ok(after_opening(stream)?.and_then(|rest| {
            let (public_key, rest) = rest.split_first_chunk()?;
            Some(Self::new(*public_key, *rest.first_chunk()?))
        }))
    }
}

/// The identity of the player with this Ed25519 public key. A native client with the same key has
/// the same identity.
pub fn identity(public_key: &[u8; 32]) -> String {
    fingerprint(&[KEY_INFO_PREFIX, public_key].concat())
}

fn after_opening(stream: &[u8]) -> Result<Option<&[u8]>, WireError> {
    let Some((&[a, b, c, d, version @ ..], rest)) = stream.split_first_chunk::<8>() else {
        return Ok(None);
    };
    match u32::from_le_bytes(version) {
        _ if !OPENING.starts_with(&[a, b, c, d]) => Err(WireError::Greeting),
        VERSION => Ok(Some(rest)),
        other => Err(WireError::Version(other)),
    }
}

/// One binary WebSocket message: a byte that says which kind it is, and then the content.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Frame<'a> {
    /// Kind 0: up to [`MAX_STREAM_CHUNK`] further bytes of the stream, cut anywhere.
    Stream(&'a [u8]),
    /// Kind 1: one datagram. A sender may drop it.
    Datagram(&'a [u8]),
}

impl<'a> Frame<'a> {
    /// The WebSocket message.
    pub fn encode(self) -> Vec<u8> {
        match self {
            Self::Stream(bytes) => [&[0], bytes].concat(),
            Self::Datagram(bytes) => [&[1], bytes].concat(),
        }
    }

    /// Reads a WebSocket message.
    pub fn decode(message: &'a [u8]) -> Result<Self, WireError> {
        let (frame, limit) = match message {
            [0, bytes @ ..] => (Self::Stream(bytes), MAX_STREAM_CHUNK),
            [1, bytes @ ..] => (Self::Datagram(bytes), MAX_DATAGRAM),
            _ => return Err(WireError::malformed("unknown kind of WebSocket message")),
        };
        match message.len() - 1 {
            size if size > limit => Err(WireError::TooLarge { size, limit }),
            _ => Ok(frame),
        }
    }
}

/// The code and the text of the WebSocket close for this reason. A long text is cut short.
pub fn encode_close(reason: &CloseReason) -> (u16, &str) {
    (
        FIRST_CLOSE_CODE + reason.code as u16,
        &reason.text[..reason.text.floor_char_boundary(MAX_CLOSE_TEXT)],
    )
}

/// The reason that a WebSocket close gives. Returns `None` if the code is not a Whipcord server's,
/// as when the network has failed.
pub fn decode_close(code: u16, text: &str) -> Option<CloseReason> {
    let number = code.checked_sub(FIRST_CLOSE_CODE)?;
    Some(CloseReason::new(
        CloseCode::from_number(number.into()),
        text,
    ))
}
