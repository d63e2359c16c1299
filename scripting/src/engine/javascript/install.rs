//! Puts the prelude and the API table into a fresh engine.

use whipcord_resources::Language;
use whipcord_scripting_values::{Budget, Result, ScriptError, Value};

use super::interpreter::{Data, Interpreter, Outcome, Property, Role, Shape};
use super::{JavaScript, globals};
use crate::api::{Entry, Group, Kind};
use crate::host::Copying;

type Service<I> = fn(&JavaScript<I>, &[<I as Interpreter>::Value]) -> Outcome<I>;

impl<I: Interpreter> JavaScript<I> {
    /// The host's functions that the adapter's own JavaScript can call.
    const SERVICES: &[(&str, Service<I>)] = &[
        ("random", |adapter, _| {
            Ok(adapter.js.number(adapter.random.borrow_mut().f64()))
        }),
        ("now", |adapter, _| {
            Ok(adapter.js.number(adapter.bridge.unix_milliseconds() as f64))
        }),
        ("isHandle", |adapter, arguments| {
            let shape = arguments.first().map(|value| adapter.js.shape(value));
            let is_handle = matches!(shape, Some(Shape::Host(Data::Held(_))));
            Ok(adapter.js.boolean(is_handle))
        }),
        ("globalSource", |adapter, arguments| {
            let [name] = adapter.texts(arguments)?;
            let source = globals::source(&name).ok_or_else(|| adapter.js.interruption())?;
            adapter.js.string(source)
        }),
        ("missing", |adapter, arguments| {
            let [namespace, name] = adapter.texts(arguments)?;
            adapter.bridge.warn_missing(&namespace, &name);
            Ok(adapter.js.undefined())
        }),
        ("locate", |adapter, arguments| {
            let [from, request, kind] = adapter.texts(arguments)?;
            let path = adapter.modules.locate(&from, &request, &kind);
            adapter
                .js
                .string(&path.map_err(|error| adapter.throw(&error))?)
        }),
        ("compile", |adapter, arguments| {
            let [path] = adapter.texts(arguments)?;
            let script = adapter.bridge.read(path);
            adapter.compile(&script.map_err(|error| adapter.throw(&error))?)
        }),
    ];

    fn texts<const N: usize>(&self, arguments: &[I::Value]) -> Outcome<I, [String; N]> {
        let mut texts = [const { String::new() }; N];
        for (text, argument) in texts.iter_mut().zip(arguments) {
            *text = self.js.text(argument)?;
        }
        Ok(texts)
    }

    pub(super) fn install(&self) -> Outcome<I, ()> {
        let services = self.js.object()?;
        for &(name, service) in Self::SERVICES {
            let call = self.host_function(name, Role::Function, move |adapter, _, arguments| {
                service(adapter, arguments)
            })?;
            self.js.define(&services, name, Property::Field(call))?;
        }
        self.js.add_services(&services)?;
        let host = std::slice::from_ref(&services);
        let modules = self.evaluate(include_str!("modules.js"), host)?;
        let prelude = include_str!("prelude.js");
        _ = self
            .helpers
            .set(self.evaluate(prelude, &[services.clone(), modules])?);
        self.evaluate(I::SET_UP, host)?;
        self.bridge
            .groups(Language::JavaScript)
            .try_for_each(|group| self.install_group(group))?;
        self.evaluate(globals::INSTALL, host).map(drop)
    }

    /// Calls the function that a file of the adapter's own JavaScript consists of.
    fn evaluate(&self, source: &str, arguments: &[I::Value]) -> Outcome<I> {
        let function = self
            .js
            .compile(None, source)?
            .map_err(|error| self.throw(&ScriptError::new("SyntaxError", error.message)))?;
        self.js.call(&function, arguments)
    }

    fn install_group(&self, group: &'static Group) -> Outcome<I, ()> {
        let js = &self.js;
        let prototype = js.object()?;
        let object = match group.constructor() {
            Some(constructor) => {
                let class = self.entry_function(constructor)?;
                js.define(&class, "prototype", Property::Constant(prototype.clone()))?;
                js.define(&prototype, "constructor", Property::Hidden(class.clone()))?;
                self.prototypes
                    .borrow_mut()
                    .insert(group.name, prototype.clone());
                class
            }
            None if group.path.is_empty() => js.global(),
            None if let Some(value) = self.bridge.object(group) => self.to_script(&value)?,
            None => js.object()?,
        };
        for entry in group.entries_in(self.bridge.edition) {
            let function = || self.entry_function(entry);
            let (holder, property) = match entry.kind {
                Kind::Function => (&object, Property::Hidden(function()?)),
                Kind::Method | Kind::Mutator => (&prototype, Property::Hidden(function()?)),
                Kind::Getter => {
                    let setter = self.entry_function(group.setter(entry))?;
                    (&prototype, Property::Accessor(function()?, setter))
                }
                Kind::Constructor | Kind::Setter => continue,
            };
            js.define(holder, entry.name, property)?;
        }
        if let Some(check) = &group.field_check {
            let arguments = [prototype.clone(), self.entry_function(check)?];
            self.helper("checkFields", &arguments)?;
        }
        if let Some(method) = group.iterates_by {
            self.helper("iterateBy", &[prototype, js.string(method)?])?;
        }
        let Some((namespaces, name)) = group.place() else {
            return Ok(());
        };
        let mut parent = js.global();
        for (path, name) in namespaces {
            parent = self.helper("namespace", &[parent, js.string(name)?, js.string(path)?])?;
        }
        js.define(&parent, name, Property::Field(object))
    }

    fn entry_function(&self, entry: &'static Entry) -> Outcome<I> {
        let role = match entry.kind {
            Kind::Constructor => Role::Constructor,
            _ => Role::Function,
        };
        self.host_function(entry.name, role, move |adapter, this, arguments| {
            adapter.invoke(entry, this, arguments)
        })
    }

    /// Goes back to a script with the result of its call to the host. Once the resource must stop,
    /// it throws an error that no script can catch.
    pub(super) fn resume(&self, result: Result<Value>) -> Outcome<I, Value> {
        if self.bridge.must_stop() {
            return Err(self.js.interruption());
        }
        result.map_err(|error| self.throw(&error))
    }

    fn invoke(&self, entry: &'static Entry, this: &I::Value, given: &[I::Value]) -> Outcome<I> {
        let mut budget = Budget::default();
        let mut copy = |value, copying| self.copy(Some(&entry.label), value, copying, &mut budget);
        let receiver = if entry.has_receiver() {
            copy(this, Copying::Strict)?
        } else {
            Value::Undefined
        };
        let mut arguments = Vec::with_capacity(given.len());
        for (argument, copying) in given.iter().zip(entry.copying()) {
            arguments.push(copy(argument, copying)?);
        }
        let result = self.resume(self.bridge.invoke(entry, &receiver, &arguments))?;
        if let (Kind::Mutator, Value::Instance(_, fields)) = (entry.kind, &result) {
            for (name, value) in fields {
                self.js.set(this, name, self.to_script(value)?)?;
            }
            return Ok(this.clone());
        }
        let made = self.to_script(&result)?;
        if entry.kind == Kind::Constructor {
            // The class may be a subclass of the script's own.
            self.js.set_class(&made, this)?;
        }
        Ok(made)
    }
}
