//! Adds, changes and removes keys.

use std::path::PathBuf;

use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use whipcord_motion::{Animation, Key};
use whipcord_protocol::read::{self, Reader};
use whipcord_protocol::{ScriptError, Value, ranges};

use super::stale_lash;
use crate::animation_json;
use crate::desk::{Body, Desk, Destination, JsonOption, Operation, Outcome, find_joint};
use crate::error::Result;

/// A patch this near to a key, in seconds, is for that key.
const SAME_SECONDS: f64 = 5e-4;

/// Add, change or remove keys, set the blend, the loop and the events, or start a new animation
#[derive(Debug, Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Patch {
    #[arg(
        value_name = "A.json",
        required_unless_present = "new",
        help = "The animation's file"
    )]
    #[schemars(description = "An animation's JSON file. Without it, the current animation")]
    animation: Option<PathBuf>,
    #[command(flatten)]
    #[serde(flatten)]
    destination: Destination,
    /// JSON, or a file's path: {"keys": [{"time": 0.5, "pose": {"RightArm": [90, 0, 0]}}], "blend", "loop", "events"}.
    /// Each key is merged into the one at its time, or else into a new one with the pose that shows then. A key may
    /// also have lift, prop, lash and mesh. null takes a field or a joint out, and "remove": true the whole key
    #[arg(long, value_name = "JSON")]
    with: JsonOption,
    /// Start from the rest pose, and not from an animation
    #[arg(long, conflicts_with = "animation")]
    #[serde(default)]
    new: bool,
    #[command(flatten)]
    #[serde(flatten)]
    body: Body,
}

impl Operation for Patch {
    fn run(&self, desk: &Desk) -> Result<Outcome> {
        let skeleton = self.body.skeleton(desk)?;
        let before = if self.new {
            Animation::new(vec![Key::default()])
        } else {
            desk.animation(self.animation.as_deref())?
        };
        let after = self.with.read(desk, "with", |source| {
            source.read("the patch", |patch| patched(&before, patch))
        })?;
        let unknown = after
            .joints()
            .into_iter()
            .filter_map(|joint| find_joint(&skeleton, joint).err());
        let stale = stale_lash(&after)
            .filter(|_| after.keys != before.keys && after.lash_track == before.lash_track);
        let warnings: Vec<String> = unknown
            .map(|error| error.to_string())
            .chain(stale)
            .collect();
        self.destination
            .deliver(desk, after, json!({ "warnings": warnings }))
    }
}

fn patched(before: &Animation, patch: &Reader) -> whipcord_protocol::Result<Animation> {
    let mut whole = animation_json(before);
    let mut keys: Vec<Json> = whole["keys"].as_array().cloned().unwrap_or_default();
    let apply = |list: &Reader, keys: &mut Vec<Json>| {
        list.list(0..=256, "keys", |key| patch_key(before, keys, key))
    };
    if patch.value().items().is_some() {
        apply(patch, &mut keys)?;
    } else {
        patch
            .object(["keys", "blend", "loop", "events", "lashTrack"])?
            .optional("keys", |list| apply(list, &mut keys))?;
        merge(&mut whole, patch.value().to_json()?);
    }
    whole["keys"] = keys.into();
    read::animation(&Reader::new("the animation", &Value::from(whole), 0))
        .map_err(|error| ScriptError::plain(format!("once patched, {}", error.message)))
}

fn patch_key(
    before: &Animation,
    keys: &mut Vec<Json>,
    patch: &Reader,
) -> whipcord_protocol::Result<()> {
    let fields = patch.object(["time", "pose", "lift", "prop", "lash", "mesh", "remove"])?;
    let time = fields.field("time").number(ranges::ANIMATION_TIME)?;
    let time_of = |key: &Json| key["time"].as_f64().unwrap_or_default();
    let apart = |key: usize| (time_of(&keys[key]) - time).abs();
    let nearest = (0..keys.len())
        .min_by(|&a, &b| apart(a).total_cmp(&apart(b)))
        .filter(|&key| apart(key) <= SAME_SECONDS);
    if fields.boolean("remove")? == Some(true) {
        keys.remove(nearest.ok_or_else(|| fields.field("time").out_of_range("the time of a key"))?);
        return Ok(());
    }
    let index = nearest.unwrap_or_else(|| {
        let index = keys.partition_point(|key| time_of(key) < time);
        let shown = Animation::new(vec![super::timing::tidied(before.pose_at(time))]);
        keys.insert(index, animation_json(&shown)["keys"][0].take());
        index
    });
    let mut changes = patch.value().to_json()?;
    (changes["time"], changes["remove"]) = (keys[index]["time"].clone(), Json::Null);
    merge(&mut keys[index], changes);
    if keys[index].get("pose").is_none() {
        keys[index]["pose"] = json!({});
    }
    Ok(())
}

/// As RFC 7386 does it.
fn merge(target: &mut Json, patch: Json) {
    let Json::Object(changes) = patch else {
        return *target = patch;
    };
    if !target.is_object() {
        *target = json!({});
    }
    for (name, change) in changes {
        match target.as_object_mut() {
            Some(fields) if change.is_null() => _ = fields.shift_remove(&name),
            _ => merge(&mut target[name], change),
        }
    }
}
