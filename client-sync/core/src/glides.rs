//! Plays glides a little in the past, as movement is played, so that a prop's next glide has
//! arrived by the time that its last one ends.

use std::collections::{BTreeMap, VecDeque};

use whipcord_entities::{Id, ScriptedPlace};
use whipcord_motion::Transform;

use crate::interpolation::{DELAY_SLEW, HISTORY_SECONDS, LAG_DECAY, MOST_LAG};

/// A pause this short between two glides is skipped. It comes from a timer that fired a tick late.
const SKIPPED_PAUSE_SECONDS: f64 = 0.06;
/// The slowest that a prop goes while it waits for an overdue glide, as a share of its speed.
const SLOWEST_RATE: f64 = 0.06;
/// Of all props together, no more glides than this wait their turn.
const MOST_WAITING: usize = 16_384;
/// Playback is advanced in steps of at most this long, so that it doesn't depend on the frame rate.
const STEP_SECONDS: f64 = 0.02;

/// A place that has a glide.
#[derive(Debug)]
struct Section {
    place: ScriptedPlace,
    start: f64,
    end: f64,
}

/// One prop's glides.
#[derive(Debug)]
struct Playback {
    current: Section,
    waiting: VecDeque<Section>,
    /// The time of the glides that is shown at the server time `updated`.
    playhead: f64,
    updated: f64,
    /// Whether the newest glide followed straight on from another, so that more are likely.
    is_chained: bool,
}

impl Playback {
    fn newest(&self) -> &Section {
        self.waiting.back().unwrap_or(&self.current)
    }

    fn has_arrived(&self) -> bool {
        self.waiting.is_empty() && self.playhead >= self.current.end
    }

    fn advance(&mut self, now: f64, delay: f64, margin: f64) {
        // What nobody was there to see is skipped.
        let unseen = (now - self.updated - HISTORY_SECONDS).max(0.0);
        (self.playhead, self.updated) = (self.playhead + unseen, self.updated + unseen);
        while self.updated < now {
            let until = now.min(self.updated + STEP_SECONDS);
            let (passed, behind) = (until - self.updated, self.updated - delay - self.playhead);
            let mut step = passed + behind.clamp(-DELAY_SLEW * passed, DELAY_SLEW * passed);
            // The next glide is normally here while `margin` is still left. If it isn't, the prop
            // slows down instead of stopping dead.
            if self.is_chained {
                let left = ((self.newest().end - self.playhead) / margin).clamp(0.0, 1.0);
                step *= (left * left).max(SLOWEST_RATE);
            }
            (self.playhead, self.updated) = (self.playhead + step, until);
            while let Some(next) = self.waiting.front() {
                let pause = (next.start - self.current.end).max(0.0);
                if self.playhead >= self.current.end && pause <= SKIPPED_PAUSE_SECONDS {
                    self.playhead += pause;
                } else if self.playhead < next.start {
                    break;
                }
                if let Some(next) = self.waiting.pop_front() {
                    self.current = next;
                }
            }
        }
    }
}

/// The glides of every prop in view.
#[derive(Debug)]
pub(crate) struct Glides {
    playing: BTreeMap<Id, Playback>,
    /// When the glide ended, for each prop whose glide has been played to its end.
    ended: BTreeMap<Id, f64>,
    waiting: usize,
    /// The time between the server's sends.
    interval: f64,
    /// The link's one-way delay.
    pub(crate) one_way: f64,
    /// The latest that a glide has arrived lately, and when that was last worked out.
    lateness: (f64, f64),
}

impl Glides {
    pub(crate) fn new(interval: f64) -> Self {
        Self {
            playing: BTreeMap::new(),
            ended: BTreeMap::new(),
            waiting: 0,
            interval,
            one_way: 0.0,
            lateness: (0.0, 0.0),
        }
    }

    fn lateness_at(&self, now: f64) -> f64 {
        self.lateness.0 - LAG_DECAY * (now - self.lateness.1)
    }

    /// How much earlier than it is needed a glide should arrive. Sending a lost one again takes a
    /// round trip, so this grows with the link's delay.
    fn margin(&self) -> f64 {
        self.one_way + 0.5 * self.interval
    }

