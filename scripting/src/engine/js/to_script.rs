//! Converts [`Value`]s to JavaScript's values.

use boa_engine::builtins::array_buffer::AlignedVec;
use boa_engine::object::builtins::{JsArray, JsArrayBuffer, JsPromise, JsUint8Array};
use boa_engine::object::{FunctionObjectBuilder, ObjectInitializer};
use boa_engine::property::PropertyDescriptor;
use boa_engine::{Context, JsObject, JsResult, JsString, JsValue, NativeFunction};
use whipcord_scripting_values::{Budget, Fields, Value};

use super::errors::placing;
use super::{Held, Js, Record, interruption};
use crate::api;
use crate::engine::cannot_pass;
use crate::handle::{Handle, ObjectKey};
use crate::host::{Buffer, Function, Promise, Reference};

/// The hidden property in which a wrapper keeps the function from outside that it calls.
pub(super) const ORIGIN: &str = "__origin";

impl Js {
    pub(super) fn to_script(&self, value: &Value, context: &mut Context) -> JsResult<JsValue> {
        Ok(match value {
            Value::Undefined => JsValue::undefined(),
            Value::Null => JsValue::null(),
            Value::Bool(value) => (*value).into(),
            Value::Number(number) if f64::from(*number as i32).to_bits() == number.to_bits() => {
                (*number as i32).into()
            }
            Value::Number(number) => (*number).into(),
            Value::String(text) => JsString::from(text.as_str()).into(),
            Value::Bytes(bytes) => {
                JsUint8Array::from_array_buffer(buffer(bytes, context)?, context)?.into()
            }
            Value::List(items) => {
                let items: Vec<JsValue> = items
                    .iter()
                    .map(|item| self.to_script(item, context))
                    .collect::<JsResult<_>>()?;
                JsArray::from_iter(items, context).into()
            }
            Value::EmptyList => JsArray::from_iter([], context).into(),
            Value::Object(fields) => self
                .fill(ObjectInitializer::new(context).build(), fields, context)?
                .into(),
            Value::Instance(class, fields) => {
                let (group, prototype) = (
                    api::class(class).ok_or_else(interruption)?,
                    self.prototype(class)?,
                );
                let object = ObjectInitializer::with_native_data_and_proto(
                    Record(group),
                    prototype,
                    context,
                )
                .build();
                self.fill(object, fields, context)?.into()
            }
            Value::Table(entries) => {
                let fields = entries
                    .iter()
                    .map(|(key, value)| Ok((key.to_field_name()?.into(), value.clone())));
                let fields = fields
                    .collect::<Result<_, _>>()
                    .map_err(|error| self.throw(&error, context))?;
                self.to_script(&Value::Object(fields), context)?
            }
            Value::Error(error) => self.error_object(error, context)?.into(),
            Value::Host(_) | Value::Other(_) => self.host_value(value, context)?,
        })
    }

    /// Defines rather than assigns, so that a field named `__proto__` stays a field.
    fn fill(&self, object: JsObject, fields: &Fields, context: &mut Context) -> JsResult<JsObject> {
        for (name, value) in fields {
            object.create_data_property_or_throw(
                JsString::from(name.as_ref()),
                self.to_script(value, context)?,
                context,
            )?;
        }
        Ok(object)
    }

    fn prototype(&self, class: &str) -> JsResult<JsObject> {
        self.prototypes
            .borrow()
            .get(class)
            .cloned()
            .ok_or_else(interruption)
    }

