//! JavaScript, on boa.

mod errors;
mod from_script;
mod hooks;
mod install;
mod to_script;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::path::Path;
use std::ptr::NonNull;
use std::rc::Rc;
use std::task::{Poll, Waker};

use boa_engine::error::RuntimeLimitError;
use boa_engine::{
    Context, Finalize, JsData, JsError, JsObject, JsResult, JsString, JsValue, Source, Trace,
};
use whipcord_resources::Script;
use whipcord_scripting_values::{Budget, Result, ScriptError, Value};

use self::hooks::{Hooks, Jobs, TickClock};
use super::Bridge;
use super::javascript::Modules;
use super::slots::Slots;
use crate::handle::ObjectKey;
use crate::host::{Copying, Engine, Returns};

/// How much bytecode runs between two checks of the time limit.
const BUDGET: u32 = 20_000;
const RECURSION_LIMIT: usize = 4_000;
const VM_STACK_VALUES: usize = 1 << 20;
/// Inside a native function's callback, boa can't be interrupted and can only count a loop's turns.
/// A loop that does any work is slower than this, so one that reaches the count has either passed
/// the time limit too or is empty.
const LOOP_TURNS_A_SECOND: f64 = 30e6;

/// Frees what no JavaScript resource of this thread can reach.
pub(super) fn collect_garbage() {
    boa_gc::force_collect();
}

