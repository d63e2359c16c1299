//! A lash's shape, stored as the directions of equal pieces from the handle outward.

use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec3};
use whipcord_motion::{Capsule, Collide, Holding, slerp_direction};

use super::clearance::clear_of;
use crate::numbers::degrees_between;

/// The number of segments in a track, and of points in a key lash.
pub(super) const PIECES: usize = 12;

/// The direction of each piece, in the body's frame.
pub(super) type Shape = [DVec3; PIECES];

/// The largest bend at a joint, in degrees. Twelve pieces can't show a tighter curl.
pub(super) const MOST_BEND: f64 = 95.0;
/// A lying lash's middle is this far above the floor, in metres.
const RADIUS: f64 = 0.01;

/// Resamples a polyline of equal segments to [`PIECES`] directions.
pub(super) fn directions_of(points: &[DVec3]) -> Shape {
    let at = |cut: usize| {
        let place = (cut * (points.len() - 1)) as f64 / PIECES as f64;
        points[place as usize].lerp(points[place.ceil() as usize], place.fract())
    };
    std::array::from_fn(|piece| (at(piece + 1) - at(piece)).normalize_or(DVec3::NEG_Z))
}

pub(super) fn blend(from: &Shape, to: &Shape, share: f64) -> Shape {
    std::array::from_fn(|piece| slerp_direction(from[piece], to[piece], share).normalize())
}

/// The nearest direction to `wanted` that is within an angle of `line`.
pub(super) fn within(degrees: f64, line: DVec3, wanted: DVec3) -> DVec3 {
    let bend = degrees_between(line, wanted);
    if bend > degrees {
        slerp_direction(line, wanted, degrees / bend).normalize()
    } else {
        wanted
    }
}

/// Returns the lowest height that a point may have. As in the clients' physics, the floor moves
/// down with a handle that is below it.
pub(super) fn floor(holding: &Holding) -> f64 {
    if holding.prop.physics.collide == Collide::Nothing {
        f64::NEG_INFINITY
    } else {
        RADIUS.min(holding.start.z)
    }
}

/// Builds a shape piece by piece. It limits the bend at each joint, and keeps the pieces above the
/// floor and out of the body.
pub(super) struct ShapeBuilder<'a> {
    /// Where the next piece starts.
    pub point: DVec3,
    before: Option<DVec3>,
    /// The horizontal direction in which the lash was last heading.
    heading: DVec3,
    floor: f64,
    piece: f64,
    most_bend: f64,
    body: &'a [Capsule],
}

impl<'a> ShapeBuilder<'a> {
    pub fn new(holding: &Holding, most_bend_degrees: f64) -> Self {
        Self {
            point: holding.start,
            before: None,
            heading: holding.start.with_z(0.0).normalize_or(DVec3::Y),
            floor: floor(holding),
            piece: holding.prop.length / PIECES as f64,
            most_bend: most_bend_degrees,
            body: &[],
        }
    }

    /// Has the pieces go round these capsules.
    pub fn around(self, body: &'a [Capsule]) -> Self {
        Self { body, ..self }
    }

    /// Raises the floor by this many metres.
    pub fn raised(self, metres: f64) -> Self {
        Self {
            floor: self.floor + metres,
            ..self
        }
    }

    /// Adds a piece that is as near to `wanted` as the limits allow, and returns its direction.
    pub fn lay(&mut self, wanted: DVec3) -> DVec3 {
        let mut direction = wanted;
        if let Some(before) = self.before {
            direction = within(self.most_bend, before, wanted);
        }
        let clear = clear_of(self.body, self.point, direction, self.piece);
        if clear != direction {
            direction = self
                .before
                .map_or(clear, |before| within(MOST_BEND, before, clear));
        }
        let came = self.heading;
        self.heading = (direction.with_z(0.0) + self.heading * 0.02).normalize_or(self.heading);
        let steepest = ((self.floor - self.point.z) / self.piece).min(0.0);
        if direction.z < steepest {
            let raised =
                |heading: DVec3| (heading * (1.0 - steepest * steepest).sqrt()).with_z(steepest);
            // Raising a piece that points back the way the lash came would fold it.
            let bend = self
                .before
                .map_or(0.0, |before| degrees_between(before, raised(self.heading)));
            if bend > self.most_bend.max(MOST_BEND) {
                let veer = came.truncate().angle_to(self.heading.truncate());
                self.heading = DQuat::from_rotation_z(veer.clamp(-FRAC_PI_2, FRAC_PI_2)) * came;
            }
            direction = raised(self.heading);
        }
        self.point += direction * self.piece;
        *self.before.insert(direction)
    }

    pub fn lay_all(mut self, shape: Shape) -> Shape {
        shape.map(|direction| self.lay(direction))
    }
}
