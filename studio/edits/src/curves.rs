//! Reads and writes a joint's curve, which is its rotation at each of an animation's keys.

use glam::DVec3;
use whipcord_entities::text::quote;
use whipcord_motion::{Animation, Key, Skeleton};
use whipcord_scripting_values::suggestion;

use crate::error::{Error, Result};
use crate::numbers::{rounded, triple};
use crate::timing::round_key;

/// The name that selects the hips' rise in a list of joints. Its curve has the metres in x, y and
/// z.
pub(crate) const LIFT: &str = "lift";

/// Two times are those of one key if they differ by no more than this many seconds.
pub(crate) const SAME_SECONDS: f64 = 5e-4;

/// Lists the joints that any key names, and [`LIFT`] if any key has a lift.
pub(crate) fn curve_names(animation: &Animation) -> Vec<&str> {
    let mut names = animation.joints();
    if animation.keys.iter().any(|key| key.lift.is_some()) {
        names.push(LIFT);
    }
    names
}

/// Returns one value for each key. It is zero at keys that don't name the joint.
pub(crate) fn curve(animation: &Animation, joint: &str) -> Vec<DVec3> {
    let value = |key: &Key| {
        let value = if joint == LIFT {
            key.lift.map(|lift| [lift; 3])
        } else {
            key.turn(joint)
        };
        DVec3::from(value.unwrap_or_default())
    };
    animation.keys.iter().map(value).collect()
}

pub(crate) fn set_curve(
    animation: &mut Animation,
    joint: &str,
    values: impl IntoIterator<Item = DVec3, IntoIter: ExactSizeIterator>,
) {
    let values = values.into_iter();
    debug_assert_eq!(values.len(), animation.keys.len());
    for (key, value) in animation.keys.iter_mut().zip(values) {
        if joint == LIFT {
            key.lift = Some(rounded(value.z, 4));
        } else {
            set_turn(key, joint, value);
        }
    }
}

pub(crate) fn set_turn(key: &mut Key, joint: &str, angles: DVec3) {
    match key.pose.iter_mut().find(|(name, _)| name == joint) {
        Some((_, turn)) => *turn = triple(angles, 3),
        None => key.pose.push((joint.into(), triple(angles, 3))),
    }
}

/// Returns the index of the key at a time. If there is none, it adds one with the pose that shows then.
pub(crate) fn key_index(animation: &mut Animation, time: f64) -> usize {
    let keys = &animation.keys;
    let index = keys.partition_point(|key| key.time < time - SAME_SECONDS);
    if keys
        .get(index)
        .is_none_or(|key| key.time > time + SAME_SECONDS)
    {
        let key = round_key(animation.pose_at(time));
        animation.keys.insert(index, key);
    }
    index
}

/// Returns a copy of the animation with the curves of `joints` changed. An empty list means all.
pub(crate) fn change_curves(
    animation: &Animation,
    joints: &[String],
    change: impl Fn(Vec<DVec3>) -> Vec<DVec3>,
) -> Result<Animation> {
    for joint in joints {
        require(animation, joint)?;
    }
    let mut new = animation.clone();
    for name in curve_names(animation) {
        if joints.is_empty() || joints.iter().any(|joint| joint == name) {
            let values = change(curve(&new, name));
            set_curve(&mut new, name, values);
        }
    }
    Ok(new)
}

/// Fails unless some key names the joint.
pub(crate) fn require(animation: &Animation, joint: &str) -> Result<()> {
    let names = curve_names(animation);
    if names.contains(&joint) {
        return Ok(());
    }
    Err(Error::Work(format!(
        "no key names {}{}",
        quote(joint),
        suggestion(joint, names)
    )))
}

/// Returns a joint's index in the skeleton, or an error that suggests a similar name.
///
/// ```
/// use whipcord_studio_edits::find_joint;
///
/// let skeleton = whipcord_motion::Skeleton::humanoid();
/// assert_eq!(find_joint(&skeleton, "Hips"), Ok(0));
/// assert!(find_joint(&skeleton, "Hipps").unwrap_err().to_string().contains("did you mean Hips?"));
/// ```
pub fn find_joint(skeleton: &Skeleton, name: &str) -> Result<usize> {
    skeleton.find(name).ok_or_else(|| {
        let hint = suggestion(
            name,
            skeleton.joints().iter().map(|joint| joint.name.as_str()),
        );
        Error::Usage(format!("the skeleton has no joint {}{hint}", quote(name)))
    })
}
