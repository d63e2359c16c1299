//! Whipcord's script API, and the host that runs JavaScript and Lua against it.
//!
//! Scripts sit behind a message boundary: a [`ScriptHost`] takes a [`Tick`] and gives a [`Batch`]. Tests call it
//! directly; the server runs it in a [`ScriptProcess`].
#![warn(missing_docs)]

mod api;
mod boundary;
mod engine;
mod handle;
mod host;
mod memory;
mod process;
mod world;

pub use api::reference_page;
pub use boundary::{
    Audience, Batch, Change, Command, ConnectionId, HttpRequest, HttpResponse, Input, Level, LogLine, Notice, Origin,
    Request, ResourceUsage, Response, Scope, Setup, StorageOp, Tick,
};
pub use host::{ScriptHost, table};
pub use memory::CountingAllocator;
pub use process::{Death, Launcher, ProcessEvent, ScriptProcess, run_script_process};
