//! Converts Lua's values to [`Value`]s.

use std::rc::Rc;

use mlua::Table;
use whipcord_scripting_values::read::Reader;
use whipcord_scripting_values::{Budget, Fields, LongInteger, ScriptError, Value};

use super::errors::Failure;
use super::{Held, LuaEngine};
use crate::engine::{PRINTED_ITEMS, has_printed_enough};
use crate::host::{Copying, Function, Several};

/// The state of one value's conversion.
struct Copier<'a> {
    engine: &'a LuaEngine,
    printing: bool,
    keeps_long_integers: bool,
    /// How many items and fields have been copied so far.
    parts: usize,
    budget: &'a mut Budget,
}

impl LuaEngine {
    pub(super) fn copy(
        &self,
        value: &mlua::Value,
        copying: Copying,
        budget: &mut Budget,
    ) -> Result<Value, Failure> {
        match copying {
            Copying::Ignore => Ok(Value::Undefined),
            Copying::Unchanged => Ok(Value::Host(self.slots.keep(&self.bridge, value.clone(), 0))),
            Copying::Handler if let Some(function) = value.as_function() => {
                Ok(self.function(function.clone()).into())
            }
            Copying::Strict | Copying::LongIntegers
                if let Some((value, size)) = value
                    .as_table()
                    .filter(|table| !table.has_metatable())
                    .and_then(|table| super::plain::copy(&self.lua, table)) =>
            {
                budget.spend(size.parts, size.bytes)?;
                Ok(value)
            }
            _ => Copier {
                engine: self,
                printing: copying == Copying::Printable,
                keeps_long_integers: copying == Copying::LongIntegers,
                parts: 0,
                budget,
            }
            .value(value),
        }
    }

    pub(super) fn function(&self, function: mlua::Function) -> Function {
        let address = function.to_pointer() as usize;
        Function::Script(
            self.slots
                .keep(&self.bridge, mlua::Value::Function(function), address),
        )
    }

    pub(super) fn as_promise<'a>(&self, value: &'a mlua::Value) -> Option<&'a Table> {
        value.as_table().filter(|table| {
            table
                .metatable()
                .is_some_and(|meta| meta == self.prelude().promise_meta)
        })
    }

    /// Makes a host promise that settles when the script's promise does.
    pub(super) fn adopt_promise(
        &self,
        promise: &Table,
        copying: Copying,
    ) -> Result<Value, Failure> {
        let [adopted, resolve, reject] = self.bridge.adopt_promise(copying)?;
        self.prelude()
            .watch
            .call::<()>((promise, self.native(resolve)?, self.native(reject)?))?;
        Ok(adopted)
    }
}

