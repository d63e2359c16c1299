//! Lights, markers and the time of day.

use whipcord_entities::presentation::{self, Item, MarkerShape, Sky};
use whipcord_entities::ranges::{self, Range};
use whipcord_scripting_values::read::Reader;
use whipcord_scripting_values::{Result, Value};

use super::color::HexColor;
use super::items::{Offset, Staging};
use super::orders::Subject;
use super::params::{Dimension, Name, PlayerIds};
use super::table::{Call, Nullable, Options, Output, Param, Type, api};
use crate::world::ItemKey;

const FIRELIGHT: u32 = 0xffd9a0;
const GOLD: u32 = 0xffc46b;

#[derive(Output)]
pub(super) struct Light(Value);

/// A point of light. It lasts until it is destroyed, or its resource stops.
#[api(class = "kcds.world.Light")]
impl Light {
    /// Makes a light at a place, or on a character or a prop.
    fn spawn(call: &Call, position: Subject, options: Option<LightOptions>) -> Result<Light> {
        let LightOptions {
            color,
            intensity,
            radius,
            offset,
            players,
            dimension,
        } = options.unwrap_or_default();
        let color = color.and_then(|color| color.number()).unwrap_or(FIRELIGHT);
        let light = presentation::Light {
            color,
            intensity: intensity.0,
            radius: radius.0,
        };
        Staging {
            at: position.0,
            offset,
            dimension,
            players,
        }
        .add(call, Item::Light(light))
        .map(Light)
    }
}

/// A new light.
#[derive(Options)]
pub(super) struct LightOptions {
    /// The default is a warm white.
    color: Option<HexColor>,
    /// 1 is about a torch.
    #[field(default = 1.0)]
    intensity: Intensity,
    /// How far it reaches, in metres.
    #[field(default = 10.0)]
    radius: Reach,
    /// Added to the position, along the world's axes.
    offset: Option<Offset>,
    /// On the server, the only players who see it.
    players: Option<PlayerIds>,
    /// Of a position. The default is that of the first of `players`, or else the one that players start in.
    dimension: Option<Dimension>,
}

#[derive(Output)]
pub(super) struct Marker(Value);

/// A sign that says where to go. It lasts until it is destroyed, or its resource stops.
#[api(class = "kcds.world.Marker")]
impl Marker {
    /// Makes a marker at a place, or on a character or a prop. The material is only passed on to
    /// games, and may be `null`.
    fn place(
        call: &Call,
        material: Nullable<Name>,
        position: Subject,
        options: Option<MarkerOptions>,
    ) -> Result<Marker> {
        let MarkerOptions {
            shape,
            size,
            color,
            spin,
            bob,
            offset,
            players,
            dimension,
        } = options.unwrap_or_default();
        let marker = presentation::Marker {
            material: material.0.map(|name| name.0.into()),
            shape: shape.0,
            size: size.0,
            color: color.and_then(|color| color.number()).unwrap_or(GOLD),
            spin: spin.map_or(0.0, |spin| spin.0),
            bob: bob.map_or(0.0, |bob| bob.0),
        };
        Staging {
            at: position.0,
            offset,
            dimension,
            players,
        }
        .add(call, Item::Marker(marker))
        .map(Marker)
    }
}

/// A new marker.
#[derive(Options)]
pub(super) struct MarkerOptions {
    #[field(default = MarkerShape::Ring)]
    shape: ShapeWord,
    /// Its width in metres.
    #[field(default = 1.0)]
    size: Size,
    /// The default is gold.
    color: Option<HexColor>,
    /// Up to 3600 degrees a second either way. `true` is 90.
    spin: Option<Spin>,
    /// Up to 10 m that it floats up and down. `true` is 0.25.
    bob: Option<Bob>,
    /// Added to the position, along the world's axes.
    offset: Option<Offset>,
    /// On the server, the only players who see it.
    players: Option<PlayerIds>,
    /// Of a position. The default is that of the first of `players`, or else the one that players start in.
    dimension: Option<Dimension>,
}

#[derive(Param)]
#[param(words = SHAPES)]
struct ShapeWord(MarkerShape);

const SHAPES: &[(&str, MarkerShape)] = &[
    ("ring", MarkerShape::Ring),
    ("column", MarkerShape::Column),
    ("arrow", MarkerShape::Arrow),
];

/// Reads a number, or a flag that stands for a usual one or for 0.
fn amount(reader: &Reader, range: Range, usual: f64) -> Result<f64> {
    reader
        .boolean()
        .map(|is_on| if is_on { usual } else { 0.0 })
        .or_else(|_| reader.number(range))
}

#[derive(Param)]
#[param(read = (|reader| amount(reader, ranges::MARKER_SPIN, 90.0)), ty = Type::Number.or(Type::Boolean))]
struct Spin(f64);

#[derive(Param)]
#[param(read = (|reader| amount(reader, ranges::MARKER_BOB, 0.25)), ty = Type::Number.or(Type::Boolean))]
struct Bob(f64);

pub(super) struct WorldCalls;

#[api]
impl WorldCalls {
    /// Sets the time of day, which moves the sun and colours the sky. It lasts until this resource
    /// stops. In a client script, it is for that client alone.
    fn set_hour(call: &Call, hour: Hour) -> Result<()> {
        change_sky(call, |sky| sky.hour = hour.0)
    }

    /// The time of day, from 0 up to 24. It is 10 until a script sets it.
    fn get_hour(call: &Call) -> f64 {
        call.world().sky().hour_at(call.host.now())
    }

    /// Sets how many of the day's seconds pass in a real one. At first it is 0, so the sun stands still.
    fn set_time_scale(call: &Call, scale: TimeScale) -> Result<()> {
        change_sky(call, |sky| sky.time_scale = scale.0)
    }
}

fn change_sky(call: &Call, change: impl FnOnce(&mut Sky)) -> Result<()> {
    let world = &mut *call.world_mut();
    let mut sky = Sky {
        hour: world.sky().hour_at(world.now),
        since: world.now,
        ..world.sky()
    };
    change(&mut sky);
    world
        .set_item(call.run.id, ItemKey::Sky, Item::Sky(sky))
        .map(drop)
}

#[derive(Param)]
#[param(number = ranges::LIGHT_INTENSITY)]
struct Intensity(f64);

#[derive(Param)]
#[param(number = ranges::LIGHT_RADIUS)]
struct Reach(f64);

#[derive(Param)]
#[param(number = ranges::MARKER_SIZE)]
struct Size(f64);

#[derive(Param)]
#[param(number = ranges::HOUR)]
struct Hour(f64);

#[derive(Param)]
#[param(number = ranges::TIME_SCALE)]
struct TimeScale(f64);
