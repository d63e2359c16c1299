//! Interpolates a rope's anchor and handle across the sub-steps of one step call.

use glam::DVec3;

use super::capsules::AnchorPath;
use super::lanes::Vector;
use super::state::{Environment, Goal};
use super::{Rope, STEP_RATE};

/// The fraction of its distance from the pin that the rope's tail covers in a sub-step.
const PIN_RECOVERY: f32 = 0.05;
/// The tail's top speed toward the pin, in m/s.
const PIN_SPEED: f32 = 3.0;
/// A pin is moved in to this fraction of the rope's length, because a perfectly straight rope could
/// carry no weight.
const PIN_REACH: f64 = 0.999;

/// The motion of the anchor and the handle, at constant speed, across one step call.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct AnchorMotion {
    /// How many sub-steps end within the call.
    pub substeps: u32,
    /// Sub-steps in a second.
    rate: f64,
    /// The anchor at the end of the last sub-step.
    anchor: DVec3,
    /// The anchor at the end of the coming sub-step.
    next_anchor: DVec3,
    /// How far the anchor moves in each later sub-step.
    anchor_stride: DVec3,
    handle: Vector<f32>,
    handle_rate: Vector<f32>,
    /// The steps that are left over at the end.
    leftover_steps: u32,
}

impl Rope {
    /// How many sub-steps end within the next `steps`.
    pub(super) fn substeps_in(&self, steps: u32) -> u32 {
        self.leftover_steps.saturating_add(steps) / self.stride
    }

    /// Plans the anchor's motion for a call of `steps`.
    pub(super) fn plan_anchor_motion(&mut self, steps: u32) -> AnchorMotion {
        debug_assert!(steps > 0);
        debug_assert!(
            self.leftover_steps < self.stride,
            "leftover steps never fill a sub-step"
        );
        let (stride, substeps, target) = (self.stride, self.substeps_in(steps), self.target());
        let per_step = (target.anchor - self.now.anchor) / f64::from(steps);
        let rate = STEP_RATE / f64::from(stride);
        let handle = if self.handle_is_stale {
            target.along
        } else {
            self.now.along
        };
        let anchor_motion = AnchorMotion {
            substeps,
            rate,
            anchor: self.now.anchor - self.leftover_move,
            next_anchor: self.now.anchor + per_step * f64::from(stride - self.leftover_steps),
            anchor_stride: per_step * f64::from(stride),
            handle: handle.into(),
            handle_rate: ((target.along - handle) * (STEP_RATE / f64::from(steps))).into(),
            leftover_steps: self.leftover_steps.saturating_add(steps) % stride,
        };
        self.handle_is_stale &= !self.driven;
        anchor_motion
    }

    /// Describes a call of `steps` for the collision code.
    pub(super) fn anchor_path(&self, steps: u32) -> AnchorPath {
        let segment_length = if self.features().elastic {
            self.material.longest
        } else {
            self.material.rest_length
        };
        AnchorPath {
            from: self.now.anchor,
            to: self.target().anchor,
            seconds: f64::from(steps) / STEP_RATE,
            reach: f64::from(segment_length) * self.segments.len() as f64,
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

impl AnchorMotion {
    /// The velocity that takes a tail at `tail` toward the rope's pin in the coming sub-step.
    pub fn toward_pin(&self, rope: &Rope, pin: DVec3, tail: Vector<f32>) -> Vector<f32> {
        let pin = pin.with_z(pin.z.max(rope.floor_height(self.anchor.z)));
        let goal = (pin - self.anchor).clamp_length_max(rope.anchor_path(1).reach * PIN_REACH);
        let velocity = (Vector::from(goal) - tail) * (PIN_RECOVERY * self.rate as f32);
        velocity * (PIN_SPEED / velocity.length()).min(1.0)
    }

    /// Advances by one sub-step, and returns the rope's environment during it.
    #[inline]
    pub fn next(&mut self, rope: &Rope) -> Environment<f32> {
        let height = self.next_anchor.z;
        let environment = Environment {
            anchor_velocity: ((self.next_anchor - self.anchor) * self.rate).into(),
            floor: (rope.floor_height(height) - height) as f32,
            handle: self.handle,
            handle_rate: self.handle_rate,
        };
        self.anchor = self.next_anchor;
        self.next_anchor += self.anchor_stride;
        self.handle += self.handle_rate * rope.material.seconds;
        environment
    }

    /// Where the anchor is at the end of the last sub-step that [`next`](Self::next) gave.
    pub fn anchor(&self) -> DVec3 {
        self.anchor
    }

    /// Ends the call.
    pub fn finish(&self, rope: &mut Rope) {
        rope.commit_drive();
        rope.leftover_steps = self.leftover_steps;
        rope.leftover_move = if self.leftover_steps == 0 {
            DVec3::ZERO
        } else {
            rope.now.anchor - self.anchor
        };
    }
}