impl Copier<'_> {
    fn value(&mut self, value: &mlua::Value) -> Result<Value, Failure> {
        use mlua::Value as Lua;
        Ok(match value {
            // Print these as Lua does: `nil`, and `20.0` rather than `20` for a float.
            Lua::Nil | Lua::Integer(_) if self.printing => Value::Other(value.to_string()?),
            Lua::Number(_) if self.printing => Value::Other(
                self.engine
                    .lua
                    .coerce_string(value.clone())?
                    .map(|text| text.to_string_lossy())
                    .unwrap_or_default(),
            ),
            Lua::Nil => Value::Null,
            Lua::LightUserData(pointer) if pointer.0.is_null() => Value::Null,
            Lua::Boolean(value) => (*value).into(),
            Lua::Integer(number) if self.keeps_long_integers => LongInteger::value(*number),
            Lua::Integer(number) => exactly(*number)?,
            Lua::Number(number) => (*number).into(),
            Lua::String(text) => {
                let bytes = text.as_bytes();
                self.budget.spend(0, bytes.len())?;
                match std::str::from_utf8(&bytes) {
                    Ok(text) => text.into(),
                    Err(_) if self.printing => text.to_string_lossy().into(),
                    Err(_) => Value::Bytes(bytes.to_vec()),
                }
            }
            // A function from another resource is unwrapped, so that its owner gets the same
            // function back.
            Lua::Function(function) => held(&self.engine.prelude().origins.raw_get(function)?)
                .unwrap_or_else(|| self.engine.function(function.clone()).into()),
            Lua::Table(table) => self.table(table)?,
            _ if let Some(held) = held(value) => held,
            _ if self.printing => Value::Other(value.to_string()?),
            _ => Value::Other(format!("a {}", value.type_name())),
        })
    }

    fn table(&mut self, table: &Table) -> Result<Value, Failure> {
        let (prelude, meta) = (self.engine.prelude(), table.metatable());
        let class = meta.as_ref().and_then(|meta| {
            self.engine
                .classes
                .borrow()
                .get(&(meta.to_pointer() as usize))
                .copied()
        });
        match (class, meta) {
            (Some(class), _) if class.fields.is_empty() => {
                if let Some(held) = held(&table.raw_get(&prelude.held_key)?) {
                    return Ok(held);
                }
            }
            (None, Some(meta)) if meta == prelude.list_meta && table.is_empty() => {
                self.budget.enter(table.to_pointer() as usize)?;
                self.budget.leave();
                return Ok(Value::EmptyList);
            }
            (None, Some(meta)) if meta == prelude.several_meta => return self.several(table),
            (None, Some(meta)) if meta == prelude.promise_meta => {
                return if self.printing {
                    Ok(Value::Other("[Promise]".into()))
                } else {
                    self.engine.adopt_promise(table, Copying::Strict)
                };
            }
            (None, Some(meta))
                if self.printing && meta.raw_get::<mlua::Value>("__tostring")?.is_function() =>
            {
                return Ok(Value::Other(mlua::Value::Table(table.clone()).to_string()?));
            }
            _ => {}
        }
        let address = table.to_pointer() as usize;
        if self.printing
            && (self.budget.is_open(address) || has_printed_enough(self.budget.depth(), self.parts))
        {
            return Ok(Value::Other(
                if self.budget.is_open(address) {
                    "[Circular]"
                } else {
                    "[table]"
                }
                .into(),
            ));
        }
        self.budget.enter(address)?;
        let value = match class.filter(|class| !class.fields.is_empty()) {
            Some(class) => {
                self.budget.spend(class.fields.len(), 0)?;
                let field =
                    |&name: &&'static str| Ok((name.into(), self.field(&table.raw_get(name)?)?));
                Value::Instance(
                    class.name,
                    class
                        .fields
                        .iter()
                        .map(field)
                        .collect::<Result<Fields, Failure>>()?,
                )
            }
            None => self.entries(table)?,
        };
        self.budget.leave();
        Ok(value)
    }

    /// Copies a function's results. Only the first must be copied, since a caller may not want the
    /// others.
    fn several(&mut self, packed: &Table) -> Result<Value, Failure> {
        let mut values = vec![self.value(&packed.raw_get(1)?)?];
        for index in 2..=packed.raw_get::<usize>("n")? {
            let depth = self.budget.depth();
            let copied = self.value(&packed.raw_get(index)?).and_then(|value| {
                Reader::new("result", &value, 1).passable()?;
                Ok(value)
            });
            (depth..self.budget.depth()).for_each(|_| self.budget.leave());
            values.push(match copied {
                Err(Failure::Script(error)) => {
                    let text = format!(
                        "a function's result {index} reaches its caller as nil: {}",
                        error.message
                    );
                    self.engine.bridge.warn_once(&text);
                    Value::Null
                }
                copied => copied?,
            });
        }
        Ok(Value::Host(Rc::new(Several(values))))
    }

    fn field(&mut self, value: &mlua::Value) -> Result<Value, Failure> {
        if value.is_nil() {
            Ok(Value::Undefined)
        } else {
            self.value(value)
        }
    }

    /// Copies a table as a list if its keys are 1 to n, as an object if they are all names, and
    /// otherwise as it is. Keys are sorted, so that the result is the same on every run.
    fn entries(&mut self, table: &Table) -> Result<Value, Failure> {
        let (mut entries, left_out) = if self.printing {
            self.first_entries(table)?
        } else {
            (self.all_entries(table)?, 0)
        };
        entries.sort_by(|(a, _), (b, _)| match (a, b) {
            (Value::Number(a), Value::Number(b)) => a.total_cmp(b),
            (Value::String(a), Value::String(b)) => a.cmp(b),
            _ => rank(a).cmp(&rank(b)),
        });
        let more = (left_out > 0).then(|| Value::Other(format!("… {left_out} more")));
        let is_list = entries
            .iter()
            .zip(1_u32..)
            .all(|((key, _), index)| matches!(key, Value::Number(n) if *n == f64::from(index)));
        if is_list && !entries.is_empty() {
            return Ok(Value::List(
                entries
                    .into_iter()
                    .map(|(_, item)| item)
                    .chain(more)
                    .collect(),
            ));
        }
        entries.extend(more.map(|more| ("…".into(), more)));
        if entries.is_empty()
            || entries
                .iter()
                .any(|(key, _)| !matches!(key, Value::String(_)))
        {
            return Ok(Value::Table(entries));
        }
        let named = |(key, value)| {
            if let Value::String(name) = key {
                Some((name.into(), value))
            } else {
                None
            }
        };
        Ok(Value::Object(
            entries.into_iter().filter_map(named).collect(),
        ))
    }

    fn all_entries(&mut self, table: &Table) -> Result<Vec<(Value, Value)>, Failure> {
        let (mut entries, mut failure) = (Vec::new(), None);
        let walked = table.for_each(|key: mlua::Value, value: mlua::Value| {
            self.entry(&key, &value)
                .map(|entry| entries.push(entry))
                .map_err(|error| {
                    failure = Some(error);
                    mlua::Error::StackError
                })
        });
        walked
            .map(|()| entries)
            .map_err(|error| failure.unwrap_or(error.into()))
    }

    /// Copies the entries that will be printed, and counts the rest. It collects them before it
    /// converts any, because a `__tostring` may change the table.
    fn first_entries(&mut self, table: &Table) -> Result<(Vec<(Value, Value)>, usize), Failure> {
        let (mut first, mut count) = (Vec::new(), 0);
        table.for_each(|key: mlua::Value, value: mlua::Value| {
            first.extend((count < PRINTED_ITEMS).then_some((key, value)));
            count += 1;
            Ok(())
        })?;
        let entries = first
            .iter()
            .map(|(key, value)| self.entry(key, value))
            .collect::<Result<_, _>>()?;
        Ok((entries, count - first.len()))
    }

    fn entry(&mut self, key: &mlua::Value, value: &mlua::Value) -> Result<(Value, Value), Failure> {
        self.budget.spend(1, 0)?;
        self.parts += 1;
        let index = key
            .as_integer()
            .filter(|_| !self.keeps_long_integers)
            .and_then(|index| exactly(index).ok());
        Ok((
            index.map_or_else(|| self.value(key), Ok)?,
            self.value(value)?,
        ))
    }
}

fn held(value: &mlua::Value) -> Option<Value> {
    Some(value.as_userdata()?.borrow::<Held>().ok()?.0.clone())
}

/// Refuses an integer that a double can't hold, so that a long id is never rounded to another id.
fn exactly(integer: i64) -> Result<Value, ScriptError> {
    match integer as f64 {
        number if number as i128 == i128::from(integer) => Ok(number.into()),
        _ => Err(ScriptError::range_error(format!(
            "{integer} has too many digits to be copied exactly: use a string"
        ))),
    }
}

fn rank(key: &Value) -> (u8, Option<i64>) {
    match key {
        Value::Number(_) => (0, None),
        Value::String(_) => (1, None),
        _ => (2, key.host::<LongInteger>().map(|integer| integer.0)),
    }
}
