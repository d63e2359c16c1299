//! The allowed range of every number, and the allowed length of every list. Scripts and the network
//! share this table.
#![allow(missing_docs, reason = "each constant is named for its field")]

use std::fmt;

use whipcord_motion::PropSetting;

use crate::number::number_text;

/// The numbers from `min` to `max`, both included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    pub min: f64,
    pub max: f64,
    /// Whether fractions are refused.
    pub whole: bool,
}

impl Range {
    pub const fn new(min: f64, max: f64) -> Self {
        Self {
            min,
            max,
            whole: false,
        }
    }

    pub const fn whole(min: f64, max: f64) -> Self {
        Self {
            min,
            max,
            whole: true,
        }
    }

    const fn within(limit: f64) -> Self {
        Self::new(-limit, limit)
    }

    /// False for NaN.
    pub fn contains(&self, number: f64) -> bool {
        (self.min..=self.max).contains(&number) && (!self.whole || number.fract() == 0.0)
    }

    /// Whether all three numbers are in the range.
    pub fn contains_all(&self, numbers: impl Into<[f64; 3]>) -> bool {
        numbers
            .into()
            .into_iter()
            .all(|number| self.contains(number))
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.whole { "whole number" } else { "number" };
        match (self.min, self.max) {
            (f64::MIN, f64::MAX) => write!(f, "a finite {kind}"),
            (min, max) => write!(
                f,
                "a {kind} from {} to {}",
                number_text(min),
                number_text(max)
            ),
        }
    }
}

/// How many items a list may have.
pub type Count = std::ops::RangeInclusive<usize>;

pub const FINITE: Range = Range::within(f64::MAX);
pub const UNIT: Range = Range::new(0.0, 1.0);
pub const BYTE: Range = Range::new(0.0, 255.0);

pub const SEGMENTS: Range = Range::whole(2.0, 64.0);
pub const PROP_LENGTH: Range = Range::new(0.2, 20.0);
/// The settings of `grip`.
pub const GRIP: &[(&str, PropSetting, Range)] = &[
    ("pitch", PropSetting::Pitch, Range::new(0.0, 180.0)),
    ("twist", PropSetting::Twist, Range::within(180.0)),
];
/// The settings of `physics`.
pub const PHYSICS: &[(&str, PropSetting, Range)] = &[
    ("gravity", PropSetting::Gravity, Range::new(0.0, 30.0)),
    ("damping", PropSetting::Damping, Range::new(0.0, 5.0)),
    ("mass", PropSetting::Mass, Range::new(0.05, 10.0)),
    ("air", PropSetting::Air, Range::new(0.0, 2.0)),
    ("bend", PropSetting::Bend, Range::new(0.0, 90.0)),
    ("stiffness", PropSetting::Stiffness, Range::new(0.0, 500.0)),
    ("collide", PropSetting::Collide, Range::whole(0.0, 2.0)),
    ("shape", PropSetting::Shape, UNIT),
    ("curl", PropSetting::Curl, Range::within(540.0)),
    ("sway", PropSetting::Sway, Range::within(540.0)),
    ("friction", PropSetting::Friction, Range::new(0.0, 2.0)),
    ("thickness", PropSetting::Thickness, Range::new(0.005, 0.2)),
    ("wind", PropSetting::Wind, Range::new(0.0, 20.0)),
];
/// How many of [`PHYSICS`] a getter gives even at their defaults.
pub const PHYSICS_ALWAYS_SHOWN: usize = 7;

pub const ROPE_LENGTH: Range = Range::new(0.1, 50.0);
/// How many ropes a server may have, besides each player's lead rope.
pub const MAX_ROPES: usize = 2000;
/// For a rope's end or an attached prop on another entity, in metres along each axis.
pub const OFFSET: Range = Range::within(100.0);
/// How many props may be attached in a row, each to the one before.
pub const ATTACH_DEPTH: usize = 8;
/// In m/s.
pub const WIND_SPEED: Range = Range::new(0.0, 50.0);

