//! The datagram that carries moving rigid bodies, which version 2 adds.
//!
//! Each body takes about 14 bytes, and can be decoded without any earlier datagram.

use std::f64::consts::FRAC_1_SQRT_2;

use glam::{DQuat, DVec3, I64Vec3};
use whipcord_entities::ranges::{COORDINATE, SERVER_TIME};
use whipcord_entities::{BodyMove, Id};
use whipcord_motion::Transform;

use crate::bits::{BitReader, BitWriter, Bits};

/// The first byte. MessagePack never uses it, so no [`Datagram`](crate::Datagram) starts with it.
const MARKER: u8 = 0xc1;
/// The marker and the time.
const HEAD_BYTES: usize = 9;
const ID_BITS: u32 = 53;
const ID_WIDTH_BITS: u32 = 6;
const EPOCH_BITS: u32 = 2;
const ROTATION_BITS: u32 = 10;
const ROTATION_STEPS: f64 = ((1 << (ROTATION_BITS - 1)) - 1) as f64 / FRAC_1_SQRT_2;

/// The bits of a [`BodyMove::epoch`] that a datagram carries.
pub const BODY_EPOCH_MASK: u8 = (1 << EPOCH_BITS) - 1;

/// How a vector is packed: a width, and then each part as a whole number of that width.
struct Scale {
    unit: f64,
    width_bits: u32,
}

const POSITION: Scale = Scale {
    unit: 0.002,
    width_bits: 5,
};
const VELOCITY: Scale = Scale {
    unit: 1.0 / 16.0,
    width_bits: 4,
};
const ANGULAR_VELOCITY: Scale = Scale {
    unit: 1.0,
    width_bits: 4,
};

impl Scale {
    fn steps(&self, vector: DVec3) -> I64Vec3 {
        (vector / self.unit).round().as_i64vec3()
    }

    fn pack(&self, steps: I64Vec3) -> Bits {
        let widest = (1 << self.width_bits) - 1;
        let most = I64Vec3::splat((1 << (widest - 1)) - 1);
        let steps = steps.clamp(-most, most);
        let width = match steps.abs().max_element() {
            0 => 0,
            largest => largest.ilog2() + 2,
        };
        let mut bits = Bits::default();
        bits.push(width.into(), self.width_bits);
        for part in steps.to_array() {
            bits.push(part, width);
        }
        bits
    }

    fn read(&self, bits: &mut BitReader) -> Option<DVec3> {
        let width = bits.unsigned(self.width_bits)? as u32;
        if width == 0 {
            return Some(DVec3::ZERO);
        }
        let mut part = || Some(bits.signed(width)? as f64 * self.unit);
        Some(DVec3::new(part()?, part()?, part()?))
    }
}

/// Packs the three smallest parts, from which the largest follows.
fn pack_rotation(rotation: DQuat, bits: &mut Bits) {
    let parts = rotation.to_array();
    let largest = glam::DVec4::from(parts).abs().max_position();
    bits.push(largest as i64, 2);
    for index in (0..4).filter(|&index| index != largest) {
        let part = parts[index] * parts[largest].signum();
        bits.push((part * ROTATION_STEPS).round() as i64, ROTATION_BITS);
    }
}

fn read_rotation(bits: &mut BitReader) -> Option<DQuat> {
    let (largest, mut parts) = (bits.unsigned(2)? as usize, [0.0; 4]);
    for index in (0..4).filter(|&index| index != largest) {
        parts[index] = bits.signed(ROTATION_BITS)? as f64 / ROTATION_STEPS;
    }
    let others: f64 = parts.iter().map(|part| part * part).sum();
    parts[largest] = (1.0 - others).max(0.0).sqrt();
    Some(DQuat::from_array(parts).normalize())
}

