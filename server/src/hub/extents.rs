//! Finds the solids that reach far from their positions, such as a level or a ferry on its way.
//! Their distance from a client is measured to their bounds.

use glam::DVec3;
use rustc_hash::FxHashMap;
use whipcord_entities::{Entity, Id};
use whipcord_motion::Bounds;
use whipcord_physics::BoxTree;

use super::grid::Location;

/// A solid that stays this close to its position is found by that position, like any other prop.
const SMALL_METRES: f64 = 2.0;
/// Solids are sent from this far at least, so that they arrive before a runner reaches them.
const LEAST_VIEW_METRES: f64 = 30.0;

/// A dimension, and a box in it.
type Extent = (u32, Bounds);

/// Boxes with ids, in any dimension.
#[derive(Debug, Default)]
pub(super) struct ExtentIndex(FxHashMap<u32, BoxTree>);

impl ExtentIndex {
    fn insert(&mut self, id: Id, (dimension, bounds): Extent) {
        self.0.entry(dimension).or_default().insert(id, &bounds);
    }

    fn remove(&mut self, id: Id, dimension: u32) {
        if let Some(tree) = self.0.get_mut(&dimension) {
            tree.remove(id);
            if tree.is_empty() {
                self.0.remove(&dimension);
            }
        }
    }

    /// Visits the ids within a distance. It also visits some that are further away.
    pub(super) fn near(&self, (dimension, at): Location, distance: f64, visit: impl FnMut(Id)) {
        if let Some(tree) = self.0.get(&dimension) {
            tree.near(&Bounds::around([at]).grown(distance), visit);
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Extents {
    by_id: FxHashMap<Id, Extent>,
    pub(super) index: ExtentIndex,
    /// What the extents that have changed were at the last send.
    before: FxHashMap<Id, Option<Extent>>,
    /// What is added to each, to make up for a short view distance.
    margin: f64,
}

impl Extents {
    pub(super) fn new(view_distance: f64) -> Self {
        Self {
            margin: (LEAST_VIEW_METRES - view_distance).max(0.0),
            ..Self::default()
        }
    }

    /// Takes note of an entity as it is now. `None` is one that has gone.
    pub(super) fn update(&mut self, id: Id, entity: Option<&Entity>) {
        let new = entity.and_then(|entity| self.extent_of(entity));
        let old = match new {
            Some(new) => self.by_id.insert(id, new),
            None => self.by_id.remove(&id),
        };
        if old == new {
            return;
        }
        self.before.entry(id).or_insert(old);
        if let Some((dimension, _)) = old {
            self.index.remove(id, dimension);
        }
        if let Some(new) = new {
            self.index.insert(id, new);
        }
    }

    fn extent_of(&self, entity: &Entity) -> Option<Extent> {
        let place = entity.place.scripted().filter(|_| !entity.is_rigid())?;
        let mut bounds = entity.solid_bounds()?;
        if let Some(glide) = &place.glide {
            // It may be turned any way, anywhere along its path.
            let local = entity.collider()?.bounds().scaled(entity.look.scale);
            let radius = local.min.abs().max(local.max.abs()).length();
            let arc = glide
                .legs
                .iter()
                .map(|leg| leg.arc.abs())
                .fold(0.0, f64::max);
            let ends = glide.legs.iter().map(|leg| leg.position);
            let mut path = Bounds::around(ends.chain([glide.position])).grown(radius);
            (path.min, path.max) = (path.min - DVec3::Z * arc, path.max + DVec3::Z * arc);
            bounds = bounds.union(path);
        }
        let bounds = bounds.grown(self.margin);
        let reach = (bounds.max - place.position).max(place.position - bounds.min);
        (reach.max_element() > SMALL_METRES).then_some((place.dimension, bounds))
    }

    /// The point of an entity's extent that is nearest to a location, if it has an extent.
    pub(super) fn nearest(&self, id: Id, (_, to): Location) -> Option<Location> {
        let (dimension, bounds) = self.by_id.get(&id)?;
        Some((*dimension, to.max(bounds.min).min(bounds.max)))
    }

    /// Indexes those of these changed entities that had an extent at the last send, and those that
    /// have one now.
    pub(super) fn changed(&self, ids: impl Iterator<Item = Id>) -> [ExtentIndex; 2] {
        let [mut was, mut is] = [ExtentIndex::default(), ExtentIndex::default()];
        for id in ids {
            if let Some(&Some(old)) = self.before.get(&id) {
                was.insert(id, old);
            }
            if let Some(&new) = self.by_id.get(&id) {
                is.insert(id, new);
            }
        }
        [was, is]
    }

    pub(super) fn end_send(&mut self) {
        self.before.clear();
    }
}
