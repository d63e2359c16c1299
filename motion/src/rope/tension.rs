//! The tensions that keep every segment at its length: a tridiagonal system, solved directly.

use super::lanes::{Lanes, Vector};
use super::material::Material;
use super::overload::load;
use super::state::{Build, Link, Surroundings};

/// The largest turn in a sub-step, in radians, that is paid its full centripetal pull. A faster one loses energy.
const RESOLVED_TURN: f32 = 0.3;

/// A row after elimination: its tension is `own + from_next ·` the next segment's tension.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Row<L> {
    own: L,
    from_next: L,
    /// The sum of the inverse masses at its ends.
    mobility: L,
    /// The segment's stretch for a unit of tension in this sub-step; 0 at either end of a spring's range.
    give: L,
}

/// Applies the tensions to the velocities, and gives elastic segments their new lengths. Returns the greatest [`load`].
pub(super) fn solve<L: Lanes, const ELASTIC: bool>(
    links: &mut [Link<L>],
    builds: &[Build<L>],
    rows: &mut [Row<L>],
    material: &Material<L>,
    around: &Surroundings<L>,
) -> L {
    let (zero, one) = (L::all(0.0), L::all(1.0));
    let (builds, rows) = (&builds[..links.len()], &mut rows[..links.len()]);
    let rate = one / material.seconds;
    let most_swing = L::all(RESOLVED_TURN * RESOLVED_TURN / 2.0) * material.rest_length * rate;
    let half_step = material.seconds * L::all(0.5);
    let rigid_half_turn = half_step / material.rest_length;
    let yielding = one + material.slack;

    let (mut near_velocity, mut near_inverse_mass) = (around.anchor_velocity, zero);
    let (mut near_coupling, mut near_row) = (zero, Row::<L>::default());
    for (index, (link, build)) in links.iter().zip(builds).enumerate() {
        let relative = link.velocity - near_velocity;
        let along = relative.dot(link.direction);
        // Sideways motion lengthens a segment too; leaving this out would drain a swing's energy.
        // Closing the ends no faster than they were parting can't add any.
        let half_turn = if ELASTIC {
            half_step / link.length
        } else {
            rigid_half_turn
        };
        let swing = (relative.length_squared() - along * along) * half_turn;
        let mut parting = along + swing.at_most(along.at_least(zero)).at_most(most_swing);
        let mobility = build.inverse_mass + near_inverse_mass;
        let mut diagonal = mobility * yielding;
        let mut give = zero;
        if ELASTIC {
            give = spring_give(link, material);
            parting =
                parting + zero.if_below(give, (link.length - material.rest_length) * rate, zero);
            diagonal = diagonal + give * rate;
        }
        let coupling = links.get(index + 1).map_or(zero, |far| {
            build.inverse_mass * link.direction.dot(far.direction)
        });
        let inverse_pivot =
            build.present / (diagonal - near_coupling * near_row.from_next).at_least(L::all(1e-6));
        near_row = Row {
            own: (parting + near_coupling * near_row.own) * inverse_pivot,
            from_next: coupling * inverse_pivot,
            mobility,
            give,
        };
        rows[index] = near_row;
        (near_velocity, near_inverse_mass, near_coupling) =
            (link.velocity, build.inverse_mass, coupling);
    }

    let (mut far_tension, mut far_impulse, mut greatest_load) = (zero, Vector::default(), zero);
    for ((link, build), row) in links.iter_mut().zip(builds).zip(rows).rev() {
        link.tension = row.own + row.from_next * far_tension;
        let impulse = link.direction * link.tension;
        link.velocity += (far_impulse - impulse) * build.inverse_mass;
        if ELASTIC {
            let sprung = material.rest_length + row.give * link.tension;
            let sprung = sprung.at_least(material.shortest).at_most(material.longest);
            link.length = zero.if_below(row.give, sprung, link.length);
        }
        (far_tension, far_impulse) = (link.tension, impulse);
        greatest_load = greatest_load.at_least(load(link.tension, row.mobility));
    }
    greatest_load
}

/// A spring is rigid for as long as its load holds it at an end of its range.
#[inline(always)]
fn spring_give<L: Lanes>(link: &Link<L>, material: &Material<L>) -> L {
    let zero = L::all(0.0);
    let wanted = material.rest_length + material.give * link.tension;
    let unless_longest =
        wanted
            .at_most(link.length)
            .if_below(material.longest, material.give, zero);
    material
        .shortest
        .if_below(wanted.at_least(link.length), unless_longest, zero)
}
