//! Decodes the buffer views that gltfpack compresses, as far as clips and skins need.

use meshopt_rs::vertex::buffer::decode_vertex_buffer;
use meshopt_rs::vertex::filter::decode_filter_exp;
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
        Some("QUATERNION") if view.byte_stride == 8 => bytes
            .as_chunks()
            .0
            .iter()
            .flat_map(rotation)
            .flat_map(i16::to_le_bytes)
            .collect(),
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

/// Undoes the quaternion filter, which stores three parts and says where the largest goes. meshopt-rs 0.1 has one too,
/// but that reads the parts as unsigned.
fn rotation(bytes: &[u8; 8]) -> [i16; 4] {
    let [x, y, z, last] = [0, 2, 4, 6].map(|at| i16::from_le_bytes([bytes[at], bytes[at + 1]]));
    let small = glam::Vec3::new(x.into(), y.into(), z.into()) * std::f32::consts::FRAC_1_SQRT_2
        / f32::from(last | 3);
    let mut parts = [
        (1.0 - small.length_squared()).max(0.0).sqrt(),
        small.x,
        small.y,
        small.z,
    ];
    parts.rotate_right((last & 3) as usize);
    parts.map(|part| (part * 32767.0).round() as i16)
}
