//! What boa needs from its host: a job queue, a clock, and a tracker of rejected promises.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use boa_engine::builtins::function::OrdinaryFunction;
use boa_engine::builtins::promise::{OperationType, Promise, PromiseState};
use boa_engine::context::HostHooks;
use boa_engine::context::time::{Clock, JsInstant};
use boa_engine::job::{Job, JobCallback, JobExecutor};
use boa_engine::object::builtins::{JsFunction, JsPromise};
use boa_engine::{Context, JsError, JsObject, JsResult, JsValue};

use super::runtime::Boa;
use super::traces::current_stack;
use crate::engine::Bridge;
use crate::engine::javascript::rejections::Rejections;

#[derive(Default)]
pub(super) struct Jobs(RefCell<VecDeque<Job>>);

impl Jobs {
    pub(super) fn is_empty(&self) -> bool {
        self.0.borrow().is_empty()
    }

    pub(super) fn run_next(&self, context: &mut Context) -> Option<JsResult<JsValue>> {
        let job = self.0.borrow_mut().pop_front()?;
        Some(match job {
            Job::PromiseJob(job) => job.call(context),
            Job::GenericJob(job) => job.call(context),
            // This is `import()`. There is no loader, so polling it is enough to reject it.
            Job::AsyncJob(job) => {
                let context = RefCell::new(context);
                let polled = std::pin::pin!(job.call(&context))
                    .poll(&mut std::task::Context::from_waker(std::task::Waker::noop()));
                if let std::task::Poll::Ready(result) = polled {
                    result
                } else {
                    Ok(JsValue::undefined())
                }
            }
            // The rest serve `Atomics.waitAsync` and finalisation registries, neither of which has
            // to fire.
            _ => Ok(JsValue::undefined()),
        })
    }
}

impl JobExecutor for Jobs {
    fn enqueue_job(self: Rc<Self>, job: Job, _: &mut Context) {
        self.0.borrow_mut().push_back(job);
    }

    fn run_jobs(self: Rc<Self>, context: &mut Context) -> JsResult<()> {
        std::iter::from_fn(|| self.run_next(context)).try_for_each(|result| result.map(drop))
    }
}

#[derive(Default)]
pub(super) struct Hooks {
    rejections: RefCell<Rejections<JsPromise>>,
    /// This is set once the resource must stop, so that the next callback that a script queues
    /// records its trace.
    pub(super) wants_place: Cell<bool>,
}

impl Hooks {
    pub(super) fn has_rejections(&self) -> bool {
        !self.rejections.borrow().is_empty()
    }

    pub(super) fn take_rejections(&self) -> Vec<JsError> {
        let reason = |promise: JsPromise| {
            if let PromiseState::Rejected(reason) = promise.state() {
                Some(JsError::from_opaque(reason))
            } else {
                None
            }
        };
        self.rejections
            .take()
            .into_values()
            .filter_map(reason)
            .collect()
    }
}

impl HostHooks for Hooks {
    fn make_job_callback(&self, callback: JsFunction, context: &mut Context) -> JobCallback {
        if self.wants_place.get()
            && let Ok(js) = Boa::of(context)
        {
            js.modules.place_runaway(&current_stack(context));
        }
        JobCallback::new(callback, ())
    }

    fn call_job_callback(
        &self,
        job: &JobCallback,
        this: &JsValue,
        arguments: &[JsValue],
        context: &mut Context,
    ) -> JsResult<JsValue> {
        match job.callback() {
            callback if this.is_undefined() && callback.is::<OrdinaryFunction>() => {
                Boa::of(context)?.run_callback(&callback.clone().into(), arguments, context)
            }
            callback => callback.call(this, arguments, context),
        }
    }

    fn promise_rejection_tracker(
        &self,
        promise: &JsObject<Promise>,
        operation: OperationType,
        _: &mut Context,
    ) {
        let address = std::ptr::from_ref(promise.as_ref()).cast::<()>() as usize;
        let rejections = &mut *self.rejections.borrow_mut();
        match operation {
            OperationType::Reject => rejections.add(address, promise.clone().into()),
            OperationType::Handle => rejections.remove(address),
        }
    }
}

/// Gives `Date` the tick's time.
pub(super) struct TickClock(pub(super) Bridge);

impl Clock for TickClock {
    fn now(&self) -> JsInstant {
        let (seconds, _) = self.0.time();
        JsInstant::new(seconds as u64, (seconds.fract() * 1e9) as u32)
    }

    fn system_time_millis(&self) -> i64 {
        self.0.unix_milliseconds()
    }
}
