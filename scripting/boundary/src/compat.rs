//! Released items that stay only so that existing programs keep working. `whipcord-scripting`
//! re-exports them.
#![allow(deprecated)]

use std::io::{self, Read};
use std::sync::{Mutex, PoisonError};

use crate::recording::{self, ReadError, Recorder, Stored};
use crate::v1::{self, Downgrader};
use crate::{Death, Launcher, LogLine, ResourceUsage, Setup};

/// The version of a recording whose records are [`v1::Record`]s.
#[deprecated(note = "use `whipcord_scripting_boundary::recording::VERSION`")]
pub const VERSION: u32 = 1;

impl Recorder {
    /// The earlier form of [`append`](Self::append).
    #[deprecated(note = "use `append`")]
    pub fn write(&self, record: &v1::Record) {
        if let v1::Record::Changes(_) = record {
            self.append(&recording::Record::LimitedToVersion1);
        }
        self.append(&record.clone().into());
    }
}

/// Reads a recording of any version as version 1's records.
#[derive(Debug)]
#[deprecated(note = "use `whipcord_scripting_boundary::recording::Reader`")]
pub struct Reader<R>(recording::Reader<R>, Downgrader);

impl<R: Read> Reader<R> {
    /// Reads the header.
    pub fn new(source: R) -> Result<Self, ReadError> {
        Ok(Self(recording::Reader::new(source)?, Downgrader::default()))
    }
}

impl<R: Read> Iterator for Reader<R> {
    type Item = Result<v1::Record, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            match self.0.next_stored()? {
                Err(error) => return Some(Err(error)),
                Ok(Stored::V1(record)) => return Some(Ok(record)),
                Ok(Stored::Current(record)) => {
                    if let Some(record) = self.1.record(record) {
                        return Some(Ok(record));
                    }
                }
            }
        }
    }
}

/// The earlier form of [`crate::ProcessEvent`], whose variants these match.
#[derive(Debug)]
#[deprecated(note = "use `whipcord_scripting_boundary::ProcessEvent`")]
#[allow(missing_docs)]
pub enum ProcessEvent {
    Log(LogLine),
    Usage(Vec<ResourceUsage>),
    Batch(v1::Batch),
    Died(Death),
}

/// The earlier form of [`crate::ScriptProcess`].
#[deprecated(note = "use `whipcord_scripting_boundary::ScriptProcess`")]
pub struct ScriptProcess(crate::ScriptProcess);

impl ScriptProcess {
    /// See [`crate::ScriptProcess::spawn`].
    pub fn spawn(
        launcher: &Launcher,
        setup: &Setup,
        intended: Vec<String>,
        on_event: impl Fn(ProcessEvent) + Send + 'static,
    ) -> io::Result<Self> {
        let downgrader = Mutex::new(Downgrader::default());
        let convert = move |event| {
            on_event(match event {
                crate::ProcessEvent::Log(line) => ProcessEvent::Log(line),
                crate::ProcessEvent::Usage(usage) => ProcessEvent::Usage(usage),
                crate::ProcessEvent::Batch(batch) => ProcessEvent::Batch(
                    downgrader
                        .lock()
                        .unwrap_or_else(PoisonError::into_inner)
                        .batch(batch),
                ),
                // Version 1 has no resource that asks for a tick.
                crate::ProcessEvent::Wake => return,
                crate::ProcessEvent::Died(death) => ProcessEvent::Died(death),
            })
        };
        crate::ScriptProcess::spawn(launcher, setup, intended, convert).map(Self)
    }

    /// See [`crate::ScriptProcess::send`].
    pub fn send(&self, tick: &v1::Tick) {
        self.0.send(tick.clone().into());
    }
}
