//! What an entity holds and plays.

use prost::{Message, Oneof};
use whipcord_motion::{self as motion, Collide, DefinitionId, Easing, Hand, JointMask, PropKind};

use super::tagged::{Result, Tagged, Vector, narrow, read, read_enum, write, write_enum};

const PROP_KINDS: &[PropKind] = &[PropKind::Rope, PropKind::Whip, PropKind::Chain];
const HANDS: &[Hand] = &[Hand::Right, Hand::Left];
const COLLISIONS: &[Collide] = &[Collide::Nothing, Collide::FloorAndBodies, Collide::Floor];
const EASINGS: &[Easing] = &[
    Easing::Linear,
    Easing::EaseIn,
    Easing::EaseOut,
    Easing::EaseInOut,
    Easing::Step,
];

#[derive(Clone, PartialEq, Message)]
pub(super) struct PhysicalProp {
    #[prost(uint32, tag = "1")]
    kind: u32,
    #[prost(uint32, tag = "2")]
    segments: u32,
    #[prost(double, tag = "3")]
    length: f64,
    #[prost(uint32, tag = "4")]
    hand: u32,
    #[prost(message, optional, tag = "5")]
    grip: Option<Grip>,
    #[prost(message, optional, tag = "6")]
    physics: Option<Physics>,
}

impl Tagged for motion::PhysicalProp {
    type Wire = PhysicalProp;

    fn to_wire(&self) -> PhysicalProp {
        PhysicalProp {
            kind: write_enum(PROP_KINDS, self.kind),
            segments: self.segments.into(),
            length: self.length,
            hand: write_enum(HANDS, self.hand),
            grip: write(&self.grip),
            physics: write(&self.physics),
        }
    }

