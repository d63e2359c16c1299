//! Puts the preludes and the API table into a fresh state, and answers scripts' calls.

use std::rc::Rc;

use mlua::{
    AnyUserData, FromLuaMulti, Function, IntoLuaMulti, MultiValue, Table, Value as LuaValue,
    Variadic,
};
use whipcord_resources::Language;
use whipcord_scripting_boundary::Level;
use whipcord_scripting_values::{Budget, Value};

use super::errors::Failure;
use super::{Held, LuaEngine, Prelude, bound, spread};
use crate::api::{Entry, Group, Kind};
use crate::handle::Handle;
use crate::host;
use crate::host::Copying;

/// What a bound function calls.
#[derive(Clone, Copy)]
enum Target {
    Entry(&'static Entry),
    Locate,
    Compile,
}

impl LuaEngine {
    /// Makes a Lua function whose body has access to the engine.
    fn service<A: FromLuaMulti, R: IntoLuaMulti>(
        self: &Rc<Self>,
        body: impl Fn(&Self, A) -> mlua::Result<R> + 'static,
    ) -> mlua::Result<Function> {
        let weak = Rc::downgrade(self);
        self.lua.create_function(move |_, arguments| {
            body(
                &*weak
                    .upgrade()
                    .ok_or_else(|| mlua::Error::runtime("stopped"))?,
                arguments,
            )
        })
    }

    pub(super) fn install(self: &Rc<Self>) -> Result<(), Failure> {
        let lua = &self.lua;
        let bind = bound::binder(lua, self.service(Self::dispatch)?)?;
        let (host, held_key) = (self.services()?, lua.create_table()?);
        host.set("bind", &bind)?;
        host.set("HELD", &held_key)?;
        host.set(
            "locate",
            bind.call::<Function>(lua.create_any_userdata(Target::Locate)?)?,
        )?;
        host.set(
            "compile",
            bind.call::<Function>(lua.create_any_userdata(Target::Compile)?)?,
        )?;
        // Promises come first, because they need the functions that the sandbox replaces.
        let promises: Table = lua
            .load(include_str!("promise.lua"))
            .set_name("=[whipcord]")
            .call(&host)?;
        let makers: Table = lua
            .load(include_str!("prelude.lua"))
            .set_name("=[whipcord]")
            .call(&host)?;
        host.set("queue", promises.get::<Function>("queue")?)?;
        lua.load(include_str!("libraries.lua"))
            .set_name("=[whipcord]")
            .call::<()>(&host)?;
        let weak_table = |mode| {
            let table = lua.create_table()?;
            table
                .set_metatable(Some(lua.create_table_from([("__mode", mode)])?))
                .map(|()| table)
        };
        _ = self.prelude.set(Prelude {
            bind,
            call: promises.get("call")?,
            packing: promises.get("packing")?,
            several_meta: promises.get("several_meta")?,
            deferred: promises.get("deferred")?,
            watch: promises.get("watch")?,
            queue: promises.get("queue")?,
            run_jobs: promises.get("run_jobs")?,
            take_rejections: promises.get("take_rejections")?,
            vector: makers.get("vector")?,
            promise_meta: promises.get("meta")?,
            held_key,
            objects: weak_table("v")?,
            origins: weak_table("k")?,
            list_meta: lua.create_table()?,
        });
        self.bridge
            .groups(Language::Lua)
            .try_for_each(|group| self.install_group(group, &makers))
    }

