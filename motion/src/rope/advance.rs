//! Integrates each segment's direction from the velocities, and enforces the `bend` limit and the
//! floor.

use super::lanes::{Lanes, Vector};
use super::material::Material;
use super::state::{Environment, Segment};

/// The bend limit is skipped for a segment if it would put this fraction of the segment's length
/// under the floor.
const MAX_FLOOR_DIP: f32 = 0.1;

/// Rotates the segments by the velocities of their ends over one sub-step.
pub(super) fn turn<L: Lanes>(
    segments: &mut [Segment<L>],
    material: &Material<L>,
    environment: &Environment<L>,
) {
    let one = L::all(1.0);
    let mut near_velocity = environment.anchor_velocity;
    for segment in segments {
        let relative = segment.velocity - near_velocity;
        let turn = (relative - segment.direction * relative.dot(segment.direction))
            * (material.seconds / segment.length);
        let kept = one - turn.length_squared().at_most(one) * L::all(0.5);
        let turned = segment.direction * kept + turn;
        segment.direction = turned * (one / turned.length_squared().root());
        near_velocity = segment.velocity;
    }
}

/// Computes the points from the directions, after correcting any direction that breaks a limit. The
/// floor takes priority over the bend limit.
pub(super) fn place<L: Lanes, const BEND_LIMITED: bool>(
    segments: &mut [Segment<L>],
    material: &Material<L>,
    floor: L,
) {
    let mut position = Vector::<L>::default();
    let mut near_direction = None;
    for segment in segments {
        if BEND_LIMITED && let Some(near_direction) = near_direction {
            let limited = within_bend(segment.direction, near_direction, material);
            // If the limit aimed a segment into the floor and the floor tilted it back out, every
            // wobble higher up would swing the lying part of the rope around.
            let least_rise = floor - position.z - segment.length * L::all(MAX_FLOOR_DIP);
            segment.direction = Vector::if_below(
                limited.z * segment.length,
                least_rise,
                segment.direction,
                limited,
            );
        }
        segment.direction = above_floor(segment.direction, segment.length, floor - position.z);
        position += segment.direction * segment.length;
        position.z = position.z.at_least(floor);
        segment.position = position;
        near_direction = Some(segment.direction);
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
    // This is the sine of the angle that remains before the limit. Unlike a cosine, it stays
    // precise for small limits.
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
