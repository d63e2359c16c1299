//! Reads version 1 of a project's JSON, with the ranges and the messages that scripts get.

use glam::DVec3;
use whipcord_entities::ranges::{self, Range};
use whipcord_entities::text::{is_control, is_relative_path, quote};
use whipcord_entities::{PropPhysics, Rope as RopePart};
use whipcord_motion::cloth::ClothSettings;
use whipcord_motion::{PropKind, Skeleton};
use whipcord_scripting_values::read::{self, Object as Fields, Reader};
use whipcord_scripting_values::{Result, ScriptError};

use super::{Anchor, Character, Cloth, End, FILE, Object, Project, Rope, Target, VERSION};

/// The most objects, and the most ropes, that a scene may have.
pub const MOST_THINGS: usize = 500;
/// How far from the character anything may be along each axis, in metres.
pub const PLACE: Range = Range::new(-1000.0, 1000.0);
/// An export puts its own folder before each path, and the whole has to fit in a model's name.
const PATH_BYTES: usize = 140;
const NAME_BYTES: usize = 64;
const SHAPES: [&str; 5] = ["box", "sphere", "cylinder", "ramp", "sheet"];
const ROPE_KINDS: &[(&str, PropKind)] = &[("rope", PropKind::Rope), ("chain", PropKind::Chain)];

impl Project {
    /// Validates a value that the caller has parsed. An error's message starts with the path to the
    /// faulty part.
    pub fn read(reader: &Reader) -> Result<Self> {
        // This comes first, because a newer version may have fields that this one doesn't know.
        let version = reader.any_object()?.field("version");
        let version = version.number(Range::whole(1.0, u32::MAX.into()))?;
        if version > VERSION.into() {
            return Err(ScriptError::plain(format!(
                "version {version} of the project format is newer than this Whipcord, which reads up to version {VERSION}; upgrade Whipcord"
            )));
        }
        let fields = reader.object([
            "version",
            "animation",
            "character",
            "target",
            "sky",
            "objects",
            "ropes",
            "lashes",
        ])?;
        let sky = fields.optional("sky", sky)?.unwrap_or_default();
        let objects = named(&fields, "objects", object)?;
        if let [_, second, ..] =
            Vec::from_iter(objects.iter().filter(|own| own.anchor == Anchor::Keys))[..]
        {
            return Err(ScriptError::plain(format!(
                "objects.{}.keyed can't be set, because only one object can follow the mesh keys",
                second.name
            )));
        }
        fields.optional("lashes", |lashes| {
            let lashes = lashes.any_object()?;
            lashes
                .entries()
                .try_for_each(|(_, settings)| settings.any_object().map(drop))
        })?;
        let animation = fields.field("animation");
        if !path(&animation)?.to_lowercase().ends_with(".json") {
            return Err(animation.out_of_range("the path of a .json file"));
        }
        if path(&animation)?.eq_ignore_ascii_case(FILE) || path(&animation)?.starts_with("saves/") {
            return Err(animation.out_of_range("an animation's file outside the folder saves"));
        }
        Ok(Self {
            json: reader.value().to_json()?,
            animation: path(&animation)?,
            character: fields.optional("character", character)?.unwrap_or_default(),
            target: fields.optional("target", target)?,
            hour: sky.0,
            wind: sky.1,
            ropes: named(&fields, "ropes", |name, own| rope(name, own, &objects))?,
            objects,
        })
    }
}

/// Reads an object whose keys are the names of things.
fn named<T>(
    fields: &Fields,
    list: &'static str,
    read: impl Fn(&str, &Reader) -> Result<T>,
) -> Result<Vec<T>> {
    let all = fields.optional(list, |all| {
        let things = all.any_object()?;
        if things.entries().count() > MOST_THINGS {
            let message = format!("{list} must have at most {MOST_THINGS} entries");
            return Err(ScriptError::range_error(message));
        }
        let one = |(name, thing): (&str, Reader)| {
            if name.trim().is_empty() || name.len() > NAME_BYTES || name.contains(is_control) {
                return Err(ScriptError::range_error(format!(
                    "{list} must have names of 1 to {NAME_BYTES} bytes on one line, got {}",
                    quote(name)
                )));
            }
            read(name, &thing)
        };
        things.entries().map(one).collect()
    });
    Ok(all?.unwrap_or_default())
}

