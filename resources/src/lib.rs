//! Finds and reads a Whipcord server folder: its settings, its resources, and the modules that scripts require.
//!
//! These files are edited by hand and copied between systems, so text encodings, path separators and letter case are
//! forgiven. What is really wrong becomes a [`Problem`] that names the file, the line and the fix.
//!
//! ```no_run
//! use whipcord_resources::ServerFolder;
//!
//! let folder = ServerFolder::open("my-server".as_ref(), &[("port".into(), "7000".into())])?;
//! let loaded = folder.load();
//! for problem in &loaded.problems {
//!     eprintln!("{problem}");
//! }
//! for resource in loaded.resources.iter().filter(|resource| resource.autostart) {
//!     println!("starting {}", resource.name);
//! }
//! # Ok::<(), whipcord_resources::OpenError>(())
//! ```

#![warn(missing_docs)]

mod catalog;
mod compat;
mod edition;
mod folder;
mod json;
mod layout;
mod listing;
mod manifest;
mod modules;
mod problem;
mod resource;
mod scan;
pub mod sealed;
mod serde_path;
mod settings;
mod text;
mod tree;
mod wording;

pub use catalog::Catalog;
#[allow(deprecated)]
pub use compat::Scan;
pub use edition::{Difference, Edition};
pub use folder::{OpenError, ServerFolder, SkeletonFile};
pub use manifest::manifest_schema;
pub use modules::{ModuleError, ModuleFiles, locate_module, resolve_module};
pub use problem::{Problem, Severity};
pub use resource::{
    ClientFile, Dependency, ErrorBehavior, Language, LoadedResource, Resource, Script, Scripts,
};
pub use scan::Loaded;
pub use settings::{ExtraSettings, GaitClips, Settings, settings_schema};
pub use text::read_text;
