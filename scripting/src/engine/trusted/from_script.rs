//! Reads a runtime's values, within the same limits as every other language's.

use std::rc::Rc;

use whipcord_scripting_values::{Budget, Fields, MAX_BYTES, MAX_PARTS, Result, Value};

use super::Trusted;
use super::wire::{Reader, damaged, tag};
use crate::api;
use crate::host::{Copying, Function};

impl Trusted {
    /// Reads a count, and that many values.
    pub(super) fn read_all(&self, reader: &mut Reader) -> Result<Vec<Value>> {
        let mut budget = Budget::default();
        (0..reader.count()?)
            .map(|_| self.read(reader, &mut budget))
            .collect()
    }

    /// Reads a function's result, which is a list of at most one value.
    pub(super) fn read_result(&self, reader: &mut Reader) -> Result<Value> {
        Ok(self.read_all(reader)?.pop().unwrap_or_default())
    }

    fn read(&self, reader: &mut Reader, budget: &mut Budget) -> Result<Value> {
        Ok(match reader.byte()? {
            tag::UNDEFINED => Value::Undefined,
            tag::NULL => Value::Null,
            tag::FALSE => false.into(),
            tag::TRUE => true.into(),
            tag::NUMBER => reader.number()?.into(),
            tag::STRING => text(reader, budget)?.into(),
            tag::OTHER => Value::Other(text(reader, budget)?),
            tag::BYTES => {
                let bytes = reader.bytes()?;
                budget.spend(0, bytes.len())?;
                Value::Bytes(bytes.into())
            }
            tag::ERROR => reader.error()?.into(),
            tag::HELD => self
                .held
                .borrow()
                .get(reader.count()?)
                .ok_or_else(damaged)?,
            tag::OWN_FUNCTION => {
                let (slot, function, holder) = (reader.count()?, reader.count()?, reader.count()?);
                Function::Script(Rc::new(self.bridge.reference(
                    slot,
                    function ^ holder.reverse_bits(),
                    self.released.clone(),
                )))
                .into()
            }
            tag::OWN_VALUE => Value::Host(Rc::new(self.bridge.reference(
                reader.count()?,
                0,
                self.released.clone(),
            ))),
            tag::PROMISE => {
                let [promise, resolve, reject] = self.bridge.adopt_promise(Copying::Strict)?;
                self.settlers
                    .borrow_mut()
                    .insert(reader.count()?, [reject, resolve]);
                promise
            }
            tag::REFUSED => refuse(reader.byte()?)?,
            kind => {
                // No two containers start at the same place in a message.
                budget.enter(reader.0.len())?;
                let container = self.read_container(kind, reader, budget)?;
                budget.leave();
                container
            }
        })
    }

    fn read_container(&self, kind: u8, reader: &mut Reader, budget: &mut Budget) -> Result<Value> {
        if kind == tag::INSTANCE {
            let class = api::class(reader.text()?).ok_or_else(damaged)?;
            budget.spend(class.fields.len(), 0)?;
            let fields = class
                .fields
                .iter()
                .map(|&name| Ok((name.into(), self.read(reader, budget)?)));
            return Ok(Value::Instance(class.name, fields.collect::<Result<_>>()?));
        }
        let count = reader.count()?;
        budget.spend(count, 0)?;
        match kind {
            tag::LIST => (0..count)
                .map(|_| self.read(reader, budget))
                .collect::<Result<_>>()
                .map(Value::List),
            tag::OBJECT => {
                let fields = (0..count)
                    .map(|_| Ok((text(reader, budget)?.into(), self.read(reader, budget)?)));
                fields.collect::<Result<Fields>>().map(Value::Object)
            }
            _ => Err(damaged()),
        }
    }
}

fn text(reader: &mut Reader, budget: &mut Budget) -> Result<String> {
    let text = reader.text()?;
    budget.spend(0, text.len()).map(|()| text.into())
}

/// Passes the limit at which a runtime has given up its copy, which gives that limit's error.
fn refuse(why: u8) -> Result<Value> {
    let mut budget = Budget::default();
    match why {
        0 => budget.enter(0).and_then(|()| budget.enter(0))?,
        1 => (0..usize::MAX).try_for_each(|address| budget.enter(address))?,
        2 => budget.spend(MAX_PARTS + 1, 0)?,
        _ => budget.spend(0, MAX_BYTES + 1)?,
    }
    Err(damaged())
}
