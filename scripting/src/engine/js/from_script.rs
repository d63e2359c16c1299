//! Converts JavaScript's values to [`Value`]s.

use boa_engine::builtins::error::Error as ErrorData;
use boa_engine::builtins::proxy::Proxy;
use boa_engine::object::builtins::JsArrayBuffer;
use boa_engine::property::PropertyKey;
use boa_engine::{Context, JsObject, JsResult, JsString, JsValue, JsVariant, js_string};
use whipcord_scripting_values::{Budget, Fields, Result, Value};

use super::to_script::ORIGIN;
use super::{Held, Js, Record};
use crate::engine::{PRINTED_ITEMS, has_printed_enough};
use crate::host::{Copying, Function};

/// The state of one value's conversion.
struct Copier<'a> {
    js: &'a Js,
    printing: bool,
    /// How many items and fields have been copied so far.
    parts: usize,
    /// The API's call that the value is an argument of, for messages.
    call: Option<&'a str>,
    budget: &'a mut Budget,
    context: &'a mut Context,
}

impl Js {
    pub(super) fn copy(
        &self,
        value: &JsValue,
        copying: Copying,
        budget: &mut Budget,
        context: &mut Context,
    ) -> JsResult<Value> {
        self.copy_for(None, value, copying, budget, context)
    }

    pub(super) fn copy_for(
        &self,
        call: Option<&str>,
        value: &JsValue,
        copying: Copying,
        budget: &mut Budget,
        context: &mut Context,
    ) -> JsResult<Value> {
        match copying {
            Copying::Ignore => Ok(Value::Undefined),
            Copying::Unchanged => Ok(Value::Host(self.slots.keep(
                &self.bridge,
                (value.clone(), None),
                0,
            ))),
            Copying::Handler if let Some(function) = value.as_callable() => {
                Ok(self.function(&function, None).into())
            }
            _ => Copier {
                js: self,
                printing: copying == Copying::Printable,
                parts: 0,
                call,
                budget,
                context,
            }
            .value(value, None),
        }
    }

    pub(super) fn function(&self, function: &JsObject, this: Option<&JsObject>) -> Function {
        // A method is called with its object, so the same method of two objects counts as two
        // functions.
        let identity = address(function) ^ this.map_or(0, |this| address(this).reverse_bits());
        Function::Script(self.slots.keep(
            &self.bridge,
            (function.clone().into(), this.cloned()),
            identity,
        ))
    }

    /// Makes a host promise that settles when the script's promise does.
    pub(super) fn adopt_promise(
        &self,
        promise: &JsValue,
        copying: Copying,
        context: &mut Context,
    ) -> JsResult<Value> {
        let [adopted, resolve, reject] = self
            .bridge
            .adopt_promise(copying)
            .map_err(|error| self.throw(&error, context))?;
        let arguments = [
            promise.clone(),
            self.native(&resolve, context).into(),
            self.native(&reject, context).into(),
        ];
        self.helper("watch", &arguments, context)?;
        Ok(adopted)
    }
}

fn address(object: &JsObject) -> usize {
    std::ptr::from_ref(object.as_ref()).cast::<()>() as usize
}

fn is_proxy(object: &JsObject) -> bool {
    object.is::<Proxy>()
}

