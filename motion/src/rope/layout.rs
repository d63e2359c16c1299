//! Sets a rope's initial shape: hanging at rest when it is created, or along an animated shape when
//! physics takes over.

use glam::{DQuat, DVec3};

use super::Rope;
use super::forces::TOP_SPEED;
use super::material::STANDARD_GRAVITY;
use super::state::Segment;

/// The share of its length over which a resting lash turns most of the way from the handle toward
/// the ground.
const LASH_TURNING_SHARE: f64 = 0.33;
/// The tightest curve in which a new lash meets the floor, as a share of its length.
const LASH_LANDING_RADIUS: f64 = 0.1;

impl Rope {
    /// Hangs the rope from its anchor, with whatever doesn't fit lying on the floor toward the
    /// handle's direction.
    pub(super) fn hang(&mut self) {
        let segment_length = self.segment_length();
        let along = self.now.along;
        let outward = along.with_z(0.0).try_normalize().unwrap_or(DVec3::Y);
        let downward_axis = DVec3::Z.cross(outward);
        let features = self.features();
        let landing_radius = if features.lash {
            LASH_LANDING_RADIUS * self.length
        } else if features.bend_limited {
            segment_length / self.physics.bend.to_radians()
        } else {
            0.0
        };
        let droop = (self.physics.gravity / STANDARD_GRAVITY).cbrt()
            / (LASH_TURNING_SHARE * self.segments.len() as f64);
        let mut height = self.now.anchor.z - self.floor_height(self.now.anchor.z);
        for (index, segment) in self.segments.iter_mut().enumerate() {
            let mut direction = DVec3::NEG_Z;
            if features.lash {
                let turn =
                    along.angle_between(DVec3::NEG_Z) * (1.0 - (-droop * index as f64).exp());
                direction = DQuat::from_axis_angle(downward_axis, turn) * along;
            }
            // The steepest slope from which an arc of the landing radius still levels out above the
            // floor.
            let level = if height < landing_radius {
                1.0 - height / landing_radius
            } else {
                0.0
            };
            let steepest = (1.0 - level * level).sqrt().min(height / segment_length);
            if direction.z < -steepest {
                direction = (outward * (1.0 - steepest * steepest).sqrt()).with_z(-steepest);
            }
            height = (height + direction.z * segment_length).max(0.0);
            *segment = Segment {
                direction: direction.into(),
                length: segment_length as f32,
                ..Segment::default()
            };
        }
        self.place();
    }

    /// Resamples a shape. Each segment gets the direction, and each point gets the velocity, at the
    /// same fraction of the shape's length.
    pub(super) fn trace(&mut self, points: &[DVec3], velocities: &[DVec3]) {
        let segment_length = self.segment_length() as f32;
        let spacing = points
            .windows(2)
            .map(|ends| ends[0].distance(ends[1]))
            .sum::<f64>()
            / self.segments.len() as f64;
        let velocity_at = |index: usize| {
            velocities
                .get(index)
                .copied()
                .filter(|v| v.is_finite())
                .unwrap_or_default()
        };
        let (mut piece, mut piece_start) = (0, 0.0);
        let mut near = points[0];
        for (index, segment) in self.segments.iter_mut().enumerate() {
            let distance = spacing * (index + 1) as f64;
            let mut piece_length = points[piece].distance(points[piece + 1]);
            while piece + 2 < points.len() && piece_start + piece_length < distance {
                (piece, piece_start) = (piece + 1, piece_start + piece_length);
                piece_length = points[piece].distance(points[piece + 1]);
            }
            let share = ((distance - piece_start) / piece_length.max(1e-12)).clamp(0.0, 1.0);
            let far = points[piece] + (points[piece + 1] - points[piece]) * share;
            let velocity = velocity_at(piece)
                .lerp(velocity_at(piece + 1), share)
                .clamp_length_max(TOP_SPEED.into());
            let direction = if far.distance(near) > 1e-9 {
                (far - near).normalize().into()
            } else {
                segment.direction
            };
            *segment = Segment {
                direction,
                length: segment_length,
                velocity: velocity.into(),
                ..Segment::default()
            };
            near = far;
        }
        self.place();
    }
}
