//! Fills a client's datagrams within its movement budget: the nearest movers first, then those that have waited longest.

use whipcord_protocol::{CrowdWriter, MAX_DATAGRAM, Told};

use super::interest::Sighting;
use super::snapshot::{Mover, Snapshot};

/// This many of the nearest get every update, if they leave half the budget for the others.
const NEAREST: usize = 20;
/// Waiting time counts double for a mover that is very near, and 1.5 times at this distance. The weights are this close
/// together so that no mover waits more than twice its fair share.
const HALF_WAY_METRES: f32 = 15.0;
/// The most bytes that a movement usually takes: in full, and in the short form.
const USUAL_BYTES: [usize; 2] = [10, 4];
/// Less than any full movement takes. It bounds how many movers need ranking.
const LEAST_BYTES: usize = 7;
/// No movement is longer, with the datagram's own header.
const MOST_BYTES: usize = 50;

/// A sighting that has a movement to send.
#[derive(Clone, Copy)]
struct Candidate {
    index: u32,
    /// Lower goes first.
    rank: f32,
}

/// Each thread has one, and reuses its buffer from client to client.
pub(super) struct MovementSender {
    candidates: Vec<Candidate>,
    most_shorts: u8,
}

impl MovementSender {
    /// Each course is repeated in full about once a second.
    pub(super) fn new(send_rate: u32) -> Self {
        Self {
            candidates: Vec::new(),
            most_shorts: send_rate.try_into().unwrap_or(u8::MAX),
        }
    }

    /// Writes datagrams of at most `budget` bytes in all, and notes who was in them.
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
                // A mover that is sent rarely is always sent in full, so that a lost datagram costs only one update.
                if sighting.sent_in + 2 < world.number {
                    (sighting.told, is_behind) = (Told::default(), true);
                }
                steady += usize::from(sighting.told.is_steady());
                self.candidates.push(Candidate {
                    index,
                    rank: mover.location.1.distance_squared(own.location.1) as f32,
                });
            }
        }
        // With room for about all of them, the order doesn't matter.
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
                    .is_none_or(|packed| writer.push(packed, &mut sighting.told))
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

    /// Puts the candidates in order, and drops all but as many as could fit.
    fn rank(&mut self, number: u64, sightings: &[Sighting], most: usize) {
        // Ranks are never negative, so their bits sort as they do.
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
