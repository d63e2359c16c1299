//! glTF clips, retargeted onto Whipcord's skeleton.
//!
//! Open a [`Model`], pair its rig with a skeleton to get a [`Retargeter`], and import clips from
//! that. [`Geometry`] reads a model's triangles, for colliders and cloth.
//!
//! ```
//! use whipcord_motion::Skeleton;
//! use whipcord_retarget::{Model, figure::Figure};
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("figure.glb");
//! std::fs::write(&path, Figure::default().glb())?;
//!
//! let model = Model::open(&path, folder.path())?;
//! let walk = model.retargeter(&Skeleton::humanoid(), &Default::default())?.clip("Walk")?;
//! assert_eq!(walk.length(), 1.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![warn(missing_docs)]

mod angles;
mod binding;
mod compat;
mod error;
#[cfg(not(target_family = "wasm"))]
pub mod fbx;
pub mod figure;
mod file;
mod fit;
mod floor;
mod import;
mod loops;
mod matching;
mod names;
pub mod rigged;
mod rigs;
mod sampled;
mod upright;

pub use angles::nearest_angles;
#[allow(deprecated)]
pub use compat::Take;
pub use error::Error;
pub use file::{Geometry, GeometryError, GlbWriter, Model, Purpose, clip_names, playable_name};
pub use import::{AngleError, Imported, Options, Retargeter};
pub use loops::Stretch;
pub use matching::JointMap;
pub use sampled::{Limits, SampledMotion};