    fn delay(&self, now: f64) -> f64 {
        self.lateness_at(now).max(self.one_way + self.interval) + self.margin()
    }

    /// Takes an entity's new place, which arrived at the server time `now`. `old` is its place
    /// until now, if it was in view.
    pub(crate) fn place(
        &mut self,
        id: Id,
        old: Option<&ScriptedPlace>,
        new: Option<&ScriptedPlace>,
        now: f64,
    ) {
        let Some((place, glide)) = new.and_then(|place| Some((place, place.glide.as_ref()?)))
        else {
            return self.remove(id);
        };
        let old = old.filter(|old| old.attachment == place.attachment);
        if old.is_some_and(|old| old.glide == place.glide) {
            return;
        }
        let section = Section {
            place: place.clone(),
            start: glide.start,
            end: glide.end(),
        };
        if old.is_some() {
            let lateness = (now - section.start).min(MOST_LAG);
            self.lateness = (self.lateness_at(now).max(lateness), now);
        } else {
            self.remove(id);
        }
        let (delay, margin) = (self.delay(now), self.margin());
        let follows = |end: f64| section.start - end <= SKIPPED_PAUSE_SECONDS;
        match self.playing.get_mut(&id) {
            Some(playback) if self.waiting < MOST_WAITING => {
                self.waiting -= playback.waiting.len();
                // Glides must not pile up in a client that shows nothing.
                playback.advance(now - HISTORY_SECONDS, delay, margin);
                playback.is_chained = follows(playback.newest().end);
                playback.waiting.push_back(section);
                self.waiting += playback.waiting.len();
            }
            _ => {
                let is_chained = self.ended.get(&id).copied().is_some_and(follows);
                self.remove(id);
                // A prop that has stopped to wait for this glide sets off again at once.
                let earliest = if is_chained { section.start } else { f64::MIN };
                let playback = Playback {
                    current: section,
                    waiting: VecDeque::new(),
                    playhead: (now - delay).max(earliest),
                    updated: now,
                    is_chained,
                };
                self.playing.insert(id, playback);
            }
        }
    }

    fn remove(&mut self, id: Id) {
        self.ended.remove(&id);
        if let Some(playback) = self.playing.remove(&id) {
            self.waiting -= playback.waiting.len();
        }
    }

    /// Where a gliding prop was shown last.
    pub(crate) fn shown(&self, id: Id) -> Option<Transform> {
        let playback = self.playing.get(&id)?;
        Some(playback.current.place.shown(playback.playhead))
    }

    /// About where a gliding prop is shown at a server time, whether or not anything plays it.
    pub(crate) fn shown_at(&self, id: Id, now: f64) -> Option<Transform> {
        let (playback, time) = (self.playing.get(&id)?, now - self.delay(now));
        let begun = playback.waiting.iter().rfind(|next| next.start <= time);
        Some(begun.unwrap_or(&playback.current).place.shown(time))
    }

    /// Plays one prop's glides until the server time `now`. Returns where it is shown, unless it has
    /// arrived.
    pub(crate) fn advance_one(&mut self, id: Id, now: f64) -> Option<Transform> {
        let (delay, margin) = (self.delay(now), self.margin());
        let playback = self.playing.get_mut(&id)?;
        self.waiting -= playback.waiting.len();
        playback.advance(now, delay, margin);
        self.waiting += playback.waiting.len();
        if playback.has_arrived() {
            self.ended.insert(id, playback.current.end);
            self.playing.remove(&id);
        }
        self.shown(id)
    }

    /// Plays on until the server time `now`, and appends where each gliding prop is shown then, by
    /// rising id.
    pub(crate) fn advance(&mut self, now: f64, shown: &mut Vec<(Id, Transform)>) {
        let (delay, margin) = (self.delay(now), self.margin());
        self.waiting = 0;
        self.playing.retain(|&id, playback| {
            playback.advance(now, delay, margin);
            self.waiting += playback.waiting.len();
            if playback.has_arrived() {
                self.ended.insert(id, playback.current.end);
                return false;
            }
            shown.push((id, playback.current.place.shown(playback.playhead)));
            true
        });
    }
}
