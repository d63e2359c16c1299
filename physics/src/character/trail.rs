//! The way that a character has come, for a server that may have missed some of its moves.

use std::collections::VecDeque;

use glam::DVec3;

/// How far back the way is remembered.
const SECONDS: f64 = 2.0;
const MOST_POINTS: usize = 512;
/// A point this close to the last is left out.
const SPACING_METRES: f64 = 0.03;
/// How far the way may stray from the lines between its corners. A [`Passage`](super::Passage)
/// has room for twice this and the spacing.
const STRAY_METRES: f64 = 0.05;

/// The points that a character's feet have passed lately.
#[derive(Clone, Debug, Default)]
pub struct Trail {
    points: VecDeque<(f64, DVec3)>,
}

impl Trail {
    /// Adds where the feet are at a time in seconds.
    pub fn push(&mut self, time: f64, feet: DVec3) {
        let last = self.points.back();
        if last.is_some_and(|(_, last)| last.distance(feet) < SPACING_METRES) {
            return;
        }
        // One older point stays, because the character may have stood there until just now.
        while self.points.len() >= MOST_POINTS
            || self
                .points
                .get(1)
                .is_some_and(|&(at, _)| at < time - SECONDS)
        {
            self.points.pop_front();
        }
        self.points.push_back((time, feet));
    }

    /// The points at which the way to `end` bends, oldest first. A straight way has none.
    pub fn corners(&mut self, end: DVec3) -> Vec<DVec3> {
        let mut corners = Vec::new();
        if let Some(((_, start), between)) = self.points.make_contiguous().split_first() {
            add_corners(*start, between, end, &mut corners);
        }
        corners
    }
}

/// Simplifies a line by Douglas and Peucker's method.
fn add_corners(start: DVec3, between: &[(f64, DVec3)], end: DVec3, corners: &mut Vec<DVec3>) {
    let (line, length) = (end - start).normalize_and_length();
    let stray = |point: DVec3| {
        let along = line.dot(point - start).clamp(0.0, length);
        point.distance_squared(start + line * along)
    };
    let strays = between.iter().map(|&(_, point)| stray(point)).enumerate();
    let furthest = strays.max_by(|a, b| a.1.total_cmp(&b.1));
    if let Some((index, _)) = furthest.filter(|&(_, stray)| stray > STRAY_METRES * STRAY_METRES) {
        let corner = between[index].1;
        add_corners(start, &between[..index], corner, corners);
        corners.push(corner);
        add_corners(corner, &between[index + 1..], end, corners);
    }
}
