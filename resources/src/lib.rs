//! Finds and reads a Whipcord server folder: its settings, its resources, and the modules that
//! scripts require.
//!
//! These files are edited by hand and copied between systems, so text encodings, path separators
//! and letter case are forgiven. What is really wrong becomes a [`Problem`] that names the file,
//! the line and the fix.
//!
//! ```
//! use whipcord_resources::{Edition, ServerFolder};
//!
//! # let scratch = tempfile::tempdir()?;
//! # let dir = scratch.path();
//! # std::fs::create_dir_all(dir.join("resources/hello"))?;
//! let manifest = r#"{ "name": "hello", "kcds": { "edition": 2 } }"#;
//! std::fs::write(dir.join("resources/hello/package.json"), manifest)?;
//! std::fs::write(dir.join("resources/hello/server.js"), "console.log('hello')")?;
//!
//! let loaded = ServerFolder::open(dir, &[])?.load();
//! for problem in &loaded.problems {
//!     eprintln!("{problem}");
//! }
//! assert_eq!(loaded.resources[0].name, "hello");
//! assert_eq!(loaded.resources[0].edition, Edition::Two);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs)]

mod catalog;
mod compat;
mod config;
mod edition;
mod engine;
mod folder;
mod javascript;
mod json;
mod layout;
mod listing;
mod manifest;
mod module_request;
mod modules;
pub mod private_file;
mod problem;
mod resource;
mod runtime;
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
pub use config::{Config, commented_json};
pub use edition::{Difference, Edition};
pub use engine::JsEngine;
pub use folder::{OpenError, ServerFolder, SkeletonFile};
pub use javascript::{
    Callee, Column, CompiledModule, JAVASCRIPT_EXTENSIONS, SourceMap, SourceMapLink, syntax_error,
};
pub use listing::is_skipped_name;
pub use manifest::manifest_schema;
pub use module_request::RequestKind;
pub use modules::{
    ModuleError, ModuleFault, ModuleFiles, ModuleResolver, locate_module, resolve_module,
};
pub use problem::{Problem, Severity};
pub use resource::{
    ClientFile, Dependency, ErrorBehavior, Language, LoadedResource, Resource, Script, Scripts,
};
pub use runtime::Runtime;
pub use scan::Loaded;
pub use settings::{
    AddressRange, ExtraSettings, GaitClips, Settings, WebSettings, settings_schema,
};
pub use text::read_text;
