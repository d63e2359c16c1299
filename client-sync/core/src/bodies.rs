//! Plays each moving rigid body's poses a little in the past.
//!
//! A busy scene gives a body only a few updates a second. So each body has its own delay, and
//! follows a curve between its poses.

use std::collections::{BTreeMap, VecDeque};

use glam::{DQuat, DVec3};
use whipcord_entities::{BodyMove, Entity, Id, Simulated};
use whipcord_motion::Transform;
use whipcord_protocol::BODY_EPOCH_MASK;

use crate::interpolation::{HISTORY_SECONDS, MOST_LAG};

const MOST_SAMPLES: usize = 128;
/// How fast a late arrival is forgotten, in seconds of delay each second.
const LAG_DECAY: f64 = 0.1;
/// The playhead closes the gap to where it should be in about this long.
const CATCH_UP_SECONDS: f64 = 1.0;
/// The playhead's slowest and fastest rates while it has poses ahead of it.
const RATES: (f64, f64) = (0.5, 1.25);
/// Playback is advanced in steps of at most this long, so that it doesn't depend on the frame rate.
const STEP_SECONDS: f64 = 0.02;
/// Beyond this many radians between two poses, the shortest turn may not be the one that it made.
const AMBIGUOUS_TURN: f64 = 2.0;

#[derive(Clone, Copy, Debug)]
struct Sample {
    time: f64,
    transform: Transform,
    velocity: DVec3,
    angular_velocity: DVec3,
    /// Whether it came on the stream, where a body is taken to stand still.
    is_stop: bool,
}

impl Sample {
    /// A simulated entity's place, and its epoch.
    fn of(entity: &Entity) -> Option<(Self, u32)> {
        let place = entity.place.scripted()?;
        let Simulated { time, epoch } = place.simulated?;
        let sample = Self {
            time,
            transform: place.transform(),
            velocity: DVec3::ZERO,
            angular_velocity: DVec3::ZERO,
            is_stop: true,
        };
        Some((sample, epoch))
    }

    /// The pose at a time between this sample's and the next one's. The body turns about `centre`,
    /// which is in its own frame.
    fn toward(&self, next: &Self, time: f64, centre: DVec3) -> Transform {
        let seconds = next.time - self.time;
        let share = (time - self.time) / seconds;

        // The velocities give a Bézier curve's inner points. Keeping those between the ends, though
        // not from rising, stops a bounce from taking the curve through a wall or the floor.
        let (from, to) = (self.transform.point(centre), next.transform.point(centre));
        let (low, high) = (from.min(to), from.max(to).with_z(f64::MAX));
        let first = (from + self.velocity * seconds / 3.0).clamp(low, high);
        let second = (to - next.velocity * seconds / 3.0).clamp(low, high);
        let middle = first.lerp(second, share);
        let position = (from.lerp(first, share).lerp(middle, share))
            .lerp(middle.lerp(second.lerp(to, share), share), share);

        let spin = Some((self.angular_velocity + next.angular_velocity) * seconds / 2.0)
            .filter(|spin| spin.length() > AMBIGUOUS_TURN && !self.is_stop && !next.is_stop)
            .unwrap_or_default();
        let unspun = DQuat::from_scaled_axis(-spin) * next.transform.rotation;
        let rotation = DQuat::from_scaled_axis(spin * share)
            * self.transform.rotation.slerp(unspun, share).normalize();
        Transform {
            position: position - rotation * centre,
            rotation,
        }
    }
}

#[derive(Debug)]
struct Playback {
    epoch: u32,
    centre: DVec3,
    /// Oldest first, and never empty. The first is the last one that the playhead has passed.
    samples: VecDeque<Sample>,
    playhead: f64,
    /// The server time at which the playhead was there.
    updated: f64,
    /// The greatest age that the newest pose has reached lately.
    lag: f64,
}

impl Playback {
    fn newest(&self) -> &Sample {
        &self.samples[self.samples.len() - 1]
    }

    /// Takes a pose that arrived at the server time `now`, in whatever order.
    fn push(&mut self, sample: Sample, now: f64, interval: f64) {
        let newest = *self.newest();
        if sample.time > newest.time && newest.is_stop {
            // Nothing said when it set off, so judge that by how far it has come.
            let way = sample.transform.point(self.centre) - newest.transform.point(self.centre);
            let seconds = 1.5 * way.length() / sample.velocity.length().max(1.0);
            let time = sample.time - seconds.min(1.0).max(interval);
            if time > newest.time {
                self.samples.push_back(Sample { time, ..newest });
                if self.playhead >= newest.time {
                    self.playhead = time;
                }
            }
        }
        // A stop waits its turn on the stream, which says nothing of the datagrams' delay.
        if sample.time > newest.time && !sample.is_stop {
            self.lag = self.lag.max(now - self.newest().time).min(MOST_LAG);
        }
        match self
            .samples
            .binary_search_by(|known| known.time.total_cmp(&sample.time))
        {
            Ok(index) if sample.is_stop => self.samples[index] = sample,
            // One that would change the curve under the playhead comes too late.
            Err(index) if index > 1 || index == self.samples.len() => {
                self.samples.insert(index, sample)
            }
            _ => {}
        }
        if self.samples.len() > MOST_SAMPLES {
            self.samples.pop_front();
            self.playhead = self.playhead.max(self.samples[0].time);
        }
    }

