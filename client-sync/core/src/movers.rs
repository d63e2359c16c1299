//! The recent movement of the entities in view whose movement is streamed.

use std::collections::BTreeMap;
use whipcord_entities::LOCAL_IDS;
use whipcord_motion::Pace;

use glam::DVec3;
use whipcord_entities::{Id, Movement, Placement};
use whipcord_protocol::{CrowdReader, MoveReader, TAG_TURN_BITS};

use crate::MovementStats;
use crate::interpolation::{EXTRAPOLATE_SECONDS, Interpolator, extrapolate, steadied_stride};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Mover {
    /// As the server last said reliably.
    pub(crate) placement: Placement,
    /// The server time at which it came into view. Its animations' earlier events don't fire.
    pub(crate) seen_since: f64,
    pace: Pace,
}

/// The movement that has arrived for one of the server's slots.
#[derive(Debug)]
struct Track {
    id: Id,
    tag: u32,
    updates: u64,
    pace: Pace,
    interpolator: Interpolator,
}

fn slot(tag: u32) -> usize {
    (tag >> TAG_TURN_BITS) as usize
}

#[derive(Debug)]
pub(crate) struct Movers {
    by_id: BTreeMap<Id, Mover>,
    /// By slot. These are kept apart from the entities, so that a datagram of many movements
    /// touches little memory.
    tracks: Vec<Option<Box<Track>>>,
    /// For a server of version 1.
    crowd_reader: CrowdReader,
    pub(crate) reader: MoveReader,
    /// The movements of the datagram that is being taken, each with its tag and its track's gap.
    arrived: Vec<(u32, Movement, Option<f64>)>,
    stats: MovementStats,
    /// The time between the server's sends.
    interval: f64,
    /// Whether a scene shows them. If none does, only the newest movements are kept.
    pub(crate) is_shown: bool,
    /// Whether their datagrams are only counted.
    pub(crate) is_ignored: bool,
}

impl Movers {
    pub(crate) fn new(interval: f64) -> Self {
        Self {
            by_id: BTreeMap::new(),
            tracks: Vec::new(),
            crowd_reader: CrowdReader::default(),
            reader: MoveReader::default(),
            arrived: Vec::new(),
            stats: MovementStats::default(),
            interval,
            is_shown: false,
            is_ignored: false,
        }
    }

