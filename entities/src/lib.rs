//! The entity model that scripts, the server and clients share, and the limits on what an entity
//! may hold.
//!
//! An [`Entity`] is an [`Id`] with parts. There are no kinds: a player is an entity that a client
//! owns and whose movement is streamed, and a prop is an entity with a model that a script has put
//! somewhere.
//!
//! ```
//! use glam::{DQuat, DVec3};
//! use whipcord_entities::{Entity, Part, PartName, Place, ScriptedPlace};
//!
//! let mut barrel = Entity::default();
//! barrel.place = Place::Scripted(ScriptedPlace::new(DVec3::new(4.0, 0.0, 0.0), DQuat::IDENTITY));
//! barrel.look.model = Some("barrel.glb".into());
//!
//! // A change replaces one part, and only that part is replicated.
//! let changed = barrel.apply(Part::State("full".into(), Some("true".into())));
//! assert_eq!(changed, PartName::State("full".into()));
//! assert_eq!(barrel.state["full"], "true");
//! ```
//!
//! These types have no format of their own. `whipcord-protocol` converts them for the network and
//! for recordings, so they can gain fields without changing any released format.
#![warn(missing_docs)]

mod animation;
mod appearance;
mod body;
mod cloth;
mod collider;
mod entity;
mod health;
mod look;
mod model_names;
mod movement;
mod number;
mod place;
pub mod presentation;
pub mod ranges;
mod root_motion;
mod rope;
mod shared_animations;
mod simulated;
pub mod text;

pub use animation::{is_valid_asset, is_valid_definition};
pub use appearance::{
    Appearance, COLORED_PARTS, Dangle, Image, Material, Nameplate, RiggedModel, Worn,
};
pub use body::{Body, PropPhysics};
pub use cloth::Cloth;
pub use collider::{Collider, MeshFile, MeshPart, Primitive, Walls};
pub use entity::{Entity, Owner, Part, PartName};
pub use health::Health;
pub use look::Look;
pub use model_names::{ModelNames, is_model_file};
pub use movement::{Lock, LookLimits, MAX_SPEED, Movement, Placement, wrap_degrees};
pub use place::{Attachment, Place, ScriptedPlace, outermost_place};
pub use root_motion::{RootMotion, along_path};
pub use rope::{Rope, RopeEnd, RopeIndex};
pub use shared_animations::{SharedAnimations, SharedBase};
pub use simulated::{BodyMove, Simulated};

/// An entity's id. All entities share one sequence, and no id is used twice.
pub type Id = u64;

/// The ids above this are for what a client's own scripts make, which no server knows of.
pub const LOCAL_IDS: Id = 1 << 52;

/// The entity whose state is `World.state`. It exists once a value has been set.
pub const WORLD_ID: Id = LOCAL_IDS - 1;

/// The dimension that players start in.
pub const DEFAULT_DIMENSION: u32 = u32::MAX;
