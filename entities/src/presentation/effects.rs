//! Sounds, particles, lights, markers and the time of day.

use serde::{Deserialize, Serialize};

use super::is_color;
use crate::ranges;
use crate::text::is_label;

/// A sound, and how to play it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Sound {
    /// [`Media::sound`](super::Media::sound) finds its file. Without one, it is built in.
    pub name: String,
    /// 1 is as it was recorded.
    pub volume: f64,
    /// Its speed, where 2 is an octave higher.
    pub pitch: f64,
    /// How far it is heard, in metres.
    pub range: f64,
}

impl Sound {
    /// How far a sound is heard unless a script says, in metres.
    pub const RANGE: f64 = 50.0;

    /// A sound at its own pitch, with the usual range.
    pub fn new(name: impl Into<String>, volume: f64) -> Self {
        Self {
            name: name.into(),
            volume,
            pitch: 1.0,
            range: Self::RANGE,
        }
    }

    pub(super) fn is_valid(&self) -> bool {
        is_label(&self.name)
            && ranges::VOLUME.contains(self.volume)
            && ranges::PITCH.contains(self.pitch)
            && ranges::SOUND_RANGE.contains(self.range)
    }
}

/// An effect, and all that is needed to draw it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Particles {
    /// A game may draw an effect of its own by this name instead.
    pub name: String,
    /// With the script's options applied.
    pub style: ParticleStyle,
}

/// How an effect's particles look and move.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ParticleStyle {
    /// How many a burst has, and how many a second a lasting effect has.
    pub count: u32,
    /// The longest that one lives, in seconds.
    pub life: f64,
    /// The highest speed at which one starts, in m/s.
    pub speed: f64,
    /// How many degrees from straight up one may start.
    pub spread: f64,
    /// In m/s², downward.
    pub gravity: f64,
    /// The rate at which one loses its speed, each second.
    pub drag: f64,
    /// Its width in metres at its start, and at its end.
    pub size: [f64; 2],
    /// Each has one of these, as `0xRRGGBB`.
    pub colors: Vec<u32>,
    /// At its start. It fades from there.
    pub opacity: f64,
    /// Whether it gives off its own light.
    pub glow: bool,
}

/// The effects that need no file.
pub const BUILT_IN_EFFECTS: [&str; 5] = ["dust", "sparks", "fire", "smoke", "confetti"];

impl ParticleStyle {
    /// One of the [`BUILT_IN_EFFECTS`].
    pub fn built_in(name: &str) -> Option<Self> {
        const CONFETTI: &[u32] = &[0xff5252, 0xffd740, 0x40c4ff, 0x69f0ae, 0xff80e0];
        let (count, [life, speed, spread, gravity, drag], size, colors, opacity): (
            _,
            _,
            _,
            &[u32],
            _,
        ) = match name {
            "dust" => (
                18,
                [1.0, 2.6, 85.0, 0.2, 3.0],
                [0.35, 1.1],
                &[0xcdb68c, 0xe0d0ac],
                0.55,
            ),
            "sparks" => (
                28,
                [0.6, 6.0, 180.0, 9.0, 1.5],
                [0.09, 0.03],
                &[0xffd36b, 0xff9a30],
                1.0,
            ),
            "fire" => (
                45,
                [0.8, 0.9, 50.0, -2.5, 1.5],
                [0.55, 0.1],
                &[0xff7a1a, 0xffb030, 0xff4d12],
                0.8,
            ),
            "smoke" => (
                12,
                [3.5, 0.8, 22.0, -0.3, 0.4],
                [0.4, 2.0],
                &[0x6c6c6c, 0x8d8d8d],
                0.4,
            ),
            "confetti" => (90, [2.6, 10.0, 40.0, 5.0, 1.8], [0.15, 0.13], CONFETTI, 1.0),
            _ => return None,
        };
        let (colors, glow) = (colors.into(), matches!(name, "sparks" | "fire"));
        Some(Self {
            count,
            life,
            speed,
            spread,
            gravity,
            drag,
            size,
            colors,
            opacity,
            glow,
        })
    }
}

impl Particles {
    pub(super) fn is_valid(&self) -> bool {
        let style = &self.style;
        // A script's `scale` multiplies the lengths.
        let fits =
            |range: ranges::Range, length: f64| range.contains(length / ranges::EFFECT_SCALE.max);
        is_label(&self.name)
            && ranges::PARTICLE_COUNT.contains(style.count.into())
            && ranges::PARTICLE_LIFE.contains(style.life)
            && fits(ranges::PARTICLE_SPEED, style.speed)
            && fits(ranges::PARTICLE_GRAVITY, style.gravity)
            && style
                .size
                .iter()
                .all(|&size| fits(ranges::PARTICLE_SIZE, size))
            && ranges::PARTICLE_SPREAD.contains(style.spread)
            && ranges::PARTICLE_DRAG.contains(style.drag)
            && ranges::UNIT.contains(style.opacity)
            && ranges::PARTICLE_COLORS.contains(&style.colors.len())
            && style.colors.iter().all(is_color)
    }
}

/// A point of light.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Light {
    /// As `0xRRGGBB`.
    pub color: u32,
    /// 1 is about a torch.
    pub intensity: f64,
    /// How far it reaches, in metres.
    pub radius: f64,
}

impl Light {
    pub(super) fn is_valid(&self) -> bool {
        is_color(&self.color)
            && ranges::LIGHT_INTENSITY.contains(self.intensity)
            && ranges::LIGHT_RADIUS.contains(self.radius)
    }
}

/// A sign that says where to go.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Marker {
    /// The name of one of a game's own materials. Whipcord only carries it.
    pub material: Option<String>,
    /// What it looks like.
    pub shape: MarkerShape,
    /// Its width in metres.
    pub size: f64,
    /// As `0xRRGGBB`.
    pub color: u32,
    /// In degrees a second, about z.
    pub spin: f64,
    /// How many metres it floats up and down.
    pub bob: f64,
}

/// What a marker looks like.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum MarkerShape {
    /// A ring on the ground.
    Ring,
    /// An upright tube that fades toward its top.
    Column,
    /// An arrow that points down at the place.
    Arrow,
}

impl Marker {
    pub(super) fn is_valid(&self) -> bool {
        self.material.as_deref().is_none_or(is_label)
            && is_color(&self.color)
            && ranges::MARKER_SIZE.contains(self.size)
            && ranges::MARKER_SPIN.contains(self.spin)
            && ranges::MARKER_BOB.contains(self.bob)
    }
}

/// The time of day, as a function of the server's clock.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Sky {
    /// The hour at the time `since`.
    pub hour: f64,
    /// A server time.
    pub since: f64,
    /// How many of the day's seconds pass in a real one.
    pub time_scale: f64,
}

impl Sky {
    /// What a world has until a script sets its hour.
    pub const MORNING: Self = Self {
        hour: 10.0,
        since: 0.0,
        time_scale: 0.0,
    };

    /// The hour at a server time, from 0 up to 24.
    pub fn hour_at(&self, now: f64) -> f64 {
        (self.hour + (now - self.since) * self.time_scale / 3600.0).rem_euclid(24.0)
    }

    pub(super) fn is_valid(&self) -> bool {
        ranges::HOUR.contains(self.hour)
            && ranges::SERVER_TIME.contains(self.since)
            && ranges::TIME_SCALE.contains(self.time_scale)
    }
}
