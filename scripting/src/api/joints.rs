//! Joints that the skeleton lacks. Most calls warn of them and leave them out.

use whipcord_entities::text::{misspelt_word, quote, suggestion};
use whipcord_motion::Animation;
use whipcord_scripting_values::{Result, ScriptError};

use super::table::Call;

/// A joint's index. An unknown name is warned of once.
pub(super) fn find(call: &Call, name: &str) -> Option<usize> {
    let index = call.world().poser.skeleton().find(name);
    if index.is_none() {
        call.advise(&format!("joint {name}"), || {
            let world = call.world();
            let joints = world.poser.skeleton().joints().iter();
            let hint = suggestion(
                name,
                misspelt_word(name, joints.map(|joint| joint.name.as_str())),
            );
            format!(
                "{}: the skeleton has no joint {}{hint}",
                call.label,
                quote(name)
            )
        });
    }
    index
}

/// A joint's index, for a call that can't do without it. `path` names the argument.
pub(super) fn require(call: &Call, path: &str, name: &str) -> Result<u16> {
    let world = call.world();
    let skeleton = world.poser.skeleton();
    skeleton
        .find(name)
        .map(|index| index as u16)
        .ok_or_else(|| {
            let names = skeleton.joints().iter().map(|joint| joint.name.as_str());
            let (quoted, hint) = (
                quote(name),
                whipcord_scripting_values::suggestion(name, names),
            );
            ScriptError::range_error(format!(
                "{path} must be one of the skeleton's, got {quoted}{hint}"
            ))
        })
}

/// Warns of each unknown joint that an animation names.
pub(super) fn check(call: &Call, animation: &Animation) {
    let of_events = animation
        .events
        .iter()
        .filter_map(|event| event.joint.as_deref());
    for name in animation.joints().into_iter().chain(of_events) {
        find(call, name);
    }
}
