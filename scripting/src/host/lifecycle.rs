//! The queue of commands that start and stop resources. It decides what comes next, and
//! `commands.rs` does it.

use std::cell::{Ref, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::rc::Rc;

use whipcord_resources::{ErrorBehavior, LoadedResource};
use whipcord_scripting_boundary::Command;

use super::plan::{self, Registry, Step};
use super::{Promise, Run};
use crate::run_id::RunId;

/// How long a stop waits for storage calls that nobody awaits, such as a save in
/// `playerDisconnect`.
const STORING_SECONDS: f64 = 1.0;
/// The wait before a restart doubles up to this, and starts over once a resource has run for as
/// long.
const MAX_BACK_OFF_SECONDS: f64 = 60.0;

/// A start or stop that is waiting for its scripts' or its handlers' promises.
pub(super) struct Waiting {
    pub(super) run: Rc<Run>,
    pub(super) stopping: bool,
    /// If the wait is for a script's top-level `await`, this is the script to run next.
    pub(super) next_script: Option<usize>,
    pub(super) done: Rc<Promise>,
    pub(super) deadline: f64,
}

/// What the host should do next.
pub(super) enum Next {
    /// End a start or stop whose wait is over.
    Finish(Waiting),
    /// Plan the stop of a resource that an error has ended.
    StopFailed(String),
    Take(Step),
    Plan(Command),
    /// Nothing yet, but restarts that came due were queued as a command.
    RestartsQueued,
}

#[derive(Default)]
pub(super) struct Lifecycle(RefCell<State>);

#[derive(Default)]
struct State {
    registry: Registry,
    /// Each is planned only when its turn comes, against what is running then.
    commands: VecDeque<Command>,
    steps: VecDeque<Step>,
    waiting: Option<Waiting>,
    /// Resources that an error has ended. They are stopped before any command is planned.
    failed: VecDeque<String>,
    restart_at: BTreeMap<String, f64>,
    back_off: HashMap<String, f64>,
    shutting_down: bool,
}

impl Lifecycle {
    pub(super) fn registry(&self) -> Ref<'_, Registry> {
        Ref::map(self.0.borrow(), |state| &state.registry)
    }

    pub(super) fn set_resources(&self, resources: Vec<LoadedResource>) {
        self.0.borrow_mut().registry.replace(resources);
    }

    pub(super) fn wake_at(&self) -> Option<f64> {
        let state = self.0.borrow();
        let deadline = state.waiting.as_ref().map(|waiting| waiting.deadline);
        let restarts = state.restart_at.values().copied();
        restarts.chain(deadline).reduce(f64::min)
    }

    /// Whether resources are starting or stopping.
    pub(super) fn is_busy(&self) -> bool {
        let state = self.0.borrow();
        let queued = state.commands.len() + state.steps.len() + state.failed.len();
        queued > 0 || state.waiting.is_some()
    }

    /// Whether this run's start is waiting for its `resourceStart` handlers.
    pub(super) fn is_starting(&self, run: RunId) -> bool {
        let waiting = &self.0.borrow().waiting;
        waiting
            .as_ref()
            .is_some_and(|waiting| waiting.run.id == run && !waiting.stopping)
    }

    pub(super) fn queue(&self, command: Command) {
        let state = &mut *self.0.borrow_mut();
        if state.shutting_down {
            return;
        }
        if command == Command::Shutdown {
            state.shutting_down = true;
            (state.commands, state.steps, state.restart_at) = Default::default();
            state.waiting.take_if(|waiting| !waiting.stopping);
        }
        state.commands.push_back(command);
    }

    /// Takes the next thing to do, if anything can be done now.
    pub(super) fn next(&self, now: f64, is_storing: impl Fn(RunId) -> bool) -> Option<Next> {
        let state = &mut *self.0.borrow_mut();
        if state.waiting.is_some() {
            let is_over = |waiting: &mut Waiting| {
                let is_done = waiting.done.outcome().is_some();
                if is_done && waiting.stopping && is_storing(waiting.run.id) {
                    waiting.deadline = waiting.deadline.min(now + STORING_SECONDS);
                    return waiting.deadline <= now;
                }
                let start_failed = waiting.run.failing.get() && !waiting.stopping;
                is_done || waiting.deadline <= now || start_failed
            };
            return state.waiting.take_if(is_over).map(Next::Finish);
        }
        if let Some(name) = state.failed.pop_front() {
            return Some(Next::StopFailed(name));
        }
        if let Some(step) = state.steps.pop_front() {
            return Some(Next::Take(step));
        }
        if let Some(command) = state.commands.pop_front() {
            return Some(Next::Plan(command));
        }
        let due = state.restart_at.extract_if(.., |_, at| *at <= now);
        let due: Vec<String> = due.map(|(name, _)| name).collect();
        if due.is_empty() {
            return None;
        }
        state.commands.push_back(Command::Reload(due));
        Some(Next::RestartsQueued)
    }

    /// The resources that the queued steps start, if one of those steps is what comes next.
    pub(super) fn upcoming_starts(&self) -> Vec<Rc<LoadedResource>> {
        let state = self.0.borrow();
        if state.waiting.is_some() || !state.failed.is_empty() {
            return Vec::new();
        }
        let starts = state.steps.iter().filter_map(|step| match step {
            Step::Start(name) | Step::Resume(name) => state.registry.get(name).cloned(),
            Step::Stop(_) => None,
        });
        starts.collect()
    }

    /// Puts steps in front of those that are queued.
    pub(super) fn prepend(&self, mut steps: VecDeque<Step>) {
        let state = &mut *self.0.borrow_mut();
        steps.append(&mut state.steps);
        state.steps = steps;
    }

    /// Holds up the queue until this wait is over.
    pub(super) fn wait(&self, waiting: Waiting) {
        let earlier = self.0.borrow_mut().waiting.replace(waiting);
        debug_assert!(earlier.is_none(), "one step waits at a time");
    }

    pub(super) fn plan_start(&self, names: BTreeSet<String>) -> VecDeque<Step> {
        self.0.borrow_mut().registry.start(names)
    }

    pub(super) fn plan_stop(&self, runs: &[Rc<Run>], name: &str) -> VecDeque<Step> {
        let state = &mut *self.0.borrow_mut();
        state.restart_at.remove(name);
        state.registry.keep_stopped(name);
        plan::stop(runs, name)
    }

    pub(super) fn plan_restart(&self, runs: &[Rc<Run>], names: BTreeSet<String>) -> VecDeque<Step> {
        let state = &mut *self.0.borrow_mut();
        state.restart_at.retain(|name, _| !names.contains(name));
        state.registry.restart(runs, names)
    }

    pub(super) fn plan_resume(
        &self,
        running: Vec<String>,
        failed: Option<String>,
    ) -> VecDeque<Step> {
        self.0.borrow_mut().registry.resume(running, failed)
    }

    /// Queues the stop of a resource that an error has ended.
    pub(super) fn add_failed(&self, run: &Run) {
        let state = &mut *self.0.borrow_mut();
        // If it is stopping already, a second stop would end the run that replaces it.
        let is_its_stop = |waiting: &Waiting| waiting.stopping && waiting.run.id == run.id;
        let is_stopping = state.waiting.as_ref().is_some_and(is_its_stop)
            || state.steps.contains(&Step::Stop(run.name().to_owned()));
        if !is_stopping {
            state.failed.push_back(run.name().to_owned());
        }
    }

    pub(super) fn remove_failed(&self, name: &str) {
        self.0.borrow_mut().failed.retain(|failed| failed != name);
    }

    pub(super) fn will_start(&self, name: &str) -> bool {
        let step = Step::Start(name.to_owned());
        self.0.borrow().steps.contains(&step)
    }

    /// Schedules the restart of a failed resource if it asks for one, and gives the wait in
    /// seconds.
    pub(super) fn schedule_restart(&self, run: &Run, now: f64) -> Option<f64> {
        let (name, state) = (run.name(), &mut *self.0.borrow_mut());
        if run.resource.error_behavior != ErrorBehavior::Restart || state.shutting_down {
            return None;
        }
        let wait = match state.back_off.get(name) {
            Some(last) if now - run.started_at < MAX_BACK_OFF_SECONDS => {
                (last * 2.0).min(MAX_BACK_OFF_SECONDS)
            }
            _ => 1.0,
        };
        state.back_off.insert(name.to_owned(), wait);
        state.restart_at.insert(name.to_owned(), now + wait);
        Some(wait)
    }
}
