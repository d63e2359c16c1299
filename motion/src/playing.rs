//! Where an animation is at a given server time.

use glam::DVec2;
use serde::{Deserialize, Serialize};

use crate::{Clip, DefinitionId, Library, Mix};

/// An animation's time as a function of the server's clock.
///
/// ```
/// let head = whipcord_motion::Playhead { start: 10.0, offset: 1.0, speed: 2.0 };
/// assert_eq!(head.elapsed(11.5), 4.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Playhead {
    /// The server time at which it was at `offset`.
    pub start: f64,
    /// The animation's time at `start`, in seconds. It includes earlier loops.
    pub offset: f64,
    /// The playback rate. 0 pauses the animation, and a negative rate plays it backwards.
    pub speed: f64,
}

impl Playhead {
    /// Returns the animation's time at `now`, in seconds. It includes earlier loops.
    pub fn elapsed(&self, now: f64) -> f64 {
        self.offset + self.speed * (now - self.start).max(0.0)
    }
}

/// One definition being played.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Playing {
    /// A serial number that changes with every start or seek on a player. It tells a restart apart
    /// from a change of speed.
    pub take: u32,
    /// The definition that plays, or `None` for one of the game's own clips.
    pub definition: Option<DefinitionId>,
    /// The playhead, which gives the animation's time.
    pub head: Playhead,
    /// Whether it starts over at its end.
    pub looped: bool,
    /// Its place in a blend space.
    pub blend_at: DVec2,
}

/// A [`Playing`] at one server time.
#[derive(Clone, Copy, Debug)]
pub struct Moment<'a> {
    /// The clips that play, with their weights.
    pub mix: Mix<'a>,
    /// The length of one cycle in seconds.
    pub length: f64,
    /// Seconds within the cycle.
    pub time: f64,
    /// Whether it starts over at its end.
    pub looped: bool,
}

impl Moment<'_> {
    /// Returns the time within one member's clip. All the members of a blend space are at the same
    /// phase of their cycles.
    pub fn time_in(&self, clip: &Clip) -> f64 {
        if clip.length() == self.length || self.length == 0.0 {
            self.time
        } else {
            self.time / self.length * clip.length()
        }
    }
}

impl Playing {
    /// Evaluates the playback at `now`. Returns `None` if the library lacks its definition.
    pub fn moment<'a>(&self, library: &'a Library, now: f64) -> Option<Moment<'a>> {
        let mix = library.get(&self.definition?)?.mix(self.blend_at);
        let (length, elapsed) = (mix.length(), self.head.elapsed(now));
        let time = if self.looped && length > 0.0 {
            elapsed.rem_euclid(length)
        } else {
            elapsed.clamp(0.0, length)
        };
        Some(Moment {
            mix,
            length,
            time,
            looped: self.looped,
        })
    }

    /// Seconds within the cycle, or since the start for a clip of unknown length.
    pub fn time(&self, library: &Library, now: f64) -> f64 {
        self.moment(library, now)
            .map_or_else(|| self.head.elapsed(now), |moment| moment.time)
    }

    /// Changes the speed, continuing from the position at `now`.
    pub fn set_speed(&mut self, library: &Library, now: f64, speed: f64) {
        let offset = if self.looped {
            self.head.elapsed(now)
        } else {
            self.time(library, now)
        };
        self.head = Playhead {
            start: now,
            offset,
            speed,
        };
    }

    /// Moves to another position in the blend space, keeping the phase of the cycle.
    pub fn set_blend(&mut self, library: &Library, now: f64, at: DVec2) {
        let length = |playing: &Self| {
            playing
                .moment(library, now)
                .map_or(0.0, |moment| moment.length)
        };
        let before = length(self);
        self.set_speed(library, now, self.head.speed);
        self.blend_at = at;
        let after = length(self);
        if before > 0.0 && after > 0.0 {
            let cycles = self.head.offset / before;
            // An extremely short cycle repeats more often than an f64 can count exactly.
            let cycles = if cycles.abs() < 1e15 {
                cycles
            } else {
                self.head.offset.rem_euclid(before) / before
            };
            self.head.offset = cycles * after;
        }
    }
}
