//! Animations and blend spaces.

use glam::DVec2;
use prost::Message;
use whipcord_entities::ranges;
use whipcord_motion::{self as motion, Blend, EventKind, PropSetting, TrackSpace};

use super::tagged::{
    List, Result, Tagged, Vector, decode_list, read, read_enum, read_list, read_optional, write,
    write_enum, write_list, write_optional,
};

const BLENDS: &[Blend] = &[Blend::Spline, Blend::Smooth, Blend::Linear];
const EVENT_KINDS: &[EventKind] = &[EventKind::Effect, EventKind::Sound];
const SPACES: &[TrackSpace] = &[TrackSpace::Handle, TrackSpace::Body];
const SETTINGS: &[PropSetting] = &[
    PropSetting::Hand,
    PropSetting::Pitch,
    PropSetting::Twist,
    PropSetting::Gravity,
    PropSetting::Damping,
    PropSetting::Mass,
    PropSetting::Air,
    PropSetting::Bend,
    PropSetting::Stiffness,
    PropSetting::Collide,
    PropSetting::Shape,
    PropSetting::Curl,
    PropSetting::Sway,
    PropSetting::Friction,
    PropSetting::Thickness,
    PropSetting::Wind,
];
/// This leaves room for settings that later releases add.
const MOST_SETTINGS: usize = 64;

#[derive(Clone, PartialEq, Message)]
pub(super) struct Definition {
    #[prost(string, tag = "1")]
    name: String,
    /// Of [`Member`].
    #[prost(bytes = "vec", repeated, tag = "2")]
    members: List,
}

impl Tagged for motion::Definition {
    type Wire = Definition;

    fn to_wire(&self) -> Definition {
        Definition {
            name: self.name.clone(),
            members: write_list(&self.members),
        }
    }

