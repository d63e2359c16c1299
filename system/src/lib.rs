//! What Whipcord does differently on Linux, macOS and Windows, behind one interface.
#![warn(missing_docs)]

#[cfg(any(unix, windows))]
#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod native;

pub mod files;
mod usage;

#[cfg(any(unix, windows))]
pub use native::{Channel, ProcessGroup};
pub use usage::Usage;

/// Keeps Ctrl+C and a closing terminal from a child, so that its parent can stop it in good order.
pub fn detach_from_terminal(command: &mut std::process::Command) -> &mut std::process::Command {
    #[cfg(any(unix, windows))]
    native::detach_from_terminal(command);
    command
}
