//! The tensions that keep every segment at its length: a tridiagonal system, solved directly.

use super::lanes::{Lanes, Vector};
use super::material::Material;
use super::overload::load;
use super::state::{Environment, Segment, SegmentSpec};

/// The largest rotation in a sub-step, in radians, that gets its full centripetal force. A faster
/// rotation loses energy.
const RESOLVED_TURN: f32 = 0.3;

/// A row after elimination: its tension is `own + from_next ·` the next segment's tension.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Row<L> {
    own: L,
    from_next: L,
    /// The sum of the inverse masses at its ends.
    mobility: L,
    /// The segment's stretch for a unit of tension in this sub-step; 0 at either end of a spring's
    /// range.
    compliance: L,
}

/// Applies the tensions to the velocities, and gives elastic segments their new lengths. Returns
/// the greatest [`load`].
pub(super) fn solve<L: Lanes, const ELASTIC: bool>(
    segments: &mut [Segment<L>],
    specs: &[SegmentSpec<L>],
    rows: &mut [Row<L>],
    material: &Material<L>,
    environment: &Environment<L>,
) -> L {
    let (zero, one) = (L::all(0.0), L::all(1.0));
    let (specs, rows) = (&specs[..segments.len()], &mut rows[..segments.len()]);
    let rate = one / material.seconds;
    let most_swing =
        L::all(RESOLVED_TURN * RESOLVED_TURN / 2.0) * material.rest_length * rate * material.swing;
    let half_step = material.seconds * L::all(0.5);
    let rigid_half_turn = half_step / material.rest_length;
    let yielding = one + material.slack;

    let (mut near_velocity, mut near_inverse_mass) = (environment.anchor_velocity, zero);
    let (mut near_coupling, mut near_row) = (zero, Row::<L>::default());
    for (index, (segment, spec)) in segments.iter().zip(specs).enumerate() {
        let relative = segment.velocity - near_velocity;
        let along = relative.dot(segment.direction);
        // Sideways motion also lengthens a segment, and ignoring that would drain a swing's energy.
        // The correction closes the ends no faster than they were separating, so it can't add
        // energy.
        let half_turn = if ELASTIC {
            half_step / segment.length
        } else {
            rigid_half_turn
        };
        let swing = (relative.length_squared() - along * along) * half_turn;
        let mut parting = along + swing.at_most(along.at_least(zero)).at_most(most_swing);
        let mobility = spec.inverse_mass + near_inverse_mass;
        let mut diagonal = mobility * yielding;
        let mut compliance = zero;
        if ELASTIC {
            compliance = spring_compliance(segment, material);
            parting = parting
                + zero.if_below(
                    compliance,
                    (segment.length - material.rest_length) * rate,
                    zero,
                );
            diagonal = diagonal + compliance * rate;
        }
        let coupling = segments.get(index + 1).map_or(zero, |far| {
            spec.inverse_mass * segment.direction.dot(far.direction)
        });
        let inverse_pivot =
            spec.present / (diagonal - near_coupling * near_row.from_next).at_least(L::all(1e-6));
        near_row = Row {
            own: (parting + near_coupling * near_row.own) * inverse_pivot,
            from_next: coupling * inverse_pivot,
            mobility,
            compliance,
        };
        rows[index] = near_row;
        (near_velocity, near_inverse_mass, near_coupling) =
            (segment.velocity, spec.inverse_mass, coupling);
    }

    let (mut far_tension, mut far_impulse, mut greatest_load) = (zero, Vector::default(), zero);
    for ((segment, spec), row) in segments.iter_mut().zip(specs).zip(rows).rev() {
        segment.tension = row.own + row.from_next * far_tension;
        let impulse = segment.direction * segment.tension;
        segment.velocity += (far_impulse - impulse) * spec.inverse_mass;
        if ELASTIC {
            let sprung = material.rest_length + row.compliance * segment.tension;
            let sprung = sprung.at_least(material.shortest).at_most(material.longest);
            segment.length = zero.if_below(row.compliance, sprung, segment.length);
        }
        (far_tension, far_impulse) = (segment.tension, impulse);
        greatest_load = greatest_load.at_least(load(segment.tension, row.mobility));
    }
    greatest_load
}

/// A spring is rigid for as long as its load holds it at an end of its range.
#[inline(always)]
fn spring_compliance<L: Lanes>(segment: &Segment<L>, material: &Material<L>) -> L {
    let zero = L::all(0.0);
    let wanted = material.rest_length + material.compliance * segment.tension;
    let unless_longest =
        wanted
            .at_most(segment.length)
            .if_below(material.longest, material.compliance, zero);
    material
        .shortest
        .if_below(wanted.at_least(segment.length), unless_longest, zero)
}
