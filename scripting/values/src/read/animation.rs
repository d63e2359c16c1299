//! Animations, for `setPoseAnimation` and `Animations.define`.

use whipcord_entities::ranges::{self, Count, Range};
use whipcord_entities::text::{is_effect_name, number_text};
use whipcord_motion::{
    Animation, Blend, EventKind, Key, LashTrack, MeshKey, TimedEvent, TrackSpace,
};

use super::held::{prop_key, prop_key_value};
use super::joint::{joint_name, our_name};
use super::reader::is_same;
use super::{Reader, word_for};
use crate::{Result, ScriptError, Value};

/// The curves between keys.
pub const BLENDS: &[(&str, Blend)] = &[
    ("spline", Blend::Spline),
    ("smooth", Blend::Smooth),
    ("linear", Blend::Linear),
];
/// What an event may be.
pub const EVENT_KINDS: &[(&str, EventKind)] =
    &[("effect", EventKind::Effect), ("sound", EventKind::Sound)];
/// The axes that a track may use.
pub const SPACES: &[(&str, TrackSpace)] =
    &[("handle", TrackSpace::Handle), ("body", TrackSpace::Body)];

/// Reads an animation for `Animations.define`.
pub fn animation(reader: &Reader) -> Result<Animation> {
    with_keys(reader, ranges::DEFINED_KEYS, ranges::ANIMATION_TIME)
}

/// Reads an animation that may be as long as a retargeted clip.
pub fn clip(reader: &Reader) -> Result<Animation> {
    with_keys(reader, ranges::CLIP_KEYS, ranges::CLIP_TIME)
}

/// Reads an animation for `setPoseAnimation`, which allows fewer keys and few bytes.
pub fn pose_animation(reader: &Reader) -> Result<Animation> {
    let animation = with_keys(reader, ranges::POSE_KEYS, ranges::ANIMATION_TIME)?;
    match content_bytes(&animation) {
        ..=ranges::POSE_BYTES => Ok(animation),
        bytes => Err(ScriptError::range_error(format!(
            "the animation must be at most {} bytes, got {bytes} (Animations.define with playAnimation has no byte limit)",
            ranges::POSE_BYTES
        ))),
    }
}

fn with_keys(reader: &Reader, count: Count, times: Range) -> Result<Animation> {
    let reader = reader.as_options();
    let fields = reader.object(["keys", "blend", "loop", "events", "lashTrack"])?;
    let mut previous = None;
    let keys = fields.field("keys").list(count, "keys", |reader| {
        key(reader, previous, times).inspect(|key| previous = Some(key.time))
    })?;
    Ok(Animation {
        keys,
        blend: fields.word("blend", BLENDS)?.unwrap_or_default(),
        looped: fields.boolean("loop")?.unwrap_or(true),
        events: fields
            .optional("events", |events| {
                events.list(ranges::EVENTS, "events", event)
            })?
            .unwrap_or_default(),
        lash_track: fields.optional("lashTrack", lash_track)?,
    })
}

fn key(reader: &Reader, previous: Option<f64>, times: Range) -> Result<Key> {
    let fields = reader.object(["time", "pose", "lift", "prop", "lash", "mesh"])?;
    let field = fields.field("time");
    let time = field.number(times)?;
    match previous {
        None if time != 0.0 => return Err(field.out_of_range("0 for the first key")),
        Some(previous) if time <= previous => {
            return Err(field.out_of_range(format!("later than {}", number_text(previous))));
        }
        _ => {}
    }
    let lash = |lash: &Reader| {
        lash.list(ranges::LASH_POINTS, "points", |point| {
            point.triple(ranges::LASH_COORDINATE)
        })
    };
    Ok(Key {
        time,
        pose: pose(&fields.field("pose"))?,
        lift: fields.number("lift", ranges::LIFT)?,
        prop: fields.optional("prop", prop_key)?.unwrap_or_default(),
        lash: fields.optional("lash", lash)?.unwrap_or_default(),
        mesh: fields.optional("mesh", mesh)?,
    })
}

fn pose(reader: &Reader) -> Result<Vec<(String, [f64; 3])>> {
    let joints = reader.any_object()?;
    let count = joints.entries().count();
    if count > ranges::KEY_JOINTS {
        let message = format!(
            "{} must have at most {} joints, got {count}",
            reader.path(),
            ranges::KEY_JOINTS
        );
        return Err(ScriptError::range_error(message));
    }
    let mut turns: Vec<(String, _)> = Vec::with_capacity(count);
    for (name, turn) in joints.entries() {
        let refuse = |why: &str| Err(ScriptError::type_error(format!("{} {why}", turn.path())));
        let Some(name) = our_name(name) else {
            return refuse("is not a joint's name: use 1 to 48 letters, digits and underscores");
        };
        if turns.iter().any(|(other, _)| is_same(other, &name)) {
            return refuse(&format!("turns {name}, which this pose already turns"));
        }
        turns.push((name, turn.triple(ranges::TURN)?));
    }
    Ok(turns)
}

