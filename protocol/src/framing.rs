//! Splits a stream into frames. A frame is a little-endian `u32` length, and then that many bytes.

use bytes::{Buf, Bytes, BytesMut};

use crate::WireError;

/// The largest frame that a client may send.
pub const MAX_CLIENT_FRAME: usize = 64 << 10;
/// The largest frame that a server may send.
pub const MAX_SERVER_FRAME: usize = 8 << 20;

/// As a frame's length this would be far over either limit, so a greeting can't be mistaken for a
/// frame.
const MAGIC: &[u8; 4] = b"WHIP";

/// The eight bytes that name a protocol version at the start of a stream. Their form never changes.
pub fn greeting(version: u32) -> Bytes {
    [*MAGIC, version.to_le_bytes()].concat().into()
}

/// Makes a frame of whatever `write` appends.
pub(crate) fn with_length(write: impl FnOnce(&mut Vec<u8>)) -> Bytes {
    let mut bytes = vec![0; 4];
    write(&mut bytes);
    let length = u32::try_from(bytes.len() - 4).unwrap_or(u32::MAX);
    bytes[..4].copy_from_slice(&length.to_le_bytes());
    bytes.into()
}

/// What a stream starts with.
pub(crate) enum Opening {
    /// Too few bytes have arrived to tell.
    Incomplete,
    /// A greeting for this version, which has now been consumed.
    Greeting(u32),
    /// Something else, which has been left in place.
    Other,
}

/// Puts frames back together from a stream's chunks.
#[derive(Debug)]
pub struct FrameReader {
    buffer: BytesMut,
    limit: usize,
    /// Only the deprecated `for_client_stream` sets this.
    pub(crate) awaits_greeting: bool,
}

impl FrameReader {
    /// A reader for frames of up to `limit` bytes.
    pub fn new(limit: usize) -> Self {
        Self {
            buffer: BytesMut::new(),
            limit,
            awaits_greeting: false,
        }
    }

    /// Adds a chunk of the stream.
    pub fn push(&mut self, chunk: &[u8]) {
        self.buffer.extend_from_slice(chunk);
    }

    pub(crate) fn take_greeting(&mut self) -> Opening {
        match self.buffer.split_first_chunk() {
            Some((magic, _)) if magic != MAGIC => Opening::Other,
            Some((_, rest)) if rest.len() >= 4 => {
                self.buffer.advance(MAGIC.len());
                Opening::Greeting(self.buffer.get_u32_le())
            }
            _ => Opening::Incomplete,
        }
    }

    /// Decodes the next frame, once all of it has arrived.
    pub(crate) fn next_frame<T>(
        &mut self,
        decode: impl FnOnce(&[u8]) -> Result<T, WireError>,
    ) -> Result<Option<T>, WireError> {
        let Some(length) = self.buffer.first_chunk() else {
            return Ok(None);
        };
        let size = u32::from_le_bytes(*length) as usize;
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

    /// Decodes the next message, and skips each frame for which `decode` returns `None`.
    pub(crate) fn next_known<T>(
        &mut self,
        decode: impl Fn(&[u8]) -> Result<Option<T>, WireError>,
    ) -> Result<Option<T>, WireError> {
        while let Some(known) = self.next_frame(&decode)? {
            if known.is_some() {
                return Ok(known);
            }
        }
        Ok(None)
    }
}
