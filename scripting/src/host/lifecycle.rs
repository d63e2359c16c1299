//! Works through commands for resources, one step at a time and never from inside a script.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::rc::Rc;

use whipcord_protocol::ScriptError;
use whipcord_resources::ErrorBehavior;

use super::plan::{self, Shelf, Step};
use super::{Channel, Host, Promise, Run};
use crate::{Command, Level, Notice};

const START_SECONDS: f64 = 30.0;
const STOP_SECONDS: f64 = 10.0;
/// How long a stop waits for storage calls that nobody awaits, such as a save in `playerDisconnect`.
const STORING_SECONDS: f64 = 1.0;
/// The wait before a restart doubles up to this, and starts over once a resource has run for as long.
const MOST_BACK_OFF_SECONDS: f64 = 60.0;

/// A step that is waiting for its handlers' promises.
struct Waiting {
    run: Rc<Run>,
    stopping: bool,
    done: Rc<Promise>,
    deadline: f64,
}

#[derive(Default)]
pub(super) struct Lifecycle {
    pub(super) shelf: Shelf,
    /// In the order that they started.
    pub(super) runs: Vec<Rc<Run>>,
    /// Each is planned only when its turn comes, against what is running then.
    commands: VecDeque<Command>,
    steps: VecDeque<Step>,
    waiting: Option<Waiting>,
    /// Stopped by an error, to be planned before any command.
    pub(super) failed: VecDeque<String>,
    restart_at: BTreeMap<String, f64>,
    back_off: HashMap<String, f64>,
    shutting_down: bool,
}

impl Lifecycle {
    pub(super) fn wake_at(&self) -> Option<f64> {
        self.restart_at
            .values()
            .copied()
            .chain(self.waiting.as_ref().map(|waiting| waiting.deadline))
            .reduce(f64::min)
    }
}

impl Host {
    pub(crate) fn running(&self, name: &str) -> Option<Rc<Run>> {
        self.lifecycle
            .borrow()
            .runs
            .iter()
            .find(|run| run.name() == name)
            .cloned()
    }

    pub(crate) fn name_of(&self, id: super::RunId) -> String {
        self.lifecycle
            .borrow()
            .runs
            .iter()
            .find(|run| run.id == id)
            .map(|run| run.name().to_owned())
            .unwrap_or_default()
    }

    pub(super) fn is_busy(&self) -> bool {
        let lifecycle = self.lifecycle.borrow();
        let queued = lifecycle.commands.len() + lifecycle.steps.len() + lifecycle.failed.len();
        queued > 0 || lifecycle.waiting.is_some()
    }

    pub(super) fn queue(&self, command: Command) {
        let lifecycle = &mut *self.lifecycle.borrow_mut();
        if lifecycle.shutting_down {
            return;
        }
        if command == Command::Shutdown {
            lifecycle.shutting_down = true;
            (lifecycle.commands, lifecycle.steps, lifecycle.restart_at) = Default::default();
            lifecycle.waiting.take_if(|waiting| !waiting.stopping);
        }
        lifecycle.commands.push_back(command);
    }

