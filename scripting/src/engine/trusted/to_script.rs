//! Writes [`Value`]s for a runtime.

use std::rc::Rc;

use whipcord_scripting_values::{Result, Value};

use super::Trusted;
use super::wire::{Writer, slot, tag};
use crate::engine::cannot_pass;
use crate::handle::Handle;
use crate::host::{Buffer, Copying, Function, Host, Promise, Reference, Returns};

impl Trusted {
    pub(super) fn write_all(&self, host: &Host, out: &mut Writer, values: &[Value]) -> Result<()> {
        out.count(values.len());
        values
            .iter()
            .try_for_each(|value| self.write(host, out, value))
    }

    pub(super) fn write(&self, host: &Host, out: &mut Writer, value: &Value) -> Result<()> {
        match value {
            Value::Undefined => _ = out.byte(tag::UNDEFINED),
            Value::Null => _ = out.byte(tag::NULL),
            Value::Bool(value) => _ = out.byte(if *value { tag::TRUE } else { tag::FALSE }),
            Value::Number(number) => _ = out.byte(tag::NUMBER).number(*number),
            Value::String(text) => _ = out.byte(tag::STRING).bytes(text),
            Value::Bytes(bytes) => _ = out.byte(tag::BYTES).bytes(bytes),
            Value::List(items) => self.write_all(host, out.byte(tag::LIST), items)?,
            Value::EmptyList => _ = out.byte(tag::LIST).count(0),
            Value::Object(fields) => {
                out.byte(tag::OBJECT).count(fields.len());
                for (name, value) in fields {
                    self.write(host, out.bytes(&**name), value)?;
                }
            }
            Value::Table(entries) => {
                out.byte(tag::OBJECT).count(entries.len());
                for (key, value) in entries {
                    self.write(host, out.bytes(key.to_field_name()?), value)?;
                }
            }
            Value::Instance(class, fields) => {
                out.byte(tag::INSTANCE).bytes(class);
                for (_, value) in fields {
                    self.write(host, out, value)?;
                }
            }
            Value::Error(error) => _ = out.byte(tag::ERROR).error(error),
            Value::Host(_) | Value::Other(_) => self.write_reference(host, out, value)?,
        }
        Ok(())
    }

    fn write_reference(&self, host: &Host, out: &mut Writer, value: &Value) -> Result<()> {
        let function = value.host::<Function>();
        let reference = match function {
            Some(Function::Script(reference)) => Some(&**reference),
            _ => value.host::<Reference>(),
        };
        if let Some(own) = reference.filter(|reference| self.bridge.owns(reference)) {
            out.byte(tag::OWN_VALUE).count(own.slot);
        } else if let Some(handle) = value.host::<Handle>() {
            let position = (handle.class == "Player")
                .then(|| host.world.borrow().last_position(handle.id))
                .flatten();
            let number = self.held.borrow_mut().send(
                handle.key(),
                value,
                position.map(|position| (handle.id, position)),
            );
            out.byte(tag::HELD)
                .count(number)
                .bytes(handle.class)
                .byte(handle.is_live().into());
            position
                .into_iter()
                .fold(out.byte(position.is_some().into()), Writer::position);
        } else if let Some(function) = function {
            let number = self.held.borrow_mut().send(function.key(), value, None);
            out.byte(tag::HELD).count(number).bytes("").byte(0).byte(0);
        } else if let Some(promise) = Promise::of(value) {
            out.byte(tag::PROMISE).count(self.follow(&promise)?);
        } else if let Some(Buffer(bytes)) = value.host() {
            out.byte(tag::BUFFER).bytes(bytes);
        } else {
            return Err(cannot_pass(value));
        }
        Ok(())
    }

    /// Tells the runtime when a promise settles, and returns the number that it knows it by.
    fn follow(&self, promise: &Rc<Promise>) -> Result<usize> {
        // C# reads it as a signed number.
        self.last_promise.update(|last| (last + 1) % (1 << 31));
        let (number, owner) = (self.last_promise.get(), promise.owner_name());
        let settle = Function::Script(Rc::new(self.bridge.reference(
            slot::SETTLE,
            0,
            Rc::default(),
        )));
        let settler = |is_fulfilled: bool| {
            let (settle, owner) = (settle.clone(), owner.clone());
            Function::native(Copying::Ignore, move |host, mut outcome| {
                if let (false, Some(owner), [Value::Error(error)]) =
                    (is_fulfilled, &owner, &mut outcome[..])
                {
                    error
                        .trace
                        .iter_mut()
                        .for_each(|place| *place = format!("{owner}/{place}"));
                }
                outcome.splice(..0, [number.into(), is_fulfilled.into()]);
                host.call(&settle, &outcome, Returns::PromiseOnly, "a promise")
            })
        };
        self.bridge.follow(promise, settler(true), settler(false))?;
        Ok(number)
    }
}
