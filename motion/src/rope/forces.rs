//! What acts on each point alone: gravity, damping, air, the shape's pull and the floor.

use super::lanes::{Lanes, Vector};
use super::material::Material;
use super::state::{Build, Goal, Link, Surroundings};

/// No point enters a sub-step faster than this through the air, in m/s.
pub(super) const TOP_SPEED: f32 = 400.0;

/// Applies damping, air and gravity, and the support that the floor is expected to give.
pub(super) fn accelerate<L: Lanes>(
    links: &mut [Link<L>],
    builds: &[Build<L>],
    material: &Material<L>,
) {
    let one = L::all(1.0);
    for (link, build) in links.iter_mut().zip(builds) {
        let mut airflow = link.velocity * material.retained;
        airflow.x = airflow.x - material.wind;
        let speed = airflow.length_squared().root();
        // Dividing is the exact solution for quadratic drag, so it can't overshoot.
        let slowing = (one + material.drag * build.exposure * speed)
            .at_least(speed * L::all(1.0 / TOP_SPEED));
        let mut velocity = airflow * (one / slowing);
        velocity.x = velocity.x + material.wind;
        velocity.z = velocity.z - material.fall;
        link.velocity = velocity + link.support;
    }
}

/// Draws each point toward its goal, and moves the goals on by a sub-step.
pub(super) fn pull<L: Lanes>(
    links: &mut [Link<L>],
    goals: &mut [Goal<L>],
    material: &Material<L>,
    around: &Surroundings<L>,
) {
    for (link, goal) in links.iter_mut().zip(goals) {
        let goal_velocity = around.anchor_velocity + goal.velocity;
        let closing =
            link.velocity - goal_velocity + (goal.position - link.position) * material.pull;
        link.velocity = goal_velocity + closing * material.pull_retained;
        goal.position += goal.velocity * material.seconds;
    }
}

/// Replaces the expected support with what it takes to stop each point at the floor, with Coulomb friction.
///
/// Carrying the support from one sub-step to the next lets the tensions allow for it, so a lying rope doesn't creep.
pub(super) fn meet_floor<L: Lanes>(
    links: &mut [Link<L>],
    material: &Material<L>,
    around: &Surroundings<L>,
) {
    let (zero, one) = (L::all(0.0), L::all(1.0));
    let rate = one / material.seconds;
    for link in links {
        let expected = link.support;
        link.velocity -= expected;
        let steepest =
            ((around.floor - link.position.z) * rate + around.anchor_velocity.z).at_most(zero);
        if link.velocity.z.lanes_below(steepest) == 0 {
            link.support = Vector::default();
            continue;
        }
        let push = (steepest - link.velocity.z).at_least(zero);
        let sliding = Vector {
            z: zero,
            ..link.velocity
        };
        let braking = -(material.friction * push / sliding.length()).at_most(one);
        let support = Vector {
            x: sliding.x * braking,
            y: sliding.y * braking,
            z: push,
        };
        link.velocity += support;
        link.support = support * lasting_share(push, expected.z, material.fall);
    }
}

/// How much of a contact's `push` to expect again. A load may build up; an impact must not be repeated.
#[inline(always)]
pub(super) fn lasting_share<L: Lanes>(push: L, expected: L, fall: L) -> L {
    ((expected + fall + fall) / push.at_least(L::all(1e-12))).at_most(L::all(1.0))
}
