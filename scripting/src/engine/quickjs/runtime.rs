//! One resource's QuickJS runtime: its limits, its promise jobs and its exceptions.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::{Rc, Weak};

use rquickjs::context::intrinsic;
use rquickjs::{
    Class, Context, Ctx, Exception, Function, Object, Persistent, Result, Runtime, Value, qjs,
};

use super::classes::{HostFunction, HostObject};
use super::heap::Heap;
use super::names::Names;
use super::stacks::{FailedCalls, OWN_FILE, format_sites, heading};
use crate::engine::TRACE_DEPTH;
use crate::engine::bridge::Bridge;
use crate::engine::javascript::Modules;
use crate::engine::javascript::interpreter::Data;
use crate::engine::javascript::rejections::Rejections;
use crate::host::Runaway;
#[cfg(target_family = "wasm")]
use crate::worker_imports::stack_bytes;

/// How much of the thread's stack one resource may use. This allows several thousand nested calls.
#[cfg(not(target_family = "wasm"))]
const fn stack_bytes() -> usize {
    4 << 20
}
/// The further room that formatting a stack gets, so that an overflow has a trace too.
const SPARE_STACK_BYTES: usize = 256 << 10;

/// The standard built-ins. The rest, such as `performance` and `atob`, come from the host.
type BuiltIns = (
    intrinsic::Date,
    intrinsic::Eval,
    intrinsic::RegExp,
    intrinsic::Json,
    intrinsic::Proxy,
    intrinsic::MapSet,
    intrinsic::TypedArrays,
    intrinsic::Promise,
    intrinsic::WeakRef,
);

/// An exception, with the stack at the throw if the value is not an error that has its own.
pub(in crate::engine) struct Thrown {
    pub(super) value: Value<'static>,
    pub(super) stack: String,
}

/// The numbers that QuickJS has given to the classes that are told apart most often.
pub(super) struct ClassIds {
    pub(super) plain: qjs::JSClassID,
    pub(super) host_object: qjs::JSClassID,
    pub(super) host_function: qjs::JSClassID,
}

pub(in crate::engine) struct QuickJs {
    this: Weak<Self>,
    pub(super) bridge: Bridge,
    pub(super) modules: Rc<Modules>,
    pub(super) failed_calls: FailedCalls,
    /// How many of the host's calls into it are under way.
    depth: Cell<usize>,
    is_halted: Cell<bool>,
    /// An interruption has been put off once, because it would have had no line to report.
    has_waited: Cell<bool>,
    pub(super) names: Names,
    pub(super) class_ids: ClassIds,
    /// Those of the standard classes, by name.
    pub(super) error_prototypes: HashMap<&'static str, Object<'static>>,
    pub(super) rejections: RefCell<Rejections<(Value<'static>, Thrown)>>,
    /// What promise jobs threw without rejecting anything.
    pub(super) job_errors: RefCell<Vec<Thrown>>,
    /// The last value other than an error that was thrown.
    last_throw: RefCell<Option<Thrown>>,
    /// QuickJS reports such a throw only if the exception before it was caught by a script. This
    /// function catches one.
    catch_nothing: OnceCell<Function<'static>>,
    pub(super) ctx: Ctx<'static>,
    /// This comes last, so that it is dropped after its values.
    context: Context,
}

impl QuickJs {
    pub(super) fn start(bridge: Bridge, modules: Rc<Modules>) -> Result<Rc<Self>> {
        let runtime = Runtime::new_with_alloc(Heap::new(bridge.clone()))?;
        let context = Context::custom::<BuiltIns>(&runtime)?;
        // SAFETY: `Context::with` can't be nested, but a script's call may come back into its own
        // engine. The runtime stays on this thread, and its values are kept only in this struct
        // and in the adapter, which both drop them first. None is given to another runtime.
        let ctx = unsafe { Ctx::from_raw(context.as_raw()) };
        let (class_ids, error_prototypes) = (class_ids(&ctx)?, error_prototypes(&ctx)?);
        let js = Rc::new_cyclic(|this| Self {
            this: this.clone(),
            bridge,
            modules,
            failed_calls: FailedCalls::default(),
            depth: Cell::new(0),
            is_halted: Cell::new(false),
            has_waited: Cell::new(false),
            names: Names::default(),
            class_ids,
            error_prototypes,
            rejections: RefCell::default(),
            job_errors: RefCell::default(),
            last_throw: RefCell::default(),
            catch_nothing: OnceCell::new(),
            ctx,
            context,
        });
        js.limit_stack(0);
        js.install_hooks(&runtime)?;
        Ok(js)
    }

