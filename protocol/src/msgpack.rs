//! MessagePack, which datagrams, protocol version 1 and the script process's pipe use.

use bytes::Bytes;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::WireError;
use crate::framing::with_length;

/// No message nests deeper than this, and skipping an unknown field recurses.
const MAX_DEPTH: usize = 32;

/// Encodes one value as MessagePack, with structs as arrays.
pub fn encode(message: &impl Serialize) -> Vec<u8> {
    rmp_serde::to_vec(message).expect("messages are plain data")
}

/// Decodes one MessagePack value. Any bytes after it are ignored.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, WireError> {
    let mut deserializer = rmp_serde::Deserializer::from_read_ref(bytes);
    deserializer.set_max_depth(MAX_DEPTH);
    T::deserialize(&mut deserializer).map_err(WireError::malformed)
}

/// Decodes one MessagePack value, and returns the bytes after it too. Version 1 ignores those, so
/// later versions can put there what only they understand.
pub fn decode_with_trailer<T: DeserializeOwned>(mut bytes: &[u8]) -> Result<(T, &[u8]), WireError> {
    let mut deserializer = rmp_serde::Deserializer::new(&mut bytes);
    deserializer.set_max_depth(MAX_DEPTH);
    let value = T::deserialize(&mut deserializer).map_err(WireError::malformed)?;
    Ok((value, bytes))
}

/// Encodes one value as a frame: its length, and then the value as MessagePack.
pub fn frame(message: &impl Serialize) -> Bytes {
    frame_with_trailer(message, &[])
}

/// The same as [`frame`], with structs as maps, so that a reader can skip a field it doesn't know.
pub fn named_frame(message: &impl Serialize) -> Bytes {
    with_length(|bytes| {
        rmp_serde::encode::write_named(bytes, message).expect("messages are plain data");
    })
}

/// Encodes a frame for [`decode_with_trailer`].
pub fn frame_with_trailer(message: &impl Serialize, trailer: &[u8]) -> Bytes {
    with_length(|bytes| {
        rmp_serde::encode::write(bytes, message).expect("messages are plain data");
        bytes.extend_from_slice(trailer);
    })
}
