//! What players hold and play, and the animations that can be played by name.

use std::iter::zip;

use glam::DVec2;
use whipcord_entities::Entity;
use whipcord_entities::ranges;
use whipcord_motion::{self as motion, Definition};

use whipcord_scripting_values::read::{self, Carried, CarriedStyle, Reader};
use whipcord_scripting_values::{Result, ScriptError, Value};

use super::params::{Name, PlainName};
use super::playing::{PlayOptions, play};
use super::table::{Call, List, Nullable, Output, Param, Type, api};
use super::{joints, props};
use crate::world::Source;

pub(super) struct Animations;

/// Animations by name. All resources share the names: the latest definition wins until its resource
/// stops.
#[api(namespace = "kcds.characters.Animations")]
impl Animations {
    /// Gives an animation a name. A player who is playing an earlier version keeps that version.
    fn define(call: &Call, name: PlainName, animation: AnimationData) -> Result<()> {
        call.host.catalog.check_effects(&animation.0)?;
        joints::check(call, &animation.0);
        let definition = Definition::single(name.0, animation.0);
        let id = call.world_mut().definitions.store(definition);
        define(call, name.0, Source::Animation(id));
        Ok(())
    }

    /// Gives a name to a 1D or 2D blend space of animations that are already defined.
    fn define_blend(call: &Call, name: PlainName, members: BlendMembers) -> Result<()> {
        let members = members.of_blend(call, name.0)?;
        let keys = |(member, _): &(String, _)| {
            let definitions = &call.world().definitions;
            let id = definitions.animation(member);
            id.map_or(0, |id| definitions.get(id).members[0].0.keys.len())
        };
        let keys: usize = members.iter().map(keys).sum();
        if keys > ranges::BLEND_KEYS {
            return Err(ScriptError::range_error(format!(
                "members must have at most {} keys in all, got {keys}",
                ranges::BLEND_KEYS
            )));
        }
        define(call, name.0, Source::Blend(members));
        Ok(())
    }

    /// Every name that is defined, sorted.
    fn defined(call: &Call) -> List<String> {
        call.world().definitions.names().map(String::from).collect()
    }

    /// The names of a base's clips, sorted. A model's name stands for the base that it is by itself.
    /// Without one, it lists the streamed clips that play on every humanoid.
    fn clips(call: &Call, base: Option<Result<Name>>) -> Result<List<String>> {
        match base {
            Some(Ok(base)) => Ok(call
                .host
                .base_clip_names(base.0)
                .map_err(ScriptError::range_error)?
                .into_iter()
                .collect()),
            // The first release took no argument, and ignored any.
            _ => Ok(call
                .world()
                .definitions
                .clip_names()
                .map(String::from)
                .collect()),
        }
    }

    /// The length in seconds of a streamed clip or a defined animation. It is `null` for any other
    /// name, which includes blend spaces and the game's own clips.
    fn clip_length(call: &Call, name: Name) -> Option<f64> {
        let definitions = &call.world().definitions;
        let (animation, _) = &definitions.get(definitions.animation(name.0)?).members[0];
        Some(animation.length())
    }

    /// Removes a name, and says whether it existed.
    fn undefine(call: &Call, name: PlainName) -> bool {
        call.world_mut().definitions.undefine(name.0)
    }
}

pub(super) struct PlayerCalls;

#[api]
impl PlayerCalls {
    /// Replaces the rope, whip or chain that they hold.
    #[method]
    fn set_physical_prop(call: &Call, options: Nullable<PhysicalProp>) -> bool {
        let held = options.0.map(|held| held.0);
        (held.is_none() || call.world().is_humanoid(call.id()))
            && call.world_mut().set_held(call.id(), call.run.id, held)
    }

    /// The rope, whip or chain that they hold, with the defaults filled in.
    #[getter]
    fn physical_prop(call: &Call) -> Option<HeldProp> {
        let player = call.player();
        let held = player.animation().held.as_ref()?;
        Some(HeldProp(read::physical_prop_value(held)))
    }

