//! Where a runtime's messages come from: its process, or in a replay the recording.

use std::cell::RefCell;

use whipcord_scripting_boundary::Level;
use whipcord_scripting_values::{Result, ScriptError};

use super::process::{Launch, Process, Received};
use super::wire::{Writer, slot, to_host};
use crate::host::{Ending, Host, Run, RuntimeEvent, not_available};

const OUT_OF_STEP: &str =
    "is called otherwise than it was in the recording, which has only its answers";

#[derive(Default)]
pub(super) struct Link(RefCell<Option<Process>>);

fn log_message(line: &str) -> Vec<u8> {
    let mut message = Writer::new(to_host::LOG);
    message.byte(Level::Info as u8).bytes(line);
    message.0
}

impl Link {
    /// Does work that needs this machine's programs. A replay only gives its recorded outcome.
    pub(super) fn prepare(host: &Host, run: &Run, work: impl FnOnce() -> Result<()>) -> Result<()> {
        if host.files.is_replay() {
            let Some(RuntimeEvent::Prepared(failure)) = host.next_recorded(run.name()) else {
                return Err(ScriptError::plain(format!("it {OUT_OF_STEP}")));
            };
            return failure.map_or(Ok(()), |(class, message, trace)| {
                Err(ScriptError {
                    class,
                    message,
                    trace,
                })
            });
        }
        let outcome = work();
        host.record_event(run.name(), || {
            RuntimeEvent::Prepared(
                outcome
                    .clone()
                    .err()
                    .map(|error| (error.class, error.message, error.trace)),
            )
        });
        outcome
    }

    pub(super) fn start(&self, host: &Host, launch: Launch) -> Result<()> {
        let process = Process::start(launch, host.memory_limit(), host.runtimes.waker.clone());
        let process = process.map_err(|error| {
            ScriptError::plain(format!("its process can't be started: {error}"))
        })?;
        self.0.replace(Some(process));
        Ok(())
    }

    fn with_process<T>(&self, work: impl FnOnce(&mut Process) -> T) -> Option<T> {
        self.0.borrow_mut().as_mut().map(work)
    }

    pub(super) fn memory(&self) -> usize {
        self.with_process(Process::memory).unwrap_or_default()
    }

    /// A turn that is due finds out whether the runtime still answers, and how large it is.
    pub(super) fn wants_turn(&self, host: &Host, run: &Run, is_due: bool) -> bool {
        if host.files.is_replay() {
            return host.is_next_recorded(run.name(), &RuntimeEvent::Called(slot::TURN));
        }
        if is_due {
            self.memory();
        }
        self.with_process(|process| is_due || process.wants_turn())
            .unwrap_or(false)
    }

    pub(super) fn begin_call(
        &self,
        host: &Host,
        run: &Run,
        slot: usize,
        starts_turn: bool,
    ) -> Result<()> {
        if host.files.is_replay()
            && host.next_recorded(run.name()) != Some(RuntimeEvent::Called(slot))
        {
            run.end(Ending::Other(OUT_OF_STEP.into()));
            return Err(not_available(run.name()));
        }
        host.record_event(run.name(), || RuntimeEvent::Called(slot));
        if starts_turn {
            self.with_process(Process::begin_turn);
        }
        Ok(())
    }

    pub(super) fn send(&self, message: &Writer) {
        self.with_process(|process| process.send(&message.0));
    }

    /// Waits for the runtime's next message. After an error, the resource has been marked to stop.
    pub(super) fn receive(&self, host: &Host, run: &Run) -> Result<Vec<u8>> {
        let (lines, ending) = loop {
            if host.must_stop(run) {
                break (Vec::new(), run.exceeded_limit());
            }
            if host.files.is_replay() {
                match host.next_recorded(run.name()) {
                    Some(RuntimeEvent::Sent(message)) => return Ok(message),
                    Some(RuntimeEvent::Ended(lines, ending)) => break (lines, Some(ending)),
                    _ => break (Vec::new(), Some(Ending::Other(OUT_OF_STEP.into()))),
                }
            }
            let message = match self
                .with_process(|process| (!process.is_too_large()).then(|| process.receive()))
            {
                None => break (Vec::new(), None),
                Some(None) => break (Vec::new(), Some(Ending::Memory)),
                Some(Some(Received::Message(message))) => message,
                Some(Some(Received::Line(line))) => log_message(&line),
                Some(Some(Received::Waited(time))) => {
                    host.charge_wait(time);
                    continue;
                }
                Some(Some(Received::Ended)) => {
                    let (lines, ending) = self.with_process(Process::end).unzip();
                    break (lines.unwrap_or_default(), ending);
                }
            };
            host.record_event(run.name(), || {
                RuntimeEvent::Sent(host.logger.masked(&message))
            });
            return Ok(message);
        };
        if let Some(ending) = ending.filter(|_| host.files.is_replay() || self.0.borrow().is_some())
        {
            for line in &lines {
                host.logger.log(Level::Info, Some(run.name()), line);
            }
            let masked = |line: &String| {
                String::from_utf8_lossy(&host.logger.masked(line.as_bytes())).into()
            };
            host.record_event(run.name(), || {
                RuntimeEvent::Ended(lines.iter().map(masked).collect(), ending.clone())
            });
            run.end(ending);
        }
        self.0.take();
        Err(not_available(run.name()))
    }
}
