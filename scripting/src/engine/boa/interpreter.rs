//! boa's values and calls, in the terms that JavaScript's adapter uses.

use std::borrow::Cow;
use std::path::Path;
use std::rc::Rc;

use boa_engine::builtins::array_buffer::AlignedVec;
use boa_engine::builtins::error::Error as ErrorData;
use boa_engine::builtins::proxy::Proxy;
use boa_engine::error::{EngineError, RuntimeLimitError};
use boa_engine::object::builtins::{JsArray, JsArrayBuffer};
use boa_engine::object::{FunctionObjectBuilder, ObjectInitializer};
use boa_engine::property::{PropertyDescriptor, PropertyKey};
use boa_engine::{
    Context, Finalize, JsArgs, JsData, JsError, JsNativeError, JsObject, JsResult, JsString,
    JsValue, JsVariant, NativeFunction, Script, Source, Trace, js_string,
};
use whipcord_resources::Column;
use whipcord_scripting_values::{Result, ScriptError, Value};

use super::runtime::{Boa, interruption};
use super::traces::{current_stack, next_use, parse_error};
use crate::engine::bridge::Bridge;
use crate::engine::javascript::Modules;
use crate::engine::javascript::interpreter::{
    Body, Data, Interpreter, Outcome, ParseError, Property, Role, Shape,
};
use crate::host::Runaway;

/// The hidden property in which a host function keeps its [`Data`].
const ORIGIN: &str = "__origin";