/// Reads those of the named fields that are given.
fn given<T>(
    fields: &Fields,
    names: [&'static str; 3],
    read: impl Fn(&str, &Reader) -> Result<T>,
) -> Result<Vec<(&'static str, T)>> {
    let one = |name| fields.optional(name, |field| Ok((name, read(name, field)?)));
    names
        .into_iter()
        .filter_map(|name| one(name).transpose())
        .collect()
}

fn path(reader: &Reader) -> Result<String> {
    let path = reader.label(PATH_BYTES)?;
    let is_plain = |part: &str| !part.starts_with('.') && !part.contains('\\');
    if !is_relative_path(path) || !path.split('/').all(is_plain) {
        return Err(reader.wrong_type(
            "a path within the project's folder, with forward slashes, no colon and no hidden name",
        ));
    }
    Ok(path.into())
}

fn vector(fields: &Fields, name: &'static str, range: Range) -> Result<Option<DVec3>> {
    fields.optional(name, |field| field.triple(range).map(DVec3::from))
}

fn joint(reader: &Reader) -> Result<String> {
    let skeleton = Skeleton::humanoid();
    let names = skeleton.joints().iter();
    let names: Vec<_> = names
        .map(|own| (own.name.as_str(), own.name.as_str()))
        .collect();
    reader.word(&names).map(String::from)
}

fn sky(reader: &Reader) -> Result<(Option<f64>, DVec3)> {
    let fields = reader.object(["hour", "wind"])?;
    let most = ranges::WIND_SPEED.max;
    let wind = vector(&fields, "wind", Range::new(-most, most))?.unwrap_or_default();
    if wind.length() > most {
        return Err(fields
            .field("wind")
            .out_of_range(format!("at most {most} m/s")));
    }
    Ok((fields.number("hour", ranges::HOUR)?, wind))
}

fn character(reader: &Reader) -> Result<Character> {
    let fields = reader.object(["model", "base", "idle", "walk", "run", "wears", "holds"])?;
    let wears = |wears: &Reader| wears.list(0..=ranges::MAX_WORN, "files", path);
    let given_without_model = |&name: &&'static str| {
        fields.field(name).given().is_some() && fields.field("model").given().is_none()
    };
    if let Some(name) = ["base", "idle", "walk", "run"]
        .into_iter()
        .find(given_without_model)
    {
        return Err(fields
            .field(name)
            .out_of_range("left out while the character has no model"));
    }
    Ok(Character {
        model: fields.optional("model", path)?,
        base: fields.optional("base", path)?,
        gait: given(&fields, ["idle", "walk", "run"], |_, clip| {
            clip.label(ranges::NAME_BYTES).map(String::from)
        })?,
        wears: fields.optional("wears", wears)?.unwrap_or_default(),
        holds: fields.optional("holds", read::physical_prop)?,
    })
}

fn target(reader: &Reader) -> Result<Target> {
    let fields = reader.object(["position", "model"])?;
    Ok(Target {
        position: vector(&fields, "position", PLACE)?.unwrap_or(DVec3::Y * 1.8),
        model: fields.optional("model", path)?,
    })
}

