//! Writes the lines of scripts and of the hub to the log.

use whipcord_scripting_boundary::{Level, LogLine};

pub(crate) fn log(
    LogLine {
        level,
        resource,
        text,
    }: &LogLine,
) {
    let resource = resource.as_deref();
    match level {
        Level::Debug => tracing::debug!(resource, message = text),
        Level::Info => tracing::info!(resource, message = text),
        Level::Warn => tracing::warn!(resource, message = text),
        Level::Error => tracing::error!(resource, message = text),
    }
}
