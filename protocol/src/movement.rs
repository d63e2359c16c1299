//! A player's movement, and how it is packed into datagrams.

use glam::DVec3;
use serde::{Deserialize, Serialize};
use whipcord_motion::Stance;

use crate::bits::{BitReader, BitWriter, Bits};
use crate::ranges;

/// The fastest that a velocity can say, along each axis, in m/s.
pub const MAX_SPEED: f64 = 327.0;
const MILLIMETRE_BITS: u32 = 28;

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
            && self
                .position
                .to_array()
                .into_iter()
                .all(|part| ranges::COORDINATE.contains(part))
            && self.heading.abs() <= 360.0
            && self
                .velocity
                .to_array()
                .into_iter()
                .all(|part| part.abs() <= MAX_SPEED)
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
    if angle > -180.0 && angle <= 180.0 {
        angle
    } else {
        180.0 - (180.0 - angle).rem_euclid(360.0)
    }
}

/// A client's own movement, as it tells the server.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Move {
    /// The low 16 bits of the epoch that it belongs to.
    pub epoch: u16,
    /// To 1 mm, 1 cm/s, 0.09° and a 256th of a stride.
    pub movement: Movement,
}

impl Move {
    /// Everything but its time, which [`Datagram::Move`](crate::Datagram::Move) carries beside it.
    pub fn pack(&self) -> Vec<u8> {
        let Movement {
            position,
            heading,
            velocity,
            stride,
            ..
        } = self.movement;
        let (mut writer, mut head) = (BitWriter::with_capacity(24), Bits::default());
        head.push(self.epoch.into(), 16);
        head.push((heading / 360.0 * 4096.0).round() as i64, 12);
        head.push((stride * 256.0).round() as i64, 8);
        writer.write(head);
        for (vector, unit, width) in [(position, 1000.0, MILLIMETRE_BITS), (velocity, 100.0, 16)] {
            let ([x, y, z], mut bits) = (
                (vector * unit).round().as_i64vec3().to_array(),
                Bits::default(),
            );
            bits.push(x, width);
            bits.push(y, width);
            // Most players are on the floor.
            if bits.flag(z != 0) {
                bits.push(z, width);
            }
            writer.write(bits);
        }
        writer.finish()
    }

    /// `None` if it is cut short or impossible.
    pub fn unpack(time: f64, bytes: &[u8]) -> Option<Self> {
        let mut bits = BitReader::new(bytes);
        let (epoch, heading) = (
            bits.unsigned(16)? as u16,
            wrap_degrees(bits.signed(12)? as f64 * 360.0 / 4096.0),
        );
        let stride = bits.unsigned(8)? as f64 / 256.0;
        let mut vector = |unit: f64, width| {
            let (x, y) = (bits.signed(width)?, bits.signed(width)?);
            let z = if bits.flag()? { bits.signed(width)? } else { 0 };
            Some(DVec3::new(x as f64, y as f64, z as f64) / unit)
        };
        let (position, velocity) = (vector(1000.0, MILLIMETRE_BITS)?, vector(100.0, 16)?);
        Some(Self {
            epoch,
            movement: Movement {
                time,
                position,
                heading,
                velocity,
                stride,
            },
        })
        .filter(|own| own.movement.is_possible())
    }
}
