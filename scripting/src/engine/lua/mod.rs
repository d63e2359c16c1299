//! Lua 5.4, on mlua.

mod bound;
mod errors;
mod from_script;
mod install;
mod plain;
mod to_script;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use mlua::chunk::ChunkMode;
use mlua::{
    AnyUserData, Function, HookTriggers, Lua, LuaOptions, MultiValue, StdLib, Table, VmState,
};
use whipcord_resources::Script;
use whipcord_scripting_values::{Budget, Result, ScriptError, Value};

use self::errors::Failure;
use super::Bridge;
use super::slots::Slots;
use crate::api::Group;
use crate::handle::ObjectKey;
use crate::host::{Copying, Engine, Returns, Several};

/// How many instructions run between two checks of the time limit.
const HOOK_INSTRUCTIONS: u32 = 10_000;

/// The host's value behind one of a script's objects.
struct Held(Value);

/// The functions and tables that the preludes return.
struct Prelude {
    bind: Function,
    call: Function,
    /// Calls a function, and packs its results if there are several.
    packing: Function,
    deferred: Function,
    watch: Function,
    queue: Function,
    run_jobs: Function,
    take_rejections: Function,
    /// Makes a table from a metatable and its x, y and z.
    vector: Function,
    promise_meta: Table,
    /// Marks what `packing` has packed.
    several_meta: Table,
    /// The key under which a handle's table has its [`Held`].
    held_key: Table,
    /// A weak table of every object that was made for one of the host's values.
    objects: Table,
    /// Maps each wrapper of a function from outside this resource to its [`Held`].
    origins: Table,
    /// Marks a table that began as a list, so that it is still one when it is empty.
    list_meta: Table,
}

pub(super) struct LuaEngine {
    bridge: Bridge,
    slots: Slots<mlua::Value>,
    /// The script's objects for the players, props and layers that still exist.
    live: RefCell<HashMap<ObjectKey, Table>>,
    /// Each class's metatable, by the class's name and by its own address.
    metatables: RefCell<HashMap<&'static str, Table>>,
    classes: RefCell<BTreeMap<usize, &'static Group>>,
    prelude: OnceCell<Prelude>,
    has_jobs: Cell<bool>,
    has_rejections: Cell<bool>,
    /// The script's call stack when it was first interrupted.
    stopped_at: RefCell<Vec<String>>,
    /// The class of the last error that the script was given. It lets us recognise that error's
    /// text if the script throws it again.
    last_class: RefCell<Box<str>>,
    lua: Lua,
}

impl LuaEngine {
    pub(super) fn new(bridge: Bridge) -> Result<Rc<Self>> {
        let libraries = StdLib::COROUTINE
            | StdLib::TABLE
            | StdLib::STRING
            | StdLib::UTF8
            | StdLib::MATH
            | StdLib::OS;
        let lua = Lua::new_with(libraries, LuaOptions::new())
            .map_err(|error| ScriptError::plain(error.to_string()))?;
        let engine = Rc::new(Self {
            bridge,
            slots: Slots::new(),
            live: RefCell::default(),
            metatables: RefCell::default(),
            classes: RefCell::default(),
            prelude: OnceCell::new(),
            has_jobs: Cell::default(),
            has_rejections: Cell::default(),
            stopped_at: RefCell::default(),
            last_class: RefCell::default(),
            lua,
        });
        let (weak, bridge, waited) = (
            Rc::downgrade(&engine),
            engine.bridge.clone(),
            Cell::new(false),
        );
        engine.enter(|| {
            engine.install()?;
            engine.lua.set_memory_limit(engine.bridge.memory_limit())?;
            // This must be the global hook, because a thread's own hook would miss coroutines.
            Ok(engine.lua.set_global_hook(
                HookTriggers::new().every_nth_instruction(HOOK_INSTRUCTIONS),
                move |_, _| match (bridge.must_stop(), weak.upgrade()) {
                    (false, _) => Ok(VmState::Continue),
                    // Between two promise jobs there is no script line to report, so wait for the
                    // next job.
                    (true, Some(engine))
                        if engine.current_trace().is_empty() && !waited.replace(true) =>
                    {
                        Ok(VmState::Continue)
                    }
                    (true, Some(engine)) => Err(engine.interruption(Vec::new())),
                    (true, None) => Err(mlua::Error::runtime("interrupted")),
                },
            )?)
        })?;
        Ok(engine)
    }

