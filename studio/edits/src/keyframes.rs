//! Moves, copies and deletes keys, or single parts of them.
//!
//! A key holds a whole pose, and a joint that it doesn't name is at rest there. So a joint's key
//! can't simply be taken out. It is put on the straight line between its neighbours instead, where
//! it no longer shapes the motion, and [`rows`] leaves it out.

use glam::DVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use whipcord_motion::{Animation, Key, Skeleton, TimedEvent};

use crate::curves::{LIFT, SAME_SECONDS, curve, curve_names, key_index, require, set_turn};
use crate::edit::{Edit, Edited};
use crate::error::{Error, Result};
use crate::numbers::rounded;
use crate::schema::check_options;

/// A joint is on the line between its neighbours within this many degrees, or metres of lift.
const ON_LINE: f64 = 0.002;
const EVENTS: &str = "events";
/// The parts that only some keys have, and that blend between those keys alone.
const SPARSE_PARTS: [&str; 3] = ["lash", "prop", "mesh"];

/// A key, or one part of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct KeyPart {
    /// The key's time in seconds
    pub time: f64,
    /// A joint's name, or lift, prop, mesh, lash or events (default: the whole key)
    pub part: Option<String>,
}

/// Lists the joints, and the other parts that the animation has, each with the times of its keys.
///
/// ```
/// # use whipcord_motion::{Animation, Key};
/// # let key = |&(time, x): &(f64, f64)| Key { time, pose: vec![("Head".into(), [x, 0.0, 0.0])], ..Key::default() };
/// // The head turns steadily, so the key in the middle does nothing to it.
/// let nod = Animation::new([(0.0, 0.0), (1.0, 10.0), (2.0, 20.0)].iter().map(key).collect());
/// assert_eq!(whipcord_studio_edits::rows(&nod), [("Head", vec![0.0, 2.0])]);
/// ```
pub fn rows(animation: &Animation) -> Vec<(&str, Vec<f64>)> {
    let keys = &animation.keys;
    let times = |has: &dyn Fn(usize) -> bool| -> Vec<f64> {
        let own = (0..keys.len()).filter(|&key| has(key));
        own.map(|key| keys[key].time).collect()
    };
    let mut rows = Vec::new();
    for name in curve_names(animation) {
        let values = curve(animation, name);
        let shapes = |key: usize| {
            let after = Some(key + 1).filter(|&after| after < keys.len());
            let without = on_line(keys, &values, key, key.checked_sub(1), after);
            key == 0 || !values[key].abs_diff_eq(without, ON_LINE)
        };
        rows.push((name, times(&shapes)));
    }
    let sparse = SPARSE_PARTS.map(|part| (part, times(&|key| has_part(&keys[key], part))));
    rows.extend(sparse.into_iter().filter(|(_, times)| !times.is_empty()));
    rows
}

/// The value at a key on the line between two others. With only one of them, it is that one's.
fn on_line(
    keys: &[Key],
    values: &[DVec3],
    key: usize,
    before: Option<usize>,
    after: Option<usize>,
) -> DVec3 {
    match (before, after) {
        (Some(from), Some(to)) => {
            let share = (keys[key].time - keys[from].time) / (keys[to].time - keys[from].time);
            values[from].lerp(values[to], share)
        }
        _ => before.or(after).map_or(DVec3::ZERO, |only| values[only]),
    }
}

fn has_part(key: &Key, part: &str) -> bool {
    match part {
        "lash" => !key.lash.is_empty(),
        "prop" => !key.prop.is_empty(),
        _ => key.mesh.is_some(),
    }
}

fn copy_part(from: &Key, to: &mut Key, part: &str) {
    match part {
        "lash" => to.lash.clone_from(&from.lash),
        "prop" => to.prop.clone_from(&from.prop),
        "mesh" => to.mesh.clone_from(&from.mesh),
        LIFT => to.lift = Some(from.lift.unwrap_or_default()),
        joint => set_turn(to, joint, from.turn(joint).unwrap_or_default().into()),
    }
}

fn is_at(time: f64, other: f64) -> bool {
    (time - other).abs() <= SAME_SECONDS
}

/// What a list of [`KeyPart`]s stands for in one animation.
#[derive(Default)]
struct Selection<'a> {
    whole: Vec<&'a Key>,
    /// Those of keys that are not selected whole.
    parts: Vec<(&'a Key, &'a str)>,
    events: Vec<&'a TimedEvent>,
}

impl<'a> Selection<'a> {
    fn of(animation: &'a Animation, chosen: &'a [KeyPart]) -> Result<Self> {
        let mut own = Self::default();
        for KeyPart { time, part } in chosen {
            let missing = |what: &str| Error::Work(format!("there is no {what} at {time} s"));
            if part.as_deref() == Some(EVENTS) {
                let mut events = animation.events.iter();
                events
                    .find(|event| is_at(event.time, *time))
                    .ok_or_else(|| missing("event"))?;
                continue;
            }
            let key = animation.keys.iter().find(|key| is_at(key.time, *time));
            let key = key.ok_or_else(|| missing("key"))?;
            match part.as_deref() {
                None => own.whole.push(key),
                Some(part) if !SPARSE_PARTS.contains(&part) => {
                    require(animation, part)?;
                    own.parts.push((key, part));
                }
                Some(part) if has_part(key, part) => own.parts.push((key, part)),
                Some(part) => return Err(missing(&format!("{part} key"))),
            }
        }
        let is_chosen = |event: &&TimedEvent| {
            let mut events = chosen
                .iter()
                .filter(|own| own.part.as_deref() == Some(EVENTS));
            events.any(|own| is_at(own.time, event.time))
        };
        own.events = animation.events.iter().filter(is_chosen).collect();
        own.parts.retain(|(key, _)| !own.whole.contains(key));
        Ok(own)
    }

