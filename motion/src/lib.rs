//! Poses, lashes and ropes: the one implementation that the server and every client share.
//!
//! The crate is pure maths, with no I/O and no clock. Units are metres, seconds and degrees. The
//! world is z-up with a floor at z = 0. In a body's frame, x points right and y points forward.
//!
//! Start with [`Poser`], which turns an [`AnimationState`] into joint positions, and with [`rope`],
//! which simulates ropes, chains and whips.
#![warn(missing_docs)]

mod animation;
mod animation_state;
mod bounds;
mod capsule;
mod character;
mod clip;
pub mod cloth;
mod compat;
mod events;
mod footing;
mod gait;
mod gait_spec;
mod glide;
mod held;
mod humanoid;
mod ik;
mod key_lash;
mod lash;
mod legs;
mod library;
mod mixer;
mod pace;
mod playing;
mod poser;
mod prop_mixer;
mod restart;
pub mod rig;
pub mod rope;
mod skeleton;
mod stride;
mod sweep;
mod track;
mod transform;

pub use animation::{Animation, Blend, EventKind, Key, LashTrack, MeshKey, TimedEvent, TrackSpace};
pub use animation_state::{Action, Aims, AnimationState, Easing, Fade, Layer, Target};
pub use bounds::Bounds;
pub use capsule::Capsule;
pub use character::Character;
pub use clip::{Clip, smoothstep};
#[allow(deprecated)]
pub use compat::Performance;
pub use events::EventCursors;
pub use footing::{Footing, Ground, Locomotion, TURN_SECONDS};
pub use gait::{RUN_SPEED, Stance, WALK_SPEED, cadence};
pub use gait_spec::{GaitSpec, MAX_CLIP_JOINTS, MAX_CLIP_KEYS, MAX_CLIP_SECONDS};
pub use glide::{Glide, Leg};
pub use held::{Collide, Grip, HANDLE_LENGTH, Hand, PhysicalProp, Physics, PropKind, PropSetting};
pub use lash::{Holding, LashSource};
pub use library::{Asset, Definition, DefinitionId, Library, MAX_BLEND_MEMBERS, Mix, Playable};
pub use pace::{Pace, goes_backward};
pub use playing::{Moment, Playhead, Playing};
pub use poser::{Actor, Body, Poser, PropPlace, Stage};
pub use restart::restarted;
pub use skeleton::{
    CapsuleSpec, Joint, JointMask, JointSpec, Limb, MAX_CAPSULES, MAX_JOINTS, Skeleton,
    SkeletonError, SkeletonSpec, is_plain_name,
};
pub use sweep::{Contact, Hitbox, LashMove, sweep};
pub use track::slerp_direction;
pub use transform::{Transform, turn_from_degrees};
