//! Checks that animations, and the state of playing them, are within the limits that scripts must
//! keep.

use glam::DVec2;
use whipcord_motion::{
    Action, Aims, Animation, Asset, Definition, EventKind, Fade, Key, LashTrack, Layer,
    PhysicalProp, Playing, PropSetting, Target, TimedEvent, is_plain_name,
};

use crate::ranges::{self, Range, SERVER_TIME};
use crate::text::{is_effect_name, is_label};

/// Whether a script or a retargeted clip could have made this definition.
pub fn is_valid_definition(definition: &Definition) -> bool {
    (definition.name.is_empty() || is_plain_name(&definition.name))
        && ranges::BLEND_MEMBERS.contains(&definition.members.len())
        && definition
            .members
            .iter()
            .all(|(animation, at)| is_valid_blend_position(*at) && is_valid_animation(animation))
}

/// Whether a model could have given this asset, for a skeleton with this many joints.
pub fn is_valid_asset(asset: &Asset, joints: usize) -> bool {
    match asset {
        Asset::Rig(rig) => rig.is_valid(joints),
        Asset::Clips(definition, tracks) => {
            is_valid_definition(definition)
                && tracks.len() == definition.members.len()
                && tracks.iter().all(|tracks| tracks.is_valid())
        }
    }
}

fn is_valid_animation(animation: &Animation) -> bool {
    let keys = &animation.keys;
    ranges::CLIP_KEYS.contains(&keys.len())
        && keys[0].time == 0.0
        && keys.is_sorted_by(|earlier, later| earlier.time < later.time)
        && keys.iter().all(is_valid_key)
        && ranges::EVENTS.contains(&animation.events.len())
        && animation.events.iter().all(is_valid_event)
        && animation.lash_track.iter().all(is_valid_track)
}

fn is_valid_key(key: &Key) -> bool {
    let is_valid_setting = |(index, &(setting, value)): (usize, &(PropSetting, f64))| {
        let is_repeated = key.prop[..index]
            .iter()
            .any(|(earlier, _)| *earlier == setting);
        !is_repeated && range_of(setting).contains(value)
    };
    ranges::CLIP_TIME.contains(key.time)
        && key.pose.len() <= ranges::KEY_JOINTS
        && key
            .pose
            .iter()
            .all(|(joint, turn)| is_plain_name(joint) && ranges::TURN.contains_all(*turn))
        && key.lift.is_none_or(|lift| ranges::LIFT.contains(lift))
        && key.prop.iter().enumerate().all(is_valid_setting)
        && key.lash.len() <= *ranges::LASH_POINTS.end()
        && key
            .lash
            .iter()
            .all(|point| ranges::LASH_COORDINATE.contains_all(*point))
        && key.mesh.iter().all(|mesh| {
            ranges::COORDINATE.contains_all(mesh.at) && ranges::FINITE.contains_all(mesh.turn)
        })
}

fn range_of(setting: PropSetting) -> Range {
    // The only setting that is in neither table is the hand: 0 for the right, and 1 for the left.
    let mut table = ranges::GRIP.iter().chain(ranges::PHYSICS);
    table
        .find(|row| row.1 == setting)
        .map_or(Range::whole(0.0, 1.0), |row| row.2)
}

fn is_valid_event(event: &TimedEvent) -> bool {
    ranges::ANIMATION_TIME.contains(event.time)
        && is_label(&event.name)
        && (event.kind != EventKind::Effect || is_effect_name(&event.name))
        && event.joint.as_deref().is_none_or(is_plain_name)
        && event
            .scale
            .is_none_or(|scale| ranges::SCALE.contains(scale))
}

fn is_valid_track(track: &LashTrack) -> bool {
    let angles = track.frames.first().map_or(0, Vec::len);
    ranges::TRACK_RATE.contains(track.rate)
        && ranges::TRACK_LENGTH.contains(track.length)
        && ranges::TRACK_FRAMES.contains(&track.frames.len())
        && ranges::TRACK_FRAME_ANGLES.contains(&angles)
        && angles.is_multiple_of(2)
        && track.frames.iter().all(|frame| frame.len() == angles)
        && track
            .frames
            .iter()
            .flatten()
            .all(|&angle| ranges::TRACK_ANGLE.contains(angle))
}

fn is_valid_blend_position(at: DVec2) -> bool {
    ranges::BLEND_COORDINATE.contains_all(at.extend(0.0))
}

pub(crate) fn is_valid_held_prop(prop: &PhysicalProp) -> bool {
    let mut settings = ranges::GRIP.iter().chain(ranges::PHYSICS);
    ranges::SEGMENTS.contains(prop.segments.into())
        && ranges::PROP_LENGTH.contains(prop.length)
        && settings.all(|&(_, setting, range)| range.contains(prop.get(setting)))
}

pub(crate) fn is_valid_playing(playing: &Playing) -> bool {
    // A layer that keeps in step with a much shorter one runs faster than a script could ask for.
    SERVER_TIME.contains(playing.head.start)
        && playing.head.offset.abs() < 1e100
        && playing.head.speed.abs() < 1e100
        && is_valid_blend_position(playing.blend_at)
}

pub(crate) fn is_valid_action(action: &Action) -> bool {
    is_valid_playing(&action.playing)
        && SERVER_TIME.contains(action.began)
        && action
            .clip
            .iter()
            .chain(&action.tags)
            .all(|text| text.len() <= ranges::NAME_BYTES)
        && action.ends.is_none_or(f64::is_finite)
        && ranges::FADE_SECONDS.contains(action.fade_in)
        && ranges::FADE_SECONDS.contains(action.fade_out)
}

pub(crate) fn is_valid_layer(layer: &Layer) -> bool {
    is_valid_playing(&layer.playing)
        && ranges::PRIORITY.contains(layer.priority.into())
        && layer.stopped.is_none_or(|time| SERVER_TIME.contains(time))
        && is_valid_fade(&layer.weight)
}

pub(crate) fn is_valid_fade(fade: &Fade) -> bool {
    SERVER_TIME.contains(fade.start)
        && SERVER_TIME.contains(fade.duration)
        && ranges::WEIGHT.contains(fade.from)
        && ranges::WEIGHT.contains(fade.to)
}

pub(crate) fn are_valid_aims(aims: &Aims) -> bool {
    [&aims.look, &aims.aim]
        .into_iter()
        .chain(&aims.reach)
        .all(|target| match target {
            Some(Target::Point(point)) => ranges::COORDINATE.contains_all(*point),
            _ => true,
        })
}
