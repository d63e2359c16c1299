//! What a frame needs from the replica. It is copied out first, so that posing needn't keep the
//! replica waiting.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use glam::DVec3;
use whipcord_entities::{Entity, Id, outermost_place};
use whipcord_motion::rope::STEP_RATE;
use whipcord_motion::{AnimationState, Library, PropPlace, Stage, Stance, Transform};

use super::views::PropView;
use crate::own::OwnPlayer;
use crate::replica::Replica;

/// A frame is cut into slices of at most this many of the ropes' sub-steps, about a sixtieth of a
/// second. So a slow frame still follows the hand's real path, and fires every event.
const SLICE_STEPS: u32 = 14;

/// An entity that is posed as a body.
#[derive(Debug)]
pub(super) struct Character {
    pub(super) id: Id,
    pub(super) entity: Arc<Entity>,
    pub(super) epoch: u32,
    pub(super) seen_since: f64,
}

/// One part of a frame's time.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slice {
    /// The server time at its end.
    pub(super) time: f64,
    /// How many of the ropes' sub-steps it has.
    pub(super) steps: u32,
    pub(super) own_position: DVec3,
}

/// The buffers are reused from frame to frame.
#[derive(Debug, Default)]
pub(super) struct Inputs {
    /// By rising id.
    pub(super) characters: Vec<Character>,
    pub(super) slices: Vec<Slice>,
    /// For each slice, one for each character.
    stances: Vec<Stance>,
    /// For each slice, where the gliding props and the moving rigid ones are shown, by rising id.
    gliding: Vec<(Id, Transform)>,
    /// Each slice's part of `gliding`.
    gliding_ranges: Vec<Range<usize>>,
    /// The entities that have changed since the scene last showed them. `None` is one that is gone.
    pub(super) changed: Vec<(Id, Option<Arc<Entity>>)>,
    /// Whether the scene must also drop every entity that is not in `changed`.
    pub(super) is_complete: bool,
    /// Held only during a frame, since the replica has to copy the library to change it meanwhile.
    pub(super) library: Option<Arc<Library>>,
}

impl Inputs {
    /// Copies what is needed to show the time from `from` until `now`.
    pub(super) fn read(&mut self, replica: &mut Replica, own: &mut OwnPlayer, from: f64, now: f64) {
        self.library = Some(replica.library.clone());
        self.characters.clear();
        self.characters
            .extend(replica.movers.iter().map(|(id, mover)| Character {
                id,
                entity: replica.entities[&id].clone(),
                epoch: mover.placement.epoch,
                seen_since: mover.seen_since,
            }));

        match replica.changed.replace(BTreeSet::new()) {
            Some(ids) => self.changed.extend(
                ids.into_iter()
                    .map(|id| (id, replica.entities.get(&id).cloned())),
            ),
            None => {
                self.changed = replica
                    .entities
                    .iter()
                    .map(|(&id, entity)| (id, Some(entity.clone())))
                    .collect();
                self.is_complete = true;
            }
        }

        self.slices.clear();
        self.stances.clear();
        self.gliding.clear();
        self.gliding_ranges.clear();
        let first_step = (from * STEP_RATE).floor();
        let steps = ((now * STEP_RATE).floor() - first_step) as u32;
        let (slices, mut done) = (steps.div_ceil(SLICE_STEPS).max(1), 0);
        for slice in 1..=slices {
            let until = steps * slice / slices;
            let time = if slice == slices {
                now
            } else {
                (first_step + f64::from(until)) / STEP_RATE
            };
            own.advance(replica, time);
            let own_movement = own.at(time);
            self.slices.push(Slice {
                time,
                steps: until - done,
                own_position: own_movement.position,
            });
            for (id, mover) in replica.movers.iter() {
                let is_own = id == replica.welcome().id;
                let movement = if is_own {
                    own_movement
                } else {
                    replica.movers.shown(id, mover, time)
                };
                self.stances.push(movement.stance());
            }
            let first = self.gliding.len();
            replica.glides.advance(time, &mut self.gliding);
            let glides_end = self.gliding.len();
            replica.advance_bodies(time, |id, shown| self.gliding.push((id, shown)));
            if glides_end > first && self.gliding.len() > glides_end {
                self.gliding[first..].sort_unstable_by_key(|&(id, _)| id);
            }
            self.gliding_ranges.push(first..self.gliding.len());
            done = until;
        }
    }

    /// Where a prop is shown at the end of one slice, if it is gliding then.
    pub(super) fn gliding(&self, slice: usize, id: Id) -> Option<Transform> {
        let gliding = &self.gliding[self.gliding_ranges[slice].clone()];
        let index = gliding.binary_search_by_key(&id, |(id, _)| *id).ok()?;
        Some(gliding[index].1)
    }

    /// The props that glide or tumble in any slice.
    pub(super) fn gliding_ids(&self) -> impl Iterator<Item = Id> {
        self.gliding.iter().map(|&(id, _)| id)
    }

    /// One character's stance at the end of each slice.
    pub(super) fn stances_of(&self, character: usize) -> impl Iterator<Item = &Stance> {
        self.stances[character..]
            .iter()
            .step_by(self.characters.len())
    }

    /// The world at the end of one slice.
    pub(super) fn moment<'a>(
        &'a self,
        slice: usize,
        props: &'a BTreeMap<Id, PropView>,
    ) -> Moment<'a> {
        let count = self.characters.len();
        debug_assert_eq!(self.stances.len(), count * self.slices.len());
        Moment {
            inputs: self,
            slice,
            stances: &self.stances[slice * count..][..count],
            props,
        }
    }
}

/// The world at one server time, in which inverse kinematics finds its targets.
pub(super) struct Moment<'a> {
    inputs: &'a Inputs,
    slice: usize,
    /// One for each character.
    pub(super) stances: &'a [Stance],
    props: &'a BTreeMap<Id, PropView>,
}

impl Moment<'_> {
    pub(super) fn prop_entity(&self, id: Id) -> Option<&Entity> {
        self.props.get(&id).map(|prop| &*prop.entity)
    }

    pub(super) fn gliding(&self, id: Id) -> Option<Transform> {
        self.inputs.gliding(self.slice, id)
    }
}

impl Stage for Moment<'_> {
    fn player(&self, id: Id) -> Option<(Stance, &AnimationState)> {
        let index = self
            .inputs
            .characters
            .binary_search_by_key(&id, |character| character.id)
            .ok()?;
        Some((
            self.stances[index],
            self.inputs.characters[index].entity.animation(),
        ))
    }

    fn prop(&self, id: Id) -> Option<PropPlace> {
        let (place, shown) = outermost_place(id, |id| {
            let place = self.prop_entity(id)?.place.scripted()?;
            Some((
                place,
                self.gliding(id).unwrap_or_else(|| place.shown(f64::MAX)),
            ))
        })?;
        Some(place.ik_target_at(shown.position))
    }
}