    /// Plays a small animation on top of whatever else the body does.
    #[method]
    fn set_pose_animation(call: &Call, animation: Nullable<PoseAnimation>) -> Result<bool> {
        let animation = animation.0.map(|animation| animation.0);
        if let Some(animation) = &animation {
            call.host.catalog.check_effects(animation)?;
            joints::check(call, animation);
        }
        let Some(animation) = animation else {
            return Ok(call.world_mut().set_pose(call.id(), call.run.id, None));
        };
        let stored = call
            .world_mut()
            .definitions
            .store(Definition::single("", animation));
        let fitted = call
            .host
            .for_rig(call.id(), stored)
            .map_err(ScriptError::range_error)?;
        Ok(fitted.is_some() && call.world_mut().set_pose(call.id(), call.run.id, fitted))
    }

    /// The animation that `setPoseAnimation` set, with `blend` and `loop` filled in.
    #[getter]
    fn pose_animation(call: &Call) -> Option<Animation> {
        let player = call.player();
        let (_, definition) = player.pose.as_ref()?;
        Some(Animation(read::animation_value(&definition.members[0].0)))
    }

    /// Replaces the props that they hold while their animation plays.
    #[method]
    fn set_animation_props(call: &Call, props: Nullable<CarriedProps>) -> Result<bool> {
        let props = attached(call, props.0.map_or_else(Vec::new, |props| props.0))?;
        Ok(call.world_mut().set_action_props(call.id(), props))
    }
}

/// What characters and props have alike.
pub(super) struct PlayingCalls;

#[api]
impl PlayingCalls {
    /// Plays a defined animation or a clip. It returns `false` for an unknown name, before a player has a
    /// body, while a character is dead, and if the model has none of the animation's joints.
    #[method]
    fn play_animation(call: &Call, name: NameOrEmpty, options: PlayOptions) -> Result<bool> {
        play(call, name.0, options)
    }

    /// Stops the animation, and says whether one was playing.
    #[method]
    fn stop_animation(call: &Call) -> bool {
        call.world_mut().stop_action(call.id())
    }

    /// Pauses the animation where it is.
    #[method]
    fn pause_animation(call: &Call) -> bool {
        call.world_mut()
            .pace_action(call.id(), |action| action.paused = true)
    }

    /// Resumes the animation after a pause.
    #[method]
    fn resume_animation(call: &Call) -> bool {
        call.world_mut()
            .pace_action(call.id(), |action| action.paused = false)
    }

    /// Sets the animation's speed, from 0 to 10. A paused animation stays paused.
    #[method]
    fn set_animation_speed(call: &Call, speed: Speed) -> bool {
        call.world_mut()
            .pace_action(call.id(), |action| action.speed = speed.0)
    }

    /// The animation's speed. It is 0 while the animation is paused, and `null` if none plays.
    #[getter]
    fn animation_speed(call: &Call) -> Option<f64> {
        let world = call.world();
        let action = world.last_record(call.id())?.action.as_ref()?;
        Some(if action.paused { 0.0 } else { action.speed })
    }

    /// The name of the animation that is playing, and the time within its loop.
    #[getter]
    fn animation(call: &Call) -> Option<Progress> {
        let world = call.world();
        let record = world.last_record(call.id())?;
        let name = record.action.as_ref()?.name.clone();
        let action = record.entity.animation().actions.last()?;
        let time = action.playing.time(&world.definitions.library, world.now);
        Some(Progress { name, time })
    }
}

#[derive(Param)]
#[param(read = read::animation, ty = Type::Named("Animation"))]
struct AnimationData(motion::Animation);

#[derive(Param)]
#[param(read = read::pose_animation, ty = Type::Named("Animation"))]
struct PoseAnimation(motion::Animation);

#[derive(Output)]
struct Animation(Value);

#[derive(Param)]
#[param(read = read::physical_prop, ty = Type::Named("PhysicalProp"))]
struct PhysicalProp(motion::PhysicalProp);

#[derive(Output)]
#[output(ty = Type::Complete("PhysicalProp"))]
struct HeldProp(Value);

