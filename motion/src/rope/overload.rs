//! Stabilises segments whose tension is too high for the length of a sub-step.
//!
//! Under enough tension, a sideways wave crosses a segment within one sub-step, and the rope would
//! zigzag without bound. Integrating that part of the tension implicitly is the same as adding a
//! damper across the segment. This gives another tridiagonal system, which most sub-steps don't
//! need to solve.

use super::lanes::{Lanes, Vector};
use super::material::Material;
use super::state::{Environment, Segment, SegmentSpec};

/// The highest load, `tension · inverse masses · seconds ÷ length`, that is left undamped. A rope
/// is stable up to 2.
const SAFE_LOAD: f32 = 0.5;

/// A row after elimination: its impulse is `own + from_next ·` the next segment's impulse.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Row<L> {
    own: Vector<L>,
    from_next: L,
}

/// Damps the motion across every overloaded segment.
pub(super) fn stabilise<L: Lanes>(
    segments: &mut [Segment<L>],
    specs: &[SegmentSpec<L>],
    rows: &mut [Row<L>],
    material: &Material<L>,
    environment: &Environment<L>,
    greatest_load: L,
) {
    let (zero, one) = (L::all(0.0), L::all(1.0));
    if (L::all(SAFE_LOAD) * material.rest_length).lanes_below(greatest_load * material.seconds) == 0
    {
        return;
    }
    let (mut near_velocity, mut near_inverse_mass) = (environment.anchor_velocity, zero);
    let mut near_row = Row::<L>::default();
    for ((segment, spec), row) in segments.iter().zip(specs).zip(rows.iter_mut()) {
        let mobility = spec.inverse_mass + near_inverse_mass;
        let length = segment.length.at_least(material.rest_length);
        let excess = (load(segment.tension, mobility) * material.seconds
            - L::all(SAFE_LOAD) * length)
            .at_least(zero);
        let pivot = mobility - near_inverse_mass * near_row.from_next;
        let inverse_pivot = excess / (pivot * excess + mobility.at_least(one) * segment.length);
        near_row = Row {
            own: (segment.velocity - near_velocity + near_row.own * near_inverse_mass)
                * inverse_pivot,
            from_next: spec.inverse_mass * inverse_pivot,
        };
        *row = near_row;
        (near_velocity, near_inverse_mass) = (segment.velocity, spec.inverse_mass);
    }

    let mut far_impulse = Vector::default();
    for ((segment, spec), row) in segments.iter_mut().zip(specs).zip(rows).rev() {
        let impulse = row.own + far_impulse * row.from_next;
        segment.velocity += (far_impulse - impulse) * spec.inverse_mass;
        far_impulse = impulse;
    }
}

/// The speed that a segment's tension, pulling or pushing, would give its two ends.
#[inline(always)]
pub(super) fn load<L: Lanes>(tension: L, mobility: L) -> L {
    tension.at_least(-tension) * mobility
}
