//! Runs one test of a test file. The file is a resource that nobody else hears of, so it outlasts its subject's restart.

use std::rc::Rc;

use whipcord_protocol::{Result, ScriptError, Value};

use super::{Function, Host, Promise, Run, RunId};
use crate::engine::Returns;
use crate::handle::Handle;
use crate::{Fault, ForRunner, Level, TestInput, TestStep};

/// Makes a step's answer what the test gets.
type Reading = fn(&Host, Value) -> Value;

#[derive(Default)]
pub(crate) struct Testing {
    /// The file's run, and the resource that it tests.
    file: Option<(RunId, String)>,
    bodies: Vec<Function>,
    has_begun: bool,
    step: Option<(Rc<Promise>, Reading, Vec<String>)>,
    pub(crate) outbox: Vec<ForRunner>,
}

impl Host {
    pub(crate) fn is_test_file(&self, run: RunId) -> bool {
        self.testing
            .borrow()
            .file
            .as_ref()
            .is_some_and(|(id, _)| *id == run)
    }

    /// Whose storage a resource uses.
    pub(crate) fn storage_name(&self, run: &Run) -> String {
        match &self.testing.borrow().file {
            Some((id, subject)) if *id == run.id => subject.clone(),
            _ => run.name().to_owned(),
        }
    }

    pub(super) fn take_for_test(&self, input: TestInput) {
        match input {
            TestInput::Load(file, subject) => {
                // The next number is its run's, and its scripts may use storage as they load.
                self.testing.borrow_mut().file = Some((self.last_number.get() + 1, subject));
                self.load(Rc::new(*file));
                self.meter.finish_start();
            }
            TestInput::Begin(index) => self.begin_test(index),
            TestInput::Answer(answer) => {
                let Some((promise, read, _)) = self.testing.borrow_mut().step.take() else {
                    return;
                };
                let value = answer
                    .map_err(ScriptError::plain)
                    .and_then(|json| Value::from_json_text(&json));
                promise.settle(self, value.map(|value| read(self, value)));
            }
        }
    }

    pub(crate) fn declare_test(&self, run: &Run, name: &str, body: Function) -> Result<()> {
        let place = run
            .engine()
            .and_then(|engine| engine.trace().into_iter().next());
        let testing = &mut *self.testing.borrow_mut();
        if testing.has_begun {
            return Err(ScriptError::type_error("one test can't declare another"));
        }
        testing.bodies.push(body);
        testing
            .outbox
            .push(ForRunner::Declared(name.to_owned(), place));
        Ok(())
    }

    fn begin_test(&self, index: usize) {
        self.testing.borrow_mut().has_begun = true;
        let body = self.testing.borrow().bodies.get(index).cloned();
        let body = body
            .ok_or_else(|| ScriptError::plain("the file doesn't declare the same tests each time"));
        let context = Handle::carrying("TestContext", ());
        let result =
            body.and_then(|body| self.call(&body, &[context], Returns::PromiseOnly, "a test"));
        let ended = result
            .as_ref()
            .ok()
            .and_then(Promise::of)
            .unwrap_or_else(|| Promise::ready(self, result));
        ended.then(self, |host, result| {
            let unfinished = host
                .testing
                .borrow_mut()
                .step
                .take()
                .map(|(_, _, trace)| not_awaited(trace));
            let resource = host
                .testing
                .borrow()
                .file
                .as_ref()
                .map(|(id, _)| host.name_of(*id))
                .unwrap_or_default();
            let fault = result.err().or(unfinished).map(|error| Fault {
                level: Level::Error,
                resource,
                message: error.to_string(),
                trace: error.trace,
            });
            host.testing
                .borrow_mut()
                .outbox
                .push(ForRunner::Ended(fault));
        });
    }

    /// Asks the runner for a step, and gives a promise of what `read` makes of its answer.
    pub(crate) fn take_step(&self, run: &Rc<Run>, step: TestStep, read: Reading) -> Result<Value> {
        let trace = run
            .engine()
            .map(|engine| engine.trace())
            .unwrap_or_default();
        let testing = &mut *self.testing.borrow_mut();
        if let Some((_, _, earlier)) = &testing.step {
            return Err(not_awaited(earlier.clone()));
        }
        let promise = Promise::new(self, None);
        testing.step = Some((promise.clone(), read, trace));
        testing.outbox.push(ForRunner::Step(step));
        Ok(Value::Host(promise))
    }
}

fn not_awaited(trace: Vec<String>) -> ScriptError {
    let place = trace
        .first()
        .map_or_else(String::new, |place| format!(" at {place}"));
    let message = format!("the step{place} was not waited for: use await, or in Lua :await()");
    ScriptError {
        trace,
        ..ScriptError::plain(message)
    }
}
