//! A player's movement, and how it is packed into datagrams.

use glam::DVec3;
use serde::{Deserialize, Serialize};
use whipcord_motion::Stance;

use crate::bits::{BitReader, BitWriter};
use crate::{Id, ranges};

/// The fastest that a velocity can say, along each axis, in m/s.
pub const MAX_SPEED: f64 = 327.0;
const MILLIMETRE_BITS: u32 = 28;
const AGE_BITS: u32 = 11;

/// Where a player is at one moment, and how they are moving.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Movement {
    /// On the server's clock.
    pub time: f64,
    /// On the floor between the feet.
    pub position: DVec3,
    /// Degrees about +z; 0 faces +y.
    pub heading: f64,
    /// In m/s.
    pub velocity: DVec3,
    /// The share of a stride that the legs are at. The player's own client counts it, so everyone sees one step.
    pub stride: f64,
}

impl Movement {
    /// Whether it is finite and inside the world.
    pub fn is_possible(&self) -> bool {
        self.time.abs() <= 1e12
            && self.position.to_array().into_iter().all(|part| ranges::COORDINATE.contains(part))
            && self.heading.abs() <= 360.0
            && self.velocity.to_array().into_iter().all(|part| part.abs() <= MAX_SPEED)
            && ranges::UNIT.contains(self.stride)
    }

    /// What posing needs of it.
    pub fn stance(&self) -> Stance {
        Stance {
            position: self.position,
            heading: self.heading,
            speed: self.velocity.truncate().length(),
            stride: self.stride,
        }
    }
}

/// An angle in degrees as one above −180 and up to 180. One that already is stays exact.
pub fn wrap_degrees(angle: f64) -> f64 {
    if angle > -180.0 && angle <= 180.0 { angle } else { 180.0 - (180.0 - angle).rem_euclid(360.0) }
}

/// One player's movement inside a datagram.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Move {
    /// The player.
    pub id: Id,
    /// The low 16 bits of the epoch that it belongs to.
    pub epoch: u16,
    /// To 1 mm, 1 ms, 1 cm/s, 0.09° and a 256th of a stride.
    pub movement: Movement,
}

impl Move {
    /// Appends it, in whole bytes so that one packing serves every viewer. Its time is kept as an age at `sent`.
    pub fn pack(&self, sent: f64, bytes: &mut Vec<u8>) {
        let Movement { time, position, heading, velocity, stride } = self.movement;
        let mut bits = BitWriter::new(bytes);
        bits.varying(self.id);
        bits.varying(self.epoch.into());
        bits.unsigned((((sent - time) * 1000.0).round() as u64).min((1 << AGE_BITS) - 1), AGE_BITS);
        for (vector, unit, width) in [(position, 1000.0, MILLIMETRE_BITS), (velocity, 100.0, 16)] {
            let [x, y, z] = vector.to_array().map(|part| (part * unit).round() as i64);
            bits.signed(x, width);
            bits.signed(y, width);
            // Most players are on the floor.
            bits.unsigned((z != 0).into(), 1);
            if z != 0 {
                bits.signed(z, width);
            }
        }
        bits.signed((heading / 360.0 * 4096.0).round() as i64, 12);
        bits.unsigned((stride * 256.0).round() as u64, 8);
    }

    /// The moves of one datagram. It ends at the first that is cut short or impossible.
    pub fn unpack(sent: f64, bytes: &[u8]) -> impl Iterator<Item = Self> {
        let mut bits = BitReader::new(bytes);
        std::iter::from_fn(move || {
            let (id, epoch) = (bits.varying()?, bits.varying()? as u16);
            let time = sent - bits.unsigned(AGE_BITS)? as f64 / 1000.0;
            let mut vector = |unit: f64, width| {
                let (x, y) = (bits.signed(width)?, bits.signed(width)?);
                let z = if bits.unsigned(1)? == 1 { bits.signed(width)? } else { 0 };
                Some(DVec3::new(x as f64, y as f64, z as f64) / unit)
            };
            let (position, velocity) = (vector(1000.0, MILLIMETRE_BITS)?, vector(100.0, 16)?);
            let heading = wrap_degrees(bits.signed(12)? as f64 * 360.0 / 4096.0);
            let movement = Movement { time, position, heading, velocity, stride: bits.unsigned(8)? as f64 / 256.0 };
            bits.align();
            movement.is_possible().then_some(Self { id, epoch, movement })
        })
    }
}
