//! Decides when a client is sent the exact place at which a mover has stopped.
//!
//! Datagrams give that place at once, to within a few millimetres. In a crowd somebody stops in nearly every send, and most go on
//! again soon. So there the stream carries only the stops that last, and all of a second's together.

use std::sync::{Arc, LazyLock};

use whipcord_entities::PartName;

use super::mirror::{Dirty, Slot};
use super::snapshot::Snapshot;
use super::view::{Priority, View};

/// This many moving entities in view are a crowd.
const CROWD: usize = 16;
const LASTING_SECONDS: u64 = 3;

pub(super) static PLACE: LazyLock<Dirty> =
    LazyLock::new(|| Dirty::Parts(Arc::new([PartName::Place].into())));

#[derive(Debug, Default)]
pub(super) struct Rests {
    /// How many entities were moving at the last send. It stays 0 for a client whose datagrams can't tell of a stop.
    pub(super) moving: usize,
    /// Sorted.
    owed: Vec<Slot>,
}

impl Rests {
    /// Notes that a mover in view has stopped.
    pub(super) fn note(&mut self, world: &Snapshot, slot: Slot, view: &mut View) {
        if self.moving < CROWD {
            view.mark(world.movers[slot as usize].id, &PLACE, Priority::High);
        } else if let Err(index) = self.owed.binary_search(&slot) {
            self.owed.insert(index, slot);
        }
    }

    /// Sends the stops that have lasted, in one send of each second.
    pub(super) fn review(&mut self, world: &Snapshot, own_slot: Slot, view: &mut View) {
        if !(world.number + u64::from(own_slot)).is_multiple_of(world.send_rate) {
            return;
        }
        self.owed.retain(|slot| {
            let mover = &world.movers[*slot as usize];
            let is_resting = !mover.is_moving && view.sees(mover.id);
            let has_lasted = world.number >= mover.moved_for + LASTING_SECONDS * world.send_rate;
            if is_resting && has_lasted {
                view.mark(mover.id, &PLACE, Priority::High);
            }
            is_resting && !has_lasted
        });
    }
}
