//! Where characters can walk, and the ways between places.
//!
//! The mesh is made of square tiles, which are built when they are needed and again when a solid on
//! them changes. The work is rationed by counting and not by the clock, so that a run can be replayed.

mod avoidance;
mod path;
mod surface;
mod tile;

use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;

use glam::{DVec2, IVec2};
use rustc_hash::FxHashMap;
use whipcord_entities::Id;
use whipcord_motion::Bounds;

pub use self::avoidance::{Crowd, PERSONAL_SPACE};
pub use self::surface::Spot;
use self::tile::{Polygon, tile_at};
use crate::Solids;

/// Beyond this many tiles, all are dropped, and built again as they are needed.
const MOST_TILES: usize = 60_000;
/// A solid that covers more tiles than this is not built ahead of need.
const MOST_AHEAD: i64 = 4096;

/// The work that may be done for now has been done. Ask again in the next tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pending;

type TileKey = (u32, IVec2);

#[derive(Debug)]
struct Tile {
    polygons: Rc<[Polygon]>,
    /// Differs each time that it is built.
    serial: u32,
    is_stale: bool,
}

/// The navigation meshes of all dimensions.
#[derive(Debug, Default)]
pub struct Navigation {
    tiles: FxHashMap<TileKey, Tile>,
    /// The solids that the mesh goes round: the dimension and the box of each, and when it last changed.
    obstacles: FxHashMap<Id, (u32, Bounds, f64)>,
    /// For each dimension, a box around every obstacle that it has had.
    extents: FxHashMap<u32, Bounds>,
    gliding: BTreeSet<Id>,
    /// The tiles to build when there is nothing else to do.
    queue: VecDeque<TileKey>,
    queued: rustc_hash::FxHashSet<TileKey>,
    revision: u64,
    serial: u32,
    /// The work that may still be done, in tiles.
    allowance: f64,
}

/// The navigation mesh of one dimension, with the solids that it is built from.
pub struct Surface<'a> {
    navigation: &'a mut Navigation,
    solids: &'a Solids,
    dimension: u32,
}

impl Navigation {
    /// A number that rises whenever an obstacle changes.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Whether there are tiles left to build ahead of need.
    pub fn is_busy(&self) -> bool {
        !self.queue.is_empty()
    }

    /// One dimension's mesh.
    pub fn surface<'a>(&'a mut self, solids: &'a Solids, dimension: u32) -> Surface<'a> {
        Surface {
            navigation: self,
            solids,
            dimension,
        }
    }

    /// Allows about this many tiles to be built, or as much searching, and returns what was left.
    pub fn allow(&mut self, tiles: f64) -> f64 {
        std::mem::replace(&mut self.allowance, tiles)
    }

    /// Takes note that an entity's solid may have changed.
    pub fn update(&mut self, solids: &Solids, id: Id) {
        let solid = solids.get(id);
        if solid.is_some_and(|solid| solid.is_gliding()) {
            self.gliding.insert(id);
        }
        let new = solid
            .filter(|solid| tile::is_obstacle(solid))
            .map(|solid| (solid.dimension, solid.bounds, solid.changed_at));
        let old = self.obstacles.remove(&id);
        self.obstacles.extend(new.map(|new| (id, new)));
        for (dimension, bounds, _) in old.into_iter().chain(new).filter(|_| old != new) {
            self.invalidate(dimension, bounds);
        }
    }

    /// Takes in the solids whose glides have ended.
    pub fn follow_glides(&mut self, solids: &Solids) {
        let ended: Vec<Id> = self
            .gliding
            .extract_if(.., |&id| {
                solids.get(id).is_none_or(|solid| !solid.is_gliding())
            })
            .collect();
        ended.into_iter().for_each(|id| self.update(solids, id));
    }

    fn invalidate(&mut self, dimension: u32, bounds: Bounds) {
        self.revision += 1;
        let extent = self.extents.entry(dimension).or_insert(bounds);
        *extent = extent.union(bounds);
        let [low, high] = [
            bounds.min.truncate() - tile::MARGIN,
            bounds.max.truncate() + tile::MARGIN,
        ]
        .map(tile_at);
        if (high - low + 1).as_i64vec2().element_product() > MOST_AHEAD {
            let covered = self
                .tiles
                .iter_mut()
                .filter(|((own, at), _)| *own == dimension && at.clamp(low, high) == *at);
            return covered.for_each(|(_, tile)| tile.is_stale = true);
        }
        for key in (low.y..=high.y)
            .flat_map(|y| (low.x..=high.x).map(move |x| (dimension, IVec2::new(x, y))))
        {
            self.tiles
                .entry(key)
                .and_modify(|tile| tile.is_stale = true);
            if self.queue.len() < MOST_TILES / 2 && self.queued.insert(key) {
                self.queue.push_back(key);
            }
        }
    }

    /// Spends what is left of the allowance on tiles that have changed, or have not been built yet.
    pub fn build_ahead(&mut self, solids: &Solids) {
        while let Some(&key) = self.queue.front()
            && self.surface(solids, key.0).tile(key.1).is_ok()
        {
            self.queue.pop_front();
            self.queued.remove(&key);
        }
    }
}

impl Surface<'_> {
    /// A tile's polygons and its serial number, as the solids now are.
    fn tile(&mut self, at: IVec2) -> Result<(Rc<[Polygon]>, u32), Pending> {
        let (navigation, key) = (&mut *self.navigation, (self.dimension, at));
        if let Some(tile) = navigation.tiles.get(&key).filter(|tile| !tile.is_stale) {
            return Ok((tile.polygons.clone(), tile.serial));
        } else if navigation.allowance <= 0.0 {
            return Err(Pending);
        }
        if navigation.tiles.len() >= MOST_TILES {
            navigation.tiles.clear();
        }
        let (polygons, cost) = tile::build(self.solids, self.dimension, at);
        (navigation.serial, navigation.allowance) = (
            navigation.serial.wrapping_add(1),
            navigation.allowance - cost,
        );
        let tile = Tile {
            polygons: polygons.into(),
            serial: navigation.serial,
            is_stale: false,
        };
        let built = (tile.polygons.clone(), tile.serial);
        navigation.tiles.insert(key, tile);
        Ok(built)
    }

    /// The lowest and the highest tile that a way between two points can need.
    fn region(&self, from: DVec2, to: DVec2) -> (IVec2, IVec2) {
        let extent = self.navigation.extents.get(&self.dimension);
        let (low, high) = extent.map_or((from, from), |extent| {
            (extent.min.truncate(), extent.max.truncate())
        });
        (
            tile_at(low.min(from).min(to)) - 1,
            tile_at(high.max(from).max(to)) + 1,
        )
    }
}
