//! One rope's way through one step call: where its holder is at each sub-step.

use glam::DVec3;

use super::capsules::Journey;
use super::lanes::Vector;
use super::material::floor_height;
use super::state::{Goal, Surroundings};
use super::{Rope, STEP_RATE};

/// The share of its distance from the pin that a tail covers in a sub-step, and its top speed in m/s.
const PIN_RECOVERY: f32 = 0.05;
const PIN_SPEED: f32 = 3.0;
/// A pin is drawn in to this share of the rope's length: a dead straight rope could carry no weight.
const PIN_REACH: f64 = 0.999;

/// The holder's even motion across one call.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Passage {
    /// How many sub-steps end within the call.
    pub substeps: u32,
    /// Sub-steps in a second.
    rate: f64,
    /// The anchor at the end of the last sub-step.
    anchor: DVec3,
    /// The anchor at the end of the coming one, and its move in each after that.
    next_anchor: DVec3,
    anchor_stride: DVec3,
    handle: Vector<f32>,
    handle_rate: Vector<f32>,
    /// The steps that are left over at the end.
    owed_steps: u32,
}

impl Rope {
    /// How many sub-steps end within the next `steps`.
    pub(super) fn substeps_in(&self, steps: u32) -> u32 {
        self.owed_steps.saturating_add(steps) / self.stride
    }

    /// Plans a call of `steps`, which is not 0.
    pub(super) fn depart(&mut self, steps: u32) -> Passage {
        let (stride, substeps, target) = (self.stride, self.substeps_in(steps), self.target());
        let per_step = (target.anchor - self.now.anchor) / f64::from(steps);
        let rate = STEP_RATE / f64::from(stride);
        let handle = if self.handle_is_stale {
            target.along
        } else {
            self.now.along
        };
        let passage = Passage {
            substeps,
            rate,
            anchor: self.now.anchor - self.owed_move,
            next_anchor: self.now.anchor + per_step * f64::from(stride - self.owed_steps),
            anchor_stride: per_step * f64::from(stride),
            handle: handle.into(),
            handle_rate: ((target.along - handle) * (STEP_RATE / f64::from(steps))).into(),
            owed_steps: self.owed_steps.saturating_add(steps) % stride,
        };
        self.handle_is_stale &= !self.driven;
        passage
    }

    /// What the capsules need to know of a call of `steps`.
    pub(super) fn journey(&self, steps: u32) -> Journey {
        let segment = if self.features().elastic {
            self.material.longest
        } else {
            self.material.rest_length
        };
        Journey {
            from: self.now.anchor,
            to: self.target().anchor,
            seconds: f64::from(steps) / STEP_RATE,
            reach: f64::from(segment) * self.links.len() as f64,
            rope_radius: self.physics.thickness / 2.0,
        }
    }

    /// Where the shape pulls each point during a call of `steps`.
    pub(super) fn goals(&self, steps: u32) -> impl Iterator<Item = Goal<f32>> {
        let ends = &self.target().shape;
        let starts = if self.now.shape.is_empty() {
            ends
        } else {
            &self.now.shape
        };
        let rate = STEP_RATE as f32 / steps as f32;
        starts.iter().zip(ends).map(move |(&position, &end)| Goal {
            position,
            velocity: (end - position) * rate,
        })
    }
}

impl Passage {
    /// The velocity that takes a tail at `tail` toward the rope's pin in the coming sub-step.
    pub fn toward_pin(&self, rope: &Rope, pin: DVec3, tail: Vector<f32>) -> Vector<f32> {
        let pin = pin.with_z(pin.z.max(floor_height(&rope.physics, self.anchor.z)));
        let goal = (pin - self.anchor).clamp_length_max(rope.journey(1).reach * PIN_REACH);
        let velocity = (Vector::from(goal) - tail) * (PIN_RECOVERY * self.rate as f32);
        velocity * (PIN_SPEED / velocity.length()).min(1.0)
    }

    /// Moves on by a sub-step, and tells what the rope meets in it.
    #[inline]
    pub fn next(&mut self, rope: &Rope) -> Surroundings<f32> {
        let height = self.next_anchor.z;
        let around = Surroundings {
            anchor_velocity: ((self.next_anchor - self.anchor) * self.rate).into(),
            floor: (floor_height(&rope.physics, height) - height) as f32,
            handle: self.handle,
            handle_rate: self.handle_rate,
        };
        self.anchor = self.next_anchor;
        self.next_anchor += self.anchor_stride;
        self.handle += self.handle_rate * rope.material.seconds;
        around
    }

    /// Ends the call.
    pub fn finish(&self, rope: &mut Rope) {
        rope.arrive();
        rope.owed_steps = self.owed_steps;
        rope.owed_move = if self.owed_steps == 0 {
            DVec3::ZERO
        } else {
            rope.now.anchor - self.anchor
        };
    }
}
