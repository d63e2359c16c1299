//! Every solid of every dimension.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::DVec3;
use rustc_hash::FxHashMap;
use whipcord_entities::{Collider, Entity, Id, MeshFile};
use whipcord_motion::{Bounds, Transform};

use crate::mesh_store::MeshStore;
use crate::solid::Geometry;
use crate::{BoxTree, Hit, Mesh, Ray, Solid, SolidKind};

/// The floor, and the colliders of the entities that it has been told about.
#[derive(Clone, Debug)]
pub struct Solids {
    has_floor: bool,
    solids: FxHashMap<Id, Solid>,
    /// Only the dimensions that have a solid.
    dimensions: FxHashMap<u32, BoxTree>,
    gliding: BTreeSet<Id>,
    meshes: MeshStore,
    revision: u64,
}

impl Solids {
    /// A world with nothing in it, apart from the floor at z = 0 if it has one.
    pub fn new(has_floor: bool) -> Self {
        Self {
            has_floor,
            solids: FxHashMap::default(),
            dimensions: FxHashMap::default(),
            gliding: BTreeSet::new(),
            meshes: MeshStore::default(),
            revision: 0,
        }
    }

    /// Whether every dimension has a floor at z = 0.
    pub fn has_floor(&self) -> bool {
        self.has_floor
    }

    /// Adds or removes the floor.
    pub fn set_floor(&mut self, has_floor: bool) {
        self.revision += u64::from(has_floor != self.has_floor);
        self.has_floor = has_floor;
    }

    /// A number that rises whenever anything but a rigid solid's place changes.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// One entity's solid, if it has one.
    pub fn get(&self, id: Id) -> Option<&Solid> {
        self.solids.get(&id)
    }

    /// Whether a dimension has any solid, not counting the floor.
    pub fn has_any(&self, dimension: u32) -> bool {
        self.dimensions.contains_key(&dimension)
    }

    /// Takes note of an entity as it is at the server time `now`. `None` is one that has gone.
    pub fn update(&mut self, id: Id, entity: Option<&Entity>, now: f64) {
        let found =
            entity.and_then(|entity| Some((entity, entity.collider()?, entity.place.scripted()?)));
        let Some((entity, collider, place)) = found else {
            return self.remove(id);
        };
        let (scale, transform) = (entity.look.scale, place.shown(now));
        let kind = match **collider {
            Collider::Walls(_) => SolidKind::Walls,
            _ if entity.is_rigid() => SolidKind::Rigid,
            _ => SolidKind::Static,
        };
        let is_same_shape = self.solids.get(&id).is_some_and(|old| {
            (old.kind, old.dimension, old.scale) == (kind, place.dimension, scale)
                && old.collider == *collider
        });
        if !is_same_shape {
            self.remove(id);
            let file = mesh_file(collider).inspect(|file| self.meshes.add_user(file, id));
            let mesh = file.and_then(|file| self.meshes.get(file));
            let solid = Solid {
                id,
                kind,
                dimension: place.dimension,
                transform,
                bounds: Bounds::EMPTY,
                own_bounds: collider.bounds().scaled(scale),
                changed_at: now,
                collider: collider.clone(),
                scale,
                geometry: Geometry::new(collider, kind, scale, mesh),
                gliding: None,
            };
            self.solids.insert(id, solid);
            self.revision += 1;
        }

        let solid = self.solids.get_mut(&id).expect("it has been added");
        let is_gliding = place.glide.as_ref().is_some_and(|glide| now < glide.end());
        let was_gliding = solid.is_gliding();
        solid.gliding = is_gliding.then(|| Box::new(place.clone()));
        if is_gliding {
            self.gliding.insert(id);
        } else {
            self.gliding.remove(&id);
        }
        if !is_same_shape || solid.transform != transform || was_gliding != is_gliding {
            solid.changed_at = now;
            self.move_to(id, transform);
        }
    }

    fn remove(&mut self, id: Id) {
        let Some(solid) = self.solids.remove(&id) else {
            return;
        };
        self.revision += 1;
        self.gliding.remove(&id);
        if let Some(file) = mesh_file(&solid.collider) {
            self.meshes.remove_user(file, id);
        }
        if let Some(tree) = self.dimensions.get_mut(&solid.dimension) {
            tree.remove(id);
            if tree.is_empty() {
                self.dimensions.remove(&solid.dimension);
            }
        }
    }

