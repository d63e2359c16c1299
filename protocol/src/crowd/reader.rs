//! Unpacks a server's movement datagrams, in whatever order they come.

use glam::I64Vec3;
use whipcord_entities::Movement;

use super::course::{Line, heading, share_of_stride};
use super::{
    AGE_BITS, AGE_SECONDS, COURSE_BITS, HEADING_BITS, LOW_BITS, MAX_SLOTS, OFFSET_BITS,
    ORIGIN_BITS, SPEED_BITS, STRIDE_BITS, TAG_TURN_BITS, TAG_WIDTH_BITS, VELOCITY_BITS,
    centimetres,
};
use whipcord_motion::Pace;

use crate::bits::BitReader;
use crate::paces::Paces;

/// The widest tag that is accepted. It limits how much memory a server can make a client use.
const MOST_TAG_BITS: u32 = MAX_SLOTS.ilog2() + TAG_TURN_BITS;
/// Course numbers wrap around, so a remembered line is trusted only for this long.
const TRUSTED_SECONDS: f64 = 2.5;

/// The newest straight-ahead movement that has arrived in full for a slot.
#[derive(Clone, Copy, Debug)]
struct KnownCourse {
    line: Line,
    tag: u16,
    course: u8,
}

/// Decodes crowd datagrams. It remembers each player's course, which the short form refers to.
#[derive(Debug, Default)]
pub struct CrowdReader {
    slots: Vec<Option<KnownCourse>>,
    paces: Paces,
}

fn triple(bits: &mut BitReader, width: u32) -> Option<I64Vec3> {
    Some(I64Vec3::new(
        bits.signed(width)?,
        bits.signed(width)?,
        bits.signed(width)?,
    ))
}

/// Reads the course number and the time, which follow the player's slot or tag in both forms.
fn course_and_time(bits: &mut BitReader, sent: f64) -> Option<(u8, f64)> {
    let (course, is_old) = (bits.unsigned(COURSE_BITS)? as u8, bits.flag()?);
    Some((
        course,
        sent - bits.unsigned(AGE_BITS[usize::from(is_old)])? as f64 * AGE_SECONDS,
    ))
}

/// Returns the number nearest to `expected` whose low bits are `low`.
fn completed(low: i64, expected: i64) -> i64 {
    expected + ((low - expected) << (64 - LOW_BITS) >> (64 - LOW_BITS))
}

/// A movement in the short form.
struct Short {
    slot: usize,
    course: u8,
    time: f64,
    low_bits: [i64; 2],
}

impl Short {
    fn read(bits: &mut BitReader, slot: usize, sent: f64) -> Option<Self> {
        let (course, time) = course_and_time(bits, sent)?;
        Some(Self {
            slot,
            course,
            time,
            low_bits: [bits.unsigned(LOW_BITS)?, bits.unsigned(LOW_BITS)?],
        })
    }

    fn on(&self, known: KnownCourse, pace: Pace) -> Option<(u32, Movement)> {
        (known.course == self.course && (self.time - known.line.time).abs() < TRUSTED_SECONDS).then(
            || {
                let (expected, [x, y]) = (known.line.at(self.time, pace), self.low_bits);
                let near = centimetres(expected.position);
                let position = I64Vec3::new(completed(x, near.x), completed(y, near.y), near.z)
                    .as_dvec3()
                    / 100.0;
                (
                    known.tag.into(),
                    Movement {
                        position,
                        ..expected
                    },
                )
            },
        )
    }
}

impl CrowdReader {
    /// Says how long the strides of the body with this tag are.
    pub fn set_pace(&mut self, tag: u32, pace: Pace) {
        self.paces.set(tag, pace);
    }

    /// Decodes the tags and movements of a [`Datagram::Crowd`](crate::Datagram::Crowd), stopping at
    /// the first truncated one. It skips movements that are out of range, and short forms of a
    /// course that it doesn't know.
    pub fn read(&mut self, sent: f64, bytes: &[u8]) -> Vec<(u32, Movement)> {
        let mut bits = BitReader::new(bytes);
        let width = bits.unsigned(TAG_WIDTH_BITS).map(|width| width as u32);
        let width = width.filter(|width| (TAG_TURN_BITS..=MOST_TAG_BITS).contains(width));
        let Some((width, origin)) = width.zip(triple(&mut bits, ORIGIN_BITS)) else {
            return Vec::new();
        };
        let (mut moves, mut shorts) = (
            Vec::with_capacity(bytes.len() / 3),
            Vec::with_capacity(bytes.len() / 3),
        );
        let mut read_one = |next_slot| {
            if bits.flag()? {
                let slot = if bits.flag()? {
                    next_slot
                } else {
                    bits.unsigned(width - TAG_TURN_BITS)? as usize
                };
                shorts.push(Short::read(&mut bits, slot, sent)?);
                return Some(slot);
            }
            let tag = bits.unsigned(width)? as u16;
            moves.push((tag.into(), self.full(&mut bits, tag, origin, sent)?));
            Some(usize::from(tag >> TAG_TURN_BITS))
        };
        let mut next_slot = 0;
        while let Some(slot) = read_one(next_slot) {
            next_slot = slot + 1;
        }
        // The courses are fetched in a separate loop, so that the cache misses overlap.
        let known: Vec<_> = shorts
            .iter()
            .map(|short| self.slots.get(short.slot).copied().flatten())
            .collect();
        moves.extend(
            shorts
                .iter()
                .zip(known)
                .filter_map(|(short, known)| short.on(known?, self.paces.of(short.slot))),
        );
        moves.retain(|(_, movement)| movement.is_possible());
        moves
    }

    fn full(
        &mut self,
        bits: &mut BitReader,
        tag: u16,
        origin: I64Vec3,
        sent: f64,
    ) -> Option<Movement> {
        let (course, time) = course_and_time(bits, sent)?;
        let (turn, stride) = (
            bits.unsigned(HEADING_BITS)? as u8,
            bits.unsigned(STRIDE_BITS)? as u8,
        );
        let speed = if bits.flag()? {
            Ok(bits.unsigned(SPEED_BITS)? as u8)
        } else {
            Err(triple(bits, VELOCITY_BITS)?)
        };
        let width = OFFSET_BITS[bits.unsigned(2)? as usize];
        let (x, y) = (bits.signed(width)?, bits.signed(width)?);
        let position =
            origin + I64Vec3::new(x, y, if bits.flag()? { bits.signed(width)? } else { 0 });

        let line = speed.map(|speed| Line {
            time,
            position: position.as_ivec3(),
            turn,
            speed,
            stride,
        });
        let slot = usize::from(tag >> TAG_TURN_BITS);
        if slot >= self.slots.len() {
            self.slots.resize(slot + 1, None);
        }
        if self.slots[slot].is_none_or(|known| known.line.time <= time) {
            self.slots[slot] = line.ok().map(|line| KnownCourse { line, tag, course });
        }
        Some(match line {
            Ok(line) => line.at(time, Pace::BUILT_IN),
            Err(velocity) => {
                let [position, velocity] =
                    [position, velocity].map(|vector| vector.as_dvec3() / 100.0);
                Movement {
                    time,
                    position,
                    heading: heading(turn),
                    velocity,
                    stride: share_of_stride(stride),
                }
            }
        })
    }
}
