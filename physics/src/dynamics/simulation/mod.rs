//! Moves the bodies on, with one rapier world for each dimension that has any.

mod admission;
mod impacts;
mod pushers;
mod scenery;
mod space;
#[cfg(test)]
mod tests;
mod tethers;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use whipcord_entities::Id;

pub use self::impacts::Impact;
pub use self::pushers::Pusher;
use self::space::Space;
pub use self::tethers::{Tether, TetherEnd};
use super::Bodies;
use crate::{SolidKind, Solids};

/// How many steps make a second.
pub const STEP_RATE: f64 = 60.0;
/// One advance takes at most this many steps, and fewer if they would add up to more than
/// [`MOST_WORK`].
const MOST_STEPS: u64 = 60;
/// In steps of one awake body. It doesn't depend on the machine, so a replay skips the same steps.
const MOST_WORK: usize = 4000;
/// What stepping a dimension costs besides its bodies, in the same unit.
const WORK_OF_A_SPACE: usize = 8;

/// What happened in one [`Simulation::advance`].
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Progress {
    /// The bodies that have moved or stopped, by rising id.
    pub moved: Vec<Id>,
    /// Those of them that have come to rest.
    pub rested: Vec<Id>,
    /// The bodies that have begun to wait for a mesh, or for room.
    pub halted: Vec<Id>,
    /// The impacts, in the order that they happened.
    pub impacts: Vec<Impact>,
    /// The time that was left out because too many bodies are awake, in seconds.
    pub skipped_seconds: f64,
}

/// Simulates [`Bodies`] among [`Solids`].
///
/// ```
/// use std::sync::Arc;
///
/// use glam::{DQuat, DVec3};
/// use whipcord_entities::{Collider, Entity, Place, Primitive, PropPhysics, ScriptedPlace};
/// use whipcord_physics::Solids;
/// use whipcord_physics::dynamics::{Bodies, Material, Simulation};
///
/// let mut ball = Entity::default();
/// ball.place = Place::Scripted(ScriptedPlace::new(DVec3::Z * 10.0, DQuat::IDENTITY));
/// ball.body.physics = PropPhysics::Rigid;
/// ball.body.collider = Some(Arc::new(Collider::Primitive(Primitive::Sphere, DVec3::ONE)));
///
/// let (mut solids, mut bodies) = (Solids::new(true), Bodies::default());
/// solids.update(1, Some(&ball), 0.0);
/// bodies.update(1, solids.get(1), Material::default());
///
/// let mut simulation = Simulation::default();
/// simulation.take_changes(&mut bodies, &solids);
/// simulation.advance(&mut bodies, &mut solids, 1.0);
/// assert!((bodies.get(1).unwrap().velocity().z + 9.81).abs() < 1e-6);
/// ```
#[derive(Default)]
pub struct Simulation {
    spaces: BTreeMap<u32, Space>,
    /// The dimension of each solid that is in a space.
    homes: FxHashMap<Id, u32>,
    /// The number of the last step, counted from server time 0.
    step: u64,
}

impl Simulation {
    /// The server time of the bodies' poses.
    pub fn time(&self) -> f64 {
        self.step as f64 / STEP_RATE
    }

    /// When the next step is due, unless nothing can move.
    pub fn wake_at(&self) -> Option<f64> {
        let is_active = self.spaces.values().any(Space::is_active);
        is_active.then(|| (self.step + 1) as f64 / STEP_RATE)
    }

    /// The bodies that moved in the last step, in no particular order.
    pub fn awake(&self) -> impl Iterator<Item = Id> {
        self.spaces.values().flat_map(Space::awake)
    }

