//! Resistance at the joints: a lash's stiffness, and a rope's bend limit and inner friction.
//!
//! The stiffness is an implicit spring on the difference between neighbouring directions, and the limit a brake on it.
//! Each joint involves three points, so the system has five diagonals, and one factorisation serves all three axes.

use super::lanes::{Lanes, Vector};
use super::material::Material;
use super::state::{Build, Link, Surroundings};

/// Keeps a long run of locked joints solvable in single precision.
const LEAST_YIELD: f32 = 1e-5;

/// A joint's row of the LDLᵀ factorisation.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Row<L> {
    /// The rest length over the length, of the segment after the joint.
    leverage: L,
    /// The multiples of the row before, and of the one before that, which were taken from this one.
    multiples: [L; 2],
    /// 0 for a joint that is free.
    inverse_pivot: L,
    load: Vector<L>,
}

/// Applies the joints' impulses. A `LASH` resists every bend, at the handle too; a rope only those near its limit.
pub(super) fn solve<L: Lanes, const LASH: bool>(
    links: &mut [Link<L>],
    builds: &[Build<L>],
    rows: &mut [Row<L>],
    material: &Material<L>,
    around: &Surroundings<L>,
) {
    let (zero, one) = (L::all(0.0), L::all(1.0));
    let (builds, rows) = (&builds[..links.len()], &mut rows[..links.len()]);
    let recovery = material.rest_length / material.lookahead;

    let (mut near_velocity, mut near_direction) = (around.anchor_velocity, around.handle);
    let mut near_turning = around.handle_rate * material.rest_length;
    let mut near_inverse_masses = [zero; 2];
    let mut near = [Row::<L>::default(); 2];
    for (index, ((link, build), row)) in links.iter().zip(builds).zip(rows.iter_mut()).enumerate() {
        let leverage = if LASH {
            one
        } else {
            material.rest_length / link.length
        };
        let turning = (link.velocity - near_velocity) * leverage;
        let bending = turning - near_turning;
        // The joint's bend, as the speed that would undo it within the lookahead.
        let bend = (link.direction - near_direction) * recovery;
        let (resisted, grip) = if LASH {
            (bend + bending, build.present)
        } else if index == 0 {
            (bending, zero)
        } else {
            (
                bending,
                build.present * share_to_stop(bend, bending, material.free_chord * recovery),
            )
        };

        let (before, earlier) = (near[0].leverage, near[1].leverage);
        let middle = leverage + before;
        let diagonal = leverage * leverage * build.inverse_mass
            + middle * middle * near_inverse_masses[0]
            + before * before * near_inverse_masses[1];
        let diagonal = diagonal * L::all(1.0 + LEAST_YIELD) + material.softness * build.limpness;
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
        near_inverse_masses = [build.inverse_mass, near_inverse_masses[0]];
        (near_velocity, near_direction, near_turning) = (link.velocity, link.direction, turning);
    }

    let (mut far_moment, mut far_shear) = (Vector::<L>::default(), Vector::default());
    let mut owed = [Vector::default(); 2];
    for ((link, build), row) in links.iter_mut().zip(builds).zip(rows).rev() {
        let moment = row.load * row.inverse_pivot - owed[0];
        owed = [
            owed[1] + moment * row.multiples[0],
            moment * row.multiples[1],
        ];
        let shear = (moment - far_moment) * row.leverage;
        link.velocity += (far_shear - shear) * build.inverse_mass;
        (far_moment, far_shear) = (moment, shear);
    }
}

/// Applies a rope's inner friction, without which a sharp pull would leave it crumpled into a shivering zigzag.
pub(super) fn calm<L: Lanes>(
    links: &mut [Link<L>],
    builds: &[Build<L>],
    material: &Material<L>,
    around: &Surroundings<L>,
) {
    let builds = &builds[..links.len()];
    let relative = |links: &[Link<L>], index: usize| {
        links[index].velocity
            - index
                .checked_sub(1)
                .map_or(around.anchor_velocity, |near| links[near].velocity)
    };
    let mut turning = relative(links, links.len() - 1);
    let (mut far_moment, mut far_shear) = (Vector::<L>::default(), Vector::default());
    for (index, build) in builds.iter().enumerate().rev() {
        let near_turning = index
            .checked_sub(1)
            .map_or(turning, |near| relative(links, near));
        let moment = (turning - near_turning) * (material.inner_friction * build.present);
        let shear = moment - far_moment;
        links[index].velocity += (far_shear - shear) * build.inverse_mass;
        (turning, far_moment, far_shear) = (near_turning, moment, shear);
    }
}

/// The share of its `bending` that a joint must lose to stay within `free`, or where it is if that is further.
///
/// A limit only ever brakes. Pushing a joint back, with the rest of the rope as a lever, would add energy.
#[inline(always)]
fn share_to_stop<L: Lanes>(bend: Vector<L>, bending: Vector<L>, free: L) -> L {
    let excess = (bend + bending).length() - bend.length().at_least(free);
    (excess / bending.length())
        .at_least(L::all(0.0))
        .at_most(L::all(1.0))
}
