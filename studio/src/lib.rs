//! Whipcord's studio: import, lash design, checks, edits, pictures, export and MCP.
//!
//! Each [`Command`] is one struct of options, from which its flags and its MCP schema are both derived.
#![warn(missing_docs)]

pub mod check;
mod command;
mod desk;
mod edit;
mod error;
mod export;
mod folder;
mod import;
mod input;
mod inspect;
mod lash;
mod literal;
pub mod mcp;
mod mesh;
mod numbers;
mod rehearsal;
mod render;
mod rope_keys;
mod schema;
mod source;
mod track;

pub use command::Command;
pub use error::Error;
pub use input::{
    Document, animation_json, default_prop, parse_prop, read_animation, read_document,
};
pub use rehearsal::{Frame, Rehearsal};
pub use rope_keys::{RopeKeys, read_rope_keys};
