//! Where an entity is.

use glam::{DQuat, DVec3};
use prost::Message;
use whipcord_entities::{self as entities, ranges};
use whipcord_motion as motion;

use super::tagged::{
    List, Result, Tagged, Vector, narrow, read, read_list, read_optional, write, write_list,
    write_optional,
};

/// At most one of the two is set. With neither, the entity is nowhere that this release knows of.
#[derive(Clone, PartialEq, Message)]
pub(super) struct Place {
    #[prost(message, optional, tag = "1")]
    streamed: Option<Placement>,
    #[prost(message, optional, tag = "2")]
    scripted: Option<ScriptedPlace>,
}

impl Tagged for entities::Place {
    type Wire = Place;

    fn to_wire(&self) -> Place {
        Place {
            streamed: self.streamed().map(Tagged::to_wire),
            scripted: self.scripted().map(Tagged::to_wire),
        }
    }

    fn from_wire(wire: Place) -> Result<Self> {
        Ok(match (wire.streamed, wire.scripted) {
            (Some(placement), _) => Self::Streamed(Tagged::from_wire(placement)?),
            (None, Some(place)) => Self::Scripted(Tagged::from_wire(place)?),
            (None, None) => Self::Nowhere,
        })
    }
}

/// The default dimension is left out, since nearly everything is in it.
fn write_dimension(dimension: u32) -> Option<u32> {
    Some(dimension).filter(|&dimension| dimension != entities::DEFAULT_DIMENSION)
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Placement {
    #[prost(uint32, tag = "1")]
    epoch: u32,
    #[prost(uint32, tag = "2")]
    tag: u32,
    #[prost(message, optional, tag = "3")]
    movement: Option<Movement>,
    #[prost(uint32, optional, tag = "4")]
    dimension: Option<u32>,
    #[prost(message, optional, tag = "5")]
    lock: Option<Lock>,
}

impl Tagged for entities::Placement {
    type Wire = Placement;

    fn to_wire(&self) -> Placement {
        Placement {
            epoch: self.epoch,
            tag: self.tag,
            movement: write(&self.movement),
            dimension: write_dimension(self.dimension),
            lock: write(&self.lock),
        }
    }

    fn from_wire(wire: Placement) -> Result<Self> {
        Ok(Self {
            epoch: wire.epoch,
            tag: wire.tag,
            movement: read(wire.movement)?,
            dimension: wire.dimension.unwrap_or(entities::DEFAULT_DIMENSION),
            lock: read(wire.lock)?,
        })
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Movement {
    #[prost(double, tag = "1")]
    time: f64,
    #[prost(message, optional, tag = "2")]
    position: Option<Vector>,
    #[prost(double, tag = "3")]
    heading: f64,
    #[prost(message, optional, tag = "4")]
    velocity: Option<Vector>,
    #[prost(double, tag = "5")]
    stride: f64,
}

impl Tagged for entities::Movement {
    type Wire = Movement;

    fn to_wire(&self) -> Movement {
        Movement {
            time: self.time,
            position: write(&self.position),
            heading: self.heading,
            velocity: write(&self.velocity),
            stride: self.stride,
        }
    }

    fn from_wire(wire: Movement) -> Result<Self> {
        Ok(Self {
            time: wire.time,
            position: read(wire.position)?,
            heading: wire.heading,
            velocity: read(wire.velocity)?,
            stride: wire.stride,
        })
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Lock {
    #[prost(bool, tag = "1")]
    position: bool,
    #[prost(bool, tag = "2")]
    heading: bool,
    #[prost(message, optional, tag = "3")]
    limits: Option<LookLimits>,
}

impl Tagged for entities::Lock {
    type Wire = Lock;

    fn to_wire(&self) -> Lock {
        match self {
            Self::Free => Lock::default(),
            Self::Place => Lock {
                position: true,
                ..Lock::default()
            },
            Self::PlaceAndHeading(limits) => Lock {
                position: true,
                heading: true,
                limits: write_optional(limits),
            },
        }
    }

    fn from_wire(wire: Lock) -> Result<Self> {
        Ok(match (wire.position, wire.heading) {
            (false, _) => Self::Free,
            (true, false) => Self::Place,
            (true, true) => Self::PlaceAndHeading(read_optional(wire.limits)?),
        })
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct LookLimits {
    #[prost(double, tag = "1")]
    yaw: f64,
    #[prost(double, tag = "2")]
    up: f64,
    #[prost(double, tag = "3")]
    down: f64,
}

impl Tagged for entities::LookLimits {
    type Wire = LookLimits;

    fn to_wire(&self) -> LookLimits {
        LookLimits {
            yaw: self.yaw,
            up: self.up,
            down: self.down,
        }
    }

    fn from_wire(wire: LookLimits) -> Result<Self> {
        Ok(Self {
            yaw: wire.yaw,
            up: wire.up,
            down: wire.down,
        })
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct ScriptedPlace {
    #[prost(message, optional, tag = "1")]
    position: Option<Vector>,
    #[prost(message, optional, tag = "2")]
    rotation: Option<Vector>,
    #[prost(uint32, optional, tag = "3")]
    dimension: Option<u32>,
    #[prost(message, optional, tag = "4")]
    attachment: Option<Attachment>,
    #[prost(message, optional, tag = "5")]
    glide: Option<Glide>,
    /// Left out if it is zero.
    #[prost(message, optional, tag = "6")]
    spin: Option<Vector>,
    #[prost(bool, tag = "7")]
    on_bone: bool,
    #[prost(message, optional, tag = "15")]
    simulated: Option<Simulated>,
}

impl Tagged for entities::ScriptedPlace {
    type Wire = ScriptedPlace;

    fn to_wire(&self) -> ScriptedPlace {
        ScriptedPlace {
            position: write(&self.position),
            rotation: write(&self.rotation),
            dimension: write_dimension(self.dimension),
            attachment: write_optional(&self.attachment),
            glide: self.glide.as_deref().map(Tagged::to_wire),
            spin: (self.spin != DVec3::ZERO).then(|| self.spin.to_wire()),
            on_bone: self.on_bone,
            simulated: write_optional(&self.simulated),
        }
    }

    fn from_wire(wire: ScriptedPlace) -> Result<Self> {
        let mut value = Self::new(DVec3::ZERO, DQuat::IDENTITY);
        value.position = read(wire.position)?;
        value.rotation = read(wire.rotation)?;
        value.dimension = wire.dimension.unwrap_or(entities::DEFAULT_DIMENSION);
        value.attachment = read_optional(wire.attachment)?;
        value.glide = read_optional(wire.glide)?.map(Box::new);
        value.spin = read_optional(wire.spin)?.unwrap_or_default();
        value.on_bone = wire.on_bone;
        value.simulated = read_optional(wire.simulated)?;
        Ok(value)
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Simulated {
    #[prost(double, tag = "1")]
    time: f64,
    #[prost(uint32, tag = "2")]
    epoch: u32,
}

impl Tagged for entities::Simulated {
    type Wire = Simulated;

    fn to_wire(&self) -> Simulated {
        Simulated {
            time: self.time,
            epoch: self.epoch,
        }
    }

    fn from_wire(Simulated { time, epoch }: Simulated) -> Result<Self> {
        Ok(Self { time, epoch })
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Attachment {
    #[prost(uint64, tag = "1")]
    holder: u64,
    #[prost(uint32, tag = "2")]
    joint: u32,
}

impl Tagged for entities::Attachment {
    type Wire = Attachment;

    fn to_wire(&self) -> Attachment {
        Attachment {
            holder: self.holder,
            joint: self.joint.into(),
        }
    }

    fn from_wire(wire: Attachment) -> Result<Self> {
        Ok(Self {
            holder: wire.holder,
            joint: narrow(wire.joint)?,
        })
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Glide {
    #[prost(double, tag = "1")]
    start: f64,
    #[prost(message, optional, tag = "2")]
    position: Option<Vector>,
    #[prost(message, optional, tag = "3")]
    rotation: Option<Vector>,
    #[prost(bool, tag = "4")]
    smooth: bool,
    /// Of [`Leg`].
    #[prost(bytes = "vec", repeated, tag = "5")]
    legs: List,
}

impl Tagged for motion::Glide {
    type Wire = Glide;

    fn to_wire(&self) -> Glide {
        Glide {
            start: self.start,
            position: write(&self.position),
            rotation: write(&self.rotation),
            smooth: self.smooth,
            legs: write_list(&self.legs),
        }
    }

    fn from_wire(wire: Glide) -> Result<Self> {
        Ok(Self {
            start: wire.start,
            position: read(wire.position)?,
            rotation: read(wire.rotation)?,
            smooth: wire.smooth,
            legs: read_list(wire.legs, *ranges::PATH_LEGS.end())?,
        })
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Leg {
    #[prost(double, tag = "1")]
    seconds: f64,
    #[prost(message, optional, tag = "2")]
    position: Option<Vector>,
    #[prost(message, optional, tag = "3")]
    rotation: Option<Vector>,
    #[prost(double, tag = "4")]
    arc: f64,
}

impl Tagged for motion::Leg {
    type Wire = Leg;

    fn to_wire(&self) -> Leg {
        Leg {
            seconds: self.seconds,
            position: write(&self.position),
            rotation: write(&self.rotation),
            arc: self.arc,
        }
    }

    fn from_wire(wire: Leg) -> Result<Self> {
        Ok(Self {
            seconds: wire.seconds,
            position: read(wire.position)?,
            rotation: read(wire.rotation)?,
            arc: wire.arc,
        })
    }
}
