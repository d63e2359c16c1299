//! Layers, IK, and reading a body on the server.

use glam::{DQuat, DVec2, DVec3};
use whipcord_entities::{Id, ranges};
use whipcord_motion::{self as motion, Hand, LashSource, Target, Transform};
use whipcord_retarget::playable_name;
use whipcord_scripting_values::read::{self, EASINGS, HANDS, Reader, SIDES};
use whipcord_scripting_values::{Result, Value};

use super::animations::AnimationName;
use super::joints;
use super::params::{JointName, PLAYER, PROP, VECTOR3, handle_id};
use super::playing::{prepare, resolve};
use super::table::{Call, List, Nullable, OrFalse, Output, Param, Type, api};
use crate::handle::Handle;
use crate::world::Aim;
use crate::world::Posed;

#[derive(Output)]
pub(super) struct Layer(Value);

/// One animation among several on a character or a prop. Once it is stopped, its methods do nothing and return
/// `false`.
#[api(unnamed_class = "Layer")]
impl Layer {
    /// The name of the animation that it plays.
    #[getter]
    fn name(call: &Call) -> String {
        call.world().layers.last(call.id()).name.clone()
    }

    /// The time within its loop, in seconds.
    #[getter]
    fn time(call: &Call) -> f64 {
        call.world().layer_progress(call.id()).0
    }

    /// Its weight now, from 0 to 100.
    #[getter]
    fn weight(call: &Call) -> f64 {
        call.world().layer_progress(call.id()).1
    }

    /// Changes its weight over `ms`, which can be up to an hour. The easing is `'linear'` unless
    /// given.
    #[method]
    fn fade_to(call: &Call, weight: Weight, ms: FadeMs, easing: Option<Easing>) -> bool {
        let easing = easing.map(|easing| easing.0).unwrap_or_default();
        call.world_mut()
            .fade_layer(call.id(), weight.0, ms.0 / 1000.0, easing)
    }

    /// Resumes it after a pause, from `time` if that is given.
    #[method]
    fn play(call: &Call, time: Option<StartTime>) -> bool {
        let time = time.map(|time| time.0);
        call.world_mut()
            .pace_layer(call.id(), Some(false), None, time)
    }

    /// Pauses it where it is.
    #[method]
    fn pause(call: &Call) -> bool {
        call.world_mut()
            .pace_layer(call.id(), Some(true), None, None)
    }

    /// Sets its speed, from −10 to 10.
    #[method]
    fn set_speed(call: &Call, speed: Speed) -> bool {
        call.world_mut()
            .pace_layer(call.id(), None, Some(speed.0), None)
    }

    /// Sets its position in its blend space.
    #[method]
    fn set_blend(call: &Call, x: Coordinate, y: Option<Coordinate>) -> bool {
        let at = DVec2::new(x.0, y.map_or(0.0, |y| y.0));
        call.world_mut().blend_layer(call.id(), at)
    }

    /// Fades it out over 0 to 10 seconds, or over its own `fade`, and removes it.
    #[method]
    fn stop(call: &Call, fade: Option<FadeSeconds>) -> bool {
        let fade = fade.map_or(call.world().layers.last(call.id()).fade, |fade| fade.0);
        call.world_mut().stop_layer(call.id(), fade)
    }
}

/// What characters and props have alike.
pub(super) struct PlayingCalls;

#[api]
impl PlayingCalls {
    /// Plays an animation or a blend space as one of up to 16 layers. It returns `false` whenever
    /// `playAnimation` would.
    #[method]
    fn play_layer(
        call: &Call,
        name: AnimationName,
        options: LayerOptions,
    ) -> Result<OrFalse<Layer>> {
        if !prepare(call) {
            return Ok(OrFalse(None));
        }
        for joint in options.0.joints.iter().flatten() {
            joints::find(call, joint);
        }
        let Some(crate::host::Resolved { definition, .. }) = resolve(call, name.0)? else {
            return Ok(OrFalse(None));
        };
        let mut world = call.world_mut();
        let layer = world.play_layer(
            call.id(),
            call.run.id,
            playable_name(name.0),
            definition,
            options.0,
        )?;
        Ok(OrFalse(layer.map(|id| Layer(world.layers.value(id)))))
    }

    /// The layers, oldest first.
    #[getter]
    fn layers(call: &Call) -> List<Layer> {
        let world = call.world();
        let ids = world.layers_of(call.id()).into_iter();
        ids.map(|id| Layer(world.layers.value(id))).collect()
    }

    /// Where a joint is in the world now.
    #[method]
    fn joint_position(call: &Call, joint: JointName) -> Option<DVec3> {
        find_joint(call, &joint.0).map(|joint| joint.position)
    }

