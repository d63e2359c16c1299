//! Axis-aligned boxes, for ruling out a collision cheaply.

use glam::{DMat3, DVec3};

use crate::{Capsule, Transform};

/// An axis-aligned bounding box.
///
/// ```
/// use glam::DVec3;
/// use whipcord_motion::Bounds;
///
/// let unit = Bounds::around([DVec3::ZERO, DVec3::ONE]);
/// let point = Bounds::around([DVec3::splat(1.5)]);
/// assert!(!unit.overlaps(&point) && unit.grown(0.5).overlaps(&point));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bounds {
    /// The corner with the lowest coordinates.
    pub min: DVec3,
    /// The opposite corner.
    pub max: DVec3,
}

impl Bounds {
    /// The box that holds nothing and overlaps nothing.
    pub const EMPTY: Self = Self {
        min: DVec3::INFINITY,
        max: DVec3::NEG_INFINITY,
    };

    /// The smallest box that holds these points.
    pub fn around(points: impl IntoIterator<Item = DVec3>) -> Self {
        let boxes = points.into_iter().map(|point| Self {
            min: point,
            max: point,
        });
        boxes.fold(Self::EMPTY, Self::union)
    }

    pub(crate) fn of_capsule(capsule: &Capsule) -> Self {
        Self::around([capsule.from, capsule.to]).grown(capsule.radius)
    }

    /// The smallest box that holds both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }

    /// The box with each face moved outward by `margin`.
    #[inline]
    pub fn grown(self, margin: f64) -> Self {
        Self {
            min: self.min - margin,
            max: self.max + margin,
        }
    }

    /// The box with its coordinates multiplied by a positive scale.
    #[inline]
    pub fn scaled(self, scale: DVec3) -> Self {
        Self {
            min: self.min * scale,
            max: self.max * scale,
        }
    }

    /// The smallest box in a frame's parent that holds this box of that frame.
    #[inline]
    pub fn transformed(self, frame: &Transform) -> Self {
        let middle = frame.point(self.min.midpoint(self.max));
        let half = DMat3::from_quat(frame.rotation).abs() * ((self.max - self.min) / 2.0);
        Self {
            min: middle - half,
            max: middle + half,
        }
    }

    /// How far a point is from the box. It is 0 inside.
    #[inline]
    pub fn distance_to(&self, point: DVec3) -> f64 {
        point.max(self.min).min(self.max).distance(point)
    }

    /// Whether the boxes share a point.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        self.min.cmple(other.max).all() && self.max.cmpge(other.min).all()
    }
}
