//! Edits that change an animation's timing. Events, prop keys and the lash move with the keys.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use whipcord_entities::ranges;
use whipcord_motion::{Animation, Key, LashTrack, Skeleton, TimedEvent};

use crate::edit::{Edit, Edited};
use crate::error::{Error, Result};
use crate::numbers::rounded;
use crate::schema::check_options;
use crate::track::Span;

/// A key within this many seconds of a cut is replaced by the key that the cut makes.
const NEAR_SECONDS: f64 = 1e-3;

/// Rounds away the extra digits that interpolation leaves in a key.
pub(crate) fn round_key(mut key: Key) -> Key {
    let turns = key.pose.iter_mut().flat_map(|(_, turn)| turn);
    let mesh = key
        .mesh
        .iter_mut()
        .flat_map(|mesh| mesh.at.iter_mut().chain(&mut mesh.turn));
    let others = key
        .lash
        .iter_mut()
        .flatten()
        .chain(key.prop.iter_mut().map(|(_, value)| value))
        .chain(&mut key.lift);
    for number in turns.chain(mesh).chain(others) {
        *number = rounded(*number, 4);
    }
    key
}

/// Returns the keys between two times, with a new key at each end. They are moved to start at
/// `start`.
fn keys_between(animation: &Animation, from: f64, to: f64, start: f64) -> Vec<Key> {
    let inner = animation
        .keys
        .iter()
        .filter(|key| from + NEAR_SECONDS < key.time && key.time < to - NEAR_SECONDS);
    let keys = [round_key(animation.key_at(from))]
        .into_iter()
        .chain(inner.cloned())
        .chain([round_key(animation.key_at(to))]);
    keys.map(|key| Key {
        time: rounded(key.time - from + start, 6),
        ..key
    })
    .collect()
}

/// Builds an animation from new keys, and moves the old one's events and lash track to match.
/// `forward` maps an event's old time to its new one, or to `None` to drop it. `back` maps a new
/// time to the old one.
fn rebuilt(
    old: &Animation,
    keys: Vec<Key>,
    seconds: f64,
    forward: impl Fn(f64) -> Option<f64>,
    back: impl Fn(f64) -> f64,
) -> Animation {
    let moved = |event: &TimedEvent| {
        Some(TimedEvent {
            time: rounded(forward(event.time)?, 6),
            ..event.clone()
        })
    };
    let resampled = |track: &LashTrack| {
        let directions = track.sampler(old.looped.then(|| old.length()));
        // With a single key, the number of frames sets the length, so no frame is added for the
        // very end.
        let span = Span {
            seconds,
            looped: old.looped || keys.len() == 1,
        };
        span.bake(track.rate, track.length, track.space, |time| {
            directions(back(time))
        })
    };
    let (events, lash_track) = (
        old.events.iter().filter_map(moved).collect(),
        old.lash_track.as_ref().map(resampled),
    );
    Animation {
        keys,
        events,
        lash_track,
        blend: old.blend,
        looped: old.looped,
    }
}

fn length_of(animation: &Animation) -> Result<f64> {
    Some(animation.length())
        .filter(|&seconds| seconds > 0.0)
        .ok_or_else(|| Error::Work("a held pose has no time to edit".into()))
}

/// Keeps only a part of an animation.
///
/// ```
/// # use whipcord_motion::{Animation, Blend, Key, Skeleton};
/// use whipcord_studio_edits::{Edit, Trim};
/// # let key = |&(time, x): &(f64, f64)| Key { time, pose: vec![("RightArm".into(), [x, 0.0, 0.0])], ..Key::default() };
/// # let arm_angles = |keys: &[(f64, f64)]| Animation { blend: Blend::Linear, looped: false, ..Animation::new(keys.iter().map(key).collect()) };
///
/// // The right arm rises by 80° in 2 s.
/// let raise = arm_angles(&[(0.0, 0.0), (2.0, 80.0)]);
/// let end = Trim::new(1.5, 2.0).apply(&raise, &Skeleton::humanoid())?.animation;
/// assert_eq!((end.length(), end.keys[0].turn("RightArm")), (0.5, Some([60.0, 0.0, 0.0])));
/// # Ok::<(), whipcord_studio_edits::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Trim {
    /// Where the part starts, in seconds (default 0)
    #[schemars(range(min = 0, max = 600), extend("x-placeholder" = "SECONDS"))]
    pub from: Option<f64>,
    /// Where it ends, in seconds (default: the end)
    #[schemars(range(min = 0, max = 600), extend("x-placeholder" = "SECONDS"))]
    pub to: Option<f64>,
}

