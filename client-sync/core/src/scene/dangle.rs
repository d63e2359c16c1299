//! Swings an attached prop from its joint.

use glam::{DQuat, DVec3};
use whipcord_entities::Dangle;
use whipcord_motion::Transform;

/// It swings as a weight this many metres below its origin does.
const LENGTH: f64 = 0.25;
const GRAVITY: DVec3 = DVec3::new(0.0, 0.0, -9.81);
const STEP_SECONDS: f64 = 1.0 / 240.0;
/// With a damping of 1, a swing dies down at this rate each second. That is about critical.
const MOST_DRAG: f64 = 12.0;
/// After a longer pause, or a longer step in metres, it starts at rest.
const MOST_SECONDS: f64 = 0.25;
const MOST_METRES: f64 = 3.0;

#[derive(Debug, Default)]
pub(super) struct Pendulum {
    /// The time of the last swing, and where the pivot was then.
    last: Option<(f64, DVec3)>,
    /// From the pivot to the weight.
    direction: DVec3,
    /// The weight's, in the world.
    velocity: DVec3,
}

impl Pendulum {
    /// Returns the rotation of a prop that would be at `held` if it didn't swing.
    pub(super) fn swing(&mut self, held: Transform, dangle: Dangle, now: f64) -> DQuat {
        let rest = held.rotation * DVec3::NEG_Z;
        let last = self.last.replace((now, held.position));
        let Some((then, from)) = last.filter(|&(then, from)| {
            now - then <= MOST_SECONDS && from.distance(held.position) <= MOST_METRES
        }) else {
            (self.direction, self.velocity) = (rest, DVec3::ZERO);
            return held.rotation;
        };
        let steps = ((now - then) / STEP_SECONDS).ceil();
        let (seconds, carried) = ((now - then) / steps, (held.position - from) / (now - then));
        for _ in 0..steps as u32 {
            let drag = (-MOST_DRAG * dangle.damping * seconds).exp();
            let relative = (self.velocity - carried) * drag + GRAVITY * seconds;
            let free = (self.direction * LENGTH + relative * seconds).normalize_or(rest);
            let next = rest.rotate_towards(free, dangle.max_angle.to_radians());
            self.velocity = carried + (next - self.direction) * (LENGTH / seconds);
            self.direction = next;
        }
        DQuat::from_rotation_arc(rest, self.direction.normalize()) * held.rotation
    }
}
