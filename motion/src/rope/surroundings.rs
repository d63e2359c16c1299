//! What a rope meets in the world: the wind, the floor and solids.

use std::sync::Arc;

use glam::DVec3;

use super::Rope;
use super::scenery::Scenery;
use super::solids::SolidContacts;
use super::tie::Tie;
use crate::Collide;

impl Rope {
    /// Sets the velocity of the air, in m/s. A rope's own `wind` is added to it.
    pub fn set_wind(&mut self, wind: DVec3) {
        if wind.is_finite() && std::mem::replace(&mut self.wind, wind) != wind {
            self.reconfigure();
        }
    }

    /// Says whether the world has a floor at z = 0. It has one by default.
    pub fn set_floor(&mut self, has_floor: bool) {
        if std::mem::replace(&mut self.has_floor, has_floor) != has_floor {
            self.sleep.wake();
        }
    }

    /// Gives the rope the solids to collide with. It wakes unless it already has this same scenery.
    /// With `None`, the default, it collides only with the floor and bodies, which costs less.
    pub fn set_scenery(&mut self, scenery: Option<Arc<dyn Scenery>>) {
        match (scenery, &mut self.solids) {
            (None, None) => return,
            (Some(scenery), Some(solids)) if Arc::ptr_eq(&scenery, &solids.scenery) => return,
            (Some(scenery), Some(solids)) => solids.replace_scenery(scenery),
            (scenery, solids) => *solids = scenery.map(SolidContacts::new).map(Box::new),
        }
        self.sleep.wake();
    }

    pub(super) fn collides_with_solids(&self) -> bool {
        self.solids.is_some() && self.physics.collide != Collide::Nothing
    }

    /// Returns the lowest world height that a point may have. If a fixed end is below the floor, the
    /// floor moves down with it, so that it doesn't push against the hand or the knot.
    pub(super) fn floor_height(&self, anchor_height: f64) -> f64 {
        if !self.has_floor || self.physics.collide == Collide::Nothing {
            return anchor_height - 1e6;
        }
        let drop = self
            .tie
            .as_ref()
            .map_or(0.0, |tie| tie.span.z.min(tie.next_span.z).min(0.0));
        (self.physics.thickness / 2.0).min(anchor_height + drop)
    }

    /// Readies the contacts with solids for a step call, and returns whether there are any to make.
    pub(super) fn prepare_solids(&mut self) -> bool {
        let (collides, is_loose) = (self.collides_with_solids(), self.is_loose());
        let Some(solids) = self.solids.as_mut().filter(|_| collides) else {
            return false;
        };
        solids.prepare(self.segments.len(), self.physics.thickness / 2.0, is_loose);
        // A rope that is held at both ends may have no way round a solid, so it stays where it passes through.
        let may_move = self.pin.is_none() && !self.tie.as_ref().is_some_and(Tie::holds_both_ends);
        if may_move && solids.untangle(self.now.anchor, self.now.along, &mut self.segments) {
            self.place();
        }
        true
    }
}