/// Fills one datagram with bodies. It rounds them to 2 mm, about 0.2°, 1/16 m/s and 1 rad/s.
///
/// ```
/// use glam::DVec3;
/// use whipcord_entities::BodyMove;
/// use whipcord_protocol::{BodyWriter, read_bodies};
///
/// let falling = BodyMove { id: 7, velocity: DVec3::NEG_Z, ..BodyMove::default() };
/// let mut writer = BodyWriter::new(12.5, DVec3::ZERO, 7..=7, 100);
/// assert!(writer.push(&falling));
/// assert_eq!(read_bodies(&writer.finish()), Some((12.5, vec![falling])));
/// ```
#[derive(Debug)]
pub struct BodyWriter {
    writer: BitWriter,
    origin: I64Vec3,
    first_id: Id,
    id_width: u32,
    most_bits: usize,
}

impl BodyWriter {
    /// Starts a datagram of at most `size` bytes, for bodies as they were at this server time. Their
    /// ids must be among `ids`. Those near `origin` take the least room.
    pub fn new(time: f64, origin: DVec3, ids: std::ops::RangeInclusive<Id>, size: usize) -> Self {
        let (mut writer, origin) = (BitWriter::with_capacity(size), POSITION.steps(origin));
        let id_width = Id::BITS - ids.end().saturating_sub(*ids.start()).leading_zeros();
        let mut head = Bits::default();
        for byte in [MARKER].into_iter().chain(time.to_le_bytes()) {
            head.push(byte.into(), 8);
        }
        writer.write(head);
        let mut head = Bits::default();
        head.push(*ids.start() as i64, ID_BITS);
        head.push(id_width.into(), ID_WIDTH_BITS);
        writer.write(head);
        writer.write(POSITION.pack(origin));
        Self {
            writer,
            origin,
            first_id: *ids.start(),
            id_width,
            most_bits: size * 8,
        }
    }

    /// Adds a body, and returns whether there was room for it.
    pub fn push(&mut self, body: &BodyMove) -> bool {
        let mut head = Bits::default();
        head.push((body.id - self.first_id) as i64, self.id_width);
        head.push(body.epoch.into(), EPOCH_BITS);
        pack_rotation(body.transform.rotation, &mut head);
        let position = POSITION.pack(POSITION.steps(body.transform.position) - self.origin);
        let mut speeds = VELOCITY.pack(VELOCITY.steps(body.velocity));
        speeds.append(ANGULAR_VELOCITY.pack(ANGULAR_VELOCITY.steps(body.angular_velocity)));

        let width = (head.width + position.width + speeds.width) as usize;
        let fits = self.writer.width() + width <= self.most_bits;
        if fits {
            for bits in [head, position, speeds] {
                self.writer.write(bits);
            }
        }
        fits
    }

    /// The datagram's bytes.
    pub fn finish(self) -> Vec<u8> {
        self.writer.finish()
    }
}

/// Reads a [`BodyWriter`]'s datagram: its server time, and its bodies up to the first that is cut
/// short. Returns `None` for any other datagram.
pub fn read_bodies(datagram: &[u8]) -> Option<(f64, Vec<BodyMove>)> {
    let ([MARKER, time @ ..], packed) = datagram.split_first_chunk::<HEAD_BYTES>()? else {
        return None;
    };
    let time = Some(f64::from_le_bytes(*time)).filter(|&time| SERVER_TIME.contains(time))?;
    let bits = &mut BitReader::new(packed);
    let first_id = bits.unsigned(ID_BITS)? as Id;
    let id_width = Some(bits.unsigned(ID_WIDTH_BITS)? as u32).filter(|&width| width <= ID_BITS)?;
    let origin = POSITION.read(bits)?;
    let next = || {
        let id = first_id + bits.unsigned(id_width)? as Id;
        let epoch = bits.unsigned(EPOCH_BITS)? as u8;
        let rotation = read_rotation(bits)?;
        let edge = DVec3::splat(COORDINATE.max);
        let position = (origin + POSITION.read(bits)?).clamp(-edge, edge);
        Some(BodyMove {
            id,
            epoch,
            transform: Transform { position, rotation },
            velocity: VELOCITY.read(bits)?,
            angular_velocity: ANGULAR_VELOCITY.read(bits)?,
        })
    };
    Some((time, std::iter::from_fn(next).collect()))
}
