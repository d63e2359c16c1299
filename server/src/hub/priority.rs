//! Fills a client's datagrams within its movement budget: the nearest movers first, then those that
//! have waited longest.

use whipcord_protocol::{CrowdWriter, MAX_DATAGRAM, SentCourse};

use super::interest::Sighting;
use super::snapshot::{Mover, Snapshot};

/// This many of the nearest movers get every update, as long as they leave half the budget for the
/// others.
const NEAREST: usize = 20;
/// A mover's waiting time is weighted by 2 when it is very near, by 1.5 at this distance, and by 1
/// far away. The weights are close together, so that no mover waits more than twice its fair share.
const HALF_WAY_METRES: f32 = 15.0;
/// The usual upper size of a movement in bytes, as `[full form, short form]`.
const USUAL_BYTES: [usize; 2] = [10, 4];
/// A lower bound on the size of a full movement. It limits how many movers need ranking.
const LEAST_BYTES: usize = 7;
/// An upper bound on the size of a datagram that holds one movement.
const MOST_BYTES: usize = 50;

/// A visible mover that has a movement to send.
#[derive(Clone, Copy)]
struct Candidate {
    index: u32,
    /// Candidates with a lower rank are sent first.
    rank: f32,
}

/// Writes clients' movement datagrams. Each thread has one, and reuses its buffer from client to
/// client.
pub(super) struct MovementSender {
    candidates: Vec<Candidate>,
    most_shorts: u8,
}

impl MovementSender {
    /// Creates a sender that repeats each course in full about once a second.
    pub(super) fn new(send_rate: u32) -> Self {
        Self {
            candidates: Vec::new(),
            most_shorts: send_rate.try_into().unwrap_or(u8::MAX),
        }
    }

    /// Writes datagrams of at most `budget` bytes in all, and marks the movers in them as sent.
    pub(super) fn send(
        &mut self,
        world: &Snapshot,
        own: &Mover,
        sightings: &mut [Sighting],
        mut budget: usize,
        mut send: impl FnMut(Vec<u8>),
    ) {
        self.candidates.clear();
        let (mut steady, mut is_behind) = (0, false);
        for (sighting, index) in sightings.iter_mut().zip(0..) {
            let mover = &world.movers[sighting.slot as usize];
            if mover.moved_for > sighting.sent_in && mover.id != own.id {
                // A mover that is sent rarely is always sent in full, so that a lost datagram costs
                // only one update.
                if sighting.sent_in + 2 < world.number {
                    (sighting.sent_course, is_behind) = (SentCourse::default(), true);
                }
                steady += usize::from(sighting.sent_course.is_steady());
                self.candidates.push(Candidate {
                    index,
                    rank: mover.location.1.distance_squared(own.location.1) as f32,
                });
            }
        }
        // If nearly all the movements fit, they needn't be ranked.
        let wanted = (self.candidates.len() - steady) * USUAL_BYTES[0] + steady * USUAL_BYTES[1];
        if is_behind || wanted + MOST_BYTES > budget {
            self.rank(
                world.number,
                sightings,
                budget.max(MOST_BYTES) / LEAST_BYTES + steady,
            );
        }
        let mut waiting = self.candidates.iter().peekable();
        while waiting.peek().is_some() && budget > 0 {
            let size = budget.clamp(MOST_BYTES, MAX_DATAGRAM);
            let mut writer =
                CrowdWriter::new(own.location.1, world.tag_width, self.most_shorts, size);
            while let Some(sighting) = waiting
                .peek()
                .map(|candidate| &mut sightings[candidate.index as usize])
                && world.packed[sighting.slot as usize]
                    .as_ref()
                    .is_none_or(|packed| writer.push(packed, &mut sighting.sent_course))
            {
                sighting.sent_in = world.number;
                waiting.next();
            }
            send(writer.finish(world.now));
            budget = Some(budget.saturating_sub(size))
                .filter(|&left| left >= MOST_BYTES)
                .unwrap_or(0);
        }
    }

    /// Sorts the candidates by priority, and keeps at most `most` of them.
    fn rank(&mut self, number: u64, sightings: &[Sighting], most: usize) {
        // Ranks are never negative, so their bit patterns sort in the same order as their values.
        let key = |candidate: &Candidate| candidate.rank.to_bits();
        let nearest = NEAREST.min(most / 2);
        if self.candidates.len() <= nearest {
            return;
        }
        self.candidates.select_nth_unstable_by_key(nearest, key);
        for candidate in &mut self.candidates[nearest..] {
            let waited = (number - sightings[candidate.index as usize].sent_in) as f32;
            candidate.rank = 1.0
                / (waited * (1.0 + HALF_WAY_METRES / (HALF_WAY_METRES + candidate.rank.sqrt())));
        }
        if self.candidates.len() > most {
            self.candidates[nearest..].select_nth_unstable_by_key(most - nearest, key);
            self.candidates.truncate(most);
        }
        self.candidates[nearest..].sort_unstable_by_key(key);
    }
}
