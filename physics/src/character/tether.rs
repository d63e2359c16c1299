//! A rope's hold on a character.

use glam::DVec3;

/// A rope that a character can't go beyond.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tether {
    /// Where its other end is.
    pub anchor: DVec3,
    /// How far above the feet it is tied, in metres.
    pub height: f64,
    /// In metres.
    pub length: f64,
}

impl Tether {
    /// The shortest move that brings the feet within its length, if they are beyond it.
    pub(super) fn pull(&self, feet: DVec3) -> Option<DVec3> {
        let line = self.line(feet);
        let excess = line.length() - self.length;
        (excess > 0.0).then(|| line.normalize() * excess)
    }

    /// The same along the ground. It is `None` if the rope is so short that it lifts the feet.
    pub(super) fn level_pull(&self, feet: DVec3) -> Option<DVec3> {
        let line = self.line(feet);
        let reach = (self.length * self.length - line.z * line.z)
            .max(0.0)
            .sqrt();
        let across = line.with_z(0.0);
        (line.z <= self.length)
            .then(|| across.normalize_or_zero() * (across.length() - reach).max(0.0))
    }

    fn line(&self, feet: DVec3) -> DVec3 {
        self.anchor - feet - DVec3::Z * self.height
    }
}
