//! Released names that stay only so that existing programs keep compiling.

use crate::PhysicalProp;
use crate::rope::{LashMaterial, Rope};
use crate::{AnimationState, Playing};
use glam::DVec3;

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

/// The earlier name of [`LashMaterial`].
#[deprecated(note = "renamed to `LashMaterial`")]
pub type Plait = LashMaterial;

impl Rope {
    /// The earlier name of [`with_material`](Self::with_material).
    #[deprecated(note = "renamed to `with_material`")]
    pub fn plaited(whip: &PhysicalProp, plait: &LashMaterial, anchor: DVec3, along: DVec3) -> Self {
        Self::with_material(whip, plait, anchor, along)
    }
}
