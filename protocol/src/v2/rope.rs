//! Ropes between things.

use glam::DVec3;
use prost::Message;
use whipcord_entities as entities;

use super::playback::PhysicalProp;
use super::tagged::{Result, Tagged, Vector, narrow, read, read_optional, write, write_optional};

#[derive(Clone, PartialEq, Message)]
pub(super) struct Rope {
    /// Its kind, size and physics. The hand and the grip are left out.
    #[prost(message, optional, tag = "1")]
    prop: Option<PhysicalProp>,
    #[prost(message, optional, tag = "2")]
    from: Option<RopeEnd>,
    #[prost(message, optional, tag = "3")]
    to: Option<RopeEnd>,
    #[prost(bool, tag = "4")]
    tether: bool,
    /// Left out if it is the default dimension.
    #[prost(uint32, optional, tag = "5")]
    dimension: Option<u32>,
    #[prost(message, optional, tag = "6")]
    dropped_at: Option<Vector>,
}

impl Tagged for entities::Rope {
    type Wire = Rope;

    fn to_wire(&self) -> Rope {
        let mut prop = self.as_prop();
        prop.grip.pitch = 0.0;
        Rope {
            prop: write(&prop),
            from: write_optional(&self.ends[0]),
            to: write_optional(&self.ends[1]),
            tether: self.tether,
            dimension: Some(self.dimension).filter(|&own| own != entities::DEFAULT_DIMENSION),
            dropped_at: write(&self.dropped_at),
        }
    }

    fn from_wire(wire: Rope) -> Result<Self> {
        let prop: whipcord_motion::PhysicalProp = read(wire.prop)?;
        let ends = [read_optional(wire.from)?, read_optional(wire.to)?];
        let mut rope = Self::new(prop.length, ends);
        (rope.kind, rope.segments, rope.physics) = (prop.kind, prop.segments, prop.physics);
        rope.tether = wire.tether;
        rope.dimension = wire.dimension.unwrap_or(entities::DEFAULT_DIMENSION);
        rope.dropped_at = read(wire.dropped_at)?;
        Ok(rope)
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct RopeEnd {
    /// In the world, or on the entity if there is one.
    #[prost(message, optional, tag = "1")]
    position: Option<Vector>,
    #[prost(uint64, optional, tag = "2")]
    entity: Option<u64>,
    #[prost(uint32, optional, tag = "3")]
    joint: Option<u32>,
}

impl Tagged for entities::RopeEnd {
    type Wire = RopeEnd;

    fn to_wire(&self) -> RopeEnd {
        let (position, joint) = match *self {
            Self::Point(point) => (point, None),
            Self::Entity { joint, offset, .. } => (offset, joint),
        };
        RopeEnd {
            position: write(&position),
            entity: self.entity(),
            joint: joint.map(u32::from),
        }
    }

    fn from_wire(wire: RopeEnd) -> Result<Self> {
        let position: DVec3 = read(wire.position)?;
        Ok(match wire.entity {
            None => Self::Point(position),
            Some(id) => Self::Entity {
                id,
                joint: wire.joint.map(narrow).transpose()?,
                offset: position,
            },
        })
    }
}
