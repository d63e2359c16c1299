//! Finds what is near a place, without looking at everything.

use std::collections::{HashMap, HashSet};

use glam::{DVec3, IVec2};
use whipcord_protocol::Id;

/// A dimension, and a position in it.
pub(super) type Place = (u32, DVec3);

/// Ids in square cells on the floor.
#[derive(Debug)]
pub(super) struct Grid {
    side: f64,
    cells: HashMap<(u32, IVec2), HashSet<Id>>,
}

impl Grid {
    /// For searches of up to this radius.
    pub(super) fn new(radius: f64) -> Self {
        Self { side: radius / 2.0, cells: HashMap::new() }
    }

    fn cell(&self, (dimension, position): Place) -> (u32, IVec2) {
        (dimension, (position.truncate() / self.side).floor().as_ivec2())
    }

    pub(super) fn insert(&mut self, id: Id, place: Place) {
        self.cells.entry(self.cell(place)).or_default().insert(id);
    }

    pub(super) fn remove(&mut self, id: Id, place: Place) {
        let cell = self.cell(place);
        if self.cells.get_mut(&cell).is_some_and(|ids| ids.remove(&id) && ids.is_empty()) {
            self.cells.remove(&cell);
        }
    }

    /// Everything within the radius, and some that is further.
    pub(super) fn near(&self, place: Place) -> impl Iterator<Item = Id> {
        let (dimension, centre) = self.cell(place);
        let cells = (-2..=2).flat_map(move |x| (-2..=2).map(move |y| (dimension, centre + IVec2::new(x, y))));
        cells.filter_map(|cell| self.cells.get(&cell)).flatten().copied()
    }
}
