//! One module for each command, and what they print.

mod bots;
mod check;
mod connect;
mod demo;
mod findings;
mod frames;
mod join;
mod links;
mod mcp;
mod play;
mod preview;
mod replay;
mod scaffold;
mod serve;
mod signals;
mod sketch;
mod storage;
mod studio;
mod summary;
mod terminal;
mod test;

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub use self::bots::{Bots, bots};
pub use self::check::{Check, check};
pub use self::demo::{Demo, demo};
pub use self::join::{Join, join};
pub use self::mcp::{Mcp, mcp};
pub use self::play::{PageArguments, Play, play};
pub use self::replay::{Replay, replay};
pub use self::scaffold::{New, Types, new, types};
pub use self::serve::serve;
use self::signals::on_signals;
pub use self::storage::{Storage, storage};
pub use self::studio::{Studio, studio};
pub use self::test::{Test, test};
use crate::Failure;

pub fn reference() -> Result<(), Failure> {
    ignore_broken_pipe(io::stdout().write_all(whipcord_scripting::reference_page().as_bytes()))
}

pub fn completions(shell: clap_complete::Shell) -> Result<(), Failure> {
    let mut script = Vec::new();
    clap_complete::generate(
        shell,
        &mut <crate::Arguments as clap::CommandFactory>::command(),
        "whipcord",
        &mut script,
    );
    ignore_broken_pipe(io::stdout().write_all(&script))
}

/// Treats a closed pipe as success, because a reader such as `head` may stop early.
fn ignore_broken_pipe(result: io::Result<()>) -> Result<(), Failure> {
    match result {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Returns a flag that Ctrl+C sets. It works for as long as the caller keeps the runtime that comes with it.
fn interrupt_flag() -> io::Result<(tokio::runtime::Runtime, Arc<AtomicBool>)> {
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .enable_io()
        .build()?;
    let interrupted = Arc::new(AtomicBool::new(false));
    let flag = interrupted.clone();
    runtime.block_on(async { on_signals(move || flag.store(true, Relaxed)) })?;
    Ok((runtime, interrupted))
}