    /// Moves a solid to where its body or its glide has it.
    pub fn move_to(&mut self, id: Id, transform: Transform) {
        if let Some(solid) = self.solids.get_mut(&id) {
            solid.place(transform);
            let tree = self.dimensions.entry(solid.dimension).or_default();
            tree.insert(id, &solid.bounds);
            self.revision += u64::from(solid.kind != SolidKind::Rigid);
        }
    }

    /// The solids whose glides have not ended, by rising id.
    pub fn gliding(&self) -> impl Iterator<Item = &Solid> {
        self.gliding.iter().map(|id| &self.solids[id])
    }

    /// Moves the gliding solids to where they are at the server time `now`.
    pub fn advance(&mut self, now: f64) {
        for id in self.gliding.clone() {
            let solid = self.solids.get_mut(&id).expect("a gliding solid is listed");
            let place = solid.gliding.as_ref().expect("it is gliding");
            let transform = place.shown(now);
            if let Some(end) = place.glide.as_ref().map(|glide| glide.end())
                && now >= end
            {
                (solid.gliding, solid.changed_at) = (None, end);
                self.gliding.remove(&id);
            }
            self.move_to(id, transform);
        }
    }

    /// The files that solids have begun to wait for since the last call.
    pub fn take_wanted(&mut self) -> Vec<MeshFile> {
        std::mem::take(&mut self.meshes.wanted)
    }

    /// Gives a file's mesh, or `None` if it can't be read. It may come before any solid wants it.
    /// The result lists the solids that have changed.
    pub fn supply(&mut self, file: &MeshFile, mesh: Option<Arc<Mesh>>) -> BTreeSet<Id> {
        let users = self.meshes.supply(file, mesh.clone());
        let mesh = Some(&mesh);
        for id in &users {
            let solid = self.solids.get_mut(id).expect("a mesh's user is listed");
            solid.geometry = Geometry::new(&solid.collider, solid.kind, solid.scale, mesh);
        }
        self.revision += 1;
        users
    }

    /// The mesh that has been supplied for a file.
    pub fn mesh(&self, file: &MeshFile) -> Option<&Arc<Mesh>> {
        self.meshes.get(file)?.as_ref()
    }

    /// Visits the solids whose boxes overlap this one.
    pub fn near<'a>(&'a self, dimension: u32, bounds: &Bounds, mut visit: impl FnMut(&'a Solid)) {
        if let Some(tree) = self.dimensions.get(&dimension) {
            tree.near(bounds, |id| {
                let solid = &self.solids[&id];
                if solid.bounds.overlaps(bounds) {
                    visit(solid);
                }
            });
        }
    }

    /// Visits the solids that a ray may pass through.
    pub fn along<'a>(&'a self, dimension: u32, ray: &Ray, mut visit: impl FnMut(&'a Solid)) {
        if let Some(tree) = self.dimensions.get(&dimension) {
            tree.along(ray, |id| visit(&self.solids[&id]));
        }
    }

    /// The height and the normal of the highest surface from a point down to a height. Rigid bodies and
    /// areas' walls are no ground.
    pub fn ground(&self, dimension: u32, from: DVec3, lowest: f64) -> Option<(f64, DVec3)> {
        if !self.has_any(dimension) {
            return (self.has_floor && (lowest..=from.z).contains(&0.0)).then_some((0.0, DVec3::Z));
        }
        let hit = self.raycast(dimension, from, from.with_z(lowest), |solid| {
            solid.kind == SolidKind::Static
        })?;
        Some((hit.position.z, hit.normal))
    }

    /// Where the line between two points first meets the floor, or a solid that `filter` accepts.
    pub fn raycast(
        &self,
        dimension: u32,
        from: DVec3,
        to: DVec3,
        filter: impl Fn(&Solid) -> bool,
    ) -> Option<Hit> {
        let mut ray = Ray::between(from, to)?;
        let floor = ray.floor_hit().filter(|_| self.has_floor);
        ray.length = floor.map_or(ray.length, |floor| floor.distance);
        let nearest = std::cell::Cell::new(None::<Hit>);
        let distance = |id| {
            let solid = Some(&self.solids[&id]).filter(|solid| filter(solid))?;
            let hit = solid.cast(&ray)?;
            if nearest.get().is_none_or(|old| hit.distance < old.distance) {
                nearest.set(Some(hit));
            }
            Some(hit.distance)
        };
        if let Some(tree) = self.dimensions.get(&dimension) {
            tree.search_along(&ray, distance);
        }
        nearest.get().or(floor)
    }
}

fn mesh_file(collider: &Collider) -> Option<&MeshFile> {
    match collider {
        Collider::Mesh(file) => Some(file),
        _ => None,
    }
}
