//! What the scripts of both sides have logged and got wrong.

use whipcord_scripting_boundary::{Fault, LogLine, Notice};

#[derive(Debug, Default)]
pub(crate) struct Journal {
    pub(crate) lines: Vec<LogLine>,
    pub(crate) faults: Vec<Fault>,
}

impl Journal {
    /// `client` is the nickname of the player whose client it comes from.
    pub(crate) fn note(&mut self, notice: Notice, client: Option<&str>) {
        match (notice, client) {
            (Notice::Log(line), None) => self.lines.push(line),
            (
                Notice::Log(LogLine {
                    level,
                    resource: Some(resource),
                    text,
                }),
                Some(nickname),
            ) => {
                self.lines.push(LogLine {
                    level,
                    resource: Some(format!("{resource} on {nickname}'s client")),
                    text,
                });
            }
            (Notice::Fault(fault), _) => self.faults.push(fault),
            _ => {}
        }
    }
}
