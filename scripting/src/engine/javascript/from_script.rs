//! Converts JavaScript's values to [`Value`]s.

use whipcord_scripting_values::{Budget, Fields, Result, Value};

use super::JavaScript;
use super::interpreter::{Data, Interpreter, Outcome, Shape};
use crate::engine::{PRINTED_ITEMS, has_printed_enough};
use crate::host::{Copying, Function};

/// The state of one value's conversion.
struct Copier<'a, I: Interpreter> {
    adapter: &'a JavaScript<I>,
    js: &'a I,
    printing: bool,
    /// How many items and fields have been copied so far.
    parts: usize,
    /// The API's call that the value is an argument of, for messages.
    call: Option<&'a str>,
    budget: &'a mut Budget,
}

impl<I: Interpreter> JavaScript<I> {
    pub(super) fn copy(
        &self,
        call: Option<&str>,
        value: &I::Value,
        copying: Copying,
        budget: &mut Budget,
    ) -> Outcome<I, Value> {
        match copying {
            Copying::Ignore => Ok(Value::Undefined),
            Copying::Unchanged => {
                let kept = self.slots.keep(&self.bridge, (value.clone(), None), 0);
                Ok(Value::Host(kept))
            }
            Copying::Handler if self.is_callable(value) => Ok(self.function(value, None).into()),
            _ => Copier {
                adapter: self,
                js: &self.js,
                printing: copying == Copying::Printable,
                parts: 0,
                call,
                budget,
            }
            .value(value, None),
        }
    }

    fn is_callable(&self, value: &I::Value) -> bool {
        match self.js.shape(value) {
            Shape::Host(Data::Held(held)) => held.host::<Function>().is_some(),
            shape => matches!(shape, Shape::Function),
        }
    }

    pub(super) fn function(&self, function: &I::Value, this: Option<&I::Value>) -> Function {
        // A method is called with its object, so the same method of two objects counts as two
        // functions.
        let identity =
            self.js.address(function) ^ this.map_or(0, |this| self.js.address(this).reverse_bits());
        let kept = (function.clone(), this.cloned());
        Function::Script(self.slots.keep(&self.bridge, kept, identity))
    }

    /// Makes a host promise that settles when the script's promise does.
    pub(super) fn adopt_promise(&self, promise: &I::Value, copying: Copying) -> Outcome<I, Value> {
        let [adopted, resolve, reject] = self
            .bridge
            .adopt_promise(copying)
            .map_err(|error| self.throw(&error))?;
        let arguments = [
            promise.clone(),
            self.foreign_function(&resolve)?,
            self.foreign_function(&reject)?,
        ];
        self.helper("watch", &arguments)?;
        Ok(adopted)
    }
}