    /// How a joint is turned in the world now.
    #[method]
    fn joint_rotation(call: &Call, joint: JointName) -> Option<DQuat> {
        find_joint(call, &joint.0).map(|joint| joint.rotation)
    }
}

pub(super) struct PlayerCalls;

#[api]
impl PlayerCalls {
    /// Turns their head toward the target.
    #[method]
    fn look_at(call: &Call, target: Nullable<AimTarget>) -> bool {
        aim(call, Aim::Look, target)
    }

    /// Turns their chest toward the target, and points the holding arm at it.
    #[method]
    fn aim_at(call: &Call, target: Nullable<AimTarget>) -> bool {
        aim(call, Aim::Point, target)
    }

    /// Puts a hand on the target, or as near as the arm reaches.
    #[method]
    fn reach(call: &Call, hand: HandOrSide, target: Nullable<AimTarget>) -> bool {
        aim(call, Aim::reach(hand.0), target)
    }

    /// The points of their lash, starting at the handle's tip, or `null` if physics moves it.
    #[method]
    fn lash_points(call: &Call) -> Option<List<DVec3>> {
        let body = posed(call).body;
        let is_known = body
            .holding
            .is_some_and(|holding| holding.source != LashSource::Physics);
        is_known.then(|| body.lash.into_iter().collect())
    }
}

#[derive(Param)]
#[param(number = ranges::WEIGHT)]
struct Weight(f64);

#[derive(Param)]
#[param(number = ranges::FADE_MS)]
struct FadeMs(f64);

#[derive(Param)]
#[param(number = ranges::FADE_SECONDS)]
struct FadeSeconds(f64);

#[derive(Param)]
#[param(number = ranges::START_TIME)]
struct StartTime(f64);

#[derive(Param)]
#[param(number = ranges::LAYER_SPEED)]
struct Speed(f64);

#[derive(Param)]
#[param(number = ranges::BLEND_COORDINATE)]
struct Coordinate(f64);

#[derive(Param)]
#[param(words = EASINGS, ty = Type::Named("Easing"))]
struct Easing(motion::Easing);

#[derive(Param)]
#[param(read = hand_or_side, ty = Type::Named("Hand").or(Type::words(SIDES)))]
struct HandOrSide(Hand);

fn hand_or_side(reader: &Reader) -> Result<Hand> {
    reader
        .word(HANDS)
        .or_else(|error| reader.word(SIDES).map_err(|_| error))
}

#[derive(Param)]
#[param(read = target, ty = VECTOR3.or(PLAYER).or(super::params::NPC).or(PROP))]
struct AimTarget(Target);

fn target(reader: &Reader) -> Result<Target> {
    match reader.value().host::<Handle>() {
        Some(handle) if super::params::CHARACTERS.contains(&handle.class) => {
            Ok(Target::Player(handle.id))
        }
        Some(handle) if handle.class == "Prop" => Ok(Target::Prop(handle.id)),
        _ if reader.value().fields().is_some() => read::position(reader).map(Target::Point),
        _ => Err(reader.wrong_type("a Vector3, a player, a prop or null")),
    }
}

struct LayerOptions(read::LayerOptions<Id>);

impl Param<'_> for LayerOptions {
    const IS_OPTIONAL: bool = true;

    fn ty() -> Type {
        Type::Named("LayerOptions")
    }

    fn read(call: &Call, reader: &Reader) -> Result<Self> {
        let sync_with = |leader: &Reader| match handle_id(leader, "Layer")? {
            id if call.world().layers.last(id).entity_id == call.id() => Ok(id),
            _ => Err(leader.out_of_range("a layer of the same player")),
        };
        _ = call.host.rig_prop(call.id());
        joints::with_plain_names(call, reader, |reader| {
            read::layer_options(reader, sync_with)
        })
        .map(Self)
    }
}

fn aim(call: &Call, aim: Aim, target: Nullable<AimTarget>) -> bool {
    let target = target.0.map(|target| target.0);
    (target.is_none() || call.world().is_humanoid(call.id()))
        && call
            .world_mut()
            .set_aim(call.id(), call.run.id, aim, target)
}

fn posed(call: &Call) -> Posed {
    let (mut world, mut posed) = (call.world_mut(), Posed::default());
    world.pose_as_shown(call.id()).unwrap_or_else(|| {
        let now = world.now;
        world.pose(call.id(), now, &mut posed);
        posed
    })
}

fn find_joint(call: &Call, name: &str) -> Option<Transform> {
    let joint = prepare(call).then(|| joints::find(call, name))??;
    posed(call).joint(joint)
}
