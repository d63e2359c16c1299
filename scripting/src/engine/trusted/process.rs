//! A runtime's process, and the channel to it.

use std::io::{self, ErrorKind};
use std::process::{Child, Command, ExitStatus};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use whipcord_scripting_boundary::heartbeat::POLL;
use whipcord_system::{Channel, ProcessGroup, Usage};

use super::output::{MOST_LINES, Output};
use crate::host::{Ending, Waker};

/// Most answers come within this time, which is less than it takes to sleep and be woken.
const SPIN: Duration = Duration::from_micros(100);
/// A shorter wait is taken to be all the runtime's work, without asking the system. Windows takes
/// milliseconds to answer.
const SHORT_WAIT: Duration = Duration::from_millis(if cfg!(windows) { 20 } else { 1 });
/// The largest value, with room for its tags.
const LONGEST_MESSAGE: usize = 80 << 20;
/// What a runtime itself may take on top of its script's limit.
const OVERHEAD_BYTES: usize = 128 << 20;
/// The exit code of a runtime whose heap is full.
const OUT_OF_MEMORY: i32 = 251;
/// What V8 prints before it aborts.
const FULL_HEAP: &str = "JavaScript heap out of memory";
/// A stack overflow prints thousands.
const MOST_LAST_LINES: usize = 30;

/// How to start a runtime.
pub(super) struct Launch {
    pub(super) command: Command,
    /// Whether it gets a byte on its doorbell for each turn.
    pub(super) has_doorbell: bool,
}

pub(super) enum Received {
    Message(Vec<u8>),
    /// A line of its standard output or error.
    Line(String),
    /// Nothing has come yet. It has worked or been blocked for this long.
    Waited(Duration),
    Ended,
}

pub(super) struct Process {
    group: ProcessGroup,
    child: Child,
    channel: Channel,
    output: Output,
    lines_allowed: usize,
    outbox: Vec<u8>,
    inbox: Vec<u8>,
    /// How much of the inbox has been handed out.
    taken: usize,
    chunk: Box<[u8]>,
    usage: Usage,
    memory_limit: usize,
    is_heap_full: bool,
}

impl Process {
    pub(super) fn start(
        Launch {
            command,
            has_doorbell,
        }: Launch,
        memory_limit: usize,
        waker: Arc<Waker>,
    ) -> io::Result<Self> {
        let (group, (pipe, printed)) = (ProcessGroup::new()?, io::pipe()?);
        let (channel, child) = Channel::spawn(command, has_doorbell, &group, printed)?;
        Ok(Self {
            group,
            child,
            channel,
            output: Output::read(pipe, waker)?,
            lines_allowed: 0,
            outbox: Vec::new(),
            inbox: Vec::new(),
            taken: 0,
            chunk: vec![0; 1 << 16].into(),
            usage: Usage::default(),
            memory_limit,
            is_heap_full: false,
        })
    }

    pub(super) fn wants_turn(&self) -> bool {
        self.output.has_news.load(SeqCst)
    }

    pub(super) fn begin_turn(&mut self) {
        self.output.has_news.store(false, SeqCst);
        self.lines_allowed = MOST_LINES;
        self.channel.ring();
    }

    /// Queues a message, which leaves at the next `receive`.
    pub(super) fn send(&mut self, message: &[u8]) {
        self.outbox.extend((message.len() as u32).to_le_bytes());
        self.outbox.extend(message);
    }

    pub(super) fn receive(&mut self) -> Received {
        if self.lines_allowed > 0
            && let Some(line) = self.output.next_line()
        {
            self.lines_allowed -= 1;
            self.is_heap_full |= line.contains(FULL_HEAP);
            return Received::Line(line);
        }
        self.next_message().unwrap_or(Received::Ended)
    }

    fn next_message(&mut self) -> io::Result<Received> {
        let began = Instant::now();
        loop {
            if let Some((size, rest)) = self.inbox[self.taken..].split_first_chunk() {
                let size = u32::from_le_bytes(*size) as usize;
                if let Some(message) = rest.get(..size) {
                    self.taken += 4 + size;
                    return Ok(Received::Message(message.to_vec()));
                } else if size > LONGEST_MESSAGE {
                    return Ok(Received::Ended);
                }
            }
            if self.transfer()? {
                continue;
            }
            if began.elapsed() > SPIN {
                return self.wait();
            }
            std::thread::yield_now();
        }
    }

