//! Simulates the props that are cloth.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;
use whipcord_entities::Id;
use whipcord_motion::cloth::{Cloth, ClothMesh, ClothSettings, Surroundings};
use whipcord_motion::{Bounds, Capsule, Skeleton, Transform};

use super::views::{PlayerView, PropView};
use crate::replica::Replica;

/// The nearest cloths are simulated until they have this many points. The rest are shown as
/// ordinary props.
const MOST_POINTS: usize = 16_384;
/// A body whose feet are further than this from a cloth can't touch it.
const BODY_REACH: f64 = 2.5;

/// A prop that is simulated as cloth.
#[derive(Debug)]
pub struct ClothView {
    /// The prop's id.
    pub id: Id,
    mesh: Arc<ClothMesh>,
    /// The settings and the scale that it was made with.
    made_with: (ClothSettings, DVec3),
    cloth: Cloth,
}

impl ClothView {
    /// Its points in the world, in the order of its mesh's.
    pub fn points(&self) -> &[DVec3] {
        self.cloth.points()
    }

    /// Its triangles, and its points at rest in the model's frame.
    pub fn mesh(&self) -> &Arc<ClothMesh> {
        &self.mesh
    }

    /// Whether it has come to rest.
    pub fn is_asleep(&self) -> bool {
        self.cloth.is_asleep()
    }
}

#[derive(Debug)]
struct Candidate {
    id: Id,
    mesh: Arc<ClothMesh>,
    settings: ClothSettings,
    distance: f64,
}

#[derive(Debug, Default)]
pub(super) struct Cloths {
    /// By rising id.
    pub(super) views: Vec<ClothView>,
    candidates: Vec<Candidate>,
    capsules: Vec<Capsule>,
    /// The time that the next step covers.
    seconds: f64,
    wind: DVec3,
    has_floor: bool,
}

impl Cloths {
    /// Copies what a frame of this many seconds needs.
    pub(super) fn read(&mut self, replica: &Replica, seconds: f64) {
        (self.seconds, self.wind) = (seconds, replica.wind());
        self.has_floor = replica.solids.has_floor();
        self.candidates.clear();
        for (&id, (cloth, mesh)) in &replica.models.cloths {
            self.candidates.extend(mesh.clone().map(|mesh| Candidate {
                id,
                mesh,
                settings: cloth.settings,
                distance: 0.0,
            }));
        }
    }

    /// Advances the cloths to where their props and the bodies now are.
    pub(super) fn step(
        &mut self,
        props: &BTreeMap<Id, PropView>,
        players: &[PlayerView],
        skeleton: &Skeleton,
        viewpoint: DVec3,
    ) {
        self.choose(props, viewpoint);
        let candidates = &self.candidates;
        self.views.retain(|view| {
            let index = candidates.binary_search_by_key(&view.id, |candidate| candidate.id);
            index.is_ok_and(|index| {
                let Candidate { mesh, settings, .. } = &candidates[index];
                let scale = props[&view.id].entity.look.scale;
                Arc::ptr_eq(mesh, &view.mesh) && view.made_with == (*settings, scale)
            })
        });
        for (index, candidate) in candidates.iter().enumerate() {
            let Candidate {
                id, mesh, settings, ..
            } = candidate;
            let prop = &props[id];
            let mut around = Surroundings::default();
            around.place = Transform {
                position: prop.position,
                rotation: prop.rotation,
            };
            if self.views.get(index).is_none_or(|view| view.id != *id) {
                let scale = prop.entity.look.scale;
                let view = ClothView {
                    id: *id,
                    mesh: mesh.clone(),
                    made_with: (*settings, scale),
                    cloth: Cloth::new(mesh, scale, settings, around.place),
                };
                self.views.insert(index, view);
            }
            let cloth = &mut self.views[index].cloth;
            let reach = cloth.bounds().union(Bounds::around([prop.position]));
            let is_near =
                |player: &&PlayerView| reach.distance_to(player.stance.position) < BODY_REACH;
            let near = players.iter().filter(is_near);
            self.capsules.clear();
            self.capsules
                .extend(near.flat_map(|player| player.capsules(skeleton)));
            (around.wind, around.has_floor) = (self.wind, self.has_floor);
            around.capsules = &self.capsules;
            cloth.step(self.seconds, &around);
        }
    }

    /// Keeps the nearest candidates that there is room for, by rising id.
    fn choose(&mut self, props: &BTreeMap<Id, PropView>, viewpoint: DVec3) {
        self.candidates.retain_mut(|candidate| {
            let prop = props.get(&candidate.id);
            prop.inspect(|prop| candidate.distance = prop.position.distance(viewpoint))
                .is_some()
        });
        self.candidates
            .sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance).then(a.id.cmp(&b.id)));
        let mut points = 0;
        self.candidates.retain(|candidate| {
            points += candidate.mesh.points().len();
            points <= MOST_POINTS
        });
        self.candidates
            .sort_unstable_by_key(|candidate| candidate.id);
    }
}
