//! Finds the ropes that a client may see, and the tethers that hold an entity.

use whipcord_entities::{Id, Rope, RopeEnd, RopeIndex};

use super::grid::Grid;
use super::mirror::Mirror;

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

impl Mirror {
    /// For each tether that holds an entity: the entity's end, the other end, and the length.
    #[allow(dead_code)]
    pub(super) fn tethers_on(&self, id: Id) -> impl Iterator<Item = (RopeEnd, RopeEnd, f64)> {
        self.ropes.by_entity.on(id).filter_map(move |rope| {
            let rope = self.get(rope)?.entity.rope.as_deref()?;
            let (own, other) = rope.tether_on(id)?;
            Some((own, other, rope.length))
        })
    }
}
