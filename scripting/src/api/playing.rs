//! `playAnimation`: its options, and finding what a name stands for.

use std::iter::zip;

use glam::DVec2;
use whipcord_entities::Lock;
use whipcord_entities::text::quote;
use whipcord_retarget::playable_name;
use whipcord_scripting_boundary::Side;
use whipcord_scripting_values::read::Reader;
use whipcord_scripting_values::read::{self, CarriedStyle};
use whipcord_scripting_values::{Result, ScriptError, suggestion};

use super::animations::{attached, styles};
use super::orders::Subject;
use super::table::{Call, Param, Type};
use crate::host::Resolved;
use crate::world::Whereabouts;

pub(super) struct PlayOptions {
    options: read::PlayOptions,
    styles: Vec<CarriedStyle>,
    has_root_motion: bool,
    toward: Option<Whereabouts>,
}

impl Param<'_> for PlayOptions {
    const IS_OPTIONAL: bool = true;

    fn ty() -> Type {
        Type::Named("PlayOptions")
    }

    fn read(call: &Call, reader: &Reader) -> Result<Self> {
        let mut read = Self {
            options: read::play_options(reader)?,
            styles: Vec::new(),
            has_root_motion: false,
            toward: None,
        };
        let Some(reader) = reader.given().map(Reader::as_options) else {
            return Ok(read);
        };
        let fields = reader.any_object()?;
        if !read.options.props.is_empty() {
            read.styles = styles(&fields.field("props"))?;
        }
        read.has_root_motion = fields.boolean("rootMotion")?.unwrap_or(false);
        read.toward = fields
            .optional("toward", |target| Subject::read(call, target))?
            .map(|target| target.0);
        let is_locked = read.options.lock != Lock::Free;
        let is_for_servers = is_locked
            || read.has_root_motion
            || read.toward.is_some()
            || !read.options.props.is_empty();
        let refusal = if read.has_root_motion && (is_locked || read.options.upper_body) {
            "rootMotion can't be used with upperBody, lockMovement or lockRotation"
        } else if is_for_servers && call.world().props.find_last(call.id()).is_some() {
            "lockMovement, lockRotation, props, rootMotion and toward are only for characters"
        } else if is_for_servers && call.host.mode.side == Side::Client {
            "lockMovement, lockRotation, props, rootMotion and toward can only be used on the server"
        } else {
            return Ok(read);
        };
        Err(ScriptError::type_error(refusal))
    }
}

/// Gives the prop that the call is made on its rig. If its model has none, this warns and returns `false`.
pub(super) fn prepare(call: &Call) -> bool {
    let warn = |problem: &String| {
        call.host
            .logger
            .warn_once_about(call.run, problem, || format!("{}: {problem}", call.label))
    };
    call.host.rig_prop(call.id()).inspect_err(warn).is_ok()
}

/// Whether the entity that the call is made on has a clip of this name in its base.
pub(super) fn is_own_clip(call: &Call, name: &str) -> bool {
    _ = call.host.rig_prop(call.id());
    call.host
        .own_clip_names(call.id())
        .contains(&playable_name(name))
}

/// What a name stands for on the entity that the call is made on. An unknown name is logged once.
pub(super) fn resolve(call: &Call, name: &str) -> Result<Option<Resolved>> {
    let found = call
        .host
        .resolve(call.id(), name, false)
        .map_err(ScriptError::range_error)?;
    if found.is_none() {
        call.host
            .logger
            .warn_once_about(call.run, &format!("animation {name}"), || {
                format!("{}: {}", call.label, why_unknown(call, name))
            });
    }
    Ok(found)
}

