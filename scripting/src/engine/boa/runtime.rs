//! One resource's boa context: who may use it, its limits, and calls that can be interrupted.

use std::cell::{Cell, RefCell};
use std::ptr::NonNull;
use std::rc::{Rc, Weak};
use std::task::{Poll, Waker};

use boa_engine::error::RuntimeLimitError;
use boa_engine::module::IdleModuleLoader;
use boa_engine::vm::RuntimeLimits;
use boa_engine::{Context, JsError, JsResult, JsValue, Script, Source};

use super::hooks::{Hooks, Jobs, TickClock};
use super::traces::current_stack;
use crate::engine::bridge::Bridge;
use crate::engine::javascript::Modules;

/// How much bytecode runs between two checks of the time limit.
const BUDGET: u32 = 20_000;
const RECURSION_LIMIT: usize = 4_000;
const VM_STACK_VALUES: usize = 1 << 20;
/// Inside a native function's callback, boa can't be interrupted and can only count a loop's turns.
/// A loop that does any work is slower than this, so one that reaches the count has either passed
/// the time limit too or is empty.
const LOOP_TURNS_A_SECOND: f64 = 30e6;

pub(in crate::engine) struct Boa {
    pub(super) bridge: Bridge,
    pub(super) modules: Rc<Modules>,
    /// The script that makes an interruptible call, and the function and arguments for it.
    caller: Script,
    pub(super) next_call: RefCell<Vec<JsValue>>,
    pub(super) jobs: Rc<Jobs>,
    pub(super) hooks: Rc<Hooks>,
    /// The context, while a script is calling the host, which may call back into this engine.
    lent: Cell<Option<NonNull<Context>>>,
    context: RefCell<Context>,
}

impl Boa {
    pub(super) fn start(bridge: Bridge, modules: Rc<Modules>) -> JsResult<Rc<Self>> {
        let (jobs, hooks) = (Rc::new(Jobs::default()), Rc::new(Hooks::default()));
        let mut context = Context::builder()
            .job_executor(jobs.clone())
            .host_hooks(hooks.clone())
            .clock(Rc::new(TickClock(bridge.clone())))
            .module_loader(Rc::new(IdleModuleLoader))
            .build()?;
        let js = Rc::new(Self {
            bridge,
            modules,
            caller: Script::parse(Source::from_bytes("__whipcord()"), None, &mut context)?,
            next_call: RefCell::default(),
            jobs,
            hooks,
            lent: Cell::new(None),
            context: RefCell::new(context),
        });
        js.context.borrow_mut().insert_data(Rc::downgrade(&js));
        Ok(js)
    }

    /// The engine that a native function was called in.
    pub(super) fn of(context: &Context) -> JsResult<Rc<Self>> {
        context
            .get_data::<Weak<Self>>()
            .and_then(Weak::upgrade)
            .ok_or_else(interruption)
    }

    /// Runs `work` with the context, whether or not a script further up the stack is using it.
    #[allow(
        unsafe_code,
        reason = "boa's context can only be reached through the call that holds it"
    )]
    pub(super) fn with_context<T>(&self, work: impl FnOnce(&mut Context) -> T) -> T {
        let Some(mut lent) = self.lent.take() else {
            return work(&mut self.context.borrow_mut());
        };
        // SAFETY: `lend` made this from a `&mut Context` that it holds, unused, until it takes the
        // pointer back, and that is further up this thread's stack. Taking it out of the cell keeps
        // this reborrow the only one.
        let result = work(unsafe { lent.as_mut() });
        self.lent.set(Some(lent));
        result
    }

    pub(super) fn lend<T>(&self, context: &mut Context, work: impl FnOnce() -> T) -> T {
        struct TakeBack<'a>(&'a Cell<Option<NonNull<Context>>>);
        impl Drop for TakeBack<'_> {
            fn drop(&mut self) {
                self.0.set(None);
            }
        }
        self.lent.set(Some(NonNull::from(context)));
        let _take_back = TakeBack(&self.lent);
        work()
    }

    /// Runs `work` with boa's own limits on loops and recursion on or off. They must be off for the
    /// code after an `await`, because boa would end that function silently, and the host has to
    /// notice a runaway.
    pub(super) fn with_limits<T>(
        &self,
        limited: bool,
        context: &mut Context,
        work: impl FnOnce(&mut Context) -> T,
    ) -> T {
        // A suspended generator keeps its count of turns, so the limit grows with the time that has
        // been used.
        let (allowed, used) = self.bridge.time_allowed_and_used();
        let turns = ((allowed + 4.0 * used) * LOOP_TURNS_A_SECOND) as u64;
        let mut limits = RuntimeLimits::default();
        limits.set_loop_iteration_limit(if limited { turns } else { u64::MAX });
        limits.set_recursion_limit(if limited { RECURSION_LIMIT } else { usize::MAX });
        limits.set_stack_size_limit(if limited { VM_STACK_VALUES } else { usize::MAX });
        let before = std::mem::replace(context.runtime_limits_mut(), limits);
        let result = work(context);
        context.set_runtime_limits(before);
        result
    }

    /// Calls a function. Only an outermost call is interrupted when the resource must stop.
    pub(super) fn call_interruptibly(
        &self,
        function: &JsValue,
        arguments: &[JsValue],
        context: &mut Context,
    ) -> JsResult<JsValue> {
        // An interruption leaves the engine's frames in place, and an outer call could not unwind
        // them.
        if context.stack_trace().next().is_some() {
            let function = function.to_object(context)?;
            return function.call(&JsValue::undefined(), arguments, context);
        }
        self.next_call
            .replace([std::slice::from_ref(function), arguments].concat());
        {
            let mut running =
                std::pin::pin!(self.caller.evaluate_async_with_budget(context, BUDGET));
            let mut task = std::task::Context::from_waker(Waker::noop());
            loop {
                match running.as_mut().poll(&mut task) {
                    Poll::Ready(result) => return result,
                    Poll::Pending if self.bridge.must_stop() => break,
                    Poll::Pending => {}
                }
            }
        }
        self.modules.place_runaway(&current_stack(context));
        Err(interruption())
    }

    /// Calls a callback that a script passed to `then`, so that it can be interrupted like a
    /// handler.
    pub(super) fn run_callback(
        &self,
        callback: &JsValue,
        arguments: &[JsValue],
        context: &mut Context,
    ) -> JsResult<JsValue> {
        self.with_limits(true, context, |context| {
            self.call_interruptibly(callback, arguments, context)
        })
    }

    pub(super) fn drain_jobs(&self, context: &mut Context) -> JsResult<()> {
        let mut run_next = || {
            self.with_limits(false, context, |context| self.jobs.run_next(context))
                .transpose()
        };
        loop {
            match run_next()? {
                None => return Ok(()),
                Some(_) if self.bridge.must_stop() => break,
                Some(_) => {}
            }
        }
        // Between jobs there is no script line to report. Running a few more shows which line
        // queues them.
        self.hooks.wants_place.set(true);
        (0..4)
            .take_while(|_| !self.modules.place_runaway(""))
            .try_for_each(|_| run_next().map(drop))?;
        Err(interruption())
    }
}

/// An error that no script can catch.
pub(super) fn interruption() -> JsError {
    RuntimeLimitError::LoopIteration.into()
}
