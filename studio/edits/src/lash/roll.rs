//! The bend that travels down a designed lash during a throw, and where that throw is aimed.

use std::f64::consts::TAU;

use glam::{DMat3, DQuat, DVec3};
use whipcord_motion::smoothstep;

use super::designed::Design;
use super::handle_path::HandlePath;
use super::shape::PIECES;
use super::throw::Throw;

/// A throw whose heading is within this many degrees of straight ahead is meant to land there.
const AHEAD_DEGREES: f64 = 50.0;
/// The most that a lash is bowed to crack on a near point, in radians from end to end.
const MOST_BOW: f64 = 4.2;

#[derive(Clone)]
pub(super) struct Roll {
    pub throw: Throw,
    /// When the first piece starts to swing, in seconds of the animation.
    pub begin: f64,
    /// The time from `begin` until the lash has rolled out.
    pub seconds: f64,
    /// When each piece starts to swing, from `begin`.
    pub starts: [f64; PIECES],
    pub turn_seconds: f64,
    /// The throw's direction, the side that the pieces come round by, and the axis that they turn about.
    pub axes: DMat3,
    /// How far the lash still bends from end to end once it has rolled out, in radians.
    bow: f64,
}

impl Roll {
    pub fn new(design: &Design, throw: Throw, path: &HandlePath) -> Self {
        let (whole, looped) = (path.span.seconds, path.span.looped);
        let crack =
            (throw.stop + design.roll_after).min(if looped { f64::INFINITY } else { whole });
        // After a very short throw the pieces would all swing at once.
        let seconds = (crack - throw.start).max(design.turn_seconds * 2.5);
        let seconds = seconds.min(if looped { whole * 0.75 } else { crack });
        let turn_seconds = design.turn_seconds.min(seconds / 2.0);
        let arrival =
            |piece: usize| ((piece + 1) as f64 / PIECES as f64).powf(design.roll_power.recip());
        let share = |piece: usize| (arrival(piece) - arrival(0)) / (1.0 - arrival(0));
        let mut roll = Self {
            throw,
            begin: crack - seconds,
            seconds,
            starts: std::array::from_fn(|piece| share(piece) * (seconds - turn_seconds)),
            turn_seconds,
            axes: DMat3::IDENTITY,
            bow: 0.0,
        };
        let direction = path.clear_of_floor(throw.direction, crack);
        let is_ahead = direction.with_z(0.0).angle_between(DVec3::Y) < AHEAD_DEGREES.to_radians();
        roll.point(if is_ahead && design.throw_toward.is_none() {
            centred(direction, path.start_at(crack), path.whip.length)
        } else {
            direction
        });
        roll
    }

    pub fn end(&self) -> f64 {
        self.begin + self.seconds
    }

    fn point(&mut self, ahead: DVec3) {
        // The pieces come round outside the handle's arc, or overhead after a thrust.
        let side = (self.throw.outward + DVec3::Z * 0.5)
            .reject_from(ahead)
            .normalize_or(ahead.any_orthonormal_vector());
        self.axes = DMat3::from_cols(ahead, side, ahead.cross(side));
    }

    /// Makes the lash end with its tip on a point, or stretch toward one that is out of reach.
    pub fn aim_at(&mut self, point: DVec3, path: &HandlePath) {
        let way = point - path.start_at(self.end());
        self.point(way.normalize_or(self.axes.x_axis));
        // An arc that bends by `bow` spans sin(bow / 2) / (bow / 2) of its length.
        let (span, mut range) = (way.length() / path.whip.length, 0.0..MOST_BOW);
        for _ in 0..24 {
            let bow = range.start.midpoint(range.end);
            *if (bow / 2.0).sin() / (bow / 2.0) > span {
                &mut range.start
            } else {
                &mut range.end
            } = bow;
        }
        self.bow = range.start;
    }

    /// Returns the seconds since it began. In a loop, it began at most one cycle ago.
    pub fn since(&self, time: f64, path: &HandlePath) -> f64 {
        path.wrapped(time - self.begin)
    }

    /// Returns a direction's angle around the axis and its angle out of the plane. Whole turns are
    /// added to bring the first angle nearest to `near`.
    pub fn angles(&self, direction: DVec3, near: f64) -> [f64; 2] {
        let local = self.axes.transpose() * direction;
        let round = local.y.atan2(local.x);
        [
            round - ((round - near) / TAU).round() * TAU,
            local.z.clamp(-1.0, 1.0).asin(),
        ]
    }

    /// Returns the direction of a piece that started at these angles, `since` seconds into the roll.
    pub fn swung(&self, piece: usize, [round, out]: [f64; 2], since: f64) -> DVec3 {
        let left = 1.0 - smoothstep((since - self.starts[piece]) / self.turn_seconds);
        let last = self.bow * (0.5 - (piece as f64 + 0.5) / PIECES as f64);
        let ((sin, cos), (out, flat)) = (
            (last + (round - last) * left).sin_cos(),
            (out * left).sin_cos(),
        );
        self.axes * DVec3::new(cos * flat, sin * flat, out)
    }
}

/// Turns a direction about the vertical, so that a straight lash from `start` ends straight ahead of the body.
fn centred(direction: DVec3, start: DVec3, length: f64) -> DVec3 {
    let level = direction.truncate().length() * length;
    if level <= start.x.abs() {
        return direction;
    }
    let heading = (start.x / level).asin();
    DQuat::from_rotation_z(heading) * DVec3::new(0.0, level / length, direction.z)
}
