//! World props.

use std::cell::Ref;

use glam::{DQuat, DVec3};
use whipcord_entities::text::quote;
use whipcord_entities::{
    Attachment, DEFAULT_DIMENSION, Entity, Id, PartName, Place, Primitive, PropPhysics,
    ScriptedPlace,
};
use whipcord_resources::Difference;
use whipcord_scripting_values::read::{self, Carried, CarriedStyle, PROP_PHYSICS, Reader};
use whipcord_scripting_values::{Result, Value};

use super::looks::DangleOptions;
use super::params::{
    AnyEntity, AnyId, Dimension, Orientation, PROP, Position, VECTOR3, handle_or_id,
};
use super::printing::printed;
use super::table::{Call, List, OrFalse, Output, Param, Type, api};
use super::{colliders, joints, props_on_props};
use crate::world;

#[derive(Output)]
pub(super) struct Prop(pub(super) Value);

/// A model in the world. One that is destroyed still reads its last values; its methods do nothing
/// and return `false`.
#[api(class = "kcds.world.Prop")]
impl Prop {
    /// Puts a model in the world. Unless a dimension is given, it is in the one that players start
    /// in.
    fn spawn(
        call: &Call,
        model: Model,
        position: Position,
        orientation: Option<Orientation>,
        scale: Option<Scale>,
        physics: Option<Physics>,
        dimension: Option<Dimension>,
    ) -> Result<Prop> {
        colliders::check_model(call, model.0)?;
        let mut place = ScriptedPlace::new(
            position.0,
            orientation.map_or(DQuat::IDENTITY, |rotation| rotation.0),
        );
        place.dimension = dimension.map_or(DEFAULT_DIMENSION, |dimension| dimension.0);
        let scale = scale.map_or(DVec3::ONE, |scale| scale.0);
        let mut entity = new_prop(
            model.0.to_owned(),
            place,
            scale,
            physics.map(|physics| physics.0).unwrap_or_default(),
        );
        let may_have_body = call.has(Difference::PropsHaveBodies);
        if may_have_body {
            entity.body.collider = colliders::model_collider(call, &entity)?;
        } else if Primitive::of_model(model.0).is_some() && entity.body.physics != PropPhysics::None
        {
            call.advise("a body", || {
                let hint = Difference::PropsHaveBodies.upgrade_hint();
                format!("{} is only drawn. {hint}", quote(model.0))
            });
        }
        let mut world = call.world_mut();
        world
            .spawn_prop(call.run.id, entity, may_have_body)
            .map(Prop)
    }

    /// Every prop, by rising id.
    fn all(call: &Call) -> List<Prop> {
        let props = &call.world().props;
        let ids = props.ids_where(|prop| prop.listed);
        ids.into_iter().map(|id| Prop(props.value(id))).collect()
    }

    /// The prop with this id.
    fn get_by_id(call: &Call, id: AnyId) -> Option<Prop> {
        let props = &call.world().props;
        let prop = props.get(id.0).filter(|prop| prop.listed);
        prop.map(|_| Prop(props.value(id.0)))
    }

    /// Destroys every resource's props, or those in one dimension, and returns how many there were.
    fn destroy_all(call: &Call, dimension: Option<Dimension>) -> usize {
        let (only, mut world) = (dimension.map(|only| only.0), call.world_mut());
        let ids = world.props.ids_where(|prop| {
            prop.listed && only.is_none_or(|only| only == world.dimension_of(prop))
        });
        // Some go with their holder, before their own turn.
        ids.iter().for_each(|&id| _ = world.destroy(id));
        ids.len()
    }

    /// A whole number that is never used again.
    #[getter]
    fn id(call: &Call) -> Id {
        call.id()
    }

    /// Its model, spelt as it was given.
    #[getter]
    fn model(call: &Call) -> String {
        call.prop().model().to_owned()
    }

    /// The dimension that it is in. An attached prop is in its holder's.
    #[getter]
    fn dimension(call: &Call) -> u32 {
        call.world().dimension_of(&call.prop())
    }

    /// A copy of its position. For an attached prop, it is measured from the joint or the prop that
    /// it follows.
    #[getter]
    fn position(call: &Call) -> DVec3 {
        call.prop().place().position
    }

