//! The clock of a preview, which its page can stop, slow and move.

use std::ops::Range;

use glam::DVec3;
use serde::Serialize;

use crate::input::Input;

/// How long an animation that doesn't loop pauses at its end before it plays again.
const REST_SECONDS: f64 = 0.5;
const MAX_SPEED: f64 = 10.0;

/// The clock of a preview: its time within the animation, and its speed.
///
/// ```
/// use whipcord_viewer_core::{Input, Playback};
///
/// let mut playback = Playback::default();
/// playback.fit(2.0, true);
/// playback.apply(&Input::Speed { speed: 0.5 });
/// playback.advance(5.0);
/// // 2.5 seconds of a 2-second loop have played.
/// assert_eq!(playback.time(), 0.5);
/// ```
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Playback {
    time: f64,
    length: f64,
    speed: f64,
    /// Why the file on disk is not what is shown.
    pub error: Option<String>,
    /// Where the lash's tip has just been, oldest first.
    #[cfg_attr(test, ts(as = "Vec<crate::typescript::Triple>"))]
    pub trail: Vec<DVec3>,
    /// The animation's problems and events, in the order to list them.
    pub marks: Vec<Mark>,
    /// Like `time`, but it keeps running during the pause at the end.
    #[serde(skip)]
    elapsed: f64,
    #[serde(skip)]
    cycle: f64,
}

/// A problem or an event, which a preview marks on its time bar.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Mark {
    /// Whether it is a problem, and not an event.
    pub is_problem: bool,
    /// Seconds within the animation. A problem of the whole animation has none.
    pub time: Option<f64>,
    /// What it is, for people.
    pub text: String,
}

impl Mark {
    /// Marks something that would look wrong.
    pub fn problem(time: Option<f64>, text: String) -> Self {
        Self {
            is_problem: true,
            time,
            text,
        }
    }

    /// Marks an effect or a sound.
    pub fn event(time: f64, text: String) -> Self {
        Self {
            is_problem: false,
            time: Some(time),
            text,
        }
    }
}

impl Default for Playback {
    fn default() -> Self {
        Self {
            time: 0.0,
            length: 0.0,
            speed: 1.0,
            error: None,
            trail: Vec::new(),
            marks: Vec::new(),
            elapsed: 0.0,
            cycle: 0.0,
        }
    }
}

impl Playback {
    /// Seconds within the animation.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// Sets the animation's length in seconds. The time is kept, unless it is past the new end.
    pub fn fit(&mut self, length: f64, looped: bool) {
        self.length = length;
        self.cycle = if looped {
            length
        } else {
            length + REST_SECONDS
        };
        self.seek(self.time);
    }

    /// Applies a seek, a step or a change of speed. Other inputs are ignored.
    pub fn apply(&mut self, input: &Input) {
        match *input {
            Input::Seek { time } => self.seek(time),
            Input::Step { seconds } => self.seek(self.time + seconds),
            Input::Speed { speed } => self.speed = speed.clamp(0.0, MAX_SPEED),
            _ => {}
        }
    }

    /// Advances the clock by `seconds` of real time. Returns the two ranges of animation time that were played: one
    /// before the loop started again and one after. Either may be empty.
    pub fn advance(&mut self, seconds: f64) -> [Range<f64>; 2] {
        let (from, to) = (self.elapsed, self.elapsed + self.speed * seconds);
        if to == from || self.length == 0.0 {
            return [0.0..0.0, 0.0..0.0];
        }
        self.elapsed = to % self.cycle;
        self.time = self.elapsed.min(self.length);
        [
            from..to,
            0.0..if to >= self.cycle { self.elapsed } else { 0.0 },
        ]
    }

    fn seek(&mut self, time: f64) {
        self.time = time.clamp(0.0, self.length);
        self.elapsed = self.time;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn playing(length: f64, looped: bool) -> Playback {
        let mut playback = Playback::default();
        playback.fit(length, looped);
        playback
    }

    #[test]
    fn a_loop_wraps_and_a_one_shot_rests_first() {
        for (looped, times) in [(true, [0.75, 0.25, 0.5]), (false, [0.75, 1.0, 0.0])] {
            let mut playback = playing(1.0, looped);
            let after = |seconds| (playback.advance(seconds), playback.time()).1;
            assert_eq!([0.75, 0.5, 0.25].map(after), times);
        }
    }

    #[test]
    fn slow_motion_plays_each_time_once_a_round() {
        let mut playback = playing(1.0, true);
        playback.apply(&Input::Speed { speed: 0.25 });
        let played: Vec<_> = (0..16).flat_map(|_| playback.advance(0.75)).collect();
        assert_eq!(
            [0.0, 0.375, 0.9]
                .map(|time| played.iter().filter(|range| range.contains(&time)).count()),
            [3; 3]
        );
    }

    #[test]
    fn a_pause_holds_even_at_the_end_and_a_shorter_version_moves_the_time_in() {
        let mut playback = playing(2.0, true);
        [Input::Speed { speed: 0.0 }, Input::Seek { time: 9.0 }]
            .iter()
            .for_each(|input| playback.apply(input));
        assert!(playback.advance(1.0).iter().all(Range::is_empty));
        assert_eq!(playback.time(), 2.0);
        playback.fit(1.5, true);
        assert_eq!(playback.time(), 1.5);
    }

    #[test]
    fn steps_add_up_and_stop_at_the_start() {
        let mut playback = playing(2.0, true);
        let after = |seconds| (playback.apply(&Input::Step { seconds }), playback.time()).1;
        assert_eq!([0.25, 0.25, -1.0].map(after), [0.25, 0.5, 0.0]);
    }

    #[test]
    fn a_held_pose_stays_at_zero() {
        let mut playback = playing(0.0, true);
        playback.advance(1.0);
        assert_eq!(playback.time(), 0.0);
    }
}
