//! The ropes between things: ties each to where its ends are shown, and steps them all together.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DVec3;
use whipcord_entities::{self as entities, Entity, Id};
use whipcord_motion::rope::{Detail, Rope, Stepper};
use whipcord_motion::{Bounds, Capsule, Collide, Skeleton};

use super::placing::Shown;
use super::ropes::DetailDistances;
use super::surroundings::Surroundings;
use super::views::PlayerView;

/// A rope collides with the bodies whose feet are within this many metres of it.
const BODY_METRES: f64 = 2.5;
/// A rope passes through the capsules that are within this many metres of a tied end.
const KNOT_METRES: f64 = 0.05;

/// A rope or a chain between things, simulated for the current frame.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RopeView {
    /// The rope's id, which is not reused while the server runs.
    pub id: Id,
    /// Its points in the world, from its `from` end to its `to` end.
    pub points: Vec<DVec3>,
    /// The rope's entity.
    pub entity: Arc<Entity>,
    /// The box around `points`.
    pub(super) bounds: Bounds,
    /// Whether `points` are those of the sleeping rope.
    is_current: bool,
    /// Where it has been tied, during a step.
    ends: Option<[Option<DVec3>; 2]>,
}

impl RopeView {
    /// Its kind, length, physics and ends, as the server last sent them.
    pub fn rope(&self) -> &entities::Rope {
        let rope = self.entity.rope.as_deref();
        rope.expect("a view is made only for an entity that is a rope")
    }
}

#[derive(Debug, Default)]
pub(super) struct TiedRopes {
    /// By rising id.
    views: Vec<RopeView>,
    /// In the same order.
    ropes: Vec<Rope>,
    stepper: Stepper,
    capsules: Vec<Capsule>,
}

impl TiedRopes {
    /// A rope whose ends are all out of view has no points.
    pub(super) fn views(&self) -> &[RopeView] {
        &self.views
    }

    /// Takes note of the entities that have changed. With `is_complete`, all others are gone.
    pub(super) fn match_entities(
        &mut self,
        changed: &[(Id, Option<Arc<Entity>>)],
        is_complete: bool,
    ) {
        let is_rope = |(id, entity): &&(Id, Option<Arc<Entity>>)| {
            entity.as_ref().is_some_and(|entity| entity.rope.is_some())
                || self.views.binary_search_by_key(id, |view| view.id).is_ok()
        };
        let changed: Vec<_> = changed.iter().filter(is_rope).collect();
        if changed.is_empty() && !is_complete {
            return;
        }
        let pairs = self.views.drain(..).zip(self.ropes.drain(..));
        let mut old: BTreeMap<Id, _> = pairs.map(|pair| (pair.0.id, pair)).collect();
        let mut new = BTreeMap::new();
        for (id, entity) in changed {
            let known = old.remove(id);
            if let Some(pair) = entity
                .as_ref()
                .and_then(|entity| updated(*id, entity, known))
            {
                new.insert(*id, pair);
            }
        }
        if !is_complete {
            new.append(&mut old);
        }
        for (view, rope) in new.into_values() {
            self.views.push(view);
            self.ropes.push(rope);
        }
    }

    /// Advances every rope by `steps`, to where its ends are shown.
    pub(super) fn step(
        &mut self,
        shown: &impl Shown,
        (players, skeleton): (&[PlayerView], &Skeleton),
        surroundings: &Surroundings,
        detail: Option<(DVec3, DetailDistances)>,
        steps: u32,
    ) {
        for (view, rope) in self.views.iter_mut().zip(&mut self.ropes) {
            let tied_to = view.rope().ends;
            let ends = tied_to.map(|end| shown.end_in_world(end?));
            // A rope can arrive just before its entity, and stay just after it.
            let is_waiting = ends == [None; 2] && tied_to != [None; 2];
            rope.set_paused(is_waiting);
            if is_waiting {
                view.points.clear();
                continue;
            }
            let detail = detail.map_or(Detail::Full, |(from, distances)| {
                distances.at(view.bounds.distance_to(from))
            });
            self.capsules.clear();
            if view.rope().physics.collide == Collide::FloorAndBodies && detail == Detail::Full {
                let near = view.bounds.grown(BODY_METRES);
                let bodies = players
                    .iter()
                    .filter(|player| near.distance_to(player.stance.position) == 0.0);
                let capsules = bodies.flat_map(|player| player.capsules(skeleton));
                self.capsules.extend(
                    capsules
                        .filter(|capsule| !ends.iter().flatten().any(|&end| holds(capsule, end))),
                );
            }
            surroundings.apply(view.id, rope);
            rope.set_detail(detail);
            rope.tie(ends, &self.capsules);
            // An overstretched rope counts as asleep, though its ends may move.
            let last_ends = [view.points.first(), view.points.last()];
            let stays = ends.iter().zip(last_ends).all(|(end, last)| {
                last.is_some_and(|last| end.is_none_or(|end| end.abs_diff_eq(*last, 1e-7)))
            });
            view.is_current &= stays && rope.is_asleep();
            view.ends = Some(ends);
        }
        self.stepper.step(&mut self.ropes, steps);
        for (view, rope) in self.views.iter_mut().zip(&self.ropes) {
            if let Some(ends) = view.ends.take().filter(|_| !view.is_current) {
                rope.write_tied_points(&mut view.points);
                // Between two sub-steps an end is a little ahead of the rope.
                let last = view.points.len() - 1;
                for (index, end) in [0, last].into_iter().zip(ends) {
                    view.points[index] = end.unwrap_or(view.points[index]);
                }
                view.bounds = Bounds::around(view.points.iter().copied());
                view.is_current = rope.is_asleep();
            }
        }
    }
}

/// A rope's view and simulation for its entity as it is now, or `None` if that is not a rope.
fn updated(
    id: Id,
    entity: &Arc<Entity>,
    known: Option<(RopeView, Rope)>,
) -> Option<(RopeView, Rope)> {
    let part = entity.rope.as_deref()?;
    let is_same = |old: &entities::Rope| (old.kind, old.segments) == (part.kind, part.segments);
    let Some((mut view, mut rope)) = known.filter(|(view, _)| is_same(view.rope())) else {
        let view = RopeView {
            id,
            points: Vec::new(),
            entity: entity.clone(),
            bounds: Bounds::EMPTY,
            is_current: false,
            ends: None,
        };
        return Some((view, Rope::new(&part.as_prop(), part.dropped_at, DVec3::Y)));
    };
    (view.entity, view.is_current) = (entity.clone(), false);
    rope.set_physics(&part.physics);
    rope.reel_to(part.length);
    Some((view, rope))
}

/// Whether a rope's end is inside a capsule or on it.
pub(super) fn holds(capsule: &Capsule, end: DVec3) -> bool {
    let axis = capsule.to - capsule.from;
    let share = ((end - capsule.from).dot(axis) / axis.length_squared().max(1e-12)).clamp(0.0, 1.0);
    end.distance(capsule.from + axis * share) < capsule.radius + KNOT_METRES
}
