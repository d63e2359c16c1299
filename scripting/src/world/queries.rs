//! Rays through the solids and the players.

use glam::DVec3;
use whipcord_entities::Id;
use whipcord_physics::{Hit, Ray, Solid, SolidKind};

use super::Posed;
use super::World;
use super::hits::BODY_METRES;

/// What a ray can hit. The floor always counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd)]
pub(crate) enum RayMode {
    /// Static props.
    Ground,
    /// Rigid props too.
    Cover,
    /// Players too.
    Anything,
}

#[derive(Debug)]
pub(crate) struct RayQuery {
    pub(crate) from: DVec3,
    pub(crate) to: DVec3,
    pub(crate) dimension: u32,
    pub(crate) mode: RayMode,
    /// Sorted.
    pub(crate) ignored: Vec<Id>,
    /// The player on whose client's picture of the others it is judged.
    pub(crate) viewer: Option<Id>,
}

impl RayQuery {
    fn accepts(&self, solid: &Solid) -> bool {
        let can_hit = match solid.kind {
            SolidKind::Static => true,
            SolidKind::Rigid => self.mode != RayMode::Ground,
            SolidKind::Walls => false,
        };
        can_hit && self.ignored.binary_search(&solid.id).is_err()
    }
}

/// A hit, with the number of the joint if it is on a body.
pub(crate) type RayHit = (Hit, Option<u16>);

impl World {
    pub(crate) fn first_hit(&mut self, query: &RayQuery) -> Option<RayHit> {
        let accepts = |solid: &Solid| query.accepts(solid);
        let solid = self
            .solids()
            .raycast(query.dimension, query.from, query.to, accepts);
        let mut ray = Ray::between(query.from, query.to)?;
        ray.length = solid.map_or(ray.length, |hit| hit.distance);
        let on_bodies = self.body_hits(query, &ray).into_iter();
        on_bodies.min_by(nearer).or(solid.map(|hit| (hit, None)))
    }

    /// The first hit on each thing along the ray, nearest first.
    pub(crate) fn all_hits(&mut self, query: &RayQuery) -> Vec<RayHit> {
        let Some(ray) = Ray::between(query.from, query.to) else {
            return Vec::new();
        };
        let mut hits = self.body_hits(query, &ray);
        let solids = self.solids();
        solids.along(query.dimension, &ray, |solid| {
            let hit = query.accepts(solid).then(|| solid.cast(&ray));
            hits.extend(hit.flatten().map(|hit| (hit, None)));
        });
        let floor = ray.floor_hit().filter(|_| solids.has_floor());
        hits.extend(floor.map(|hit| (hit, None)));
        hits.sort_by(nearer);
        hits
    }

    fn body_hits(&mut self, query: &RayQuery, ray: &Ray) -> Vec<RayHit> {
        if query.mode != RayMode::Anything {
            return Vec::new();
        }
        self.is_rewinding |= query.viewer.is_some();
        let ids = self
            .characters
            .ids_where(|player| player.has_body && player.placement().dimension == query.dimension);
        let (mut hits, mut body) = (Vec::new(), Posed::default());
        for id in ids {
            let movement = match query.viewer {
                Some(viewer) => self.seen_movement(viewer, id),
                None => self.characters.last(id).placement().movement,
            };
            let offset = movement.position - ray.origin;
            let nearest = ray.direction * offset.dot(ray.direction).clamp(0.0, ray.length);
            if nearest.distance(offset) > BODY_METRES || query.ignored.binary_search(&id).is_ok() {
                continue;
            }
            match self.pose_as_shown(id) {
                Some(shown) => body = shown,
                None => self.pose_in(&movement, id, self.now, &mut body),
            }
            let limbs = body.capsules(self.poser.skeleton());
            let on_limbs = limbs
                .filter_map(|(capsule, joint)| Some((ray.capsule_hit(id, &capsule)?, Some(joint))));
            hits.extend(on_limbs.min_by(nearer));
        }
        hits
    }

    /// Whether a prop stands on the line between two points.
    pub(super) fn is_covered(&mut self, dimension: u32, from: DVec3, to: DVec3) -> bool {
        let is_prop = |solid: &Solid| solid.kind != SolidKind::Walls;
        let hit = self.solids().raycast(dimension, from, to, is_prop);
        hit.is_some_and(|hit| hit.id.is_some())
    }
}

fn nearer((a, _): &RayHit, (b, _): &RayHit) -> std::cmp::Ordering {
    let by_distance = a.distance.total_cmp(&b.distance);
    by_distance.then(b.id.cmp(&a.id))
}
