//! Positions, orientations, scales and models.

use glam::{DQuat, DVec3};
use whipcord_entities::PropPhysics;
use whipcord_entities::ranges::{self, Range};
use whipcord_entities::text::{is_model_name, number_text};
use whipcord_motion::{Hand, turn_from_degrees};

use super::{Reader, joint_name};
use crate::{Result, ScriptError, Value};

/// What a world prop's `physics` may be.
pub const PROP_PHYSICS: &[(&str, PropPhysics)] = &[
    ("static", PropPhysics::Static),
    ("rigid", PropPhysics::Rigid),
    ("none", PropPhysics::None),
];
/// The hands, by side.
pub const SIDES: &[(&str, Hand)] = &[("left", Hand::Left), ("right", Hand::Right)];
/// What a carried prop's `attach` may be, and whether that is on the bone.
pub const ATTACH: &[(&str, bool)] = &[("bone", true)];
const AXES: [&str; 3] = ["x", "y", "z"];

/// Reads a `Vector3` or a plain `{ x, y, z }`, with each component in `range`.
pub fn vector(reader: &Reader, range: Range) -> Result<DVec3> {
    if reader.value().fields().is_none() {
        return Err(reader.wrong_type("a Vector3 or { x, y, z }"));
    }
    let fields = reader.object(AXES)?;
    let part = |axis| fields.field(axis).number(range);
    Ok(DVec3::new(part("x")?, part("y")?, part("z")?))
}

/// Reads a position in the world.
pub fn position(reader: &Reader) -> Result<DVec3> {
    vector(reader, ranges::COORDINATE)
}

/// Reads a `Quaternion`, or `{ x, y, z }` angles in degrees. A missing angle is 0.
pub fn orientation(reader: &Reader) -> Result<DQuat> {
    let Some(given) = reader.value().fields() else {
        return Err(reader.wrong_type("a Quaternion, or { x, y, z } in degrees"));
    };
    if given
        .iter()
        .all(|(name, value)| name != "w" || matches!(value, Value::Undefined))
    {
        let fields = reader.object(AXES)?;
        // Whole turns are dropped first, so that a huge angle keeps its meaning.
        let angle = |axis| {
            Ok::<_, ScriptError>(fields.number(axis, ranges::FINITE)?.unwrap_or(0.0) % 720.0)
        };
        return Ok(turn_from_degrees(DVec3::new(
            angle("x")?,
            angle("y")?,
            angle("z")?,
        )));
    }
    let fields = reader.object(["w", "x", "y", "z"])?;
    let part = |name| fields.field(name).number(ranges::FINITE);
    let rotation = DQuat::from_xyzw(part("x")?, part("y")?, part("z")?, part("w")?);
    match rotation.length() {
        length if (length - 1.0).abs() < 1e-12 => Ok(rotation),
        length if length.is_finite() && length > 1e-12 => Ok(rotation / length),
        _ => Err(reader.out_of_range("a rotation, whose length is above 0 and finite")),
    }
}

/// Reads a scale: one number for all three axes, or a vector.
pub fn scale(reader: &Reader) -> Result<DVec3> {
    match reader.value().fields() {
        Some(_) => vector(reader, ranges::SCALE),
        None => reader.number(ranges::SCALE).map(DVec3::splat),
    }
}

/// Reads a model's name, which is a relative path or a bare name.
pub fn model<'a>(reader: &Reader<'a>) -> Result<&'a str> {
    let model = reader.label(ranges::NAME_BYTES)?;
    if !is_model_name(model) {
        return Err(reader.wrong_type("a relative path or a bare name"));
    }
    Ok(model)
}

/// A model to put on a player.
#[derive(Clone, Debug, PartialEq)]
pub struct Carried {
    /// The model, as a relative path or a bare name.
    pub model: String,
    /// The hand that holds the model, unless `joint` is set.
    pub hand: Hand,
    /// The joint that the model is attached to.
    pub joint: Option<String>,
    /// The model's position in the joint's frame.
    pub position: DVec3,
    /// The model's rotation in the joint's frame.
    pub rotation: DQuat,
    /// The model's scale along its own axes.
    pub scale: DVec3,
}

/// The options of a [`Carried`] model that are only passed on to clients.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CarriedStyle {
    /// Whether `attach` is `'bone'`.
    pub on_bone: bool,
    /// The option `lit`.
    pub lit: bool,
}

/// Reads the rest of the options that [`carried`] takes.
pub fn carried_style(reader: &Reader) -> Result<CarriedStyle> {
    let fields = reader.any_object()?;
    Ok(CarriedStyle {
        on_bone: fields.word("attach", ATTACH)?.unwrap_or(false),
        lit: fields.boolean("lit")?.unwrap_or(false),
    })
}

/// Reads a position near a joint, in the joint's frame.
pub fn joint_offset(reader: &Reader) -> Result<DVec3> {
    let (offset, most) = (vector(reader, ranges::FINITE)?, ranges::ATTACH_DISTANCE);
    if offset.length() > most {
        let (path, distance) = (reader.path(), number_text(offset.length()));
        return Err(ScriptError::range_error(format!(
            "{path} must be at most {most} m from the joint, got {distance} m"
        )));
    }
    Ok(offset)
}

/// Reads `attachProp`'s options, or one of an animation's `props`.
pub fn carried(reader: &Reader) -> Result<Carried> {
    let reader = reader.as_options();
    let fields = reader.object([
        "model", "hand", "joint", "position", "rotation", "scale", "attach", "lit", "dangle",
    ])?;
    carried_style(&reader)?;
    let model = model(&fields.field("model"))?.to_owned();
    let (hand, joint) = (
        fields.word("hand", SIDES)?,
        fields.optional("joint", joint_name)?,
    );
    Ok(Carried {
        model,
        hand: hand.unwrap_or_default(),
        joint,
        position: fields
            .optional("position", joint_offset)?
            .unwrap_or_default(),
        rotation: fields
            .optional("rotation", orientation)?
            .unwrap_or_default(),
        scale: fields.optional("scale", scale)?.unwrap_or(DVec3::ONE),
    })
}

/// Builds a `Vector3` for a script.
pub fn vector_value(vector: DVec3) -> Value {
    Value::Instance(
        "Vector3",
        AXES.into_iter()
            .zip(vector.to_array())
            .map(|(name, n)| (name.into(), n.into()))
            .collect(),
    )
}

/// Builds a `Quaternion` for a script.
pub fn quaternion_value(rotation: DQuat) -> Value {
    let parts = [
        ("w", rotation.w),
        ("x", rotation.x),
        ("y", rotation.y),
        ("z", rotation.z),
    ];
    Value::Instance(
        "Quaternion",
        parts
            .into_iter()
            .map(|(name, n)| (name.into(), n.into()))
            .collect(),
    )
}