    /// The host's functions that the preludes can call.
    fn services(self: &Rc<Self>) -> mlua::Result<Table> {
        let error = |engine: &Self, (value, trace): (LuaValue, LuaValue)| {
            engine
                .lua
                .create_any_userdata(Held(engine.thrown(&value, &trace).into()))
        };
        let check_caught =
            |engine: &Self, (failure, trace, uncaught): (LuaValue, LuaValue, bool)| {
                engine.check_caught(&failure, &trace, uncaught)
            };
        let id = |_: &Self, held: Option<AnyUserData>| {
            Ok(held.and_then(|held| {
                held.borrow::<Held>()
                    .ok()?
                    .0
                    .host::<Handle>()
                    .map(|handle| handle.id as f64)
            }))
        };
        let missing = |engine: &Self, (namespace, name): (String, mlua::LuaString)| {
            engine
                .bridge
                .warn_missing(&namespace, &name.to_string_lossy());
            Ok(())
        };
        let log = |engine: &Self, (text, is_error): (mlua::LuaString, bool)| {
            let level = if is_error { Level::Error } else { Level::Info };
            engine.bridge.log(level, &text.to_string_lossy());
            Ok(())
        };
        let note = |flag: fn(&Self) -> &std::cell::Cell<bool>| {
            self.service(move |engine, ()| {
                flag(engine).set(true);
                if engine.bridge.must_stop() {
                    Err(engine.interruption(Vec::new()))
                } else {
                    Ok(())
                }
            })
        };
        let host = self.lua.create_table_from([
            (
                "capture",
                self.service(|engine, failure: LuaValue| {
                    Ok((failure, engine.current_trace().join("\n")))
                })?,
            ),
            ("check_caught", self.service(check_caught)?),
            ("error", self.service(error)?),
            ("frame", self.service(Self::frame)?),
            ("id", self.service(id)?),
            ("log", self.service(log)?),
            ("missing", self.service(missing)?),
            (
                "must_stop",
                self.service(|engine, ()| Ok(engine.bridge.must_stop()))?,
            ),
            ("note_jobs", note(|engine| &engine.has_jobs)?),
            ("note_rejections", note(|engine| &engine.has_rejections)?),
            (
                "time",
                self.service(|engine, ()| {
                    Ok((engine.bridge.time().0, engine.bridge.time().1 as i64))
                })?,
            ),
        ])?;
        host.set("seed", self.bridge.seed() as i64)?;
        host.set("null", LuaValue::NULL)?;
        Ok(host)
    }

    fn install_group(&self, group: &'static Group, makers: &Table) -> Result<(), Failure> {
        let lua = &self.lua;
        let object = lua.create_table()?;
        // A global function is bound to a table that no script has, so that `print(_G)` is not
        // taken for `_G:print()`.
        let home = if group.path.is_empty() && group.constructor().is_none() {
            lua.globals()
        } else {
            object.clone()
        };
        let (methods, getters, setters) = (
            lua.create_table()?,
            lua.create_table()?,
            lua.create_table()?,
        );
        for entry in group.entries_in(self.bridge.edition) {
            let target = lua.create_any_userdata(Target::Entry(entry))?;
            match entry.kind {
                Kind::Function => home.raw_set(
                    entry.name,
                    self.prelude().bind.call::<Function>((target, &object))?,
                )?,
                Kind::Constructor => object.raw_set(
                    "new",
                    self.prelude().bind.call::<Function>((target, &object))?,
                )?,
                Kind::Method | Kind::Mutator => methods.raw_set(entry.name, target)?,
                Kind::Getter => getters.raw_set(entry.name, target)?,
                Kind::Setter => setters.raw_set(entry.name, target)?,
            }
        }
        if group.constructor().is_some() {
            let check = group.field_check.as_ref().map(Target::Entry);
            let check = check
                .map(|check| lua.create_any_userdata(check))
                .transpose()?;
            let meta: Table = makers.get::<Function>("class")?.call((
                group.name,
                methods,
                getters,
                setters,
                check,
                group.vector_fields(),
            ))?;
            self.classes
                .borrow_mut()
                .insert(meta.to_pointer() as usize, group);
            self.metatables.borrow_mut().insert(group.name, meta);
        }
        let Some((namespaces, name)) = group.place() else {
            return Ok(());
        };
        let mut parent = lua.globals();
        for (path, name) in namespaces {
            if parent.raw_get::<LuaValue>(name)?.is_nil() {
                parent.raw_set(
                    name,
                    makers.get::<Function>("namespace")?.call::<Table>(path)?,
                )?;
            }
            parent = parent.raw_get(name)?;
        }
        let given = self
            .bridge
            .object(group)
            .map(|value| self.to_script(&value))
            .transpose()?;
        Ok(parent.raw_set(name, given.unwrap_or(LuaValue::Table(object)))?)
    }