    /// Takes the selection out of `animation`, except for what is in `kept`.
    fn remove_from(&self, animation: &mut Animation, kept: &[(f64, Option<&str>)]) {
        let is_kept = |time: f64, part: Option<&str>| {
            let mut kept = kept.iter().filter(|(at, _)| is_at(*at, time));
            kept.any(|(_, own)| own.is_none() || *own == part)
        };
        let mut names: Vec<&str> = self.parts.iter().map(|(_, part)| *part).collect();
        names.sort_unstable();
        names.dedup();
        for name in names {
            let is_gone = |key: &Key| {
                let mut parts = self.parts.iter();
                parts.any(|(own, part)| *part == name && own.time == key.time)
                    && !is_kept(key.time, Some(name))
            };
            let gone: Vec<bool> = animation.keys.iter().map(is_gone).collect();
            if SPARSE_PARTS.contains(&name) {
                for (key, _) in animation
                    .keys
                    .iter_mut()
                    .zip(gone)
                    .filter(|(_, gone)| *gone)
                {
                    copy_part(&Key::default(), key, name);
                }
            } else {
                straighten(animation, name, &gone, kept);
            }
        }
        let is_gone = |key: &Key| {
            self.whole.iter().any(|own| own.time == key.time) && !is_kept(key.time, None)
        };
        animation.keys.retain(|key| !is_gone(key));
        // An animation starts at 0, so it waits in the pose of the first key that is left.
        let first = animation.keys.first().cloned().unwrap_or_default();
        if first.time > 0.0 || animation.keys.is_empty() {
            animation.keys.insert(0, Key { time: 0.0, ..first });
        }
    }
}

/// Puts a joint on the line between the keys that still shape it. If none does, it leaves the animation.
fn straighten(animation: &mut Animation, name: &str, gone: &[bool], kept: &[(f64, Option<&str>)]) {
    let shaping = rows(animation).into_iter().find(|(own, _)| *own == name);
    let (shaping, values) = (shaping.unwrap_or_default().1, curve(animation, name));
    let stays = |&key: &usize| {
        let time = animation.keys[key].time;
        let is_new = |&(at, part): &(f64, Option<&str>)| is_at(at, time) && part == Some(name);
        !gone[key] && (shaping.contains(&time) || kept.iter().any(is_new))
    };
    let staying: Vec<usize> = (0..gone.len()).filter(stays).collect();
    for key in (0..gone.len()).filter(|key| !staying.contains(key)) {
        let next = staying.partition_point(|&own| own < key);
        let (before, after) = (staying[..next].last(), staying.get(next));
        let value = on_line(
            &animation.keys,
            &values,
            key,
            before.copied(),
            after.copied(),
        );
        let key = &mut animation.keys[key];
        match (name, staying.is_empty()) {
            (LIFT, is_unused) => key.lift = (!is_unused).then(|| rounded(value.z, 4)),
            (_, true) => key.pose.retain(|(joint, _)| joint != name),
            (_, false) => set_turn(key, name, value),
        }
    }
}

/// Moves or copies keys in time. One that lands on another replaces it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct MoveKeys {
    /// The keys, each as {"time"} or as {"time", "part"}
    #[schemars(length(min = 1, max = 4096))]
    pub keys: Vec<KeyPart>,
    /// How many seconds later they come. A negative number makes them earlier
    #[schemars(range(min = -60, max = 60))]
    pub by: f64,
    /// Keep them where they are too
    #[serde(default)]
    pub copy: bool,
}

impl Edit for MoveKeys {
    fn apply(&self, animation: &Animation, _: &Skeleton) -> Result<Edited> {
        check_options(self)?;
        let (selection, mut new) = (Selection::of(animation, &self.keys)?, animation.clone());
        let moved = |time: f64| Some(rounded(time + self.by, 6)).filter(|&time| time >= 0.0);
        let moved = |time| moved(time).ok_or(Error::Work("a key can't come before 0 s".into()));
        let mut landed = Vec::new();
        for key in &selection.whole {
            let index = key_index(&mut new, moved(key.time)?);
            let time = new.keys[index].time;
            new.keys[index] = Key {
                time,
                ..(*key).clone()
            };
            landed.push((time, None));
        }
        for &(key, part) in &selection.parts {
            let index = key_index(&mut new, moved(key.time)?);
            copy_part(key, &mut new.keys[index], part);
            landed.push((new.keys[index].time, Some(part)));
        }
        if !self.copy {
            selection.remove_from(&mut new, &landed);
            new.events
                .retain(|event| !selection.events.contains(&event));
        }
        for &event in &selection.events {
            new.events.push(TimedEvent {
                time: moved(event.time)?,
                ..event.clone()
            });
        }
        finish(animation, new)
    }
}

/// Deletes keys, or parts of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct DeleteKeys {
    /// The keys, each as {"time"} or as {"time", "part"}
    #[schemars(length(min = 1, max = 4096))]
    pub keys: Vec<KeyPart>,
}

impl Edit for DeleteKeys {
    fn apply(&self, animation: &Animation, _: &Skeleton) -> Result<Edited> {
        check_options(self)?;
        let (selection, mut new) = (Selection::of(animation, &self.keys)?, animation.clone());
        selection.remove_from(&mut new, &[]);
        new.events
            .retain(|event| !selection.events.contains(&event));
        finish(animation, new)
    }
}

fn finish(old: &Animation, new: Animation) -> Result<Edited> {
    if new.keys == old.keys {
        Edited::new(new, Vec::new())
    } else {
        Edited::with_new_pose(new)
    }
}
