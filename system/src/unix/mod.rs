//! Linux and macOS.

mod channel;
mod group;

use std::os::unix::process::CommandExt;
use std::process::Command;

pub use self::channel::Channel;
pub use self::group::ProcessGroup;

pub(crate) fn detach_from_terminal(command: &mut Command) {
    command.process_group(0);
}