    fn install_hooks(&self, runtime: &Runtime) -> Result<()> {
        let this = self.this.clone();
        runtime.set_interrupt_handler(Some(Box::new(move || {
            this.upgrade().is_none_or(|js| js.should_interrupt())
        })));

        let this = self.this.clone();
        runtime.set_host_promise_rejection_tracker(Some(Box::new(
            move |ctx, promise, reason, is_handled| {
                if let Some(js) = this.upgrade()
                    && let Ok(promise) = Persistent::save(&ctx, promise).restore(&js.ctx)
                    && let Ok(reason) = Persistent::save(&ctx, reason).restore(&js.ctx)
                {
                    js.track_rejection(promise, reason, is_handled);
                }
            },
        )));

        let this = self.this.clone();
        let call = Box::new(move |_: &Value<'static>, arguments: &[Value<'static>]| {
            match (this.upgrade(), arguments) {
                (Some(js), [thrown, sites]) => js.prepare_stack(thrown, sites),
                _ => Err(rquickjs::Error::Unknown),
            }
        });
        let prepare = Class::instance(self.ctx.clone(), HostFunction { data: None, call })?;
        let error_class: Object = self.ctx.globals().get("Error")?;
        error_class.set("prepareStackTrace", prepare)?;
        _ = self
            .catch_nothing
            .set(self.ctx.eval("() => { try { throw 0 } catch {} }")?);
        Ok(())
    }

    pub(super) fn raw(&self) -> *mut qjs::JSContext {
        self.ctx.as_raw().as_ptr()
    }

    fn raw_runtime(&self) -> *mut qjs::JSRuntime {
        self.context.get_runtime_ptr()
    }

    /// Runs `work` with the stack measured from here, unless this runtime is running further up.
    pub(super) fn with_stack<T>(&self, work: impl FnOnce() -> T) -> T {
        if self.depth.replace(self.depth.get() + 1) == 0 {
            // SAFETY: the runtime is alive, and belongs to this thread.
            unsafe { qjs::JS_UpdateStackTop(self.raw_runtime()) };
        }
        let result = work();
        self.depth.set(self.depth.get() - 1);
        result
    }

    fn limit_stack(&self, spare_bytes: usize) {
        let bytes = if self.is_halted.get() && spare_bytes == 0 {
            1
        } else {
            stack_bytes() + spare_bytes
        };
        // SAFETY: as in `with_stack`. `Runtime`'s own method can't be called while a job runs.
        unsafe { qjs::JS_SetMaxStackSize(self.raw_runtime(), bytes as _) };
    }

    /// Lets no further function start. A few built-ins, such as `new Promise`, swallow an
    /// interruption, and a loop around one would otherwise go on.
    pub(super) fn halt(&self) {
        self.is_halted.set(true);
        self.limit_stack(0);
    }

    fn should_interrupt(&self) -> bool {
        if !self.bridge.must_stop() {
            return false;
        }
        let file = self.ctx.script_or_module_name(0);
        let is_in_script =
            file.is_some_and(|file| file.to_string().is_ok_and(|file| file != OWN_FILE));
        if !is_in_script && !self.has_waited.replace(true) {
            return false;
        }
        self.halt();
        true
    }

