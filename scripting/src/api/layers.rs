//! Layers, IK, and reading a body on the server.

use glam::DVec2;
use whipcord_motion::{Body, LashSource, Target, Transform};
use whipcord_protocol::read::{self, EASINGS, HANDS, Reader, quaternion_value, vector_value};
use whipcord_protocol::{Result, Value, ranges};

use super::table::handle_id;
use super::{Call, Group};
use crate::handle::Handle;
use crate::world::Aim;

pub(super) fn layer() -> Group {
    Group::unnamed_class(
        "Layer",
        "One animation among several on a player. Once it is stopped, its methods do nothing and return `false`.",
    )
    .getter("name: string", "What it plays.", |call| Ok(call.world().layers.last(call.id()).name.as_str().into()))
    .getter("time: number", "Seconds within its loop.", |call| Ok(call.world().layer_progress(call.id()).0.into()))
    .getter("weight: number", "Its weight now, 0 to 100.", |call| Ok(call.world().layer_progress(call.id()).1.into()))
    .method(
        "fadeTo(weight: number, ms: number, easing?: Easing): boolean",
        "Moves its weight over up to an hour. The easing is `'linear'` unless given.",
        |call| {
            let (weight, ms) = (call.arg(0).number(ranges::WEIGHT)?, call.arg(1).number(ranges::FADE_MS)?);
            let easing = call.optional(2, |easing| easing.word(EASINGS))?.unwrap_or_default();
            Ok(call.world_mut().fade_layer(call.id(), weight, ms / 1000.0, easing).into())
        },
    )
    .method("play(time?: number): boolean", "Goes on after a pause, from `time` if it is given.", |call| {
        let time = call.optional(0, |time| time.number(ranges::START_TIME))?;
        Ok(call.world_mut().pace_layer(call.id(), Some(false), None, time).into())
    })
    .method("pause(): boolean", "Holds it where it is.", |call| {
        Ok(call.world_mut().pace_layer(call.id(), Some(true), None, None).into())
    })
    .method("setSpeed(speed: number): boolean", "Changes its speed, −10 to 10.", |call| {
        let speed = call.arg(0).number(ranges::LAYER_SPEED)?;
        Ok(call.world_mut().pace_layer(call.id(), None, Some(speed), None).into())
    })
    .method("setBlend(x: number, y?: number): boolean", "Moves within its blend space.", |call| {
        let part = |part: &Reader| part.number(ranges::BLEND_COORDINATE);
        let at = DVec2::new(part(&call.arg(0))?, call.optional(1, part)?.unwrap_or(0.0));
        Ok(call.world_mut().blend_layer(call.id(), at).into())
    })
    .method(
        "stop(fade?: number): boolean",
        "Fades it out over 0 to 10 seconds, or over its own `fade`, and removes it.",
        |call| {
            let fade = call
                .optional(0, |fade| fade.number(ranges::FADE_SECONDS))?
                .unwrap_or(call.world().layers.last(call.id()).fade);
            Ok(call.world_mut().stop_layer(call.id(), fade).into())
        },
    )
}

pub(super) fn player_calls(player: Group) -> Group {
    player
        .method(
            "playLayer(name: string, options?: LayerOptions): Layer | false",
            "Plays an animation or a blend space as one of up to 16 layers. `false` where `playAnimation` would be.",
            play_layer,
        )
        .getter("layers: Layer[]", "Their layers, oldest first.", |call| {
            let world = call.world();
            Ok(Value::list(world.layers_of(call.id()).into_iter().map(|id| world.layers.value(id))))
        })
        .method(
            "lookAt(target: Vector3 | Player | Prop | null): boolean",
            "Turns their head toward the target.",
            |call| aim(call, Aim::Look, 0),
        )
        .method(
            "aimAt(target: Vector3 | Player | Prop | null): boolean",
            "Turns their chest toward the target, and points the holding arm at it.",
            |call| aim(call, Aim::Point, 0),
        )
        .method(
            "reach(hand: Hand | 'right' | 'left', target: Vector3 | Player | Prop | null): boolean",
            "Puts a hand on the target, or as near as the arm reaches.",
            |call| {
                let hand = call.arg(0).word(HANDS).or_else(|error| call.arg(0).word(read::SIDES).map_err(|_| error))?;
                aim(call, Aim::reach(hand), 1)
            },
        )
        .method("jointPosition(joint: string): Vector3 | null", "Where a joint is in the world now.", |call| {
            Ok(joint(call)?.map(|joint| vector_value(joint.position)).into())
        })
        .method("jointRotation(joint: string): Quaternion | null", "How a joint is turned in the world now.", |call| {
            Ok(joint(call)?.map(|joint| quaternion_value(joint.rotation)).into())
        })
        .method(
            "lashPoints(): Vector3[] | null",
            "Their lash from the handle's tip, or `null` if physics moves it.",
            |call| {
                let body = posed(call);
                let is_known = body.holding.is_some_and(|holding| holding.source != LashSource::Physics);
                Ok(is_known.then(|| Value::list(body.lash.into_iter().map(vector_value))).into())
            },
        )
}

fn play_layer(call: &Call) -> Result<Value> {
    let name = call.arg(0).plain_name()?;
    let options = read::layer_options(&call.arg(1), |leader| match handle_id(leader, "Layer")? {
        id if call.world().layers.last(id).player == call.id() => Ok(id),
        _ => Err(leader.out_of_range("a layer of the same player")),
    })?;
    let Some(definition) = super::animations::resolve(call, name) else {
        return Ok(false.into());
    };
    let mut world = call.world_mut();
    let layer = world.play_layer(call.id(), call.run.id, definition, options)?;
    Ok(layer.map_or(false.into(), |id| world.layers.value(id)))
}

fn aim(call: &Call, aim: Aim, index: usize) -> Result<Value> {
    let target = call.or_clear(index, |target| match target.value().host::<Handle>() {
        Some(handle) if handle.class == "Player" => Ok(Target::Player(handle.id)),
        Some(handle) if handle.class == "Prop" => Ok(Target::Prop(handle.id)),
        _ if target.value().fields().is_some() => read::position(target).map(Target::Point),
        _ => Err(target.wrong_type("a Vector3, a player, a prop or null")),
    })?;
    Ok(call
        .world_mut()
        .set_aim(call.id(), call.run.id, aim, target)
        .into())
}

fn posed(call: &Call) -> Body {
    let (mut body, now) = (Body::default(), call.host.now());
    call.world_mut().pose(call.id(), now, &mut body);
    body
}

fn joint(call: &Call) -> Result<Option<Transform>> {
    let index = call
        .world()
        .poser
        .skeleton()
        .find(call.arg(0).plain_name()?);
    Ok(index.map(|index| posed(call).joints[index]))
}
