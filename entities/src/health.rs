//! The part that says how healthy a character is.

use crate::ranges;

/// A character's health.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Health {
    /// From 0 to `max`.
    pub points: f64,
    /// What healing fills it up to.
    pub max: f64,
    /// The server time at which it died, if it is dead.
    pub died: Option<f64>,
}

impl Default for Health {
    fn default() -> Self {
        Self {
            points: 100.0,
            max: 100.0,
            died: None,
        }
    }
}

impl Health {
    pub(crate) fn is_valid(&self) -> bool {
        ranges::MAX_HEALTH.contains(self.max)
            && (0.0..=self.max).contains(&self.points)
            && self
                .died
                .is_none_or(|time| ranges::SERVER_TIME.contains(time))
    }
}