impl Copier<'_> {
    fn allowed(&mut self, result: Result<()>) -> JsResult<()> {
        result.map_err(|error| {
            self.js.throw(
                &self
                    .call
                    .into_iter()
                    .fold(error, |error, call| error.in_call(call)),
                self.context,
            )
        })
    }

    fn spend(&mut self, parts: usize, bytes: usize) -> JsResult<()> {
        let result = self.budget.spend(parts, bytes);
        self.allowed(result)
    }

    fn text(&mut self, text: &JsString) -> JsResult<String> {
        self.spend(0, text.len())?;
        let copied = match text.as_str().as_latin1() {
            Some(bytes) if bytes.is_ascii() => String::from_utf8_lossy(bytes).into_owned(),
            _ => text.to_std_string_lossy(),
        };
        self.spend(0, copied.len().saturating_sub(text.len()))?;
        Ok(copied)
    }

    fn value(&mut self, value: &JsValue, holder: Option<&JsObject>) -> JsResult<Value> {
        Ok(match value.variant() {
            JsVariant::Undefined => Value::Undefined,
            JsVariant::Null => Value::Null,
            JsVariant::Boolean(value) => value.into(),
            JsVariant::Float64(number) => number.into(),
            JsVariant::Integer32(number) => f64::from(number).into(),
            JsVariant::String(text) => self.text(&text)?.into(),
            JsVariant::Object(object) => self.object(&object, holder)?,
            _ if self.printing => Value::Other(value.display().to_string()),
            _ => Value::Other(format!("a {}", value.type_of())),
        })
    }

    fn object(&mut self, object: &JsObject, holder: Option<&JsObject>) -> JsResult<Value> {
        if object.is_ordinary() || object.is_array() {
            return self.container(object);
        }
        if let Some(held) = object.downcast_ref::<Held>() {
            return Ok(held.0.clone());
        }
        if object.is_callable() {
            return self.function(object, holder);
        }
        if object.is::<ErrorData>() {
            let error = self.js.read_error(object, self.context)?;
            self.spend(
                error.trace.len(),
                error.class.len() + error.message.len() + error.trace.concat().len(),
            )?;
            return Ok(error.into());
        }
        if object.is::<Record>() || is_proxy(object) {
            return self.container(object);
        }
        let value = JsValue::from(object.clone());
        if !self.printing {
            if value.is_promise() {
                return self.js.adopt_promise(&value, Copying::Strict, self.context);
            }
            if let Some(buffer) = self
                .js
                .helper("bytes", std::slice::from_ref(&value), self.context)?
                .as_object()
            {
                let buffer = JsArrayBuffer::from_object(buffer)?;
                self.spend(0, buffer.byte_length())?;
                return Ok(Value::Bytes(
                    buffer
                        .data()
                        .map(|bytes| bytes.to_vec())
                        .unwrap_or_default(),
                ));
            }
        }
        let described = self
            .js
            .helper("describe", &[value, self.printing.into()], self.context)?
            .to_object(self.context)?;
        let kind = described
            .get(0, self.context)?
            .to_string(self.context)?
            .to_std_string_lossy();
        match described.get(1, self.context)?.as_object() {
            Some(contents) => Ok(Value::Instance(
                "",
                vec![(kind.into(), self.container(&contents)?)],
            )),
            None => Ok(Value::Other(if self.printing {
                kind
            } else {
                format!("a {kind}")
            })),
        }
    }

    /// A function from another resource is unwrapped, so that its owner gets the same function
    /// back.
    fn function(&mut self, function: &JsObject, holder: Option<&JsObject>) -> JsResult<Value> {
        let origin = function
            .borrow()
            .properties()
            .get(&JsString::from(ORIGIN).into());
        let origin = origin.and_then(|origin| origin.value()?.as_object());
        if let Some(held) = origin.as_ref().and_then(JsObject::downcast_ref::<Held>) {
            return Ok(held.0.clone());
        }
        let is_method = holder.is_some() && self.asks("usesThis", &[function.clone().into()])?;
        Ok(self
            .js
            .function(function, holder.filter(|_| is_method))
            .into())
    }

    fn asks(&mut self, helper: &str, arguments: &[JsValue]) -> JsResult<bool> {
        Ok(self
            .js
            .helper(helper, arguments, self.context)?
            .to_boolean())
    }

    fn container(&mut self, object: &JsObject) -> JsResult<Value> {
        if self.printing && self.budget.is_open(address(object)) {
            return Ok(Value::Other("[Circular]".into()));
        }
        if self.printing && has_printed_enough(self.budget.depth(), self.parts) {
            return Ok(Value::Other(
                if object.is_array() {
                    "[Array]"
                } else {
                    "[Object]"
                }
                .into(),
            ));
        }
        let entered = self.budget.enter(address(object));
        self.allowed(entered)?;
        let record = object.downcast_ref::<Record>().map(|record| record.0);
        let value = match record {
            Some(class) => {
                let mut fields = Fields::with_capacity(class.fields.len());
                for &name in class.fields {
                    let field = object.get(JsString::from(name), self.context)?;
                    fields.push((name.into(), self.value(&field, None)?));
                }
                self.spend(fields.len(), 0)?;
                Value::Instance(class.name, fields)
            }
            None if object.is_array() => self.items(object)?,
            None if !is_proxy(object) => self.fields(object)?,
            None if self.asks("isArray", &[object.clone().into()])? => self.items(object)?,
            None => {
                let plain = self
                    .js
                    .helper("spread", &[object.clone().into()], self.context)?
                    .to_object(self.context)?;
                self.fields(&plain)?
            }
        };
        self.budget.leave();
        Ok(value)
    }

    fn shown(&mut self, count: usize) -> JsResult<usize> {
        let shown = if self.printing {
            count.min(PRINTED_ITEMS)
        } else {
            count
        };
        self.parts = self.parts.saturating_add(shown);
        self.spend(shown, 0).map(|()| shown)
    }

    fn items(&mut self, array: &JsObject) -> JsResult<Value> {
        let count = array
            .get(js_string!("length"), self.context)?
            .to_length(self.context)? as usize;
        let mut items = Vec::with_capacity(self.shown(count)?);
        for index in 0..if self.printing {
            count.min(PRINTED_ITEMS)
        } else {
            count
        } {
            let item = array.get(index, self.context)?;
            items.push(self.value(&item, None)?);
        }
        items.extend(
            (items.len() < count).then(|| Value::Other(format!("… {} more", count - items.len()))),
        );
        Ok(Value::List(items))
    }

    fn fields(&mut self, object: &JsObject) -> JsResult<Value> {
        let keys = object.own_property_keys(self.context)?;
        let shown = self.shown(keys.len())?;
        let mut fields = Fields::with_capacity(shown);
        for key in &keys[..shown] {
            let own = object.borrow().properties().get(key);
            let name = match key {
                _ if own
                    .as_ref()
                    .is_some_and(|own| own.enumerable() == Some(false)) =>
                {
                    continue;
                }
                PropertyKey::Symbol(_) => continue,
                PropertyKey::String(name) => self.text(name)?,
                PropertyKey::Index(index) => index.get().to_string(),
            };
            let value = match own.as_ref().and_then(|own| own.value()) {
                Some(value) => value.clone(),
                None => object.get(key.clone(), self.context)?,
            };
            fields.push((name.into(), self.value(&value, Some(object))?));
        }
        fields.extend((shown < keys.len()).then(|| {
            (
                "…".into(),
                Value::Other(format!("{} more", keys.len() - shown)),
            )
        }));
        Ok(Value::Object(fields))
    }
}
