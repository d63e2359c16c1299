//! Turns each segment by its velocities, within the hard limits of `bend` and the floor.

use super::lanes::{Lanes, Vector};
use super::material::Material;
use super::state::{Build, Link, Surroundings};

/// Moves the rope on by a sub-step.
pub(super) fn advance<L: Lanes, const BEND_LIMITED: bool>(
    links: &mut [Link<L>],
    builds: &[Build<L>],
    material: &Material<L>,
    around: &Surroundings<L>,
) {
    let one = L::all(1.0);
    let (mut near_velocity, mut near_inverse_mass) = (around.anchor_velocity, L::all(0.0));
    for (link, build) in links.iter_mut().zip(builds) {
        // Under enough tension a sideways wave crosses a segment within one sub-step, and would zigzag without bound.
        // Turning such a segment as though it were longer slows the wave to what a sub-step can follow.
        let load = link.tension.at_least(-link.tension) * (build.inverse_mass + near_inverse_mass) * material.seconds;
        link.agility = material.seconds / link.length.at_least(load);
        let relative = link.velocity - near_velocity;
        let turn = (relative - link.direction * relative.dot(link.direction)) * link.agility;
        let turn_squared = turn.length_squared();
        let kept = one - turn_squared.at_most(one) * L::all(0.5);
        let turned = link.direction * kept + turn;
        link.direction = turned * (one / turned.length_squared().root());
        (near_velocity, near_inverse_mass) = (link.velocity, build.inverse_mass);
    }
    place::<L, BEND_LIMITED>(links, material, around.floor);
}

/// Works out the points from the directions, first turning those that break a limit. The floor has the last word.
pub(super) fn place<L: Lanes, const BEND_LIMITED: bool>(links: &mut [Link<L>], material: &Material<L>, floor: L) {
    let mut position = Vector::<L>::default();
    let mut near_direction = None;
    for link in links {
        if BEND_LIMITED && let Some(near_direction) = near_direction {
            link.direction = within_bend(link.direction, near_direction, material);
        }
        link.direction = above_floor(link.direction, link.length, floor - position.z);
        position += link.direction * link.length;
        position.z = position.z.at_least(floor);
        link.position = position;
        near_direction = Some(link.direction);
    }
}

#[inline(always)]
fn within_bend<L: Lanes>(direction: Vector<L>, near: Vector<L>, material: &Material<L>) -> Vector<L> {
    let cos = direction.dot(near);
    let aside = direction - near * cos;
    let sin = aside.length();
    // The sine of the angle that is left, which unlike a cosine stays precise for small limits.
    let spare = material.bend_sin * cos - material.bend_cos * sin;
    if spare.lanes_below(L::all(0.0)) == 0 {
        return direction;
    }
    let limited = near * material.bend_cos + aside * (material.bend_sin / sin);
    Vector::if_below(spare, L::all(0.0), limited * (L::all(1.0) / limited.length()), direction)
}

/// `direction`, tilted up just enough for a segment to rise by `least_rise`, which is not positive.
#[inline(always)]
pub(super) fn above_floor<L: Lanes>(direction: Vector<L>, length: L, least_rise: L) -> Vector<L> {
    let rise = direction.z * length;
    if rise.lanes_below(least_rise) == 0 {
        return direction;
    }
    let (zero, one) = (L::all(0.0), L::all(1.0));
    let z = least_rise / length;
    let level = Vector { z: zero, ..direction };
    // A segment that comes straight down has to give way to some side.
    let any_side = Vector { x: L::all(0.6), y: L::all(0.8), z: zero };
    let level = Vector::if_below(level.length_squared(), L::all(1e-16), any_side, level);
    let spread = ((one - z * z).at_least(zero) / level.length_squared()).root();
    Vector::if_below(rise, least_rise, Vector { z, ..level * spread }, direction)
}
