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

/// Gives free memory back to the system, where the allocator doesn't by itself. It can take milliseconds.
pub fn release_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[allow(
        unsafe_code,
        reason = "glibc keeps free pages in the middle of its heaps until it is asked"
    )]
    // SAFETY: it takes no pointer, and any thread may call it.
    unsafe {
        libc::malloc_trim(0);
    }
}
