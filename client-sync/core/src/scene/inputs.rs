//! What a frame needs from the replica. It is copied out first, so that posing needn't keep the
//! replica waiting.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Range;
use std::sync::Arc;

use glam::DVec3;
use whipcord_entities::{Entity, Id, Movement, outermost_place, wrap_degrees};
use whipcord_motion::rope::STEP_RATE;
use whipcord_motion::{
    AnimationState, Footing, Library, Poser, PropPlace, Stage, Stance, TURN_SECONDS, Transform,
};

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

/// Finds a character in a list of the players and then the NPCs, each by rising id.
pub(super) fn find<T>(list: &[T], id: Id, key: impl Fn(&T) -> (bool, Id)) -> Option<usize> {
    [false, true]
        .into_iter()
        .find_map(|is_npc| list.binary_search_by_key(&(is_npc, id), &key).ok())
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
    /// The players and then the NPCs, each by rising id.
    pub(super) characters: Vec<Character>,
    pub(super) slices: Vec<Slice>,
    /// For each slice, one for each character.
    stances: Vec<Stance>,
    /// In the same order.
    footings: Vec<Footing>,
    /// The recent headings of the client's own player, each with its time.
    own_headings: VecDeque<(f64, f64)>,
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
    pub(super) media: Arc<whipcord_entities::presentation::Media>,
    /// For each key, the nearest prompt in reach.
    pub(super) prompts: Vec<Id>,
}

impl Inputs {
    /// Copies what is needed to show the time from `from` until `now`.
    pub(super) fn read(
        &mut self,
        replica: &mut Replica,
        own: &mut OwnPlayer,
        poser: &Poser,
        from: f64,
        now: f64,
    ) {
        self.library = Some(replica.library.clone());
        self.characters.clear();
        for is_npc in [false, true] {
            let movers = replica
                .movers
                .iter()
                .map(|(id, mover)| (id, mover, &replica.entities[&id]));
            self.characters
                .extend(movers.filter(|(.., entity)| entity.is_npc() == is_npc).map(
                    |(id, mover, entity)| Character {
                        id,
                        entity: entity.clone(),
                        epoch: mover.placement.epoch,
                        seen_since: mover.seen_since,
                    },
                ));
        }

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
        self.footings.clear();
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
            self.read_stances(replica, poser, own_movement, time);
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
        self.media = replica.media.clone();
        let mut near = Vec::from_iter(replica.prompts_near(own.at(now).position, now));
        near.sort_by(|a, b| a.1.key.cmp(&b.1.key).then(a.2.total_cmp(&b.2)));
        near.dedup_by(|a, b| a.1.key == b.1.key);
        self.prompts.clear();
        self.prompts.extend(near.iter().map(|(id, ..)| id));
    }

    /// Notes where each character stands at the end of a slice, and the ground under its feet.
    fn read_stances(&mut self, replica: &Replica, poser: &Poser, own: Movement, time: f64) {
        let earlier = time - TURN_SECONDS;
        self.own_headings.push_back((time, own.heading));
        while self
            .own_headings
            .get(1)
            .is_some_and(|&(next, _)| next <= earlier)
        {
            self.own_headings.pop_front();
        }
        for Character { id, entity, .. } in &self.characters {
            let mover = replica
                .movers
                .get(*id)
                .expect("the characters are the movers");
            let (movement, last_heading) = if *id == replica.welcome().id {
                (own, self.own_headings[0].1)
            } else {
                let shown = |time| replica.movers.shown(*id, mover, time);
                (shown(time), shown(earlier).heading)
            };
            let moving =
                movement.locomotion(wrap_degrees(movement.heading - last_heading) / TURN_SECONDS);
            let ground = |from, lowest| {
                replica
                    .solids
                    .ground(mover.placement.dimension, from, lowest)
            };
            self.stances.push(moving.stance);
            self.footings.push(poser.footing(
                &moving,
                entity.appearance().model(),
                &replica.library,
                &ground,
            ));
        }
    }

    pub(super) fn index_of(&self, id: Id) -> Option<usize> {
        find(&self.characters, id, |character| {
            (character.entity.is_npc(), character.id)
        })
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
            footings: &self.footings[slice * count..][..count],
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
    pub(super) footings: &'a [Footing],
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
        let index = self.inputs.index_of(id)?;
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
