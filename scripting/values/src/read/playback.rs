//! The options of `playAnimation`, `playLayer` and `defineBlend`.

use glam::DVec2;
use whipcord_entities::{Lock, LookLimits, ranges};
use whipcord_motion::Easing;

use super::{Carried, Object, Reader, carried, joint_name};
use crate::{Result, ScriptError, Value};

/// What a fade's `easing` may be.
pub const EASINGS: &[(&str, Easing)] = &[
    ("linear", Easing::Linear),
    ("easeIn", Easing::EaseIn),
    ("easeOut", Easing::EaseOut),
    ("easeInOut", Easing::EaseInOut),
    ("step", Easing::Step),
];
/// The default length of a fade, in seconds.
pub const DEFAULT_FADE: f64 = 0.15;

/// How to play an animation.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each is the option of that name")]
pub struct PlayOptions {
    pub looped: Option<bool>,
    pub time: f64,
    pub speed: f64,
    pub lock: Lock,
    pub upper_body: bool,
    pub clip: Option<String>,
    pub tags: Option<String>,
    pub gravity: Option<bool>,
    pub props: Vec<Carried>,
    pub hold: Option<bool>,
    pub fade: f64,
}

/// Reads options that may be left out altogether.
pub(super) fn options<T>(
    reader: &Reader,
    known: &[&str],
    read: impl FnOnce(Object) -> Result<T>,
) -> Result<T> {
    let none = Value::Object(Vec::new());
    let reader = reader
        .given()
        .unwrap_or_else(|| Reader::new("options", &none, 0))
        .as_options();
    read(reader.object(known.iter().copied())?)
}

/// Reads `playAnimation`'s options.
pub fn play_options(reader: &Reader) -> Result<PlayOptions> {
    const KNOWN: &[&str] = &[
        "loop",
        "time",
        "speed",
        "lockMovement",
        "lockRotation",
        "upperBody",
        "clip",
        "tags",
        "gravity",
        "props",
        "hold",
        "fade",
        // The caller reads these two, since the released options have no place for them.
        "rootMotion",
        "toward",
    ];
    options(reader, KNOWN, |fields| {
        let upper_body = fields.boolean("upperBody")?.unwrap_or(false);
        let lock_movement = fields.boolean("lockMovement")?.unwrap_or(false);
        if upper_body && lock_movement {
            return Err(ScriptError::type_error(
                "lockMovement can't be used with upperBody, which lets the legs walk",
            ));
        }
        let lock = match fields
            .optional("lockRotation", rotation_lock)?
            .unwrap_or_default()
        {
            Lock::Free if lock_movement => Lock::Place,
            lock => lock,
        };
        Ok(PlayOptions {
            looped: fields.boolean("loop")?,
            time: fields.number("time", ranges::START_TIME)?.unwrap_or(0.0),
            speed: fields.number("speed", ranges::SPEED)?.unwrap_or(1.0),
            lock,
            upper_body,
            clip: fields
                .optional("clip", |clip| clip.label(ranges::NAME_BYTES))?
                .map(String::from),
            tags: fields
                .optional("tags", |tags| tags.text(ranges::NAME_BYTES))?
                .map(String::from),
            gravity: fields.boolean("gravity")?,
            props: fields
                .optional("props", animation_props)?
                .unwrap_or_default(),
            hold: fields.boolean("hold")?,
            fade: fields
                .number("fade", ranges::FADE_SECONDS)?
                .unwrap_or(DEFAULT_FADE),
        })
    })
}

fn rotation_lock(reader: &Reader) -> Result<Lock> {
    match reader.value() {
        Value::Bool(locked) => Ok(if *locked {
            Lock::PlaceAndHeading(None)
        } else {
            Lock::Free
        }),
        value if value.fields().is_some() => {
            let fields = reader.object(["yaw", "up", "down"])?;
            let limit = |name, range: ranges::Range| {
                Ok::<_, ScriptError>(fields.number(name, range)?.unwrap_or(range.max))
            };
            Ok(Lock::PlaceAndHeading(Some(LookLimits {
                yaw: limit("yaw", ranges::LOCK_YAW)?,
                up: limit("up", ranges::LOCK_PITCH)?,
                down: limit("down", ranges::LOCK_PITCH)?,
            })))
        }
        _ => Err(reader.wrong_type("true, false or { yaw, up, down }")),
    }
}

/// Reads the props held while an animation plays: a list of one or two, or one on its own.
pub fn animation_props(reader: &Reader) -> Result<Vec<Carried>> {
    match reader.value() {
        Value::Object(fields) if !fields.is_empty() => Ok(vec![carried(reader)?]),
        _ => reader.list(ranges::ANIMATION_PROPS, "props", carried),
    }
}

/// How to play a layer. `L` is the caller's type for another layer.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "each is the option of that name")]
pub struct LayerOptions<L> {
    pub priority: u8,
    pub weight: f64,
    pub additive: bool,
    pub joints: Option<Vec<String>>,
    pub looped: Option<bool>,
    pub time: f64,
    pub speed: f64,
    pub fade: f64,
    pub sync_with: Option<L>,
}

/// Reads `playLayer`'s options.
pub fn layer_options<L>(
    reader: &Reader,
    layer: impl FnOnce(&Reader) -> Result<L>,
) -> Result<LayerOptions<L>> {
    const KNOWN: &[&str] = &[
        "priority", "weight", "mode", "joints", "loop", "time", "speed", "fade", "syncWith",
    ];
    let joints = |list: &Reader| list.list(ranges::LAYER_JOINTS, "joints", joint_name);
    options(reader, KNOWN, |fields| {
        Ok(LayerOptions {
            priority: fields.number("priority", ranges::PRIORITY)?.unwrap_or(0.0) as u8,
            weight: fields
                .number("weight", ranges::WEIGHT)?
                .unwrap_or(ranges::WEIGHT.max),
            additive: fields
                .word("mode", &[("override", false), ("additive", true)])?
                .unwrap_or(false),
            joints: fields.optional("joints", joints)?,
            looped: fields.boolean("loop")?,
            time: fields.number("time", ranges::START_TIME)?.unwrap_or(0.0),
            speed: fields.number("speed", ranges::LAYER_SPEED)?.unwrap_or(1.0),
            fade: fields
                .number("fade", ranges::FADE_SECONDS)?
                .unwrap_or(DEFAULT_FADE),
            sync_with: fields.optional("syncWith", layer)?,
        })
    })
}

/// Reads a blend space's members. `animation` checks each one's name.
pub fn blend_members(
    reader: &Reader,
    animation: impl Fn(&Reader) -> Result<String>,
) -> Result<Vec<(String, DVec2)>> {
    let mut places: Vec<Vec<f64>> = Vec::new();
    reader.list(ranges::BLEND_MEMBERS, "members", |member| {
        let fields = member.object(["animation", "at"])?;
        let (name, field) = (animation(&fields.field("animation"))?, fields.field("at"));
        let at = field.list(1..=2, "numbers", |number| {
            number.number(ranges::BLEND_COORDINATE)
        })?;
        if let Some(first) = places.first().filter(|first| first.len() != at.len()) {
            return Err(field.out_of_range(format!(
                "a list of {}, like the first member's",
                first.len()
            )));
        }
        if places
            .iter()
            .any(|other| other.iter().zip(&at).all(|(a, b)| (a - b).abs() < 1e-6))
        {
            return Err(ScriptError::range_error(format!(
                "{} must differ from every other member's",
                field.path()
            )));
        }
        let place = DVec2::new(at[0], at.get(1).copied().unwrap_or(0.0));
        places.push(at);
        Ok((name, place))
    })
}
