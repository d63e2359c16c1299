//! Converts [`Value`]s to JavaScript's values.

use whipcord_scripting_values::{Budget, Fields, Value};

use super::JavaScript;
use super::interpreter::{Data, Interpreter, Outcome, Property, Role};
use crate::api;
use crate::engine::cannot_pass;
use crate::handle::{Handle, ObjectKey};
use crate::host::{Buffer, Function, Promise, Reference};

impl<I: Interpreter> JavaScript<I> {
    pub(super) fn to_script(&self, value: &Value) -> Outcome<I> {
        let js = &self.js;
        match value {
            Value::Undefined => Ok(js.undefined()),
            Value::Null => Ok(js.null()),
            Value::Bool(value) => Ok(js.boolean(*value)),
            Value::Number(number) => Ok(js.number(*number)),
            Value::String(text) => js.string(text),
            Value::Bytes(bytes) => self.helper("view", &[js.array_buffer(bytes)?]),
            Value::List(items) => js.array(self.to_script_each(items)?),
            Value::EmptyList => js.array(Vec::new()),
            Value::Object(fields) => self.fill(js.object()?, fields),
            Value::Instance(class, fields) => {
                let group = api::class(class).ok_or_else(|| js.interruption())?;
                self.fill(self.instance(class, Data::Record(group))?, fields)
            }
            Value::Table(entries) => {
                let fields = entries
                    .iter()
                    .map(|(key, value)| Ok((key.to_field_name()?.into(), value.clone())));
                let fields = fields
                    .collect::<Result<_, _>>()
                    .map_err(|error| self.throw(&error))?;
                self.fill(js.object()?, &fields)
            }
            Value::Error(error) => self.error_object(error),
            Value::Host(_) | Value::Other(_) => self.host_value(value),
        }
    }

    pub(super) fn to_script_each(&self, values: &[Value]) -> Outcome<I, Vec<I::Value>> {
        values.iter().map(|value| self.to_script(value)).collect()
    }

    /// Defines rather than assigns, so that a field named `__proto__` stays a field.
    fn fill(&self, object: I::Value, fields: &Fields) -> Outcome<I> {
        for (name, value) in fields {
            self.js
                .define(&object, name, Property::Field(self.to_script(value)?))?;
        }
        Ok(object)
    }

    fn instance(&self, class: &str, data: Data) -> Outcome<I> {
        let prototype = self.prototypes.borrow().get(class).cloned();
        self.js
            .host_object(&prototype.ok_or_else(|| self.js.interruption())?, data)
    }

    fn host_value(&self, value: &Value) -> Outcome<I> {
        if let Some(handle) = value.host::<Handle>() {
            let make = || self.instance(handle.class, Data::Held(value.clone()));
            return self.same_object(handle.key(), handle.is_live(), make);
        }
        if let Some(promise) = Promise::of(value) {
            let made = self.helper("promise", &[])?;
            let resolve = self.function(&self.js.item(&made, 1)?, None);
            let reject = self.function(&self.js.item(&made, 2)?, None);
            let reject = self.placing(reject, promise.owner_name());
            self.bridge
                .follow(&promise, resolve, reject)
                .map_err(|error| self.throw(&error))?;
            return self.js.item(&made, 0);
        }
        match (
            value.host::<Function>(),
            value.host::<Reference>(),
            value.host::<Buffer>(),
        ) {
            (Some(Function::Script(reference)), ..) if self.bridge.owns(reference) => {
                Ok(self.slots.get(reference.slot).0)
            }
            (Some(Function::Native(..)), ..) => self.foreign_function(value),
            (Some(function), ..) => {
                self.same_object(function.key(), false, || self.foreign_function(value))
            }
            (_, Some(reference), _) if self.bridge.owns(reference) => {
                Ok(self.slots.get(reference.slot).0)
            }
            (.., Some(Buffer(bytes))) => self.js.array_buffer(bytes),
            _ => Err(self.throw(&cannot_pass(value))),
        }
    }

    /// A JavaScript function that calls one from outside this resource.
    pub(super) fn foreign_function(&self, value: &Value) -> Outcome<I> {
        let function = value.host::<Function>().cloned();
        let function = function.ok_or_else(|| self.js.interruption())?;
        let role = Role::StandsFor(value.clone());
        self.host_function("", role, move |adapter, _, arguments| {
            let mut budget = Budget::default();
            let arguments = arguments
                .iter()
                .map(|argument| adapter.copy(None, argument, function.copying(), &mut budget));
            let arguments: Vec<Value> = arguments.collect::<Result<_, _>>()?;
            adapter.to_script(&adapter.resume(adapter.bridge.call(&function, &arguments))?)
        })
    }

    /// The object that was made for this key before, if a script could still hold it.
    fn same_object(
        &self,
        key: ObjectKey,
        is_live: bool,
        make: impl FnOnce() -> Outcome<I>,
    ) -> Outcome<I> {
        if let Some(object) = self.live.borrow().get(&key) {
            return Ok(object.clone());
        }
        let weak = self.weak.borrow().0.get(&key).cloned();
        if let Some(object) = weak.and_then(|weak| self.target_of(&weak)) {
            return Ok(object);
        }
        let object = make()?;
        if is_live {
            self.live.borrow_mut().insert(key, object.clone());
        } else {
            self.remember_weakly(key, object.clone())?;
        }
        Ok(object)
    }

    fn target_of(&self, weak: &I::Value) -> Option<I::Value> {
        let target = self.helper("deref", std::slice::from_ref(weak)).ok();
        target.filter(|target| !self.is_undefined(target))
    }

    pub(super) fn remember_weakly(&self, key: ObjectKey, object: I::Value) -> Outcome<I, ()> {
        let weak = self.helper("weak", &[object])?;
        let (mut known, mut sweep_at) = self.weak.take();
        known.insert(key, weak);
        if known.len() > sweep_at {
            known.retain(|_, weak| self.target_of(weak).is_some());
            sweep_at = 2 * known.len() + 64;
        }
        self.weak.replace((known, sweep_at));
        Ok(())
    }
}
