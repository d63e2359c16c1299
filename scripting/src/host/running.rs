//! The list of running resources.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::Run;
use crate::run_id::RunId;

#[derive(Default)]
pub(crate) struct Running {
    /// In the order that they started.
    runs: RefCell<Vec<Rc<Run>>>,
    any_stopped: Cell<bool>,
}

impl Running {
    pub(crate) fn get(&self, name: &str) -> Option<Rc<Run>> {
        let runs = self.runs.borrow();
        runs.iter().find(|run| run.name() == name).cloned()
    }

    pub(super) fn contains(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// The resource's name, or an empty string if that run is over.
    pub(crate) fn name_of(&self, id: RunId) -> String {
        let runs = self.runs.borrow();
        let run = runs.iter().find(|run| run.id == id);
        run.map(|run| run.name().to_owned()).unwrap_or_default()
    }

    /// A copy of the list, in the order that the resources started.
    pub(super) fn all(&self) -> Vec<Rc<Run>> {
        self.runs.borrow().clone()
    }

    /// Those that have passed a limit and are not stopped yet.
    pub(super) fn runaways(&self) -> Vec<Rc<Run>> {
        let runs = self.runs.borrow();
        let runaways = runs.iter().filter(|run| run.runaway.get().is_some());
        runaways.cloned().collect()
    }

    pub(super) fn any(&self, is_so: impl Fn(&Rc<Run>) -> bool) -> bool {
        self.runs.borrow().iter().any(is_so)
    }

    pub(crate) fn any_mutes_chat_relay(&self) -> bool {
        let runs = self.runs.borrow();
        runs.iter().any(|run| run.mutes_chat_relay.get())
    }

    pub(super) fn add(&self, run: Rc<Run>) {
        self.runs.borrow_mut().push(run);
    }

    /// Says whether it was running.
    pub(super) fn remove(&self, id: RunId) -> bool {
        let mut runs = self.runs.borrow_mut();
        let was_running = runs.extract_if(.., |run| run.id == id).count() > 0;
        self.any_stopped.update(|any| any || was_running);
        was_running
    }

    pub(super) fn take_all(&self) -> Vec<Rc<Run>> {
        self.runs.take()
    }

    /// Whether a resource has stopped since the last call.
    pub(super) fn take_any_stopped(&self) -> bool {
        self.any_stopped.take()
    }
}
