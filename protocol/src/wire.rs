//! Encoding and framing. A stream is a greeting and then frames; a frame is a length and one MessagePack value.

use bytes::{Buf, Bytes, BytesMut};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Raised whenever a message changes. Both ends must have the same.
pub const PROTOCOL_VERSION: u32 = 1;
/// The name that the TLS handshake agrees on. It has no version, so that a mismatch can be explained.
pub const ALPN: &[u8] = b"whipcord";
/// The largest frame that a client may send.
pub const MAX_CLIENT_FRAME: usize = 64 << 10;
/// The largest frame that a server may send.
pub const MAX_SERVER_FRAME: usize = 8 << 20;
/// The largest datagram sent: what fits the smallest QUIC packet.
pub const MAX_DATAGRAM: usize = 1100;

const MAGIC: &[u8; 4] = b"WHIP";

/// Why received bytes can't be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum WireError {
    #[error("this is not a Whipcord client")]
    Greeting,
    #[error(
        "the server speaks protocol version {PROTOCOL_VERSION} and the client version {0}: update the {older}",
        older = if *.0 < PROTOCOL_VERSION { "client" } else { "server" }
    )]
    Version(u32),
    #[error("a message of {size} bytes is over the limit of {limit}")]
    TooLarge { size: usize, limit: usize },
    #[error("the world in view needs more than the client's limit of {} MiB", limit >> 20)]
    World { limit: usize },
    #[error("a message is malformed: {0}")]
    Malformed(String),
}

/// What a client's stream starts with. Its form never changes.
pub fn greeting(version: u32) -> Bytes {
    [*MAGIC, version.to_le_bytes()].concat().into()
}

/// A public key's short name, from its SubjectPublicKeyInfo: what a client pins, and people compare.
pub fn fingerprint(public_key_info: &[u8]) -> String {
    blake3::hash(public_key_info).to_hex().to_string()
}

/// One value as MessagePack.
pub fn encode(message: &impl Serialize) -> Vec<u8> {
    rmp_serde::to_vec(message).expect("messages are plain data")
}

/// One value from MessagePack.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, WireError> {
    let mut deserializer = rmp_serde::Deserializer::from_read_ref(bytes);
    // No message nests deeper, and skipping an unknown field recurses.
    deserializer.set_max_depth(32);
    T::deserialize(&mut deserializer)
        .map_err(|error| WireError::Malformed(crate::quote(&error.to_string())))
}

/// One value as a frame.
pub fn frame(message: &impl Serialize) -> Bytes {
    let mut bytes = vec![0; 4];
    rmp_serde::encode::write(&mut bytes, message).expect("messages are plain data");
    let length = u32::try_from(bytes.len() - 4).unwrap_or(u32::MAX);
    bytes[..4].copy_from_slice(&length.to_le_bytes());
    bytes.into()
}

/// Puts frames back together from a stream's chunks.
#[derive(Debug)]
pub struct FrameReader {
    buffer: BytesMut,
    limit: usize,
    awaits_greeting: bool,
}

impl FrameReader {
    /// For frames of up to `limit` bytes.
    pub fn new(limit: usize) -> Self {
        Self {
            buffer: BytesMut::new(),
            limit,
            awaits_greeting: false,
        }
    }

    /// For what a client sends, which starts with the [`greeting`].
    pub fn for_client_stream() -> Self {
        Self {
            awaits_greeting: true,
            ..Self::new(MAX_CLIENT_FRAME)
        }
    }

    /// Adds a chunk.
    pub fn push(&mut self, chunk: &[u8]) {
        self.buffer.extend_from_slice(chunk);
    }

    /// The next message, once all of it is there.
    pub fn next_message<T: DeserializeOwned>(&mut self) -> Result<Option<T>, WireError> {
        if self.awaits_greeting {
            let Some((magic, mut version)) = self.buffer.get(..8).map(|bytes| bytes.split_at(4))
            else {
                return Ok(None);
            };
            match version.get_u32_le() {
                _ if magic != MAGIC => return Err(WireError::Greeting),
                PROTOCOL_VERSION => self.buffer.advance(8),
                other => return Err(WireError::Version(other)),
            }
            self.awaits_greeting = false;
        }
        let Some(size) = self
            .buffer
            .first_chunk()
            .map(|length| u32::from_le_bytes(*length) as usize)
        else {
            return Ok(None);
        };
        if size > self.limit {
            return Err(WireError::TooLarge {
                size,
                limit: self.limit,
            });
        }
        let Some(bytes) = self.buffer.get(4..4 + size) else {
            return Ok(None);
        };
        let message = decode(bytes)?;
        self.buffer.advance(4 + size);
        if self.buffer.is_empty() && size > MAX_CLIENT_FRAME {
            // One large frame shouldn't keep its memory for the rest of the connection.
            self.buffer = BytesMut::new();
        }
        Ok(Some(message))
    }
}
