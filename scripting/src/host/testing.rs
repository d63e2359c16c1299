//! Runs one test of a test file. The file is a resource that nobody else hears of, so it outlasts
//! its subject's restart.

use std::cell::RefCell;
use std::rc::Rc;

use whipcord_resources::{Language, LoadedResource, Runtime};
use whipcord_scripting_boundary::{Fault, ForRunner, HttpRequest, Level, TestInput, TestStep};
use whipcord_scripting_values::{Result, ScriptError, Value};

use super::{Function, Host, Promise, Returns, Run};
use crate::handle::Handle;
use crate::run_id::RunId;

const MAX_FETCHES: usize = 1000;

/// Turns the runner's answer to a step into what the test gets.
type ReadAnswer = fn(&Host, Value) -> Value;

/// A step that the runner has not answered yet.
struct PendingStep {
    promise: Rc<Promise>,
    read: ReadAnswer,
    trace: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Testing(RefCell<State>);

#[derive(Default)]
struct State {
    /// The file's run, and the resource that it tests.
    file: Option<(RunId, String)>,
    bodies: Vec<Function>,
    has_begun: bool,
    step: Option<PendingStep>,
    /// Whether the next call into the file hands it a step's answer.
    is_answer_due: bool,
    outbox: Vec<ForRunner>,
    fetches: std::collections::VecDeque<HttpRequest>,
}

impl Testing {
    pub(crate) fn is_test_file(&self, run: RunId) -> bool {
        self.file_run() == Some(run)
    }

    /// Whether the call that is about to be made hands a test the answer to a step. An answer can
    /// be a minute of frames, and its size is not the test's fault.
    pub(super) fn take_answer_due(&self, run: RunId) -> bool {
        self.is_test_file(run) && std::mem::take(&mut self.0.borrow_mut().is_answer_due)
    }

    pub(super) fn file_run(&self) -> Option<RunId> {
        self.0.borrow().file.as_ref().map(|(id, _)| *id)
    }

    fn set_file(&self, run: RunId, subject: String) {
        self.0.borrow_mut().file = Some((run, subject));
    }

    /// Whose storage a resource uses. A test file uses that of the resource that it tests.
    pub(crate) fn storage_name(&self, run: &Run) -> String {
        match &self.0.borrow().file {
            Some((id, subject)) if *id == run.id => subject.clone(),
            _ => run.name().to_owned(),
        }
    }

    pub(crate) fn tell_runner(&self, message: ForRunner) {
        self.0.borrow_mut().outbox.push(message);
    }

    pub(super) fn note_fetch(&self, request: HttpRequest) {
        let fetches = &mut self.0.borrow_mut().fetches;
        fetches.push_back(request);
        fetches.drain(..fetches.len().saturating_sub(MAX_FETCHES));
    }

    /// The latest requests that scripts have made, oldest first.
    pub(crate) fn fetches(&self) -> Vec<HttpRequest> {
        self.0.borrow().fetches.iter().cloned().collect()
    }

    pub(super) fn take_messages(&self) -> Vec<ForRunner> {
        std::mem::take(&mut self.0.borrow_mut().outbox)
    }

    pub(super) fn clear(&self) {
        drop(self.0.take());
    }

    pub(crate) fn declare(&self, run: &Run, name: &str, body: Function) -> Result<()> {
        let place = run.trace().into_iter().next();
        let state = &mut *self.0.borrow_mut();
        if state.has_begun {
            return Err(ScriptError::type_error("one test can't declare another"));
        }
        state.bodies.push(body);
        state
            .outbox
            .push(ForRunner::Declared(name.to_owned(), place));
        Ok(())
    }

    /// Gives a test's body. From now on, no test can be declared.
    fn begin(&self, index: usize) -> Result<Function> {
        let state = &mut *self.0.borrow_mut();
        state.has_begun = true;
        let body = state.bodies.get(index).cloned();
        body.ok_or_else(|| ScriptError::plain("the file doesn't declare the same tests each time"))
    }

    fn check_no_step_pending(&self) -> Result<()> {
        match &self.0.borrow().step {
            Some(earlier) => Err(not_awaited(earlier.trace.clone())),
            None => Ok(()),
        }
    }

    fn begin_step(&self, step: TestStep, pending: PendingStep) {
        self.0.borrow_mut().step = Some(pending);
        self.tell_runner(ForRunner::Step(step));
    }

    fn end_step(&self) -> Option<PendingStep> {
        self.0.borrow_mut().step.take()
    }
}

impl Host {
    pub(super) fn handle_test_input(&self, input: TestInput) {
        match input {
            TestInput::Load(file, subject) => {
                // A test file is written for the same edition and engine as the resource that it
                // tests. If it has none, the runner has listed it with the server's edition.
                let tested = self.running.get(&subject).map(|run| run.resource.clone());
                let model = tested.or_else(|| self.lifecycle.registry().get(&file.name).cloned());
                let mut own = LoadedResource::from(*file);
                if let Some(model) = model {
                    (own.edition, own.engine, own.is_trusted) =
                        (model.edition, model.engine, model.is_trusted);
                    own.runtime = runtime_for(&own, &model);
                }
                // The next number will be its run's, and its scripts may use storage as they load.
                self.testing.set_file(self.last_number.get() + 1, subject);
                self.load(Rc::new(own));
            }
            TestInput::Begin(index) => self.begin_test(index),
            TestInput::Answer(answer) => {
                let Some(PendingStep { promise, read, .. }) = self.testing.end_step() else {
                    return;
                };
                let value = answer
                    .map_err(ScriptError::plain)
                    .and_then(|json| Value::from_json_text(&json));
                self.testing.0.borrow_mut().is_answer_due = promise.is_awaited();
                promise.settle(self, value.map(|value| read(self, value)));
            }
        }
    }

    fn begin_test(&self, index: usize) {
        let (body, context) = (
            self.testing.begin(index),
            Handle::carrying("TestContext", ()),
        );
        let result =
            body.and_then(|body| self.call(&body, &[context], Returns::PromiseOnly, "a test"));
        let ended = result
            .as_ref()
            .ok()
            .and_then(Promise::of)
            .unwrap_or_else(|| Promise::ready(self, result));
        ended.then(self, |host, result| {
            let unfinished = host.testing.end_step().map(|step| not_awaited(step.trace));
            let file = host.testing.file_run();
            let fault = result.err().or(unfinished).map(|error| Fault {
                level: Level::Error,
                resource: file.map(|id| host.running.name_of(id)).unwrap_or_default(),
                message: error.to_string(),
                trace: error.trace,
            });
            host.testing.tell_runner(ForRunner::Ended(fault));
        });
    }

    /// Asks the runner for a step, and gives a promise of what `read` makes of its answer.
    pub(crate) fn take_step(
        &self,
        run: &Rc<Run>,
        step: TestStep,
        read: ReadAnswer,
    ) -> Result<Value> {
        let trace = run.trace();
        self.testing.check_no_step_pending()?;
        let promise = Promise::new(self, None);
        let pending = PendingStep {
            promise: promise.clone(),
            read,
            trace,
        };
        self.testing.begin_step(step, pending);
        Ok(Value::Host(promise))
    }
}

/// A test in C# needs .NET, and one in JavaScript gets Node.js if its resource has it.
fn runtime_for(file: &LoadedResource, tested: &LoadedResource) -> Option<Runtime> {
    let scripts = file.server.as_ref()?;
    if scripts.files.first()?.path.to_lowercase().ends_with(".cs") {
        return Some(Runtime::DotNet);
    }
    tested
        .runtime
        .filter(|own| *own == Runtime::Node && scripts.language == Language::JavaScript)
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
