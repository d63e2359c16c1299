//! A motion sampled at even times, and its reduction to keys.

use glam::{DQuat, DVec3};
use whipcord_entities::ranges;
use whipcord_motion::{
    Animation, Blend, Key, MAX_CLIP_JOINTS, MAX_CLIP_KEYS, MAX_CLIP_SECONDS, Skeleton,
    turn_from_degrees,
};

use crate::angles::nearest_angles;
use crate::error::{Error, Result};
use crate::fit::{Fit, Table};

/// A joint that never turns further than this from its rest is still.
const STILL_DEGREES: f64 = 0.25;
/// A clip loops if every joint ends this near to how it started, and the hips within
/// [`SEAM_METRES`].
const SEAM_DEGREES: f64 = 5.0;
const SEAM_METRES: f64 = 0.03;
/// When angles have grown too large, they are reset to equivalent small ones within this time.
const REWIND_SECONDS: f64 = 1e-4;
/// A joint's error is measured at least this many metres from it, because a hand may hold
/// something.
const LEAST_REACH: f64 = 0.35;

/// The limits that an imported animation must fit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    /// The maximum number of keys, which must be at least 2.
    pub keys: usize,
    /// The maximum length in seconds.
    pub seconds: f64,
    /// Whether people will edit the result. If so, it uses a spline where that fits about as well,
    /// and it omits joints that don't move.
    pub editable: bool,
}

impl Limits {
    /// For `setPoseAnimation` and `Animations.define`.
    pub const STUDIO: Self = Self {
        keys: *ranges::POSE_KEYS.end(),
        seconds: ranges::ANIMATION_TIME.max,
        editable: true,
    };
    /// For clips that a server sends.
    pub const CLIP: Self = Self {
        keys: MAX_CLIP_KEYS,
        seconds: MAX_CLIP_SECONDS,
        editable: false,
    };
}

#[derive(Clone, Debug)]
pub(crate) struct Frame {
    pub turns: Vec<DQuat>,
    /// How far the hips are from their rest: z is the lift.
    pub hips: DVec3,
}

/// A motion sampled at regular intervals, including both ends. It can be made into a loop and
/// reduced to keys.
///
/// ```
/// use whipcord_motion::{Animation, Blend, Key, Skeleton};
/// use whipcord_retarget::{Limits, SampledMotion};
///
/// // Eleven keys that lie on a straight line need only two.
/// let key = |step: u8| Key {
///     time: f64::from(step) / 10.0,
///     pose: vec![("RightArm".into(), [f64::from(step) * 6.0, 0.0, 0.0])],
///     ..Key::default()
/// };
/// let raise = Animation { blend: Blend::Linear, ..Animation::new((0..=10).map(key).collect()) };
///
/// let motion = SampledMotion::of(&raise, 60.0);
/// let (reduced, _) = motion.keyed(&Skeleton::humanoid(), Limits::CLIP, false)?;
/// assert_eq!(reduced.keys.len(), 2);
/// # Ok::<(), whipcord_retarget::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SampledMotion {
    pub(crate) joints: Vec<String>,
    pub(crate) frames: Vec<Frame>,
    pub(crate) seconds: f64,
}

impl SampledMotion {
    pub(crate) fn sample(
        joints: Vec<String>,
        seconds: f64,
        rate: f64,
        frame: impl Fn(f64) -> Frame,
    ) -> Self {
        // Files store times as 32-bit floats, so a whole number of frames may come out slightly
        // larger.
        let steps = if seconds < 1e-3 {
            0
        } else {
            ((seconds * rate - 1e-2).ceil() as usize).max(1)
        };
        let frames = (0..=steps)
            .map(|step| frame(seconds * step as f64 / steps.max(1) as f64))
            .collect();
        Self {
            joints,
            frames,
            seconds,
        }
    }

    /// Samples an animation's joint rotations and lift `rate` times a second.
    pub fn of(animation: &Animation, rate: f64) -> Self {
        Self::sample(
            animation.joints().into_iter().map(String::from).collect(),
            animation.length(),
            rate,
            |time| {
                let key = animation.pose_at(time);
                let turns = key
                    .pose
                    .iter()
                    .map(|(_, turn)| turn_from_degrees((*turn).into()))
                    .collect();
                Frame {
                    turns,
                    hips: DVec3::Z * key.lift.unwrap_or(0.0),
                }
            },
        )
    }

    pub(crate) fn step_seconds(&self) -> f64 {
        self.seconds / (self.frames.len() - 1).max(1) as f64
    }

    /// Returns whether the last pose matches the first.
    pub fn is_seamless(&self) -> bool {
        let (first, last) = (&self.frames[0], &self.frames[self.frames.len() - 1]);
        (first.hips.z - last.hips.z).abs() <= SEAM_METRES
            && first
                .turns
                .iter()
                .zip(&last.turns)
                .all(|(a, b)| a.angle_between(*b).to_degrees() <= SEAM_DEGREES)
    }

