//! Fills one viewer's datagram, choosing each movement's form.

use glam::{DVec3, I64Vec3};

use super::key::{tick_of, units_of};
use super::{
    FOR_CLEAN, FOR_LOSSY, KeyedMove, OFFSET_BITS, ORIGIN_BITS, Reception, SEQUENCE_BITS, TIME_BITS,
};
use crate::SentCourse;
use crate::bits::{BitWriter, Bits};

/// On a lossy link a key is sent in full this many times, which at 20 Hz covers a quarter of a second.
const FULL_REPEATS: u8 = 5;
/// After that it is sent in full again after this many updates.
const LOSSY_REFRESH: u8 = 20;
/// On a clean link a stop is mentioned this many times, so that a viewer who has lost it finds out.
const STOP_REPEATS: u8 = 3;

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Same,
    Step,
    Full,
}

impl KeyedMove {
    #[inline]
    fn form(&self, sent: SentCourse, reception: Reception) -> Form {
        let is_known = sent.course == self.number;
        match reception {
            Reception::Clean if sent.fulls == 0 => Form::Full,
            Reception::Clean if is_known => Form::Same,
            Reception::Clean
                if self.step.is_some() && sent.course.wrapping_add(1) == self.number =>
            {
                Form::Step
            }
            Reception::Lossy
                if is_known && sent.fulls >= FULL_REPEATS && sent.shorts < LOSSY_REFRESH =>
            {
                Form::Same
            }
            _ => Form::Full,
        }
    }

    /// Whether this is a stop that a viewer should be sent again, though nothing has happened since.
    #[inline]
    pub fn needs_repeating(&self, sent: SentCourse, reception: Reception) -> bool {
        let enough = || match reception {
            Reception::Clean => sent.fulls > 0 && sent.shorts >= STOP_REPEATS - 1,
            Reception::Lossy => sent.fulls >= FULL_REPEATS,
        };
        self.is_still && !(sent.course == self.number && enough())
    }

    /// About how many bits it takes for a viewer, without its slot.
    #[inline]
    pub fn width(&self, sent: SentCourse, reception: Reception) -> u32 {
        match (self.form(sent, reception), &self.step) {
            (Form::Same, _) => self.same[reception as usize].1,
            (Form::Step, Some([head, rest])) => head.width + rest.width,
            _ => self.full[0].width + self.full[1].width + 3 + 2 * OFFSET_BITS[2],
        }
    }
}

/// Fills one datagram for one viewer.
///
/// ```
/// use glam::DVec3;
/// use whipcord_entities::Movement;
/// use whipcord_motion::Pace;
/// use whipcord_protocol::{MoveEncoder, MoveReader, MoveWriter, Reception, SentCourse};
///
/// let movement = Movement { time: 9.98, position: DVec3::new(3.0, 4.0, 0.0), ..Movement::default() };
/// let keyed = MoveEncoder::default().pack(20, &movement, 10.0, Pace::BUILT_IN);
/// let mut writer = MoveWriter::new(DVec3::ZERO, 10.0, 0, Reception::Lossy, 1100);
/// assert!(writer.push(&keyed, &mut SentCourse::default()));
///
/// let mut moves = Vec::new();
/// MoveReader::default().read(&writer.finish(), 10.0, |tag, movement| moves.push((tag, movement.position)));
/// assert_eq!(moves, [(20, movement.position)]);
/// ```
#[derive(Debug)]
pub struct MoveWriter {
    writer: BitWriter,
    origin: I64Vec3,
    has_origin: bool,
    reception: Reception,
    next_slot: u32,
    room: usize,
}

impl MoveWriter {
    /// Starts a datagram of at most `bytes` for a viewer at `origin`. `sequence` counts that viewer's datagrams.
    pub fn new(
        origin: DVec3,
        sent: f64,
        sequence: u16,
        reception: Reception,
        bytes: usize,
    ) -> Self {
        let (mut header, mut writer) = (Bits::default(), BitWriter::with_capacity(bytes));
        header.push(
            if reception == Reception::Clean {
                FOR_CLEAN
            } else {
                FOR_LOSSY
            }
            .into(),
            8,
        );
        header.push(sequence.into(), SEQUENCE_BITS);
        header.push(tick_of(sent), TIME_BITS);
        writer.write(header);
        Self {
            writer,
            origin: units_of(origin),
            has_origin: false,
            reception,
            next_slot: 0,
            room: bytes * 8,
        }
    }

    /// Adds a movement, and returns whether it fitted. They must come by rising slot.
    #[inline]
    pub fn push(&mut self, keyed: &KeyedMove, sent: &mut SentCourse) -> bool {
        let form = keyed.form(*sent, self.reception);
        // The code of the number of slots that are skipped, as in `Bits::small` with an order of 0.
        let distance = keyed.slot - self.next_slot + 1;
        let zeros = distance.ilog2();
        let slot = (
            1 << zeros | (distance - (1 << zeros)) << (zeros + 1),
            2 * zeros + 1,
        );
        let fits = match (form, &keyed.step) {
            (Form::Same, _) => {
                let same = keyed.same[self.reception as usize];
                let fits = self.has_room(slot.1 + same.1);
                if fits {
                    self.writer.write_word(slot.0, slot.1);
                    self.writer.write_word(same.0, same.1);
                }
                fits
            }
            (Form::Step, Some(step)) => self.write(slot, step),
            _ => self.write_full(slot, keyed),
        };
        if fits {
            self.next_slot = keyed.slot + 1;
            let fulls = if sent.course == keyed.number {
                sent.fulls
            } else {
                0
            };
            *sent = match form {
                Form::Same => SentCourse {
                    shorts: sent.shorts.saturating_add(1),
                    ..*sent
                },
                _ => SentCourse {
                    course: keyed.number,
                    fulls: fulls.saturating_add(1),
                    shorts: 0,
                },
            };
        }
        fits
    }

    fn write_full(&mut self, slot: (u32, u32), keyed: &KeyedMove) -> bool {
        let (mut origin, mut place, offset) = (
            Bits::default(),
            Bits::default(),
            keyed.position - self.origin,
        );
        if !self.has_origin {
            self.origin
                .to_array()
                .into_iter()
                .for_each(|part| origin.push(part, ORIGIN_BITS));
        }
        let needed = 65 - offset.abs().max_element().leading_zeros();
        let class = OFFSET_BITS[..3]
            .iter()
            .filter(|width| **width < needed)
            .count();
        place.push(class as i64, 2);
        place.push(offset.x, OFFSET_BITS[class]);
        place.push(offset.y, OFFSET_BITS[class]);
        if place.flag(offset.z != 0) {
            place.push(offset.z, OFFSET_BITS[class]);
        }
        let fits = self.write(slot, &[keyed.full[0], keyed.full[1], origin, place]);
        self.has_origin |= fits;
        fits
    }

    #[inline]
    fn has_room(&self, width: u32) -> bool {
        self.writer.width() + width as usize <= self.room
    }

    fn write(&mut self, slot: (u32, u32), parts: &[Bits]) -> bool {
        let fits = self.has_room(slot.1 + parts.iter().map(|part| part.width).sum::<u32>());
        if fits {
            self.writer.write_word(slot.0, slot.1);
            parts.iter().for_each(|part| self.writer.write(*part));
        }
        fits
    }

    /// Returns the datagram.
    pub fn finish(self) -> Vec<u8> {
        self.writer.finish()
    }
}
