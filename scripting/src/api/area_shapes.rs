//! Reads an area's shape from the fields that a script gives.

use glam::{DVec2, DVec3};
use whipcord_entities::ranges::{self, Range};
use whipcord_entities::text::quote;
use whipcord_motion::Transform;
use whipcord_scripting_values::read::{self, Reader, word_for};
use whipcord_scripting_values::{Result, ScriptError};

use super::params::{Orientation, Position, VECTOR3};
use super::table::{Call, Options, Param, Type};
use crate::world::{AreaShape, self_crossing};

const POINTS: ranges::Count = 3..=256;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Box,
    Sphere,
    Shape,
}

const KINDS: &[(&str, Kind)] = &[
    ("box", Kind::Box),
    ("sphere", Kind::Sphere),
    ("shape", Kind::Shape),
];

#[derive(Param)]
#[param(words = KINDS)]
pub(super) struct AreaType(Kind);

impl AreaType {
    pub(super) fn of(shape: &AreaShape) -> Self {
        Self(match shape {
            AreaShape::Box { .. } => Kind::Box,
            AreaShape::Sphere { .. } => Kind::Sphere,
            AreaShape::Prism { .. } => Kind::Shape,
        })
    }
}

/// What to change of an area's shape. The fields are those of `AreaOptions`.
#[derive(Options)]
pub(super) struct AreaShapeFields {
    #[name = "type"]
    pub(super) kind: Option<AreaType>,
    pub(super) position: Option<Position>,
    pub(super) rotation: Option<Orientation>,
    pub(super) min: Option<Corner>,
    pub(super) max: Option<Corner>,
    pub(super) radius: Option<SphereRadius>,
    pub(super) points: Option<Outline>,
    pub(super) height: Option<Height>,
}

impl AreaShapeFields {
    pub(super) fn frame(&self, old: Transform) -> Transform {
        Transform {
            position: self.position.as_ref().map_or(old.position, |new| new.0),
            rotation: self.rotation.as_ref().map_or(old.rotation, |new| new.0),
        }
    }

    /// The shape of the area with the id `key`. What is left out comes from its `old` one.
    pub(super) fn into_shape(
        self,
        call: &Call,
        key: &str,
        old: Option<&AreaShape>,
    ) -> Result<AreaShape> {
        let kind = self
            .kind
            .or(old.map(AreaType::of))
            .map_or(Kind::Box, |kind| kind.0);
        let area = format!("the area {}", quote(key));
        let is = format!("{area} is a {}", word_for(KINDS, kind));
        let given = [
            ("min", Kind::Box, self.min.is_some()),
            ("max", Kind::Box, self.max.is_some()),
            ("radius", Kind::Sphere, self.radius.is_some()),
            ("points", Kind::Shape, self.points.is_some()),
            ("height", Kind::Shape, self.height.is_some()),
        ];
        if let Some((name, ..)) = given
            .iter()
            .find(|(_, of, is_given)| *is_given && *of != kind)
        {
            return Err(ScriptError::type_error(format!(
                "{is}, so it has no {name}"
            )));
        }
        let needs = |name: &str| ScriptError::type_error(format!("{is}, so it needs {name}"));

        let (mut min, mut max) = (self.min.map(|min| min.0), self.max.map(|max| max.0));
        let (mut radius, mut height) = (self.radius.map(|r| r.0), self.height.map(|h| h.0));
        let mut points = self.points.map(|points| points.0);
        match old {
            Some(AreaShape::Box {
                min: low,
                max: high,
            }) => {
                (min, max) = (min.or(Some(*low)), max.or(Some(*high)));
            }
            Some(AreaShape::Sphere { radius: old }) => radius = radius.or(Some(*old)),
            Some(AreaShape::Prism {
                points: outline,
                height: old,
            }) => {
                points.get_or_insert_with(|| outline.clone());
                height = height.or(Some(*old));
            }
            None => {}
        }
        Ok(match kind {
            Kind::Box => {
                let (min, max) = min.zip(max).ok_or_else(|| needs("min and max"))?;
                if let Some(axis) = (0..3).find(|&axis| min[axis] > max[axis]) {
                    let axis = ["x", "y", "z"][axis];
                    let message = format!("{area} has a min.{axis} that is above its max.{axis}");
                    return Err(ScriptError::range_error(message));
                }
                AreaShape::Box { min, max }
            }
            Kind::Sphere => AreaShape::Sphere {
                radius: radius.ok_or_else(|| needs("a radius"))?,
            },
            Kind::Shape => AreaShape::Prism {
                points: polygon(points.ok_or_else(|| needs("points"))?, call.first_index())
                    .map_err(|cause| ScriptError::range_error(format!("{area} {cause}")))?,
                height: height.unwrap_or(0.0),
            },
        })
    }
}

/// Drops repeated points, such as a last one that closes the outline, and checks what is left.
fn polygon(given: Vec<DVec2>, first_index: usize) -> std::result::Result<Vec<DVec2>, String> {
    let next = given.iter().cycle().skip(1);
    let distinct = given.iter().zip(next).zip(first_index..);
    let (points, indices): (Vec<DVec2>, Vec<usize>) = distinct
        .filter(|((point, next), _)| point.distance(**next) > 1e-6)
        .map(|((point, _), index)| (*point, index))
        .unzip();
    if points.len() < *POINTS.start() {
        return Err("has fewer than 3 different points".into());
    }
    match self_crossing(&points) {
        Some((one, other)) => Err(format!(
            "crosses itself: the edge from points[{}] meets the edge from points[{}]",
            indices[one], indices[other]
        )),
        None => Ok(points),
    }
}

#[derive(Param)]
#[param(read = read::position, ty = VECTOR3)]
pub(super) struct Corner(DVec3);

#[derive(Param)]
#[param(number = Range::new(0.01, ranges::COORDINATE.max))]
pub(super) struct SphereRadius(f64);

#[derive(Param)]
#[param(number = Range::new(0.0, ranges::COORDINATE.max))]
pub(super) struct Height(f64);

#[derive(Param)]
#[param(read = outline, ty = Type::list(Type::Named("Vector2").or(VECTOR3), POINTS))]
pub(super) struct Outline(Vec<DVec2>);

/// A point's z is ignored, so that players' positions can be used as they are.
fn outline(reader: &Reader) -> Result<Vec<DVec2>> {
    reader.list(POINTS, "points", |point| {
        let fields = point.object(["x", "y", "z"])?;
        let part = |axis| fields.field(axis).number(ranges::COORDINATE);
        Ok(DVec2::new(part("x")?, part("y")?))
    })
}
