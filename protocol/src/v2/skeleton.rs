//! A skeleton, with the clips of its gait.

use prost::Message;
use whipcord_motion as motion;

use super::animation::Animation;
use super::tagged::{
    List, Result, Tagged, Vector, read, read_list, read_optional, write, write_list, write_optional,
};

#[derive(Clone, PartialEq, Message)]
pub(super) struct Skeleton {
    /// Of [`Joint`].
    #[prost(bytes = "vec", repeated, tag = "1")]
    joints: List,
    /// Of [`Capsule`].
    #[prost(bytes = "vec", repeated, tag = "2")]
    capsules: List,
    #[prost(message, optional, tag = "3")]
    gait: Option<Gait>,
}

impl Tagged for motion::SkeletonSpec {
    type Wire = Skeleton;

    fn to_wire(&self) -> Skeleton {
        Skeleton {
            joints: write_list(&self.joints),
            capsules: write_list(&self.capsules),
            gait: write_optional(&self.gait),
        }
    }

    fn from_wire(wire: Skeleton) -> Result<Self> {
        Ok(Self {
            joints: read_list(wire.joints, motion::MAX_JOINTS)?,
            capsules: read_list(wire.capsules, motion::MAX_CAPSULES)?,
            gait: read_optional(wire.gait)?,
        })
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Joint {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(string, optional, tag = "2")]
    parent: Option<String>,
    #[prost(message, optional, tag = "3")]
    offset: Option<Vector>,
    #[prost(message, optional, tag = "4")]
    rotation: Option<Vector>,
}

impl Tagged for motion::JointSpec {
    type Wire = Joint;

    fn to_wire(&self) -> Joint {
        Joint {
            name: self.name.clone(),
            parent: self.parent.clone(),
            offset: write(&self.offset),
            rotation: write_optional(&self.rotation),
        }
    }

    fn from_wire(wire: Joint) -> Result<Self> {
        Ok(Self {
            name: wire.name,
            parent: wire.parent,
            offset: read(wire.offset)?,
            rotation: read_optional(wire.rotation)?,
        })
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Capsule {
    #[prost(string, tag = "1")]
    from: String,
    #[prost(string, tag = "2")]
    to: String,
    #[prost(double, tag = "3")]
    radius: f64,
}

impl Tagged for motion::CapsuleSpec {
    type Wire = Capsule;

    fn to_wire(&self) -> Capsule {
        Capsule {
            from: self.from.clone(),
            to: self.to.clone(),
            radius: self.radius,
        }
    }

    fn from_wire(wire: Capsule) -> Result<Self> {
        Ok(Self {
            from: wire.from,
            to: wire.to,
            radius: wire.radius,
        })
    }
}

#[derive(Clone, PartialEq, Message)]
pub(super) struct Gait {
    #[prost(message, optional, tag = "1")]
    idle: Option<Animation>,
    #[prost(message, optional, tag = "2")]
    walk: Option<Animation>,
    #[prost(message, optional, tag = "3")]
    run: Option<Animation>,
}

impl Tagged for motion::GaitSpec {
    type Wire = Gait;

    fn to_wire(&self) -> Gait {
        Gait {
            idle: write_optional(&self.idle),
            walk: write_optional(&self.walk),
            run: write_optional(&self.run),
        }
    }

    fn from_wire(wire: Gait) -> Result<Self> {
        Ok(Self {
            idle: read_optional(wire.idle)?,
            walk: read_optional(wire.walk)?,
            run: read_optional(wire.run)?,
        })
    }
}
