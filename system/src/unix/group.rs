//! Processes that end with this one, even if it is killed.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

/// A process group, led by a shell that kills all of it as soon as its input closes.
#[derive(Debug)]
pub struct ProcessGroup(Child);

impl ProcessGroup {
    /// Creates an empty group.
    pub fn new() -> io::Result<Self> {
        let mut guard = Command::new("/bin/sh");
        guard.args(["-c", "read _; kill -9 0"]).process_group(0);
        guard
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .map(Self)
    }

    /// Starts a process in the group. Those that it starts are in it too.
    pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        command.process_group(self.0.id() as i32).spawn()
    }

    /// Kills all its processes, as dropping it does.
    pub fn kill(&mut self) {
        // Waiting closes its input first.
        _ = self.0.wait();
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        self.kill();
    }
}
