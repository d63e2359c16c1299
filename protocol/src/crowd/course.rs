//! Detects courses, which are stretches of steady walking or running, and packs each movement once
//! for all its viewers.

use std::sync::LazyLock;

use glam::{DVec2, DVec3, I64Vec3, IVec3};
use whipcord_entities::{Movement, wrap_degrees};
use whipcord_motion::Pace;

use super::{
    AGE_BITS, AGE_SECONDS, COURSE_BITS, HEADING_BITS, LOW_BITS, OFFSET_BITS, SPEED_BITS,
    STRIDE_BITS, VELOCITY_BITS, centimetres,
};
use crate::bits::Bits;

/// A straight-ahead velocity is sent as a speed only, in steps of this many m/s.
const SPEED_STEP: f64 = 0.1;
/// How far a player may stray from a course's first line. Any point of the course is then within 15
/// cm of the line through any other point, which [`LOW_BITS`] can resolve.
const STRAY_CENTIMETRES: f64 = 7.0;
const STRAY_STRIDES: f64 = 1.25 / (1 << STRIDE_BITS) as f64;

pub(super) fn heading(turn: u8) -> f64 {
    wrap_degrees(f64::from(turn) * 360.0 / f64::from(1 << HEADING_BITS))
}

pub(super) fn share_of_stride(steps: u8) -> f64 {
    f64::from(steps) / f64::from(1 << STRIDE_BITS)
}

fn ahead(turn: u8, speed: u8) -> DVec3 {
    static FORWARD: LazyLock<[DVec2; 1 << HEADING_BITS]> = LazyLock::new(|| {
        std::array::from_fn(|turn| DVec2::from_angle(heading(turn as u8).to_radians()).perp())
    });
    (FORWARD[usize::from(turn)] * (f64::from(speed) * SPEED_STEP)).extend(0.0)
}

/// A movement straight ahead, as rounded for the wire.
#[derive(Clone, Copy, Debug)]
pub(super) struct Line {
    pub(super) time: f64,
    /// The position in centimetres.
    pub(super) position: IVec3,
    pub(super) turn: u8,
    pub(super) speed: u8,
    pub(super) stride: u8,
}

impl Line {
    /// Extrapolates the movement to `time`.
    pub(super) fn at(&self, time: f64, pace: Pace) -> Movement {
        let (velocity, seconds) = (ahead(self.turn, self.speed), time - self.time);
        let stride = share_of_stride(self.stride)
            + pace.cadence(f64::from(self.speed) * SPEED_STEP) * seconds;
        let position = self.position.as_dvec3() / 100.0 + velocity * seconds;
        Movement {
            time,
            position,
            heading: heading(self.turn),
            velocity,
            stride: stride - stride.floor(),
        }
    }

    fn passes(&self, later: &Self, pace: Pace) -> bool {
        let expected = self.at(later.time, pace);
        let steps = expected.stride - share_of_stride(later.stride);
        (self.turn, self.speed, self.position.z) == (later.turn, later.speed, later.position.z)
            && (expected.position * 100.0).abs_diff_eq(later.position.as_dvec3(), STRAY_CENTIMETRES)
            && (steps - steps.round()).abs() <= STRAY_STRIDES
    }
}

/// A stretch of steady, straight movement. The server keeps one for each slot, to detect when the
/// player turns or changes speed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Course {
    number: u16,
    tag: u32,
    first: Option<Line>,
}

/// One player's movement, packed in both the full and the short form. Only the full form's position
/// is packed separately for each viewer.
#[derive(Clone, Copy, Debug)]
pub struct PackedMove {
    pub(super) full: Bits,
    pub(super) short: Bits,
    pub(super) tag: u32,
    pub(super) course: u16,
    position: I64Vec3,
}

impl Course {
    /// Packs a movement for the datagrams that are sent at `sent`.
    pub fn pack(&mut self, tag: u32, movement: &Movement, sent: f64) -> PackedMove {
        self.pack_with_pace(tag, movement, sent, Pace::BUILT_IN)
    }

    /// The same as [`pack`](Self::pack), for a body whose strides have another length.
    pub fn pack_with_pace(
        &mut self,
        tag: u32,
        movement: &Movement,
        sent: f64,
        pace: Pace,
    ) -> PackedMove {
        // The time is rounded down, so that this movement never looks newer than a stop that
        // follows it.
        let age =
            (((sent - movement.time) / AGE_SECONDS).ceil() as i64).clamp(0, (1 << AGE_BITS[1]) - 1);
        let time = sent - age as f64 * AGE_SECONDS;
        // The position is shifted to match the rounded time, or the pace would look uneven.
        let shift = (time - movement.time).clamp(-AGE_SECONDS, 0.0);
        let limit = DVec3::splat(crate::ranges::COORDINATE.max);
        let position =
            centimetres((movement.position + movement.velocity * shift).clamp(-limit, limit));
        let turn = (movement.heading / 360.0 * f64::from(1 << HEADING_BITS)).round() as i64 as u8;
        let stride =
            (movement.stride * f64::from(1 << STRIDE_BITS)).round() as u8 % (1 << STRIDE_BITS);
        let speed = (movement.velocity.length() / SPEED_STEP).round() as u8;
        let is_ahead = speed >> SPEED_BITS == 0
            && ahead(turn, speed).distance(movement.velocity) <= SPEED_STEP;

        let line = is_ahead.then_some(Line {
            time,
            position: position.as_ivec3(),
            turn,
            speed,
            stride,
        });
        if self.tag != tag
            || !self
                .first
                .zip(line)
                .is_some_and(|(first, line)| first.passes(&line, pace))
        {
            *self = Self {
                number: self.number.wrapping_add(1),
                tag,
                first: line,
            };
        }

        let mut full = Bits::default();
        full.push(self.number.into(), COURSE_BITS);
        let is_old = full.flag(age >> AGE_BITS[0] != 0);
        full.push(age, AGE_BITS[usize::from(is_old)]);
        let mut short = full;
        short.push(position.x, LOW_BITS);
        short.push(position.y, LOW_BITS);
        full.push(turn.into(), HEADING_BITS);
        full.push(stride.into(), STRIDE_BITS);
        if full.flag(is_ahead) {
            full.push(speed.into(), SPEED_BITS);
        } else {
            centimetres(movement.velocity)
                .to_array()
                .into_iter()
                .for_each(|part| full.push(part, VELOCITY_BITS));
        }
        PackedMove {
            full,
            short,
            tag,
            course: self.number,
            position,
        }
    }
}

impl PackedMove {
    pub(super) fn offset(&self, origin: I64Vec3) -> Bits {
        let (offset, mut bits) = (self.position - origin, Bits::default());
        let needed = 65 - offset.abs().max_element().leading_zeros();
        let class = OFFSET_BITS[..3]
            .iter()
            .filter(|&&width| width < needed)
            .count();
        bits.push(class as i64, 2);
        bits.push(offset.x, OFFSET_BITS[class]);
        bits.push(offset.y, OFFSET_BITS[class]);
        if bits.flag(offset.z != 0) {
            bits.push(offset.z, OFFSET_BITS[class]);
        }
        bits
    }
}
