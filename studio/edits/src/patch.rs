//! Adds, changes and removes keys.

use serde_json::{Value as Json, json};
use whipcord_entities::ranges;
use whipcord_motion::{Animation, Skeleton};
use whipcord_scripting_values::read::{self, Reader};
use whipcord_scripting_values::{ScriptError, Value};

use crate::curves::{SAME_SECONDS, find_joint};
use crate::edit::{Edit, Edited, animation_json, stale_lash};
use crate::error::Result;
use crate::timing::round_key;

/// Adds, changes or removes keys, and sets the blend, the loop and the events.
///
/// The patch is JSON in the shape of an animation, or only its list of keys. Each key is merged
/// into the key at its time, or else into a new key with the pose at that time. `null` removes a
/// field or a joint, and `"remove": true` removes the whole key.
///
/// ```
/// # use whipcord_motion::{Animation, Blend, Key, Skeleton};
/// use whipcord_studio_edits::{Edit, Patch};
/// # let key = |&(time, x): &(f64, f64)| Key { time, pose: vec![("RightArm".into(), [x, 0.0, 0.0])], ..Key::default() };
/// # let arm_angles = |keys: &[(f64, f64)]| Animation { blend: Blend::Linear, looped: false, ..Animation::new(keys.iter().map(key).collect()) };
///
/// // The right arm rises by 80° in 2 s.
/// let raise = arm_angles(&[(0.0, 0.0), (2.0, 80.0)]);
/// let patch = Patch::new(serde_json::json!({ "keys": [{ "time": 1, "lift": 0.1 }] }));
/// let keys = patch.apply(&raise, &Skeleton::humanoid())?.animation.keys;
/// assert_eq!((keys[1].turn("RightArm"), keys[1].lift), (Some([40.0, 0.0, 0.0]), Some(0.1)));
/// # Ok::<(), whipcord_studio_edits::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Patch(Value);

impl Patch {
    /// Wraps a patch's JSON, which is validated when it is applied.
    pub fn new(patch: Json) -> Self {
        Self(patch.into())
    }

    /// Applies a patch that the caller has parsed. An error's message starts with the path to the
    /// faulty value, so the caller can find its line in the text.
    pub fn apply_reader(
        patch: &Reader,
        before: &Animation,
        skeleton: &Skeleton,
    ) -> whipcord_scripting_values::Result<Edited> {
        let animation = patched(before, patch)?;
        let mut warnings = Vec::new();
        for joint in animation.joints() {
            if let Err(unknown) = find_joint(skeleton, joint) {
                warnings.push(unknown.to_string());
            }
        }
        if animation.keys != before.keys && animation.lash_track == before.lash_track {
            warnings.extend(stale_lash(&animation));
        }
        Ok(Edited {
            animation,
            warnings,
        })
    }
}

impl Edit for Patch {
    fn apply(&self, animation: &Animation, skeleton: &Skeleton) -> Result<Edited> {
        let patch = Reader::new("the patch", &self.0, 0).as_options();
        Ok(Self::apply_reader(&patch, animation, skeleton)?)
    }
}

fn patched(before: &Animation, patch: &Reader) -> whipcord_scripting_values::Result<Animation> {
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
) -> whipcord_scripting_values::Result<()> {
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
        let shown = Animation::new(vec![round_key(before.pose_at(time))]);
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

/// Applies a JSON merge patch, as RFC 7386 defines it.
pub(crate) fn merge(target: &mut Json, patch: Json) {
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
