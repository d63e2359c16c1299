//! Carries out commands for resources, one step at a time and never from inside a script.

use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;

use whipcord_resources::{Difference, ErrorBehavior};
use whipcord_scripting_boundary::{Command, Level, Notice};
use whipcord_scripting_values::ScriptError;

use super::lifecycle::{Next, Waiting};
use super::plan::{self, Step};
use super::{Channel, Host, Promise, Run};

/// The event that a start or a stop raises, and how many seconds its handlers may take.
fn event_and_seconds(stopping: bool) -> (&'static str, f64) {
    if stopping {
        ("resourceStop", 10.0)
    } else {
        ("resourceStart", 30.0)
    }
}

impl Host {
    /// Takes the next step, and says whether there was one that could be taken.
    pub(super) fn advance_lifecycle(&self) -> bool {
        if self.must_wait_for_compiler() || self.must_wait_for_models() {
            return false;
        }
        let is_storing = |run| self.requests.is_storing_for(run);
        match self.lifecycle.next(self.now(), is_storing) {
            None => return false,
            Some(Next::Finish(waiting)) => self.finish_step(&waiting),
            Some(Next::StopFailed(name)) => self.add_steps(plan::stop(&self.running.all(), &name)),
            Some(Next::Take(Step::Start(name))) => self.start(&name, true),
            Some(Next::Take(Step::Resume(name))) => self.start(&name, false),
            Some(Next::Take(Step::Stop(name))) => {
                if let Some(run) = self.running.get(&name) {
                    self.wait_for(run, true);
                }
            }
            Some(Next::Plan(command)) => self.add_steps(self.plan(command)),
            Some(Next::RestartsQueued) => {}
        }
        self.settle();
        true
    }

    /// Announces the steps first, so that a supervisor knows what should run if this process dies.
    fn add_steps(&self, steps: VecDeque<Step>) {
        for step in &steps {
            let (Step::Start(name) | Step::Resume(name) | Step::Stop(name)) = step;
            let should_run = !matches!(step, Step::Stop(_));
            self.logger.notify(Notice::Intent(name.clone(), should_run));
        }
        self.lifecycle.prepend(steps);
    }

    /// Whether a resource of this name can start. If not, it logs a warning.
    fn check_exists(&self, name: &str) -> bool {
        let registry = self.lifecycle.registry();
        if registry.get(name).is_none() {
            self.logger.log(Level::Warn, None, &registry.unknown(name));
        }
        registry.get(name).is_some()
    }

    fn plan(&self, command: Command) -> VecDeque<Step> {
        let existing = |names: Vec<String>| {
            let names = names.into_iter();
            names.filter(|name| self.check_exists(name)).collect()
        };
        match command {
            Command::Start(names) => {
                for name in names.iter().filter(|name| self.running.contains(name)) {
                    self.logger
                        .log(Level::Info, Some(name), "is already running");
                }
                self.lifecycle.plan_start(existing(names))
            }
            Command::Stop(name) => {
                if !self.running.contains(&name) && self.check_exists(&name) {
                    self.logger.log(Level::Info, Some(&name), "is not running");
                }
                self.lifecycle.plan_stop(&self.running.all(), &name)
            }
            Command::Restart(names) => self.plan_restart(existing(names)),
            Command::Reload(mut names) => {
                names.retain(|name| self.lifecycle.registry().should_run(name));
                self.plan_restart(names.into_iter().collect())
            }
            Command::Resume { running, failed } => self.lifecycle.plan_resume(running, failed),
            Command::Shutdown => plan::stop_all(&self.running.all()),
            Command::List | Command::Profile | Command::Console(_) => VecDeque::new(),
        }
    }

    /// Plans nothing unless every resource that would stop has a new version that parses.
    fn plan_restart(&self, names: BTreeSet<String>) -> VecDeque<Step> {
        let runs = self.running.all();
        let affected = self.lifecycle.registry().affected_by(&runs, names);
        for run in &runs {
            if affected.contains(run.name()) && !self.can_replace(run) {
                return VecDeque::new();
            }
        }
        self.lifecycle.plan_restart(&runs, affected)
    }

