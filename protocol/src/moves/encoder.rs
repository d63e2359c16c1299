//! Decides when a mover needs a new key, and packs its movement once for all its viewers.

use glam::{I64Vec3, IVec3};
use whipcord_entities::Movement;
use whipcord_motion::Pace;

use super::key::{Key, tick_of};
use super::{CLEAN_NUMBER_BITS, MOST_AGE, NUMBER_BITS, STRIDE_BITS, TURN_BITS, order};
use crate::TAG_TURN_BITS;
use crate::bits::Bits;

/// How far a prediction may be from the truth, in metres, in cm/s and in strides.
const MOST_DRIFT: f64 = 0.01;
const MOST_SPEED_ERROR: i32 = 3;
const MOST_STRIDE_ERROR: f64 = 1.25 / (1 << STRIDE_BITS) as f64;
/// A larger difference is no shorter than a whole key.
const MOST_STEP: i32 = 127;

/// One mover's last key. The server keeps one for each slot.
#[derive(Clone, Copy, Debug, Default)]
pub struct MoveEncoder {
    last: Option<(u32, Key)>,
    number: u16,
    /// The key as its difference from the one before, if it has that form.
    step: Option<Bits>,
}

/// One movement, in each of its three forms.
// Most viewers read only the first fields, so those are kept together.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct KeyedMove {
    pub(super) slot: u32,
    pub(super) number: u16,
    pub(super) is_still: bool,
    /// For a lossy link and for a clean one, each as a value and its width.
    pub(super) same: [(u32, u32); 2],
    /// The next two forms are each in two parts, because they may be too wide for one.
    pub(super) step: Option<[Bits; 2]>,
    pub(super) full: [Bits; 2],
    pub(super) position: I64Vec3,
}

fn triple(bits: &mut Bits, values: IVec3, orders: [u32; 3]) {
    for (value, order) in values.to_array().into_iter().zip(orders) {
        bits.small_signed(value.into(), order);
    }
}

fn is_predicted(last: &Key, new: &Key, movement: &Movement, pace: Pace) -> bool {
    let (expected, truth) = (last.at(new.tick, pace), new.at(new.tick, pace));
    let ahead =
        expected.velocity * (movement.time - expected.time).clamp(0.0, super::key::TICK_SECONDS);
    let steps = expected.stride - truth.stride;
    (last.turn, last.is_still()) == (new.turn, new.is_still())
        && (last.velocity - new.velocity).abs().max_element() <= MOST_SPEED_ERROR
        && (expected.position + ahead).distance(movement.position) <= MOST_DRIFT
        && (steps - steps.round()).abs() <= MOST_STRIDE_ERROR
}

/// It may change the new key's stride to the predicted one.
fn step(last: &Key, new: &mut Key, pace: Pace) -> Option<Bits> {
    let (acceleration, drift) = (
        new.velocity - last.velocity,
        new.position - last.position_at(new),
    );
    (acceleration.abs().max(drift.abs()).max_element() <= MOST_STEP).then(|| {
        let mut bits = Bits::default();
        bits.small_signed(
            (new.turn.wrapping_sub(last.turn) as i8).into(),
            order::TURNING,
        );
        triple(&mut bits, acceleration, order::ACCELERATION);
        triple(&mut bits, drift, order::DRIFT);
        let predicted = last.stride_at(new.tick, pace);
        if bits.flag(predicted.wrapping_sub(new.stride).wrapping_add(1) % (1 << STRIDE_BITS) > 2) {
            bits.push(new.stride.into(), STRIDE_BITS);
        } else {
            new.stride = predicted;
        }
        bits
    })
}

impl MoveEncoder {
    /// Packs a movement for the datagrams that are sent at `sent`.
    pub fn pack(&mut self, tag: u32, movement: &Movement, sent: f64, pace: Pace) -> KeyedMove {
        let now = tick_of(sent);
        let mut new = Key::of(
            movement,
            tick_of(movement.time).clamp(now - MOST_AGE, now),
            pace,
        );
        let usable = |(last_tag, last): &(u32, Key)| {
            *last_tag == tag && (now - MOST_AGE..=new.tick).contains(&last.tick)
        };
        let key = match self.last.filter(usable) {
            Some((_, last)) if is_predicted(&last, &new, movement, pace) => last,
            last => {
                let step = last.and_then(|(_, last)| step(&last, &mut new, pace));
                *self = Self {
                    last: Some((tag, new)),
                    number: self.number.wrapping_add(1),
                    step,
                };
                new
            }
        };

        // The news is that the key still held this long ago. Its age is in pairs of ticks, rounded up.
        let mut news = Bits::default();
        news.small((now - new.tick + 1) / 2, order::NEWS_AGE);
        let begin = |form: &[bool], number_width: u32| {
            let mut bits = Bits::default();
            form.iter().for_each(|flag| _ = bits.flag(*flag));
            bits.push(self.number.into(), number_width);
            bits
        };
        let same = [NUMBER_BITS, CLEAN_NUMBER_BITS].map(|width| {
            let mut bits = begin(&[false], width);
            bits.append(news);
            bits.word()
        });
        let [step_head, mut full_head] =
            [(false, CLEAN_NUMBER_BITS), (true, NUMBER_BITS)].map(|(is_full, width)| {
                let mut bits = begin(&[true, is_full], width);
                bits.small(now - key.tick, order::KEY_AGE);
                if bits.flag(new.tick > key.tick) {
                    bits.append(news);
                }
                bits
            });
        full_head.push(key.stride.into(), STRIDE_BITS);
        full_head.push(tag.into(), TAG_TURN_BITS);
        full_head.push(key.turn.into(), TURN_BITS);
        let mut velocity = Bits::default();
        triple(&mut velocity, key.velocity, order::VELOCITY);
        KeyedMove {
            slot: tag >> TAG_TURN_BITS,
            number: self.number,
            is_still: key.is_still(),
            same,
            step: self.step.map(|step| [step_head, step]),
            full: [full_head, velocity],
            position: key.position.as_i64vec3(),
        }
    }
}
