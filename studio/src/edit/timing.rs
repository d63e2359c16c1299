//! Edits of time. Events, prop keys and the lash move with the keys.

use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use whipcord_motion::{Animation, Key, LashTrack, TimedEvent};
use whipcord_protocol::ranges;
use whipcord_retarget::{Limits, Take};

use super::Files;
use crate::desk::{Body, Desk, Operation, Outcome};
use crate::error::{Error, Result};
use crate::import::stretch_json;
use crate::numbers::rounded;
use crate::track::Span;

/// A key this near to a cut, in seconds, gives way to the cut's own.
const NEAR_SECONDS: f64 = 1e-3;

/// Without the digits that blending leaves.
pub(super) fn tidied(mut key: Key) -> Key {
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
    turns
        .chain(mesh)
        .chain(others)
        .for_each(|number| *number = rounded(*number, 4));
    key
}

/// The keys from one time to another, with new ones at both, moved so that they start at `start`.
fn keys_between(animation: &Animation, from: f64, to: f64, start: f64) -> Vec<Key> {
    let inner = animation
        .keys
        .iter()
        .filter(|key| from + NEAR_SECONDS < key.time && key.time < to - NEAR_SECONDS);
    let keys = [tidied(animation.key_at(from))]
        .into_iter()
        .chain(inner.cloned())
        .chain([tidied(animation.key_at(to))]);
    keys.map(|key| Key {
        time: rounded(key.time - from + start, 6),
        ..key
    })
    .collect()
}

/// `forward` gives an event's new time, or `None` if it goes. `back` gives the old time for a new one.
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
        // Under one key the frames set the length, so there is none for the very end.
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

/// Keep only a part of an animation
#[derive(Debug, Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Trim {
    #[command(flatten)]
    #[serde(flatten)]
    files: Files,
    /// Where the part starts, in seconds (default 0)
    #[arg(long, value_name = "SECONDS")]
    #[schemars(range(min = 0, max = 600))]
    from: Option<f64>,
    /// Where it ends, in seconds (default: the end)
    #[arg(long, value_name = "SECONDS")]
    #[schemars(range(min = 0, max = 600))]
    to: Option<f64>,
}

impl Operation for Trim {
    fn run(&self, desk: &Desk) -> Result<Outcome> {
        self.files.edit(desk, |old| {
            let seconds = length_of(old)?;
            let (from, to) = (
                self.from.unwrap_or(0.0),
                self.to.unwrap_or(seconds).min(seconds),
            );
            if to - from < NEAR_SECONDS {
                return Err(Error::Work(format!(
                    "it lasts {seconds} s, so it has no part from {from} to {to} s"
                )));
            }
            let forward = |time: f64| (from..=to).contains(&time).then_some(time - from);
            Ok(rebuilt(
                old,
                keys_between(old, from, to, 0.0),
                to - from,
                forward,
                |time| time + from,
            ))
        })
    }
}

/// Make an animation faster or slower
#[derive(Debug, Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Retime {
    #[command(flatten)]
    #[serde(flatten)]
    files: Files,
    /// Its new length in seconds. Give this or speed
    #[arg(long, value_name = "N")]
    #[schemars(range(min = 0.01, max = 60))]
    seconds: Option<f64>,
    /// How many times as fast it becomes
    #[arg(long, value_name = "N")]
    #[schemars(range(min = 0.01, max = 100))]
    speed: Option<f64>,
}

impl Operation for Retime {
    fn run(&self, desk: &Desk) -> Result<Outcome> {
        self.files.edit(desk, |old| {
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
            // The same frames at another rate lose nothing.
            let exact = old.lash_track.as_ref().map(|track| LashTrack {
                rate: rounded(track.rate * speed, 6),
                ..track.clone()
            });
            new.lash_track = exact
                .filter(|track| ranges::TRACK_RATE.contains(track.rate))
                .or(new.lash_track);
            Ok(new)
        })
    }
}

/// Make everything happen later or earlier. A loop wraps round; anything else waits on its first pose, or loses its start
#[derive(Debug, Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Shift {
    #[command(flatten)]
    #[serde(flatten)]
    files: Files,
    /// Seconds later; earlier if negative
    #[arg(long, value_name = "SECONDS")]
    #[schemars(range(min = -60, max = 60))]
    by: f64,
}

impl Operation for Shift {
    fn run(&self, desk: &Desk) -> Result<Outcome> {
        self.files.edit(desk, |old| {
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
                let forward = |time: f64| {
                    Some(time + by).filter(|&time| ranges::ANIMATION_TIME.contains(time))
                };
                Ok(rebuilt(old, keys, seconds + by, forward, |time| {
                    (time - by).max(0.0)
                }))
            }
        })
    }
}

fn wrapped(old: &Animation, seconds: f64, by: f64) -> Animation {
    let (mut keys, head) = (
        keys_between(old, seconds - by, seconds, 0.0),
        keys_between(old, 0.0, seconds - by, by),
    );
    // A joint that spins ends whole turns on from its start, and must not spin back where the two now meet.
    let end = keys.pop().unwrap_or_default();
    for (joint, turn) in keys.iter_mut().flat_map(|key| &mut key.pose) {
        let [from, to] = [&end, &head[0]].map(|key| key.turn(joint).unwrap_or_default());
        (0..3).for_each(|axis| turn[axis] += ((to[axis] - from[axis]) / 360.0).round() * 360.0);
    }
    keys.extend(head);
    let forward = |time: f64| (time <= seconds).then(|| (time + by) % seconds);
    rebuilt(old, keys, seconds, forward, |time| {
        (time - by).rem_euclid(seconds)
    })
}

/// Keep only the 1.2 to 4 s that loop best, made seamless. It keeps turns, lift and events
#[derive(Debug, Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct BakeLoop {
    #[command(flatten)]
    #[serde(flatten)]
    files: Files,
    #[command(flatten)]
    #[serde(flatten)]
    body: Body,
}

impl Operation for BakeLoop {
    fn run(&self, desk: &Desk) -> Result<Outcome> {
        let (old, skeleton) = (self.files.subject.read(desk)?, self.body.skeleton(desk)?);
        let failed = |cause| {
            Error::Work(format!("the animation {cause}").replacen(
                "can't be imported",
                "can't be looped",
                1,
            ))
        };
        let (take, stretch) = Take::of(&old, 60.0).looped(&skeleton).map_err(failed)?;
        let (mut new, _) = take
            .keyed(&skeleton, Limits::STUDIO, true)
            .map_err(failed)?;
        let within = old
            .events
            .iter()
            .filter(|event| (stretch.from..stretch.to).contains(&event.time));
        new.events = within
            .map(|event| TimedEvent {
                time: rounded(event.time - stretch.from, 6),
                ..event.clone()
            })
            .collect();
        let has_more =
            |key: &Key| !key.prop.is_empty() || !key.lash.is_empty() || key.mesh.is_some();
        let lost = (old.lash_track.is_some() || old.keys.iter().any(has_more)).then_some(
            "its lash, prop keys and mesh keys are left out; add them to the loop afresh",
        );
        self.files.destination.deliver(
            desk,
            new,
            json!({ "stretch": stretch_json(&stretch), "warnings": Vec::from_iter(lost) }),
        )
    }
}
