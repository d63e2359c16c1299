//! Props that are attached to other props.

use glam::DVec3;
use whipcord_entities::{Attachment, Entity, PropPhysics, ScriptedPlace, ranges};
use whipcord_scripting_values::read::{self, Reader};
use whipcord_scripting_values::{Result, ScriptError};

use super::colliders;
use super::props::{Prop, new_prop};
use super::table::{Call, OrFalse, Param, Type, api};

pub(super) struct PropCalls;

#[api]
impl PropCalls {
    /// Makes a prop that follows this one, and is destroyed with it. The new prop is not solid. Up
    /// to 8 props can be attached in a row.
    #[method]
    fn attach_prop(call: &Call, options: AttachedProp) -> Result<OrFalse<Prop>> {
        let mut world = call.world_mut();
        if world.props.get(call.id()).is_none() {
            return Ok(OrFalse(None));
        }
        if world.holders_from(call.id()).count() > ranges::ATTACH_DEPTH {
            return Err(ScriptError::range_error(format!(
                "this prop is the last of {} that are attached in a row, which is the most there can be",
                ranges::ATTACH_DEPTH
            )));
        }
        let prop = world.spawn_prop(call.run.id, options.0, false)?;
        Ok(OrFalse(Some(Prop(prop))))
    }
}

/// Reads a position in a holding prop's frame.
pub(super) fn offset(reader: &Reader) -> Result<DVec3> {
    read::vector(reader, ranges::OFFSET)
}

/// A new prop on the prop that the call is made on.
struct AttachedProp(Entity);

impl Param<'_> for AttachedProp {
    fn ty() -> Type {
        Type::Named("AttachedProp")
    }

    fn read(call: &Call, reader: &Reader) -> Result<Self> {
        let reader = reader.as_options();
        let fields = reader.object(["model", "position", "rotation", "scale", "lit"])?;
        let model = read::model(&fields.field("model"))?;
        colliders::check_model(call, model)?;
        let mut place = ScriptedPlace::new(
            fields.optional("position", offset)?.unwrap_or_default(),
            fields
                .optional("rotation", read::orientation)?
                .unwrap_or_default(),
        );
        place.attachment = Some(Attachment {
            holder: call.id(),
            joint: 0,
        });
        let scale = fields.optional("scale", read::scale)?.unwrap_or(DVec3::ONE);
        let mut prop = new_prop(model.to_owned(), place, scale, PropPhysics::None);
        prop.look.lit = fields.boolean("lit")?.unwrap_or(false);
        Ok(Self(prop))
    }
}
