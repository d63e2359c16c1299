//! Whipcord's script API, and the host that runs JavaScript and Lua against it.
//!
//! Scripts sit behind a message boundary: a [`ScriptHost`] takes a tick and returns a batch of
//! changes. Tests call it directly, and the server runs it in a process of its own. The messages
//! and that process's supervisor are in [`whipcord_scripting_boundary`], so that the server links
//! no script engine.
#![warn(missing_docs)]
#![cfg_attr(
    target_family = "wasm",
    allow(dead_code, reason = "some of the host serves only boa")
)]

mod api;
mod catalog;
pub mod clips;
mod compat;
mod declarations;
mod engine;
mod handle;
mod host;
mod memory;
mod process;
mod run_id;
mod script_host;
#[cfg(target_family = "wasm")]
pub mod worker;
#[cfg(target_family = "wasm")]
mod worker_imports;
mod world;

#[allow(deprecated)]
pub use compat::{Batch, Change, ClientInput, Input, ProcessEvent, ScriptProcess, Tick, recording};
pub use declarations::{advice, csharp_sdk, generated_files, reference_page};
pub use memory::CountingAllocator;
pub use process::{Stuck, run_guarded, run_script_process};
pub use script_host::ScriptHost;
pub use whipcord_scripting_boundary::{
    Audience, ClientStep, Command, ConnectionId, Death, Fault, ForGame, ForRunner, Found,
    HttpRequest, HttpResponse, Launcher, Level, LogLine, Lookup, Mode, Notice, Origin, Request,
    ResourceUsage, Response, Scope, Setup, Side, StorageOp, TestInput, TestLink, TestStep,
    ThirdPerson, table,
};