    /// Answers a bound function's call with true and its results, or false and an error.
    fn dispatch(
        &self,
        (target, receiver, arguments): (AnyUserData, LuaValue, MultiValue),
    ) -> mlua::Result<(bool, LuaValue, Variadic<LuaValue>)> {
        let mut others = Variadic::new();
        let name = || {
            arguments
                .front()
                .and_then(LuaValue::as_string)
                .map(|name| name.to_string_lossy())
                .unwrap_or_default()
        };
        let result = match target.borrow::<Target>().map(|target| *target) {
            Ok(Target::Entry(entry)) => self.invoke(entry, &receiver, arguments),
            Ok(Target::Locate) => self
                .bridge
                .locate(Language::Lua, "", &name())
                .map_err(Failure::from)
                .and_then(|path| self.to_script(&path.into())),
            Ok(Target::Compile) => {
                match self
                    .bridge
                    .read(name())
                    .map_err(Failure::from)
                    .and_then(|script| self.compile(&script))
                {
                    // Write it as Lua writes a syntax error, with the module's own line first.
                    Err(Failure::Script(error)) if !error.trace.is_empty() => {
                        return Ok((
                            false,
                            LuaValue::String(
                                self.lua
                                    .create_string(format!("{}: {error}", error.trace[0]))?,
                            ),
                            others,
                        ));
                    }
                    compiled => compiled.map(LuaValue::Function),
                }
            }
            Err(_) => {
                let function = target.borrow::<Held>()?.0.clone();
                self.call_out(&function, &arguments).and_then(|result| {
                    let mut results = spread(&result).iter().map(|value| self.to_script(value));
                    let first = results.next().unwrap_or(Ok(LuaValue::Nil))?;
                    others = results.collect::<Result<_, _>>()?;
                    Ok(first)
                })
            }
        };
        let result = result.map_err(|failure| self.failed(failure));
        if self.bridge.must_stop() {
            return Err(self.interruption(Vec::new()));
        }
        match result {
            Ok(value) => Ok((true, value, others)),
            Err(error) => Ok((false, self.error_text(&error)?, Variadic::new())),
        }
    }

    fn call_out(&self, function: &Value, arguments: &MultiValue) -> Result<Value, Failure> {
        let Some(function) = function.host::<host::Function>() else {
            return Ok(Value::Undefined);
        };
        let mut budget = Budget::default();
        let arguments = arguments
            .iter()
            .map(|argument| self.copy(argument, function.copying(), &mut budget));
        let arguments = arguments.collect::<Result<Vec<_>, _>>()?;
        Ok(self.bridge.call_for_all(function, &arguments)?)
    }

    fn invoke(
        &self,
        entry: &'static Entry,
        receiver: &LuaValue,
        mut arguments: MultiValue,
    ) -> Result<LuaValue, Failure> {
        if arguments.front() == Some(receiver) && !self.passes_itself(entry, arguments.len()) {
            arguments.pop_front();
        }
        let mut budget = Budget::default();
        let mut copy = |value, copying| match self.copy(value, copying, &mut budget) {
            Err(Failure::Script(error)) => Err(error.in_call(&entry.label).into()),
            copied => copied,
        };
        let this = copy(
            receiver,
            if entry.has_receiver() {
                Copying::Strict
            } else {
                Copying::Ignore
            },
        )?;
        let given = arguments.iter().zip(entry.copying());
        let arguments: Vec<Value> = given
            .map(|(argument, copying)| copy(argument, copying))
            .collect::<Result<_, _>>()?;
        match (self.bridge.invoke(entry, &this, &arguments)?, receiver) {
            (Value::Instance(_, fields), LuaValue::Table(table)) if entry.kind == Kind::Mutator => {
                Ok(LuaValue::Table(self.fill(table.clone(), &fields)?))
            }
            (result, _) => self.to_script(&result),
        }
    }

    /// Whether a first argument that is the object itself is a real argument, as in `v.dot(v)`,
    /// rather than the receiver, as in `v:dot()`.
    fn passes_itself(&self, entry: &Entry, count: usize) -> bool {
        let without_colon = |frame: &mlua::debug::Debug| {
            frame.names().name_what.is_some_and(|what| what != "method")
        };
        entry.kind == Kind::Setter
            || entry.takes_its_own_class
                && count <= entry.parameters.len()
                && self.lua.inspect_stack(1, without_colon) == Some(true)
    }
}
