//! The shape that bodies have for collisions and hits.

use glam::DVec3;

/// Every point within `radius` of the line from `from` to `to`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Capsule {
    /// One end's centre.
    pub from: DVec3,
    /// The other end's centre.
    pub to: DVec3,
    /// In metres.
    pub radius: f64,
}
