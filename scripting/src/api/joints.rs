//! Warnings about joints that the skeleton lacks, which calls accept and leave out.

use whipcord_entities::text::{misspelt_word, quote, suggestion};
use whipcord_motion::Animation;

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
