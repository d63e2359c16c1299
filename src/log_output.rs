//! Writes the log's lines on a thread of their own, so that a slow reader holds nothing else up.

use std::cell::Cell;
use std::collections::VecDeque;
use std::io::{self, ErrorKind, Write};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

use rustyline::ExternalPrinter;

/// When more than this is unread, the older half is dropped.
const MOST_WAITING_BYTES: usize = 8 << 20;
/// At exit, a reader that takes nothing for this long is given up on.
const PATIENCE: Duration = Duration::from_secs(3);
/// A long line is written in pieces, so that a slow reader is seen to make progress.
const PIECE_BYTES: usize = 4096;

static QUEUE: Mutex<Queue> = Mutex::new(Queue::new());
static HAS_LINES: Condvar = Condvar::new();
static IS_WRITTEN: Condvar = Condvar::new();
/// While the console is being edited on a terminal, lines go above its prompt.
static ABOVE_PROMPT: Mutex<Option<Box<dyn ExternalPrinter + Send>>> = Mutex::new(None);

thread_local! {
    static IS_WRITER: Cell<bool> = const { Cell::new(false) };
}

struct Queue {
    lines: VecDeque<Vec<u8>>,
    bytes: usize,
    /// How many lines are missing before the first of `lines`.
    dropped: u64,
    /// Whether there is anything left to wait for at exit.
    is_busy: bool,
    /// It grows whenever the reader takes something.
    progress: u64,
}

impl Queue {
    const fn new() -> Self {
        Self {
            lines: VecDeque::new(),
            bytes: 0,
            dropped: 0,
            is_busy: false,
            progress: 0,
        }
    }

    fn push(&mut self, line: &[u8]) {
        if self.bytes + line.len() > MOST_WAITING_BYTES {
            while self.bytes > MOST_WAITING_BYTES / 2 && self.pop().is_some() {
                self.dropped += 1;
            }
        }
        self.bytes += line.len();
        self.lines.push_back(line.into());
        self.is_busy = true;
    }

    fn pop(&mut self) -> Option<Vec<u8>> {
        self.lines
            .pop_front()
            .inspect(|line| self.bytes -= line.len())
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Takes one whole line in each call of `write`, and never blocks.
pub struct Output;

impl Write for Output {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        if IS_WRITER.get() {
            print(line);
        } else {
            lock(&QUEUE).push(line);
            HAS_LINES.notify_one();
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn start() {
    let writer = thread::Builder::new().name("log".into());
    writer.spawn(write_lines).expect("a thread can be started");
}

fn write_lines() {
    IS_WRITER.set(true);
    let mut queue = lock(&QUEUE);
    loop {
        let Some(line) = queue.pop() else {
            queue.is_busy = false;
            IS_WRITTEN.notify_all();
            queue = HAS_LINES
                .wait(queue)
                .unwrap_or_else(PoisonError::into_inner);
            continue;
        };
        let dropped = std::mem::take(&mut queue.dropped);
        drop(queue);
        if dropped > 0 {
            // This thread's own line skips the queue, so it stands where the gap is.
            tracing::warn!("dropped {dropped} lines, because the log was not read fast enough");
        }
        print(&line);
        queue = lock(&QUEUE);
        queue.progress += 1;
    }
}

/// Errors are ignored, because a log that has been closed is no reason to stop serving.
fn print(mut line: &[u8]) {
    if let Some(printer) = &mut *lock(&ABOVE_PROMPT)
        && printer.print(String::from_utf8_lossy(line).into()).is_ok()
    {
        return;
    }
    let mut output = io::stdout().lock();
    while !line.is_empty() {
        match output.write(&line[..line.len().min(PIECE_BYTES)]) {
            Ok(count @ 1..) => {
                line = &line[count..];
                lock(&QUEUE).progress += 1;
            }
            // The program that started the server may have made the pipe non-blocking.
            Err(error)
                if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) =>
            {
                thread::sleep(Duration::from_millis(1))
            }
            _ => return,
        }
    }
}

pub fn print_above(printer: Option<Box<dyn ExternalPrinter + Send>>) {
    *lock(&ABOVE_PROMPT) = printer;
}

/// Waits until every line is written, for as long as the reader keeps reading.
pub fn flush() {
    let mut queue = lock(&QUEUE);
    while queue.is_busy {
        let before = queue.progress;
        (queue, _) = IS_WRITTEN
            .wait_timeout_while(queue, PATIENCE, |queue| queue.is_busy)
            .unwrap_or_else(PoisonError::into_inner);
        queue.is_busy &= queue.progress != before;
    }
}

/// Makes a last write before the exit, and gives up on it if it blocks.
pub fn write_at_exit(write: impl FnOnce() -> io::Result<()> + Send + 'static) {
    let (done, finished) = mpsc::channel();
    _ = thread::Builder::new().spawn(move || done.send(write()));
    _ = finished.recv_timeout(PATIENCE);
}
