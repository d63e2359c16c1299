//! `Vfx`, and the files that define effects.

use whipcord_entities::presentation::{CueKind, Item, ParticleStyle, Particles};
use whipcord_entities::ranges;
use whipcord_entities::text::fold_case;
use whipcord_scripting_values::read::Reader;
use whipcord_scripting_values::{Result, ScriptError, Value};

use super::color::HexColor;
use super::items::{Offset, Source, Staging};
use super::orders::Subject;
use super::params::{Dimension, Name, PlayerIds};
use super::table::{Call, Options, Output, Param, api};
use crate::world::Whereabouts;

pub(super) struct Vfx;

/// An effect is `dust`, `sparks`, `fire`, `smoke`, `confetti`, or a `.json` under a resource's `stream/`.
/// An unknown name or a wrong file is logged once, and shows nothing.
#[api(namespace = "kcds.world.Vfx")]
impl Vfx {
    /// Throws out particles once, for those who see the place.
    fn burst(call: &Call, effect: Name, position: Subject, options: Option<EffectOptions>) -> bool {
        let (options, distance) = (options.unwrap_or_default(), call.world().view_distance());
        options.particles(call, effect.0).is_some_and(|particles| {
            options
                .staging(position.0)
                .cue(call, distance, |spot| CueKind::Burst(particles, spot))
        })
    }

    /// The same as `burst`, from where a character or a prop is shown.
    fn burst_from(
        call: &Call,
        effect: Name,
        entity: Source,
        options: Option<EffectOptions>,
    ) -> bool {
        Self::burst(call, effect, Subject(entity.0), options)
    }

    /// Starts a steady stream of particles, at a place or on an entity. It returns `null` for an unknown name.
    fn spawn(
        call: &Call,
        effect: Name,
        position: Subject,
        options: Option<EffectOptions>,
    ) -> Result<Option<Emitter>> {
        let options = options.unwrap_or_default();
        let Some(particles) = options.particles(call, effect.0) else {
            return Ok(None);
        };
        options
            .staging(position.0)
            .add(call, Item::Emitter(particles))
            .map(|handle| Some(Emitter(handle)))
    }
}

#[derive(Output)]
pub(super) struct Emitter(Value);

/// An effect that lasts until it is destroyed, or its resource stops.
#[api(unnamed_class = "Emitter")]
impl Emitter {}

/// How an effect differs from its definition, and who sees it.
#[derive(Options)]
pub(super) struct EffectOptions {
    /// Multiplies all its sizes and distances.
    #[field(default = 1.0)]
    scale: Scale,
    /// How many particles a burst has, or a lasting effect in a second.
    count: Option<Count>,
    /// In place of its own colours.
    color: Option<HexColor>,
    /// Added to the position, along the world's axes.
    offset: Option<Offset>,
    /// On the server, the only players who see it.
    players: Option<PlayerIds>,
    /// Of a position. The default is that of the first of `players`, or else the one that players start in.
    dimension: Option<Dimension>,
}

impl EffectOptions {
    fn particles(&self, call: &Call, name: &str) -> Option<Particles> {
        let media = call.host.media();
        let style = match media.effect(name) {
            Some(file) => call
                .host
                .particle_style(file, |text| read_style(call, text))
                .map_err(|error| format!("{}: {}", file.path, error.message)),
            None => {
                ParticleStyle::built_in(&fold_case(name)).ok_or_else(|| media.missing_effect(name))
            }
        };
        let report = |problem: &String| {
            call.advise(&format!("effect {name}"), || {
                format!("{}: {problem}", call.label)
            })
        };
        let (mut style, scale) = (style.inspect_err(report).ok()?, self.scale.0);
        (style.speed, style.gravity, style.size) = (
            style.speed * scale,
            style.gravity * scale,
            style.size.map(|size| size * scale),
        );
        style.count = self.count.as_ref().map_or(style.count, |count| count.0);
        style.colors = self
            .color
            .as_ref()
            .and_then(HexColor::number)
            .map_or(style.colors, |color| vec![color]);
        Some(Particles {
            name: name.into(),
            style,
        })
    }

    fn staging(self, at: Whereabouts) -> Staging {
        Staging {
            at,
            offset: self.offset,
            dimension: self.dimension,
            players: self.players,
        }
    }
}

/// Reads an effect's file. What it leaves out is as in `dust`.
fn read_style(call: &Call, text: &str) -> Result<ParticleStyle> {
    const FIELDS: [&str; 10] = [
        "count", "life", "speed", "spread", "gravity", "drag", "size", "colors", "opacity", "glow",
    ];
    let (value, dust) = (
        Value::from(whipcord_resources::commented_json(text).map_err(ScriptError::plain)?),
        ParticleStyle::built_in("dust").expect("it is built in"),
    );
    let reader = Reader::new("an effect", &value, 0).as_options();
    let fields = reader.object(FIELDS)?;
    let sizes =
        |list: &Reader| list.list(2..=2, "sizes", |size| size.number(ranges::PARTICLE_SIZE));
    let colors = |list: &Reader| {
        list.list(ranges::PARTICLE_COLORS, "colours", |color| {
            color.string()?;
            Ok(HexColor::read(call, color)?.number().unwrap_or_default())
        })
    };
    let number =
        |name, range, usual| Ok::<_, ScriptError>(fields.number(name, range)?.unwrap_or(usual));
    Ok(ParticleStyle {
        count: fields
            .number("count", ranges::PARTICLE_COUNT)?
            .map_or(dust.count, |count| count as u32),
        life: number("life", ranges::PARTICLE_LIFE, dust.life)?,
        speed: number("speed", ranges::PARTICLE_SPEED, dust.speed)?,
        spread: number("spread", ranges::PARTICLE_SPREAD, dust.spread)?,
        gravity: number("gravity", ranges::PARTICLE_GRAVITY, dust.gravity)?,
        drag: number("drag", ranges::PARTICLE_DRAG, dust.drag)?,
        size: fields
            .optional("size", sizes)?
            .map_or(dust.size, |size| [size[0], size[1]]),
        colors: fields.optional("colors", colors)?.unwrap_or(dust.colors),
        opacity: number("opacity", ranges::UNIT, dust.opacity)?,
        glow: fields.boolean("glow")?.unwrap_or(false),
    })
}

#[derive(Param)]
#[param(number = ranges::EFFECT_SCALE)]
struct Scale(f64);

#[derive(Param)]
#[param(number = ranges::PARTICLE_COUNT)]
struct Count(u32);