    #[setter]
    fn assign_position(call: &Call, position: PropPosition) -> bool {
        call.place_prop(|place| place.position = position.0)
    }

    /// A copy of its rotation. Angles in degrees can be assigned too.
    #[getter]
    fn rotation(call: &Call) -> DQuat {
        call.prop().place().rotation
    }

    #[setter]
    fn assign_rotation(call: &Call, rotation: Orientation) -> bool {
        call.place_prop(|place| place.rotation = rotation.0)
    }

    /// A copy of its scale. One number can be assigned too, for all three axes.
    #[getter]
    fn scale(call: &Call) -> DVec3 {
        call.prop().entity().look.scale
    }

    #[setter]
    fn assign_scale(call: &Call, scale: Scale) -> bool {
        call.change_entity(PartName::Look, |prop| prop.look.scale = scale.0)
    }

    /// Whether it is solid, simulated or only drawn. In edition 1 this is only passed on to clients.
    #[getter]
    fn physics(call: &Call) -> Physics {
        Physics(call.prop().entity().body.physics)
    }

    #[setter]
    fn assign_physics(call: &Call, physics: Physics) -> Result<bool> {
        if physics.0 == PropPhysics::Rigid && call.prop().may_have_body {
            call.world_mut().check_room_for_rigid(Some(call.id()))?;
        }
        colliders::change_body(call, |body| body.physics = physics.0)
    }

    /// Whether it is visible. An invisible prop is not sent to any client, and is not solid.
    #[getter]
    fn visible(call: &Call) -> bool {
        call.prop().entity().look.visible
    }

    #[setter]
    fn assign_visible(call: &Call, visible: bool) -> bool {
        call.change_entity(PartName::Look, |prop| prop.look.visible = visible)
    }

    /// The character or the prop that it follows.
    #[getter]
    fn attached_to(call: &Call) -> Option<AnyEntity> {
        match call.prop().holder.clone() {
            Value::Null => None,
            holder => Some(AnyEntity(holder)),
        }
    }

    /// The joint that it follows, if it is on a character.
    #[getter]
    fn joint(call: &Call) -> Option<String> {
        let (attachment, world) = (call.prop().place().attachment?, call.world());
        world.characters.find_last(attachment.holder)?;
        Some(
            world
                .joint_name(attachment.holder, attachment.joint)
                .to_owned(),
        )
    }

    /// Sets its position, rotation and scale at once. What is left out stays as it is.
    #[method]
    fn set_pose(
        call: &Call,
        position: PropPosition,
        orientation: Option<Orientation>,
        scale: Option<Scale>,
    ) -> bool {
        if let Some(scale) = scale {
            Self::assign_scale(call, scale);
        }
        call.place_prop(|place| {
            place.position = position.0;
            place.rotation = orientation.map_or(place.rotation, |rotation| rotation.0);
        })
    }

    /// Takes it out of the world.
    #[method]
    fn destroy(call: &Call) -> bool {
        call.world_mut().destroy(call.id())
    }

    /// Its id and model.
    #[method]
    fn to_string(call: &Call) -> String {
        printed(call.host, call.this)
    }
}

pub(super) struct PlayerCalls;

#[api]
impl PlayerCalls {
    /// Makes a prop that follows a joint, until it is destroyed or they leave.
    #[method]
    fn attach_prop(call: &Call, options: CarriedProp) -> Result<OrFalse<Prop>> {
        if options.0.0.joint.is_none() && !call.world().is_humanoid(call.id()) {
            return Ok(OrFalse(None));
        }
        let (mut entity, mut world) = (attached(call, options.0)?, call.world_mut());
        if let Some(dangle) = options.1 {
            entity.appearance_mut().dangle = Some(dangle.into());
        }
        if world.characters.get(call.id()).is_none() {
            return Ok(OrFalse(None));
        }
        Ok(OrFalse(Some(Prop(world.spawn_prop(
            call.run.id,
            entity,
            false,
        )?))))
    }

    /// Destroys a prop that is attached to them, and says whether it was attached.
    #[method]
    fn detach_prop(call: &Call, prop: PropOrId) -> bool {
        let (id, mut world) = (prop.0, call.world_mut());
        let attachment = world
            .props
            .get(id)
            .filter(|prop| prop.listed)
            .and_then(|prop| prop.place().attachment);
        attachment.is_some_and(|attachment| attachment.holder == call.id()) && world.destroy(id)
    }
}

