//! Turns each segment by its velocities, within the hard limits of `bend` and the floor.

use super::lanes::{Lanes, Vector};
use super::material::Material;
use super::state::{Link, Surroundings};

/// The bend limit gives up on a segment that it would put this share of its length under the floor.
const HOPELESS_DIP: f32 = 0.1;

/// Turns the segments by a sub-step's worth of their velocities.
pub(super) fn turn<L: Lanes>(
    links: &mut [Link<L>],
    material: &Material<L>,
    around: &Surroundings<L>,
) {
    let one = L::all(1.0);
    let mut near_velocity = around.anchor_velocity;
    for link in links {
        let relative = link.velocity - near_velocity;
        let turn = (relative - link.direction * relative.dot(link.direction))
            * (material.seconds / link.length);
        let kept = one - turn.length_squared().at_most(one) * L::all(0.5);
        let turned = link.direction * kept + turn;
        link.direction = turned * (one / turned.length_squared().root());
        near_velocity = link.velocity;
    }
}

/// Works out the points from the directions, first turning those that break a limit. The floor has the last word.
pub(super) fn place<L: Lanes, const BEND_LIMITED: bool>(
    links: &mut [Link<L>],
    material: &Material<L>,
    floor: L,
) {
    let mut position = Vector::<L>::default();
    let mut near_direction = None;
    for link in links {
        if BEND_LIMITED && let Some(near_direction) = near_direction {
            let limited = within_bend(link.direction, near_direction, material);
            // Aimed into the floor and tilted back out, it would swing the lying rope round at every wobble above it.
            let least_rise = floor - position.z - link.length * L::all(HOPELESS_DIP);
            link.direction =
                Vector::if_below(limited.z * link.length, least_rise, link.direction, limited);
        }
        link.direction = above_floor(link.direction, link.length, floor - position.z);
        position += link.direction * link.length;
        position.z = position.z.at_least(floor);
        link.position = position;
        near_direction = Some(link.direction);
    }
}

#[inline(always)]
fn within_bend<L: Lanes>(
    direction: Vector<L>,
    near: Vector<L>,
    material: &Material<L>,
) -> Vector<L> {
    let cos = direction.dot(near);
    let aside = direction - near * cos;
    let sin = aside.length();
    // The sine of the angle that is left, which unlike a cosine stays precise for small limits.
    let spare = material.bend_sin * cos - material.bend_cos * sin;
    if spare.lanes_below(L::all(0.0)) == 0 {
        return direction;
    }
    let limited = near * material.bend_cos + aside * (material.bend_sin / sin);
    // A segment that doubles straight back has no side to open toward.
    let limited = Vector::if_below(cos, L::all(-0.9999), near, limited);
    Vector::if_below(
        spare,
        L::all(0.0),
        limited * (L::all(1.0) / limited.length()),
        direction,
    )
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
    let level = Vector {
        z: zero,
        ..direction
    };
    // A segment that comes straight down has to give way to some side.
    let any_side = Vector {
        x: L::all(0.6),
        y: L::all(0.8),
        z: zero,
    };
    let level = Vector::if_below(level.length_squared(), L::all(1e-16), any_side, level);
    let spread = ((one - z * z).at_least(zero) / level.length_squared()).root();
    Vector::if_below(
        rise,
        least_rise,
        Vector {
            z,
            ..level * spread
        },
        direction,
    )
}