    /// QuickJS calls this as `Error.prepareStackTrace`, for each new error and for each throw of
    /// something else. It gives the error's `stack`, in the form that Node.js has.
    fn prepare_stack(
        &self,
        thrown: &Value<'static>,
        sites: &Value<'static>,
    ) -> Result<Value<'static>> {
        // Throwing is slow, so a script that does nothing else would pass its limit by far before
        // QuickJS asked whether to go on.
        self.bridge.check_time();
        if self.is_halted.get() && self.modules.place_runaway("") {
            return Ok(Value::new_undefined(self.ctx.clone()));
        }
        self.limit_stack(SPARE_STACK_BYTES);
        let stack = format_sites(thrown, sites).unwrap_or_default();
        let has_run_away = self.bridge.has_run_away();
        let heading = thrown.as_object().filter(|_| !has_run_away).map(heading);
        self.limit_stack(0);
        if has_run_away && self.modules.place_runaway(&stack) {
            self.halt();
        }
        let text = heading.and_then(Result::ok).unwrap_or_default() + &stack;
        if !thrown.is_error() {
            let value = thrown.clone();
            self.last_throw.replace(Some(Thrown { value, stack }));
        }
        Ok(rquickjs::String::from_str(self.ctx.clone(), &text)?.into_value())
    }

    pub(super) fn current_stack(&self) -> String {
        let stack = Exception::from_message(self.ctx.clone(), "").map(|error| error.stack());
        stack.ok().flatten().unwrap_or_default()
    }

    /// Takes the exception that made a call fail.
    pub(super) fn catch(&self, error: rquickjs::Error) -> Thrown {
        if !self.ctx.has_exception() {
            Exception::throw_type(&self.ctx, &error.to_string());
        }
        self.with_stack_of_throw(self.ctx.catch())
    }

    fn with_stack_of_throw(&self, value: Value<'static>) -> Thrown {
        let last = self.last_throw.take();
        if let Some(catch_nothing) = self.catch_nothing.get()
            && catch_nothing.call::<_, ()>(()).is_err()
        {
            self.ctx.catch();
        }
        last.filter(|last| last.value.same_value(&value))
            .unwrap_or(Thrown {
                value,
                stack: String::new(),
            })
    }

    /// Stops the resource if this is the error that ended an endless recursion. A parser that meets
    /// deeply nested input throws the same error, but from a short stack.
    pub(super) fn check_recursion(&self, thrown: &Value<'static>) {
        if let Some(error) = thrown.as_exception()
            && error.message().as_deref() == Some("Maximum call stack size exceeded")
            && let Some(stack) = error.stack()
            && stack.lines().count() > 2 * TRACE_DEPTH
        {
            self.bridge.run_away(Runaway::Recursion);
            self.modules.place_runaway(&stack);
        }
    }

    fn track_rejection(&self, promise: Value<'static>, reason: Value<'static>, is_handled: bool) {
        let address = address(&promise);
        if is_handled {
            self.rejections.borrow_mut().remove(address);
        } else {
            let reason = self.with_stack_of_throw(reason);
            self.rejections.borrow_mut().add(address, (promise, reason));
        }
    }

    pub(super) fn is_job_pending(&self) -> bool {
        // SAFETY: as in `limit_stack`.
        unsafe { qjs::JS_IsJobPending(self.raw_runtime()) }
    }

    /// Runs the next promise job, and says whether there was one.
    fn run_next_job(&self) -> bool {
        let mut its_context = std::ptr::null_mut();
        // SAFETY: as in `limit_stack`.
        let status = unsafe { qjs::JS_ExecutePendingJob(self.raw_runtime(), &mut its_context) };
        if status < 0 {
            let error = self.catch(rquickjs::Error::Exception);
            self.job_errors.borrow_mut().push(error);
        }
        status != 0
    }

    pub(super) fn drain_jobs(&self) {
        while !self.bridge.must_stop() {
            if !self.run_next_job() {
                return;
            }
        }
        // Between jobs there is no script line to report. Running a few more shows which line makes
        // their promises.
        let this = self.this.clone();
        self.context
            .runtime()
            .set_promise_hook(Some(Box::new(move |_, _, _, _| {
                if let Some(js) = this.upgrade() {
                    js.current_stack();
                }
            })));
        for _ in 0..4 {
            if self.is_halted.get() || !self.run_next_job() {
                break;
            }
        }
    }
}

fn class_ids(ctx: &Ctx<'static>) -> Result<ClassIds> {
    let object = HostObject(Data::Held(Default::default()));
    let function = HostFunction {
        data: None,
        call: Box::new(|this, _| Ok(this.clone())),
    };
    Ok(ClassIds {
        plain: class_id(Object::new(ctx.clone())?.as_value()),
        host_object: class_id(Class::instance(ctx.clone(), object)?.as_value()),
        host_function: class_id(Class::instance(ctx.clone(), function)?.as_value()),
    })
}

fn error_prototypes(ctx: &Ctx<'static>) -> Result<HashMap<&'static str, Object<'static>>> {
    let prototype = |name| {
        Ok((
            name,
            ctx.globals().get::<_, Object>(name)?.get("prototype")?,
        ))
    };
    [
        "EvalError",
        "RangeError",
        "ReferenceError",
        "SyntaxError",
        "TypeError",
        "URIError",
    ]
    .into_iter()
    .map(prototype)
    .collect()
}

pub(super) fn class_id(value: &Value<'static>) -> qjs::JSClassID {
    // SAFETY: the value is alive.
    unsafe { qjs::JS_GetClassID(value.as_raw()) }
}

pub(super) fn address(object: &Value<'static>) -> usize {
    // SAFETY: the pointer is only used as a number.
    unsafe { qjs::JS_VALUE_GET_PTR(object.as_raw()) as usize }
}
