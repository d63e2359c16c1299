//! What the host does for the resources that run in processes of their own.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::{Rc, Weak};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::Duration;

use whipcord_resources::{LoadedResource, Runtime};
use whipcord_scripting_values::ScriptError;

use super::tapes::Tapes;
use super::{Host, Run, RuntimeEvent, Waker};

/// Every runtime gets a turn this often, so that one which hangs in a callback of its own is found.
const CHECK_SECONDS: f64 = 1.0;

#[derive(Default)]
pub(crate) struct Runtimes {
    pub(crate) waker: Arc<Waker>,
    pub(super) tapes: Tapes,
    next_check: Cell<f64>,
    /// The version of each resource that was last given to the compiler.
    compiled: RefCell<HashMap<String, Weak<LoadedResource>>>,
    /// It is disconnected when the compiler is done.
    compiling: RefCell<Option<Receiver<()>>>,
}

impl Runtimes {
    pub(crate) fn is_virtual(&self) -> bool {
        self.waker.notify.get().is_none()
    }
}

impl Host {
    pub(crate) fn has_runtimes(&self) -> bool {
        self.running.any(|run| run.resource.runtime.is_some())
    }

    pub(super) fn runtimes_wake_at(&self) -> Option<f64> {
        self.has_runtimes().then(|| self.runtimes.next_check.get())
    }

    /// Lets each runtime make the calls that its own callbacks are waiting with.
    pub(super) fn give_turns(&self) {
        self.runtimes.waker.clear();
        if !self.has_runtimes() {
            return;
        }
        let is_due = self.now() >= self.runtimes.next_check.get();
        if is_due {
            self.runtimes.next_check.set(self.now() + CHECK_SECONDS);
        }
        for run in self.running.all() {
            if run.engine().is_some_and(|engine| engine.wants_turn(is_due)) {
                self.guard(
                    &run,
                    "a callback",
                    self.enter(&run, "a callback", |engine| engine.take_turn()),
                );
                self.settle();
            }
        }
    }

    /// Counts time that a runtime has taken against the call that is waiting for it.
    pub(crate) fn charge_wait(&self, time: Duration) {
        self.meter.add(time);
        self.keep_alive();
    }

    /// Shows the supervisor that the host is waiting for another process, and is not stuck.
    pub(crate) fn keep_alive(&self) {
        self.meter.keep_alive();
    }

    /// Treats an error that no call of the host's has led to as a timer's is treated.
    pub(crate) fn fail_later(&self, run: &Rc<Run>, during: String, error: ScriptError) {
        let run = run.clone();
        self.scheduler
            .defer(move |host| host.fail(&run, &during, &error));
    }

    /// Whether the next step must wait for the compiler. In real time that runs on another thread, so
    /// that ticks go on.
    pub(super) fn must_wait_for_compiler(&self) -> bool {
        let registry = self.lifecycle.registry();
        let mut compiled = registry
            .all()
            .iter()
            .filter(|resource| resource.runtime == Some(Runtime::DotNet) && resource.is_trusted)
            .peekable();
        if !self.lifecycle.is_busy() || compiled.peek().is_none() {
            return false;
        }
        if self.files.is_replay() {
            return self.next_recorded("") == Some(RuntimeEvent::Waited(true));
        }
        let waits = !self.runtimes.is_virtual() && self.keep_compiling(compiled);
        self.record_event("", || RuntimeEvent::Waited(waits));
        waits
    }

    /// Returns whether there is still something to compile.
    fn keep_compiling<'a>(&self, resources: impl Iterator<Item = &'a Rc<LoadedResource>>) -> bool {
        let compiling = &mut *self.runtimes.compiling.borrow_mut();
        compiling.take_if(|done| done.try_recv() != Err(TryRecvError::Empty));
        if compiling.is_some() {
            return true;
        }
        for resource in resources {
            let last = self
                .runtimes
                .compiled
                .borrow_mut()
                .insert(resource.name.clone(), Rc::downgrade(resource));
            if last.is_none_or(|last| last.as_ptr() != Rc::as_ptr(resource))
                && let Some(work) = self.engines.compile_ahead(resource)
            {
                let ((done, receiver), waker) = (mpsc::channel(), self.runtimes.waker.clone());
                let compile = move || {
                    work();
                    drop(done);
                    waker.wake();
                };
                *compiling = std::thread::Builder::new()
                    .name("compiler".into())
                    .spawn(compile)
                    .ok()
                    .map(|_| receiver);
                break;
            }
        }
        compiling.is_some()
    }
}
