//! Finds the ropes that a client may see, and the tethers that hold an entity.

use whipcord_entities::{Id, Rope, RopeIndex};

use super::grid::Grid;

#[derive(Debug)]
pub(super) struct Ropes {
    pub(super) by_entity: RopeIndex,
    /// Each rope at each of its fixed points.
    pub(super) by_point: Grid<Id>,
}

impl Ropes {
    pub(super) fn new(reach: f64) -> Self {
        Self {
            by_entity: RopeIndex::default(),
            by_point: Grid::new(reach),
        }
    }

    pub(super) fn add(&mut self, id: Id, rope: &Rope) {
        self.by_entity.add(id, rope);
        for point in rope.points() {
            self.by_point.insert(id, (rope.dimension, point));
        }
    }

    pub(super) fn remove(&mut self, id: Id, rope: &Rope) {
        self.by_entity.remove(id, rope);
        for point in rope.points() {
            self.by_point.find_and_remove(id, (rope.dimension, point));
        }
    }
}