fn object(name: &str, reader: &Reader) -> Result<Object> {
    let fields = reader.object([
        "model",
        "position",
        "rotation",
        "scale",
        "joint",
        "keyed",
        "physics",
        "mass",
        "friction",
        "bounce",
        "cloth",
        "color",
        "texture",
        "normalMap",
        "specularMap",
        "tiling",
    ])?;
    let model = fields.field("model");
    let model = match model.string()?.strip_prefix("shape:") {
        Some(shape) if SHAPES.contains(&shape) => format!("shape:{shape}"),
        Some(_) => {
            return Err(model.out_of_range(format!("a file, or shape:{}", SHAPES.join(", shape:"))));
        }
        None => path(&model)?,
    };
    let position = vector(&fields, "position", PLACE)?.unwrap_or_default();
    let anchor = match (fields.optional("joint", joint)?, fields.boolean("keyed")?) {
        (Some(_), Some(true)) => {
            return Err(fields
                .field("keyed")
                .out_of_range("false while a joint holds it"));
        }
        (Some(_), _) if position.length() > ranges::ATTACH_DISTANCE => {
            let allowed = format!("at most {} m from the joint", ranges::ATTACH_DISTANCE);
            return Err(fields.field("position").out_of_range(allowed));
        }
        (Some(joint), _) => Anchor::Joint(joint),
        (None, Some(true)) => Anchor::Keys,
        (None, _) => Anchor::World,
    };
    let tiling = |tiling: &Reader| tiling.list(2..=2, "numbers", |own| own.number(ranges::TILING));
    Ok(Object {
        name: name.into(),
        model,
        anchor,
        position,
        rotation: vector(&fields, "rotation", ranges::TURN)?.unwrap_or_default(),
        scale: vector(&fields, "scale", ranges::SCALE)?.unwrap_or(DVec3::ONE),
        physics: fields
            .word("physics", read::PROP_PHYSICS)?
            .unwrap_or(PropPhysics::Static),
        body: given(&fields, ["mass", "friction", "bounce"], |name, number| {
            number.number(match name {
                "mass" => ranges::MASS,
                "friction" => ranges::FRICTION,
                _ => ranges::UNIT,
            })
        })?,
        cloth: fields.optional("cloth", cloth)?,
        color: fields.optional("color", color)?,
        images: given(
            &fields,
            ["texture", "normalMap", "specularMap"],
            |_, file| path(file),
        )?,
        tiling: fields
            .optional("tiling", tiling)?
            .map_or([1.0; 2], |tiling| [tiling[0], tiling[1]]),
    })
}

fn color(reader: &Reader) -> Result<u32> {
    let is_hex = |digits: &&str| digits.len() == 6 && digits.bytes().all(|c| c.is_ascii_hexdigit());
    let digits = reader.string()?.strip_prefix('#').filter(is_hex);
    let color = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
    color.ok_or_else(|| reader.wrong_type("a colour such as #8b5a2b"))
}

fn cloth(reader: &Reader) -> Result<Cloth> {
    let (fields, usual) = (
        reader.object(["pin", "weight", "stiffness"])?,
        ClothSettings::default(),
    );
    let pins = ["top", "left", "right", "none"].map(|pin| (pin, pin));
    Ok(Cloth {
        pin: fields.word("pin", &pins)?.unwrap_or("top"),
        weight: fields
            .number("weight", ranges::CLOTH_WEIGHT)?
            .unwrap_or(usual.weight),
        stiffness: fields
            .number("stiffness", ranges::UNIT)?
            .unwrap_or(usual.stiffness),
    })
}

fn rope(name: &str, reader: &Reader, objects: &[Object]) -> Result<Rope> {
    let fields = reader.object([
        "kind", "length", "segments", "from", "to", "physics", "tether",
    ])?;
    let usual = RopePart::new(
        fields.field("length").number(ranges::ROPE_LENGTH)?,
        [None; 2],
    );
    let end = |reader: &Reader| end(reader, objects);
    Ok(Rope {
        name: name.into(),
        kind: fields.word("kind", ROPE_KINDS)?.unwrap_or(usual.kind),
        length: usual.length,
        segments: fields
            .number("segments", ranges::SEGMENTS)?
            .map_or(usual.segments, |count| count as u8),
        physics: fields
            .optional("physics", read::physics)?
            .unwrap_or_default(),
        ends: [
            Some(end(&fields.field("from"))?),
            fields.optional("to", end)?,
        ],
        tether: fields.boolean("tether")?.unwrap_or(false),
    })
}

fn end(reader: &Reader, objects: &[Object]) -> Result<End> {
    if reader.value().fields().is_none() {
        return Ok(End::Point(reader.triple(PLACE)?.into()));
    }
    let fields = reader.object(["joint", "object", "offset"])?;
    if let Some(joint) = fields.optional("joint", joint)? {
        reader.object(["joint"])?;
        return Ok(End::Joint(joint));
    }
    let name = fields.field("object");
    let is_named = |own: &Object| name.string().is_ok_and(|name| name == own.name);
    if !objects
        .iter()
        .any(|own| is_named(own) && own.anchor == Anchor::World)
    {
        return Err(name.out_of_range("the name of an object that stands in the world"));
    }
    let offset = vector(&fields, "offset", ranges::OFFSET)?;
    Ok(End::Object(
        name.string()?.into(),
        offset.unwrap_or_default(),
    ))
}
