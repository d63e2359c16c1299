//! The invisible walls of an area that has `collision`.
//!
//! An entity is in one dimension. So an area that is in all of them has walls in each one that
//! holds a player or a rigid prop.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::DVec3;
use whipcord_entities::{Collider, Entity, Id, Place, ScriptedPlace, Walls, ranges};
use whipcord_physics::convert::{from_vector, to_aabb};
use whipcord_physics::parry::shape::Ball;

use super::AreaShape;
use crate::world::World;

/// Walls without a height reach this far up and down.
const UNBOUNDED_METRES: f64 = -2.0 * ranges::LOWEST_Z;

/// A prism has only its sides, so it is open above and below.
fn walls_of(shape: &AreaShape) -> Walls {
    let (vertices, triangles) = match shape {
        AreaShape::Box { .. } => to_aabb(&shape.bounds()).to_trimesh(),
        AreaShape::Sphere { radius } => Ball::new(*radius).to_trimesh(24, 16),
        AreaShape::Prism { points, height } => {
            let heights = match height {
                0.0 => [-UNBOUNDED_METRES, UNBOUNDED_METRES],
                &height => [0.0, height],
            };
            let count = 2 * points.len() as u32;
            let sides = (0..count).step_by(2).flat_map(|low| {
                let next = (low + 2) % count;
                [[low, next, next + 1], [low, next + 1, low + 1]]
            });
            let posts = points.iter().map(|point| heights.map(|z| point.extend(z)));
            return Walls {
                vertices: posts.flatten().collect::<Vec<DVec3>>(),
                triangles: sides.collect(),
            };
        }
    };
    Walls {
        vertices: vertices.into_iter().map(from_vector).collect(),
        triangles,
    }
}

impl World {
    /// Gives an area walls in exactly the dimensions that need them.
    pub(super) fn build_walls(&mut self, id: Id) {
        let Some(area) = self.areas.all.get_mut(id) else {
            return;
        };
        let wanted: BTreeSet<u32> = match area.dimension {
            _ if !(area.is_enabled && area.has_collision) => BTreeSet::new(),
            Some(dimension) => [dimension].into(),
            None => self.areas.occupancy.dimensions().collect(),
        };
        let mut walls = std::mem::take(&mut area.walls);
        let missing = wanted.iter().any(|wanted| !walls.contains_key(wanted));
        let collider = missing.then(|| Arc::new(Collider::Walls(walls_of(&area.shape))));
        let (owner, frame) = (area.owner, area.frame);

        for (_, entity) in walls.extract_if(.., |dimension, _| !wanted.contains(dimension)) {
            self.destroy(entity);
        }
        for dimension in wanted {
            walls.entry(dimension).or_insert_with(|| {
                let mut place = ScriptedPlace::new(frame.position, frame.rotation);
                place.dimension = dimension;
                let mut entity = Entity::default();
                (entity.place, entity.body.collider) = (Place::Scripted(place), collider.clone());
                self.add_prop(owner, entity, false)
            });
        }
        self.areas.all.get_mut(id).expect("it is still there").walls = walls;
    }

    pub(super) fn remove_walls(&mut self, id: Id) {
        let area = self.areas.all.get_mut(id);
        let walls = area.map(|area| std::mem::take(&mut area.walls));
        for entity in walls.unwrap_or_default().into_values() {
            self.destroy(entity);
        }
    }
}
