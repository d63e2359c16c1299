//! A clip's tracks, packed without loss.
//!
//! Each value is a whole number of its channel's steps. It is predicted from the frames before, and
//! what is left over is written in a Rice code. Smooth motion leaves a few bits for each number.

use std::sync::Arc;

use glam::Vec4;
use prost::Message;
use whipcord_motion::rig::{self, Channel, Local, MAX_MORPHS, MAX_NODES, MAX_SAMPLES};

use super::tagged::{Result, Tagged, narrow};
use crate::WireError;
use crate::bits::{BitReader, BitWriter, Bits};

/// No value is more steps than this from 0, in bits with the sign.
const VALUE_BITS: u32 = 26;
/// A quotient this large is followed by the whole number instead.
const ESCAPE: i64 = 12;
/// The Rice parameter that stands for a run of numbers that never changes.
const UNCHANGING: i64 = 31;
const MOST_CHANNELS: usize = 3 * (MAX_NODES + MAX_MORPHS);

#[derive(Clone, PartialEq, Message)]
pub(super) struct Tracks {
    #[prost(float, repeated, tag = "1")]
    times: Vec<f32>,
    #[prost(uint32, tag = "2")]
    constants: u32,
    #[prost(uint32, tag = "3")]
    channels: u32,
    /// Each constant and then each channel: its target, part and precision, and a run for each axis.
    #[prost(bytes = "vec", tag = "4")]
    packed: Vec<u8>,
    #[prost(uint32, repeated, tag = "5")]
    targets: Vec<u32>,
    #[prost(bool, tag = "6")]
    is_whole: bool,
}

fn axes(channel: &Channel) -> usize {
    if usize::from(channel.part) == Local::ROTATION {
        4
    } else {
        3
    }
}

fn step(channel: &Channel) -> f64 {
    2f64.powi(channel.precision.into())
}

/// The next number of a run: the last one again or, with `slopes`, on the line through the last two.
fn predict(run: &[i64], times: &[f32], slopes: bool) -> i64 {
    match (run, &times[run.len().saturating_sub(2)..]) {
        ([.., before, last], [a, b, c, ..]) if slopes => {
            let ratio = (f64::from(c - b) / f64::from(b - a)).clamp(0.0, 2.0);
            last + ((last - before) as f64 * ratio).round() as i64
        }
        _ => run.last().copied().unwrap_or(0),
    }
}

fn zigzag(number: i64) -> i64 {
    (number << 1) ^ (number >> 63)
}

fn rice(number: i64, parameter: u32) -> Bits {
    let (mut bits, quotient) = (Bits::default(), (number >> parameter).min(ESCAPE));
    bits.push(-1, quotient as u32);
    if quotient == ESCAPE {
        bits.push(number, VALUE_BITS + 3);
    } else {
        bits.flag(false);
        bits.push(number, parameter);
    }
    bits
}

fn read_rice(bits: &mut BitReader, parameter: u32) -> Option<i64> {
    let mut quotient = 0;
    while quotient < ESCAPE && bits.flag()? {
        quotient += 1;
    }
    let number = if quotient == ESCAPE {
        bits.unsigned(VALUE_BITS + 3)?
    } else {
        quotient << parameter | bits.unsigned(parameter)?
    };
    Some((number >> 1) ^ -(number & 1))
}

fn write_run(run: &[i64], times: &[f32], out: &mut BitWriter) {
    let mut head = Bits::default();
    let width = 64 - zigzag(run[0]).leading_zeros();
    head.push(width.into(), 5);
    head.push(zigzag(run[0]), width);
    if run.len() == 1 {
        return out.write(head);
    }
    if run.iter().all(|number| *number == run[0]) {
        head.push(UNCHANGING, 5);
        return out.write(head);
    }
    let errors = [false, true].map(|slopes| {
        Vec::from_iter(
            (1..run.len()).map(|index| zigzag(run[index] - predict(&run[..index], times, slopes))),
        )
    });
    let size = |&(way, parameter): &(usize, u32)| {
        errors[way]
            .iter()
            .map(|&error| rice(error, parameter).width)
            .sum::<u32>()
    };
    let choices = (0..2).flat_map(|way| (0..VALUE_BITS).map(move |parameter| (way, parameter)));
    let (way, parameter) = choices.min_by_key(size).unwrap_or_default();
    head.push(parameter.into(), 5);
    head.flag(way == 1);
    out.write(head);
    errors[way]
        .iter()
        .for_each(|&error| out.write(rice(error, parameter)));
}

