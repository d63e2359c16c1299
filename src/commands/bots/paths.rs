//! Where each bot has really been, on this process's own clock.

use std::collections::{HashMap, VecDeque};

use glam::DVec2;
use whipcord_entities::Id;

/// No client shows anyone further in the past than this.
const KEPT_SECONDS: f64 = 5.0;

/// A time, a position, and the velocity from then on.
type Leg = (f64, DVec2, DVec2);

#[derive(Default)]
pub(super) struct Paths(HashMap<Id, VecDeque<Leg>>);

impl Paths {
    pub(super) fn note(&mut self, id: Id, leg: Leg) {
        let legs = self.0.entry(id).or_default();
        legs.push_back(leg);
        let outdated = legs.partition_point(|old| old.0 < leg.0 - KEPT_SECONDS);
        legs.drain(..outdated.saturating_sub(1));
    }

    /// It is `None` for a player who is not one of these bots.
    pub(super) fn position(&self, id: Id, time: f64) -> Option<DVec2> {
        let legs = self.0.get(&id)?;
        let (since, position, velocity) =
            legs[legs.partition_point(|leg| leg.0 <= time).checked_sub(1)?];
        Some(position + velocity * (time - since))
    }
}