impl Trim {
    /// Keeps the part between two times, in seconds.
    pub fn new(from: f64, to: f64) -> Self {
        Self {
            from: Some(from),
            to: Some(to),
        }
    }
}

impl Edit for Trim {
    fn apply(&self, old: &Animation, _: &Skeleton) -> Result<Edited> {
        check_options(self)?;
        let seconds = length_of(old)?;
        let from = self.from.unwrap_or(0.0);
        let to = self.to.unwrap_or(seconds).min(seconds);
        if to - from < NEAR_SECONDS {
            return Err(Error::Work(format!(
                "it lasts {seconds} s, so it has no part from {from} to {to} s"
            )));
        }
        let keys = keys_between(old, from, to, 0.0);
        let forward = |time: f64| (from..=to).contains(&time).then_some(time - from);
        let new = rebuilt(old, keys, to - from, forward, |time| time + from);
        Edited::new(new, Vec::new())
    }
}

/// Makes an animation faster or slower.
///
/// ```
/// # use whipcord_motion::{Animation, Blend, Key, Skeleton};
/// use whipcord_studio_edits::{Edit, Retime};
/// # let key = |&(time, x): &(f64, f64)| Key { time, pose: vec![("RightArm".into(), [x, 0.0, 0.0])], ..Key::default() };
/// # let arm_angles = |keys: &[(f64, f64)]| Animation { blend: Blend::Linear, looped: false, ..Animation::new(keys.iter().map(key).collect()) };
///
/// // The right arm rises by 80° in 2 s.
/// let raise = arm_angles(&[(0.0, 0.0), (2.0, 80.0)]);
/// let brisk = Retime::by_speed(4.0).apply(&raise, &Skeleton::humanoid())?;
/// assert_eq!(brisk.animation.length(), 0.5);
/// # Ok::<(), whipcord_studio_edits::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Retime {
    /// Its new length in seconds. Give this or speed
    #[schemars(range(min = 0.01, max = 60), extend("x-placeholder" = "N"))]
    pub seconds: Option<f64>,
    /// How many times as fast it becomes
    #[schemars(range(min = 0.01, max = 100), extend("x-placeholder" = "N"))]
    pub speed: Option<f64>,
}

impl Retime {
    /// Makes the animation last this long.
    pub fn to_seconds(seconds: f64) -> Self {
        Self {
            seconds: Some(seconds),
            speed: None,
        }
    }

    /// Makes the animation this many times as fast.
    pub fn by_speed(speed: f64) -> Self {
        Self {
            seconds: None,
            speed: Some(speed),
        }
    }
}

impl Edit for Retime {
    fn apply(&self, old: &Animation, _: &Skeleton) -> Result<Edited> {
        check_options(self)?;
        let before = length_of(old)?;
        let speed = match (self.seconds, self.speed) {
            (Some(seconds), None) => before / seconds,
            (None, Some(speed)) => speed,
            _ => return Err(Error::Usage("give either seconds or speed".into())),
        };
        let (seconds, most) = (rounded(before / speed, 9), ranges::ANIMATION_TIME.max);
        if seconds > most {
            return Err(Error::Work(format!(
                "it would last {seconds:.1} s, and the limit is {most} s"
            )));
        }
        let keys = old
            .keys
            .iter()
            .map(|key| Key {
                time: rounded(key.time / speed, 6),
                ..key.clone()
            })
            .collect();
        let forward = |time: f64| Some(time / speed).filter(|&time| time <= most);
        let mut new = rebuilt(old, keys, seconds, forward, |time| time * speed);
        // If the new rate is allowed, keep the same frames, because resampling loses detail.
        let exact = old.lash_track.as_ref().map(|track| LashTrack {
            rate: rounded(track.rate * speed, 6),
            ..track.clone()
        });
        new.lash_track = exact
            .filter(|track| ranges::TRACK_RATE.contains(track.rate))
            .or(new.lash_track);
        Edited::new(new, Vec::new())
    }
}

