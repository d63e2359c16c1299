//! Decodes the buffer views that gltfpack compresses, as far as clips and skins need.

use meshopt_rs::vertex::buffer::decode_vertex_buffer;
use meshopt_rs::vertex::filter::{decode_filter_exp, decode_filter_quat};
use serde::Deserialize;

use super::Model;

pub(super) const EXTENSION: &str = "EXT_meshopt_compression";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Compressed {
    buffer: usize,
    #[serde(default)]
    byte_offset: u64,
    byte_length: u64,
    byte_stride: u64,
    count: u64,
    mode: String,
    filter: Option<String>,
}

/// The bytes of a view that has this length once it is decoded.
pub(super) fn decode(model: &Model, extension: &serde_json::Value, length: u64) -> Option<Vec<u8>> {
    let view = Compressed::deserialize(extension).ok()?;
    if view.mode != "ATTRIBUTES" || view.count.checked_mul(view.byte_stride)? != length {
        return None;
    }
    let range = view.byte_offset..view.byte_offset.checked_add(view.byte_length)?;
    let (packed, mut bytes) = (
        model.buffers.read(view.buffer, range, &mut None).ok()?,
        vec![0; length as usize],
    );
    // The decoder takes the size of an element from its type.
    macro_rules! with_stride {
        ($($size:literal)*) => {
            match view.byte_stride {
                $($size => decode_vertex_buffer(bytes.as_chunks_mut::<$size>().0, &packed).ok()?,)*
                _ => return None,
            }
        };
    }
    with_stride!(4 8 12 16 64);
    Some(match view.filter.as_deref() {
        None | Some("NONE") => bytes,
        Some("QUATERNION") if view.byte_stride == 8 => {
            let mut words: Vec<u16> = bytes
                .as_chunks()
                .0
                .iter()
                .map(|word| u16::from_le_bytes(*word))
                .collect();
            decode_filter_quat(words.as_chunks_mut().0);
            words.into_iter().flat_map(u16::to_le_bytes).collect()
        }
        Some("EXPONENTIAL") => {
            let mut words: Vec<u32> = bytes
                .as_chunks()
                .0
                .iter()
                .map(|word| u32::from_le_bytes(*word))
                .collect();
            decode_filter_exp(&mut words);
            words.into_iter().flat_map(u32::to_le_bytes).collect()
        }
        Some(_) => return None,
    })
}
