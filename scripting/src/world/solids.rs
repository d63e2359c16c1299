//! Keeps the solids in step with the entities. They are brought up to date when something asks, so
//! many changes to one prop cost one update.

use std::collections::BTreeSet;

use whipcord_entities::Id;
use whipcord_physics::Solids;

use super::World;

#[derive(Debug)]
pub(crate) struct SolidWorld {
    /// Out of date for the entities in `stale`.
    pub(crate) solids: Solids,
    stale: BTreeSet<Id>,
    /// The time to which glides have been followed.
    time: f64,
}

impl Default for SolidWorld {
    fn default() -> Self {
        Self {
            solids: Solids::new(true),
            stale: BTreeSet::new(),
            time: 0.0,
        }
    }
}

impl SolidWorld {
    pub(crate) fn is_stale(&self) -> bool {
        !self.stale.is_empty()
    }
}

impl World {
    /// Notes that a script has made, removed, moved or reshaped an entity.
    pub(super) fn note_solid_changed(&mut self, id: Id) {
        self.solid_world.stale.insert(id);
        self.note_prop_moved(id);
        self.note_placed(id);
    }

    /// The solids as they are now, with the scripts' own changes.
    pub(crate) fn solids(&mut self) -> &Solids {
        if self.solid_world.is_stale() {
            let mut solids = std::mem::replace(&mut self.solid_world.solids, Solids::new(true));
            for id in std::mem::take(&mut self.solid_world.stale) {
                self.end_glide_if_rigid(id);
                solids.update(id, self.record(id).map(|record| &record.entity), self.now);
                self.update_body(id, &solids);
                self.npcs.note_solid(&solids, id);
            }
            self.solid_world.solids = solids;
        }
        let SolidWorld { solids, time, .. } = &mut self.solid_world;
        if std::mem::replace(time, self.now) != self.now {
            solids.advance(self.now);
        }
        solids
    }
}
