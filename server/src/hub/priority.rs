//! Spends a client's bytes for movement: on the nearest first, then on whoever has waited longest.

use whipcord_protocol::{CrowdWriter, MAX_DATAGRAM};

use super::interest::Sighting;
use super::snapshot::{Mover, Snapshot};

/// This many of the nearest get every update, if they leave half the budget for the others.
const NEAREST: usize = 20;
/// Waiting counts double for someone very near, and half as much again at this distance. The spread is kept this
/// narrow so that nobody waits for more than twice their even share.
const HALF_WAY_METRES: f32 = 15.0;
/// Below what a movement can take, to know when a choice is needed and how many to rank.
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

/// Buffers that one thread reuses from client to client.
#[derive(Default)]
pub(super) struct Chooser(Vec<Candidate>);

impl Chooser {
    /// Writes datagrams of at most `budget` bytes in all, and notes who was in them.
    pub(super) fn spend(
        &mut self,
        world: &Snapshot,
        own: &Mover,
        sightings: &mut [Sighting],
        mut budget: usize,
        mut send: impl FnMut(Vec<u8>),
    ) {
        self.0.clear();
        self.0.extend(sightings.iter().zip(0..).filter_map(|(sighting, index)| {
            let mover = &world.movers[sighting.slot as usize];
            let is_due = mover.moved_for > sighting.sent_in && mover.id != own.id;
            is_due.then(|| Candidate { index, rank: mover.place.1.distance_squared(own.place.1) as f32 })
        }));
        // With room for about all of them, the order doesn't matter.
        if self.0.len() * 10 + MOST_BYTES > budget
            || self.0.iter().any(|candidate| sightings[candidate.index as usize].sent_in + 2 < world.number)
        {
            self.rank(world.number, sightings, budget.max(MOST_BYTES) / LEAST_BYTES);
        }
        let mut waiting = self.0.iter().peekable();
        while waiting.peek().is_some() && budget > 0 {
            let size = budget.clamp(MOST_BYTES, MAX_DATAGRAM);
            let mut writer = CrowdWriter::new(own.place.1, world.tag_width, size);
            while let Some(sighting) = waiting.peek().map(|candidate| &mut sightings[candidate.index as usize])
                && world.packed[sighting.slot as usize].as_ref().is_none_or(|packed| writer.push(packed))
            {
                sighting.sent_in = world.number;
                waiting.next();
            }
            send(writer.finish(world.now));
            budget = Some(budget.saturating_sub(size)).filter(|&left| left >= MOST_BYTES).unwrap_or(0);
        }
    }

    /// Puts the candidates in order, and drops all but as many as could fit.
    fn rank(&mut self, number: u64, sightings: &[Sighting], most: usize) {
        // Ranks are never negative, so their bits sort as they do.
        let key = |candidate: &Candidate| candidate.rank.to_bits();
        let nearest = NEAREST.min(most / 2);
        if self.0.len() <= nearest {
            return;
        }
        self.0.select_nth_unstable_by_key(nearest, key);
        for candidate in &mut self.0[nearest..] {
            let waited = (number - sightings[candidate.index as usize].sent_in) as f32;
            candidate.rank = 1.0 / (waited * (1.0 + HALF_WAY_METRES / (HALF_WAY_METRES + candidate.rank.sqrt())));
        }
        if self.0.len() > most {
            self.0[nearest..].select_nth_unstable_by_key(most - nearest, key);
            self.0.truncate(most);
        }
        self.0[nearest..].sort_unstable_by_key(key);
    }
}
