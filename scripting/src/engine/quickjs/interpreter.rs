//! QuickJS's values and calls, in the terms that JavaScript's adapter uses.

use std::borrow::Cow;
use std::rc::Rc;

use rquickjs::context::EvalOptions;
use rquickjs::function::Args;
use rquickjs::object::{AsProperty, PropertyFlags};
use rquickjs::{Array, ArrayBuffer, Class, Coerced, Ctx, Exception, Object, qjs};
use whipcord_resources::Column;
use whipcord_scripting_values::{Result, ScriptError, Value};

use super::classes::{HostFunction, HostObject};
use super::names::{self, Key};
use super::runtime::{QuickJs, Thrown, address, class_id};
use super::stacks::OWN_FILE;
use crate::engine::bridge::Bridge;
use crate::engine::javascript::Modules;
use crate::engine::javascript::interpreter::{
    Body, Data, Interpreter, Outcome, ParseError, Property, Role, Shape,
};

type JsValue = rquickjs::Value<'static>;

impl QuickJs {
    fn attempt<T>(&self, work: impl FnOnce() -> rquickjs::Result<T>) -> Outcome<Self, T> {
        work().map_err(|error| self.catch(error))
    }
}

fn object(value: &JsValue) -> rquickjs::Result<&Object<'static>> {
    let wrong_type = || rquickjs::Error::new_from_js(value.type_name(), "object");
    value.as_object().ok_or_else(wrong_type)
}

impl AsProperty<'static, ()> for Property<JsValue> {
    fn config(
        self,
        ctx: &Ctx<'static>,
    ) -> rquickjs::Result<(PropertyFlags, JsValue, JsValue, JsValue)> {
        const ANY: u32 = qjs::JS_PROP_HAS_CONFIGURABLE | qjs::JS_PROP_HAS_ENUMERABLE;
        const DATA: u32 = ANY | qjs::JS_PROP_HAS_VALUE | qjs::JS_PROP_HAS_WRITABLE;
        const ACCESSOR: u32 = ANY | qjs::JS_PROP_HAS_GET | qjs::JS_PROP_HAS_SET;
        let none = || JsValue::new_undefined(ctx.clone());
        let data = |flags, value| ((DATA | flags) as _, value, none(), none());
        Ok(match self {
            Self::Field(value) => data(qjs::JS_PROP_C_W_E, value),
            Self::Hidden(value) => data(qjs::JS_PROP_CONFIGURABLE | qjs::JS_PROP_WRITABLE, value),
            Self::Constant(value) => data(0, value),
            Self::Accessor(get, set) => {
                let flags = ACCESSOR | qjs::JS_PROP_CONFIGURABLE;
                (flags as _, none(), get, set)
            }
        })
    }
}

impl Interpreter for QuickJs {
    type Value = JsValue;
    type Key = Key;
    type Thrown = Thrown;

    const SET_UP: &str = include_str!("set_up.js");
    const COLUMN: fn(u32) -> Column = Column::Bytes;

    fn new(bridge: Bridge, modules: Rc<Modules>) -> Result<Rc<Self>> {
        Self::start(bridge, modules).map_err(|error| ScriptError::plain(error.to_string()))
    }

    fn undefined(&self) -> JsValue {
        JsValue::new_undefined(self.ctx.clone())
    }

    fn null(&self) -> JsValue {
        JsValue::new_null(self.ctx.clone())
    }

    fn boolean(&self, value: bool) -> JsValue {
        JsValue::new_bool(self.ctx.clone(), value)
    }

    fn number(&self, value: f64) -> JsValue {
        JsValue::new_number(self.ctx.clone(), value)
    }

    fn string(&self, text: &str) -> Outcome<Self> {
        self.attempt(|| Ok(rquickjs::String::from_str(self.ctx.clone(), text)?.into_value()))
    }

    fn array_buffer(&self, bytes: &[u8]) -> Outcome<Self> {
        self.attempt(|| Ok(ArrayBuffer::new_copy(self.ctx.clone(), bytes)?.into_value()))
    }

    fn array(&self, items: Vec<JsValue>) -> Outcome<Self> {
        self.attempt(|| {
            let array = Array::new(self.ctx.clone())?;
            for (index, item) in items.into_iter().enumerate() {
                array.set(index, item)?;
            }
            Ok(array.into_value())
        })
    }

