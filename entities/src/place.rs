//! The part that says where an entity is.

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};
use whipcord_motion::{Glide, Leg, PropPlace, Transform};

use crate::{DEFAULT_DIMENSION, Id, Placement, Simulated, ranges};

/// Where an entity is, and how its movement reaches clients.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Place {
    /// It has no position, so it is never in view and never drawn.
    #[default]
    Nowhere,
    /// It moves continuously, like a player. Its movement is streamed in datagrams.
    Streamed(Placement),
    /// It stays where a script puts it, like a prop. Each change is sent reliably.
    Scripted(ScriptedPlace),
}

impl Place {
    /// The placement, if the movement is streamed.
    pub fn streamed(&self) -> Option<&Placement> {
        if let Self::Streamed(placement) = self {
            Some(placement)
        } else {
            None
        }
    }

    /// The same as [`streamed`](Self::streamed), for changing it.
    pub fn streamed_mut(&mut self) -> Option<&mut Placement> {
        if let Self::Streamed(placement) = self {
            Some(placement)
        } else {
            None
        }
    }

    /// The place, if a script sets it.
    pub fn scripted(&self) -> Option<&ScriptedPlace> {
        if let Self::Scripted(place) = self {
            Some(place)
        } else {
            None
        }
    }

    /// The same as [`scripted`](Self::scripted), for changing it.
    pub fn scripted_mut(&mut self) -> Option<&mut ScriptedPlace> {
        if let Self::Scripted(place) = self {
            Some(place)
        } else {
            None
        }
    }

    /// The entity that this one is attached to.
    pub fn holder(&self) -> Option<Id> {
        Some(self.scripted()?.attachment?.holder)
    }

    /// The dimension and the position in the world. An attached entity has none of its own.
    pub fn location(&self) -> Option<(u32, DVec3)> {
        match self {
            Self::Streamed(placement) => Some((placement.dimension, placement.movement.position)),
            Self::Scripted(place) if place.attachment.is_none() => {
                Some((place.dimension, place.position))
            }
            Self::Scripted(_) | Self::Nowhere => None,
        }
    }

    pub(crate) fn is_valid(&self, joints: usize) -> bool {
        match self {
            Self::Nowhere => true,
            Self::Streamed(placement) => placement.is_valid(),
            Self::Scripted(place) => place.is_valid(joints),
        }
    }
}

/// The joint that an attached entity follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attachment {
    /// The entity that carries it.
    pub holder: Id,
    /// An index into the skeleton's joints, or a [model's node](whipcord_motion::rig::NODE_JOINT).
    /// On a holder whose movement is not streamed, such as a
    /// prop, it is 0 and stands for the holder's own position.
    pub joint: u16,
}

/// A place that a script has set: in the world, or on another entity's joint.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ScriptedPlace {
    /// In the world, or in the joint's frame if the entity is attached.
    pub position: DVec3,
    /// In the same frame as `position`.
    pub rotation: DQuat,
    /// Ignored while the entity is attached, because it is then seen wherever its holder is.
    pub dimension: u32,
    /// The joint that the entity follows.
    pub attachment: Option<Attachment>,
    /// The path along which clients show the entity moving to `position`.
    pub glide: Option<Box<Glide>>,
    /// The angular velocity during the glide, in rad/s, on top of the glide's own rotations.
    /// `rotation` includes the whole of that turn.
    pub spin: DVec3,
    /// Whether a game should fix the entity straight to the joint's bone, without any grip of its
    /// own. Whipcord only carries it.
    pub on_bone: bool,
    /// Set while the entity has a rigid body, which the server may have moved on since.
    pub simulated: Option<Simulated>,
}

impl ScriptedPlace {
    /// A place in the dimension that players start in.
    pub fn new(position: DVec3, rotation: DQuat) -> Self {
        Self {
            position,
            rotation,
            dimension: DEFAULT_DIMENSION,
            attachment: None,
            glide: None,
            spin: DVec3::ZERO,
            on_bone: false,
            simulated: None,
        }
    }

    /// Where the entity is shown at a server time, in the same frame as `position`.
    pub fn shown(&self, now: f64) -> Transform {
        let gliding = self
            .glide
            .as_ref()
            .and_then(|glide| glide.spun_at(self.spin, now));
        gliding.unwrap_or(self.transform())
    }

    /// Where the entity is once any glide has ended.
    pub fn transform(&self) -> Transform {
        Transform {
            position: self.position,
            rotation: self.rotation,
        }
    }

    /// Where inverse kinematics finds the entity at a server time.
    pub fn ik_target(&self, now: f64) -> PropPlace {
        self.ik_target_at(self.shown(now).position)
    }

    /// Where inverse kinematics finds the entity while it is shown at this position.
    pub fn ik_target_at(&self, position: DVec3) -> PropPlace {
        match self.attachment {
            Some(Attachment { holder, joint }) => PropPlace::Attached {
                holder,
                joint: joint.into(),
                offset: position,
            },
            None => PropPlace::Free(position),
        }
    }

    fn is_valid(&self, joints: usize) -> bool {
        ranges::COORDINATE.contains_all(self.position)
            && self.rotation.is_normalized()
            && self.glide.as_deref().is_none_or(is_valid_glide)
            && ranges::SPIN.contains_all(self.spin)
            && (self.simulated).is_none_or(|stamp| ranges::SERVER_TIME.contains(stamp.time))
            && self
                .attachment
                .is_none_or(|attachment| is_joint(attachment.joint, joints))
    }
}

/// Follows a prop through the props that carry it, to the first that is free or on a joint. It
/// returns that one's place, and where the prop is in the same frame as that place's `position`.
///
/// `find` gives an entity's scripted place, and where it is shown in that place's frame.
pub fn outermost_place<'a>(
    id: Id,
    find: impl Fn(Id) -> Option<(&'a ScriptedPlace, Transform)>,
) -> Option<(&'a ScriptedPlace, Transform)> {
    let (mut place, mut shown) = find(id)?;
    // The limit also ends a circle of attachments, which only a faulty server could send.
    for _ in 0..=ranges::ATTACH_DEPTH {
        let holder = place.attachment.map(|attachment| attachment.holder);
        let Some((holder_place, holder_shown)) = holder.and_then(&find) else {
            return Some((place, shown));
        };
        (place, shown) = (holder_place, holder_shown.then(&shown));
    }
    None
}

/// Whether a number stands for one of this many joints, or could stand for a model's node.
pub(crate) fn is_joint(joint: u16, joints: usize) -> bool {
    use whipcord_motion::rig::{MAX_NODES, NODE_JOINT};
    usize::from(joint) < joints
        || joint
            .checked_sub(NODE_JOINT)
            .is_some_and(|node| usize::from(node) < MAX_NODES)
}

fn is_valid_glide(glide: &Glide) -> bool {
    let is_valid_leg = |leg: &Leg| {
        ranges::COORDINATE.contains_all(leg.position)
            && leg.rotation.is_normalized()
            && ranges::GLIDE_MS.contains(leg.seconds * 1000.0)
            && ranges::GLIDE_ARC.contains(leg.arc)
    };
    // A glide may start on an earlier glide's arc, which can be above the edge of the world.
    ranges::SERVER_TIME.contains(glide.start)
        && glide.position.length() < 1e9
        && glide.rotation.is_normalized()
        && ranges::PATH_LEGS.contains(&glide.legs.len())
        && glide.legs.iter().all(is_valid_leg)
}
