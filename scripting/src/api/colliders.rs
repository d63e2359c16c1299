//! A prop's collider and its colour.

use std::sync::Arc;

use glam::DVec3;
use whipcord_entities::text::quote;
use whipcord_entities::{Body, Cloth, Collider, Entity, PartName, Primitive, ranges};
use whipcord_scripting_values::read::{self, Reader, vector_value, word_for};
use whipcord_scripting_values::{Result, ScriptError, Value, suggestion};

use super::color::HexColor;
use super::params::VECTOR3;
use super::table::{Call, Nullable, Options, Output, Param, Type, api};
use crate::host::follows_its_file;

const SHAPES: &[(&str, Primitive)] = &[
    ("box", Primitive::Box),
    ("sphere", Primitive::Sphere),
    ("cylinder", Primitive::Cylinder),
    ("capsule", Primitive::Capsule),
    ("ramp", Primitive::Ramp),
];

pub(super) struct PropProperties;

#[api]
impl PropProperties {
    /// Its collider, if that is a simple shape. Assigning one makes any model solid, and `null`
    /// gives it back its model's own.
    #[getter]
    fn collider(call: &Call) -> Option<PropCollider> {
        match call.prop().entity().body.collider.as_deref()? {
            &Collider::Primitive(shape, size) => Some(PropCollider {
                shape: ShapeWord(shape),
                size: Size(size),
            }),
            _ => None,
        }
    }

    #[setter]
    fn assign_collider(call: &Call, collider: Nullable<PropCollider>) -> Result<bool> {
        if !call.prop().may_have_body {
            return Err(ScriptError::type_error(
                "an edition 1 resource made this prop, so it can't have a collider",
            ));
        }
        let collider = match collider.0 {
            Some(PropCollider { shape, size }) => {
                Some(Arc::new(Collider::Primitive(shape.0, size.0)))
            }
            None => {
                let entity = call.prop().entity().clone();
                model_collider(call, &entity)?
            }
        };
        Ok(call.change_entity(PartName::Body, |prop| prop.body.collider = collider))
    }

    /// The colour of a built-in shape, as `#rrggbb`. A `Color` or a number can be assigned too.
    #[getter]
    fn color(call: &Call) -> Option<String> {
        let color = call.prop().entity().look.color?;
        Some(format!("#{color:06x}"))
    }

    #[setter]
    fn assign_color(call: &Call, color: Nullable<HexColor>) -> bool {
        let color = color.0.and_then(|hex| hex.number());
        call.change_entity(PartName::Look, |prop| prop.look.color = color)
    }
}

/// A simple shape that stands on a prop's position.
#[derive(Options)]
pub(super) struct PropCollider {
    /// What fills the box.
    shape: ShapeWord,
    /// The box's size in metres, before the prop's scale.
    size: Size,
}

impl Output for PropCollider {
    fn ty() -> Type {
        Type::Named("PropCollider")
    }

    fn into_value(self) -> Value {
        Value::object([
            ("shape", word_for(SHAPES, self.shape.0).into()),
            ("size", vector_value(self.size.0)),
        ])
    }
}

#[derive(Param)]
#[param(words = SHAPES)]
struct ShapeWord(Primitive);

struct Size(DVec3);

impl Param<'_> for Size {
    fn ty() -> Type {
        VECTOR3
    }

    fn read(call: &Call, reader: &Reader) -> Result<Self> {
        let size = read::vector(reader, ranges::COLLIDER_SIZE);
        size.map(Self).map_err(|mut error| {
            error.message += &format!(", for prop {} ({})", call.id(), quote(call.prop().model()));
            error
        })
    }
}

/// Refuses a model that is neither built in, streamed nor in the catalog.
pub(super) fn check_model(call: &Call, model: &str) -> Result<()> {
    let built_in = Primitive::MODELS.iter().map(|&(name, _)| name);
    let built_in = built_in.chain([Cloth::SHEET]);
    if built_in
        .clone()
        .any(|name| name.eq_ignore_ascii_case(model))
    {
        return Ok(());
    }
    if model.starts_with("shape:") {
        let (quoted, hint) = (quote(model), suggestion(model, built_in));
        return Err(ScriptError::range_error(format!(
            "the model {quoted} is not one of the built-in shapes{hint}"
        )));
    }
    call.host.catalog.check_model(model)
}

/// The collider that a prop's model gives it.
pub(super) fn model_collider(call: &Call, prop: &Entity) -> Result<Option<Arc<Collider>>> {
    let model = prop.look.model.as_deref().unwrap_or_default();
    match Primitive::of_model(model) {
        Some(shape) => Ok(Some(Arc::new(Collider::Primitive(shape, DVec3::ONE)))),
        None => call.host.streamed_collider(prop),
    }
}

/// Changes the body of the prop that the call is made on, unless its model can't serve the new one.
pub(super) fn change_body(call: &Call, change: impl FnOnce(&mut Body)) -> Result<bool> {
    let prop = call
        .world()
        .props
        .get(call.id())
        .map(|prop| (prop.entity().clone(), prop.may_have_body));
    let Some((mut entity, may_have_body)) = prop else {
        return Ok(false);
    };
    change(&mut entity.body);
    if may_have_body && follows_its_file(&entity.body) {
        entity.body.collider = model_collider(call, &entity)?;
    }
    Ok(call.change_entity(PartName::Body, |prop| prop.body = entity.body))
}
