//! An area's geometry, in its own frame.

use glam::{DVec2, DVec3};
use whipcord_motion::Bounds;

/// A point this close to the boundary is inside, whichever way a rotation has rounded it.
pub(super) const EDGE_METRES: f64 = 1e-9;
/// A prism without a height reaches this far up and down, which is beyond the world.
const UNBOUNDED_METRES: f64 = 400_000.0;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum AreaShape {
    Box {
        min: DVec3,
        max: DVec3,
    },
    Sphere {
        radius: f64,
    },
    /// A polygon that rises from z = 0. A height of 0 is unbounded both ways.
    Prism {
        points: Vec<DVec2>,
        height: f64,
    },
}

impl AreaShape {
    pub(super) fn bounds(&self) -> Bounds {
        match self {
            &Self::Box { min, max } => Bounds::around([min, max]),
            &Self::Sphere { radius } => Bounds::around([DVec3::ZERO]).grown(radius),
            Self::Prism { points, height } => Bounds::around(
                heights(*height)
                    .into_iter()
                    .flat_map(|z| points.iter().map(move |point| point.extend(z))),
            ),
        }
    }

    /// How far a point is from the boundary. It is negative inside.
    pub(super) fn signed_distance(&self, point: DVec3) -> f64 {
        // Each part says how far the point is beyond one pair of faces.
        let beyond = match self {
            &Self::Sphere { radius } => return point.length() - radius,
            &Self::Box { min, max } => (min - point).max(point - max),
            Self::Prism { points, height } => {
                let [bottom, top] = heights(*height);
                let sideways = polygon_distance(points, point.truncate());
                DVec3::new(sideways, bottom - point.z, point.z - top)
            }
        };
        beyond.max(DVec3::ZERO).length() + beyond.max_element().min(0.0)
    }

    /// The share of the way between two points at which the line first touches the shape.
    pub(super) fn first_touch(&self, from: DVec3, to: DVec3) -> Option<f64> {
        let step = to - from;
        if let &Self::Sphere { radius } = self {
            let share = (-from.dot(step) / step.length_squared()).clamp(0.0, 1.0);
            let spare = radius * radius - (from + step * share).length_squared();
            return (spare >= 0.0).then(|| (share - spare.sqrt() / step.length()).max(0.0));
        }
        let (first, last) = clip(&self.bounds(), from, step)?;
        let Self::Prism { points, .. } = self else {
            return Some(first);
        };
        let [start, end] = [first, last].map(|share| (from + step * share).truncate());
        if polygon_distance(points, start) <= 0.0 {
            return Some(first);
        }
        let crossings = edges(points).filter_map(|edge| crossing((start, end), edge));
        Some(first + (last - first) * crossings.reduce(f64::min)?)
    }
}

fn heights(height: f64) -> [f64; 2] {
    if height == 0.0 {
        [-UNBOUNDED_METRES, UNBOUNDED_METRES]
    } else {
        [0.0, height]
    }
}

/// The shares of a step between which it is inside a box.
fn clip(bounds: &Bounds, from: DVec3, step: DVec3) -> Option<(f64, f64)> {
    let (mut first, mut last) = (0.0_f64, 1.0_f64);
    for axis in 0..3 {
        let (low, high) = (
            bounds.min[axis] - from[axis] - EDGE_METRES,
            bounds.max[axis] - from[axis] + EDGE_METRES,
        );
        if step[axis] != 0.0 {
            let (a, b) = (low / step[axis], high / step[axis]);
            (first, last) = (first.max(a.min(b)), last.min(a.max(b)));
        } else if low > 0.0 || high < 0.0 {
            return None;
        }
    }
    (first <= last).then_some((first, last))
}

type Edge = (DVec2, DVec2);

fn edges(points: &[DVec2]) -> impl Iterator<Item = Edge> {
    let next = points.iter().cycle().skip(1);
    points.iter().copied().zip(next.copied())
}

fn edge_distance((a, b): Edge, point: DVec2) -> f64 {
    let share = ((point - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0);
    point.distance(a.lerp(b, share))
}

/// How far a point is from a polygon's outline. It is negative inside.
fn polygon_distance(points: &[DVec2], point: DVec2) -> f64 {
    let (mut nearest, mut is_inside) = (f64::MAX, false);
    for (a, b) in edges(points) {
        nearest = nearest.min(edge_distance((a, b), point));
        is_inside ^= (a.y > point.y) != (b.y > point.y)
            && point.x < a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x);
    }
    if is_inside { -nearest } else { nearest }
}

/// The share along the first line at which it crosses the second.
fn crossing((a, b): Edge, (c, d): Edge) -> Option<f64> {
    let turn = (b - a).perp_dot(d - c);
    let shares = [d - c, b - a].map(|along| (c - a).perp_dot(along) / turn);
    let is_within = shares.iter().all(|share| (0.0..=1.0).contains(share));
    is_within.then_some(shares[0])
}

/// The first two edges of a polygon that cross or touch, each by the index of its first point.
/// Neighbouring points must differ.
pub(crate) fn self_crossing(points: &[DVec2]) -> Option<(usize, usize)> {
    let all: Vec<Edge> = edges(points).collect();
    let is_on = |edge, point| edge_distance(edge, point) <= EDGE_METRES;
    let mut pairs = (0..all.len()).flat_map(|later| (0..later).map(move |first| (first, later)));
    pairs.find(|&(first, later)| {
        let (one, other) = (all[first], all[later]);
        // Neighbours share a point, so they are at fault only if one folds back on the other.
        if later == first + 1 {
            is_on(one, other.1) || is_on(other, one.0)
        } else if (first, later) == (0, all.len() - 1) {
            is_on(one, other.0) || is_on(other, one.1)
        } else {
            crossing(one, other).is_some() || is_on(one, other.0) || is_on(other, one.0)
        }
    })
}
