//! Chooses which rigid bodies one client hears of in a send.
//!
//! A moving body gains priority in each send that leaves it out, more quickly the nearer and the
//! faster it is. The place where it stops goes on the stream, and is paid from the same budget.

use std::collections::VecDeque;

use glam::DVec3;
use rustc_hash::FxHashSet;
use whipcord_entities::{BodyMove, Id};
use whipcord_protocol::{BodyWriter, MAX_DATAGRAM, Version};

use super::bodies::Bodies;
use super::rests::PLACE;
use super::view::{Priority, View};

/// Players' movement comes first, but it leaves this share of the budget to waiting bodies.
const RESERVED_SHARE: usize = 5;
/// About what a place takes on the stream.
const PLACE_BYTES: usize = 104;
/// About what a body takes in a datagram.
const USUAL_BYTES: usize = 16;
/// A lower bound on that, which limits how many bodies need sorting.
const LEAST_BYTES: usize = 8;
/// An upper bound on the size of a datagram that holds one body.
const MOST_BYTES: usize = 64;
/// Nearness weighs 4 at no distance, 2.5 at this distance, and 1 far away.
const HALF_WAY_METRES: f32 = 5.0;
/// Speed weighs 1 at rest and 4 from this speed on. So no body waits more than 16 times as long as
/// another.
const FULL_SPEED: f32 = 3.0;

/// A moving body that the client sees.
#[derive(Clone, Copy, Debug)]
struct Watched {
    id: Id,
    priority: f32,
    /// Its highest speed since it was last sent. A body that has just landed is slow, and yet far
    /// from where the client has it.
    speed: f32,
    /// The time of the pose that was last sent.
    sent_time: f64,
}

#[derive(Debug, Default)]
pub(super) struct BodyFeed {
    /// By rising id.
    watched: Vec<Watched>,
    /// The bodies whose stop the client has yet to be sent, oldest first.
    stopped: VecDeque<Id>,
    is_stopped: FxHashSet<Id>,
    /// The bytes by which earlier sends went over their budget.
    debt: usize,
}

/// The bodies that have something to send, each with its index among those watched.
pub(super) type Candidates<'a> = Vec<(usize, &'a BodyMove)>;

impl BodyFeed {
    /// Takes note of what has happened since the last send, for a client whose player is at `from`.
    pub(super) fn review<'a>(
        &mut self,
        bodies: &'a Bodies,
        view: &View,
        from: DVec3,
        version: Version,
    ) -> Candidates<'a> {
        for &id in &bodies.stopped {
            if view.sees(id) && self.is_stopped.insert(id) {
                self.stopped.push_back(id);
            }
        }
        let time = pose_time(bodies, version);
        let mut candidates = Vec::new();
        let mut old = std::mem::take(&mut self.watched).into_iter().peekable();
        for body in bodies.moving().filter(|body| view.has(body.id)) {
            while old.next_if(|old| old.id < body.id).is_some() {}
            let mut watched = old.next_if(|old| old.id == body.id).unwrap_or(Watched {
                id: body.id,
                priority: 0.0,
                speed: 0.0,
                sent_time: f64::MIN,
            });
            if watched.sent_time < time {
                let speed = body.velocity.length() + 0.25 * body.angular_velocity.length();
                let distance = body.transform.position.distance(from) as f32;
                watched.speed = watched.speed.max(speed as f32).min(FULL_SPEED);
                watched.priority += (1.0 + 3.0 * watched.speed / FULL_SPEED)
                    * (1.0 + 3.0 * HALF_WAY_METRES / (HALF_WAY_METRES + distance));
                candidates.push((self.watched.len(), body));
            }
            self.watched.push(watched);
        }
        candidates
    }

    /// How much of the budget players' movement must leave.
    pub(super) fn reserved_bytes(&self, candidates: &Candidates, budget: usize) -> usize {
        let datagram = candidates.len() * USUAL_BYTES + candidates.len().min(1) * MOST_BYTES;
        (datagram + self.stopped.len() * PLACE_BYTES + self.debt).min(budget / RESERVED_SHARE)
    }

    /// Spends `budget` bytes on places, which it marks in the view, and on datagrams.
    pub(super) fn send(
        &mut self,
        bodies: &Bodies,
        mut candidates: Candidates,
        (view, from, version): (&mut View, DVec3, Version),
        budget: usize,
        mut send: impl FnMut(Vec<u8>),
    ) {
        let Some(budget) = budget.checked_sub(self.debt).filter(|&left| left > 0) else {
            self.debt -= budget;
            return;
        };
        let for_moves = (candidates.len() * USUAL_BYTES).min(budget / 2);
        let mut spent = self.send_stops(bodies, view, budget - for_moves);

        let ids = candidates.first().zip(candidates.last());
        let ids = ids.map_or(0..=0, |(first, last)| first.1.id..=last.1.id);
        self.rank(&mut candidates, budget.max(MOST_BYTES) / LEAST_BYTES);
        let (time, mut waiting) = (pose_time(bodies, version), candidates.iter().peekable());
        let mut is_first = true;
        // Something is always sent, even on credit, so that the smallest budget starves nobody.
        while waiting.peek().is_some()
            && (std::mem::take(&mut is_first) || spent + MOST_BYTES <= budget)
        {
            let size = budget.saturating_sub(spent).clamp(MOST_BYTES, MAX_DATAGRAM);
            let mut note_sent = |&(index, _): &(usize, _)| {
                let watched = &mut self.watched[index];
                (watched.priority, watched.speed, watched.sent_time) = (0.0, 0.0, time);
            };
            if version == Version::V1 {
                if let Some(candidate) = waiting.next() {
                    view.mark(candidate.1.id, &PLACE, Priority::Normal);
                    note_sent(candidate);
                    spent += PLACE_BYTES;
                }
            } else {
                let mut writer = BodyWriter::new(time, from, ids.clone(), size);
                while let Some(candidate) = waiting.next_if(|(_, body)| writer.push(body)) {
                    note_sent(candidate);
                }
                let datagram = writer.finish();
                spent += datagram.len();
                send(datagram);
            }
        }
        self.debt = spent.saturating_sub(budget);
    }

    /// Returns the bytes that it has spent.
    fn send_stops(&mut self, bodies: &Bodies, view: &mut View, budget: usize) -> usize {
        let mut spent = 0;
        while spent < budget
            && let Some(id) = self.stopped.pop_front()
        {
            self.is_stopped.remove(&id);
            // One that has set off again will stop again.
            if view.sees(id) && !bodies.is_moving(id) {
                view.mark(id, &PLACE, Priority::Normal);
                spent += PLACE_BYTES;
            }
        }
        spent
    }

    /// Keeps at most `most` candidates, highest priority first.
    fn rank(&self, candidates: &mut Candidates, most: usize) {
        // Priorities are positive, so their bit patterns sort in the same order as their values.
        let key = |&(index, _): &(usize, _)| !self.watched[index].priority.to_bits();
        if candidates.len() > most {
            candidates.select_nth_unstable_by_key(most, key);
            candidates.truncate(most);
        }
        candidates.sort_unstable_by_key(key);
    }
}

/// The time of the poses that this version can be sent. Version 1 has no datagram for them, so it
/// gets the entities' places.
fn pose_time(bodies: &Bodies, version: Version) -> f64 {
    if version == Version::V1 {
        bodies.placed_time
    } else {
        bodies.time
    }
}