    /// Raises `resourceStart` or `resourceStop`, and waits for its handlers before the step ends.
    pub(super) fn wait_for(&self, run: Rc<Run>, stopping: bool) {
        let (event, seconds) = event_and_seconds(stopping);
        let dispatched = self.dispatch(&Channel::shared(event), &[run.name().into()], None);
        self.lifecycle.wait(Waiting {
            run: run.clone(),
            stopping,
            next_script: None,
            done: Promise::all(self, dispatched.promises),
            deadline: self.now() + seconds,
        });
        if stopping || !run.resource.edition.has(Difference::RejectedStartFails) {
            return;
        }
        // Only its own handlers count, so that no resource can keep another from starting.
        for (_, result) in dispatched
            .results
            .into_iter()
            .filter(|(id, _)| *id == run.id)
        {
            let run = Rc::downgrade(&run);
            self.on_failure(result, move |host, _| {
                if let Some(run) = run.upgrade()
                    && host.lifecycle.is_starting(run.id)
                    && host.apply_error_behavior(&run)
                {
                    let text = format!("{} failed to start", run.name());
                    host.logger.log(Level::Warn, None, &text);
                }
            });
        }
    }

    /// Holds up a start until a script's top-level `await` is done.
    pub(super) fn wait_for_script(&self, run: Rc<Run>, done: Rc<Promise>, next_script: usize) {
        self.lifecycle.wait(Waiting {
            run,
            stopping: false,
            next_script: Some(next_script),
            done,
            deadline: self.now() + event_and_seconds(false).1,
        });
    }

    fn finish_step(&self, waiting: &Waiting) {
        let run = &waiting.run;
        if waiting.done.outcome().is_none() && waiting.deadline <= self.now() {
            let (event, seconds) = event_and_seconds(waiting.stopping);
            let subject = match waiting.next_script {
                Some(_) => "top-level await".into(),
                None => format!("{event} handler"),
            };
            self.logger.log(
                Level::Warn,
                Some(run.name()),
                &format!("a {subject} is not done after {seconds} s; going on without it"),
            );
        }
        if let Some(next_script) = waiting.next_script {
            self.continue_start(run.clone(), next_script);
        } else if waiting.stopping {
            self.tear_down(run);
        } else if self.setup.settings.replay_arrivals && !run.failing.get() {
            self.replay_arrivals(run.id);
        }
    }

    /// Logs an error at start, in a timer or in an unhandled promise, and applies the resource's
    /// `errorBehavior`.
    pub(super) fn fail(&self, run: &Rc<Run>, during: &str, error: &ScriptError) {
        self.logger.report(run, during, error);
        // A network that is down is no fault of the script's, so a resource that has loaded goes on.
        let is_failed_fetch = error.message.starts_with("fetch failed");
        if !is_failed_fetch || during == "its start" {
            self.apply_error_behavior(run);
        }
    }

    /// Queues the stop of a resource that has had an error, unless it asks to go on. Returns
    /// whether it did.
    fn apply_error_behavior(&self, run: &Run) -> bool {
        let goes_on =
            run.resource.error_behavior == ErrorBehavior::Continue || run.engine().is_none();
        let stops = !goes_on && !run.failing.replace(true);
        if stops {
            self.lifecycle.add_failed(run);
        }
        stops
    }

    /// Plans the restart of a resource that has just stopped by its own fault, if it asks for one.
    pub(super) fn plan_recovery(&self, run: &Run) {
        let name = run.name();
        self.lifecycle.remove_failed(name);
        let starts_anyway = self.lifecycle.will_start(name);
        self.logger
            .notify(Notice::Intent(name.to_owned(), starts_anyway));
        if !starts_anyway && let Some(wait) = self.lifecycle.schedule_restart(run, self.now()) {
            self.logger
                .log(Level::Info, Some(name), &format!("restarting in {wait} s"));
        }
    }
}
