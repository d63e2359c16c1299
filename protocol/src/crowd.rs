//! Other players' movements, as the server packs them into a datagram: about nine bytes each.
//!
//! Nothing depends on an earlier datagram, so a lost one costs only itself. Positions are measured from an origin in
//! the datagram, the viewer's own place, which makes those of near players short.

use std::sync::LazyLock;

use glam::{DVec2, DVec3, I64Vec3};

use crate::bits::{BitReader, BitWriter, Bits};
use crate::{Datagram, Movement, encode, wrap_degrees};

/// The low bits of a [`Placement::tag`](crate::Placement::tag), which change with each epoch and each new holder of the
/// slot above them.
pub const TAG_TURN_BITS: u32 = 2;
/// What a [`Datagram::Crowd`] takes besides its packed bytes.
const ENVELOPE_BYTES: usize = 16;
const ORIGIN_BITS: u32 = 25;
const TAG_WIDTH_BITS: u32 = 5;
/// For an offset in centimetres of up to 20 m, 81 m, 327 m, and any.
const OFFSET_BITS: [u32; 4] = [12, 14, 16, 26];
const AGE_SECONDS: f64 = 0.004;
/// For an age of up to a quarter of a second, and up to two.
const AGE_BITS: [u32; 2] = [6, 9];
const HEADING_BITS: u32 = 8;
const STRIDE_BITS: u32 = 5;
/// A walk or a run straight ahead is only its speed, in these steps.
const SPEED_STEP: f64 = 0.1;
const SPEED_BITS: u32 = 6;
const VELOCITY_BITS: u32 = 16;

fn centimetres(position: DVec3) -> I64Vec3 {
    (position * 100.0).round().as_i64vec3()
}

fn heading(steps: i64) -> f64 {
    wrap_degrees(steps as f64 * 360.0 / f64::from(1 << HEADING_BITS))
}

fn ahead(heading_steps: i64, speed_steps: i64) -> DVec3 {
    static FORWARD: LazyLock<[DVec2; 1 << HEADING_BITS]> =
        LazyLock::new(|| std::array::from_fn(|steps| DVec2::from_angle(heading(steps as i64).to_radians()).perp()));
    (FORWARD[heading_steps.rem_euclid(1 << HEADING_BITS) as usize] * (speed_steps as f64 * SPEED_STEP)).extend(0.0)
}

/// One player's movement, packed once for everyone who gets it in one send. Only its offset is left to each viewer.
#[derive(Clone, Copy, Debug)]
pub struct PackedMove {
    bits: Bits,
    position: I64Vec3,
}

impl PackedMove {
    /// For a datagram sent at `sent`, whose tags all have `tag_width` bits.
    pub fn new(tag: u32, tag_width: u32, movement: &Movement, sent: f64) -> Self {
        let mut bits = Bits::default();
        bits.push(tag.into(), tag_width);
        // Rounded toward the past, so that it never overtakes the rest that follows it.
        let age = (((sent - movement.time) / AGE_SECONDS).ceil() as i64).clamp(0, (1 << AGE_BITS[1]) - 1);
        let is_old = bits.flag(age >> AGE_BITS[0] != 0);
        bits.push(age, AGE_BITS[usize::from(is_old)]);
        let turn = (movement.heading / 360.0 * f64::from(1 << HEADING_BITS)).round() as i64;
        bits.push(turn, HEADING_BITS);
        bits.push((movement.stride * f64::from(1 << STRIDE_BITS)).round() as i64, STRIDE_BITS);
        let speed = (movement.velocity.length() / SPEED_STEP).round() as i64;
        if bits.flag(speed >> SPEED_BITS == 0 && ahead(turn, speed).distance(movement.velocity) <= SPEED_STEP) {
            bits.push(speed, SPEED_BITS);
        } else {
            centimetres(movement.velocity).to_array().into_iter().for_each(|part| bits.push(part, VELOCITY_BITS));
        }
        // The position goes with the rounded time, or the rounding would show as an uneven pace.
        let shift = (sent - age as f64 * AGE_SECONDS - movement.time).clamp(-AGE_SECONDS, 0.0);
        let limit = DVec3::splat(crate::ranges::COORDINATE.max);
        Self { bits, position: centimetres((movement.position + movement.velocity * shift).clamp(-limit, limit)) }
    }

