//! World props.

use std::cell::Ref;
use std::collections::BTreeSet;

use glam::DVec3;
use whipcord_motion::{Glide, Leg, Transform};
use whipcord_protocol::read::{
    self, Carried, PROP_PHYSICS, Reader, quaternion_value, vector_value, word_for,
};
use whipcord_protocol::{
    Attachment, DEFAULT_DIMENSION, Id, PropPhysics, PropState, Result, ScriptError, Value, quote,
    suggestion,
};

use super::players::dimension;
use super::table::{handle_id, lookup_id};
use super::{Call, Group};
use crate::Audience;
use crate::world::Prop;

impl<'a> Call<'a> {
    fn prop(&self) -> Ref<'a, Prop> {
        Ref::map(self.world(), |world| world.props.last(self.id()))
    }

    fn change_prop(&self, change: impl FnOnce(&mut PropState)) -> Result<Value> {
        Ok(self
            .world_mut()
            .change_prop(self.id(), |prop| change(&mut prop.state))
            .into())
    }

    /// Puts it somewhere at once, which ends any glide.
    fn place_prop(&self, change: impl FnOnce(&mut PropState)) -> Result<Value> {
        self.change_prop(|prop| {
            prop.glide = None;
            change(prop);
        })
    }

    /// How this prop's positions are read: in the world, or near its joint.
    fn position_reader(&self) -> fn(&Reader) -> Result<DVec3> {
        if self.prop().state.attachment.is_some() {
            read::joint_offset
        } else {
            read::position
        }
    }

    fn prop_position(&self) -> Result<DVec3> {
        self.position_reader()(&self.arg(0))
    }

    /// Starts from where it is shown now, so that a glide can cut another short without a jump.
    fn glide(&self, legs: Vec<Leg>, smooth: bool) -> Result<Value> {
        let start = self.host.now();
        self.change_prop(|prop| {
            let Transform { position, rotation } = prop.shown(start);
            (prop.position, prop.rotation) = legs
                .last()
                .map_or((position, rotation), |end| (end.position, end.rotation));
            prop.glide = Some(Glide {
                start,
                position,
                rotation: rotation.normalize(),
                smooth,
                legs,
            });
        })
    }

    fn change_audience(
        &self,
        change: impl FnOnce(&mut Audience, Option<BTreeSet<Id>>),
    ) -> Result<Value> {
        let players = self
            .or_clear(0, super::players::player_ids)?
            .map(BTreeSet::from_iter);
        Ok(self
            .world_mut()
            .change_prop(self.id(), |prop| change(&mut prop.audience, players))
            .into())
    }
}

pub(super) fn prop() -> Group {
    Group::class("kcds.world.Prop", "A model in the world. One that is destroyed still reads its last values; its methods do nothing and return `false`.")
        .function(
            "spawn(model: string, position: Vector3, orientation?: Orientation, scale?: number | Vector3, physics?: PropPhysics, dimension?: number): Prop",
            "Puts a model in the world, in the dimension that players start in unless one is given.",
            spawn,
        )
        .function("all(): Prop[]", "Every prop, by rising id.", |call| {
            let props = &call.world().props;
            Ok(Value::list(props.ids_where(|prop| prop.listed).into_iter().map(|id| props.value(id))))
        })
        .function("getById(id: number): Prop | null", "The prop with this id.", |call| {
            let (id, props) = (lookup_id(&call.arg(0))?, &call.world().props);
            Ok(props.get(id).filter(|prop| prop.listed).map(|_| props.value(id)).into())
        })
        .function("destroyAll(dimension?: number): number", "Destroys every resource's props, or those in one dimension, and counts them.", |call| {
            let (only, mut world) = (call.optional(0, dimension)?, call.world_mut());
            let doomed = world.props.ids_where(|prop| prop.listed && only.is_none_or(|only| only == world.dimension_of(prop)));
            Ok(doomed.into_iter().filter(|&id| world.destroy_prop(id)).count().into())
        })
        .getter("id: number", "A whole number that is never used again.", |call| Ok(call.id().into()))
        .getter("model: string", "As it was given.", |call| Ok(call.prop().state.model.as_str().into()))
        .getter("dimension: number", "For an attached prop, its holder's.", |call| Ok(call.world().dimension_of(&call.prop()).into()))
        .property("position: Vector3", "A copy. For an attached prop it is measured from the joint.", |call| Ok(vector_value(call.prop().state.position)), |call| {
            let position = call.prop_position()?;
            call.place_prop(|prop| prop.position = position)
        })
        .property("rotation: Quaternion", "A copy. Angles in degrees can be assigned too.", |call| Ok(quaternion_value(call.prop().state.rotation)), |call| {
            let rotation = read::orientation(&call.arg(0))?;
            call.place_prop(|prop| prop.rotation = rotation)
        })
        .taking("rotation: Orientation")
        .property("scale: Vector3", "A copy. One number can be assigned too.", |call| Ok(vector_value(call.prop().state.scale)), |call| {
            let scale = read::scale(&call.arg(0))?;
            call.change_prop(|prop| prop.scale = scale)
        })
        .taking("scale: number | Vector3")
        .property("physics: PropPhysics", "Carried to clients, for the game to apply.", |call| Ok(word_for(PROP_PHYSICS, call.prop().state.physics).into()), |call| {
            let physics = call.arg(0).word(PROP_PHYSICS)?;
            call.change_prop(|prop| prop.physics = physics)
        })
        .property("visible: boolean", "An invisible prop is on no client.", |call| Ok(call.prop().state.visible.into()), |call| {
            let visible = call.arg(0).boolean()?;
            call.change_prop(|prop| prop.visible = visible)
        })
        .getter("attachedTo: Player | null", "The player that it follows.", |call| Ok(call.prop().holder.clone()))
        .getter("joint: string | null", "The joint that it follows.", |call| {
            let name = |attachment: Attachment| call.world().poser.skeleton().joints()[usize::from(attachment.joint)].name.clone();
            Ok(call.prop().state.attachment.map(name).into())
        })
        .method("setPose(position: Vector3, orientation?: Orientation, scale?: number | Vector3): boolean", "Sets all three at once. What is left out stays.", |call| {
            let (position, rotation, scale) = (call.prop_position()?, call.optional(1, read::orientation)?, call.optional(2, read::scale)?);
            call.place_prop(|prop| (prop.position, prop.rotation, prop.scale) = (position, rotation.unwrap_or(prop.rotation), scale.unwrap_or(prop.scale)))
        })
        .method("glideTo(position: Vector3, rotation?: Orientation, options?: GlideOptions): boolean", "Moves it there smoothly on clients, in one message. On the server it is there at once.", |call| {
            let (position, rotation) = (call.prop_position()?, call.optional(1, read::orientation)?.unwrap_or(call.prop().state.rotation));
            read::glide_options(&call.arg(2), position, rotation).and_then(|(leg, smooth)| call.glide(vec![leg], smooth))
        })
        .method("followPath(points: PathPoint[], options?: { ease?: 'smooth' | 'linear' }): boolean", "The same, by way of 1 to 32 points.", |call| {
            let legs = read::path_legs(&call.arg(0), call.prop().state.rotation, call.position_reader())?;
            call.glide(legs, read::path_is_smooth(&call.arg(1))?)
        })
        .method("showOnlyTo(players: Player[] | null): boolean", "Keeps it from everyone else's client. `null` shows it to all again.", |call| {
            call.change_audience(|audience, players| audience.only = players)
        })
        .method("hideFrom(players: Player[] | null): boolean", "Keeps it from these players' clients, whatever `showOnlyTo` says. Each call replaces the list.", |call| {
            call.change_audience(|audience, players| audience.except = players.unwrap_or_default())
        })
        .method("destroy(): boolean", "Takes it out of the world.", |call| Ok(call.world_mut().destroy_prop(call.id()).into()))
        .method("toString(): string", "Its id and model.", |call| Ok(super::printed(call.host, call.this).into()))
}

