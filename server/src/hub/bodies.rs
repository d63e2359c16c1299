//! The rigid bodies that are moving, as the scripts last reported them.
//!
//! Their poses reach clients through [`BodyFeed`](super::body_feed::BodyFeed), and not as dirty
//! flags, so that a collapsing pile stays within each client's movement budget. Their solids are
//! left where they were, since no move is checked against them.

use whipcord_entities::{BodyMove, Id, Place, Simulated};
use whipcord_motion::Transform;
use whipcord_scripting_boundary::MovingBodies;

use super::mirror::Mirror;

/// How often a moving body's place is written to its entity. That place decides who sees the body,
/// and it is what newcomers and clients of version 1 are sent.
const PLACE_SECONDS: f64 = 0.24;

#[derive(Debug, Default)]
pub(super) struct Bodies {
    /// By rising id.
    moving: Vec<BodyMove>,
    /// For each of those, whether it has stopped or been put elsewhere since.
    is_outdated: Vec<bool>,
    /// The server time of those poses.
    pub(super) time: f64,
    /// The server time of the poses that were last written to the entities.
    pub(super) placed_time: f64,
    /// The bodies that have stopped since the last send.
    pub(super) stopped: Vec<Id>,
}

impl Bodies {
    /// By rising id.
    pub(super) fn moving(&self) -> impl Iterator<Item = &BodyMove> {
        let all = self.moving.iter().zip(&self.is_outdated);
        all.filter_map(|(body, is_outdated)| (!is_outdated).then_some(body))
    }

    fn index(&self, id: Id) -> Option<usize> {
        self.moving.binary_search_by_key(&id, |body| body.id).ok()
    }

    pub(super) fn is_moving(&self, id: Id) -> bool {
        self.index(id).is_some_and(|index| !self.is_outdated[index])
    }

    /// Notes that an entity has a new place, or is gone.
    pub(super) fn outdate(&mut self, id: Id) {
        if let Some(index) = self.index(id) {
            self.is_outdated[index] = true;
        }
    }
}

fn simulated(place: &Place) -> Option<Simulated> {
    place.scripted()?.simulated
}

impl Mirror {
    /// Whether this is where a body has stopped by itself, rather than where it has been put.
    pub(super) fn is_stop(&self, id: Id, place: &Place) -> bool {
        let old = self.get(id).and_then(|old| simulated(&old.entity.place));
        old.zip(simulated(place))
            .is_some_and(|(old, new)| old.epoch == new.epoch)
    }

    pub(super) fn stop_body(&mut self, id: Id, place: Place) {
        if let Some(place) = place.scripted() {
            let (transform, stamp) = (place.transform(), place.simulated);
            self.place_body(id, transform, stamp.map_or(0.0, |stamp| stamp.time));
            self.bodies.outdate(id);
            self.bodies.stopped.push(id);
        }
    }

    /// Replaces the list of moving bodies.
    pub(super) fn move_bodies(&mut self, reported: &MovingBodies) {
        let (time, mut moving) = (reported.time, std::mem::take(&mut self.bodies.moving));
        moving.clear();
        moving.extend(reported.iter());
        if time >= self.bodies.placed_time + PLACE_SECONDS {
            self.bodies.placed_time = time;
            for body in &moving {
                self.place_body(body.id, body.transform, time);
            }
        }
        self.bodies.is_outdated.clear();
        self.bodies.is_outdated.resize(moving.len(), false);
        (self.bodies.moving, self.bodies.time) = (moving, time);
    }

    fn place_body(&mut self, id: Id, transform: Transform, time: f64) {
        self.move_unmarked(id, |place| {
            if let Some(stamp) = &mut place.simulated {
                (place.position, place.rotation) = (transform.position, transform.rotation);
                stamp.time = time;
            }
        });
    }
}