impl<I: Interpreter> Copier<'_, I> {
    #[inline]
    fn allowed(&self, result: Result<()>) -> Outcome<I, ()> {
        result.map_err(|error| {
            self.adapter.throw(&match self.call {
                Some(call) => error.in_call(call),
                None => error,
            })
        })
    }

    #[inline]
    fn spend(&mut self, parts: usize, bytes: usize) -> Outcome<I, ()> {
        let result = self.budget.spend(parts, bytes);
        self.allowed(result)
    }

    fn ask(&self, helper: &str, value: &I::Value) -> Outcome<I> {
        self.adapter.helper(helper, std::slice::from_ref(value))
    }

    fn holds(&self, helper: &str, value: &I::Value) -> Outcome<I, bool> {
        let answer = self.js.shape(&self.ask(helper, value)?);
        Ok(matches!(answer, Shape::Simple(Value::Bool(true))))
    }

    fn value(&mut self, value: &I::Value, holder: Option<&I::Value>) -> Outcome<I, Value> {
        self.shaped(value, self.js.shape(value), holder)
    }

    fn shaped(
        &mut self,
        value: &I::Value,
        shape: Shape,
        holder: Option<&I::Value>,
    ) -> Outcome<I, Value> {
        match shape {
            // A function from another resource is unwrapped too, so that its owner gets the same
            // function back.
            Shape::Simple(value) | Shape::Host(Data::Held(value)) => Ok(value),
            Shape::String => {
                let length = self.js.length(value)?;
                self.spend(0, length)?;
                let text = self.js.text(value)?;
                self.spend(0, text.len().saturating_sub(length))?;
                Ok(text.into())
            }
            Shape::Primitive(_) if self.printing => self.described(value),
            Shape::Primitive(kind) => Ok(Value::Other(format!("a {kind}"))),
            Shape::Function => {
                let is_method = holder.is_some() && self.holds("usesThis", value)?;
                let this = holder.filter(|_| is_method);
                Ok(self.adapter.function(value, this).into())
            }
            Shape::Error => {
                let error = self.adapter.read_error(value)?;
                self.spend(
                    error.trace.len(),
                    error.class.len() + error.message.len() + error.trace.concat().len(),
                )?;
                Ok(error.into())
            }
            Shape::Promise | Shape::BuiltIn if self.printing => self.described(value),
            Shape::Promise => self.adapter.adopt_promise(value, Copying::Strict),
            Shape::BuiltIn => {
                let buffer = self.ask("bytes", value)?;
                if self.adapter.is_undefined(&buffer) {
                    return self.described(value);
                }
                let bytes = self.js.bytes(&buffer)?;
                self.spend(0, bytes.len())?;
                Ok(Value::Bytes(bytes))
            }
            shape => self.container(value, &shape),
        }
    }

    /// Describes a value that can't be copied.
    fn described(&mut self, value: &I::Value) -> Outcome<I, Value> {
        let arguments = [value.clone(), self.js.boolean(self.printing)];
        let described = self.adapter.helper("describe", &arguments)?;
        let kind = self.js.text(&self.js.item(&described, 0)?)?;
        let contents = self.js.item(&described, 1)?;
        Ok(if !self.adapter.is_undefined(&contents) {
            Value::Instance("", vec![(kind.into(), self.value(&contents, None)?)])
        } else if self.printing {
            Value::Other(kind)
        } else {
            Value::Other(format!("a {kind}"))
        })
    }

    fn container(&mut self, object: &I::Value, shape: &Shape) -> Outcome<I, Value> {
        let address = self.js.address(object);
        if self.printing && self.budget.is_open(address) {
            return Ok(Value::Other("[Circular]".into()));
        }
        if self.printing && has_printed_enough(self.budget.depth(), self.parts) {
            let is_array = matches!(shape, Shape::Array);
            let name = if is_array { "[Array]" } else { "[Object]" };
            return Ok(Value::Other(name.into()));
        }
        let entered = self.budget.enter(address);
        self.allowed(entered)?;
        let value = match shape {
            Shape::Host(Data::Record(class)) => {
                let mut fields = Fields::with_capacity(class.fields.len());
                for &name in class.fields {
                    fields.push((name.into(), self.value(&self.js.get(object, name)?, None)?));
                }
                self.spend(fields.len(), 0)?;
                Value::Instance(class.name, fields)
            }
            Shape::Array => self.items(object)?,
            Shape::Proxy if self.holds("isArray", object)? => self.items(object)?,
            Shape::Proxy => self.fields(&self.ask("spread", object)?)?,
            _ => self.fields(object)?,
        };
        self.budget.leave();
        Ok(value)
    }

    /// How many of a container's parts are to be copied.
    fn shown(&mut self, count: usize) -> Outcome<I, usize> {
        let shown = if self.printing {
            count.min(PRINTED_ITEMS)
        } else {
            count
        };
        self.parts = self.parts.saturating_add(shown);
        self.spend(shown, 0).map(|()| shown)
    }

    fn items(&mut self, array: &I::Value) -> Outcome<I, Value> {
        let count = self.js.length(array)?;
        let shown = self.shown(count)?;
        let mut items = Vec::with_capacity(shown);
        for index in 0..shown {
            items.push(self.value(&self.js.item(array, index)?, None)?);
        }
        if shown < count {
            items.push(Value::Other(format!("… {} more", count - shown)));
        }
        Ok(Value::List(items))
    }

    fn fields(&mut self, object: &I::Value) -> Outcome<I, Value> {
        let keys = self.js.keys(object)?;
        let shown = self.shown(keys.len())?;
        let mut fields = Fields::with_capacity(shown);
        for key in &keys[..shown] {
            let name = self.js.name_of(key)?;
            self.spend(0, name.len())?;
            let value = self.js.field(object, key)?;
            // Most fields are numbers, which need none of the other checks.
            match self.js.shape(&value) {
                Shape::Simple(simple) => fields.push((name, simple)),
                shape => fields.push((name, self.shaped(&value, shape, Some(object))?)),
            }
        }
        if shown < keys.len() {
            let rest = format!("{} more", keys.len() - shown);
            fields.push(("…".into(), Value::Other(rest)));
        }
        Ok(Value::Object(fields))
    }
}
