//! Finds things by their bounding boxes.

use parry3d_f64::partitioning::Bvh;
use rustc_hash::FxHashMap;
use slab::Slab;
use whipcord_entities::Id;
use whipcord_motion::Bounds;

use crate::Ray;
use crate::convert::to_aabb;

/// Each box is stored this much larger, so that a small move leaves the tree as it is.
const MARGIN_METRES: f64 = 0.1;
/// One that has moved is likely to move on.
const MOVED_MARGIN_METRES: f64 = 0.6;

/// A bounding volume hierarchy of ids. Its searches may also give ids whose boxes are only near.
#[derive(Clone, Debug, Default)]
pub struct BoxTree {
    tree: Bvh,
    /// By leaf.
    ids: Slab<Id>,
    leaves: FxHashMap<Id, u32>,
}

impl BoxTree {
    /// Adds an id, or moves it.
    pub fn insert(&mut self, id: Id, bounds: &Bounds) {
        let leaf = *self
            .leaves
            .entry(id)
            .or_insert_with(|| self.ids.insert(id) as u32);
        let mut margin = MARGIN_METRES;
        if let Some(node) = self.tree.leaf_node(leaf) {
            if node.contains_aabb(&to_aabb(bounds)) {
                return;
            }
            // Moving a leaf in place would stretch every box above it.
            self.tree.remove(leaf);
            margin = MOVED_MARGIN_METRES;
        }
        self.tree.insert(to_aabb(&bounds.grown(margin)), leaf);
    }

    /// Removes an id, if it is there.
    pub fn remove(&mut self, id: Id) {
        if let Some(leaf) = self.leaves.remove(&id) {
            self.ids.remove(leaf as usize);
            self.tree.remove(leaf);
        }
    }

    /// Whether it has no ids.
    pub fn is_empty(&self) -> bool {
        self.leaves.is_empty()
    }

    /// Visits the ids whose boxes overlap this one.
    pub fn near(&self, bounds: &Bounds, mut visit: impl FnMut(Id)) {
        for leaf in self.tree.intersect_aabb(&to_aabb(bounds)) {
            visit(self.ids[leaf as usize]);
        }
    }

    /// Visits the ids whose boxes a ray passes through.
    pub fn along(&self, ray: &Ray, mut visit: impl FnMut(Id)) {
        let line = ray.to_parry();
        for leaf in self
            .tree
            .leaves(|node| node.cast_ray(&line, ray.length) <= ray.length)
        {
            visit(self.ids[leaf as usize]);
        }
    }

    /// Asks how far along a ray each id is hit, and skips the ids that lie beyond a hit.
    pub(crate) fn search_along(&self, ray: &Ray, distance: impl Fn(Id) -> Option<f64>) {
        let distance = |leaf: u32, _| distance(self.ids[leaf as usize]);
        self.tree.cast_ray(&ray.to_parry(), ray.reach(), distance);
    }
}
