//! Unpacks a server's movement datagrams, and notices what has gone missing.

use glam::IVec3;
use whipcord_entities::Movement;
use whipcord_motion::Pace;

use super::key::Key;
use super::{
    CLEAN_NUMBER_BITS, FOR_CLEAN, MOST_AGE, NUMBER_BITS, OFFSET_BITS, ORIGIN_BITS, Reception,
    SEQUENCE_BITS, STRIDE_BITS, TIME_BITS, TURN_BITS, order,
};
use crate::TAG_TURN_BITS;
use crate::bits::BitReader;
use crate::crowd::MAX_SLOTS;
use crate::paces::Paces;

const NUMBERS: u8 = 1 << NUMBER_BITS;
/// A link counts as clean once it has lost nothing for this long.
const CLEAN_SECONDS: f64 = 10.0;
/// With a longer round trip, a lost key would take over a quarter of a second to replace.
const LONGEST_CLEAN_ROUND_TRIP: f64 = 0.12;
/// The least time between two reports of a loss, and between two of a clean link.
const LOSSY_REPORT_SECONDS: f64 = 0.04;
const CLEAN_REPORT_SECONDS: f64 = 1.0;

#[derive(Clone, Copy, Debug)]
struct Known {
    key: Key,
    tag: u16,
    number: u8,
}

/// Decodes the datagrams of a [`MoveWriter`](super::MoveWriter). It remembers each mover's key.
#[derive(Debug, Default)]
pub struct MoveReader {
    slots: Vec<Option<Known>>,
    paces: Paces,
    sequence: Option<u16>,
    lost_at: Option<f64>,
    /// What the server last took the link for.
    assumed: Reception,
    lacks_a_key: bool,
    reported_at: Option<f64>,
}

fn triple(bits: &mut BitReader, orders: [u32; 3]) -> Option<IVec3> {
    let mut part = |index: usize| {
        i32::try_from(bits.small_signed(orders[index])?)
            .ok()
            .filter(|part| part.unsigned_abs() < 1 << 16)
    };
    Some(IVec3::new(part(0)?, part(1)?, part(2)?))
}

fn read_position(bits: &mut BitReader, origin: &mut Option<IVec3>) -> Option<IVec3> {
    if origin.is_none() {
        let mut part = || Some(bits.signed(ORIGIN_BITS)? as i32);
        *origin = Some(IVec3::new(part()?, part()?, part()?));
    }
    let width = OFFSET_BITS[bits.unsigned(2)? as usize];
    let (x, y) = (bits.signed(width)?, bits.signed(width)?);
    let z = if bits.flag()? { bits.signed(width)? } else { 0 };
    Some((*origin)? + IVec3::new(x as i32, y as i32, z as i32))
}

/// What the entries of one datagram share.
struct Datagram<'a> {
    bits: BitReader<'a>,
    sent: i64,
    origin: Option<IVec3>,
    /// The width of a key's number, except in the full form.
    number_width: u32,
}

impl Datagram<'_> {
    fn news(&mut self) -> Option<i64> {
        Some(self.sent - 2 * self.bits.small(order::NEWS_AGE)?)
    }

    /// Reads an entry after its slot. It gives the mover's key, unless that rests on a missing one, and the tick at which it held.
    fn entry(
        &mut self,
        slot: usize,
        last: Option<Known>,
        pace: Pace,
    ) -> Option<(Option<Known>, i64)> {
        let is_new = self.bits.flag()?;
        let is_full = is_new && self.bits.flag()?;
        let width = if is_full {
            NUMBER_BITS
        } else {
            self.number_width
        };
        let number = self.bits.unsigned(width)? as u8;
        let is_numbered = |own: u8| own % (1 << width) == number;
        if !is_new {
            return Some((last.filter(|last| is_numbered(last.number)), self.news()?));
        }
        let tick = self.sent - self.bits.small(order::KEY_AGE)?;
        let news = if self.bits.flag()? {
            self.news()?
        } else {
            tick
        };
        let bits = &mut self.bits;
        let mut key = Key {
            tick,
            ..Key::default()
        };
        if is_full {
            key.stride = bits.unsigned(STRIDE_BITS)? as u8;
            let tag = (slot << TAG_TURN_BITS) as u16 | bits.unsigned(TAG_TURN_BITS)? as u16;
            key.turn = bits.unsigned(TURN_BITS)? as u8;
            key.velocity = triple(bits, order::VELOCITY)?;
            key.position = read_position(bits, &mut self.origin)?;
            return Some((Some(Known { key, tag, number }), news));
        }
        let turning = bits.small_signed(order::TURNING)? as u8;
        let (acceleration, drift) = (
            triple(bits, order::ACCELERATION)?,
            triple(bits, order::DRIFT)?,
        );
        let stride = if bits.flag()? {
            Some(bits.unsigned(STRIDE_BITS)? as u8)
        } else {
            None
        };
        let follows = |last: &Known| {
            is_numbered(last.number + 1) && (0..=MOST_AGE).contains(&(tick - last.key.tick))
        };
        let known = last.filter(follows).map(|last| {
            (key.turn, key.velocity) = (
                last.key.turn.wrapping_add(turning),
                last.key.velocity + acceleration,
            );
            key.position = last.key.position_at(&key) + drift;
            key.stride = stride.unwrap_or_else(|| last.key.stride_at(tick, pace));
            Known {
                key,
                number: (last.number + 1) % NUMBERS,
                ..last
            }
        });
        Some((known, news))
    }
}

