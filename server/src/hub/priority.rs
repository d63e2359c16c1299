//! Fills a client's datagrams within its movement budget: the nearest movers first, then those that
//! have waited longest.

use std::iter::Peekable;

use whipcord_protocol::{CrowdWriter, MAX_DATAGRAM, MoveWriter, Reception, SentCourse, Version};

use super::interest::Sighting;
use super::peer::Peer;
use super::snapshot::{Mover, Snapshot};

/// This many of the nearest movers get every update, as long as they leave half the budget for the
/// others.
const NEAREST: usize = 20;
/// A mover's waiting time is weighted by 2 when it is very near, by 1.5 at this distance, and by 1
/// far away. The weights are close together, so that no mover waits more than twice its fair share.
const HALF_WAY_METRES: f32 = 15.0;
/// An upper bound on the size of a datagram that holds one movement.
const MOST_BYTES: usize = 80;
/// The usual upper width of a movement of version 1, as `[full form, short form]`.
const VERSION_1_BITS: [u32; 2] = [72, 24];
/// What a datagram's header and origin take.
const HEADER_BYTES: usize = 26;

/// What one client's movement datagrams depend on, besides its sightings.
#[derive(Debug, Default)]
pub(super) struct MoveFeed {
    pub(super) reception: Reception,
    sequence: u16,
}

/// A visible mover that has a movement to send.
#[derive(Clone, Copy)]
struct Candidate {
    index: u32,
    /// Candidates with a lower rank are sent first.
    rank: f32,
    /// About how many bits it takes.
    width: u32,
}

/// Writes clients' movement datagrams. Each thread has one, and reuses its buffer from client to
/// client.
pub(super) struct MovementSender {
    candidates: Vec<Candidate>,
    most_shorts: u8,
}

/// Gives `push` the slot and the sent course of each waiting sighting, until one doesn't fit.
fn fill(
    waiting: &mut Peekable<impl Iterator<Item = usize>>,
    sightings: &mut [Sighting],
    send: u64,
    mut push: impl FnMut(usize, &mut SentCourse) -> bool,
) {
    while let Some(sighting) = waiting.peek().map(|index| &mut sightings[*index])
        && push(sighting.slot as usize, &mut sighting.sent_course)
    {
        sighting.sent_in = send;
        waiting.next();
    }
}