/// Makes everything happen later or earlier. A loop wraps around. Any other animation waits in its
/// first pose, or loses its start.
///
/// ```
/// # use whipcord_motion::{Animation, Blend, Key, Skeleton};
/// use whipcord_studio_edits::{Edit, Shift};
/// # let key = |&(time, x): &(f64, f64)| Key { time, pose: vec![("RightArm".into(), [x, 0.0, 0.0])], ..Key::default() };
/// # let arm_angles = |keys: &[(f64, f64)]| Animation { blend: Blend::Linear, looped: false, ..Animation::new(keys.iter().map(key).collect()) };
///
/// // The right arm rises by 80° in 2 s.
/// let raise = arm_angles(&[(0.0, 0.0), (2.0, 80.0)]);
/// let delayed = Shift::new(1.0).apply(&raise, &Skeleton::humanoid())?.animation;
/// let times: Vec<f64> = delayed.keys.iter().map(|key| key.time).collect();
/// assert_eq!(times, [0.0, 1.0, 3.0]);
/// # Ok::<(), whipcord_studio_edits::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Shift {
    /// Seconds later; earlier if negative
    #[schemars(range(min = -60, max = 60), extend("x-placeholder" = "SECONDS"))]
    pub by: f64,
}

impl Edit for Shift {
    fn apply(&self, animation: &Animation, _: &Skeleton) -> Result<Edited> {
        check_options(self)?;
        Edited::new(self.shifted(animation)?, Vec::new())
    }
}

impl Shift {
    /// Makes everything happen this many seconds later.
    pub fn new(by: f64) -> Self {
        Self { by }
    }

    fn shifted(&self, old: &Animation) -> Result<Animation> {
        let seconds = length_of(old)?;
        let by = if old.looped {
            self.by.rem_euclid(seconds)
        } else {
            self.by
        };
        if by.abs() < NEAR_SECONDS || (old.looped && seconds - by < NEAR_SECONDS) {
            Ok(old.clone())
        } else if old.looped {
            Ok(wrapped(old, seconds, by))
        } else if seconds + by < NEAR_SECONDS {
            Err(Error::Work(format!(
                "it lasts {seconds} s, so nothing would be left"
            )))
        } else {
            let mut keys = keys_between(old, (-by).max(0.0), seconds, by.max(0.0));
            if by > 0.0 {
                keys.insert(
                    0,
                    Key {
                        time: 0.0,
                        ..keys[0].clone()
                    },
                );
            }
            let forward =
                |time: f64| Some(time + by).filter(|&time| ranges::ANIMATION_TIME.contains(time));
            Ok(rebuilt(old, keys, seconds + by, forward, |time| {
                (time - by).max(0.0)
            }))
        }
    }
}

fn wrapped(old: &Animation, seconds: f64, by: f64) -> Animation {
    let (mut keys, head) = (
        keys_between(old, seconds - by, seconds, 0.0),
        keys_between(old, 0.0, seconds - by, by),
    );
    // A spinning joint ends whole turns away from its start. It must not spin back where the end
    // and the start now meet.
    let end = keys.pop().unwrap_or_default();
    for (joint, turn) in keys.iter_mut().flat_map(|key| &mut key.pose) {
        let [from, to] = [&end, &head[0]].map(|key| key.turn(joint).unwrap_or_default());
        for axis in 0..3 {
            turn[axis] += ((to[axis] - from[axis]) / 360.0).round() * 360.0;
        }
    }
    keys.extend(head);
    let forward = |time: f64| (time <= seconds).then(|| (time + by) % seconds);
    rebuilt(old, keys, seconds, forward, |time| {
        (time - by).rem_euclid(seconds)
    })
}