    fn prelude(&self) -> &Prelude {
        self.prelude
            .get()
            .expect("the engine is given out only once it is installed")
    }

    fn enter<T>(&self, work: impl FnOnce() -> Result<T, Failure>) -> Result<T> {
        work().map_err(|failure| self.failed(failure))
    }

    fn compile(&self, script: &Script) -> Result<Function, Failure> {
        let comment = if script.source.starts_with("#!") {
            "--"
        } else {
            ""
        };
        let chunk = self
            .lua
            .load(format!("{comment}{}", script.source))
            .set_name(format!("@{}", script.path));
        chunk
            .set_mode(ChunkMode::Text)
            .into_function()
            .map_err(|error| errors::syntax_error(error, script))
    }

    /// The function in a slot, and then its arguments.
    fn call_list(&self, slot: usize, arguments: &[Value]) -> Result<MultiValue, Failure> {
        let arguments = arguments
            .iter()
            .flat_map(spread)
            .map(|argument| self.to_script(argument));
        [Ok(self.slots.get(slot))]
            .into_iter()
            .chain(arguments)
            .collect()
    }

    fn run(&self, call: MultiValue, returns: Returns) -> Result<Value, Failure> {
        let (ok, value, trace): (bool, mlua::Value, mlua::Value) =
            self.prelude().call.call(call)?;
        match (ok, self.as_promise(&value), returns) {
            (false, ..) => Err(self.thrown(&value, &trace).into()),
            (true, Some(promise), _) => self.adopt_promise(promise, returns.copying()),
            (true, None, Returns::PromiseOnly) => Ok(Value::Undefined),
            (true, None, Returns::Value | Returns::Verdict) => {
                self.copy(&value, Copying::Strict, &mut Budget::default())
            }
        }
    }
}

/// The values that a result stands for.
fn spread(result: &Value) -> &[Value] {
    result
        .host::<Several>()
        .map_or(std::slice::from_ref(result), |several| &several.0)
}

impl Engine for LuaEngine {
    fn check(&self, script: &Script) -> Result<()> {
        self.enter(|| self.compile(script).map(drop))
    }

    fn load(&self, script: &Script) -> Result<Value> {
        self.enter(|| {
            self.run(
                vec![mlua::Value::Function(self.compile(script)?)].into(),
                Returns::PromiseOnly,
            )
        })
    }

    fn call(&self, slot: usize, arguments: &[Value], returns: Returns) -> Result<Value> {
        self.enter(|| self.run(self.call_list(slot, arguments)?, returns))
    }

    fn call_for_all(&self, slot: usize, arguments: &[Value]) -> Result<Value> {
        self.enter(|| {
            let mut call = self.call_list(slot, arguments)?;
            call.push_front(mlua::Value::Function(self.prelude().packing.clone()));
            self.run(call, Returns::Value)
        })
    }

    fn queue_job(&self, function: &Value) -> Result<()> {
        self.enter(|| Ok(self.prelude().queue.call(self.to_script(function)?)?))
    }

    fn has_jobs(&self) -> bool {
        self.has_jobs.get()
    }

    fn run_jobs(&self) -> Result<()> {
        let result = self.enter(|| Ok(self.prelude().run_jobs.call(())?));
        self.has_jobs.set(false);
        result
    }

    fn has_rejections(&self) -> bool {
        self.has_rejections.get()
    }

    fn take_rejections(&self) -> Vec<ScriptError> {
        self.has_rejections.set(false);
        let errors: Result<Vec<AnyUserData>> =
            self.enter(|| Ok(self.prelude().take_rejections.call(())?));
        let errors = errors
            .unwrap_or_default()
            .into_iter()
            .filter_map(|error| error.take::<Held>().ok());
        errors
            .map(|Held(error)| self.bridge.thrown(error))
            .collect()
    }

    fn trace(&self) -> Vec<String> {
        self.current_trace()
    }

    fn retire(&self, keys: &[ObjectKey]) {
        let mut live = self.live.borrow_mut();
        keys.iter().for_each(|key| _ = live.remove(key));
    }

    fn exceeds(&self, limit: usize, used: &dyn Fn() -> usize) -> bool {
        // Lua limits its own heap, and collects garbage first. So this only has to limit the memory
        // that the host holds for the resource.
        used().saturating_sub(self.lua.used_memory()) > limit
    }
}
