//! The path of a whip's handle through one cycle of an animation, and the schedule for moving a
//! lash along it.

use glam::DVec3;
use whipcord_motion::{
    Animation, Capsule, Collide, Holding, LashTrack, PhysicalProp, Skeleton, smoothstep,
};

use super::shape::{Shape, blend};
use crate::error::{Error, Result};
use crate::playback::{POSE_SECONDS, Playback};
use crate::track::Span;

/// A loop plays this many times before its lash is recorded, and for at least [`WARM_UP_SECONDS`].
const WARM_UP_ROUNDS: usize = 4;
/// An animation that doesn't loop holds its first pose for this long, so that the lash starts out
/// hanging.
const WARM_UP_SECONDS: f64 = 3.0;
/// The time over which a loop's lash is blended back to its shape from one cycle earlier.
const SEAM_SECONDS: f64 = 0.4;

/// The hand at one step.
pub(super) struct HandleSample {
    pub holding: Holding,
    /// The body's capsules, without the forearm that holds the whip.
    pub capsules: Vec<Capsule>,
}

pub(super) struct HandlePath<'a> {
    pub animation: &'a Animation,
    pub whip: PhysicalProp,
    pub skeleton: &'a Skeleton,
    /// Samples at regular intervals, including both ends.
    pub samples: Vec<HandleSample>,
    pub step_seconds: f64,
    pub span: Span,
    pub rate: f64,
    /// Whether the lash keeps out of the body.
    meets_body: bool,
}

impl<'a> HandlePath<'a> {
    pub fn of(
        animation: &'a Animation,
        whip: PhysicalProp,
        skeleton: &'a Skeleton,
        rate: f64,
    ) -> Result<Self> {
        let span = Span {
            seconds: animation.length(),
            looped: animation.looped,
        };
        if span.seconds < POSE_SECONDS {
            return Err(Error::Work(
                "a held pose has no motion for a lash to follow; add a key, or use the keyed mode"
                    .into(),
            ));
        }
        let mut playback = Playback::new(animation, Some(whip), skeleton);
        let steps = (span.seconds / POSE_SECONDS).round();
        let sample = |step: u32| {
            let frame =
                playback.posed((span.seconds * f64::from(step) / steps).min(span.seconds - 1e-9));
            frame.holding.map(|holding| HandleSample {
                holding,
                capsules: playback.body(&frame, &holding),
            })
        };
        let samples = (0..=steps as u32).filter_map(sample).collect();
        Ok(Self {
            animation,
            whip,
            skeleton,
            samples,
            step_seconds: span.seconds / steps,
            span,
            rate,
            meets_body: false,
        })
    }

    /// Has a lash that is laid along this path go round the body, unless the whip collides with nothing.
    pub fn round_the_body(self) -> Self {
        Self {
            meets_body: self.whip.physics.collide != Collide::Nothing,
            ..self
        }
    }

    /// The capsules that a lash is laid round at this step.
    pub fn obstacles(&self, step: usize) -> &[Capsule] {
        if self.meets_body {
            &self.samples[step].capsules
        } else {
            &[]
        }
    }

    /// Brings a time into the cycle, if the animation loops.
    pub fn wrapped(&self, time: f64) -> f64 {
        if self.span.looped {
            time.rem_euclid(self.span.seconds)
        } else {
            time
        }
    }

    /// Where the lash starts at a time, which in a loop may be in any cycle.
    pub fn start_at(&self, time: f64) -> DVec3 {
        self.holding_at(self.wrapped(time)).start
    }

    /// Returns the number of steps in one cycle.
    pub fn steps(&self) -> usize {
        self.samples.len() - 1
    }

    fn seam_steps(&self) -> usize {
        ((SEAM_SECONDS / self.step_seconds) as usize).min(self.steps() / 2)
    }

    /// Lists the steps to play, in order. Each comes with a flag that says whether to record its
    /// shape for [`track`](Self::track).
    pub fn schedule(&self) -> Vec<(usize, bool)> {
        let (steps, warm_up) = (self.steps(), (WARM_UP_SECONDS / self.step_seconds) as usize);
        if self.span.looped {
            let skipped = warm_up.div_ceil(steps).max(WARM_UP_ROUNDS) * steps;
            (0..skipped + 2 * steps + self.seam_steps())
                .map(|step| (step % steps, step >= skipped))
                .collect()
        } else {
            std::iter::repeat_n((0, false), warm_up)
                .chain((0..=steps).map(|step| (step, true)))
                .collect()
        }
    }

    pub fn track(&self, kept: Vec<Shape>) -> LashTrack {
        self.bake(&if self.span.looped {
            self.seamless(&kept)
        } else {
            kept
        })
    }

    /// Returns the step that contains `time`, and the progress through it from 0 to 1.
    pub fn locate(&self, time: f64) -> (usize, f64) {
        let step = ((time / self.step_seconds + 1e-6) as usize).min(self.steps() - 1);
        (
            step,
            (time / self.step_seconds - step as f64).clamp(0.0, 1.0),
        )
    }

    pub fn holding_at(&self, time: f64) -> Holding {
        let (step, share) = self.locate(time);
        let [from, to] = [step, step + 1].map(|step| self.samples[step].holding);
        Holding {
            start: from.start.lerp(to.start, share),
            ..from
        }
    }

    /// Makes one seamless cycle out of two recorded ones, by joining them where they are most
    /// alike.
    fn seamless(&self, kept: &[Shape]) -> Vec<Shape> {
        debug_assert_eq!(kept.len(), 2 * self.steps() + self.seam_steps());
        let (steps, seam) = (self.steps(), self.seam_steps());
        let apart = |step: usize| {
            kept[step]
                .iter()
                .zip(&kept[step + steps])
                .map(|(a, b)| a.distance_squared(*b))
                .sum()
        };
        let apart: Vec<f64> = (0..steps + seam).map(apart).collect();
        let cost = |start: &usize| apart[*start..][..seam].iter().sum::<f64>();
        let start = (0..steps)
            .min_by(|a, b| cost(a).total_cmp(&cost(b)))
            .unwrap_or(0);
        let shape = |step: usize| {
            let past = (step + steps - start) % steps;
            if past < seam {
                blend(
                    &kept[start + past + steps],
                    &kept[start + past],
                    smoothstep(past as f64 / seam as f64),
                )
            } else {
                kept[start + past]
            }
        };
        (0..=steps).map(shape).collect()
    }
}
