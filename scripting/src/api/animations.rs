//! What players hold and play, and the animations that can be played by name.

use whipcord_motion::{Animation, Definition, DefinitionId};
use whipcord_protocol::read::{self, Carried, Reader};
use whipcord_protocol::{PropState, Result, ScriptError, Value, quote, ranges, suggestion};

use super::{Call, Group};
use crate::world::Source;

pub(super) fn animations() -> Group {
    Group::namespace(
        "kcds.characters.Animations",
        "Animations by name. All resources share the names: the latest definition wins until its resource stops.",
    )
    .function(
        "define(name: string, animation: Animation): void",
        "Names an animation. Whoever is playing an earlier version keeps it.",
        |call| {
            let name = call.arg(0).plain_name()?;
            let animation = checked(call, read::animation(&call.arg(1))?)?;
            let id = call.world_mut().definitions.store(Definition::single(name, animation));
            define(call, name, Source::Animation(id))
        },
    )
    .function(
        "defineBlend(name: string, members: BlendMember[]): void",
        "Names a 1D or 2D blend space of animations that are already defined.",
        |call| {
            let name = call.arg(0).plain_name()?;
            let member = |reader: &Reader| match reader.plain_name()? {
                member if member != name && call.world().definitions.animation(member).is_some() => {
                    Ok(member.to_owned())
                }
                _ => Err(reader.out_of_range("the name of another animation that is defined, and not a blend space")),
            };
            let members = read::blend_members(&call.arg(1), member)?;
            let keys = |(member, _): &(String, _)| {
                let definitions = &call.world().definitions;
                definitions.animation(member).map_or(0, |id| definitions.get(id).members[0].0.keys.len())
            };
            match members.iter().map(keys).sum() {
                ..=ranges::BLEND_KEYS => define(call, name, Source::Blend(members)),
                keys => Err(ScriptError::range_error(format!(
                    "members must have at most {} keys in all, got {keys}",
                    ranges::BLEND_KEYS
                ))),
            }
        },
    )
    .function("defined(): string[]", "Every name, sorted.", |call| Ok(Value::list(call.world().definitions.names())))
    .function(
        "clips(): string[]",
        "The names of the clips in running resources' streamed glTF files, sorted.",
        |call| Ok(Value::list(call.world().definitions.clip_names())),
    )
    .function("undefine(name: string): boolean", "Removes a name, and says whether it existed.", |call| {
        Ok(call.world_mut().definitions.undefine(call.arg(0).plain_name()?).into())
    })
}

pub(super) fn player_calls(player: Group) -> Group {
    player
        .method(
            "setPhysicalProp(options: PhysicalProp | null): boolean",
            "Replaces the rope, whip or chain that they hold.",
            |call| {
                let held = call.or_clear(0, read::physical_prop)?;
                Ok(call.world_mut().set_held(call.id(), call.run.id, held).into())
            },
        )
        .getter("physicalProp: Required<PhysicalProp> | null", "What they hold, with the defaults filled in.", |call| {
            Ok(call.player().state.performance.held.as_ref().map(read::physical_prop_value).into())
        })
        .method(
            "setPoseAnimation(animation: Animation | null): boolean",
            "Plays a small animation on top of whatever else the body does.",
            |call| {
                let animation = call.or_clear(0, |animation| checked(call, read::pose_animation(animation)?))?;
                Ok(call.world_mut().set_pose(call.id(), call.run.id, animation).into())
            },
        )
        .getter("poseAnimation: Animation | null", "That animation, with `blend` and `loop` filled in.", |call| {
            Ok(call
                .player()
                .pose
                .as_ref()
                .map(|(_, definition)| read::animation_value(&definition.members[0].0))
                .into())
        })
        .method(
            "playAnimation(name: string, options?: PlayOptions): boolean",
            "Plays a defined animation or a streamed clip. `false` before they have a body, and for an unknown name.",
            play,
        )
        .method("stopAnimation(): boolean", "Stops it, and says whether one was playing.", |call| {
            Ok(call.world_mut().stop_action(call.id()).into())
        })
        .method("pauseAnimation(): boolean", "Holds it where it is.", |call| {
            Ok(call.world_mut().pace_action(call.id(), |action| action.paused = true).into())
        })
        .method("resumeAnimation(): boolean", "Lets it go on.", |call| {
            Ok(call.world_mut().pace_action(call.id(), |action| action.paused = false).into())
        })
        .method(
            "setAnimationSpeed(speed: number): boolean",
            "Changes its speed, 0 to 10. A paused one stays paused.",
            |call| {
                let speed = call.arg(0).number(ranges::SPEED)?;
                Ok(call.world_mut().pace_action(call.id(), |action| action.speed = speed).into())
            },
        )
        .method(
            "setAnimationProps(props: CarriedProp[] | null): boolean",
            "Replaces the props that are held while it plays.",
            |call| {
                let is_empty = |props: &Reader| props.value().items().is_some_and(<[_]>::is_empty);
                let props = call
                    .or_clear(0, |props| if is_empty(props) { Ok(Vec::new()) } else { read::animation_props(props) })?;
                let props = attached(call, props.unwrap_or_default())?;
                Ok(call.world_mut().set_action_props(call.id(), props).into())
            },
        )
        .getter("animationSpeed: number | null", "Its speed: 0 while it is paused, `null` if none plays.", |call| {
            Ok(call.player().action.as_ref().map(|action| if action.paused { 0.0 } else { action.speed }).into())
        })
        .getter(
            "animation: { name: string, time: number } | null",
            "What plays, and the time within its loop.",
            |call| {
                let (player, world) = (call.player(), call.world());
                let playing = player.action.as_ref().zip(player.state.performance.actions.last());
                let value = playing.map(|(current, action)| {
                    let time = action.playing.time(&world.definitions.library, world.now);
                    Value::object([("name", current.name.as_str().into()), ("time", time.into())])
                });
                Ok(value.into())
            },
        )
}