    /// Reduces the motion to keys, placing them where they lower the error most. Returns the
    /// animation and the names of the joints that were left out.
    pub fn keyed(
        &self,
        skeleton: &Skeleton,
        limits: Limits,
        looped: bool,
    ) -> Result<(Animation, Vec<String>)> {
        let kept = self.chosen_joints(limits);
        let table = self.table(&kept, skeleton);
        if table.forced.len() > limits.keys {
            return Err(Error::Clip(format!(
                "a joint spins round too often for {} keys; take a shorter part",
                limits.keys
            )));
        }
        let linear = Fit::new(&table, Blend::Linear, looped, limits.keys);
        // A spline would overshoot next to an angle reset, and where a loop ends a whole turn away
        // from its start.
        let mut ends = table
            .frame(0)
            .iter()
            .zip(table.frame(table.times.len() - 1));
        let jumps = table.forced.len() > 2
            || (looped && ends.any(|(start, end)| start.distance(*end) > 90.0));
        let spline = (limits.editable && !jumps)
            .then(|| Fit::new(&table, Blend::Spline, looped, limits.keys));
        let fit = spline
            .filter(|spline| spline.is_close() || spline.cost() <= linear.cost() * 2.0)
            .unwrap_or(linear);
        let round = |number: f64, per_unit: f64| (number * per_unit).round() / per_unit + 0.0;
        let has_lift =
            !limits.editable || self.frames.iter().any(|frame| frame.hips.z.abs() >= 0.0005);
        let key = |&frame: &usize| {
            let values = table.frame(frame);
            let turn = |(&joint, turn): (&usize, &DVec3)| {
                (
                    self.joints[joint].clone(),
                    turn.to_array().map(|angle| round(angle, 10.0)),
                )
            };
            Key {
                time: round(table.times[frame], 1e4).min(limits.seconds),
                pose: kept.iter().zip(values).map(turn).collect(),
                lift: has_lift.then(|| round(values[kept.len()].z, 1e3)),
                ..Key::default()
            }
        };
        let animation = Animation {
            blend: fit.blend,
            looped,
            ..Animation::new(fit.keys.iter().map(key).collect())
        };
        let left_out = (0..self.joints.len()).filter(|joint| !kept.contains(joint));
        Ok((
            animation,
            left_out.map(|joint| self.joints[joint].clone()).collect(),
        ))
    }

    /// Chooses the joints to keep. Over the limit, body joints are preferred to fingers, and then
    /// the joints that move most.
    fn chosen_joints(&self, limits: Limits) -> Vec<usize> {
        let turns = |joint: usize| self.frames.iter().map(move |frame| frame.turns[joint]);
        let least_w = (STILL_DEGREES.to_radians() / 2.0).cos();
        let mut kept: Vec<usize> = (0..self.joints.len()).collect();
        if limits.editable || kept.len() > MAX_CLIP_JOINTS {
            kept.retain(|&joint| turns(joint).any(|turn| turn.w.abs() < least_w));
        }
        if kept.len() > MAX_CLIP_JOINTS {
            let body = Skeleton::humanoid();
            let travel = |joint: usize| {
                turns(joint)
                    .zip(turns(joint).skip(1))
                    .map(|(a, b)| a.angle_between(b))
                    .sum::<f64>()
            };
            kept.sort_by_cached_key(|&joint| {
                (
                    body.find(&self.joints[joint]).is_none(),
                    (travel(joint) * -1e6) as i64,
                )
            });
            kept.truncate(MAX_CLIP_JOINTS);
            kept.sort_unstable();
        }
        kept
    }

    /// Each joint's angles, unwrapped so that nothing spins between frames, and then the lift.
    fn table(&self, kept: &[usize], skeleton: &Skeleton) -> Table {
        let weight = |&joint: &usize| reach(&self.joints[joint], skeleton).to_radians().powi(2);
        let mut table = Table::new(kept.iter().map(weight).chain([1.0]).collect());
        let angles = |frame: &Frame, near: &[DVec3]| -> Vec<DVec3> {
            let turns = kept
                .iter()
                .zip(near)
                .map(|(&joint, &near)| nearest_angles(frame.turns[joint], near));
            turns
                .chain([DVec3::Z * frame.hips.z.clamp(ranges::LIFT.min, ranges::LIFT.max)])
                .collect()
        };
        let rest = vec![DVec3::ZERO; kept.len()];
        let mut before = rest.clone();
        for (index, frame) in self.frames.iter().enumerate() {
            let mut row = angles(frame, &before);
            if row
                .iter()
                .any(|turn| turn.abs().max_element() > ranges::TURN.max)
            {
                // Repeat the previous frame a moment later, with the same pose written in small
                // angles.
                table.force_last();
                before = angles(&self.frames[index - 1], &rest);
                table.push(
                    (index - 1) as f64 * self.step_seconds() + REWIND_SECONDS * 1.5,
                    &before,
                );
                table.force_last();
                row = angles(frame, &before);
            }
            table.push(index as f64 * self.step_seconds(), &row);
            if index == 0 || index + 1 == self.frames.len() {
                table.force_last();
            }
            before = row;
        }
        table
    }
}

/// Returns the distance in metres from a joint to its furthest descendant.
pub(crate) fn reach(joint: &str, skeleton: &Skeleton) -> f64 {
    let (Some(root), joints) = (skeleton.find(joint), skeleton.joints()) else {
        return LEAST_REACH;
    };
    let carried = (0..joints.len()).filter(|&joint| skeleton.is_under(joint, root));
    carried
        .map(|joint| {
            joints[joint]
                .rest
                .position
                .distance(joints[root].rest.position)
        })
        .fold(LEAST_REACH, f64::max)
}