fn mesh(reader: &Reader) -> Result<MeshKey> {
    let fields = reader.object(["at", "turn"])?;
    Ok(MeshKey {
        at: fields.field("at").triple(ranges::COORDINATE)?,
        turn: fields.field("turn").triple(ranges::FINITE)?,
    })
}

fn event(reader: &Reader) -> Result<TimedEvent> {
    let fields = reader.object(["time", "kind", "name", "joint", "scale"])?;
    let (time, kind) = (
        fields.field("time").number(ranges::ANIMATION_TIME)?,
        fields.field("kind").word(EVENT_KINDS)?,
    );
    let name = fields.field("name");
    if kind == EventKind::Effect && !is_effect_name(name.string()?) {
        return Err(
            name.out_of_range("three or more words joined by dots, like Library.group.name")
        );
    }
    Ok(TimedEvent {
        time,
        kind,
        name: name.label(ranges::NAME_BYTES)?.to_owned(),
        joint: fields.optional("joint", joint_name)?,
        scale: fields.number("scale", ranges::SCALE)?,
    })
}

fn lash_track(reader: &Reader) -> Result<LashTrack> {
    let fields = reader.object(["rate", "length", "frames", "space"])?;
    let mut first = None;
    let frame = |frame: &Reader| {
        let angles = frame.list(ranges::TRACK_FRAME_ANGLES, "angles", |angle| {
            angle.number(ranges::TRACK_ANGLE)
        })?;
        match *first.get_or_insert(angles.len()) {
            _ if angles.len() % 2 == 1 => Err(frame.out_of_range("pairs of a yaw and a pitch")),
            count if count != angles.len() => {
                Err(frame.out_of_range(format!("a list of {count}, like the first frame")))
            }
            _ => Ok(angles),
        }
    };
    Ok(LashTrack {
        rate: fields.field("rate").number(ranges::TRACK_RATE)?,
        length: fields.field("length").number(ranges::TRACK_LENGTH)?,
        frames: fields
            .field("frames")
            .list(ranges::TRACK_FRAMES, "frames", frame)?,
        space: fields.word("space", SPACES)?,
    })
}

/// Builds the value of `player.poseAnimation`.
pub fn animation_value(animation: &Animation) -> Value {
    let track = animation.lash_track.as_ref().map(|track| {
        Value::object([
            ("rate", track.rate.into()),
            ("length", track.length.into()),
            (
                "frames",
                Value::list(
                    track
                        .frames
                        .iter()
                        .map(|frame| Value::list(frame.iter().copied())),
                ),
            ),
            (
                "space",
                Value::optional(track.space.map(|space| word_for(SPACES, space))),
            ),
        ])
    });
    let events = (!animation.events.is_empty())
        .then(|| Value::list(animation.events.iter().map(event_value)));
    Value::object([
        ("keys", Value::list(animation.keys.iter().map(key_value))),
        ("blend", word_for(BLENDS, animation.blend).into()),
        ("loop", animation.looped.into()),
        ("events", Value::optional(events)),
        ("lashTrack", Value::optional(track)),
    ])
}

fn key_value(key: &Key) -> Value {
    let mesh = key
        .mesh
        .as_ref()
        .map(|mesh| Value::object([("at", mesh.at.into()), ("turn", mesh.turn.into())]));
    Value::object([
        ("time", key.time.into()),
        (
            "pose",
            Value::object(
                key.pose
                    .iter()
                    .map(|(joint, turn)| (joint.clone(), Value::from(*turn))),
            ),
        ),
        ("lift", Value::optional(key.lift)),
        (
            "prop",
            Value::optional((!key.prop.is_empty()).then(|| prop_key_value(&key.prop))),
        ),
        (
            "lash",
            Value::optional((!key.lash.is_empty()).then(|| Value::list(key.lash.iter().copied()))),
        ),
        ("mesh", Value::optional(mesh)),
    ])
}

/// Converts an event back to the form in which a script writes it.
pub fn event_value(event: &TimedEvent) -> Value {
    Value::object([
        ("time", event.time.into()),
        ("kind", word_for(EVENT_KINDS, event.kind).into()),
        ("name", event.name.as_str().into()),
        ("joint", Value::optional(event.joint.as_deref())),
        ("scale", Value::optional(event.scale)),
    ])
}

/// Measures an animation for `setPoseAnimation`'s size limit. Each number (to 3 decimal places),
/// string, joint name and prop setting name counts as its length plus one byte.
pub fn content_bytes(animation: &Animation) -> usize {
    fn bytes(value: &Value, names_count: bool) -> usize {
        match value {
            Value::Number(number) => number_text((number * 1000.0).round() / 1000.0).len() + 1,
            Value::String(text) => text.len() + 1,
            Value::List(items) => items.iter().map(|item| bytes(item, false)).sum(),
            Value::Object(fields) => {
                let field = |name: &str, value| match names_count {
                    true => name.len() + 1 + bytes(value, false),
                    false if name == "blend" => 0,
                    false => bytes(value, name == "pose" || name == "prop"),
                };
                fields.iter().map(|(name, value)| field(name, value)).sum()
            }
            _ => 0,
        }
    }
    bytes(&animation_value(animation), false)
}
