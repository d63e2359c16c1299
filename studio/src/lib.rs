//! Whipcord's studio: lash design, checks, edits, pictures, export and MCP.
#![warn(missing_docs)]

pub mod check;
mod input;
mod numbers;
mod rehearsal;
mod rope_keys;
mod source;

pub use input::{Document, animation_json, default_prop, parse_prop, read_animation, read_document};
pub use rehearsal::{Frame, Rehearsal};
pub use rope_keys::{RopeKeys, read_rope_keys};