pub(super) fn player_calls(player: Group) -> Group {
    player
        .method(
            "attachProp(options: CarriedProp): Prop | false",
            "Makes a prop that follows a joint, until it is destroyed or they leave.",
            |call| {
                let (state, mut world) = (
                    attached(call, read::carried(&call.arg(0))?)?,
                    call.world_mut(),
                );
                if world.players.get(call.id()).is_some() {
                    world.spawn_prop(call.run.id, state)
                } else {
                    Ok(false.into())
                }
            },
        )
        .method(
            "detachProp(prop: Prop | number): boolean",
            "Destroys a prop that is attached to them, and says whether it was.",
            |call| {
                let prop = call.arg(0);
                let (id, mut world) = (
                    if let Value::Number(_) = prop.value() {
                        lookup_id(&prop)?
                    } else {
                        handle_id(&prop, "Prop")?
                    },
                    call.world_mut(),
                );
                let attachment = world
                    .props
                    .get(id)
                    .filter(|prop| prop.listed)
                    .and_then(|prop| prop.state.attachment);
                Ok(
                    (attachment.is_some_and(|attachment| attachment.holder == call.id())
                        && world.destroy_prop(id))
                    .into(),
                )
            },
        )
}

fn spawn(call: &Call) -> Result<Value> {
    let state = PropState {
        model: read::model(&call.arg(0))?.to_owned(),
        position: read::position(&call.arg(1))?,
        rotation: call.optional(2, read::orientation)?.unwrap_or_default(),
        scale: call.optional(3, read::scale)?.unwrap_or(DVec3::ONE),
        physics: call
            .optional(4, |physics: &Reader| physics.word(PROP_PHYSICS))?
            .unwrap_or_default(),
        visible: true,
        dimension: call.optional(5, dimension)?.unwrap_or(DEFAULT_DIMENSION),
        attachment: None,
        glide: None,
    };
    call.host.catalog.check_model(&state.model)?;
    call.world_mut().spawn_prop(call.run.id, state)
}

/// A prop on the player that the call is made on.
pub(super) fn attached(
    call: &Call,
    Carried {
        model,
        hand,
        joint,
        position,
        rotation,
        scale,
    }: Carried,
) -> Result<PropState> {
    call.host.catalog.check_model(&model)?;
    let world = call.world();
    let skeleton = world.poser.skeleton();
    let joint = joint.map_or(Ok(skeleton.slot(hand)), |name| {
        skeleton.find(&name).ok_or_else(|| {
            let hint = suggestion(
                &name,
                skeleton.joints().iter().map(|joint| joint.name.as_str()),
            );
            ScriptError::range_error(format!(
                "joint must be one of the skeleton's, got {}{hint}",
                quote(&name)
            ))
        })
    })?;
    let attachment = Some(Attachment {
        holder: call.id(),
        joint: joint as u16,
    });
    Ok(PropState {
        model,
        position,
        rotation,
        scale,
        physics: PropPhysics::None,
        visible: true,
        dimension: DEFAULT_DIMENSION,
        attachment,
        glide: None,
    })
}
