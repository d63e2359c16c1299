//! The signals that ask a command to end.

use std::io;

/// Calls `on_signal` for each Ctrl+C or request to terminate, and when the terminal closes. Call it
/// inside a tokio runtime.
#[cfg(unix)]
pub fn on_signals(mut on_signal: impl FnMut() + Send + 'static) -> io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    // `nohup` starts a program with SIGHUP ignored, and a handler would undo that.
    let hang_up = (!is_hang_up_ignored()).then(|| signal(SignalKind::hangup()));
    let mut hang_up = hang_up.transpose()?;
    tokio::spawn(async move {
        loop {
            tokio::select! {
                Some(()) = interrupt.recv() => {}
                Some(()) = terminate.recv() => {}
                Some(()) = async { hang_up.as_mut()?.recv().await } => {}
                else => return,
            }
            // A terminal that closes can send SIGHUP twice, so it never counts as a second signal.
            // tokio keeps its handler installed.
            hang_up = None;
            on_signal();
        }
    });
    Ok(())
}

#[cfg(unix)]
#[allow(unsafe_code, reason = "only sigaction tells how a signal is handled")]
fn is_hang_up_ignored() -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut current) == 0
            && current.sa_sigaction == libc::SIG_IGN
    }
}

/// Calls `on_signal` for each Ctrl+C or Ctrl+Break, and when the console closes or the system shuts
/// down. After those two, Windows waits about 5 s. Call it inside a tokio runtime.
#[cfg(windows)]
pub fn on_signals(mut on_signal: impl FnMut() + Send + 'static) -> io::Result<()> {
    use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close, ctrl_shutdown};

    let (mut interrupt, mut stop) = (ctrl_c()?, ctrl_break()?);
    let (mut close, mut shutdown) = (ctrl_close()?, ctrl_shutdown()?);
    tokio::spawn(async move {
        loop {
            tokio::select! {
                Some(()) = interrupt.recv() => {}
                Some(()) = stop.recv() => {}
                Some(()) = close.recv() => {}
                Some(()) = shutdown.recv() => {}
                else => return,
            }
            on_signal();
        }
    });
    Ok(())
}
