//! A socket to a child process.

use std::io::{self, PipeWriter, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::ProcessGroup;

/// Carries bytes to and from a child without blocking, beside its standard streams. The child has it as descriptor 3, and
/// its doorbell as descriptor 4.
#[derive(Debug)]
pub struct Channel {
    socket: UnixStream,
    doorbell: Option<ChildStdin>,
}

impl Channel {
    /// Starts the child in `group`, with no input. Its output and its errors go to `printed`.
    pub fn spawn(
        command: Command,
        has_doorbell: bool,
        group: &ProcessGroup,
        printed: PipeWriter,
    ) -> io::Result<(Self, Child)> {
        let (socket, theirs) = UnixStream::pair()?;
        socket.set_nonblocking(true)?;
        let mut shell = Command::new("/bin/sh");
        shell
            .args(["-c", r#"exec "$@" 3<&1 1>&2 4<&0 </dev/null"#, "sh"])
            .arg(command.get_program())
            .args(command.get_args());
        shell.envs(
            command
                .get_envs()
                .filter_map(|(name, value)| Some((name, value?))),
        );
        shell.current_dir(command.get_current_dir().unwrap_or(".".as_ref()));
        shell.stdin(if has_doorbell {
            Stdio::piped()
        } else {
            Stdio::null()
        });
        let mut child = group.spawn(shell.stdout(OwnedFd::from(theirs)).stderr(printed))?;
        let doorbell = child.stdin.take();
        Ok((Self { socket, doorbell }, child))
    }

    /// Sends a byte to the doorbell, if there is one.
    pub fn ring(&mut self) {
        // If the child has ended, reading says so.
        _ = self.doorbell.as_mut().map(|bell| bell.write(&[0]));
    }

    /// Waits until there is something to read, or room for what is `unsent`. It returns `false` if the time ran out.
    pub fn wait(&mut self, unsent: &[u8], timeout: Duration) -> bool {
        let mut wanted = PollFlags::IN;
        wanted.set(PollFlags::OUT, !unsent.is_empty());
        let timeout = Timespec::try_from(timeout).unwrap_or_default();
        poll(&mut [PollFd::new(&self.socket, wanted)], Some(&timeout)) != Ok(0)
    }

    /// Reads what has arrived, or fails with `WouldBlock`. It gives 0 at the end.
    pub fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.socket.read(buffer)
    }

    /// Writes what there is room for, or fails with `WouldBlock`.
    pub fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.socket.write(bytes)
    }
}
