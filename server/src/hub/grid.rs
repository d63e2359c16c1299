//! Finds what is near a place, without looking at everything.

use std::collections::HashMap;

use glam::{DVec3, IVec2};

/// A dimension, and a position in it.
pub(super) type Location = (u32, DVec3);

/// Things with their positions, in square cells on the floor.
#[derive(Debug)]
pub(super) struct Grid<T> {
    radius: f64,
    cells: HashMap<(u32, IVec2), Vec<(T, DVec3)>>,
}

impl<T: Copy> Grid<T> {
    /// A grid for searches of this radius.
    pub(super) fn new(radius: f64) -> Self {
        Self {
            radius,
            cells: HashMap::new(),
        }
    }

    fn cell(&self, position: DVec3) -> IVec2 {
        (position.truncate() * (2.0 / self.radius))
            .floor()
            .as_ivec2()
    }

    /// Adds a thing, and returns its index in its cell.
    pub(super) fn insert(&mut self, thing: T, (dimension, position): Location) -> usize {
        let things = self
            .cells
            .entry((dimension, self.cell(position)))
            .or_default();
        things.push((thing, position));
        things.len() - 1
    }

    /// Removes the thing at this index of its cell, and returns the thing that has taken over the
    /// index.
    pub(super) fn remove(&mut self, index: usize, (dimension, position): Location) -> Option<T> {
        let key = (dimension, self.cell(position));
        let things = self.cells.get_mut(&key)?;
        things.swap_remove(index);
        let moved = things.get(index).map(|&(thing, _)| thing);
        if things.is_empty() {
            self.cells.remove(&key);
        }
        moved
    }

    /// Removes a thing whose index has not been kept. This changes the indexes of others.
    pub(super) fn find_and_remove(&mut self, thing: T, location: Location)
    where
        T: PartialEq,
    {
        let things = self.cells.get(&(location.0, self.cell(location.1)));
        let is_it = |found: &(T, DVec3)| *found == (thing, location.1);
        if let Some(index) = things.and_then(|things| things.iter().position(is_it)) {
            self.remove(index, location);
        }
    }

    /// Visits everything within the radius. It also visits some things that are further away.
    pub(super) fn near(&self, (dimension, position): Location, mut visit: impl FnMut(T, DVec3)) {
        if self.cells.is_empty() {
            return;
        }
        let (low, high) = (
            self.cell(position - self.radius),
            self.cell(position + self.radius),
        );
        for cell in (low.x..=high.x).flat_map(|x| (low.y..=high.y).map(move |y| IVec2::new(x, y))) {
            self.cells
                .get(&(dimension, cell))
                .into_iter()
                .flatten()
                .for_each(|&(thing, position)| visit(thing, position));
        }
    }
}
