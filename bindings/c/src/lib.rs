//! The Whipcord client library for C. `include/whipcord.h` and the C# binding's types are generated from this crate.
//!
//! The modules under `api` are all that a caller sees. The others turn a scene into those types.
#![allow(unsafe_code, reason = "C passes raw pointers")]
#![warn(missing_docs)]

mod api;
mod axes;
mod boundary;
mod connection;
mod handles;
mod writer;

pub use api::connecting::*;
pub use api::entities::*;
pub use api::events::*;
pub use api::files::*;
pub use api::frame::*;
pub use api::input::*;
pub use api::presentation::*;
pub use api::values::*;
