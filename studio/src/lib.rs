//! Whipcord's studio: the subcommands and the MCP server that import, edit, check, draw and export
//! animations.
//!
//! This crate handles flags, files and MCP. The edits, the lash designs and the check are in
//! [`whipcord_studio_edits`], which works on animations in memory. Each [`Command`] is one struct
//! of options, from which its flags and its MCP schema are both derived.
#![warn(missing_docs)]

mod command;
mod compat;
mod edit;
mod error;
mod export;
mod flags;
mod folder;
mod import;
mod input;
mod inspect;
mod lash;
mod literal;
pub mod mcp;
mod mesh;
mod operation;
mod options;
mod project;
mod render;
mod rope_keys;
mod saves;
mod session;
mod source;
mod tool;
mod workspace;

pub use command::Command;
#[allow(deprecated)]
pub use compat::Rehearsal;
pub use error::Error;
pub use input::{Document, default_prop, parse_prop, read_animation, read_document, read_skeleton};
pub use project::{Caller, Clip, OpenProject, Request};
pub use rope_keys::{RopeKeys, read_rope_keys};
pub use whipcord_studio_edits::{Frame, Playback, animation_json, check};
