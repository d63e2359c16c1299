//! Joints by name. Most calls warn of one that a body lacks, and leave it out.

use whipcord_entities::Id;
use whipcord_motion::{Animation, is_plain_name};
use whipcord_scripting_values::read::Reader;
use whipcord_scripting_values::{Result, ScriptError, Value, read};

use super::table::Call;
use whipcord_entities::text::{misspelt_word, quote, suggestion};

/// Reads the name of an entity's joint, which its model may spell in any way.
pub(super) fn name(call: &Call, id: Id, reader: &Reader) -> Result<String> {
    match reader.value() {
        Value::String(name)
            if call
                .world()
                .rig_of(id)
                .is_some_and(|rig| rig.find(name).is_some()) =>
        {
            Ok(name.clone())
        }
        _ => read::joint_name(reader),
    }
}

/// Reads options whose `joint` or `joints` may have a model's own names, with a reader that takes only
/// plain ones.
pub(super) fn with_plain_names<T>(
    call: &Call,
    reader: &Reader,
    read: impl FnOnce(&Reader) -> Result<T>,
) -> Result<T> {
    fn make_plain(call: &Call, value: &mut Value) {
        match value {
            Value::String(name) if !is_plain_name(name) => {
                *name = call
                    .world()
                    .plain_node_name(call.id(), name)
                    .unwrap_or(name.clone())
            }
            Value::List(names) => names.iter_mut().for_each(|name| make_plain(call, name)),
            _ => {}
        }
    }
    let (Value::Object(fields), true) = (reader.value(), call.world().rig_of(call.id()).is_some())
    else {
        return read(reader);
    };
    let mut fields = fields.clone();
    fields
        .iter_mut()
        .filter(|(name, _)| ["joint", "joints"].contains(&name.as_ref()))
        .for_each(|(_, value)| make_plain(call, value));
    read(&call.reader("options", &Value::Object(fields)))
}

/// The names of an entity's joints.
fn names(call: &Call, id: Id) -> Vec<String> {
    let world = call.world();
    let ours = world
        .poser
        .skeleton()
        .joints()
        .iter()
        .filter(|_| world.rig_of(id).is_none_or(|rig| rig.is_humanoid()));
    let own = world
        .rig_of(id)
        .into_iter()
        .flat_map(|rig| &rig.spec().nodes);
    ours.map(|joint| joint.name.clone())
        .chain(own.map(|node| node.name.clone()))
        .collect()
}

fn warn(call: &Call, name: &str) {
    call.advise(&format!("joint {name}"), || {
        let known = names(call, call.id());
        let hint = suggestion(name, misspelt_word(name, known.iter().map(String::as_str)));
        format!(
            "{}: the skeleton has no joint {}{hint}",
            call.label,
            quote(name)
        )
    });
}

/// The number of a joint of the entity that the call is made on. An unknown name is warned of once.
pub(super) fn find(call: &Call, name: &str) -> Option<u16> {
    let number = call.world().joint_number(call.id(), name);
    if number.is_none() {
        warn(call, name);
    }
    number
}

/// The number of an entity's joint, for a call that can't do without it. `path` names the argument.
pub(super) fn require(call: &Call, id: Id, path: &str, name: &str) -> Result<u16> {
    let number = call.world().joint_number(id, name);
    number.ok_or_else(|| {
        let hint =
            whipcord_scripting_values::suggestion(name, names(call, id).iter().map(String::as_str));
        ScriptError::range_error(format!(
            "{path} must be one of the skeleton's, got {}{hint}",
            quote(name)
        ))
    })
}

/// Warns of each joint in an animation that neither the skeleton nor a streamed model has.
pub(super) fn check(call: &Call, animation: &Animation) {
    let of_events = animation
        .events
        .iter()
        .filter_map(|event| event.joint.as_deref());
    for name in animation.joints().into_iter().chain(of_events) {
        let is_ours = call.world().poser.skeleton().find(name).is_some();
        if !is_ours && !call.host.is_node_name(name) {
            warn(call, name);
        }
    }
}
