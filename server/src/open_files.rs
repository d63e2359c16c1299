//! The limit on the files and sockets that this process may have open.

/// Returns `u64::MAX` on a system that has no such limit.
pub(crate) fn limit() -> u64 {
    #[cfg(unix)]
    if let Some(limit) = rustix::process::getrlimit(rustix::process::Resource::Nofile).current {
        return limit;
    }
    u64::MAX
}
