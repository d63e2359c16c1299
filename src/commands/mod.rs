//! One module for each command, and what they print.

mod bots;
mod demo;
mod frames;
mod join;
mod serve;
mod sketch;
mod summary;
mod terminal;

use std::io::{self, Write};

pub use self::bots::bots;
pub use self::demo::demo;
pub use self::join::join;
pub use self::serve::serve;
use crate::Failure;

pub fn reference() -> Result<(), Failure> {
    until_unread(io::stdout().write_all(whipcord_scripting::reference_page().as_bytes()))
}

/// Output that nobody reads any more, as behind `head`, is no failure.
fn until_unread(result: io::Result<()>) -> Result<(), Failure> {
    Ok(result.or_else(|error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(error) })?)
}

/// Calls `on_signal` for each Ctrl+C or request to terminate. Call it inside a tokio runtime.
fn on_signals(mut on_signal: impl FnMut() + Send + 'static) -> io::Result<()> {
    #[cfg(unix)]
    let (mut interrupt, mut terminate) = {
        use tokio::signal::unix::{SignalKind, signal};
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?)
    };
    #[cfg(windows)]
    let (mut interrupt, mut terminate) = (tokio::signal::windows::ctrl_c()?, tokio::signal::windows::ctrl_close()?);
    tokio::spawn(async move {
        while tokio::select! { got = interrupt.recv() => got, got = terminate.recv() => got }.is_some() {
            on_signal();
        }
    });
    Ok(())
}