#[derive(Param)]
#[param(read = read::model, ty = Type::String)]
struct Model<'a>(&'a str);

#[derive(Param)]
#[param(read = read::scale, ty = Type::Number.or(VECTOR3))]
struct Scale(DVec3);

#[derive(Param)]
#[param(words = PROP_PHYSICS, ty = Type::Named("PropPhysics"))]
struct Physics(PropPhysics);

struct CarriedProp((Carried, CarriedStyle), Option<DangleOptions>);

impl Param<'_> for CarriedProp {
    fn ty() -> Type {
        Type::Named("CarriedProp")
    }

    fn read(call: &Call, reader: &Reader) -> Result<Self> {
        joints::with_plain_names(call, reader, |reader| {
            let (carried, reader) = (
                (read::carried(reader)?, read::carried_style(reader)?),
                reader.as_options(),
            );
            Ok(Self(
                carried,
                reader
                    .any_object()?
                    .optional("dangle", |field| Param::read(call, field))?,
            ))
        })
    }
}

#[derive(Param)]
#[param(read = prop_or_id, ty = PROP.or(Type::Number))]
struct PropOrId(Id);

fn prop_or_id(reader: &Reader) -> Result<Id> {
    handle_or_id(reader, "Prop")
}

/// A place in the world or, for an attached prop, near its joint.
pub(super) struct PropPosition(pub(super) DVec3);

impl Param<'_> for PropPosition {
    fn ty() -> Type {
        VECTOR3
    }

    fn read(call: &Call, reader: &Reader) -> Result<Self> {
        call.position_reader()(reader).map(Self)
    }
}

impl<'a> Call<'a> {
    /// The prop that the call is made on, which may have been destroyed.
    pub(super) fn prop(&self) -> Ref<'a, world::Prop> {
        Ref::map(self.world(), |world| world.props.last(self.id()))
    }

    /// Changes one part of the entity that the call is made on, and returns whether it is in the world.
    pub(super) fn change_entity(&self, part: PartName, change: impl FnOnce(&mut Entity)) -> bool {
        let mut world = self.world_mut();
        world
            .change(self.id(), part)
            .map(|record| change(&mut record.entity))
            .is_some()
    }

    pub(super) fn change_place(&self, change: impl FnOnce(&mut ScriptedPlace)) -> bool {
        self.change_entity(PartName::Place, |entity| {
            if let Some(place) = entity.place.scripted_mut() {
                change(place);
            }
        })
    }

    /// Puts the prop somewhere at once, which ends any glide.
    fn place_prop(&self, change: impl FnOnce(&mut ScriptedPlace)) -> bool {
        self.change_place(|place| {
            (place.glide, place.spin) = (None, DVec3::ZERO);
            change(place);
        })
    }

    /// How this prop's positions are read: in the world, or near what it follows.
    pub(super) fn position_reader(&self) -> fn(&Reader) -> Result<DVec3> {
        match self.prop().entity().place.holder() {
            Some(id) if self.world().props.find_last(id).is_some() => props_on_props::offset,
            Some(_) => read::joint_offset,
            None => read::position,
        }
    }
}

pub(super) fn new_prop(
    model: String,
    place: ScriptedPlace,
    scale: DVec3,
    physics: PropPhysics,
) -> Entity {
    let mut entity = Entity::default();
    entity.place = Place::Scripted(place);
    entity.body.physics = physics;
    entity.look.model = Some(model);
    entity.look.scale = scale;
    entity
}

/// A new prop on the player that the call is made on.
pub(super) fn attached(call: &Call, (carried, style): (Carried, CarriedStyle)) -> Result<Entity> {
    colliders::check_model(call, &carried.model)?;
    let joint = match &carried.joint {
        None => call.world().poser.skeleton().slot(carried.hand) as u16,
        Some(name) => joints::require(call, call.id(), "joint", name)?,
    };
    let mut place = ScriptedPlace::new(carried.position, carried.rotation);
    place.attachment = Some(Attachment {
        holder: call.id(),
        joint,
    });
    place.on_bone = style.on_bone;
    let mut prop = new_prop(carried.model, place, carried.scale, PropPhysics::None);
    prop.look.lit = style.lit;
    Ok(prop)
}