pub const POSE_KEYS: Count = 1..=32;
pub const DEFINED_KEYS: Count = 1..=64;
/// For a clip that the server has retargeted. With [`BLEND_KEYS`] it keeps a definition within one
/// frame on the wire.
pub const CLIP_KEYS: Count = 1..=2000;
pub const CLIP_TIME: Range = Range::new(0.0, 600.0);
pub const BLEND_KEYS: usize = 3000;
pub const POSE_BYTES: usize = 2000;
pub const ANIMATION_TIME: Range = Range::new(0.0, 60.0);
pub const KEY_JOINTS: usize = 32;
pub const TURN: Range = Range::within(720.0);
pub const LIFT: Range = Range::within(2.0);
pub const LASH_POINTS: Count = 1..=32;
pub const LASH_COORDINATE: Range = Range::within(20.0);
pub const EVENTS: Count = 0..=32;
pub const TRACK_RATE: Range = Range::new(1.0, 60.0);
pub const TRACK_LENGTH: Range = Range::new(0.1, 6.0);
pub const TRACK_FRAMES: Count = 1..=600;
pub const TRACK_FRAME_ANGLES: Count = 4..=32;
pub const TRACK_ANGLE: Range = Range::within(360.0);

/// About 31 years: beyond it a time within a loop would lose its milliseconds.
pub const START_TIME: Range = Range::new(0.0, 1e9);
pub const SPEED: Range = Range::new(0.0, 10.0);
pub const FADE_SECONDS: Range = Range::new(0.0, 10.0);
pub const LOCK_YAW: Range = Range::new(1.0, 180.0);
pub const LOCK_PITCH: Range = Range::new(0.0, 89.0);
pub const ANIMATION_PROPS: Count = 1..=2;
pub const ATTACH_DISTANCE: f64 = 5.0;

pub const MAX_LAYERS: usize = 16;
/// How many layers an entity may have: those that play, and as many again that are still fading
/// out.
pub const MAX_LAYERS_SHOWN: usize = 2 * MAX_LAYERS;
/// How many actions an entity may have: the one that plays, and those that are still fading out.
pub const MAX_ACTIONS: usize = 4;
pub const PRIORITY: Range = Range::whole(0.0, 10.0);
pub const WEIGHT: Range = Range::new(0.0, 100.0);
pub const LAYER_SPEED: Range = Range::within(10.0);
pub const LAYER_JOINTS: Count = 1..=32;
pub const FADE_MS: Range = Range::new(0.0, 3_600_000.0);
pub const BLEND_MEMBERS: Count = 1..=whipcord_motion::MAX_BLEND_MEMBERS;
pub const BLEND_COORDINATE: Range = Range::within(1e6);

pub const COORDINATE: Range = Range::within(100_000.0);
pub const SCALE: Range = Range::new(0.01, 100.0);
pub const COLLIDER_SIZE: Range = Range::new(0.01, 1000.0);
/// For a vertex, measured from its entity's position.
pub const COLLIDER_COORDINATE: Range = Range::within(200_000.0);
pub const MESH_TRIANGLES: usize = 2_000_000;
/// Before welding. It is more than a cloth with the most points has, even with a back.
pub const CLOTH_TRIANGLES: usize = 32_768;
/// In kg/m².
pub const CLOTH_WEIGHT: Range = Range::new(0.01, 20.0);
/// For the vertices of an area's walls, and for their triangles.
pub const WALL_ITEMS: Count = 1..=1024;
/// Whatever falls below this height is put back where it spawned.
pub const LOWEST_Z: f64 = -1000.0;
pub const GLIDE_MS: Range = Range::new(0.0, 10_000.0);
pub const GLIDE_ARC: Range = Range::new(0.0, 5.0);
pub const PATH_LEGS: Count = 1..=32;
/// In radians a second, about each axis.
pub const SPIN: Range = Range::within(100.0);
/// In m/s, along each axis.
pub const LAUNCH_VELOCITY: Range = Range::within(1000.0);
pub const LAUNCH_GRAVITY: Range = Range::new(0.0, 100.0);
/// Of a rigid prop, in kg.
pub const MASS: Range = Range::new(0.0, 100_000.0);
pub const FRICTION: Range = Range::new(0.0, 2.0);
/// In kg·m/s or kg·m²/s, along each axis.
pub const IMPULSE: Range = Range::within(1e12);
pub const MAX_RIGID_PROPS: usize = 5000;
pub const PLAYER_LIST: Count = 0..=10_000;
/// How many players a client may report its delay for.
pub const VIEW_DELAYS: usize = 4;
pub const DIMENSION: Range = Range::whole(0.0, u32::MAX as f64);
pub const RADIUS: Range = Range::new(0.0, 1e9);
/// For a model, an effect, a sound, a clip, tags, an event's name and a storage key.
pub const NAME_BYTES: usize = 256;

pub const CAMERA_DISTANCE: Range = Range::new(0.0, 100.0);
pub const CAMERA_HEIGHT: Range = Range::within(100.0);