    fn object(&self) -> Outcome<Self> {
        self.attempt(|| Ok(Object::new(self.ctx.clone())?.into_value()))
    }

    fn host_object(&self, prototype: &JsValue, data: Data) -> Outcome<Self> {
        self.attempt(|| {
            Ok(Class::instance_proto(HostObject(data), object(prototype)?.clone())?.into_value())
        })
    }

    fn function(&self, name: &str, role: Role, body: Body<Self>) -> Outcome<Self> {
        let is_constructor = matches!(role, Role::Constructor);
        let data = match role {
            Role::StandsFor(function) => Some(Data::Held(function)),
            _ => None,
        };
        let call = Box::new(move |this: &JsValue, arguments: &[JsValue]| {
            body(this, arguments).map_err(|thrown| this.ctx().throw(thrown.value))
        });
        self.attempt(|| {
            let made = Class::instance(self.ctx.clone(), HostFunction { data, call })?;
            let function: rquickjs::Function = made.into_value().get()?;
            function.set_constructor(is_constructor);
            if !name.is_empty() {
                function.set_name(name)?;
            }
            Ok(function.into_value())
        })
    }

    fn error(&self, class: &str, message: &str) -> Outcome<Self> {
        let error = self.attempt(|| Exception::from_message(self.ctx.clone(), ""))?;
        if let Some(prototype) = self.error_prototypes.get(class) {
            self.attempt(|| error.set_prototype(Some(prototype)))?;
        }
        self.attempt(|| error.remove("message"))?;
        self.define(&error, "message", Property::Hidden(self.string(message)?))?;
        Ok(error.into_value())
    }

    fn global(&self) -> JsValue {
        self.ctx.globals().into_value()
    }

    fn shape(&self, value: &JsValue) -> Shape {
        if let Some(number) = value.as_number() {
            return Shape::Simple(Value::Number(number));
        }
        if !value.is_object() {
            return match value.as_bool() {
                Some(value) => Shape::Simple(value.into()),
                None if value.is_string() => Shape::String,
                None if value.is_null() => Shape::Simple(Value::Null),
                None if value.is_symbol() => Shape::Primitive("symbol"),
                None if value.is_big_int() => Shape::Primitive("bigint"),
                None => Shape::Simple(Value::Undefined),
            };
        }
        // Asking for a class throws inside QuickJS when the object has another, so ids come first.
        let (class, ids) = (class_id(value), &self.class_ids);
        if class == ids.plain {
            Shape::Plain
        } else if class == ids.host_object
            && let Some(object) = value.as_object().and_then(Object::as_class::<HostObject>)
        {
            Shape::Host(object.borrow().0.clone())
        } else if class == ids.host_function
            && let Some(function) = value.as_object().and_then(Object::as_class::<HostFunction>)
        {
            let data = function.borrow().data.clone();
            data.map_or(Shape::Function, Shape::Host)
        } else if value.is_array() {
            Shape::Array
        } else if value.is_function() {
            Shape::Function
        } else if value.is_error() {
            Shape::Error
        } else if value.is_promise() {
            Shape::Promise
        } else if value.is_proxy() {
            Shape::Proxy
        } else {
            Shape::BuiltIn
        }
    }

    fn address(&self, object: &JsValue) -> usize {
        address(object)
    }

    fn text(&self, value: &JsValue) -> Outcome<Self, String> {
        self.attempt(|| names::text(value.get::<Coerced<rquickjs::String>>()?.0))
    }

    fn length(&self, value: &JsValue) -> Outcome<Self, usize> {
        let mut length = 0;
        // SAFETY: the context and the value are alive.
        if unsafe { qjs::JS_GetLength(self.raw(), value.as_raw(), &mut length) } < 0 {
            return Err(self.catch(rquickjs::Error::Exception));
        }
        Ok(length as usize)
    }

    fn bytes(&self, buffer: &JsValue) -> Outcome<Self, Vec<u8>> {
        let buffer: ArrayBuffer = self.attempt(|| buffer.get())?;
        // SAFETY: no script runs, and so none changes the buffer, while it is copied.
        Ok(unsafe { buffer.as_bytes() }.unwrap_or_default().to_vec())
    }