fn why_unknown(call: &Call, name: &str) -> String {
    let (quoted, own, file) = (
        quote(name),
        call.host.own_clip_names(call.id()),
        call.host.model_with_clip(name),
    );
    let world = call.world();
    let (definitions, is_humanoid) = (&world.definitions, world.is_humanoid(call.id()));
    match (definitions.source(name), file) {
        (Some(crate::world::Source::Blend(_)), _) if own.is_empty() => {
            format!("a member of the blend space {quoted} is no longer defined")
        }
        (Some(crate::world::Source::Blend(_)), _) => {
            format!("a member of the blend space {quoted} is not for this model")
        }
        (Some(_), _) => format!("this model has none of the joints that {quoted} moves"),
        (None, Some((file, Some(cause)))) if is_humanoid => {
            format!("{quoted} is a clip of {file}, and plays only on that model, since it {cause}")
        }
        (None, Some((file, _))) if !is_humanoid => {
            format!("{quoted} is a clip of {file}, which is not in this model's base")
        }
        (None, _) => {
            let shared = definitions
                .shared
                .animations
                .iter()
                .chain(definitions.shared.bases.iter().flat_map(|base| &base.clips));
            let names = definitions
                .names()
                .chain(own.iter().map(String::as_str))
                .chain(definitions.clip_names().filter(|_| is_humanoid));
            format!(
                "no animation is named {quoted}{}",
                suggestion(name, names.chain(shared.map(|(name, _)| name.as_str())))
            )
        }
    }
}

pub(super) fn play(
    call: &Call,
    name: &str,
    PlayOptions {
        mut options,
        styles,
        has_root_motion,
        toward,
    }: PlayOptions,
) -> Result<bool> {
    let id = call.id();
    let has_hands = options.props.iter().all(|prop| prop.joint.is_some());
    if !prepare(call) || !call.world().is_humanoid(id) && (options.upper_body || !has_hands) {
        return Ok(false);
    }
    let props = attached(call, zip(std::mem::take(&mut options.props), styles))?;
    let found = match &options.clip {
        None if name.is_empty() => {
            return Err(ScriptError::type_error(
                "clip is required when the name is ''",
            ));
        }
        Some(_) if !name.is_empty() => {
            return Err(ScriptError::type_error(format!(
                "with clip, the name must be '', got {}",
                quote(name)
            )));
        }
        Some(clip) => match call
            .host
            .resolve(id, clip, true)
            .map_err(ScriptError::range_error)?
        {
            None if !call.host.catalog.has_clip(clip) => {
                let text = || {
                    format!(
                        "playAnimation: the clip {} is not in catalog.json",
                        quote(clip)
                    )
                };
                call.host
                    .logger
                    .warn_once_about(call.run, &format!("clip {clip}"), text);
                return Ok(false);
            }
            found => found,
        },
        None => match resolve(call, name)? {
            None => return Ok(false),
            found => found,
        },
    };
    let asked = options.clip.clone().unwrap_or_else(|| name.to_owned());
    if found.as_ref().is_some_and(|found| found.is_clip) {
        // Whipcord plays a streamed clip itself, so the game is not told its name. Like any clip,
        // it finishes when it runs out.
        options.clip = None;
        (options.looped, options.hold) =
            (options.looped.or(Some(false)), options.hold.or(Some(false)));
    }
    let (definition, name) = found.as_ref().map_or((None, asked.clone()), |found| {
        (Some(found.definition), playable_name(&asked))
    });
    if !call
        .world_mut()
        .play(id, call.run.id, name, definition, options, props)
    {
        return Ok(false);
    }
    let path = found.filter(|_| has_root_motion).map(|found| {
        found
            .path
            .unwrap_or_else(|| call.host.retargeted_path(id, &asked))
    });
    call.world_mut()
        .set_root_motion(id, path.unwrap_or_default());
    toward
        .into_iter()
        .for_each(|target| turn_toward(call, target));
    Ok(true)
}

/// Turns a character so that its lash's crack, or else its face, is toward a target.
fn turn_toward(call: &Call, target: Whereabouts) {
    let (id, mut world) = (call.id(), call.world_mut());
    let target = match target {
        Whereabouts::Point(point) => Some(point),
        Whereabouts::Entity(id) => world.location_of(id).map(|(_, position)| position),
    };
    let crack = world
        .crack_place(id)
        .and_then(|place| place.truncate().try_normalize())
        .unwrap_or(DVec2::Y);
    if let Some(way) = target.and_then(|target| {
        (target - world.characters.last(id).position())
            .truncate()
            .try_normalize()
    }) {
        world.place(id, None, Some(crack.angle_to(way).to_degrees()));
    }
}
