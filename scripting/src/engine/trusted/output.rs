//! Reads a runtime's standard output and error. A zero byte there asks for a turn.

use std::io::{self, BufRead, BufReader, PipeReader};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use crate::host::Waker;

/// A runtime that has printed this many lines waits until the host has logged them.
pub(super) const MOST_LINES: usize = 1000;
const LONGEST_LINE: usize = 1 << 16;
/// Only a process that has left the runtime's group can keep the pipe open for so long.
const LAST_LINES_WAIT: Duration = Duration::from_millis(200);

pub(super) struct Output {
    lines: Receiver<String>,
    /// Whether it has printed, asked for a turn or ended.
    pub(super) has_news: Arc<AtomicBool>,
}

impl Output {
    pub(super) fn read(pipe: PipeReader, waker: Arc<Waker>) -> io::Result<Self> {
        let (sender, lines) = mpsc::sync_channel(MOST_LINES);
        let has_news = Arc::new(AtomicBool::new(false));
        let flag = has_news.clone();
        let wake = move || {
            flag.store(true, SeqCst);
            waker.wake();
        };
        let read = move || {
            let (mut pipe, mut line) = (BufReader::new(pipe), Vec::new());
            let send = |line: &mut Vec<u8>| {
                _ = sender.send(String::from_utf8_lossy(&std::mem::take(line)).into())
            };
            while let Ok(bytes @ [_, ..]) = pipe.fill_buf() {
                for &byte in bytes {
                    line.extend(Some(byte).filter(|byte| !b"\0\n".contains(byte)));
                    let is_whole = byte == b'\n' || line.len() >= LONGEST_LINE;
                    if is_whole {
                        send(&mut line);
                    }
                    if is_whole || byte == 0 {
                        wake();
                    }
                }
                let count = bytes.len();
                pipe.consume(count);
            }
            if !line.is_empty() {
                send(&mut line);
            }
            wake();
        };
        std::thread::Builder::new()
            .name("runtime output".into())
            .spawn(read)?;
        Ok(Self { lines, has_news })
    }

    pub(super) fn next_line(&self) -> Option<String> {
        self.lines.try_recv().ok()
    }

    /// The lines that are left once the runtime has ended.
    pub(super) fn last_lines(&self) -> impl Iterator<Item = String> {
        std::iter::from_fn(|| self.lines.recv_timeout(LAST_LINES_WAIT).ok())
    }
}
