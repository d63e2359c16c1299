//! Runs a Whipcord server, its scripts and its clients in virtual time, over a simulated lossy
//! network. [`check`], resources' own [`tests`](testing) and [`replay`] are built on it.
//!
//! It runs the same logic as the real programs, with no sockets, threads or clock, so a minute
//! takes milliseconds and a failure can be run again.
//!
//! ```
//! use whipcord_harness::{Harness, LinkConditions};
//!
//! let script = "kcds.core.Events.on('playerReady', (player) => {
//!     player.setPhysicalProp({ kind: 'whip' });
//! });";
//! let mut harness = Harness::from_files(&[("resources/whip/server.js", script)], 1)?;
//! let ada = harness.join("Ada", LinkConditions::POOR);
//! harness.advance(1.0);
//! assert!(!harness.scene(ada).players()[0].lash.is_empty());
//! # Ok::<(), whipcord_harness::HarnessError>(())
//! ```
#![warn(missing_docs)]

mod check;
mod client;
mod client_side;
mod compat;
mod finding;
mod harness;
mod hearing;
mod link;
mod lua_lints;
mod models;
pub mod replay;
mod scratch;
mod script_log;
mod subject;
pub mod testing;
mod walk;

pub use check::check;
pub use client::SimulatedClient;
#[allow(deprecated)]
pub use compat::{Link, Visit};
pub use finding::Finding;
pub use harness::{ClientId, Harness, HarnessError};
pub use hearing::Heard;
pub use link::LinkConditions;
pub use scratch::scratch_server;
pub use subject::Subject;
