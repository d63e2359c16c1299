//! Where an animation is at a given server time.

use glam::DVec2;
use serde::{Deserialize, Serialize};

use crate::{Clip, DefinitionId, Library, Mix};

/// An animation's time as a function of the server's clock.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Playhead {
    /// The server time at which it was at `offset`.
    pub start: f64,
    /// In seconds of the animation, counting earlier loops.
    pub offset: f64,
    /// 0 is paused; below 0 runs backwards.
    pub speed: f64,
}

impl Playhead {
    /// Seconds of the animation at `now`, counting earlier loops.
    pub fn elapsed(&self, now: f64) -> f64 {
        self.offset + self.speed * (now - self.start).max(0.0)
    }
}

/// One definition being played.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Playing {
    /// Differs for every start or seek on a player, so that a restart can be told from a change of speed.
    pub take: u32,
    /// `None` for one of the game's own clips.
    pub definition: Option<DefinitionId>,
    /// Its time.
    pub head: Playhead,
    /// Whether it starts over at its end.
    pub looped: bool,
    /// Its place in a blend space.
    pub blend_at: DVec2,
}

/// A [`Playing`] at one server time.
#[derive(Clone, Copy, Debug)]
pub struct Moment<'a> {
    /// What plays.
    pub mix: Mix<'a>,
    /// One cycle in seconds.
    pub length: f64,
    /// Seconds within the cycle.
    pub time: f64,
    /// Whether it starts over at its end.
    pub looped: bool,
}

impl Moment<'_> {
    /// The time within one member. Members of a blend space keep to the same share of their cycles.
    pub fn time_in(&self, clip: &Clip) -> f64 {
        if clip.length() == self.length || self.length == 0.0 {
            self.time
        } else {
            self.time / self.length * clip.length()
        }
    }
}

impl Playing {
    /// Where it is at `now`, or `None` if the library lacks it.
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

    /// Carries on from where it is at `now`, at another speed.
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

    /// Moves within its blend space, keeping its share of the cycle.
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
            // A cycle of next to no length is run more often than a number can count.
            let cycles = if cycles.abs() < 1e15 {
                cycles
            } else {
                self.head.offset.rem_euclid(before) / before
            };
            self.head.offset = cycles * after;
        }
    }
}
