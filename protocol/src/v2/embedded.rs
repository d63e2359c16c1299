//! Carries entities, parts and definitions inside a serde format, as bytes in version 2's encoding.
//! Use it with `#[serde(with = "embedded")]`.
//!
//! The script process's pipe and recordings use this, so a new replicated field needs no work in
//! either of them.

use prost::Message;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serializer};
use serde_bytes::ByteBuf;
use whipcord_entities::{Entity, Part, SharedAnimations};
use whipcord_motion::{Asset, Definition, DefinitionId};

use super::entity;
use super::tagged::{Tagged, decode};
use crate::WireError;

/// Something that can be embedded.
pub trait Embedded: Sized {
    /// Encodes it.
    fn to_bytes(&self) -> Vec<u8>;
    /// Decodes it.
    fn from_bytes(bytes: &[u8]) -> Result<Self, WireError>;
}

impl Embedded for Box<Entity> {
    fn to_bytes(&self) -> Vec<u8> {
        self.to_wire().encode_to_vec()
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self, WireError> {
        Entity::from_wire(decode(bytes)?).map(Box::new)
    }
}

macro_rules! embed {
    ($($type:ty),*) => {$(
        impl Embedded for $type {
            fn to_bytes(&self) -> Vec<u8> {
                self.to_wire().encode_to_vec()
            }

            fn from_bytes(bytes: &[u8]) -> Result<Self, WireError> {
                Self::from_wire(decode(bytes)?)
            }
        }
    )*};
}

embed!(Definition, Asset, SharedAnimations);

/// An asset's id, which is a hash of its content, and its size on the wire.
pub fn asset_id(asset: &Asset) -> (DefinitionId, usize) {
    let bytes = asset.to_bytes();
    let [a, b, c, d, e, f, g, h, ..] = *blake3::hash(&bytes).as_bytes();
    (
        DefinitionId(u64::from_be_bytes([a, b, c, d, e, f, g, h])),
        bytes.len(),
    )
}

impl Embedded for Part {
    fn to_bytes(&self) -> Vec<u8> {
        entity::Part::of(self).encode_to_vec()
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self, WireError> {
        decode::<entity::Part>(bytes)?
            .into_known()?
            .ok_or_else(|| WireError::Malformed("a part is from a later release".into()))
    }
}

impl Embedded for whipcord_entities::presentation::Cue {
    fn to_bytes(&self) -> Vec<u8> {
        super::presentation::write(self).into()
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self, WireError> {
        let cue = super::presentation::read(&String::from_utf8_lossy(bytes));
        cue.ok_or_else(|| WireError::Malformed("a cue is from a later release".into()))
    }
}

/// Writes a value as bytes.
pub fn serialize<T: Embedded, S: Serializer>(value: &T, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(&value.to_bytes())
}

/// Reads a value from bytes.
pub fn deserialize<'de, T: Embedded, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    T::from_bytes(&ByteBuf::deserialize(deserializer)?).map_err(D::Error::custom)
}
