//! Scripts on a thread, for a command that can simply end if one of them hangs.

use std::io;
use std::sync::mpsc::{self, RecvTimeoutError};

use whipcord_scripting_boundary::Watchdog;
use whipcord_scripting_boundary::heartbeat::{self, POLL};

use crate::{ScriptHost, memory};

/// A script that can't be interrupted. Its thread is still running, so the program should end.
#[derive(Debug, thiserror::Error)]
#[error(
    "a script of {resource} ran past its time limit (scriptTimeLimit) where it could not be interrupted: look for a pattern that backtracks, or a loop in a callback"
)]
pub struct Stuck {
    /// The resource that was running.
    pub resource: String,
}

/// Runs `work`, which may make [`ScriptHost`]s, on a thread with the stack that they need. Use it
/// once in a program.
pub fn run_guarded<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> io::Result<Result<T, Stuck>> {
    let heartbeat = heartbeat::install(&tempfile::tempfile()?)?;
    let (done, outcome) = mpsc::channel();
    let thread = std::thread::Builder::new()
        .name("scripts".into())
        .stack_size(ScriptHost::STACK_BYTES);
    thread.spawn(move || _ = done.send(work()))?;
    let mut watchdog = Watchdog::new(std::process::id());
    loop {
        match outcome.recv_timeout(POLL) {
            Ok(result) => return Ok(Ok(result)),
            Err(RecvTimeoutError::Disconnected) => {
                return Err(io::Error::other("the scripts' thread failed"));
            }
            Err(RecvTimeoutError::Timeout) => {}
        }
        let reading = heartbeat.read();
        // The work between calls is the command's own, and may take as long as it needs.
        if watchdog.is_stuck(&reading, false) && reading.running != 0 {
            return Ok(Err(Stuck {
                resource: memory::name_of(reading.running).unwrap_or_default(),
            }));
        }
    }
}
