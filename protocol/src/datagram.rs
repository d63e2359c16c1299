//! The datagrams that are MessagePack. One that can't be read is dropped.

use glam::DVec3;
use serde::{Deserialize, Serialize};
use whipcord_entities::{Movement, wrap_degrees};

use crate::bits::{BitReader, BitWriter, Bits};

/// The largest datagram that is sent. It fits the smallest QUIC packet.
pub const MAX_DATAGRAM: usize = 1100;
const MILLIMETRE_BITS: u32 = 28;

/// An unreliable message, in either direction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Datagram {
    /// A client's request for the server's time, with a number that the answer repeats.
    #[serde(rename = "i")]
    Ping(u16),
    /// The answer to a ping: its number, and the server's time when it arrived.
    #[serde(rename = "o")]
    Pong(u16, f64),
    /// A client's own [`Move`](crate::Move), packed, with its time on the server's clock. In
    /// version 2 the bytes of a [`Route`](crate::Route) may follow the datagram.
    #[serde(rename = "m")]
    Move(f64, #[serde(with = "serde_bytes")] Vec<u8>),
    /// The server's time of sending, and other players' movements for a
    /// [`CrowdReader`](crate::CrowdReader). Only version 1 has it.
    #[serde(rename = "c")]
    Crowd(f64, #[serde(with = "serde_bytes")] Vec<u8>),
}

/// A client's own movement, as it is sent to the server.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Move {
    /// The low 16 bits of the epoch that it belongs to.
    pub epoch: u16,
    /// The movement. Packing rounds it to 1 mm, 1 cm/s, 0.09° and 1/256 of a stride.
    pub movement: Movement,
}

impl Move {
    /// Packs everything but the time, which [`Datagram::Move`](crate::Datagram::Move) carries
    /// separately.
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

    /// Unpacks a movement. Returns `None` if the bytes are truncated or the movement is out of
    /// range.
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
