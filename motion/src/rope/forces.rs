//! The forces that act on each point separately: gravity, damping, air, the pull toward the shape,
//! and the floor.

use super::lanes::{Lanes, Vector};
use super::material::Material;
use super::state::{Environment, Goal, Segment, SegmentSpec};

/// Each point's speed through the air is clamped to this many m/s at the start of a sub-step.
pub(super) const TOP_SPEED: f32 = 400.0;

/// Applies damping, air and gravity, and the support that the floor is expected to give.
pub(super) fn accelerate<L: Lanes>(
    segments: &mut [Segment<L>],
    specs: &[SegmentSpec<L>],
    material: &Material<L>,
) {
    let one = L::all(1.0);
    for (segment, spec) in segments.iter_mut().zip(specs) {
        let airflow = segment.velocity * material.retained - material.wind;
        let speed = airflow.length_squared().root();
        // Dividing is the exact solution for quadratic drag, so it can't overshoot.
        let slowing =
            (one + material.drag * spec.exposure * speed).at_least(speed * L::all(1.0 / TOP_SPEED));
        let mut velocity = airflow * (one / slowing) + material.wind;
        velocity.z = velocity.z - material.fall;
        segment.velocity = velocity + segment.support;
    }
}

/// Draws each point toward its goal, and moves the goals on by a sub-step.
pub(super) fn pull<L: Lanes>(
    segments: &mut [Segment<L>],
    goals: &mut [Goal<L>],
    material: &Material<L>,
    environment: &Environment<L>,
) {
    for (segment, goal) in segments.iter_mut().zip(goals) {
        let goal_velocity = environment.anchor_velocity + goal.velocity;
        let closing =
            segment.velocity - goal_velocity + (goal.position - segment.position) * material.pull;
        segment.velocity = goal_velocity + closing * material.pull_retained;
        goal.position += goal.velocity * material.seconds;
    }
}

/// Replaces the expected support with what it takes to stop each point at the floor, with Coulomb
/// friction.
///
/// Carrying the support from one sub-step to the next lets the tensions allow for it, so a lying
/// rope doesn't creep.
pub(super) fn collide_with_floor<L: Lanes>(
    segments: &mut [Segment<L>],
    material: &Material<L>,
    environment: &Environment<L>,
) {
    let (zero, one) = (L::all(0.0), L::all(1.0));
    let rate = one / material.seconds;
    for segment in segments {
        let expected = segment.support;
        segment.velocity -= expected;
        let steepest = ((environment.floor - segment.position.z) * rate
            + environment.anchor_velocity.z)
            .at_most(zero);
        if segment.velocity.z.lanes_below(steepest) == 0 {
            segment.support = Vector::default();
            continue;
        }
        let push = (steepest - segment.velocity.z).at_least(zero);
        let sliding = Vector {
            z: zero,
            ..segment.velocity
        };
        let braking = -(material.friction * push / sliding.length()).at_most(one);
        let support = Vector {
            x: sliding.x * braking,
            y: sliding.y * braking,
            z: push,
        };
        segment.velocity += support;
        segment.support = support * lasting_share(push, expected.z, material.fall);
    }
}

/// Returns the fraction of a contact's `push` to expect in the next sub-step. A steady load may
/// build up gradually, but an impact must not be repeated.
#[inline(always)]
pub(super) fn lasting_share<L: Lanes>(push: L, expected: L, fall: L) -> L {
    ((expected + fall + fall) / push.at_least(L::all(1e-12))).at_most(L::all(1.0))
}
