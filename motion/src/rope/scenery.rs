//! The fixed things that a rope can lie on, as triangles.

use std::fmt::Debug;
use std::panic::RefUnwindSafe;

use glam::DVec3;

use crate::Bounds;

/// The solids near a rope. See [`Rope::set_scenery`](super::Rope::set_scenery).
pub trait Scenery: Debug + Send + Sync + RefUnwindSafe {
    /// Visits the triangles that overlap a box in the world. It may visit others too.
    fn triangles(&self, bounds: &Bounds, visit: &mut dyn FnMut(&Triangle));
}

/// A piece of a solid's surface, in the world.
#[derive(Clone, Copy, Debug)]
pub struct Triangle {
    corners: [DVec3; 3],
    pub(super) normal: DVec3,
    pub(super) is_one_sided: bool,
}

impl Triangle {
    /// The corners go anticlockwise round its front. A rope passes through a one-sided triangle
    /// from behind, so it can leave a closed solid. It is `None` if it has no area.
    pub fn new(corners: [DVec3; 3], is_one_sided: bool) -> Option<Self> {
        let [a, b, c] = corners;
        Some(Self {
            corners,
            normal: (b - a).cross(c - a).try_normalize()?,
            is_one_sided,
        })
    }

    /// Whether both its plane and the box around it meet a box.
    pub fn may_overlap(&self, bounds: &Bounds) -> bool {
        let (middle, half) = (
            bounds.min.midpoint(bounds.max),
            (bounds.max - bounds.min) / 2.0,
        );
        self.height(middle).abs() <= half.dot(self.normal.abs())
            && Bounds::around(self.corners).overlaps(bounds)
    }

    /// How far a point is in front of its plane.
    pub(super) fn height(&self, point: DVec3) -> f64 {
        (point - self.corners[0]).dot(self.normal)
    }

    /// Each edge's start, and the way to its end.
    pub(super) fn edges(&self) -> [(DVec3, DVec3); 3] {
        let [a, b, c] = self.corners;
        [(a, b - a), (b, c - b), (c, a - c)]
    }

    /// Whether a point is straight in front of it or behind it.
    pub(super) fn faces(&self, point: DVec3) -> bool {
        let is_within =
            |&(start, edge): &(DVec3, DVec3)| edge.cross(point - start).dot(self.normal) >= -1e-12;
        self.edges().iter().all(is_within)
    }

    /// Its nearest point to one that it doesn't [face](Self::faces).
    pub(super) fn nearest_on_edge(&self, point: DVec3) -> DVec3 {
        let nearer = |a: DVec3, b: DVec3| {
            if a.distance_squared(point) <= b.distance_squared(point) {
                a
            } else {
                b
            }
        };
        let [a, b, c] = self
            .edges()
            .map(|(start, edge)| start + edge * share_nearest(start, edge, point));
        nearer(nearer(a, b), c)
    }

    /// How far along the line between two points it is crossed, from either side.
    pub(super) fn crossing(&self, from: DVec3, to: DVec3) -> Option<f64> {
        // A point that rounding has put just behind it still counts as in front.
        let (start, end) = (self.height(from) + 1e-6, self.height(to) + 1e-6);
        let share = (start * end < 0.0).then(|| start / (start - end))?;
        self.faces(from.lerp(to, share)).then_some(share)
    }
}

/// How far along a segment, from 0 to 1, its nearest point to `point` is.
fn share_nearest(start: DVec3, span: DVec3, point: DVec3) -> f64 {
    ((point - start).dot(span) / span.length_squared().max(1e-18)).clamp(0.0, 1.0)
}

/// Where a segment and an edge come nearest: how far along the segment, and the point on the edge.
pub(super) fn nearest_approach(
    near: DVec3,
    span: DVec3,
    (start, edge): (DVec3, DVec3),
) -> (f64, DVec3) {
    let across = span.cross(edge);
    let on_line = (start - near).cross(edge).dot(across) / across.length_squared().max(1e-24);
    let on_segment = near + span * on_line.clamp(0.0, 1.0);
    let on_edge = start + edge * share_nearest(start, edge, on_segment);
    (share_nearest(near, span, on_edge), on_edge)
}
