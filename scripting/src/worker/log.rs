//! Limits what one tick logs. A worker can't be made to wait for the page, as a process is, so a
//! script that prints without end would bury the page in messages.

use std::collections::VecDeque;

use whipcord_scripting_boundary::{Level, LogLine};

/// This much of a tick's log is sent as it is written.
const FIRST_LINES: usize = 1000;
const FIRST_BYTES: usize = 1 << 20;
/// The last lines are sent when the tick ends, since they say why a resource was stopped.
const LAST_LINES: usize = 24;
const LINE_BYTES: usize = 64 << 10;

#[derive(Default)]
pub(super) struct TickLog {
    lines: usize,
    bytes: usize,
    last: VecDeque<LogLine>,
    left_out: usize,
}

impl TickLog {
    /// Returns the line if it is to be sent now.
    pub(super) fn write(&mut self, mut line: LogLine) -> Option<LogLine> {
        if line.text.len() > LINE_BYTES {
            line.text = format!(
                "{}…",
                &line.text[..line.text.floor_char_boundary(LINE_BYTES)]
            );
        }
        if self.lines < FIRST_LINES && self.bytes < FIRST_BYTES {
            self.lines += 1;
            self.bytes += line.text.len();
            return Some(line);
        }
        if self.last.len() == LAST_LINES {
            self.last.pop_front();
            self.left_out += 1;
        }
        self.last.push_back(line);
        None
    }

    /// Returns the lines that are still to be sent.
    pub(super) fn finish(self) -> impl Iterator<Item = LogLine> {
        let gap = (self.left_out > 0).then(|| LogLine {
            level: Level::Warn,
            resource: None,
            text: format!(
                "client scripts printed too much at once, so {} lines are left out",
                self.left_out
            ),
        });
        gap.into_iter().chain(self.last)
    }
}