fn checked(call: &Call, animation: Animation) -> Result<Animation> {
    call.host
        .catalog
        .check_effects(&animation)
        .map(|()| animation)
}

fn attached(call: &Call, props: Vec<Carried>) -> Result<Vec<PropState>> {
    props
        .into_iter()
        .map(|prop| super::props::attached(call, prop))
        .collect()
}

fn define(call: &Call, name: &str, source: Source) -> Result<Value> {
    let hidden = call
        .world_mut()
        .definitions
        .define(name, call.run.id, source);
    if let Some(other) = hidden {
        let text = format!(
            "the animation {name} replaces the one that {} defined",
            call.host.running.name_of(other)
        );
        call.host.logger.warn(call.run, text);
    }
    Ok(Value::Undefined)
}

/// What a name stands for. An unknown one is logged once.
pub(super) fn resolve(call: &Call, name: &str) -> Option<DefinitionId> {
    let found = call.world_mut().definitions.resolve(name);
    if found.is_none() {
        call.host
            .logger
            .warn_once_about(call.run, &format!("animation {name}"), || {
                let world = call.world();
                match world.definitions.names().any(|defined| defined == name) {
                    true => {
                        format!(
                            "{}: a member of the blend space {} is no longer defined",
                            call.entry.label,
                            quote(name)
                        )
                    }
                    false => format!(
                        "{}: no animation is named {}{}",
                        call.entry.label,
                        quote(name),
                        suggestion(
                            name,
                            world
                                .definitions
                                .names()
                                .chain(world.definitions.clip_names())
                        )
                    ),
                }
            });
    }
    found
}

fn play(call: &Call) -> Result<Value> {
    let is_clip = matches!(call.arg(0).value(), Value::String(name) if name.is_empty());
    let name = if is_clip {
        ""
    } else {
        call.arg(0).plain_name()?
    };
    let mut options = read::play_options(&call.arg(1))?;
    let props = attached(call, std::mem::take(&mut options.props))?;
    let streamed = call
        .world()
        .definitions
        .clip(options.clip.as_deref().unwrap_or(name));
    let definition = match &options.clip {
        None if is_clip => {
            return Err(ScriptError::type_error(
                "clip is required when the name is ''",
            ));
        }
        Some(_) if !is_clip => {
            return Err(ScriptError::type_error(format!(
                "with clip, the name must be '', got {}",
                quote(name)
            )));
        }
        Some(_) if streamed.is_some() => streamed,
        Some(clip) if !call.host.catalog.has_clip(clip) => {
            call.host
                .logger
                .warn_once_about(call.run, &format!("clip {clip}"), || {
                    format!(
                        "playAnimation: the clip {} is not in catalog.json",
                        quote(clip)
                    )
                });
            return Ok(false.into());
        }
        Some(_) => None,
        None => match resolve(call, name) {
            None => return Ok(false.into()),
            found => found,
        },
    };
    if streamed.is_some() && definition == streamed {
        // It is ours to play, not the game's, and like any clip it finishes when it runs out.
        options.clip = None;
        (options.looped, options.hold) =
            (options.looped.or(Some(false)), options.hold.or(Some(false)));
    }
    Ok(call
        .world_mut()
        .play(call.id(), call.run.id, definition, options, props)
        .into())
}