fn read_run(bits: &mut BitReader, times: &[f32]) -> Option<Vec<i64>> {
    let width = bits.unsigned(5)? as u32;
    let first = bits.unsigned(width)?;
    let mut run = vec![(first >> 1) ^ -(first & 1)];
    let parameter = if times.len() == 1 {
        UNCHANGING
    } else {
        bits.unsigned(5)?
    };
    if parameter == UNCHANGING {
        return Some(vec![run[0]; times.len()]);
    }
    let slopes = bits.flag()?;
    while run.len() < times.len() {
        let number = predict(&run, times, slopes) + read_rice(bits, parameter as u32)?;
        run.push(Some(number).filter(|number| number.abs() < 1 << VALUE_BITS)?);
    }
    Some(run)
}

fn write_channel(
    channel: &Channel,
    values: impl Iterator<Item = Vec4> + Clone,
    times: &[f32],
    out: &mut BitWriter,
) {
    let mut head = Bits::default();
    head.push(channel.target.into(), 11);
    head.push(channel.part.into(), 2);
    head.push(channel.precision.into(), 7);
    out.write(head);
    for axis in 0..axes(channel) {
        let run: Vec<i64> = values
            .clone()
            .map(|value| (f64::from(value[axis]) / step(channel)).round() as i64)
            .collect();
        write_run(&run, times, out);
    }
}

fn read_channel(bits: &mut BitReader, times: &[f32]) -> Option<(Channel, Vec<Vec4>)> {
    let channel = Channel {
        target: bits.unsigned(11)? as u16,
        part: bits.unsigned(2)? as u8,
        precision: bits.signed(7)? as i8,
    };
    let mut values = vec![Vec4::ZERO; times.len()];
    for axis in 0..axes(&channel) {
        for (value, number) in values.iter_mut().zip(read_run(bits, times)?) {
            value[axis] = (number as f64 * step(&channel)) as f32;
        }
    }
    Some((channel, values))
}

impl Tagged for Arc<rig::Tracks> {
    type Wire = Tracks;

    fn to_wire(&self) -> Tracks {
        let mut out = BitWriter::default();
        for (channel, value) in &self.constants {
            write_channel(channel, [*value].into_iter(), &[0.0], &mut out);
        }
        for (index, channel) in self.channels.iter().enumerate() {
            write_channel(
                channel,
                self.values[index..]
                    .iter()
                    .step_by(self.channels.len())
                    .copied(),
                &self.times,
                &mut out,
            );
        }
        Tracks {
            times: self.times.clone(),
            constants: self.constants.len() as u32,
            channels: self.channels.len() as u32,
            packed: out.finish(),
            targets: self.targets.iter().map(|&target| target.into()).collect(),
            is_whole: self.is_whole,
        }
    }

    fn from_wire(wire: Tracks) -> Result<Self> {
        let (frames, count) = (wire.times.len(), wire.channels as usize);
        let malformed = || WireError::Malformed("a clip's tracks are damaged".into());
        // A channel that never changes takes a few bits, however many frames there are.
        if frames == 0
            || count.max(wire.constants as usize) > MOST_CHANNELS
            || frames.saturating_mul(count) > MAX_SAMPLES
        {
            return Err(malformed());
        }
        let (mut bits, mut tracks) = (BitReader::new(&wire.packed), rig::Tracks::default());
        for _ in 0..wire.constants {
            let (channel, values) = read_channel(&mut bits, &[0.0]).ok_or_else(malformed)?;
            tracks.constants.push((channel, values[0]));
        }
        tracks.values = vec![Vec4::ZERO; frames * count];
        for index in 0..count {
            let (channel, values) = read_channel(&mut bits, &wire.times).ok_or_else(malformed)?;
            tracks.channels.push(channel);
            tracks.values[index..]
                .iter_mut()
                .step_by(count)
                .zip(values)
                .for_each(|(slot, value)| *slot = value);
        }
        tracks.targets = wire
            .targets
            .into_iter()
            .map(narrow)
            .collect::<Result<_>>()?;
        (tracks.times, tracks.is_whole) = (wire.times, wire.is_whole);
        Ok(Arc::new(tracks))
    }
}
