//! Released names that stay only so that existing programs keep compiling.

use crate::{AnimationState, Playing};

/// The earlier name of [`AnimationState`].
#[deprecated(note = "renamed to `AnimationState`")]
pub type Performance = AnimationState;

impl AnimationState {
    /// The earlier name of [`event_sources`](Self::event_sources).
    #[deprecated(note = "renamed to `event_sources`")]
    pub fn sounding(&self, now: f64) -> impl Iterator<Item = (&Playing, f64)> {
        self.event_sources(now)
    }
}
