//! Turns a motion into [`Tracks`] with as few frames and as coarse values as a tolerance allows.

use glam::{Affine3A, Quat, Vec3, Vec4};
use whipcord_motion::rig::{Channel, Local, MAX_SAMPLES, RigSpec, Tracks};

use crate::error::{Error, Result};

/// A span between two frames is halved at most this often.
const MOST_HALVINGS: u32 = 6;
/// The shares of the tolerance that go to interpolation and to rounding.
const BETWEEN_SHARE: f32 = 0.35;
const ROUNDING_SHARE: f32 = 0.6;
/// The most nodes times frames that are held while a clip is made.
const MOST_POSED: usize = 2 * MAX_SAMPLES;

/// Measures how far two poses are apart.
struct Gauge<'a> {
    rig: &'a RigSpec,
    /// The mesh is taken to reach this far beyond a node.
    lever: f32,
    rest: Vec<Affine3A>,
    places: [Vec<Affine3A>; 2],
    turns: Vec<Quat>,
}

impl<'a> Gauge<'a> {
    fn new(rig: &'a RigSpec) -> Self {
        let mut gauge = Self {
            rig,
            lever: 0.03 * rig.height,
            rest: Vec::new(),
            places: Default::default(),
            turns: Vec::new(),
        };
        rig.place(
            &rig.rest_pose(),
            Vec3::ONE,
            &mut gauge.rest,
            &mut gauge.turns,
        );
        gauge
    }

    fn size(&self, node: Option<usize>) -> f32 {
        let size = node.map_or(1.0, |node| self.rest[node].matrix3.x_axis.length());
        if size > 1e-9 { size } else { 1.0 }
    }

    fn distance(&mut self, poses: [&[Local]; 2]) -> f32 {
        for (pose, places) in poses.iter().zip(&mut self.places) {
            self.rig.place(pose, Vec3::ONE, places, &mut self.turns);
        }
        let nodes = self.places[0]
            .iter()
            .zip(&self.places[1])
            .enumerate()
            .map(|(node, (a, b))| {
                let axes = (a.matrix3.x_axis - b.matrix3.x_axis)
                    .length()
                    .max((a.matrix3.y_axis - b.matrix3.y_axis).length());
                a.translation
                    .distance(b.translation)
                    .max(axes * self.lever / self.size(Some(node)))
            });
        let weights = poses[0].iter().zip(poses[1]).skip(self.rig.nodes.len());
        nodes
            .chain(weights.map(|(a, b)| (a.0[0].x - b.0[0].x).abs() * self.lever))
            .fold(0.0, f32::max)
    }

    /// For each target and part, how many metres a change of 1 can move a point.
    fn sensitivities(&self) -> Vec<[f32; 3]> {
        let nodes = &self.rig.nodes;
        let mut reach = vec![self.lever; nodes.len()];
        for (index, node) in nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent.map(usize::from) {
                reach[parent] = reach[parent].max(
                    reach[index]
                        + self.rest[index]
                            .translation
                            .distance(self.rest[parent].translation),
                );
            }
        }
        let of_node = |index: usize| {
            let parent = self.size(nodes[index].parent.map(usize::from));
            [
                parent,
                2.0 * reach[index],
                reach[index] * parent / self.size(Some(index)),
            ]
        };
        (0..nodes.len())
            .map(of_node)
            .chain(self.rig.morphs.iter().map(|_| [self.lever; 3]))
            .collect()
    }
}

type Frame = (f32, Vec<Local>);