    fn from_wire(wire: Definition) -> Result<Self> {
        Ok(Self {
            name: wire.name,
            members: read_list(wire.members, motion::MAX_BLEND_MEMBERS)?,
        })
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Member {
    #[prost(message, optional, tag = "1")]
    animation: Option<Animation>,
    #[prost(message, optional, tag = "2")]
    position: Option<Vector>,
}

impl Tagged for (motion::Animation, DVec2) {
    type Wire = Member;

    fn to_wire(&self) -> Member {
        Member {
            animation: write(&self.0),
            position: write(&self.1),
        }
    }

    fn from_wire(wire: Member) -> Result<Self> {
        Ok((read(wire.animation)?, read(wire.position)?))
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Animation {
    /// Of [`Key`].
    #[prost(bytes = "vec", repeated, tag = "1")]
    keys: List,
    #[prost(uint32, tag = "2")]
    blend: u32,
    #[prost(bool, tag = "3")]
    looped: bool,
    /// Of [`TimedEvent`].
    #[prost(bytes = "vec", repeated, tag = "4")]
    events: List,
    #[prost(message, optional, tag = "5")]
    lash_track: Option<LashTrack>,
}

impl Tagged for motion::Animation {
    type Wire = Animation;

    fn to_wire(&self) -> Animation {
        Animation {
            keys: write_list(&self.keys),
            blend: write_enum(BLENDS, self.blend),
            looped: self.looped,
            events: write_list(&self.events),
            lash_track: write_optional(&self.lash_track),
        }
    }

    fn from_wire(wire: Animation) -> Result<Self> {
        Ok(Self {
            keys: read_list(wire.keys, motion::MAX_CLIP_KEYS)?,
            blend: read_enum(BLENDS, wire.blend),
            looped: wire.looped,
            events: read_events(wire.events)?,
            lash_track: read_optional(wire.lash_track)?,
        })
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Key {
    #[prost(double, tag = "1")]
    time: f64,
    /// Of [`JointTurn`].
    #[prost(bytes = "vec", repeated, tag = "2")]
    pose: List,
    #[prost(double, optional, tag = "3")]
    lift: Option<f64>,
    /// Of [`Setting`].
    #[prost(bytes = "vec", repeated, tag = "4")]
    prop: List,
    /// Of [`Vector`].
    #[prost(bytes = "vec", repeated, tag = "5")]
    lash: List,
    #[prost(message, optional, tag = "6")]
    mesh: Option<MeshKey>,
}

impl Tagged for motion::Key {
    type Wire = Key;

    fn to_wire(&self) -> Key {
        Key {
            time: self.time,
            pose: write_list(&self.pose),
            lift: self.lift,
            prop: write_list(&self.prop),
            lash: write_list(&self.lash),
            mesh: write_optional(&self.mesh),
        }
    }

    fn from_wire(wire: Key) -> Result<Self> {
        Ok(Self {
            time: wire.time,
            pose: read_list(wire.pose, ranges::KEY_JOINTS)?,
            lift: wire.lift,
            prop: read_settings(wire.prop)?,
            lash: read_list(wire.lash, *ranges::LASH_POINTS.end())?,
            mesh: read_optional(wire.mesh)?,
        })
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct JointTurn {
    #[prost(string, tag = "1")]
    joint: String,
    #[prost(message, optional, tag = "2")]
    degrees: Option<Vector>,
}

impl Tagged for (String, [f64; 3]) {
    type Wire = JointTurn;

    fn to_wire(&self) -> JointTurn {
        JointTurn {
            joint: self.0.clone(),
            degrees: write(&self.1),
        }
    }

    fn from_wire(wire: JointTurn) -> Result<Self> {
        Ok((wire.joint, read(wire.degrees)?))
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Setting {
    #[prost(uint32, tag = "1")]
    setting: u32,
    #[prost(double, tag = "2")]
    value: f64,
}

impl Tagged for (PropSetting, f64) {
    type Wire = Setting;

    fn to_wire(&self) -> Setting {
        Setting {
            setting: write_enum(SETTINGS, self.0),
            value: self.1,
        }
    }

    fn from_wire(wire: Setting) -> Result<Self> {
        Ok((read_enum(SETTINGS, wire.setting), wire.value))
    }
}

/// A setting that this release doesn't know is skipped, because its value would be wrong for any
/// other.
fn read_settings(list: List) -> Result<Vec<(PropSetting, f64)>> {
    let mut settings = Vec::new();
    for wire in decode_list::<Setting>(list, MOST_SETTINGS)? {
        let wire = wire?;
        if (wire.setting as usize) < SETTINGS.len() {
            settings.push(Tagged::from_wire(wire)?);
        }
    }
    Ok(settings)
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct MeshKey {
    #[prost(message, optional, tag = "1")]
    at: Option<Vector>,
    #[prost(message, optional, tag = "2")]
    turn: Option<Vector>,
}

impl Tagged for motion::MeshKey {
    type Wire = MeshKey;

    fn to_wire(&self) -> MeshKey {
        MeshKey {
            at: write(&self.at),
            turn: write(&self.turn),
        }
    }

    fn from_wire(wire: MeshKey) -> Result<Self> {
        Ok(Self {
            at: read(wire.at)?,
            turn: read(wire.turn)?,
        })
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct TimedEvent {
    #[prost(double, tag = "1")]
    time: f64,
    #[prost(uint32, tag = "2")]
    kind: u32,
    #[prost(string, tag = "3")]
    name: String,
    #[prost(string, optional, tag = "4")]
    joint: Option<String>,
    #[prost(double, optional, tag = "5")]
    scale: Option<f64>,
}

impl Tagged for motion::TimedEvent {
    type Wire = TimedEvent;

    fn to_wire(&self) -> TimedEvent {
        TimedEvent {
            time: self.time,
            kind: write_enum(EVENT_KINDS, self.kind),
            name: self.name.clone(),
            joint: self.joint.clone(),
            scale: self.scale,
        }
    }

    fn from_wire(wire: TimedEvent) -> Result<Self> {
        Ok(Self {
            time: wire.time,
            kind: read_enum(EVENT_KINDS, wire.kind),
            name: wire.name,
            joint: wire.joint,
            scale: wire.scale,
        })
    }
}

/// An event of a kind that this release doesn't know is skipped, rather than played as something
/// else.
fn read_events(list: List) -> Result<Vec<motion::TimedEvent>> {
    let mut events = Vec::new();
    for wire in decode_list::<TimedEvent>(list, *ranges::EVENTS.end())? {
        let wire = wire?;
        if (wire.kind as usize) < EVENT_KINDS.len() {
            events.push(Tagged::from_wire(wire)?);
        }
    }
    Ok(events)
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct LashTrack {
    #[prost(double, tag = "1")]
    rate: f64,
    #[prost(double, tag = "2")]
    length: f64,
    /// Of [`TrackFrame`].
    #[prost(bytes = "vec", repeated, tag = "3")]
    frames: List,
    #[prost(uint32, optional, tag = "4")]
    space: Option<u32>,
}

impl Tagged for motion::LashTrack {
    type Wire = LashTrack;

    fn to_wire(&self) -> LashTrack {
        LashTrack {
            rate: self.rate,
            length: self.length,
            frames: write_list(&self.frames),
            space: self.space.map(|space| write_enum(SPACES, space)),
        }
    }

    fn from_wire(wire: LashTrack) -> Result<Self> {
        Ok(Self {
            rate: wire.rate,
            length: wire.length,
            frames: read_list(wire.frames, *ranges::TRACK_FRAMES.end())?,
            space: wire.space.map(|space| read_enum(SPACES, space)),
        })
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct TrackFrame {
    #[prost(double, repeated, tag = "1")]
    angles: Vec<f64>,
}

impl Tagged for Vec<f64> {
    type Wire = TrackFrame;

    fn to_wire(&self) -> TrackFrame {
        TrackFrame {
            angles: self.clone(),
        }
    }

    fn from_wire(wire: TrackFrame) -> Result<Self> {
        Ok(wire.angles)
    }
}
