//! Whipcord's script API, and the host that runs JavaScript and Lua against it.
//!
//! Scripts sit behind a message boundary: a [`ScriptHost`] takes a [`Tick`] and gives a [`Batch`]. Tests call it
//! directly; the server runs it in a [`ScriptProcess`].
#![warn(missing_docs)]

mod api;
mod boundary;
mod catalog;
pub mod clips;
mod declarations;
mod engine;
mod handle;
mod heartbeat;
mod host;
mod memory;
mod process;
pub mod recording;
mod run_id;
mod script_host;
mod world;

pub use boundary::*;
pub use declarations::{advice, generated_files, reference_page};
pub use host::{Mode, table};
pub use memory::CountingAllocator;
pub use process::{
    Death, Launcher, ProcessEvent, ScriptProcess, Stuck, run_guarded, run_script_process,
};
pub use script_host::ScriptHost;