    fn keys(&self, value: &JsValue) -> Outcome<Self, Vec<Key>> {
        self.attempt(|| Key::all_of(value))
    }

    fn name_of(&self, key: &Key) -> Outcome<Self, Cow<'static, str>> {
        self.attempt(|| self.names.of(key, &self.ctx))
    }

    fn field(&self, value: &JsValue, key: &Key) -> Outcome<Self> {
        self.attempt(|| key.read(value))
    }

    fn item(&self, array: &JsValue, index: usize) -> Outcome<Self> {
        self.attempt(|| object(array)?.get(index as u32))
    }

    fn get(&self, value: &JsValue, name: &str) -> Outcome<Self> {
        self.attempt(|| object(value)?.get(name))
    }

    fn set(&self, holder: &JsValue, name: &str, value: JsValue) -> Outcome<Self, ()> {
        self.attempt(|| object(holder)?.set(name, value))
    }

    fn define(
        &self,
        holder: &JsValue,
        name: &str,
        property: Property<JsValue>,
    ) -> Outcome<Self, ()> {
        self.attempt(|| object(holder)?.prop(name, property))
    }

    fn set_class(&self, made: &JsValue, class: &JsValue) -> Outcome<Self, ()> {
        if !class.is_constructor() {
            return Ok(());
        }
        let prototype = self.get(class, "prototype")?;
        self.attempt(|| object(made)?.set_prototype(prototype.as_object()))
    }

    fn enter<T>(&self, work: impl FnOnce() -> T) -> T {
        self.with_stack(work)
    }

    fn compile(
        &self,
        path: Option<&str>,
        source: &str,
    ) -> Outcome<Self, std::result::Result<JsValue, ParseError>> {
        let mut options = EvalOptions::default();
        (options.strict, options.filename) = (false, Some(path.unwrap_or(OWN_FILE).into()));
        let thrown = match self.attempt(|| self.ctx.eval_with_options(source, options)) {
            Ok(function) => return Ok(Ok(function)),
            Err(thrown) if self.bridge.has_run_away() => return Err(thrown),
            Err(thrown) => thrown,
        };
        let message = self.text(&self.get(&thrown.value, "message")?)?;
        let stack = self.text(&self.get(&thrown.value, "stack")?)?;
        let line = path
            .and_then(|path| stack.split_once(&format!("({path}:")))
            .and_then(|(_, place)| place.split(':').next()?.parse().ok());
        Ok(Err(ParseError { message, line }))
    }

    fn call(&self, function: &JsValue, given: &[JsValue]) -> Outcome<Self> {
        self.attempt(|| {
            let mut arguments = Args::new(self.ctx.clone(), given.len());
            arguments.push_args(given)?;
            arguments.apply(&function.get()?)
        })
    }

    fn has_jobs(&self) -> bool {
        self.is_job_pending()
    }

    fn run_jobs(&self) -> Outcome<Self, ()> {
        self.drain_jobs();
        Ok(())
    }

    fn collect_garbage(&self) {
        self.ctx.run_gc();
    }

    fn throw(&self, value: JsValue) -> Thrown {
        let stack = String::new();
        Thrown { value, stack }
    }

    fn interruption(&self) -> Thrown {
        if self.bridge.has_run_away() {
            // Making a stack records where the script was.
            self.current_stack();
            self.halt();
        }
        // No script can catch an `InternalError`.
        Exception::throw_internal(&self.ctx, "interrupted");
        self.catch(rquickjs::Error::Exception)
    }

    fn examine(&self, thrown: Thrown) -> (Option<JsValue>, String) {
        self.check_recursion(&thrown.value);
        let value = Some(thrown.value).filter(|_| !self.bridge.has_run_away());
        (value, thrown.stack)
    }

    fn correct(&self, error: &mut ScriptError, stack: &str) {
        self.failed_calls.name(error, stack, &self.modules);
    }

    fn stack(&self) -> String {
        self.current_stack()
    }

    fn has_rejections(&self) -> bool {
        !self.rejections.borrow().is_empty() || !self.job_errors.borrow().is_empty()
    }

    fn take_rejections(&self) -> Vec<Thrown> {
        let reasons = self.rejections.take().into_values();
        let reasons = reasons.map(|(_, reason)| reason);
        reasons.chain(self.job_errors.take()).collect()
    }
}
