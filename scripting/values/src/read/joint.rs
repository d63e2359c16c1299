//! Joints' names, including those of a 3ds Max biped, which KCDS's skeleton also goes by.

use whipcord_motion::is_plain_name;

use super::Reader;
use crate::{Result, Value};

const PREFIX: &str = "bip01 ";
/// Each of a biped's names with ours, both without their side.
const PARTS: &[(&str, &str)] = &[
    ("Pelvis", "Hips"),
    ("Clavicle", "Shoulder"),
    ("UpperArm", "Arm"),
    ("Forearm", "ForeArm"),
    ("Thigh", "UpLeg"),
    ("Calf", "Leg"),
    ("Toe0", "ToeBase"),
];

/// Reads a joint's name. A biped's name, such as `Bip01 L Calf`, gives ours.
pub fn joint_name(reader: &Reader) -> Result<String> {
    if let Value::String(name) = reader.value()
        && let Some(ours) = our_name(name)
    {
        return Ok(ours);
    }
    reader.plain_name().map(String::from)
}

/// Our name for a joint, or `None` if this can't be a joint's name.
pub(super) fn our_name(name: &str) -> Option<String> {
    if is_plain_name(name) {
        return Some(name.to_owned());
    }
    let (_, rest) = name
        .split_at_checked(PREFIX.len())
        .filter(|(start, _)| start.eq_ignore_ascii_case(PREFIX))?;
    let (side, part) = match rest.split_once(' ') {
        Some(("L" | "l", part)) => ("Left", part),
        Some(("R" | "r", part)) => ("Right", part),
        _ => ("", rest),
    };
    let renamed = PARTS
        .iter()
        .find(|(theirs, _)| theirs.eq_ignore_ascii_case(part));
    let ours = format!("{side}{}", renamed.map_or(part, |(_, ours)| ours));
    is_plain_name(&ours).then_some(ours)
}