/// `times` rise from 0, and must include each time at which the motion has a corner. No point of the
/// result is more than `tolerance` metres from where `pose_at` has it.
pub(super) fn compress(
    rig: &RigSpec,
    times: &[f32],
    pose_at: &dyn Fn(f32) -> Vec<Local>,
    tolerance: f32,
) -> Result<Tracks> {
    let too_large = || {
        Error::TooLarge(format!(
            "a clip has more than {MAX_SAMPLES} values; shorten it, or export it at a lower frame rate"
        ))
    };
    let (mut gauge, most_frames) = (
        Gauge::new(rig),
        MOST_POSED / (rig.nodes.len() + rig.morphs.len()),
    );
    if times.len() > most_frames {
        return Err(too_large());
    }
    let mut frames: Vec<Frame> = vec![(0.0, pose_at(0.0))];
    for &time in &times[1..] {
        let mut pending = vec![((time, pose_at(time)), MOST_HALVINGS)];
        while let Some((next, halvings)) = pending.pop() {
            let last = &frames[frames.len() - 1];
            let mut is_off = |share: f32| {
                let mut between = last.1.clone();
                between
                    .iter_mut()
                    .zip(&next.1)
                    .for_each(|(from, to)| from.blend(to, share));
                gauge.distance([&between, &pose_at(last.0 + (next.0 - last.0) * share)])
                    > BETWEEN_SHARE * tolerance
            };
            if halvings > 0
                && next.0 - last.0 > 2e-4
                && [0.21, 0.5, 0.79].into_iter().any(&mut is_off)
            {
                let middle = last.0.midpoint(next.0);
                pending.extend([
                    (next, halvings - 1),
                    ((middle, pose_at(middle)), halvings - 1),
                ]);
            } else if frames.len() < most_frames {
                frames.push(next);
            } else {
                return Err(too_large());
            }
        }
    }

    // Errors add up along a limb, by an amount that is best found by trying.
    let (sensitivities, rest, mut budget) =
        (gauge.sensitivities(), rig.rest_pose(), 2.0 * tolerance);
    let tracks = loop {
        let tracks = round(&frames, &rest, &sensitivities, budget);
        let mut pose = rest.clone();
        let mut is_close = |(time, exact): &Frame| {
            tracks.sample((*time).into(), &mut pose);
            gauge.distance([&pose, exact]) <= ROUNDING_SHARE * tolerance
        };
        if budget < tolerance / 256.0 || frames.iter().all(&mut is_close) {
            break tracks;
        }
        budget *= 0.75;
    };
    if tracks.values.len() > MAX_SAMPLES {
        return Err(too_large());
    }
    Some(tracks)
        .filter(Tracks::is_valid)
        .ok_or_else(|| Error::Clip("a clip moves a node by over a million".into()))
}

/// Rounds each channel to steps that move no point by more than `budget`.
fn round(frames: &[Frame], rest: &[Local], sensitivities: &[[f32; 3]], budget: f32) -> Tracks {
    let (mut tracks, mut columns) = (Tracks::default(), Vec::new());
    for (target, part) in (0..rest.len()).flat_map(|target| (0..3).map(move |part| (target, part)))
    {
        // A quaternion and its negative are one rotation, so each takes the sign that is nearer to the last.
        let align = |last: &mut Vec4, frame: &Frame| {
            let value = frame.1[target].0[part];
            *last = if part == Local::ROTATION && value.dot(*last) < 0.0 {
                -value
            } else {
                value
            };
            Some(*last)
        };
        let values: Vec<Vec4> = frames.iter().scan(rest[target].0[part], align).collect();
        let (low, high) = values
            .iter()
            .fold((Vec4::MAX, Vec4::MIN), |(low, high), value| {
                (low.min(*value), high.max(*value))
            });
        // A 32-bit float holds 24 bits exactly.
        let finest = low.abs().max(high.abs()).max_element().log2().ceil() - 23.0;
        let precision = (budget / sensitivities[target][part])
            .log2()
            .floor()
            .min(-6.0)
            .max(finest)
            .clamp(-40.0, 20.0);
        let (channel, step) = (
            Channel {
                target: target as u16,
                part: part as u8,
                precision: precision as i8,
            },
            2f32.powi(precision as i32),
        );
        let rounded = |value: Vec4| (value / step).round() * step + 0.0;
        if [low, high]
            .iter()
            .all(|value| value.abs_diff_eq(rest[target].0[part], step / 4.0))
        {
            continue;
        } else if low.abs_diff_eq(high, step / 2.0) {
            tracks
                .constants
                .push((channel, rounded(low.midpoint(high))));
        } else {
            tracks.channels.push(channel);
            columns.push(Vec::from_iter(values.into_iter().map(rounded)));
        }
    }
    tracks.times = frames.iter().map(|(time, _)| *time).collect();
    if columns.is_empty() && frames.len() > 2 {
        tracks.times.drain(1..frames.len() - 1);
    }
    tracks.values = (0..frames.len())
        .flat_map(|frame| columns.iter().map(move |column| column[frame]))
        .collect();
    tracks
}