/// The style of each of an animation's props, which have been read already.
pub(super) fn styles(props: &Reader) -> Result<Vec<CarriedStyle>> {
    match props.value().items() {
        Some(_) => props.list(ranges::ANIMATION_PROPS, "props", read::carried_style),
        None => read::carried_style(props).map(|style| vec![style]),
    }
}

#[derive(Param)]
#[param(number = ranges::SPEED)]
struct Speed(f64);

/// The name of a defined animation, or of a streamed clip, which may be in any script.
pub(super) struct AnimationName<'a>(pub(super) &'a str);

impl<'a> Param<'a> for AnimationName<'a> {
    fn ty() -> Type {
        Type::Name
    }

    fn read(call: &Call, reader: &Reader<'a>) -> Result<Self> {
        animation_name(call, reader).map(Self)
    }
}

fn animation_name<'a>(call: &Call, reader: &Reader<'a>) -> Result<&'a str> {
    let is_clip = |name: &str| {
        call.world().definitions.clip(name).is_some() || call.host.model_with_clip(name).is_some()
    };
    match reader.value() {
        Value::String(name) if !name.is_ascii() && is_clip(name) => Ok(name),
        // A model's own clip may go by the name that its file gives it.
        Value::String(name)
            if !motion::is_plain_name(name) && super::playing::is_own_clip(call, name) =>
        {
            Ok(name)
        }
        _ => reader.plain_name(),
    }
}

/// An animation's name, or `''` when the options name a clip.
struct NameOrEmpty<'a>(&'a str);

impl<'a> Param<'a> for NameOrEmpty<'a> {
    fn ty() -> Type {
        Type::String
    }

    fn read(call: &Call, reader: &Reader<'a>) -> Result<Self> {
        match reader.value() {
            Value::String(name) if name.is_empty() => Ok(Self("")),
            _ => animation_name(call, reader).map(Self),
        }
    }
}

#[derive(Param)]
#[param(read = carried_props, ty = Type::Named("CarriedProp").array())]
struct CarriedProps(Vec<(Carried, CarriedStyle)>);

fn carried_props(reader: &Reader) -> Result<Vec<(Carried, CarriedStyle)>> {
    match reader.value().items() {
        Some([]) => Ok(Vec::new()),
        _ => Ok(zip(read::animation_props(reader)?, styles(reader)?).collect()),
    }
}

/// A blend space's members. Parsing waits for the blend space's name, which no member may have.
struct BlendMembers<'a>(Reader<'a>);

impl<'a> Param<'a> for BlendMembers<'a> {
    fn ty() -> Type {
        Type::Named("BlendMember").array()
    }

    fn read(_: &Call, reader: &Reader<'a>) -> Result<Self> {
        Ok(Self(*reader))
    }
}

impl BlendMembers<'_> {
    fn of_blend(&self, call: &Call, blend: &str) -> Result<Vec<(String, DVec2)>> {
        read::blend_members(&self.0, |reader| {
            let member = animation_name(call, reader)?;
            let is_known = call.world().definitions.animation(member).is_some();
            if member == blend || !is_known && call.host.model_with_clip(member).is_none() {
                let allowed =
                    "the name of another animation that is defined, and not a blend space";
                return Err(reader.out_of_range(allowed));
            }
            Ok(member.to_owned())
        })
    }
}

struct Progress {
    name: String,
    time: f64,
}

impl Output for Progress {
    fn ty() -> Type {
        Type::object([("name", Type::String), ("time", Type::Number)])
    }

    fn into_value(self) -> Value {
        Value::object([("name", self.name.into()), ("time", self.time.into())])
    }
}

pub(super) fn attached(
    call: &Call,
    carried: impl IntoIterator<Item = (Carried, CarriedStyle)>,
) -> Result<Vec<Entity>> {
    carried
        .into_iter()
        .map(|prop| props::attached(call, prop))
        .collect()
}

fn define(call: &Call, name: &str, source: Source) {
    let hidden = call
        .world_mut()
        .definitions
        .define(name, call.run.id, source);
    if let Some(other) = hidden {
        let other = call.host.running.name_of(other);
        let text = format!("the animation {name} replaces the one that {other} defined");
        call.host.logger.warn(call.run, text);
    }
}
