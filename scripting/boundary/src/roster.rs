//! Which resources a script host runs, so that its death can be blamed on one of them.

use std::collections::{BTreeSet, HashMap};

use crate::{Death, Notice};

/// Why a script host died.
pub(crate) enum Failure {
    Time,
    Memory,
    Crash(String),
}

#[derive(Debug, Default)]
pub(crate) struct Roster {
    /// Each resource's name, by the number that the heartbeat shows for it.
    names: HashMap<u16, String>,
    /// The resources that are running or about to start.
    intended: BTreeSet<String>,
}

impl Roster {
    pub(crate) fn new(intended: Vec<String>) -> Self {
        Self {
            names: HashMap::new(),
            intended: intended.into_iter().collect(),
        }
    }

    pub(crate) fn note(&mut self, notice: Notice) {
        match notice {
            Notice::Account(account, name) => _ = self.names.insert(account, name),
            Notice::Intent(name, true) => _ = self.intended.insert(name),
            Notice::Intent(name, false) => _ = self.intended.remove(&name),
            _ => {}
        }
    }

    /// The death of a host whose heartbeat last showed `running`.
    pub(crate) fn death(&self, running: u16, failure: &Failure) -> Death {
        let cause = match failure {
            Failure::Time => {
                "ran past its time limit (scriptTimeLimit) where it could not be interrupted".into()
            }
            Failure::Memory => "ran out of memory (scriptMemoryLimit)".into(),
            Failure::Crash(how) => format!("crashed ({how})"),
        };
        let culprit = self.names.get(&running);
        let survivors = self.intended.iter().filter(|name| Some(*name) != culprit);
        Death {
            survivors: survivors.cloned().collect(),
            culprit: culprit.cloned(),
            cause,
        }
    }
}
