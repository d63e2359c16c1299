//! Finds the stride in a walk or a run, so that clips from different sources step together.

use std::f64::consts::TAU;

use glam::DVec2;

use crate::clip::Channel;
use crate::{Clip, Skeleton, Transform, turn_from_degrees};

pub(crate) const SAMPLES: u32 = 128;
/// The most strides that one clip is searched for.
const MOST_STRIDES: u32 = 16;
/// If the knees move apart by less than this many metres, the clip has no steps in it.
const LEAST_SWING: f64 = 0.01;

/// One stride of a clip. At phase 0, the right knee is passing the left on its way forward.
#[derive(Clone, Debug)]
pub(crate) struct Stride {
    pub(crate) clip: Clip,
    seconds: f64,
    /// The phase of the stride at which the clip starts.
    start: f64,
}

impl Stride {
    /// Wraps a clip that is known to be exactly one stride, starting at phase 0.
    pub(crate) fn whole(clip: Clip) -> Self {
        Self {
            seconds: clip.length(),
            start: 0.0,
            clip,
        }
    }

    /// Finds the stride with a Fourier analysis of how far the right knee is ahead of the left. The
    /// period of the strongest frequency is the stride.
    pub(crate) fn lined_up(clip: Clip, skeleton: &Skeleton) -> Self {
        let pair = |part| {
            Some([
                skeleton.find(&format!("Right{part}"))?,
                skeleton.find(&format!("Left{part}"))?,
            ])
        };
        let Some(knees) = pair("Leg").or_else(|| pair("Foot")) else {
            return Self::whole(clip);
        };
        let leads: Vec<f64> = shares()
            .map(|share| lead(&clip, share * clip.length(), skeleton, knees))
            .collect();
        match find_strides(&leads, LEAST_SWING) {
            Some((strides, start)) => Self {
                seconds: clip.length() / strides,
                start,
                clip,
            },
            None => Self::whole(clip),
        }
    }

    /// Returns the clip's time at a phase of the stride.
    pub(crate) fn time(&self, share: f64) -> f64 {
        (share - self.start).rem_euclid(1.0) * self.seconds
    }
}

/// The shares of a clip's length at which it is sampled.
pub(crate) fn shares() -> impl Iterator<Item = f64> {
    (0..SAMPLES).map(|sample| f64::from(sample) / f64::from(SAMPLES))
}

/// Takes how far a leg is ahead at each of the [`shares`]. Returns the number of strides, and the
/// phase at which the clip starts, unless the leg swings by less than `least`.
pub(crate) fn find_strides(leads: &[f64], least: f64) -> Option<(f64, f64)> {
    let wave = |strides: f64| {
        let parts = shares()
            .zip(leads)
            .map(|(share, lead)| DVec2::from_angle(TAU * strides * share) * *lead);
        (strides, parts.sum::<DVec2>() * 2.0 / f64::from(SAMPLES))
    };
    let waves = (1..=MOST_STRIDES).map(f64::from).map(wave);
    let (strides, wave) = waves.max_by(|a, b| a.1.length().total_cmp(&b.1.length()))?;
    (wave.length() >= least).then(|| (strides, wave.x.atan2(wave.y) / TAU))
}

/// How far the first joint is ahead of the second.
fn lead(clip: &Clip, time: f64, skeleton: &Skeleton, [first, second]: [usize; 2]) -> f64 {
    let mut joints: Vec<Transform> = skeleton.joints().iter().map(|joint| joint.local).collect();
    for (channel, turn) in clip.sample(time, true) {
        if let Channel::Joint(joint) = channel {
            joints[joint].rotation = turn_from_degrees(turn) * joints[joint].rotation;
        }
    }
    for (index, joint) in skeleton.joints().iter().enumerate() {
        if let Some(parent) = joint.parent {
            joints[index] = joints[parent].then(&joints[index]);
        }
    }
    joints[first].position.y - joints[second].position.y
}
