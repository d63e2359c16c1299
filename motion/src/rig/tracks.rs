//! One clip for one rig, laid out for sampling.

use glam::Vec4;

use super::{LARGEST, Local, MAX_MORPHS, MAX_NODES};

/// The most values that a clip may have: its frames, times the channels that change.
pub const MAX_SAMPLES: usize = 1 << 20;

/// One part of one node's [`Local`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Channel {
    /// An index into a pose, in which the morph targets follow the nodes.
    pub target: u16,
    /// An index into the [`Local`].
    pub part: u8,
    /// Its values are whole multiples of two to this power, which keeps them short on the wire.
    pub precision: i8,
}

/// A clip whose channels all have a value at each of its frames, and go straight between them.
///
/// So a sample takes one search, and reads two rows that lie side by side.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tracks {
    /// The time of each frame. They start at 0 and rise.
    pub times: Vec<f32>,
    /// The channels that never change, with their values.
    pub constants: Vec<(Channel, Vec4)>,
    /// The other channels.
    pub channels: Vec<Channel>,
    /// For each frame, the value of each of those.
    pub values: Vec<Vec4>,
    /// The targets that it animates, which as a layer it takes over. It may hold some at rest.
    pub targets: Vec<u16>,
    /// Whether, as an action, it also holds all other nodes at rest.
    pub is_whole: bool,
}

impl Tracks {
    /// Whether its sizes agree and its numbers are in range.
    pub fn is_valid(&self) -> bool {
        let most = MAX_NODES + MAX_MORPHS;
        let is_channel =
            |channel: &Channel| channel.part < 3 && (-40..=20).contains(&channel.precision);
        let is_small = |value: &Vec4| value.abs().cmple(Vec4::splat(LARGEST)).all();
        self.times.first() == Some(&0.0)
            && self
                .times
                .is_sorted_by(|a, b| a < b && f64::from(*b) <= crate::MAX_CLIP_SECONDS + 0.001)
            && self.values.len() == self.times.len() * self.channels.len()
            && self.values.len().max(self.times.len()) <= MAX_SAMPLES
            && self.channels.len() + self.constants.len() <= 3 * most
            && self.targets.len() <= most
            && self.channels.iter().all(is_channel)
            && self
                .constants
                .iter()
                .all(|(channel, value)| is_channel(channel) && is_small(value))
            && self.values.iter().all(is_small)
    }

    /// Its length in seconds.
    pub fn seconds(&self) -> f64 {
        self.times.last().copied().unwrap_or_default().into()
    }

    /// Writes its channels' values at a time into a pose, and leaves the rest of that as it is.
    pub fn sample(&self, time: f64, pose: &mut [Local]) {
        let time = time as f32;
        let frame = self
            .times
            .partition_point(|&start| start <= time)
            .saturating_sub(1);
        let next = (frame + 1).min(self.times.len() - 1);
        let span = self.times[next] - self.times[frame];
        let share = if span > 0.0 {
            ((time - self.times[frame]) / span).max(0.0)
        } else {
            0.0
        };
        let mut write = |channel: &Channel, value: Vec4| {
            if let Some(local) = pose.get_mut(usize::from(channel.target)) {
                local.0[usize::from(channel.part)] = value;
            }
        };
        self.constants
            .iter()
            .for_each(|(channel, value)| write(channel, *value));
        let row = |frame: usize| &self.values[frame * self.channels.len()..];
        for ((channel, from), to) in self.channels.iter().zip(row(frame)).zip(row(next)) {
            write(channel, *from + (*to - *from) * share);
        }
    }
}
