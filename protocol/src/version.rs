//! The protocol's versions, and the choice of encoding by version.

use bytes::Bytes;
use whipcord_entities::{Entity, PartName};

use crate::{ToClient, ToServer, WireError, v1, v2};

/// A version of the stream's encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Version {
    /// See [`v1`].
    V1 = 1,
    /// See [`v2`].
    V2 = 2,
}

impl Version {
    /// Every version that this build speaks, oldest first.
    pub const ALL: &[Self] = &[Self::V1, Self::V2];
    /// The newest version that this build speaks.
    pub const LATEST: Self = Self::V2;

    /// Its number on the wire.
    pub fn number(self) -> u32 {
        self as u32
    }

    /// The newest version that this build speaks among those from `lowest` to `highest`.
    pub(crate) fn choose(lowest: u32, highest: u32) -> Option<Self> {
        Self::ALL
            .iter()
            .copied()
            .rfind(|version| (lowest..=highest).contains(&version.number()))
    }

    /// Encodes a server's message as a frame, or as several if it is too long for this version.
    /// Returns `None` if this version has no way to say it.
    pub fn encode(self, message: &ToClient) -> Option<Bytes> {
        match self {
            Self::V1 => v1::encode_to_client(message),
            Self::V2 => Some(v2::encode_to_client(message)),
        }
    }

    /// Whether this part of this entity can be sent by itself. If not, the entity must be sent
    /// whole when it changes.
    pub fn can_update(self, entity: &Entity, part: &PartName) -> bool {
        self > Self::V1 || (v1::is_player(entity) && *part != PartName::Look)
    }

    pub(crate) fn encode_to_server(self, message: &ToServer) -> Bytes {
        match self {
            Self::V1 => v1::encode_to_server(message),
            Self::V2 => v2::encode_to_server(message),
        }
    }

    /// Returns `None` for a message that a later release added, which is to be skipped.
    pub(crate) fn decode_to_client(self, frame: &[u8]) -> Result<Option<ToClient>, WireError> {
        match self {
            Self::V1 => v1::decode_to_client(frame).map(Some),
            Self::V2 => v2::decode_to_client(frame),
        }
    }

    /// Returns `None` for a message that a later release added, which is to be skipped.
    pub(crate) fn decode_to_server(self, frame: &[u8]) -> Result<Option<ToServer>, WireError> {
        match self {
            Self::V1 => v1::decode_to_server(frame).map(Some),
            Self::V2 => v2::decode_to_server(frame),
        }
    }
}