    fn host_value(&self, value: &Value, context: &mut Context) -> JsResult<JsValue> {
        if let Some(handle) = value.host::<Handle>() {
            let make = |context: &mut Context| {
                Ok(ObjectInitializer::with_native_data_and_proto(
                    Held(value.clone()),
                    self.prototype(handle.class)?,
                    context,
                )
                .build())
            };
            return self.same_object(handle.key(), handle.is_live(), make, context);
        }
        if let Some(promise) = Promise::of(value) {
            let (own, settlers) = JsPromise::new_pending(context);
            let (resolve, reject) = (
                self.function(&settlers.resolve, None),
                self.function(&settlers.reject, None),
            );
            let reject = placing(reject, promise.owner_name(), context);
            self.bridge
                .follow(&promise, resolve, reject)
                .map_err(|error| self.throw(&error, context))?;
            return Ok(own.into());
        }
        match (
            value.host::<Function>(),
            value.host::<Reference>(),
            value.host::<Buffer>(),
        ) {
            (Some(Function::Script(reference)), ..) if self.bridge.owns(reference) => {
                Ok(self.slots.get(reference.slot).0)
            }
            (Some(Function::Native(..)), ..) => Ok(self.native(value, context).into()),
            (Some(function), ..) => self.same_object(
                function.key(),
                false,
                |context| Ok(self.native(value, context)),
                context,
            ),
            (_, Some(reference), _) if self.bridge.owns(reference) => {
                Ok(self.slots.get(reference.slot).0)
            }
            (.., Some(Buffer(bytes))) => Ok(buffer(bytes, context)?.into()),
            _ => Err(self.throw(&cannot_pass(value), context)),
        }
    }

    /// A JavaScript function that calls one from outside this resource.
    pub(super) fn native(&self, function: &Value, context: &mut Context) -> JsObject {
        let call =
            |_: &JsValue, arguments: &[JsValue], Held(function): &Held, context: &mut Context| {
                let (js, function) = (
                    Self::of(context)?,
                    function.host::<Function>().ok_or_else(interruption)?,
                );
                let mut budget = Budget::default();
                let arguments = arguments
                    .iter()
                    .map(|argument| js.copy(argument, function.copying(), &mut budget, context));
                let arguments: Vec<Value> = arguments.collect::<JsResult<_>>()?;
                let result = js.call_out(context, || js.bridge.call(function, &arguments))?;
                js.to_script(&result, context)
            };
        let native = NativeFunction::from_copy_closure_with_captures(call, Held(function.clone()));
        let object: JsObject = FunctionObjectBuilder::new(context.realm(), native)
            .build()
            .into();
        let origin = PropertyDescriptor::builder()
            .value(JsObject::from_proto_and_data(None, Held(function.clone())));
        object.insert_property(
            JsString::from(ORIGIN),
            origin.writable(false).enumerable(false).configurable(false),
        );
        object
    }

    /// The object that was made for this key before, if a script could still hold it.
    fn same_object(
        &self,
        key: ObjectKey,
        is_live: bool,
        make: impl FnOnce(&mut Context) -> JsResult<JsObject>,
        context: &mut Context,
    ) -> JsResult<JsValue> {
        if let Some(object) = self.live.borrow().get(&key) {
            return Ok(object.clone().into());
        }
        let weak = self.weak.borrow().0.get(&key).cloned();
        if let Some(object) = weak
            .map(|weak| self.helper("deref", &[weak], context))
            .transpose()?
            .filter(JsValue::is_object)
        {
            return Ok(object);
        }
        let object = make(context)?;
        if is_live {
            self.live.borrow_mut().insert(key, object.clone());
        } else {
            self.remember_weakly(key, &object, context)?;
        }
        Ok(object.into())
    }

    pub(super) fn remember_weakly(
        &self,
        key: ObjectKey,
        object: &JsObject,
        context: &mut Context,
    ) -> JsResult<()> {
        let (mut known, mut sweep_at) = self.weak.take();
        known.insert(key, self.helper("weak", &[object.clone().into()], context)?);
        if known.len() > sweep_at {
            known.retain(|_, weak| {
                self.helper("deref", std::slice::from_ref(weak), context)
                    .is_ok_and(|object| object.is_object())
            });
            sweep_at = 2 * known.len() + 64;
        }
        self.weak.replace((known, sweep_at));
        Ok(())
    }
}

fn buffer(bytes: &[u8], context: &mut Context) -> JsResult<JsArrayBuffer> {
    JsArrayBuffer::from_byte_block(AlignedVec::from_slice(0, bytes), context)
}