    /// Takes the next step, if there is one that can be taken.
    pub(super) fn advance_lifecycle(&self) -> bool {
        let now = self.now();
        let mut lifecycle = self.lifecycle.borrow_mut();
        let is_over = |waiting: &mut Waiting| {
            let is_done = waiting.done.outcome().is_some();
            if is_done && waiting.stopping && self.requests.borrow().is_storing_for(waiting.run.id)
            {
                waiting.deadline = waiting.deadline.min(now + STORING_SECONDS);
                return waiting.deadline <= now;
            }
            is_done || waiting.deadline <= now || (waiting.run.failing.get() && !waiting.stopping)
        };
        if let Some(waiting) = lifecycle.waiting.take_if(is_over) {
            drop(lifecycle);
            self.finish_step(&waiting);
        } else if lifecycle.waiting.is_some() {
            return false;
        } else if let Some(name) = lifecycle.failed.pop_front() {
            let mut steps = plan::stop(&lifecycle.runs, &name);
            self.declare(&steps);
            steps.append(&mut lifecycle.steps);
            lifecycle.steps = steps;
            drop(lifecycle);
        } else if let Some(step) = lifecycle.steps.pop_front() {
            drop(lifecycle);
            match step {
                Step::Start(name) => self.start(&name, true),
                Step::Resume(name) => self.start(&name, false),
                Step::Stop(name) => self
                    .running(&name)
                    .into_iter()
                    .for_each(|run| self.wait_for(run, true)),
            }
        } else if let Some(command) = lifecycle.commands.pop_front() {
            drop(lifecycle);
            let steps = self.plan(command);
            self.declare(&steps);
            self.lifecycle.borrow_mut().steps = steps;
        } else {
            let due: Vec<String> = lifecycle
                .restart_at
                .extract_if(.., |_, at| *at <= now)
                .map(|(name, _)| name)
                .collect();
            if due.is_empty() {
                return false;
            }
            lifecycle.commands.push_back(Command::Reload(due));
            drop(lifecycle);
        }
        self.settle();
        true
    }

    fn declare(&self, steps: &VecDeque<Step>) {
        for step in steps {
            let (Step::Start(name) | Step::Resume(name) | Step::Stop(name)) = step;
            (self.notify)(Notice::Intent(name.clone(), !matches!(step, Step::Stop(_))));
        }
    }

    /// Whether a resource of this name can start. If not, it says so.
    fn is_known(&self, name: &str) -> bool {
        let shelf = &self.lifecycle.borrow().shelf;
        if shelf.get(name).is_none() {
            self.log(Level::Warn, None, &shelf.unknown(name));
        }
        shelf.get(name).is_some()
    }

    fn plan(&self, command: Command) -> VecDeque<Step> {
        match command {
            Command::Start(names) => {
                let running = names.iter().filter(|name| self.running(name).is_some());
                running.for_each(|name| self.log(Level::Info, Some(name), "is already running"));
                let names = names
                    .into_iter()
                    .filter(|name| self.is_known(name))
                    .collect();
                self.lifecycle.borrow_mut().shelf.start(names)
            }
            Command::Stop(name) => {
                if self.running(&name).is_none() && self.is_known(&name) {
                    self.log(Level::Info, Some(&name), "is not running");
                }
                let lifecycle = &mut *self.lifecycle.borrow_mut();
                lifecycle.restart_at.remove(&name);
                lifecycle.shelf.wanted.remove(&name);
                lifecycle.shelf.held_back.insert(name.clone());
                plan::stop(&lifecycle.runs, &name)
            }
            Command::Restart(names) => self.plan_restart(
                names
                    .into_iter()
                    .filter(|name| self.is_known(name))
                    .collect(),
            ),
            Command::Reload(names) => {
                let names = names
                    .into_iter()
                    .filter(|name| self.lifecycle.borrow().shelf.should_run(name))
                    .collect();
                self.plan_restart(names)
            }
            Command::Resume { running, failed } => {
                let shelf = &mut self.lifecycle.borrow_mut().shelf;
                let (resumed, others): (Vec<_>, Vec<_>) = shelf
                    .resources
                    .iter()
                    .map(|resource| resource.name.clone())
                    .partition(|name| running.contains(name));
                shelf.held_back.extend(
                    others
                        .into_iter()
                        .filter(|name| Some(name) != failed.as_ref()),
                );
                shelf.wanted.extend(running.into_iter().chain(failed));
                resumed.into_iter().map(Step::Resume).collect()
            }
            Command::Shutdown => plan::stop_all(&self.lifecycle.borrow().runs),
            Command::List | Command::Profile | Command::Console(_) => VecDeque::new(),
        }
    }

