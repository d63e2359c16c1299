//! What ropes meet in the world. The solids near each rope are copied while the replica is at hand,
//! so that the ropes can be stepped without it.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;
use whipcord_entities::{Entity, Id};
use whipcord_motion::rope::{Rope, Scenery};
use whipcord_motion::{Bounds, Physics, Transform};
use whipcord_physics::{Solids, StaticScenery};

use super::inputs::Inputs;
use super::placing::Shown;
use super::tied::TiedRopes;
use crate::replica::Replica;

/// How far a joint or a whip's handle may be from its body's feet, in metres.
const BODY_REACH: f64 = 3.0;
/// A rope can move this many metres before the solids near it are gathered again.
const REGION_MARGIN: f64 = 1.0;
/// The speed, in m/s, that is allowed for when a tied rope's next place is estimated.
const LIKELY_SPEED: f64 = 20.0;

#[derive(Debug)]
struct Nearby {
    dimension: u32,
    region: Bounds,
    /// That of the solids, when they were gathered.
    revision: u64,
    scenery: Option<Arc<StaticScenery>>,
    is_wanted: bool,
}

#[derive(Debug, Default)]
pub(super) struct Surroundings {
    pub(super) wind: DVec3,
    lacks_floor: bool,
    /// By the id of a tied rope, or of the character who holds a rope.
    nearby: BTreeMap<Id, Nearby>,
}

/// The replica at the end of a frame, with each character's joints all at its feet.
struct Unposed<'a>(&'a Replica, &'a Inputs);

impl Shown for Unposed<'_> {
    fn entity(&self, id: Id) -> Option<&Entity> {
        self.0.entity(id)
    }

    fn moving(&self, id: Id) -> Option<Transform> {
        self.1.gliding(self.1.slices.len() - 1, id)
    }

    fn character(&self, id: Id, _: Option<u16>) -> Option<Transform> {
        Some(self.1.stances_of(self.1.index_of(id)?).last()?.frame())
    }
}

fn greatest_length(length: f64, physics: &Physics) -> f64 {
    if physics.stiffness > 0.0 {
        3.0 * length
    } else {
        length
    }
}

impl Surroundings {
    /// Gathers what each rope may meet in a frame of this many seconds.
    pub(super) fn read(
        &mut self,
        replica: &Replica,
        inputs: &Inputs,
        tied: &TiedRopes,
        seconds: f64,
    ) {
        let solids = replica.solids();
        (self.wind, self.lacks_floor) = (replica.wind(), !solids.has_floor());
        let own = replica.entity(replica.welcome().id);
        let dimension = own
            .and_then(|own| own.place.location())
            .map(|(dimension, _)| dimension);
        let Some(dimension) = dimension.filter(|&dimension| solids.has_any(dimension)) else {
            return self.nearby.clear();
        };
        for (index, character) in inputs.characters.iter().enumerate() {
            if let Some(held) = &character.entity.animation().held {
                let path = Bounds::around(inputs.stances_of(index).map(|stance| stance.position));
                let reach = BODY_REACH + greatest_length(held.length, &held.physics);
                self.cover(character.id, solids, dimension, path.grown(reach));
            }
        }

        let changed = inputs.changed.iter().map(|&(id, _)| (id, None));
        let known = tied.views().iter().map(|view| (view.id, Some(view.bounds)));
        for (id, last_bounds) in changed.chain(known) {
            let Some(rope) = replica.entity(id).and_then(|entity| entity.rope.as_deref()) else {
                continue;
            };
            let ends = rope
                .ends
                .into_iter()
                .flatten()
                .filter_map(|end| Unposed(replica, inputs).end_in_world(end));
            let ends = Bounds::around(ends.chain(rope.points().filter(|_| last_bounds.is_none())));
            let reach = BODY_REACH + greatest_length(rope.length, &rope.physics);
            // A rope that is new or has jumped may be laid out anywhere within its reach.
            let needed = match last_bounds {
                Some(last) if contains(last.grown(BODY_REACH), ends) => {
                    last.grown((LIKELY_SPEED * seconds).max(0.5))
                }
                _ => ends.grown(reach),
            };
            let earlier = self.nearby.get(&id).filter(|nearby| nearby.is_wanted);
            let needed = earlier.map_or(needed, |earlier| {
                needed.union(earlier.region.grown(-REGION_MARGIN))
            });
            self.cover(id, solids, dimension, needed);
        }
        self.nearby
            .retain(|_, nearby| std::mem::take(&mut nearby.is_wanted));
    }

    fn cover(&mut self, id: Id, solids: &Solids, dimension: u32, needed: Bounds) {
        if !needed.min.is_finite() {
            return;
        }
        let old = match self.nearby.get_mut(&id) {
            Some(old)
                if (old.dimension, old.revision) == (dimension, solids.revision())
                    && contains(old.region, needed) =>
            {
                old.is_wanted = true;
                return;
            }
            old => old.and_then(|old| old.scenery.take()),
        };
        let region = needed.grown(REGION_MARGIN);
        let scenery = StaticScenery::gather(solids, dimension, &region, old);
        let revision = solids.revision();
        self.nearby.insert(
            id,
            Nearby {
                dimension,
                region,
                revision,
                scenery,
                is_wanted: true,
            },
        );
    }

    /// Tells a rope what is around it. `id` is its own, or its holder's.
    pub(super) fn apply(&self, id: Id, rope: &mut Rope) {
        let scenery = self
            .nearby
            .get(&id)
            .and_then(|nearby| nearby.scenery.clone());
        rope.set_scenery(scenery.map(|scenery| scenery as Arc<dyn Scenery>));
        rope.set_floor(!self.lacks_floor);
        rope.set_wind(self.wind);
    }
}

fn contains(outer: Bounds, inner: Bounds) -> bool {
    outer.union(inner) == outer
}