/// The host's value behind a script's object: a handle, or a function from outside this resource.
#[derive(Trace, Finalize, JsData)]
struct Held(#[unsafe_ignore_trace] Value);

/// Marks an instance of one of the API's classes whose fields are plain properties.
#[derive(Trace, Finalize, JsData)]
struct Record(#[unsafe_ignore_trace] &'static crate::api::Group);

pub(super) struct Js {
    bridge: Bridge,
    modules: Modules,
    /// The values that the host refers to. A method is kept with the object that it belongs to.
    slots: Slots<(JsValue, Option<JsObject>)>,
    /// The script's objects for the players, props and layers that still exist.
    live: RefCell<HashMap<ObjectKey, JsObject>>,
    /// `WeakRef`s to all other objects, and how many there may be before the dead ones are removed.
    weak: RefCell<(HashMap<ObjectKey, JsValue>, usize)>,
    prototypes: RefCell<HashMap<&'static str, JsObject>>,
    /// The prelude's functions, and the script that makes an interruptible call.
    prelude: OnceCell<(JsObject, boa_engine::Script)>,
    next_call: RefCell<Vec<JsValue>>,
    /// Each script's text by its path, to find the line of errors that boa reports inexactly.
    sources: RefCell<HashMap<String, String>>,
    random: RefCell<fastrand::Rng>,
    jobs: Rc<Jobs>,
    hooks: Rc<Hooks>,
    /// The context, while a script is calling the host, which may call back into this engine.
    lent: Cell<Option<NonNull<Context>>>,
    context: RefCell<Context>,
}

impl Js {
    pub(super) fn new(bridge: Bridge) -> Result<Rc<Self>> {
        let (jobs, hooks) = (Rc::new(Jobs::default()), Rc::new(Hooks::default()));
        let builder = Context::builder()
            .job_executor(jobs.clone())
            .host_hooks(hooks.clone())
            .clock(Rc::new(TickClock(bridge.clone())));
        let builder = builder.module_loader(Rc::new(boa_engine::module::IdleModuleLoader));
        let context = builder
            .build()
            .map_err(|error| ScriptError::plain(error.to_string()))?;
        let js = Rc::new(Self {
            random: RefCell::new(fastrand::Rng::with_seed(bridge.seed())),
            modules: Modules::new(bridge.clone()),
            bridge,
            slots: Slots::new(),
            live: RefCell::default(),
            weak: RefCell::default(),
            prototypes: RefCell::default(),
            prelude: OnceCell::new(),
            next_call: RefCell::default(),
            sources: RefCell::default(),
            jobs,
            hooks,
            lent: Cell::new(None),
            context: RefCell::new(context),
        });
        js.context.borrow_mut().insert_data(Rc::downgrade(&js));
        js.enter(|context| js.install(context))?;
        Ok(js)
    }

    /// The engine that a native function was called in.
    fn of(context: &Context) -> JsResult<Rc<Self>> {
        context
            .get_data::<std::rc::Weak<Self>>()
            .and_then(std::rc::Weak::upgrade)
            .ok_or_else(interruption)
    }

    /// Runs `work` with the context, whether or not a script further up the stack is using it.
    #[allow(
        unsafe_code,
        reason = "boa's context can only be reached through the call that holds it"
    )]
    fn with_context<T>(&self, work: impl FnOnce(&mut Context) -> T) -> T {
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

    fn lend<T>(&self, context: &mut Context, work: impl FnOnce() -> T) -> T {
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

    fn enter<T>(&self, work: impl FnOnce(&mut Context) -> JsResult<T>) -> Result<T> {
        self.with_context(|context| {
            let result = self
                .with_limits(true, context, work)
                .map_err(|error| self.caught(error, context));
            context.clear_kept_objects();
            result
        })
    }

    /// Runs `work` with boa's own limits on loops and recursion on or off. They must be off for the
    /// code after an `await`, because boa would end that function silently, and the host has to
    /// notice a runaway.
    fn with_limits<T>(
        &self,
        limited: bool,
        context: &mut Context,
        work: impl FnOnce(&mut Context) -> T,
    ) -> T {
        // A suspended generator keeps its count of turns, so the limit grows with the time that has
        // been used.
        let (allowed, used) = self.bridge.time_allowed_and_used();
        let turns = ((allowed + 4.0 * used) * LOOP_TURNS_A_SECOND) as u64;
        let (before, limits) = (context.runtime_limits(), context.runtime_limits_mut());
        limits.set_loop_iteration_limit(if limited { turns } else { u64::MAX });
        limits.set_recursion_limit(if limited { RECURSION_LIMIT } else { usize::MAX });
        limits.set_stack_size_limit(if limited { VM_STACK_VALUES } else { usize::MAX });
        let result = work(context);
        context.set_runtime_limits(before);
        result
    }

    /// Calls a callback that a script passed to `then`, so that it can be interrupted like a
    /// handler.
    fn run_callback(
        &self,
        callback: JsValue,
        arguments: &[JsValue],
        context: &mut Context,
    ) -> JsResult<JsValue> {
        let result = self.with_limits(true, context, |context| {
            self.run([&[callback], arguments].concat(), context)
        });
        match result {
            // The interruption must not become a rejection, which the script could catch.
            Err(error) if error.as_engine().is_none() && self.bridge.must_stop() => {
                self.hooks.place.replace(self.caught(error, context).trace);
                Err(interruption())
            }
            result => result,
        }
    }

    /// Calls one of the prelude's functions.
    fn helper(
        &self,
        name: &str,
        arguments: &[JsValue],
        context: &mut Context,
    ) -> JsResult<JsValue> {
        self.helper_function(name, context)?
            .call(&JsValue::undefined(), arguments, context)
    }

    fn helper_function(&self, name: &str, context: &mut Context) -> JsResult<JsObject> {
        self.prelude
            .get()
            .ok_or_else(interruption)?
            .0
            .get(JsString::from(name), context)?
            .to_object(context)
    }

    /// Calls `call[0]` with the other items as arguments. Only an outermost call is interrupted
    /// when the resource must stop.
    fn run(&self, call: Vec<JsValue>, context: &mut Context) -> JsResult<JsValue> {
        // An interruption leaves the engine's frames in place, and an outer call could not unwind
        // them.
        if !self.is_outermost(context) {
            return call[0]
                .to_object(context)?
                .call(&JsValue::undefined(), &call[1..], context);
        }
        self.next_call.replace(call);
        let script = &self.prelude.get().ok_or_else(interruption)?.1;
        {
            let mut running = std::pin::pin!(script.evaluate_async_with_budget(context, BUDGET));
            loop {
                match running
                    .as_mut()
                    .poll(&mut std::task::Context::from_waker(Waker::noop()))
                {
                    Poll::Ready(result) => return result,
                    Poll::Pending if self.bridge.must_stop() => break,
                    Poll::Pending => {}
                }
            }
        }
        Err(self.interrupted_at(errors::current_trace(context), context))
    }

    fn is_outermost(&self, context: &Context) -> bool {
        context.stack_trace().next().is_none()
    }

    /// Compiles a script or a module to what the loader runs.
    fn compile(&self, script: &Script, context: &mut Context) -> JsResult<JsValue> {
        let source = script.source.as_str();
        if Path::new(&script.path)
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
        {
            return self.helper(
                "json",
                &[
                    JsString::from(source).into(),
                    JsString::from(script.path.as_str()).into(),
                ],
                context,
            );
        }
        self.sources
            .borrow_mut()
            .insert(script.path.clone(), script.source.clone());
        let code = self
            .modules
            .code(script)
            .map_err(|error| self.throw(&error, context))?;
        match boa_engine::Script::parse(
            Source::from_bytes(&code).with_path(Path::new(&script.path)),
            None,
            context,
        ) {
            Ok(parsed) => parsed.evaluate(context),
            Err(error) => Err(self.throw(&errors::syntax_error(&error, script), context)),
        }
    }
}

/// An error that no script can catch.
fn interruption() -> JsError {
    RuntimeLimitError::LoopIteration.into()
}

impl Engine for Js {
    fn check(&self, script: &Script) -> Result<()> {
        if script.path.to_lowercase().ends_with(".json") {
            let parsed = serde_json::from_str::<serde::de::IgnoredAny>(&script.source);
            let refusal = |error: serde_json::Error| ScriptError {
                trace: vec![format!("{}:{}", script.path, error.line())],
                ..ScriptError::new("SyntaxError", error.to_string())
            };
            return parsed.map(drop).map_err(refusal);
        }
        self.enter(|context| self.compile(script, context).map(drop))
    }

    fn load(&self, script: &Script) -> Result<Value> {
        self.enter(|context| {
            let main = self.helper_function("main", context)?.into();
            let result = self.run(
                vec![
                    main,
                    JsString::from(script.path.as_str()).into(),
                    self.compile(script, context)?,
                ],
                context,
            )?;
            match result.as_promise() {
                Some(_) => self.adopt_promise(&result, Copying::Ignore, context),
                None => Ok(Value::Undefined),
            }
        })
    }

    fn call(&self, slot: usize, arguments: &[Value], returns: Returns) -> Result<Value> {
        self.enter(|context| {
            let mut call = Vec::with_capacity(arguments.len() + 1);
            call.push(match self.slots.get(slot) {
                (function, Some(this)) => self.helper("bind", &[function, this.into()], context)?,
                (function, None) => function,
            });
            for argument in arguments {
                call.push(self.to_script(argument, context)?);
            }
            let result = self.run(call, context)?;
            match (result.as_promise(), returns) {
                (Some(_), _) => self.adopt_promise(&result, returns.copying(), context),
                (None, Returns::PromiseOnly) => Ok(Value::Undefined),
                (None, Returns::Value) => {
                    self.copy(&result, Copying::Strict, &mut Budget::default(), context)
                }
            }
        })
    }

    fn queue_job(&self, function: &Value) -> Result<()> {
        self.enter(|context| {
            self.helper("queue", &[self.to_script(function, context)?], context)
                .map(drop)
        })
    }

    fn has_jobs(&self) -> bool {
        !self.jobs.is_empty()
    }

    fn run_jobs(&self) -> Result<()> {
        self.enter(|context| {
            let mut run_next = || {
                self.with_limits(false, context, |context| self.jobs.run_next(context))
                    .transpose()
            };
            let is_placed = || !self.hooks.place.borrow().is_empty();
            loop {
                match run_next() {
                    Err(_) if is_placed() => break,
                    Ok(Some(_)) if self.bridge.must_stop() => break,
                    Ok(Some(_)) => {}
                    ended => return ended.map(drop),
                }
            }
            // Between jobs there is no script line to report. Running a few more shows which line
            // queues them.
            self.hooks.wants_place.set(true);
            (0..4)
                .take_while(|_| !is_placed())
                .try_for_each(|_| run_next().map(drop))?;
            Err(self.interrupted_at(self.hooks.place.take(), context))
        })
    }

    fn has_rejections(&self) -> bool {
        self.hooks.has_rejections()
    }

    fn take_rejections(&self) -> Vec<ScriptError> {
        let reasons = self.hooks.take_rejections().into_iter();
        self.with_context(|context| {
            reasons
                .map(|reason| self.caught(JsError::from_opaque(reason), context))
                .collect()
        })
    }

    fn trace(&self) -> Vec<String> {
        self.with_context(|context| errors::current_trace(context))
    }

    fn retire(&self, keys: &[ObjectKey]) {
        // If this fails, the worst is that a script gets a second object for something that is
        // gone.
        _ = self.enter(|context| {
            keys.iter().try_for_each(|key| {
                let object = self.live.borrow_mut().remove(key);
                object.map_or(Ok(()), |object| {
                    self.remember_weakly(*key, &object, context)
                })
            })
        });
    }

    fn exceeds(&self, limit: usize, used: &dyn Fn() -> usize) -> bool {
        collect_garbage();
        used() > limit
    }
}