    /// Writes and reads what it can without waiting, and returns whether it read anything.
    fn transfer(&mut self) -> io::Result<bool> {
        let unless_blocked = |result: io::Result<usize>| match result {
            Ok(0) => Err(ErrorKind::UnexpectedEof.into()),
            Err(error)
                if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) =>
            {
                Ok(0)
            }
            other => other,
        };
        if !self.outbox.is_empty() {
            // A runtime that has ended may have left messages to be read.
            let written =
                unless_blocked(self.channel.write(&self.outbox)).unwrap_or(self.outbox.len());
            self.outbox.drain(..written);
        }
        let count = unless_blocked(self.channel.read(&mut self.chunk))?;
        self.inbox.drain(..std::mem::take(&mut self.taken));
        self.inbox.extend(&self.chunk[..count]);
        Ok(count > 0)
    }

    /// A runtime that the system isn't running is charged nothing, so that a busy machine stops no
    /// resource. One that is asleep is charged, because it holds up all the others.
    fn wait(&mut self) -> io::Result<Received> {
        let began = Instant::now();
        let is_silent = !self.channel.wait(&self.outbox, POLL);
        let (waited, before) = (began.elapsed().min(2 * POLL), self.usage.time);
        if is_silent {
            self.lines_allowed = MOST_LINES;
            // A process of its own making may keep the channel open.
            if self.child.try_wait()?.is_some() {
                return Ok(Received::Ended);
            }
        }
        Ok(Received::Waited(
            match (waited > SHORT_WAIT).then(|| self.measure()).flatten() {
                Some(usage) if !(is_silent && usage.is_asleep.unwrap_or(usage.time == before)) => {
                    usage.time.saturating_sub(before).min(waited)
                }
                _ => waited,
            },
        ))
    }

    fn measure(&mut self) -> Option<Usage> {
        self.usage = Usage::of(self.child.id())?;
        Some(self.usage)
    }

    /// The memory that it has now.
    pub(super) fn memory(&mut self) -> usize {
        self.measure().map_or(0, |usage| usage.bytes)
    }

    pub(super) fn is_too_large(&self) -> bool {
        self.usage.bytes > self.memory_limit.saturating_add(OVERHEAD_BYTES)
    }

    /// Kills what is left of it, and gives its last lines and how it ended.
    pub(super) fn end(&mut self) -> (Vec<String>, Ending) {
        self.group.kill();
        let status = self.child.kill().and_then(|()| self.child.wait()).ok();
        let lines = self
            .output
            .last_lines()
            .take(MOST_LINES)
            .filter(|line| !line.trim().is_empty());
        let lines: Vec<_> = lines.take(MOST_LAST_LINES).collect();
        self.is_heap_full |= lines.iter().any(|line| line.contains(FULL_HEAP));
        let ending = match status.map(|status| (status.code(), crash(status))) {
            Some((Some(OUT_OF_MEMORY), _)) => Ending::Memory,
            Some((_, Some(_))) | None if self.is_heap_full => Ending::Memory,
            Some((_, Some(cause))) => Ending::Other(format!("crashed its process with {cause}")),
            Some((Some(code), _)) => {
                Ending::Other(format!("ended its process with exit code {code}"))
            }
            _ => Ending::Other("lost its process".into()),
        };
        (lines, ending)
    }
}

#[cfg(unix)]
fn crash(status: ExitStatus) -> Option<String> {
    std::os::unix::process::ExitStatusExt::signal(&status).map(|signal| format!("signal {signal}"))
}

/// Windows has no signals. A crash gives a code with its highest bit set, and Node.js aborts with 134.
#[cfg(windows)]
fn crash(status: ExitStatus) -> Option<String> {
    let code = status.code().filter(|code| *code < -255 || *code == 134)?;
    Some(format!("code {code:#x}"))
}

impl Drop for Process {
    /// Waits until it is gone, so that the resource's next run finds its ports free.
    fn drop(&mut self) {
        self.group.kill();
        _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
