//! Keeps linked points at their distances.

use glam::DVec3;
use wide::f32x4;

use super::mesh::GROUP;
use super::rows::{Rows, lanes};

/// One link in each lane.
#[derive(Clone, Copy, Debug)]
struct Group<L> {
    from: [u16; GROUP],
    to: [u16; GROUP],
    rest_squared: L,
    /// How much of a correction each end takes. A pinned end takes none.
    from_share: L,
    to_share: L,
    /// Whether every end takes half, as in most groups.
    is_even: bool,
}

/// Links that are all equally firm.
#[derive(Clone, Debug)]
pub(super) struct Links<L> {
    groups: Vec<Group<L>>,
    /// The share of a link's error that one step removes, when it is too long and too short.
    firmness: [f32; 2],
}

impl<L: Rows> Links<L> {
    /// `rest` and `is_free` include the point that fills groups.
    pub fn new(links: &[[u16; 2]], rest: &[DVec3], is_free: &[bool], firmness: [f32; 2]) -> Self {
        let group = |links: &[[u16; 2]]| {
            let end = |end: usize| std::array::from_fn(|lane| links[lane % L::WIDTH][end]);
            let share = |end: usize| {
                lanes(|lane| {
                    let free = links[lane].map(|point| f64::from(is_free[usize::from(point)]));
                    free[end] / (free[0] + free[1]).max(1.0)
                })
            };
            Group {
                from: end(0),
                to: end(1),
                rest_squared: lanes(|lane| {
                    let [from, to] = links[lane].map(|point| rest[usize::from(point)]);
                    from.distance_squared(to).max(1e-12)
                }),
                from_share: share(0),
                to_share: share(1),
                is_even: links
                    .as_flattened()
                    .iter()
                    .all(|&point| is_free[usize::from(point)]),
            }
        };
        Self {
            groups: links.chunks_exact(L::WIDTH).map(group).collect(),
            firmness,
        }
    }

    pub fn solve(&self, rows: &mut [f32x4]) {
        let [when_long, when_short] = self.firmness.map(L::all);
        for group in &self.groups {
            let (from, to) = (L::gather(rows, group.from), L::gather(rows, group.to));
            let span = L::difference(to, from);
            let squared = L::to_lanes(span).length_squared();
            // Near the rest length this equals 1 - rest / length. It needs no root, and is bounded.
            let error = (squared - group.rest_squared) / (squared + group.rest_squared);
            let pull = error * error.if_below(L::all(0.0), when_short, when_long);
            let (from, to) = if group.is_even {
                let shift = L::scaled(span, pull * L::all(0.5));
                (L::sum(from, shift), L::difference(to, shift))
            } else {
                (
                    L::sum(from, L::scaled(span, pull * group.from_share)),
                    L::difference(to, L::scaled(span, pull * group.to_share)),
                )
            };
            L::scatter(rows, group.from, from);
            L::scatter(rows, group.to, to);
        }
    }
}
