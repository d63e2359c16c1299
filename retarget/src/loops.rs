//! Bakes a seamless loop out of a longer motion.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec3};
use whipcord_motion::Skeleton;

use crate::error::{Error, Result};
use crate::sampled::{Frame, SampledMotion, reach};

const SHORTEST_SECONDS: f64 = 1.2;
const LONGEST_SECONDS: f64 = 4.0;
/// A difference in speed costs as much as the difference in pose that it causes in this time.
const SPEED_SECONDS: f64 = 0.1;
/// The cost of a metre of horizontal hip travel, relative to a metre of mismatch at the seam.
const WANDER_WEIGHT: f64 = 0.25;

/// The part of a motion that became a loop.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stretch {
    /// Where the part starts, in seconds of the original motion.
    pub from: f64,
    /// Where the part ends, in seconds of the original motion.
    pub to: f64,
    /// The largest mismatch at any joint between the two ends, before it was spread over the loop.
    pub seam_degrees: f64,
}

impl SampledMotion {
    /// Finds the part of 1.2 to 4 s whose end best matches its start. Returns that part, made
    /// seamless and with any slow turning of the hips removed, and says where it came from.
    pub fn looped(&self, skeleton: &Skeleton) -> Result<(Self, Stretch)> {
        let (first, last) = self.best_stretch(skeleton).ok_or_else(|| {
            Error::Clip(format!(
                "a loop needs at least {SHORTEST_SECONDS} s of motion, and this has {:.2} s",
                self.seconds
            ))
        })?;
        let mut frames = self.frames[first..=last].to_vec();
        let steps = (last - first) as f64;
        if let Some(hips) = self.hips() {
            let headings = self.headings(hips);
            let (start, turned) = (
                headings[first] - headings[0],
                headings[last] - headings[first],
            );
            // Whole turns are a spin, which is part of the motion.
            let drift = turned - (turned / TAU).round() * TAU;
            for (index, frame) in frames.iter_mut().enumerate() {
                frame.turns[hips] = DQuat::from_rotation_z(-start - drift * index as f64 / steps)
                    * frame.turns[hips];
            }
        }
        let (start, end) = (&frames[0], &frames[last - first]);
        let seams: Vec<DVec3> = start
            .turns
            .iter()
            .zip(&end.turns)
            .map(|(start, end)| between(*end, *start))
            .collect();
        let rise = start.hips - end.hips;
        for (index, frame) in frames.iter_mut().enumerate() {
            let share = index as f64 / steps;
            frame.hips += rise * share;
            for (turn, seam) in frame.turns.iter_mut().zip(&seams) {
                *turn = DQuat::from_scaled_axis(*seam * share) * *turn;
            }
        }
        let step = self.step_seconds();
        let seam_degrees = seams
            .iter()
            .map(|seam| seam.length().to_degrees())
            .fold(0.0, f64::max);
        let stretch = Stretch {
            from: first as f64 * step,
            to: last as f64 * step,
            seam_degrees,
        };
        Ok((
            Self {
                joints: self.joints.clone(),
                frames,
                seconds: steps * step,
            },
            stretch,
        ))
    }

    fn hips(&self) -> Option<usize> {
        self.joints.iter().position(|joint| joint == "Hips")
    }

    /// The hips' turn about z in each frame, unwrapped, in radians.
    fn headings(&self, hips: usize) -> Vec<f64> {
        let next = |before: &mut f64, frame: &Frame| {
            let heading = 2.0 * frame.turns[hips].z.atan2(frame.turns[hips].w);
            *before += (heading - *before + PI).rem_euclid(TAU) - PI;
            Some(*before)
        };
        self.frames.iter().scan(0.0, next).collect()
    }

    /// Returns the first and last frames of the part that loops best.
    fn best_stretch(&self, skeleton: &Skeleton) -> Option<(usize, usize)> {
        let (step, count) = (self.step_seconds(), self.frames.len());
        if self.seconds < SHORTEST_SECONDS - 1e-3 {
            return None;
        }
        let mut poses: Vec<Vec<DQuat>> = self
            .frames
            .iter()
            .map(|frame| frame.turns.clone())
            .collect();
        if let Some(hips) = self.hips() {
            // The heading is taken out afterwards, so it is no part of the seam.
            for (pose, z) in poses.iter_mut().zip(self.headings(hips)) {
                pose[hips] = DQuat::from_rotation_z(-z) * pose[hips];
            }
        }
        let speeds = |frame: usize| -> Vec<DVec3> {
            let (before, after) = (frame.saturating_sub(1), (frame + 1).min(count - 1));
            let scale = SPEED_SECONDS / ((after - before) as f64 * step);
            poses[before]
                .iter()
                .zip(&poses[after])
                .map(|(a, b)| between(*a, *b) * scale)
                .collect()
        };
        let speeds: Vec<Vec<DVec3>> = (0..count).map(speeds).collect();
        let weights: Vec<f64> = self
            .joints
            .iter()
            .map(|joint| reach(joint, skeleton).powi(2))
            .collect();
        let cost = |(first, last): (usize, usize)| {
            let joint = |(joint, weight): (usize, &f64)| {
                let turn = 4.0 * (1.0 - poses[first][joint].dot(poses[last][joint]).powi(2));
                weight * (turn + speeds[first][joint].distance_squared(speeds[last][joint]))
            };
            let moved = self.frames[last].hips - self.frames[first].hips;
            weights.iter().enumerate().map(joint).sum::<f64>()
                + (moved * DVec3::new(WANDER_WEIGHT, WANDER_WEIGHT, 1.0)).length_squared()
        };
        let shortest = (((SHORTEST_SECONDS - 1e-3) / step).ceil() as usize).max(1);
        let longest = ((LONGEST_SECONDS + 1e-3) / step) as usize;
        let stretches = (0..count).flat_map(|first| {
            (first + shortest..count.min(first + longest + 1)).map(move |last| (first, last))
        });
        stretches
            .map(|stretch| (stretch, cost(stretch)))
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(stretch, _)| stretch)
    }
}

/// Returns the shortest rotation from one orientation to another, as an axis scaled by radians.
fn between(from: DQuat, to: DQuat) -> DVec3 {
    let turn = to * from.inverse();
    if turn.w < 0.0 { -turn } else { turn }.to_scaled_axis()
}
