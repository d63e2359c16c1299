//! Where an animation is at a given server time, and which of its events it has passed.

use glam::DVec2;
use serde::{Deserialize, Serialize};

use crate::{Clip, DefinitionId, Library, Mix, TimedEvent};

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
        if clip.length() == self.length { self.time } else { self.time / self.length * clip.length() }
    }
}

impl Playing {
    /// Where it is at `now`, or `None` if the library lacks it.
    pub fn moment<'a>(&self, library: &'a Library, now: f64) -> Option<Moment<'a>> {
        let mix = library.get(&self.definition?)?.mix(self.blend_at);
        let (length, elapsed) = (mix.length(), self.head.elapsed(now));
        let time = if self.looped && length > 0.0 { elapsed.rem_euclid(length) } else { elapsed.clamp(0.0, length) };
        Some(Moment { mix, length, time, looped: self.looped })
    }

    /// Seconds within the cycle, or since the start for a clip of unknown length.
    pub fn time(&self, library: &Library, now: f64) -> f64 {
        self.moment(library, now).map_or_else(|| self.head.elapsed(now), |moment| moment.time)
    }

    /// Carries on from where it is at `now`, at another speed.
    pub fn set_speed(&mut self, library: &Library, now: f64, speed: f64) {
        let offset = if self.looped { self.head.elapsed(now) } else { self.time(library, now) };
        self.head = Playhead { start: now, offset, speed };
    }

    /// Moves within its blend space, keeping its share of the cycle.
    pub fn set_blend(&mut self, library: &Library, now: f64, at: DVec2) {
        let length = |playing: &Self| playing.moment(library, now).map_or(0.0, |moment| moment.length);
        let before = length(self);
        self.set_speed(library, now, self.head.speed);
        self.blend_at = at;
        let after = length(self);
        if before > 0.0 && after > 0.0 {
            self.head.offset *= after / before;
        }
    }
}

/// How far one take's events have been fired.
#[derive(Clone, Copy, Debug)]
struct Cursor {
    take: u32,
    /// In cycles, which stay continuous through changes of speed and blend.
    cycles: f64,
    seen: bool,
}

/// Fires one body's timed events, each once as the playhead reaches it.
#[derive(Clone, Debug, Default)]
pub struct EventCursors(Vec<Cursor>);

impl EventCursors {
    /// Reports the events passed since the last call, each at most once, with the name of what plays. Each
    /// [`Playing`] comes with the server time to advance it to. Nothing before `watching_since` is reported.
    pub fn advance<'a, 'p>(
        &mut self,
        playing: impl Iterator<Item = (&'p Playing, f64)>,
        library: &'a Library,
        watching_since: f64,
        mut fire: impl FnMut(&'a str, &'a TimedEvent),
    ) {
        for (playing, now) in playing {
            let Some(moment) = playing.moment(library, now) else { continue };
            let clip = moment.mix.heaviest();
            let cycles_at = |time: f64| match playing.head.elapsed(time) / moment.length {
                _ if moment.length == 0.0 => 0.0,
                cycles if playing.looped => cycles,
                cycles => cycles.clamp(0.0, 1.0),
            };
            let known = self.0.iter().position(|cursor| cursor.take == playing.take);
            let starts_in_view = known.is_none() && playing.head.start >= watching_since;
            let index = known.unwrap_or_else(|| {
                self.0.push(Cursor { take: playing.take, cycles: cycles_at(watching_since), seen: true });
                self.0.len() - 1
            });
            let (from, mut to) = (self.0[index].cycles, cycles_at(now));
            // A pause or a change of speed arrives late and moves the playhead back. That is no second pass.
            if (to - from) * playing.head.speed <= 0.0 {
                to = from;
            }
            self.0[index] = Cursor { take: playing.take, cycles: to, seen: true };
            for event in clip.events().iter().filter(|event| event.time <= clip.length()) {
                let share = if clip.length() > 0.0 { event.time / clip.length() } else { 0.0 };
                let at_start = starts_in_view && share == if playing.looped { from.rem_euclid(1.0) } else { from };
                if at_start || passes(share, from, to, playing.looped) {
                    fire(moment.mix.name(), event);
                }
            }
        }
        self.0.retain_mut(|cursor| std::mem::take(&mut cursor.seen));
    }
}

/// Whether a playhead going from `from` (excluded) to `to` (included) meets `share` of a cycle.
fn passes(share: f64, from: f64, to: f64, looped: bool) -> bool {
    match (looped, to >= from) {
        (true, true) => (to - share).floor() > (from - share).floor(),
        (true, false) => (to - share).ceil() < (from - share).ceil(),
        (false, true) => from < share && share <= to,
        (false, false) => to <= share && share < from,
    }
}