#[derive(Trace, Finalize, JsData)]
struct HostData(#[unsafe_ignore_trace] Data);

#[derive(Trace, Finalize)]
struct HostBody(#[unsafe_ignore_trace] Body<Boa>);

impl Boa {
    fn with_object<T>(
        &self,
        value: &JsValue,
        work: impl FnOnce(JsObject, &mut Context) -> JsResult<T>,
    ) -> JsResult<T> {
        self.with_context(|context| work(value.to_object(context)?, context))
    }
}

fn to_rust(text: &JsString) -> String {
    match text.as_str().as_latin1() {
        Some(bytes) if bytes.is_ascii() => String::from_utf8_lossy(bytes).into_owned(),
        _ => text.to_std_string_lossy(),
    }
}

fn object_shape(object: &JsObject) -> Shape {
    let data = |object: &JsObject| Some(object.downcast_ref::<HostData>()?.0.clone());
    if object.is_ordinary() {
        Shape::Plain
    } else if object.is_array() {
        Shape::Array
    } else if let Some(data) = data(object) {
        Shape::Host(data)
    } else if object.is_callable() {
        let key = JsString::from(ORIGIN).into();
        let origin = object.borrow().properties().get(&key);
        let data = origin.and_then(|origin| data(&origin.value()?.as_object()?));
        data.map_or(Shape::Function, Shape::Host)
    } else if object.is::<ErrorData>() {
        Shape::Error
    } else if object.is::<Proxy>() {
        Shape::Proxy
    } else if JsValue::from(object.clone()).is_promise() {
        Shape::Promise
    } else {
        Shape::BuiltIn
    }
}

impl Interpreter for Boa {
    type Value = JsValue;
    type Key = PropertyKey;
    type Thrown = JsError;

    const SET_UP: &str = include_str!("set_up.js");
    const COLUMN: fn(u32) -> Column = Column::Characters;

    fn new(bridge: Bridge, modules: Rc<Modules>) -> Result<Rc<Self>> {
        Self::start(bridge, modules).map_err(|error| ScriptError::plain(error.to_string()))
    }

    fn add_services(&self, services: &JsValue) -> Outcome<Self, ()> {
        let next_call = NativeFunction::from_fn_ptr(|_, _, context| {
            Ok(JsArray::from_iter(Self::of(context)?.next_call.take(), context).into())
        });
        // boa has no `ArrayBuffer.prototype.transfer`.
        let detach = NativeFunction::from_fn_ptr(|_, arguments, context| {
            JsArrayBuffer::from_object(arguments.get_or_undefined(0).to_object(context)?)?
                .detach(&JsValue::undefined())
                .map(|_| JsValue::undefined())
        });
        for (name, service) in [("nextCall", next_call), ("detach", detach)] {
            let function = self.with_context(|context| service.to_js_function(context.realm()));
            self.define(services, name, Property::Field(function.into()))?;
        }
        Ok(())
    }

    fn undefined(&self) -> JsValue {
        JsValue::undefined()
    }

    fn null(&self) -> JsValue {
        JsValue::null()
    }

    fn boolean(&self, value: bool) -> JsValue {
        value.into()
    }

    fn number(&self, value: f64) -> JsValue {
        let whole = value as i32;
        if f64::from(whole).to_bits() == value.to_bits() {
            whole.into()
        } else {
            value.into()
        }
    }

    fn string(&self, text: &str) -> Outcome<Self> {
        Ok(JsString::from(text).into())
    }

    fn array_buffer(&self, bytes: &[u8]) -> Outcome<Self> {
        let block = AlignedVec::from_slice(0, bytes);
        self.with_context(|context| Ok(JsArrayBuffer::from_byte_block(block, context)?.into()))
    }

    fn array(&self, items: Vec<JsValue>) -> Outcome<Self> {
        self.with_context(|context| Ok(JsArray::from_iter(items, context).into()))
    }

    fn object(&self) -> Outcome<Self> {
        self.with_context(|context| Ok(ObjectInitializer::new(context).build().into()))
    }

    fn host_object(&self, prototype: &JsValue, data: Data) -> Outcome<Self> {
        self.with_object(prototype, |prototype, context| {
            let mut object =
                ObjectInitializer::with_native_data_and_proto(HostData(data), prototype, context);
            Ok(object.build().into())
        })
    }

    fn function(&self, name: &str, role: Role, body: Body<Self>) -> Outcome<Self> {
        let call = |this: &JsValue, given: &[JsValue], body: &HostBody, context: &mut Context| {
            Self::of(context)?.lend(context, || body.0(this, given))
        };
        let native = NativeFunction::from_copy_closure_with_captures(call, HostBody(body));
        let function = JsValue::from(self.with_context(|context| {
            FunctionObjectBuilder::new(context.realm(), native)
                .name(JsString::from(name))
                .constructor(matches!(role, Role::Constructor))
                .build()
        }));
        if let Role::StandsFor(origin) = role {
            let origin = JsObject::from_proto_and_data(None, HostData(Data::Held(origin)));
            self.define(&function, ORIGIN, Property::Constant(origin.into()))?;
        }
        Ok(function)
    }

    fn error(&self, class: &str, message: &str) -> Outcome<Self> {
        let native = match class {
            "TypeError" => JsNativeError::typ(),
            "RangeError" => JsNativeError::range(),
            "SyntaxError" => JsNativeError::syntax(),
            "ReferenceError" => JsNativeError::reference(),
            "URIError" => JsNativeError::uri(),
            "EvalError" => JsNativeError::eval(),
            _ => JsNativeError::error(),
        };
        let native = native.with_message(message.to_owned());
        self.with_context(|context| Ok(native.into_opaque(context).into()))
    }

    fn global(&self) -> JsValue {
        self.with_context(|context| context.global_object().into())
    }

    fn shape(&self, value: &JsValue) -> Shape {
        Shape::Simple(match value.variant() {
            JsVariant::Undefined => Value::Undefined,
            JsVariant::Null => Value::Null,
            JsVariant::Boolean(value) => value.into(),
            JsVariant::Float64(number) => number.into(),
            JsVariant::Integer32(number) => f64::from(number).into(),
            JsVariant::String(_) => return Shape::String,
            JsVariant::Object(object) => return object_shape(&object),
            _ => return Shape::Primitive(value.type_of()),
        })
    }

    fn address(&self, object: &JsValue) -> usize {
        object.as_object().map_or(0, |object| {
            std::ptr::from_ref(object.as_ref()).cast::<()>() as usize
        })
    }

    fn text(&self, value: &JsValue) -> Outcome<Self, String> {
        self.with_context(|context| Ok(to_rust(&value.to_string(context)?)))
    }

    fn length(&self, value: &JsValue) -> Outcome<Self, usize> {
        if let Some(text) = value.as_string() {
            return Ok(text.len());
        }
        self.with_object(value, |array, context| {
            let length = array.get(js_string!("length"), context)?;
            Ok(length.to_length(context)? as usize)
        })
    }

    fn bytes(&self, buffer: &JsValue) -> Outcome<Self, Vec<u8>> {
        let buffer = self.with_object(buffer, |buffer, _| JsArrayBuffer::from_object(buffer))?;
        let bytes = buffer.data().map(|bytes| bytes.to_vec());
        Ok(bytes.unwrap_or_default())
    }

    fn keys(&self, object: &JsValue) -> Outcome<Self, Vec<PropertyKey>> {
        self.with_object(object, |object, context| {
            let mut keys = object.own_property_keys(context)?;
            keys.retain(|key| {
                let own = object.borrow().properties().get(key);
                !matches!(key, PropertyKey::Symbol(_))
                    && own.is_none_or(|own| own.enumerable() != Some(false))
            });
            Ok(keys)
        })
    }

    fn name_of(&self, key: &PropertyKey) -> Outcome<Self, Cow<'static, str>> {
        Ok(Cow::Owned(match key {
            PropertyKey::String(name) => to_rust(name),
            other => other.to_string(),
        }))
    }

    fn field(&self, object: &JsValue, key: &PropertyKey) -> Outcome<Self> {
        self.with_object(object, |object, context| object.get(key.clone(), context))
    }

    fn item(&self, array: &JsValue, index: usize) -> Outcome<Self> {
        self.with_object(array, |array, context| array.get(index, context))
    }

    fn get(&self, object: &JsValue, name: &str) -> Outcome<Self> {
        self.field(object, &JsString::from(name).into())
    }

    fn set(&self, object: &JsValue, name: &str, value: JsValue) -> Outcome<Self, ()> {
        self.with_object(object, |object, context| {
            object
                .set(JsString::from(name), value, true, context)
                .map(drop)
        })
    }

    fn define(
        &self,
        object: &JsValue,
        name: &str,
        property: Property<JsValue>,
    ) -> Outcome<Self, ()> {
        let changeable = PropertyDescriptor::builder().configurable(true);
        let descriptor = match property {
            Property::Field(value) => changeable.value(value).writable(true).enumerable(true),
            Property::Hidden(value) => changeable.value(value).writable(true),
            Property::Constant(value) => PropertyDescriptor::builder().value(value),
            Property::Accessor(get, set) => changeable.get(get).set(set),
        };
        self.with_object(object, |object, context| {
            object
                .define_property_or_throw(JsString::from(name), descriptor, context)
                .map(drop)
        })
    }

    fn set_class(&self, made: &JsValue, class: &JsValue) -> Outcome<Self, ()> {
        if let (Some(made), true) = (made.as_object(), class.is_constructor()) {
            made.set_prototype(self.get(class, "prototype")?.as_object());
        }
        Ok(())
    }

    fn enter<T>(&self, work: impl FnOnce() -> T) -> T {
        self.with_context(|context| {
            let result = self.with_limits(true, context, |context| self.lend(context, work));
            context.clear_kept_objects();
            result
        })
    }

    fn compile(
        &self,
        path: Option<&str>,
        source: &str,
    ) -> Outcome<Self, std::result::Result<JsValue, ParseError>> {
        let mut text = Source::from_bytes(source);
        if let Some(path) = path {
            text = text.with_path(Path::new(path));
        }
        self.with_context(|context| match Script::parse(text, None, context) {
            Ok(parsed) => parsed.evaluate(context).map(Ok),
            Err(error) => Ok(Err(parse_error(&error))),
        })
    }

    fn call(&self, function: &JsValue, arguments: &[JsValue]) -> Outcome<Self> {
        self.with_object(function, |function, context| {
            function.call(&JsValue::undefined(), arguments, context)
        })
    }

    fn run(&self, function: &JsValue, arguments: &[JsValue]) -> Outcome<Self> {
        self.with_context(|context| self.call_interruptibly(function, arguments, context))
    }

    fn has_jobs(&self) -> bool {
        !self.jobs.is_empty()
    }

    fn run_jobs(&self) -> Outcome<Self, ()> {
        self.with_context(|context| self.drain_jobs(context))
    }

    fn collect_garbage(&self) {
        super::collect_garbage();
    }

    fn throw(&self, value: JsValue) -> JsError {
        JsError::from_opaque(value)
    }

    fn interruption(&self) -> JsError {
        interruption()
    }

    fn examine(&self, thrown: JsError) -> (Option<JsValue>, String) {
        let stack = thrown.to_string();
        let value = match thrown.as_engine() {
            Some(EngineError::RuntimeLimit(limit)) => {
                self.bridge.run_away(match limit {
                    RuntimeLimitError::LoopIteration => Runaway::Loop,
                    _ => Runaway::Recursion,
                });
                None
            }
            Some(failure) => Some(JsString::from(failure.to_string()).into()),
            None => self.with_context(|context| thrown.into_opaque(context).ok()),
        };
        (value, stack)
    }

    fn correct(&self, error: &mut ScriptError, _: &str) {
        if let Some(name) = error.message.strip_suffix(" is not defined")
            && &*error.class == "ReferenceError"
            && let Some(place) = error.trace.first_mut()
            && let Some(exact) = next_use(&self.modules, name, place)
        {
            *place = exact;
        }
    }

    fn stack(&self) -> String {
        self.with_context(|context| current_stack(context))
    }

    fn has_rejections(&self) -> bool {
        self.hooks.has_rejections()
    }

    fn take_rejections(&self) -> Vec<JsError> {
        self.hooks.take_rejections()
    }
}