    fn from_wire(wire: PhysicalProp) -> Result<Self> {
        Ok(Self {
            kind: read_enum(PROP_KINDS, wire.kind),
            segments: narrow(wire.segments)?,
            length: wire.length,
            hand: read_enum(HANDS, wire.hand),
            grip: read(wire.grip)?,
            physics: read(wire.physics)?,
        })
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Grip {
    #[prost(double, tag = "1")]
    pitch: f64,
    #[prost(double, tag = "2")]
    twist: f64,
}

impl Tagged for motion::Grip {
    type Wire = Grip;

    fn to_wire(&self) -> Grip {
        Grip {
            pitch: self.pitch,
            twist: self.twist,
        }
    }

    fn from_wire(wire: Grip) -> Result<Self> {
        Ok(Self {
            pitch: wire.pitch,
            twist: wire.twist,
        })
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Physics {
    #[prost(double, tag = "1")]
    gravity: f64,
    #[prost(double, tag = "2")]
    damping: f64,
    #[prost(double, tag = "3")]
    mass: f64,
    #[prost(double, tag = "4")]
    air: f64,
    #[prost(double, tag = "5")]
    bend: f64,
    #[prost(double, tag = "6")]
    stiffness: f64,
    #[prost(uint32, tag = "7")]
    collide: u32,
    #[prost(double, tag = "8")]
    shape: f64,
    #[prost(double, tag = "9")]
    curl: f64,
    #[prost(double, tag = "10")]
    sway: f64,
    #[prost(double, tag = "11")]
    friction: f64,
    #[prost(double, tag = "12")]
    thickness: f64,
    #[prost(double, tag = "13")]
    wind: f64,
}

impl Tagged for motion::Physics {
    type Wire = Physics;

    fn to_wire(&self) -> Physics {
        Physics {
            gravity: self.gravity,
            damping: self.damping,
            mass: self.mass,
            air: self.air,
            bend: self.bend,
            stiffness: self.stiffness,
            collide: write_enum(COLLISIONS, self.collide),
            shape: self.shape,
            curl: self.curl,
            sway: self.sway,
            friction: self.friction,
            thickness: self.thickness,
            wind: self.wind,
        }
    }

    fn from_wire(wire: Physics) -> Result<Self> {
        Ok(Self {
            gravity: wire.gravity,
            damping: wire.damping,
            mass: wire.mass,
            air: wire.air,
            bend: wire.bend,
            stiffness: wire.stiffness,
            collide: read_enum(COLLISIONS, wire.collide),
            shape: wire.shape,
            curl: wire.curl,
            sway: wire.sway,
            friction: wire.friction,
            thickness: wire.thickness,
            wind: wire.wind,
        })
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Playhead {
    #[prost(double, tag = "1")]
    start: f64,
    #[prost(double, tag = "2")]
    offset: f64,
    #[prost(double, tag = "3")]
    speed: f64,
}

impl Tagged for motion::Playhead {
    type Wire = Playhead;

    fn to_wire(&self) -> Playhead {
        Playhead {
            start: self.start,
            offset: self.offset,
            speed: self.speed,
        }
    }

    fn from_wire(wire: Playhead) -> Result<Self> {
        Ok(Self {
            start: wire.start,
            offset: wire.offset,
            speed: wire.speed,
        })
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Playing {
    #[prost(uint32, tag = "1")]
    take: u32,
    #[prost(fixed64, optional, tag = "2")]
    definition: Option<u64>,
    #[prost(message, optional, tag = "3")]
    head: Option<Playhead>,
    #[prost(bool, tag = "4")]
    looped: bool,
    #[prost(message, optional, tag = "5")]
    blend_at: Option<Vector>,
}

impl Tagged for motion::Playing {
    type Wire = Playing;

    fn to_wire(&self) -> Playing {
        Playing {
            take: self.take,
            definition: self.definition.map(|id| id.0),
            head: write(&self.head),
            looped: self.looped,
            blend_at: write(&self.blend_at),
        }
    }

    fn from_wire(wire: Playing) -> Result<Self> {
        Ok(Self {
            take: wire.take,
            definition: wire.definition.map(DefinitionId),
            head: read(wire.head)?,
            looped: wire.looped,
            blend_at: read(wire.blend_at)?,
        })
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Action {
    #[prost(message, optional, tag = "1")]
    playing: Option<Playing>,
    #[prost(bool, tag = "2")]
    upper_body: bool,
    #[prost(double, tag = "3")]
    began: f64,
    #[prost(double, tag = "4")]
    fade_in: f64,
    #[prost(double, optional, tag = "5")]
    ends: Option<f64>,
    #[prost(double, tag = "6")]
    fade_out: f64,
    #[prost(string, optional, tag = "7")]
    clip: Option<String>,
    #[prost(string, optional, tag = "8")]
    tags: Option<String>,
    #[prost(bool, optional, tag = "9")]
    gravity: Option<bool>,
}

impl Tagged for motion::Action {
    type Wire = Action;

    fn to_wire(&self) -> Action {
        Action {
            playing: write(&self.playing),
            upper_body: self.upper_body,
            began: self.began,
            fade_in: self.fade_in,
            ends: self.ends,
            fade_out: self.fade_out,
            clip: self.clip.clone(),
            tags: self.tags.clone(),
            gravity: self.gravity,
        }
    }

    fn from_wire(wire: Action) -> Result<Self> {
        Ok(Self {
            playing: read(wire.playing)?,
            upper_body: wire.upper_body,
            began: wire.began,
            fade_in: wire.fade_in,
            ends: wire.ends,
            fade_out: wire.fade_out,
            clip: wire.clip,
            tags: wire.tags,
            gravity: wire.gravity,
        })
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Fade {
    #[prost(double, tag = "1")]
    from: f64,
    #[prost(double, tag = "2")]
    to: f64,
    #[prost(double, tag = "3")]
    start: f64,
    #[prost(double, tag = "4")]
    duration: f64,
    #[prost(uint32, tag = "5")]
    easing: u32,
}

impl Tagged for motion::Fade {
    type Wire = Fade;

    fn to_wire(&self) -> Fade {
        Fade {
            from: self.from,
            to: self.to,
            start: self.start,
            duration: self.duration,
            easing: write_enum(EASINGS, self.easing),
        }
    }

    fn from_wire(wire: Fade) -> Result<Self> {
        Ok(Self {
            from: wire.from,
            to: wire.to,
            start: wire.start,
            duration: wire.duration,
            easing: read_enum(EASINGS, wire.easing),
        })
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Layer {
    #[prost(uint64, tag = "1")]
    id: u64,
    #[prost(message, optional, tag = "2")]
    playing: Option<Playing>,
    #[prost(uint32, tag = "3")]
    priority: u32,
    #[prost(message, optional, tag = "4")]
    weight: Option<Fade>,
    #[prost(bool, tag = "5")]
    additive: bool,
    /// Four words with one bit for each joint, or no words for all joints.
    #[prost(uint64, repeated, tag = "6")]
    mask: Vec<u64>,
    #[prost(double, optional, tag = "7")]
    stopped: Option<f64>,
}

impl Tagged for motion::Layer {
    type Wire = Layer;

    fn to_wire(&self) -> Layer {
        Layer {
            id: self.id,
            playing: write(&self.playing),
            priority: self.priority.into(),
            weight: write(&self.weight),
            additive: self.additive,
            mask: self
                .mask
                .map_or_else(Vec::new, |mask| mask.to_bits().into()),
            stopped: self.stopped,
        }
    }

    fn from_wire(wire: Layer) -> Result<Self> {
        Ok(Self {
            id: wire.id,
            playing: read(wire.playing)?,
            priority: narrow(wire.priority)?,
            weight: read(wire.weight)?,
            additive: wire.additive,
            mask: read_mask(wire.mask)?,
            stopped: wire.stopped,
        })
    }
}

fn read_mask(words: Vec<u64>) -> Result<Option<JointMask>> {
    if words.is_empty() {
        Ok(None)
    } else {
        Ok(Some(JointMask::from_bits(narrow(words)?)))
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Aims {
    #[prost(message, optional, tag = "1")]
    look: Option<Target>,
    #[prost(message, optional, tag = "2")]
    aim: Option<Target>,
    #[prost(message, optional, tag = "3")]
    right_hand: Option<Target>,
    #[prost(message, optional, tag = "4")]
    left_hand: Option<Target>,
}

impl Tagged for motion::Aims {
    type Wire = Aims;

    fn to_wire(&self) -> Aims {
        Aims {
            look: write(&self.look),
            aim: write(&self.aim),
            right_hand: write(&self.reach[0]),
            left_hand: write(&self.reach[1]),
        }
    }

    fn from_wire(wire: Aims) -> Result<Self> {
        Ok(Self {
            look: read(wire.look)?,
            aim: read(wire.aim)?,
            reach: [read(wire.right_hand)?, read(wire.left_hand)?],
        })
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Target {
    #[prost(oneof = "TargetKind", tags = "1, 2, 3")]
    kind: Option<TargetKind>,
}

#[derive(Clone, PartialEq, Oneof)]
enum TargetKind {
    #[prost(message, tag = "1")]
    Point(Vector),
    #[prost(uint64, tag = "2")]
    Player(u64),
    #[prost(uint64, tag = "3")]
    Prop(u64),
}

impl Tagged for Option<motion::Target> {
    type Wire = Target;

    fn to_wire(&self) -> Target {
        let kind = self.map(|target| match target {
            motion::Target::Point(point) => TargetKind::Point(point.to_wire()),
            motion::Target::Player(id) => TargetKind::Player(id),
            motion::Target::Prop(id) => TargetKind::Prop(id),
        });
        Target { kind }
    }

    fn from_wire(wire: Target) -> Result<Self> {
        Ok(match wire.kind {
            Some(TargetKind::Point(point)) => {
                Some(motion::Target::Point(Tagged::from_wire(point)?))
            }
            Some(TargetKind::Player(id)) => Some(motion::Target::Player(id)),
            Some(TargetKind::Prop(id)) => Some(motion::Target::Prop(id)),
            None => None,
        })
    }
}
