//! What runtimes in other processes have done in a tick. They can read the outside world, so a replay
//! takes their part from the recording, and runs none of their code.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use whipcord_resources::Language;
use whipcord_scripting_boundary::Lookup;

use super::{Ending, Host};

/// It has the version of the events, and of the runtimes' messages in them.
const MARK: &str = "\0runtime 1";

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum RuntimeEvent {
    /// The host has compiled or started it. A failure has its class, its message and its trace.
    Prepared(Option<(Box<str>, String, Vec<String>)>),
    /// The host has called the function in this slot.
    Called(usize),
    Sent(#[serde(with = "serde_bytes")] Vec<u8>),
    /// With its last lines.
    Ended(Vec<String>, Ending),
    /// Whether the next step had to wait for the compiler.
    Waited(bool),
}

/// This tick's events, by resource.
#[derive(Default)]
pub(super) struct Tapes(RefCell<BTreeMap<String, VecDeque<RuntimeEvent>>>);

fn lookup(resource: &str) -> Lookup {
    Lookup::Module {
        resource: resource.into(),
        language: Language::JavaScript,
        from: String::new(),
        request: MARK.into(),
    }
}

impl Host {
    pub(crate) fn record_event(&self, resource: &str, event: impl FnOnce() -> RuntimeEvent) {
        if self.mode.is_recorded {
            self.runtimes
                .tapes
                .0
                .borrow_mut()
                .entry(resource.into())
                .or_default()
                .push_back(event());
        }
    }

    fn with_recorded<T>(
        &self,
        resource: &str,
        read: impl FnOnce(&mut VecDeque<RuntimeEvent>) -> T,
    ) -> T {
        let decode = || {
            rmp_serde::from_slice(
                &BASE64_STANDARD
                    .decode(self.files.take_recorded(&lookup(resource))?)
                    .ok()?,
            )
            .ok()
        };
        read(
            self.runtimes
                .tapes
                .0
                .borrow_mut()
                .entry(resource.into())
                .or_insert_with(|| decode().unwrap_or_default()),
        )
    }

    pub(crate) fn next_recorded(&self, resource: &str) -> Option<RuntimeEvent> {
        self.with_recorded(resource, VecDeque::pop_front)
    }

    pub(crate) fn is_next_recorded(&self, resource: &str, event: &RuntimeEvent) -> bool {
        self.with_recorded(resource, |events| events.front() == Some(event))
    }

    pub(super) fn finish_tapes(&self) {
        for (resource, events) in self.runtimes.tapes.0.take() {
            if let Ok(bytes) = rmp_serde::to_vec(&events) {
                self.files
                    .record(lookup(&resource), BASE64_STANDARD.encode(bytes));
            }
        }
    }
}
