//! Interpolates the lash shapes that are stored on an animation's keys.

use glam::DVec3;

use crate::track::slerp_direction;
use crate::{Animation, Blend};

#[derive(Clone, Copy, Debug)]
struct Piece {
    direction: DVec3,
    length: f64,
}

/// The interval between two keys that have lashes. Both lashes are resampled to the same number of
/// pieces.
#[derive(Clone, Debug)]
struct Span {
    start: f64,
    end: f64,
    pieces: Vec<[Piece; 2]>,
}

#[derive(Clone, Debug)]
pub(crate) struct KeyLashes {
    spans: Vec<Span>,
    blend: Blend,
}

impl KeyLashes {
    pub(crate) fn new(animation: &Animation) -> Self {
        let keys: Vec<_> = animation
            .keys
            .iter()
            .filter(|key| !key.lash.is_empty())
            .collect();
        let spans = keys.iter().enumerate().map(|(index, from)| {
            // The last lash stays in place for the rest of the animation.
            let (to, end) = keys
                .get(index + 1)
                .map_or((from, f64::INFINITY), |to| (to, to.time));
            let count = from.lash.len().max(to.lash.len());
            let pairs = pieces(&from.lash, count)
                .into_iter()
                .zip(pieces(&to.lash, count));
            Span {
                start: from.time,
                end,
                pieces: pairs.map(<[Piece; 2]>::from).collect(),
            }
        });
        Self {
            spans: spans.collect(),
            blend: animation.blend,
        }
    }

    /// Each piece as a vector `(along, right, up)`, or `None` before the first key that has a lash.
    pub(crate) fn pieces(&self, time: f64) -> Option<impl Iterator<Item = DVec3>> {
        let span = &self.spans[self
            .spans
            .partition_point(|span| span.start <= time)
            .checked_sub(1)?];
        let share = self
            .blend
            .prop_share((time - span.start) / (span.end - span.start));
        Some(span.pieces.iter().map(move |[from, to]| {
            slerp_direction(from.direction, to.direction, share)
                * (from.length + (to.length - from.length) * share)
        }))
    }
}

fn pieces(lash: &[[f64; 3]], count: usize) -> Vec<Piece> {
    let mut points: Vec<DVec3> = std::iter::once(DVec3::ZERO)
        .chain(lash.iter().map(|&point| point.into()))
        .collect();
    if lash.len() != count {
        points = resample(&points, count);
    }
    // A piece of zero length takes the direction of the one before, so that it grows out straight.
    let mut direction = DVec3::X;
    let piece = |ends: &[DVec3]| {
        let vector = ends[1] - ends[0];
        direction = vector.normalize_or(direction);
        Piece {
            direction,
            length: vector.length(),
        }
    };
    points.windows(2).map(piece).collect()
}

/// Returns `count + 1` evenly spaced points along the polyline.
fn resample(points: &[DVec3], count: usize) -> Vec<DVec3> {
    let total: f64 = points
        .windows(2)
        .map(|ends| ends[0].distance(ends[1]))
        .sum();
    let at = |mut distance: f64| {
        for ends in points.windows(2) {
            let length = ends[0].distance(ends[1]);
            if distance < length {
                return ends[0].lerp(ends[1], distance / length);
            }
            distance -= length;
        }
        points[points.len() - 1]
    };
    (0..=count)
        .map(|index| at(total * index as f64 / count as f64))
        .collect()
}
