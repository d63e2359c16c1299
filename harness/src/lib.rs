//! A Whipcord server, its scripts and its clients in virtual time, over seeded lossy links.
//!
//! It runs the same logic as the real programs, with no sockets, threads or clock, so a minute takes milliseconds
//! and a failure can be run again.
#![warn(missing_docs)]

mod harness;
mod link;
mod scratch;
mod visit;

pub use harness::{ClientId, Harness, HarnessError};
pub use link::Link;
pub use scratch::scratch_server;
pub use visit::Visit;