    fn advance(&mut self, now: f64, margin: f64) {
        let (end, ends_in_stop) = (self.newest().time, self.newest().is_stop);
        // What nobody was there to see is skipped.
        let unseen = (now - self.updated - MOST_LAG).max(0.0);
        (self.playhead, self.updated) = ((self.playhead + unseen).min(end), self.updated + unseen);
        while self.updated < now {
            let until = now.min(self.updated + STEP_SECONDS);
            let behind = self.updated - self.lag - margin - self.playhead;
            let mut rate = (1.0 + behind / CATCH_UP_SECONDS).clamp(RATES.0, RATES.1);
            // If the next pose is overdue, the body slows down instead of stopping dead.
            if !ends_in_stop {
                rate = rate.min((end - self.playhead) / margin);
            }
            self.playhead = end.min(self.playhead + rate * (until - self.updated));
            self.lag = (self.lag - LAG_DECAY * (until - self.updated)).max(0.0);
            self.updated = until;
        }
        while self.samples.len() > 1 && self.samples[1].time <= self.playhead {
            self.samples.pop_front();
        }
    }

    fn shown(&self) -> Transform {
        match (&self.samples[0], self.samples.get(1)) {
            (from, Some(to)) => from.toward(to, self.playhead, self.centre),
            (only, None) => only.transform,
        }
    }
}

/// The rigid bodies in view that are not shown at rest.
#[derive(Debug)]
pub(crate) struct Bodies {
    playing: BTreeMap<Id, Playback>,
    /// The time between the server's sends.
    interval: f64,
    /// The latest server time to which they have all been played.
    pub(crate) advanced_to: f64,
}

impl Bodies {
    pub(crate) fn new(interval: f64) -> Self {
        Self {
            playing: BTreeMap::new(),
            interval,
            advanced_to: f64::MIN,
        }
    }

    /// Takes a pose from a datagram. It is dropped if the entity's place is newer, or of another
    /// epoch.
    pub(crate) fn receive(&mut self, entity: &Entity, body: &BodyMove, time: f64, now: f64) {
        let Some((placed, epoch)) = Sample::of(entity) else {
            return;
        };
        let is_news = time > placed.time || self.playing.contains_key(&body.id);
        if !is_news || epoch as u8 & BODY_EPOCH_MASK != body.epoch {
            return;
        }
        let sample = Sample {
            time,
            transform: body.transform,
            velocity: body.velocity,
            angular_velocity: body.angular_velocity,
            is_stop: false,
        };
        let playback = self.playing.entry(body.id).or_insert_with(|| Playback {
            epoch,
            centre: entity.collider_centre(),
            samples: [placed].into(),
            playhead: placed.time,
            updated: now,
            lag: 0.0,
        });
        // Poses must not pile up in a client that shows nothing.
        playback.advance(now - HISTORY_SECONDS, self.interval / 2.0);
        playback.push(sample, now, self.interval);
    }

    /// Takes an entity whose place has arrived on the stream, or `None` if it has left view.
    pub(crate) fn place(&mut self, id: Id, entity: Option<&Entity>, now: f64) {
        match (self.playing.get_mut(&id), entity.and_then(Sample::of)) {
            (Some(playback), Some((sample, epoch))) if playback.epoch == epoch => {
                playback.push(sample, now, self.interval)
            }
            _ => drop(self.playing.remove(&id)),
        }
    }

    /// Where a body is shown, unless it is shown at its place.
    pub(crate) fn shown(&self, id: Id) -> Option<Transform> {
        self.playing.get(&id).map(Playback::shown)
    }

    /// Plays on until the server time `now`, and visits each body with where it is shown, by rising
    /// id. A body that has reached its stop is visited for the last time.
    pub(crate) fn advance(&mut self, now: f64, mut visit: impl FnMut(Id, Transform)) {
        let margin = self.interval / 2.0;
        self.advanced_to = self.advanced_to.max(now);
        self.playing.retain(|&id, playback| {
            playback.advance(now, margin);
            visit(id, playback.shown());
            playback.samples.len() > 1 || !playback.samples[0].is_stop
        });
    }
}
