//! Areas: named parts of the world that report who comes and goes.

mod occupancy;
mod shape;
mod walls;

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;
use whipcord_entities::Id;
use whipcord_entities::text::quote;
use whipcord_motion::{Bounds, Transform};
use whipcord_physics::BoxTree;
use whipcord_scripting_values::{Result, ScriptError, Value};

use self::occupancy::Occupancy;
pub(crate) use self::shape::{AreaShape, self_crossing};
use super::World;
use super::sending::RECORD_BYTES;
use crate::handle::HandleMap;
use crate::run_id::RunId;

const MOST_AREAS: usize = 100_000;
/// Each of these is an entity in every dimension that is in use.
const MOST_WITH_COLLISION: usize = 1000;

#[derive(Debug)]
pub(crate) struct Area {
    /// The id that scripts know it by.
    pub(crate) key: String,
    pub(crate) owner: RunId,
    pub(crate) shape: AreaShape,
    pub(crate) frame: Transform,
    /// `None` is all.
    pub(crate) dimension: Option<u32>,
    pub(crate) is_enabled: bool,
    pub(crate) has_collision: bool,
    pub(crate) name: Option<String>,
    pub(crate) labels: BTreeSet<String>,
    /// As JSON text.
    pub(crate) metadata: Option<String>,
    /// The entities that are inside, and for each whether it is in the area's dimension.
    occupants: BTreeMap<Id, bool>,
    /// The entity that is its walls, by dimension.
    walls: BTreeMap<u32, Id>,
}

impl Area {
    pub(crate) fn new(key: String, owner: RunId, shape: AreaShape, frame: Transform) -> Self {
        Self {
            key,
            owner,
            shape,
            frame,
            dimension: None,
            is_enabled: true,
            has_collision: false,
            name: None,
            labels: BTreeSet::new(),
            metadata: None,
            occupants: BTreeMap::new(),
            walls: BTreeMap::new(),
        }
    }

    fn local(&self, point: DVec3) -> DVec3 {
        self.frame.rotation.conjugate() * (point - self.frame.position)
    }

    /// How far a point in the world is from its boundary. It is negative inside.
    fn signed_distance(&self, point: DVec3) -> f64 {
        self.shape.signed_distance(self.local(point)) - shape::EDGE_METRES
    }

    pub(crate) fn contains(&self, point: DVec3) -> bool {
        self.signed_distance(point) <= 0.0
    }

    pub(crate) fn is_in(&self, dimension: u32) -> bool {
        self.dimension.is_none_or(|own| own == dimension)
    }

    /// Those inside who are in its dimension, by rising id.
    pub(crate) fn occupants(&self) -> impl Iterator<Item = Id> {
        let matching = self.occupants.iter().filter(|(_, matches)| **matches);
        matching.map(|(&id, _)| id)
    }
}

#[derive(Debug)]
pub(crate) struct Areas {
    /// By a number of their own, which scripts never see.
    pub(crate) all: HandleMap<Area>,
    last_number: Id,
    by_key: BTreeMap<String, Id>,
    with_collision: BTreeSet<Id>,
    tree: BoxTree,
    occupancy: Occupancy,
}

impl Default for Areas {
    fn default() -> Self {
        Self {
            all: HandleMap::new("Area"),
            last_number: 0,
            by_key: BTreeMap::new(),
            with_collision: BTreeSet::new(),
            tree: BoxTree::default(),
            occupancy: Occupancy::default(),
        }
    }
}

impl Areas {
    pub(crate) fn find(&self, key: &str) -> Option<Id> {
        self.by_key.get(key).copied()
    }

    /// The areas that come within `radius` of a point, nearest first. Those that contain it are in
    /// the order that they were made.
    pub(crate) fn near(&self, point: DVec3, radius: f64) -> Vec<Id> {
        let mut found = Vec::new();
        self.tree
            .near(&Bounds::around([point]).grown(radius), |id| {
                let distance = self.all.last(id).signed_distance(point).max(0.0);
                found.extend((distance <= radius).then_some((distance, id)));
            });
        found.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        found.into_iter().map(|(_, id)| id).collect()
    }

    /// Refuses one more area with collision if there is no room for it.
    pub(crate) fn check_room_for_walls(&self) -> Result<()> {
        if self.with_collision.len() >= MOST_WITH_COLLISION {
            let message = format!("at most {MOST_WITH_COLLISION} areas can have collision");
            return Err(ScriptError::range_error(message));
        }
        Ok(())
    }
}

impl World {
    pub(crate) fn add_area(&mut self, area: Area) -> Result<Value> {
        let areas = &mut self.areas;
        if areas.by_key.contains_key(&area.key) {
            let message = format!("there is already an area with the id {}", quote(&area.key));
            return Err(ScriptError::range_error(message));
        }
        if areas.all.len() >= MOST_AREAS {
            let message = format!("the server already has {MOST_AREAS} areas, which is the most");
            return Err(ScriptError::range_error(message));
        }
        if area.has_collision {
            areas.check_room_for_walls()?;
        }
        areas.last_number += 1;
        let id = areas.last_number;
        areas.by_key.insert(area.key.clone(), id);
        areas.all.insert(id, area);
        if areas.all.len() == 1 {
            self.start_following_occupants();
        }
        self.sending.cost.queued_bytes += RECORD_BYTES;
        self.change_area(id, |_| {});
        Ok(self.areas.all.value(id))
    }

    /// Changes where an area is or whom it affects, and returns whether it is in the world.
    pub(crate) fn change_area(&mut self, id: Id, change: impl FnOnce(&mut Area)) -> bool {
        let areas = &mut self.areas;
        let Some(area) = areas.all.get_mut(id) else {
            return false;
        };
        change(area);
        let bounds = area.shape.bounds().transformed(&area.frame);
        areas.tree.insert(id, &bounds);
        areas.occupancy.review(bounds, area.occupants.keys());
        if area.has_collision {
            areas.with_collision.insert(id);
        } else {
            areas.with_collision.remove(&id);
        }
        self.remove_walls(id);
        self.build_walls(id);
        true
    }

    /// Returns whether it was in the world.
    pub(crate) fn destroy_area(&mut self, id: Id) -> bool {
        self.remove_walls(id);
        self.empty_area(id);
        let areas = &mut self.areas;
        let Some(area) = areas.all.remove(id) else {
            return false;
        };
        areas.by_key.remove(&area.key);
        areas.with_collision.remove(&id);
        areas.tree.remove(id);
        if areas.by_key.is_empty() {
            areas.occupancy = Occupancy::default();
        }
        true
    }

    pub(super) fn remove_areas_of(&mut self, run: RunId) {
        for id in self.areas.all.ids_where(|area| area.owner == run) {
            self.destroy_area(id);
        }
    }
}
