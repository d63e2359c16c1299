//! Resistance at the joints: a lash's stiffness, and a rope's bend limit and inner friction.
//!
//! The stiffness is an implicit spring on the difference between neighbouring directions, and the
//! limit a brake on it. Each joint involves three points, so the system has five diagonals, and one
//! factorisation serves all three axes.

use super::lanes::{Lanes, Vector};
use super::material::Material;
use super::state::{Environment, Segment, SegmentSpec};

/// Keeps a long run of locked joints solvable in single precision.
const LEAST_YIELD: f32 = 1e-5;

/// A joint's row of the LDLᵀ factorisation.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Row<L> {
    /// The rest length over the length, of the segment after the joint.
    leverage: L,
    /// The multiples of the row before, and of the one before that, which were taken from this one.
    multiples: [L; 2],
    /// The inverse of the pivot, or 0 for a joint that is free.
    inverse_pivot: L,
    load: Vector<L>,
}

/// Applies the bending impulses. With `LASH`, every joint resists bending, including the one at the
/// handle. In a rope, only joints near the limit resist.
pub(super) fn solve<L: Lanes, const LASH: bool>(
    segments: &mut [Segment<L>],
    specs: &[SegmentSpec<L>],
    rows: &mut [Row<L>],
    material: &Material<L>,
    environment: &Environment<L>,
) {
    let (zero, one) = (L::all(0.0), L::all(1.0));
    let (specs, rows) = (&specs[..segments.len()], &mut rows[..segments.len()]);
    let recovery = material.rest_length / material.lookahead;

    let (mut near_velocity, mut near_direction) = (environment.anchor_velocity, environment.handle);
    let mut near_turning = environment.handle_rate * material.rest_length;
    let mut near_inverse_masses = [zero; 2];
    let mut near = [Row::<L>::default(); 2];
    for (index, ((segment, spec), row)) in
        segments.iter().zip(specs).zip(rows.iter_mut()).enumerate()
    {
        let leverage = if LASH {
            one
        } else {
            material.rest_length / segment.length
        };
        let turning = (segment.velocity - near_velocity) * leverage;
        let bending = turning - near_turning;
        // The joint's bend, as the speed that would undo it within the lookahead.
        let bend = (segment.direction - near_direction) * recovery;
        let (resisted, grip) = if LASH {
            (bend + bending, spec.present)
        } else if index == 0 {
            (bending, zero)
        } else {
            (
                bending,
                spec.present * share_to_stop(bend, bending, material.free_chord * recovery),
            )
        };

        let (before, earlier) = (near[0].leverage, near[1].leverage);
        let middle = leverage + before;
        let diagonal = leverage * leverage * spec.inverse_mass
            + middle * middle * near_inverse_masses[0]
            + before * before * near_inverse_masses[1];
        let diagonal = diagonal * L::all(1.0 + LEAST_YIELD) + material.softness * spec.flexibility;
        let second = before * earlier * near_inverse_masses[1];
        let first = -before
            * (middle * near_inverse_masses[0] + (before + earlier) * near_inverse_masses[1])
            - second * near[0].multiples[0];
        let multiples = [
            first * near[0].inverse_pivot,
            second * near[1].inverse_pivot,
        ];
        let pivot = diagonal - multiples[1] * second - multiples[0] * first;
        *row = Row {
            leverage,
            multiples,
            inverse_pivot: grip
                / (if LASH {
                    pivot
                } else {
                    pivot * grip + diagonal * (one - grip)
                })
                .at_least(L::all(LEAST_YIELD)),
            load: resisted - near[1].load * multiples[1] - near[0].load * multiples[0],
        };

        near = [*row, near[0]];
        near_inverse_masses = [spec.inverse_mass, near_inverse_masses[0]];
        (near_velocity, near_direction, near_turning) =
            (segment.velocity, segment.direction, turning);
    }

    let (mut far_moment, mut far_shear) = (Vector::<L>::default(), Vector::default());
    let mut owed = [Vector::default(); 2];
    for ((segment, spec), row) in segments.iter_mut().zip(specs).zip(rows).rev() {
        let moment = row.load * row.inverse_pivot - owed[0];
        owed = [
            owed[1] + moment * row.multiples[0],
            moment * row.multiples[1],
        ];
        let shear = (moment - far_moment) * row.leverage;
        segment.velocity += (far_shear - shear) * spec.inverse_mass;
        (far_moment, far_shear) = (moment, shear);
    }
}

/// Applies a rope's internal friction. Without it, a sharp pull would leave the rope crumpled in a
/// vibrating zigzag.
pub(super) fn damp_zigzag<L: Lanes>(
    segments: &mut [Segment<L>],
    specs: &[SegmentSpec<L>],
    material: &Material<L>,
    environment: &Environment<L>,
) {
    let specs = &specs[..segments.len()];
    let relative = |segments: &[Segment<L>], index: usize| {
        segments[index].velocity
            - index
                .checked_sub(1)
                .map_or(environment.anchor_velocity, |near| segments[near].velocity)
    };
    let mut turning = relative(segments, segments.len() - 1);
    let (mut far_moment, mut far_shear) = (Vector::<L>::default(), Vector::default());
    for (index, spec) in specs.iter().enumerate().rev() {
        let near_turning = index
            .checked_sub(1)
            .map_or(turning, |near| relative(segments, near));
        let moment = (turning - near_turning) * (material.inner_friction * spec.present);
        let shear = moment - far_moment;
        segments[index].velocity += (far_shear - shear) * spec.inverse_mass;
        (turning, far_moment, far_shear) = (near_turning, moment, shear);
    }
}

/// Returns the fraction of its `bending` speed that a joint must lose to stay within `free`. A
/// joint that is already past `free` is only kept from bending further.
///
/// The limit only brakes. Pushing a joint back would add energy, because the rest of the rope acts
/// as a lever.
#[inline(always)]
fn share_to_stop<L: Lanes>(bend: Vector<L>, bending: Vector<L>, free: L) -> L {
    let excess = (bend + bending).length() - bend.length().at_least(free);
    (excess / bending.length())
        .at_least(L::all(0.0))
        .at_most(L::all(1.0))
}
