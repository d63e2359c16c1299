//! Calling into scripts, and running what follows from a call: promise jobs, raised events,
//! unhandled errors.

use std::rc::Rc;

use whipcord_scripting_values::{Result, ScriptError, Value};

use super::run::not_available;
use super::{Engine, Function, Host, Promise, Returns, Run};

/// What follows from a call this many steps on shares one time limit, so that an endless chain is
/// stopped.
const FRESH_GENERATIONS: u32 = 2;

impl Host {
    /// Calls a function of any resource. `label` says what for, in `profile`.
    pub(crate) fn call(
        &self,
        function: &Function,
        arguments: &[Value],
        returns: Returns,
        label: &str,
    ) -> Result<Value> {
        self.call_by(function, arguments, label, |engine, slot| {
            engine.call(slot, arguments, returns)
        })
    }

    /// Like [`call`](Self::call), for a caller that can take [`Several`](super::Several) results.
    pub(crate) fn call_for_all(
        &self,
        function: &Function,
        arguments: &[Value],
        label: &str,
    ) -> Result<Value> {
        self.call_by(function, arguments, label, |engine, slot| {
            engine.call_for_all(slot, arguments)
        })
    }

    fn call_by(
        &self,
        function: &Function,
        arguments: &[Value],
        label: &str,
        call: impl FnOnce(&dyn Engine, usize) -> Result<Value>,
    ) -> Result<Value> {
        match function {
            Function::Native(_, body) => body(self, arguments.to_vec()),
            Function::Script(reference) => {
                let run = reference
                    .run
                    .upgrade()
                    .ok_or_else(|| not_available(&reference.resource))?;
                self.enter(&run, label, |engine| call(engine, reference.slot))
            }
        }
    }

    /// Runs something in a resource's engine, within its limits.
    pub(super) fn enter<T>(
        &self,
        run: &Rc<Run>,
        label: &str,
        work: impl FnOnce(&dyn Engine) -> Result<T>,
    ) -> Result<T> {
        let engine = run.engine().ok_or_else(|| not_available(run.name()))?;
        self.scheduler.expect_jobs(run);
        let work = || work(engine.as_ref());
        let result = if self.meter.is_idle() && self.testing.take_answer_due(run.id) {
            self.meter.exempt(run, work)
        } else {
            self.meter.measure(run, label, work)
        };
        if run.runaway.get().is_none() {
            return result;
        }
        if let Err(error) = result {
            run.place_runaway(error.trace);
        }
        Err(not_available(run.name()))
    }

    /// Calls `failed` if a call threw, or when the promise that it gave is rejected.
    pub(crate) fn on_failure(
        &self,
        result: Result<Value>,
        failed: impl FnOnce(&Host, ScriptError) + 'static,
    ) {
        match result.map(|value| Promise::of(&value)) {
            Ok(None) => {}
            Ok(Some(promise)) => promise.watch(self, |host, result| {
                if let Err(error) = result {
                    failed(host, error);
                }
            }),
            Err(error) => failed(self, error),
        }
    }

    /// Runs the promise jobs of every resource that has run, unless a script is still running.
    pub(super) fn run_jobs(&self) {
        if !self.meter.is_idle() {
            return;
        }
        let was_chained = self.meter.set_chained(true);
        while let Some(run) = self.scheduler.next_with_jobs() {
            if run.engine().is_some_and(|engine| engine.has_jobs()) {
                // A job's own errors become rejections; an error here is a runaway, which `enter`
                // has noted.
                _ = self.enter(&run, "a promise", |engine| engine.run_jobs());
            }
            self.scheduler.jobs_done(run);
        }
        self.meter.set_chained(was_chained);
    }

    /// Runs everything that follows from the last call, until nothing does.
    pub(super) fn settle(&self) {
        for generation in 1_u32.. {
            self.run_jobs();
            self.stop_runaways();
            self.world.borrow_mut().update_areas();
            let (tasks, raised) = (
                self.scheduler.take_tasks(),
                std::mem::take(&mut self.world.borrow_mut().raised),
            );
            if tasks.is_empty() && raised.is_empty() && !self.report_rejections() {
                break;
            }
            self.meter.set_chained(generation >= FRESH_GENERATIONS);
            for event in raised {
                self.dispatch_raised(event);
            }
            for task in tasks {
                task(self);
                self.run_jobs();
            }
        }
        self.meter.set_chained(false);
    }

    /// Reports unhandled rejections, and says whether there were any.
    fn report_rejections(&self) -> bool {
        let mut any = false;
        for run in self.scheduler.take_with_rejections() {
            if run.engine().is_some_and(|engine| engine.has_rejections()) {
                any = true;
                for error in self
                    .enter(&run, "a promise", |engine| Ok(engine.take_rejections()))
                    .unwrap_or_default()
                {
                    self.fail(&run, "an unhandled promise", &error);
                }
            }
        }
        any
    }
}
