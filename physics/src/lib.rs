//! The solid world: colliders, the rays that hit them, the characters that walk among them and the
//! rigid bodies that fall on them. It has no I/O and no clock.
//!
//! The scripts, the server and each client keep their own [`Solids`] in step with their entities.
//!
//! ```
//! use std::sync::Arc;
//!
//! use glam::{DQuat, DVec3, dvec3};
//! use whipcord_entities::{Collider, DEFAULT_DIMENSION, Entity, Place, Primitive, ScriptedPlace};
//! use whipcord_physics::Solids;
//!
//! let mut table = Entity::default();
//! table.place = Place::Scripted(ScriptedPlace::new(DVec3::ZERO, DQuat::IDENTITY));
//! table.body.collider = Some(Arc::new(Collider::Primitive(Primitive::Box, dvec3(2.0, 1.0, 0.8))));
//!
//! let mut solids = Solids::new(true);
//! solids.update(7, Some(&table), 0.0);
//! let hit = solids.raycast(DEFAULT_DIMENSION, DVec3::Z * 2.0, DVec3::NEG_Z, |_| true).unwrap();
//! assert_eq!(hit.id, Some(7));
//! assert!((hit.position.z - 0.8).abs() < 1e-9);
//! ```
#![warn(missing_docs)]

mod box_tree;
pub mod character;
pub mod convert;
pub mod dynamics;
mod mesh;
mod mesh_store;
#[cfg(feature = "navigation")]
pub mod navigation;
mod primitive;
mod ray;
mod scenery;
mod solid;
mod solids;

pub use box_tree::BoxTree;
pub use mesh::{Mesh, MeshError};
pub use parry3d_f64 as parry;
pub use ray::{Hit, Ray};
pub use scenery::StaticScenery;
pub use solid::{Solid, SolidKind};
pub use solids::Solids;

// parry's shapes never change, but they are behind `dyn`, which hides that. Without these, the
// released types that now hold solids would lose the two traits.
impl std::panic::UnwindSafe for Mesh {}
impl std::panic::RefUnwindSafe for Mesh {}
impl std::panic::UnwindSafe for Solid {}
impl std::panic::RefUnwindSafe for Solid {}