    /// Takes the changes that have been made to the bodies, and to the other solids.
    pub fn take_changes(&mut self, bodies: &mut Bodies, solids: &Solids) {
        for space in self.spaces.values_mut() {
            for id in space.take_loaded(solids) {
                bodies.update(id, solids.get(id), bodies.material(id));
            }
        }
        for id in std::mem::take(&mut bodies.changed) {
            let solid = solids.get(id);
            if let Some(&home) = self.homes.get(&id)
                && solid.is_none_or(|solid| solid.dimension != home)
            {
                self.homes.remove(&id);
                if let Some(space) = self.spaces.get_mut(&home) {
                    space.remove(id);
                }
            }
            let Some(solid) = solid else {
                continue;
            };
            if solid.kind == SolidKind::Rigid && !self.spaces.contains_key(&solid.dimension) {
                self.add_space(solid.dimension, bodies, solids);
            }
            if let Some(space) = self.spaces.get_mut(&solid.dimension) {
                self.homes.insert(id, solid.dimension);
                space.update(solid, bodies);
            }
        }
        self.spaces.retain(|_, space| {
            let is_used = space.has_bodies();
            for id in space.scenery.ids().take_while(|_| !is_used) {
                self.homes.remove(&id);
            }
            is_used
        });
    }

    fn add_space(&mut self, dimension: u32, bodies: &mut Bodies, solids: &Solids) {
        let (mut space, mut scenery) = (Space::new(solids.has_floor()), Vec::new());
        solids.near(dimension, &space::EVERYWHERE, |solid| {
            scenery.extend((solid.kind != SolidKind::Rigid).then_some(solid))
        });
        scenery.sort_unstable_by_key(|solid| solid.id);
        for solid in scenery {
            self.homes.insert(solid.id, dimension);
            space.update(solid, bodies);
        }
        self.spaces.insert(dimension, space);
    }

    /// Replaces the characters that push bodies. They must be listed by rising id.
    pub fn set_pushers(&mut self, pushers: &[Pusher]) {
        let (now, by_dimension) = (self.time(), group(pushers, |pusher| pusher.dimension));
        for (dimension, space) in &mut self.spaces {
            space.set_pushers(by_dimension.get(dimension).map_or(&[], Vec::as_slice), now);
        }
    }

    /// Replaces the tethers. They must be listed by rising id.
    pub fn set_tethers(&mut self, tethers: &[Tether]) {
        let by_dimension = group(tethers, |tether| tether.dimension);
        for (dimension, space) in &mut self.spaces {
            space.set_tethers(by_dimension.get(dimension).map_or(&[], Vec::as_slice));
        }
    }

    /// Takes the steps that are due by the server time `now`, and moves the bodies' solids.
    pub fn advance(&mut self, bodies: &mut Bodies, solids: &mut Solids, now: f64) -> Progress {
        let last = ((now * STEP_RATE + 1e-6) as u64).max(self.step);
        let due = last - std::mem::replace(&mut self.step, last);
        let (mut progress, mut work, mut steps) = (Progress::default(), 0, 0);
        let first = last + 1 - due.min(MOST_STEPS);
        while first + steps <= last && work < MOST_WORK {
            for space in self.spaces.values_mut().filter(|space| space.is_active()) {
                let step = space::Step {
                    time: (first + steps) as f64 / STEP_RATE,
                    left: last + 1 - first - steps,
                };
                space.step(step, bodies, solids, &mut progress);
                work += WORK_OF_A_SPACE + space.awake().len();
            }
            steps += 1;
        }
        progress.skipped_seconds = (last + 1 - first - steps) as f64 / STEP_RATE;

        progress.moved.sort_unstable();
        progress.moved.dedup();
        for &id in &progress.moved {
            if let Some(body) = bodies.get(id) {
                solids.move_to(id, body.transform);
            }
        }
        progress
    }
}

fn group<T: Copy>(items: &[T], dimension: impl Fn(&T) -> u32) -> FxHashMap<u32, Vec<T>> {
    let mut groups = FxHashMap::<_, Vec<_>>::default();
    for item in items {
        groups.entry(dimension(item)).or_default().push(*item);
    }
    groups
}