impl MoveReader {
    /// Says how long the strides of the body with this tag are.
    pub fn set_pace(&mut self, tag: u32, pace: Pace) {
        self.paces.set(tag, pace);
    }

    /// Gives `visit` each movement of a datagram that arrived at `now`, with its tag. It stops at the first that is cut short.
    pub fn read(&mut self, datagram: &[u8], now: f64, mut visit: impl FnMut(u32, Movement)) {
        let Some((mut datagram, is_newest)) = self.open(datagram, now) else {
            return;
        };
        let mut next_slot = 0;
        while let Some(slot) = datagram
            .bits
            .small(order::SLOT)
            .map(|skipped| next_slot + skipped as usize)
            && slot < MAX_SLOTS as usize
            && let pace = self.paces.of(slot)
            && let Some((known, news)) = datagram.entry(
                slot,
                self.slots
                    .get(slot)
                    .copied()
                    .flatten()
                    .filter(|_| is_newest),
                pace,
            )
        {
            next_slot = slot + 1;
            let Some(known) = known.filter(|known| known.key.is_in_range()) else {
                self.lacks_a_key |= is_newest;
                continue;
            };
            if is_newest {
                self.slots.resize(self.slots.len().max(next_slot), None);
                self.slots[slot] = Some(known);
            }
            visit(
                known.tag.into(),
                known.key.at(news.max(known.key.tick), pace),
            );
        }
    }

    /// Only notes that a datagram has arrived, for a client that shows nobody.
    pub fn skip(&mut self, datagram: &[u8], now: f64) {
        self.open(datagram, now);
    }

    /// Reads the header, and says whether no later datagram has come before this one.
    fn open<'a>(&mut self, datagram: &'a [u8], now: f64) -> Option<(Datagram<'a>, bool)> {
        let mut bits = BitReader::new(datagram);
        let is_clean = bits.unsigned(8)? == i64::from(FOR_CLEAN);
        let (sequence, sent) = (
            bits.unsigned(SEQUENCE_BITS)? as u16,
            bits.unsigned(TIME_BITS)?,
        );
        let advance = self
            .sequence
            .map_or(1, |last| sequence.wrapping_sub(last) as i16);
        if advance == 0 {
            return None;
        }
        if advance > 1 {
            self.lost_at = Some(now);
        }
        // So many keys may have passed that their numbers have come round again.
        let number_width = if is_clean {
            CLEAN_NUMBER_BITS
        } else {
            NUMBER_BITS
        };
        if advance > 1 << number_width {
            self.slots.clear();
            self.lacks_a_key = true;
        }
        if advance > 0 {
            self.sequence = Some(sequence);
            self.assumed = if is_clean {
                Reception::Clean
            } else {
                Reception::Lossy
            };
        }
        Some((
            Datagram {
                bits,
                sent,
                origin: None,
                number_width,
            },
            advance > 0,
        ))
    }

    /// What to tell the server after a datagram, if anything. It says so again until the datagrams show that the server knows.
    pub fn report(&mut self, now: f64, round_trip: f64) -> Option<Reception> {
        if self.lacks_a_key {
            self.lost_at = Some(now);
        }
        let is_clean = round_trip <= LONGEST_CLEAN_ROUND_TRIP
            && self.lost_at.is_none_or(|at| now - at > CLEAN_SECONDS);
        let (found, pause) = match is_clean {
            true => (Reception::Clean, CLEAN_REPORT_SECONDS),
            false => (Reception::Lossy, LOSSY_REPORT_SECONDS),
        };
        let is_due = (found != self.assumed || self.lacks_a_key)
            && self.reported_at.is_none_or(|at| now - at >= pause);
        is_due.then(|| {
            (self.reported_at, self.lacks_a_key) = (Some(now), false);
            found
        })
    }
}
