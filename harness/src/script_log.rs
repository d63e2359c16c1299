//! Collects the log lines and faults of server and client scripts.

use whipcord_scripting_boundary::{Fault, LogLine, Notice};

#[derive(Debug, Default)]
pub(crate) struct ScriptLog {
    pub(crate) lines: Vec<LogLine>,
    pub(crate) faults: Vec<Fault>,
}

impl ScriptLog {
    /// Stores a notice if it is a log line or a fault. For a client script's notice, `client` is
    /// the player's nickname.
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
