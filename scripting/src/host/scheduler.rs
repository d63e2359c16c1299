//! The queues of work that must wait until no script is running.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use super::{Host, Run};
use crate::run_id::RunId;

type Task = Box<dyn FnOnce(&Host)>;

#[derive(Default)]
pub(crate) struct Scheduler {
    tasks: RefCell<VecDeque<Task>>,
    may_have_jobs: RefCell<VecDeque<Rc<Run>>>,
    may_have_rejections: RefCell<BTreeMap<RunId, Rc<Run>>>,
}

impl Scheduler {
    /// Queues a task, to run once no script is running.
    pub(crate) fn defer(&self, task: impl FnOnce(&Host) + 'static) {
        self.tasks.borrow_mut().push_back(Box::new(task));
    }

    pub(super) fn take_tasks(&self) -> VecDeque<Task> {
        self.tasks.take()
    }

    /// Notes that a resource is about to run, and so may queue promise jobs.
    pub(super) fn expect_jobs(&self, run: &Rc<Run>) {
        if !run.has_jobs.replace(true) {
            self.may_have_jobs.borrow_mut().push_back(run.clone());
        }
    }

    /// The next resource whose promise jobs should run. Call [`jobs_done`](Self::jobs_done) after.
    pub(super) fn next_with_jobs(&self) -> Option<Rc<Run>> {
        self.may_have_jobs.borrow_mut().pop_front()
    }

    pub(super) fn jobs_done(&self, run: Rc<Run>) {
        run.has_jobs.set(false);
        self.may_have_rejections.borrow_mut().insert(run.id, run);
    }

    /// The resources that have run since the last call, and so may have unhandled rejections.
    pub(super) fn take_with_rejections(&self) -> impl Iterator<Item = Rc<Run>> + use<> {
        self.may_have_rejections.take().into_values()
    }
}
