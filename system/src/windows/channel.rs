//! Named pipes to a child process.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, ErrorKind, PipeWriter, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, TryRecvError};
use std::time::Duration;

use interprocess::os::windows::named_pipe::{DuplexPipeStream, PipeListenerOptions, pipe_mode};
use interprocess::os::windows::security_descriptor::SecurityDescriptor;
use widestring::U16CString;

use super::ProcessGroup;

type Pipe = DuplexPipeStream<pipe_mode::Bytes>;

const CHUNK_BYTES: usize = 1 << 16;
/// A child that has sent this many chunks waits until they have been read.
const MOST_CHUNKS: usize = 16;

/// Carries bytes to and from a child without blocking, beside its standard streams.
///
/// The child opens the pipes whose names are `WHIPCORD_PIPE` followed by `-in`, `-out` and `-doorbell`. Each direction has its
/// own, because a blocking read holds up every write to the same handle.
#[derive(Debug)]
pub struct Channel {
    name: String,
    outgoing: Sender<Vec<u8>>,
    doorbell: Option<Sender<Vec<u8>>>,
    incoming: Receiver<Vec<u8>>,
    unread: VecDeque<u8>,
}

/// Creates a pipe, and has a thread `serve` it once the child has opened it.
fn listen(
    name: String,
    serve: impl FnOnce(Pipe) -> io::Result<()> + Send + 'static,
) -> io::Result<()> {
    let access = U16CString::from_str_truncate(super::owner_only()?);
    let listener = PipeListenerOptions::new()
        .path(name)
        .security_descriptor(Some(SecurityDescriptor::deserialize(&access)?))
        .input_buffer_size_hint(CHUNK_BYTES as u32)
        .output_buffer_size_hint(CHUNK_BYTES as u32)
        .create_duplex()?;
    let thread = std::thread::Builder::new().name("runtime pipe".into());
    thread.spawn(move || serve(listener.accept()?)).map(drop)
}

fn sender(name: String) -> io::Result<Sender<Vec<u8>>> {
    let (sender, queue) = mpsc::channel::<Vec<u8>>();
    listen(name, move |mut pipe| {
        queue.iter().try_for_each(|bytes| pipe.write_all(&bytes))
    })?;
    Ok(sender)
}

fn receiver(name: String) -> io::Result<Receiver<Vec<u8>>> {
    let (queue, receiver) = mpsc::sync_channel(MOST_CHUNKS);
    listen(name, move |mut pipe| {
        let mut chunk = vec![0; CHUNK_BYTES];
        while let count @ 1.. = pipe.read(&mut chunk)? {
            queue
                .send(chunk[..count].to_vec())
                .map_err(io::Error::other)?;
        }
        Ok(())
    })?;
    Ok(receiver)
}

impl Channel {
    /// Starts the child in `group`, with no input. Its output and its errors go to `printed`.
    pub fn spawn(
        mut command: Command,
        has_doorbell: bool,
        group: &ProcessGroup,
        printed: PipeWriter,
    ) -> io::Result<(Self, Child)> {
        let name = format!(
            r"\\.\pipe\whipcord-{}-{:x}",
            std::process::id(),
            fastrand::u128(..)
        );
        let channel = Self {
            outgoing: sender(format!("{name}-in"))?,
            doorbell: has_doorbell
                .then(|| sender(format!("{name}-doorbell")))
                .transpose()?,
            incoming: receiver(format!("{name}-out"))?,
            unread: VecDeque::new(),
            name,
        };
        command.env("WHIPCORD_PIPE", &channel.name);
        command
            .stdin(Stdio::null())
            .stdout(printed.try_clone()?)
            .stderr(printed);
        Ok((channel, group.spawn(&mut command)?))
    }

    /// Sends a byte to the doorbell, if there is one.
    pub fn ring(&mut self) {
        // If the child has ended, reading says so.
        _ = self.doorbell.as_ref().map(|bell| bell.send(vec![0]));
    }

    /// Waits until there is something to read. It returns `false` if the time ran out. Here there is always room to write.
    pub fn wait(&mut self, _unsent: &[u8], timeout: Duration) -> bool {
        !self.unread.is_empty()
            || self
                .incoming
                .recv_timeout(timeout)
                .map(|chunk| self.unread = chunk.into())
                != Err(RecvTimeoutError::Timeout)
    }

    /// Reads what has arrived, or fails with `WouldBlock`. It gives 0 at the end.
    pub fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.is_empty() {
            match self.incoming.try_recv() {
                Ok(chunk) => self.unread = chunk.into(),
                Err(TryRecvError::Empty) => return Err(ErrorKind::WouldBlock.into()),
                Err(TryRecvError::Disconnected) => {}
            }
        }
        self.unread.read(buffer)
    }

    /// Queues all the bytes.
    pub fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.outgoing
            .send(bytes.to_vec())
            .map_err(|_| ErrorKind::BrokenPipe)?;
        Ok(bytes.len())
    }
}

impl Drop for Channel {
    /// Frees the threads that still wait for a child that never opened its pipes.
    fn drop(&mut self) {
        for end in ["in", "out", "doorbell"] {
            _ = File::open(format!("{}-{end}", self.name));
        }
    }
}
