//! Axis-aligned boxes, for ruling out a collision cheaply.

use glam::DVec3;

use crate::Capsule;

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

    /// Whether the boxes share a point.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        self.min.cmple(other.max).all() && self.max.cmpge(other.min).all()
    }
}
