//! The length of each mover's strides, which a reader of either version needs to continue them.

use whipcord_motion::Pace;

use crate::TAG_TURN_BITS;
use crate::crowd::MAX_SLOTS;

/// By slot, as far as the last one whose pace is not the built-in body's.
#[derive(Debug, Default)]
pub(crate) struct Paces(Vec<Pace>);

impl Paces {
    pub(crate) fn set(&mut self, tag: u32, pace: Pace) {
        let slot = (tag >> TAG_TURN_BITS).min(MAX_SLOTS) as usize;
        if pace != Pace::BUILT_IN || slot < self.0.len() {
            self.0.resize(self.0.len().max(slot + 1), Pace::BUILT_IN);
            self.0[slot] = pace;
        }
    }

    pub(crate) fn of(&self, slot: usize) -> Pace {
        self.0.get(slot).copied().unwrap_or_default()
    }
}
