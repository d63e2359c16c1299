//! The two ends of a connection's stream: the handshake that agrees on a version, and then frames
//! in that version.
//!
//! The client sends a greeting with the lowest version that it speaks, and then its hello in
//! version 1's form, with its highest version in the frame's trailer. A server that knows only
//! version 1 ignores the trailer. A server that chooses a later version starts its own stream with
//! a greeting that names it.

use bytes::Bytes;

use crate::framing::Opening;
use crate::{
    FrameReader, Hello, MAX_CLIENT_FRAME, MAX_SERVER_FRAME, ToClient, ToServer, Version, WireError,
    greeting, v1, v2,
};

/// A client's end of the stream. The [crate's page](crate) has an example.
#[derive(Debug)]
pub struct ClientCodec {
    frames: FrameReader,
    highest: Version,
    agreed: Option<Version>,
    /// A pointer, so that a program links only the decoders that it can reach.
    decode: fn(Version, &[u8]) -> Result<Option<ToClient>, WireError>,
}

impl ClientCodec {
    /// A client that offers every version up to `highest`.
    pub fn new(highest: Version) -> Self {
        Self {
            frames: FrameReader::new(MAX_SERVER_FRAME),
            highest,
            agreed: None,
            decode: Version::decode_to_client,
        }
    }

    /// A client for servers that are known to speak a later version than 1, as all that admit
    /// browsers do. Of version 1 it reads only a refusal, which halves its size in WebAssembly.
    pub fn without_version_1() -> Self {
        Self {
            frames: FrameReader::new(MAX_SERVER_FRAME),
            highest: Version::LATEST,
            agreed: None,
            decode: |version, frame| match version {
                Version::V1 => v1::decode_early_close(frame).map(Some),
                Version::V2 => v2::decode_to_client(frame),
            },
        }
    }

    /// The bytes that the client's stream starts with.
    pub fn open(&self, hello: &Hello) -> Bytes {
        let offer = if self.highest > Version::V1 {
            v2::encode_offer(self.highest.number())
        } else {
            Vec::new()
        };
        [
            greeting(Version::V1.number()),
            v1::encode_hello(hello, &offer),
        ]
        .concat()
        .into()
    }

    /// The version that the server has chosen, once it has answered.
    pub fn version(&self) -> Option<Version> {
        self.agreed
    }

    /// Encodes a message as a frame. Returns `None` until the server has chosen a version.
    pub fn encode(&self, message: &ToServer) -> Option<Bytes> {
        Some(self.agreed?.encode_to_server(message))
    }

    /// Adds a chunk of the server's stream.
    pub fn push(&mut self, chunk: &[u8]) {
        self.frames.push(chunk);
    }

    /// The next message, once all of it has arrived. Its content still has to be
    /// [checked](ToClient::check).
    pub fn next_message(&mut self) -> Result<Option<ToClient>, WireError> {
        let version = match self.agreed {
            Some(version) => version,
            None => match self.frames.take_greeting() {
                Opening::Incomplete => return Ok(None),
                Opening::Other => Version::V1,
                Opening::Greeting(number) => {
                    Version::choose(number, number.min(self.highest.number())).ok_or_else(|| {
                        WireError::Malformed(format!("protocol version {number} was not offered"))
                    })?
                }
            },
        };
        self.agreed = Some(version);
        self.frames
            .next_known(|frame| (self.decode)(version, frame))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Handshake {
    AwaitingGreeting,
    AwaitingHello {
        lowest: u32,
    },
    /// A version has been chosen, and the client has yet to be told.
    Chosen(Version),
    Done(Version),
}

/// The server's end of one client's stream. The [crate's page](crate) has an example.
#[derive(Debug)]
pub struct ServerCodec {
    frames: FrameReader,
    handshake: Handshake,
}

impl Default for ServerCodec {
    fn default() -> Self {
        Self {
            frames: FrameReader::new(MAX_CLIENT_FRAME),
            handshake: Handshake::AwaitingGreeting,
        }
    }
}

impl ServerCodec {
    /// The version to write in. Until the hello has arrived it is version 1, in which any client
    /// can read a refusal.
    pub fn version(&self) -> Version {
        match self.handshake {
            Handshake::Chosen(version) | Handshake::Done(version) => version,
            Handshake::AwaitingGreeting | Handshake::AwaitingHello { .. } => Version::V1,
        }
    }

    /// Encodes a message for this client. The first message of the stream must come from here,
    /// since the choice of version goes with it. Later ones may come from [`Version::encode`], so
    /// that many clients share their bytes.
    pub fn encode(&mut self, message: &ToClient) -> Bytes {
        let frame = self.version().encode(message).unwrap_or_default();
        match (self.handshake, message) {
            (Handshake::Chosen(version), _) => {
                self.handshake = Handshake::Done(version);
                [greeting(version.number()), frame].concat().into()
            }
            (Handshake::Done(_), _) => frame,
            // The client may be of any version, so it is given the code in a way that version 1
            // ignores.
            (_, ToClient::Close(reason)) => v1::encode_early_close(reason),
            _ => frame,
        }
    }

    /// Adds a chunk of the client's stream.
    pub fn push(&mut self, chunk: &[u8]) {
        self.frames.push(chunk);
    }

    /// The next message, once all of it has arrived. Its content still has to be
    /// [checked](ToServer::check).
    pub fn next_message(&mut self) -> Result<Option<ToServer>, WireError> {
        if self.handshake == Handshake::AwaitingGreeting {
            match self.frames.take_greeting() {
                Opening::Incomplete => return Ok(None),
                Opening::Other => return Err(WireError::Greeting),
                Opening::Greeting(lowest) if Version::choose(lowest, lowest).is_none() => {
                    return Err(WireError::Version(lowest));
                }
                Opening::Greeting(lowest) => self.handshake = Handshake::AwaitingHello { lowest },
            }
        }
        if let Handshake::AwaitingHello { lowest } = self.handshake {
            let first = self.frames.next_frame(|frame| {
                let (message, offer) = v1::decode_first(frame)?;
                Ok((message, v2::decode_offer(offer)?))
            })?;
            let Some((message, highest)) = first else {
                return Ok(None);
            };
            self.handshake = match Version::choose(lowest, highest.max(lowest))
                .ok_or(WireError::Version(lowest))?
            {
                // Version 1 has no greeting from the server.
                Version::V1 => Handshake::Done(Version::V1),
                later => Handshake::Chosen(later),
            };
            return Ok(Some(message));
        }
        let version = self.version();
        self.frames
            .next_known(|frame| version.decode_to_server(frame))
    }
}