    fn offset(&self, origin: I64Vec3) -> Bits {
        let (offset, mut bits) = (self.position - origin, Bits::default());
        let needed = 65 - offset.abs().max_element().leading_zeros();
        let class = OFFSET_BITS[..3].iter().filter(|&&width| width < needed).count();
        bits.push(class as i64, 2);
        bits.push(offset.x, OFFSET_BITS[class]);
        bits.push(offset.y, OFFSET_BITS[class]);
        if bits.flag(offset.z != 0) {
            bits.push(offset.z, OFFSET_BITS[class]);
        }
        bits
    }
}

/// Fills one datagram for one viewer.
#[derive(Debug)]
pub struct CrowdWriter {
    writer: BitWriter,
    origin: I64Vec3,
    room: usize,
}

impl CrowdWriter {
    /// For a viewer at `origin`, and a datagram of at most `bytes`.
    pub fn new(origin: DVec3, tag_width: u32, bytes: usize) -> Self {
        let (origin, mut header, mut writer) = (centimetres(origin), Bits::default(), BitWriter::with_capacity(bytes));
        header.push(tag_width.into(), TAG_WIDTH_BITS);
        origin.to_array().into_iter().for_each(|part| header.push(part, ORIGIN_BITS));
        writer.write(header);
        Self { writer, origin, room: bytes.saturating_sub(ENVELOPE_BYTES) * 8 }
    }

    /// Adds a movement, and says whether there was room.
    pub fn push(&mut self, packed: &PackedMove) -> bool {
        let offset = packed.offset(self.origin);
        let fits = self.writer.width() + (packed.bits.width + offset.width) as usize <= self.room;
        if fits {
            self.writer.write(packed.bits);
            self.writer.write(offset);
        }
        fits
    }

    /// The datagram.
    pub fn finish(self, sent: f64) -> Vec<u8> {
        encode(&Datagram::Crowd(sent, self.writer.finish()))
    }
}

/// The tags and movements of a [`Datagram::Crowd`]. It ends at the first that is cut short or impossible.
pub fn unpack_crowd(sent: f64, bytes: &[u8]) -> impl Iterator<Item = (u32, Movement)> {
    let mut bits = BitReader::new(bytes);
    let triple =
        |bits: &mut BitReader, width| Some(I64Vec3::new(bits.signed(width)?, bits.signed(width)?, bits.signed(width)?));
    let header = bits.unsigned(TAG_WIDTH_BITS).filter(|&width| width > 0).zip(triple(&mut bits, ORIGIN_BITS));
    std::iter::from_fn(move || {
        let (tag_width, origin) = header?;
        let (tag, is_old) = (bits.unsigned(tag_width as u32)?, bits.flag()?);
        let time = sent - bits.unsigned(AGE_BITS[usize::from(is_old)])? as f64 * AGE_SECONDS;
        let turn = bits.signed(HEADING_BITS)?;
        let stride = bits.unsigned(STRIDE_BITS)? as f64 / f64::from(1 << STRIDE_BITS);
        let velocity = match bits.flag()? {
            true => ahead(turn, bits.unsigned(SPEED_BITS)?),
            false => triple(&mut bits, VELOCITY_BITS)?.as_dvec3() / 100.0,
        };
        let width = OFFSET_BITS[bits.unsigned(2)? as usize];
        let offset =
            I64Vec3::new(bits.signed(width)?, bits.signed(width)?, if bits.flag()? { bits.signed(width)? } else { 0 });
        let movement =
            Movement { time, position: (origin + offset).as_dvec3() / 100.0, heading: heading(turn), velocity, stride };
        movement.is_possible().then_some((tag as u32, movement))
    })
}