    /// Nothing stops unless everything that would has a new version that parses.
    fn plan_restart(&self, names: BTreeSet<String>) -> VecDeque<Step> {
        let runs = self.lifecycle.borrow().runs.clone();
        let affected = self.lifecycle.borrow().shelf.affected_by(&runs, names);
        if !runs
            .iter()
            .filter(|run| affected.contains(run.name()))
            .all(|run| self.can_replace(run))
        {
            return VecDeque::new();
        }
        let lifecycle = &mut *self.lifecycle.borrow_mut();
        lifecycle
            .restart_at
            .retain(|name, _| !affected.contains(name));
        lifecycle.shelf.restart(&runs, affected)
    }

    /// Raises `resourceStart` or `resourceStop`, and waits for its handlers before the step ends.
    pub(super) fn wait_for(&self, run: Rc<Run>, stopping: bool) {
        let (event, seconds) = if stopping {
            ("resourceStop", STOP_SECONDS)
        } else {
            ("resourceStart", START_SECONDS)
        };
        let promises = self
            .dispatch(&Channel::shared(event), &[run.name().into()], None)
            .promises;
        let waiting = Waiting {
            run,
            stopping,
            done: Promise::all(self, promises),
            deadline: self.now() + seconds,
        };
        self.lifecycle.borrow_mut().waiting = Some(waiting);
    }

    fn finish_step(
        &self,
        Waiting {
            run,
            stopping,
            done,
            deadline,
        }: &Waiting,
    ) {
        if done.outcome().is_none() && *deadline <= self.now() {
            let (event, seconds) = if *stopping {
                ("resourceStop", STOP_SECONDS)
            } else {
                ("resourceStart", START_SECONDS)
            };
            self.log(
                Level::Warn,
                Some(run.name()),
                &format!("a {event} handler is not done after {seconds} s; going on without it"),
            );
        }
        if *stopping {
            self.tear_down(run);
        } else if self.setup.settings.replay_arrivals && !run.failing.get() {
            self.replay_arrivals(run.id);
        }
    }

    /// Logs an error at start, in a timer or in an unhandled promise, and applies the resource's `errorBehavior`.
    pub(super) fn fail(&self, run: &Rc<Run>, during: &str, error: &ScriptError) {
        self.report(run, during, error);
        let goes_on =
            run.resource.error_behavior == ErrorBehavior::Continue || run.engine().is_none();
        if !goes_on && !run.failing.replace(true) {
            let lifecycle = &mut *self.lifecycle.borrow_mut();
            // One that is already on its way out must not take its successor with it.
            let leaving = lifecycle
                .waiting
                .as_ref()
                .is_some_and(|waiting| waiting.stopping && waiting.run.id == run.id)
                || lifecycle.steps.contains(&Step::Stop(run.name().to_owned()));
            if !leaving {
                lifecycle.failed.push_back(run.name().to_owned());
            }
        }
    }

    /// For a resource that has just stopped by its own fault: plans its restart, if it asks for one.
    pub(super) fn plan_recovery(&self, run: &Run) {
        let (now, name, lifecycle) = (self.now(), run.name(), &mut *self.lifecycle.borrow_mut());
        let starts_anyway = lifecycle.steps.contains(&Step::Start(name.to_owned()));
        (self.notify)(Notice::Intent(name.to_owned(), starts_anyway));
        if run.resource.error_behavior != ErrorBehavior::Restart
            || lifecycle.shutting_down
            || starts_anyway
        {
            return;
        }
        let last = lifecycle
            .back_off
            .get(name)
            .filter(|_| now - run.started_at < MOST_BACK_OFF_SECONDS);
        let wait = last.map_or(1.0, |last| (last * 2.0).min(MOST_BACK_OFF_SECONDS));
        lifecycle.back_off.insert(name.to_owned(), wait);
        lifecycle.restart_at.insert(name.to_owned(), now + wait);
        self.log(Level::Info, Some(name), &format!("restarting in {wait} s"));
    }
}