/// A time on the server's clock, in seconds.
pub const SERVER_TIME: Range = Range::within(1e12);
/// How deep lists and objects may nest.
pub const MAX_DEPTH: usize = 64;
pub const TIMER_MS: Range = Range::new(0.0, i32::MAX as f64);
pub const PAYLOAD_BYTES: usize = 32 * 1024;
pub const CHAT_BYTES: usize = 2048;
/// For a notification, a status line, and the reason for a kick or a refusal.
pub const NOTICE_BYTES: usize = 1024;
pub const NICKNAME_CHARACTERS: Count = 1..=32;
pub const JOIN_TOKEN_BYTES: usize = 4096;
pub const STATE_KEYS: usize = 128;
pub const STATE_KEY_BYTES: usize = 64;
pub const STATE_VALUE_BYTES: usize = 4096;

/// Wider than [`SCALE`], since a model may be in millimetres.
pub const MODEL_SCALE: Range = Range::new(0.0001, 1000.0);
/// In metres.
pub const STRIDE: Range = Range::new(0.2, 1000.0);
pub const MAX_WORN: usize = 16;
/// How many of a model's meshes may be hidden, and how many of its morph targets may be set.
pub const MAX_SET_PARTS: usize = 64;
pub const TILING: Range = Range::new(0.01, 1000.0);
pub const DANGLE_ANGLE: Range = Range::new(0.0, 180.0);
pub const MAX_HEALTH: Range = Range::new(1.0, 1e9);
pub const DAMAGE: Range = Range::new(0.0, 1e9);
pub const ROOT_PATH: Count = 2..=129;
pub const MAX_SHARED_ANIMATIONS: usize = 4096;
/// How many of a prop's solid parts may move by themselves.
pub const MAX_MOVING_PARTS: usize = 32;
/// In m/s.
pub const NPC_SPEED: Range = Range::new(0.05, 20.0);
pub const PATROL_POINTS: Count = 1..=256;

/// How long a banner or a text over a character is shown.
pub const SHOWN_MS: Range = Range::new(0.0, 600_000.0);
pub const WIDGET_TEXT_BYTES: usize = 4096;
pub const BAR_MAX: Range = Range::new(0.000_001, 1e15);
pub const COUNTDOWN_SECONDS: Range = Range::new(0.0, 604_800.0);
pub const TABLE_COLUMNS: Count = 0..=8;
pub const TABLE_ROWS: Count = 0..=64;
pub const MENU_ITEMS: Count = 1..=32;
pub const PROMPT_RADIUS: Range = Range::new(0.1, 50.0);
pub const COMMAND_ARGUMENTS: Count = 0..=16;
/// For `player.maxSpeed`, in m/s.
pub const SPEED_LIMIT: Range = Range::new(0.0, 300.0);
/// For a web view, in CSS pixels.
pub const VIEW_SIZE: Range = Range::new(1.0, 16_384.0);
pub const VIEW_CORNER: Range = Range::within(16_384.0);

pub const SHAKE_ANGLE: Range = Range::new(0.0, 45.0);
pub const SHAKE_SECONDS: Range = Range::new(0.0, 60.0);
pub const CAMERA_KEYS: Count = 1..=64;

pub const VOLUME: Range = Range::new(0.0, 4.0);
pub const PITCH: Range = Range::new(0.25, 4.0);
pub const SOUND_RANGE: Range = Range::new(0.1, 1000.0);
pub const EFFECT_SCALE: Range = Range::new(0.05, 20.0);
pub const PARTICLE_COUNT: Range = Range::whole(1.0, 500.0);
pub const PARTICLE_LIFE: Range = Range::new(0.05, 10.0);
pub const PARTICLE_SPEED: Range = Range::new(0.0, 50.0);
pub const PARTICLE_SPREAD: Range = Range::new(0.0, 180.0);
pub const PARTICLE_GRAVITY: Range = Range::within(50.0);
pub const PARTICLE_DRAG: Range = Range::new(0.0, 20.0);
pub const PARTICLE_SIZE: Range = Range::new(0.0, 10.0);
pub const PARTICLE_COLORS: Count = 1..=8;
pub const LIGHT_INTENSITY: Range = Range::new(0.0, 100.0);
pub const LIGHT_RADIUS: Range = Range::new(0.1, 200.0);
pub const MARKER_SIZE: Range = Range::new(0.05, 200.0);
pub const MARKER_SPIN: Range = Range::within(3600.0);
pub const MARKER_BOB: Range = Range::new(0.0, 10.0);
pub const HOUR: Range = Range::new(0.0, 24.0);
pub const TIME_SCALE: Range = Range::new(0.0, 86_400.0);
