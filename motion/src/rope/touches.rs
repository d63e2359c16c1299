//! Finds where one segment touches the scenery, or is about to.
//!
//! A point can rest on a face, an edge or a corner. The rest of a segment can touch only an edge,
//! which is what keeps a thin rail from slipping between two points.

use glam::DVec3;

use super::scenery::{Triangle, nearest_approach};

/// An overlap this deep, in metres, is left alone, so that a resting contact doesn't flicker.
pub(super) const RESTING_DEPTH: f64 = 0.0005;
/// How many touches a point may have, and how many more the segment before it.
const MOST_TOUCHES: usize = 3;
/// A touch that is no further than this in front of another's plane is on the same surface.
const SAME_SURFACE: f64 = 1e-4;

/// A plane that one place on a segment must stay in front of.
#[derive(Clone, Copy, Debug)]
pub(super) struct Touch {
    pub segment: usize,
    /// How far along the segment. At 1 it is the far point.
    pub share: f64,
    pub on_solid: DVec3,
    pub normal: DVec3,
    /// From the solid to the middle of the rope, when it was found.
    pub distance: f64,
    /// The changes of speed that it has made so far in this sub-step.
    pub push: f64,
    pub friction: DVec3,
}

impl Touch {
    pub fn height(&self, point: DVec3) -> f64 {
        (point - self.on_solid).dot(self.normal)
    }

    fn covers(&self, other: &Self) -> bool {
        self.height(other.on_solid) <= SAME_SURFACE
    }
}

/// One segment, and the triangles around it.
pub(super) struct Probe<'a> {
    pub segment: usize,
    pub near: DVec3,
    pub far: DVec3,
    pub radius: f64,
    /// Nothing that is further than this from the middle of the rope matters in this sub-step.
    pub reach: f64,
    pub triangles: &'a [Triangle],
}

impl Probe<'_> {
    fn touch(&self, share: f64, on_solid: DVec3, normal: DVec3, distance: f64) -> Touch {
        Touch {
            segment: self.segment,
            share,
            on_solid,
            normal,
            distance,
            push: 0.0,
            friction: DVec3::ZERO,
        }
    }

    /// Appends the touches of the far point.
    pub fn find_at_point(&self, touches: &mut Vec<Touch>) {
        let first = touches.len();
        touches.extend(
            self.triangles
                .iter()
                .filter_map(|triangle| self.point_on(triangle)),
        );
        // Without this, a point would trip over the seams of a flat surface.
        keep_nearest(touches, first, Touch::covers);
    }

    fn point_on(&self, triangle: &Triangle) -> Option<Touch> {
        let height = triangle.height(self.far);
        let is_inside = triangle.is_one_sided && height < 0.0;
        if height.abs()
            > if is_inside {
                self.radius / 2.0
            } else {
                self.reach
            }
        {
            return None;
        }
        if triangle.faces(self.far) {
            let side = if height < -1e-6 && !triangle.is_one_sided {
                -1.0
            } else {
                1.0
            };
            let on_solid = self.far - triangle.normal * height;
            return Some(self.touch(1.0, on_solid, triangle.normal * side, height * side));
        }
        let on_solid = triangle.nearest_on_edge(self.far);
        let (normal, distance) = (self.far - on_solid).normalize_and_length();
        (!is_inside && distance > 0.0 && distance <= self.reach)
            .then(|| self.touch(1.0, on_solid, normal, distance))
    }

    /// Appends the touches between the two points. Those of the points must be in the list.
    pub fn find_between_points(&self, touches: &mut Vec<Touch>) {
        let first = touches.len();
        for triangle in self.triangles {
            let (near, far) = (triangle.height(self.near), triangle.height(self.far));
            let behind = if triangle.is_one_sided {
                0.0
            } else {
                -self.reach
            };
            if near.min(far) > self.reach || near.max(far) < behind {
                continue;
            }
            // A segment that already passes through a solid must be free to leave it.
            if triangle.crossing(self.near, self.far).is_some() {
                return touches.truncate(first);
            }
            for edge in triangle.edges() {
                let found = self.segment_on(triangle, edge);
                let found = found.filter(|touch| !self.is_shielded(touch, &touches[..first]));
                touches.extend(found);
            }
        }
        // A segment that lies across a flat rail needs both of its edges.
        let length = self.near.distance(self.far);
        keep_nearest(touches, first, |kept, other| {
            let is_beside = (kept.share - other.share).abs() * length > 0.005;
            kept.covers(other) && !(is_beside && kept.normal.dot(other.normal) > 0.99)
        });
    }

    fn segment_on(&self, triangle: &Triangle, edge: (DVec3, DVec3)) -> Option<Touch> {
        let span = self.far - self.near;
        let (share, on_solid) = nearest_approach(self.near, span, edge);
        let (normal, distance) = (self.near + span * share - on_solid).normalize_and_length();
        let is_outside = !triangle.is_one_sided || normal.dot(triangle.normal) > 0.0;
        (share > 0.0 && share < 1.0 && distance > 0.0 && distance <= self.reach && is_outside)
            .then(|| self.touch(share, on_solid, normal, distance))
    }

    /// Whether an edge belongs to a surface that both points are clear of.
    fn is_shielded(&self, edge: &Touch, earlier: &[Touch]) -> bool {
        let clear = self.radius - 2.0 * RESTING_DEPTH;
        let recent = earlier
            .iter()
            .rev()
            .take_while(|touch| touch.segment + 1 >= self.segment);
        recent.filter(|touch| touch.share == 1.0).any(|plane| {
            plane.covers(edge) && plane.height(self.near).min(plane.height(self.far)) >= clear
        })
    }
}

/// Thins out the touches from `first` on. Each that is kept drops the further ones that it `replaces`.
fn keep_nearest(touches: &mut Vec<Touch>, first: usize, replaces: impl Fn(&Touch, &Touch) -> bool) {
    touches[first..].sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance));
    let mut end = first;
    for index in first..touches.len() {
        let touch = touches[index];
        if end < first + MOST_TOUCHES
            && !touches[first..end]
                .iter()
                .any(|kept| replaces(kept, &touch))
        {
            touches[end] = touch;
            end += 1;
        }
    }
    touches.truncate(end);
}