    /// By rising id.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (Id, &Mover)> {
        self.by_id.iter().map(|(&id, mover)| (id, mover))
    }

    pub(crate) fn get(&self, id: Id) -> Option<&Mover> {
        self.by_id.get(&id)
    }

    fn track(&self, id: Id, mover: &Mover) -> Option<&Track> {
        // The slot may have passed to another entity already.
        self.tracks
            .get(slot(mover.placement.tag))?
            .as_deref()
            .filter(|track| track.id == id)
    }

    pub(crate) fn newest(&self, id: Id) -> Option<&Movement> {
        self.track(id, self.get(id)?)
            .map(|track| track.interpolator.newest())
    }

    pub(crate) fn updates(&self, id: Id) -> Option<u64> {
        self.track(id, self.get(id)?).map(|track| track.updates)
    }

    pub(crate) fn delay(&self, id: Id, now: f64) -> Option<f64> {
        self.track(id, self.get(id)?)
            .map(|track| track.interpolator.delay_at(now))
    }

    /// Where to show a mover at the server time `now`.
    pub(crate) fn shown(&self, id: Id, mover: &Mover, now: f64) -> Movement {
        let last = mover.placement.movement;
        match self.track(id, mover) {
            Some(track) => track.interpolator.shown(now, mover.pace),
            // A local NPC's movement is never late.
            None if id >= LOCAL_IDS => extrapolate(
                &last,
                (now - last.time).clamp(-EXTRAPOLATE_SECONDS, EXTRAPOLATE_SECONDS),
                mover.pace,
            ),
            None => last,
        }
    }

    /// The movers that have a velocity, each with its position and how far in the past it is shown.
    pub(crate) fn moving(&self, now: f64) -> impl Iterator<Item = (Id, DVec3, f64)> {
        self.tracks.iter().flatten().filter_map(move |track| {
            let newest = track.interpolator.newest();
            let delay = || track.interpolator.delay_at(now);
            (newest.velocity != DVec3::ZERO).then(|| (track.id, newest.position, delay()))
        })
    }

    /// Takes a placement that the server sent reliably. `seen_since` applies if the entity wasn't a
    /// mover before.
    pub(crate) fn place(&mut self, id: Id, placement: Placement, seen_since: f64, now: f64) {
        let is_same_epoch = self
            .get(id)
            .is_some_and(|old| old.placement.epoch == placement.epoch);
        self.by_id
            .entry(id)
            .or_insert(Mover {
                placement,
                seen_since,
                pace: Pace::BUILT_IN,
            })
            .placement = placement;
        if id >= LOCAL_IDS {
            return;
        }

        let slot = slot(placement.tag);
        self.tracks
            .resize_with(self.tracks.len().max(slot + 1), || None);
        match &mut self.tracks[slot] {
            Some(track) if track.id == id && is_same_epoch => {
                track
                    .interpolator
                    .push(placement.movement, now, self.is_shown)
            }
            // A new epoch starts afresh, so that nothing is interpolated across a teleport.
            track => {
                let interpolator = Interpolator::new(placement.movement, now, self.interval);
                *track = Some(Box::new(Track {
                    id,
                    tag: placement.tag,
                    updates: 0,
                    pace: Pace::BUILT_IN,
                    interpolator,
                }));
            }
        }
    }

    pub(crate) fn set_pace(&mut self, id: Id, pace: Pace) {
        if let Some(mover) = self.by_id.get_mut(&id) {
            mover.pace = pace;
            let track = self
                .tracks
                .get_mut(slot(mover.placement.tag))
                .and_then(Option::as_mut);
            if let Some(track) = track.filter(|track| track.id == id) {
                track.pace = pace;
                self.crowd_reader.set_pace(mover.placement.tag, pace);
                self.reader.set_pace(mover.placement.tag, pace);
            }
        }
    }

    pub(crate) fn remove(&mut self, id: Id) {
        if let Some(mover) = self.by_id.remove(&id).filter(|_| id < LOCAL_IDS) {
            self.tracks[slot(mover.placement.tag)].take_if(|track| track.id == id);
        }
    }

    /// Takes a datagram of version 1.
    pub(crate) fn receive_crowd(&mut self, sent: f64, packed: &[u8], bytes: usize, now: f64) {
        let moves = self.crowd_reader.read(sent, packed).into_iter();
        self.arrived
            .extend(moves.map(|(tag, movement)| (tag, movement, None)));
        self.apply_arrived(bytes, now);
    }

    pub(crate) fn receive(&mut self, datagram: &[u8], now: f64) {
        if self.is_ignored {
            return self.reader.skip(datagram, now);
        }
        self.reader.read(datagram, now, |tag, movement| {
            self.arrived.push((tag, movement, None))
        });
        self.apply_arrived(datagram.len(), now);
    }

    /// A movement with an unknown tag is from another epoch, or of an entity not yet in view.
    fn apply_arrived(&mut self, bytes: usize, now: f64) {
        self.stats.bytes += bytes as u64;
        // The tracks are read in a loop of their own, so that the cache misses overlap.
        for (tag, movement, gap) in &mut self.arrived {
            let track = self.tracks.get(slot(*tag)).and_then(Option::as_ref);
            let track = track.filter(|track| {
                track.tag == *tag && !track.interpolator.is_repeated_stop(movement)
            });
            *gap = track.map(|track| track.interpolator.gap(now));
        }
        for (tag, mut movement, gap) in self.arrived.drain(..) {
            if let Some((gap, Some(track))) = gap.zip(self.tracks.get_mut(slot(tag))) {
                self.stats.count(now - movement.time, gap);
                track.updates += 1;
                if self.is_shown {
                    movement.stride =
                        steadied_stride(track.interpolator.newest(), &movement, track.pace);
                }
                track.interpolator.push(movement, now, self.is_shown);
            }
        }
    }

    pub(crate) fn take_stats(&mut self, own_id: Id, now: f64) -> MovementStats {
        let others = self
            .tracks
            .iter()
            .flatten()
            .filter(|track| track.id != own_id);
        self.stats.longest_gap = others
            .map(|track| track.interpolator.gap(now))
            .fold(self.stats.longest_gap, f64::max);
        std::mem::take(&mut self.stats)
    }
}
