//! The boundary between a server and its scripts: the messages that cross it, the process on the
//! other side, and recordings of what has crossed.
//!
//! A [`Tick`] goes in and a [`Batch`] comes out, one at a time. Both are plain data, so this crate
//! links no script engine. [`ScriptProcess`] runs the scripts in a child process, and reports when
//! it has had to kill it.
//!
//! ```no_run
//! use whipcord_scripting_boundary::{Launcher, ProcessEvent, ScriptProcess, Setup, Tick};
//!
//! # fn example(setup: Setup) -> std::io::Result<()> {
//! let launcher = Launcher::new("whipcord".into(), vec!["script-process".into()]);
//! let process = ScriptProcess::spawn(&launcher, &setup, Vec::new(), |event| {
//!     if let ProcessEvent::Batch(batch) = event {
//!         println!("the scripts made {} changes", batch.changes.len());
//!     }
//! })?;
//! process.send(Tick::new(0.0, Vec::new()));
//! # Ok(())
//! # }
//! ```
#![warn(missing_docs)]

mod access;
mod batch;
mod bodies;
mod client;
pub mod clips;
mod command;
pub mod compat;

pub mod heartbeat;
mod notice;
pub mod pipe;
mod record;
pub mod recording;
mod request;
mod roster;
mod secrets;
mod setup;
mod supervisor;
mod table;
mod testing;
mod tick;
mod triangles;
pub mod v1;
mod watchdog;
pub mod worker;

pub use access::{Ban, Permissions, ban_notice, identity};
pub use batch::{Audience, Batch, Change, Owned, Scope};
pub use bodies::MovingBodies;
pub use client::{CameraPose, ClientInput, ForGame, ThirdPerson};
pub use command::Command;
pub use notice::{Fault, Found, Level, LogLine, Lookup, Notice, ResourceUsage};
pub use request::{
    FetchCommand, HttpRequest, HttpResponse, REDIRECT_STATUSES, Request, Response, StorageOp,
};
pub use secrets::Secrets;
pub use setup::{Mode, Setup, Side};
pub use supervisor::{Death, Launcher, ProcessEvent, ScriptProcess};
pub use table::table;
pub use testing::{ClientStep, ForRunner, TestAction, TestInput, TestLink, TestStep};
pub use tick::{ConnectionId, Input, Origin, Tick, ViewDelays};
pub use triangles::Triangles;
pub use watchdog::Watchdog;
