//! JavaScript's adapter, which is the same on every engine. An engine is an [`Interpreter`].

mod errors;
mod from_script;
mod globals;
mod install;
pub(super) mod interpreter;
mod modules;
pub(super) mod rejections;
mod to_script;

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::{Rc, Weak};

use rustc_hash::FxHashMap;
use whipcord_resources::Script;
use whipcord_scripting_values::{Budget, Result, ScriptError, Value};

use self::interpreter::{Interpreter, Outcome, Role, Shape};
pub(super) use self::modules::Modules;
use super::bridge::Bridge;
use super::slots::Slots;
use crate::handle::ObjectKey;
use crate::host::{Copying, Engine, Returns};

pub(super) struct JavaScript<I: Interpreter> {
    this: Weak<Self>,
    bridge: Bridge,
    modules: Rc<Modules>,
    /// The values that the host refers to. A method is kept with the object that it belongs to.
    slots: Slots<(I::Value, Option<I::Value>)>,
    /// The script's objects for the players, props and layers that still exist.
    live: RefCell<FxHashMap<ObjectKey, I::Value>>,
    /// `WeakRef`s to all other objects, and how many there may be before the dead ones are removed.
    weak: RefCell<(HashMap<ObjectKey, I::Value>, usize)>,
    prototypes: RefCell<FxHashMap<&'static str, I::Value>>,
    /// The prelude's functions.
    helpers: OnceCell<I::Value>,
    random: RefCell<fastrand::Rng>,
    /// This comes last, so that it is dropped after its values.
    js: Rc<I>,
}

impl<I: Interpreter> JavaScript<I> {
    pub(super) fn new(bridge: Bridge) -> Result<Rc<Self>> {
        let modules = Rc::new(Modules::new(bridge.clone(), I::COLUMN));
        let js = I::new(bridge.clone(), modules.clone())?;
        let adapter = Rc::new_cyclic(|this| Self {
            this: this.clone(),
            random: RefCell::new(fastrand::Rng::with_seed(bridge.seed())),
            bridge,
            modules,
            slots: Slots::new(),
            live: RefCell::default(),
            weak: RefCell::default(),
            prototypes: RefCell::default(),
            helpers: OnceCell::new(),
            js,
        });
        adapter.enter(|| adapter.install())?;
        Ok(adapter)
    }

    fn enter<T>(&self, work: impl FnOnce() -> Outcome<I, T>) -> Result<T> {
        self.js
            .enter(|| work().map_err(|thrown| self.caught(thrown)))
    }

    /// A function for scripts that runs `body` with this adapter, `this` and the arguments.
    fn host_function(
        &self,
        name: &str,
        role: Role,
        body: impl Fn(&Self, &I::Value, &[I::Value]) -> Outcome<I> + 'static,
    ) -> Outcome<I> {
        let adapter = self.this.clone();
        let body = move |this: &I::Value, arguments: &[I::Value]| {
            let adapter = adapter
                .upgrade()
                .expect("scripts run only through their adapter");
            body(&adapter, this, arguments)
        };
        self.js.function(name, role, Box::new(body))
    }

    /// Calls one of the prelude's functions.
    fn helper(&self, name: &str, arguments: &[I::Value]) -> Outcome<I> {
        self.js.call(&self.helper_function(name)?, arguments)
    }

    fn helper_function(&self, name: &str) -> Outcome<I> {
        let helpers = self.helpers.get().ok_or_else(|| self.js.interruption())?;
        self.js.get(helpers, name)
    }

    fn is_undefined(&self, value: &I::Value) -> bool {
        matches!(self.js.shape(value), Shape::Simple(Value::Undefined))
    }

    /// Compiles a script or a module to what the loader runs.
    fn compile(&self, script: &Script) -> Outcome<I> {
        let source = script.source.as_str();
        if is_json(script) {
            let arguments = [self.js.string(source)?, self.js.string(&script.path)?];
            return self.helper("json", &arguments);
        }
        let code = self
            .modules
            .code(script)
            .map_err(|error| self.throw(&error))?;
        self.js
            .compile(Some(&script.path), &code.source)?
            .map_err(|error| self.throw(&errors::syntax_error(error, script)))
    }
}

fn is_json(script: &Script) -> bool {
    script.path.to_lowercase().ends_with(".json")
}

impl<I: Interpreter> Engine for JavaScript<I> {
    fn check(&self, script: &Script) -> Result<()> {
        if is_json(script) {
            let parsed = serde_json::from_str::<serde::de::IgnoredAny>(&script.source);
            let refusal = |error: serde_json::Error| ScriptError {
                trace: vec![format!("{}:{}", script.path, error.line())],
                ..ScriptError::new("SyntaxError", error.to_string())
            };
            return parsed.map(drop).map_err(refusal);
        }
        self.enter(|| self.compile(script).map(drop))
    }

    fn load(&self, script: &Script) -> Result<Value> {
        self.enter(|| {
            let arguments = [self.js.string(&script.path)?, self.compile(script)?];
            let result = self.js.run(&self.helper_function("main")?, &arguments)?;
            match self.js.shape(&result) {
                Shape::Promise => self.adopt_promise(&result, Copying::Ignore),
                _ => Ok(Value::Undefined),
            }
        })
    }

    fn call(&self, slot: usize, arguments: &[Value], returns: Returns) -> Result<Value> {
        self.enter(|| {
            let function = match self.slots.get(slot) {
                (function, Some(this)) => self.helper("bind", &[function, this])?,
                (function, None) => function,
            };
            let result = self.js.run(&function, &self.to_script_each(arguments)?)?;
            match (self.js.shape(&result), returns) {
                (Shape::Promise, _) => self.adopt_promise(&result, returns.copying()),
                (_, Returns::PromiseOnly) => Ok(Value::Undefined),
                (_, Returns::Value | Returns::Verdict) => {
                    self.copy(None, &result, Copying::Strict, &mut Budget::default())
                }
            }
        })
    }

    fn queue_job(&self, function: &Value) -> Result<()> {
        self.enter(|| self.helper("queue", &[self.to_script(function)?]).map(drop))
    }

    fn has_jobs(&self) -> bool {
        self.js.has_jobs()
    }

    fn run_jobs(&self) -> Result<()> {
        self.enter(|| self.js.run_jobs())
    }

    fn has_rejections(&self) -> bool {
        self.js.has_rejections()
    }

    fn take_rejections(&self) -> Vec<ScriptError> {
        let reasons = self.js.take_rejections().into_iter();
        self.js
            .enter(|| reasons.map(|reason| self.caught(reason)).collect())
    }

    fn trace(&self) -> Vec<String> {
        self.js.enter(|| self.modules.trace_of(&self.js.stack()))
    }

    fn retire(&self, keys: &[ObjectKey]) {
        // If this fails, the worst is that a script gets a second object for something that is
        // gone.
        _ = self.enter(|| {
            keys.iter().try_for_each(|key| {
                let object = self.live.borrow_mut().remove(key);
                object.map_or(Ok(()), |object| self.remember_weakly(*key, object))
            })
        });
    }

    fn exceeds(&self, limit: usize, used: &dyn Fn() -> usize) -> bool {
        self.js.collect_garbage();
        used() > limit
    }
}
