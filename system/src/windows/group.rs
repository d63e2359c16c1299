//! Processes that end with this one, even if it is killed.

use std::io;
use std::os::windows::io::AsRawHandle;
use std::process::{Child, Command};

use win32job::{ExtendedLimitInfo, Job};

/// A job object, whose processes Windows kills as soon as its handle closes.
#[derive(Debug)]
pub struct ProcessGroup(Option<Job>);

impl ProcessGroup {
    /// Creates an empty group.
    pub fn new() -> io::Result<Self> {
        let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
        Ok(Self(Some(job)))
    }

    /// Starts a process in the group. Those that it starts are in it too.
    pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        let job = self.0.as_ref().ok_or(io::ErrorKind::NotFound)?;
        let mut child = crate::detach_from_terminal(command).spawn()?;
        job.assign_process(child.as_raw_handle() as isize)
            .inspect_err(|_| _ = child.kill())?;
        Ok(child)
    }

    /// Kills all its processes, as dropping it does.
    pub fn kill(&mut self) {
        self.0 = None;
    }
}