impl MovementSender {
    /// Creates a sender that repeats each course of version 1 in full about once a second.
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
        peer: &mut Peer,
        mut budget: usize,
        mut send: impl FnMut(Vec<u8>),
    ) {
        let (is_keyed, feed) = (peer.codec.version() > Version::V1, &mut peer.moves);
        let sightings = &mut peer.interest.sightings[..];
        let bits = self.find_candidates(world, own, sightings, is_keyed.then_some(feed.reception));
        peer.interest.rests.moving = if is_keyed { self.candidates.len() } else { 0 };
        let room = 8 * budget
            .max(MOST_BYTES)
            .saturating_sub(HEADER_BYTES * budget.div_ceil(MAX_DATAGRAM).max(1));
        if bits > room {
            self.choose(world, own, sightings, room);
        }

        let mut waiting = self
            .candidates
            .iter()
            .map(|candidate| candidate.index as usize)
            .peekable();
        while waiting.peek().is_some() && budget > 0 {
            let size = budget.clamp(MOST_BYTES, MAX_DATAGRAM);
            send(if is_keyed {
                feed.sequence = feed.sequence.wrapping_add(1);
                let mut writer = MoveWriter::new(
                    own.location.1,
                    world.now,
                    feed.sequence,
                    feed.reception,
                    size,
                );
                fill(&mut waiting, sightings, world.number, |slot, sent| {
                    world.keyed[slot]
                        .as_ref()
                        .is_none_or(|keyed| writer.push(keyed, sent))
                });
                writer.finish()
            } else {
                let mut writer =
                    CrowdWriter::new(own.location.1, world.tag_width, self.most_shorts, size);
                fill(&mut waiting, sightings, world.number, |slot, sent| {
                    world.packed[slot]
                        .as_ref()
                        .is_none_or(|packed| writer.push(packed, sent))
                });
                writer.finish(world.now)
            });
            budget = Some(budget.saturating_sub(size))
                .filter(|&left| left >= MOST_BYTES)
                .unwrap_or(0);
        }
    }

    /// Lists the movers that have something to send, by rising slot, and returns their width in all. Version 1 has no `reception`.
    fn find_candidates(
        &mut self,
        world: &Snapshot,
        own: &Mover,
        sightings: &mut [Sighting],
        reception: Option<Reception>,
    ) -> usize {
        self.candidates.clear();
        let (mut bits, mut next_slot) = (0, 0);
        for (sighting, index) in sightings.iter_mut().zip(0..) {
            let (slot, mover) = (
                sighting.slot as usize,
                &world.movers[sighting.slot as usize],
            );
            let is_new = mover.moved_for > sighting.sent_in;
            // A mover that is sent rarely is always sent in full, so that a lost datagram costs only one update.
            if is_new && sighting.sent_in + 2 < world.number && reception != Some(Reception::Clean)
            {
                sighting.sent_course = SentCourse::default();
            }
            let sent = sighting.sent_course;
            let width = match (reception, &world.keyed[slot]) {
                _ if mover.id == own.id => continue,
                (Some(reception), Some(keyed))
                    if is_new || keyed.needs_repeating(sent, reception) =>
                {
                    keyed.width(sent, reception) + 2 * (slot + 1 - next_slot).ilog2() + 1
                }
                (None, _) if is_new && mover.is_moving => {
                    VERSION_1_BITS[usize::from(sent.is_steady())] + world.tag_width
                }
                _ => continue,
            };
            (bits, next_slot) = (bits + width as usize, slot + 1);
            self.candidates.push(Candidate {
                index,
                rank: 0.0,
                width,
            });
        }
        bits
    }

    /// Keeps the candidates of the highest priority that fit in `room` bits, still by rising slot.
    fn choose(&mut self, world: &Snapshot, own: &Mover, sightings: &[Sighting], room: usize) {
        let sighting = |candidate: &Candidate| &sightings[candidate.index as usize];
        // Ranks are never negative, so their bit patterns sort in the same order as their values.
        let key = |candidate: &Candidate| candidate.rank.to_bits();
        let count = self.candidates.len();
        // Leaving movers out widens the gaps between slots.
        let spread = 2
            * (self
                .candidates
                .iter()
                .map(|candidate| candidate.width as usize)
                .sum::<usize>()
                / room
                + 1)
            .ilog2()
            + 1;
        for candidate in &mut self.candidates {
            candidate.rank = world.movers[sighting(candidate).slot as usize]
                .location
                .1
                .distance_squared(own.location.1) as f32;
            candidate.width += spread;
        }
        let mean_width = self
            .candidates
            .iter()
            .map(|candidate| candidate.width as usize)
            .sum::<usize>()
            / count;
        let nearest = NEAREST.min(room / mean_width / 2).min(count - 1);
        self.candidates.select_nth_unstable_by_key(nearest, key);
        for candidate in &mut self.candidates[nearest..] {
            let waited = (world.number - sighting(candidate).sent_in) as f32;
            candidate.rank = 1.0
                / (waited * (1.0 + HALF_WAY_METRES / (HALF_WAY_METRES + candidate.rank.sqrt())));
        }
        // Halve the range that is in doubt until the widths before it fill the room. That is quicker than a sort.
        let width = |candidates: &[Candidate]| {
            candidates
                .iter()
                .map(|candidate| candidate.width as usize)
                .sum::<usize>()
        };
        let (mut kept, mut end) = (nearest, count);
        let mut left = room.saturating_sub(width(&self.candidates[..nearest]));
        while kept < end {
            let middle = (end - kept) / 2;
            self.candidates[kept..end].select_nth_unstable_by_key(middle, key);
            match left.checked_sub(width(&self.candidates[kept..=kept + middle])) {
                Some(rest) => (kept, left) = (kept + middle + 1, rest),
                None => end = kept + middle,
            }
        }
        self.candidates.truncate(kept.max(1));
        self.candidates
            .sort_unstable_by_key(|candidate| candidate.index);
    }
}
