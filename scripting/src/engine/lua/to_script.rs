//! Converts [`Value`]s to Lua's values.

use mlua::Table;
use whipcord_scripting_values::{Fields, LongInteger, ScriptError, Value};

use super::errors::Failure;
use super::{Held, LuaEngine};
use crate::engine::cannot_pass;
use crate::handle::{Handle, ObjectKey};
use crate::host::{Buffer, Function, Promise, Reference};

/// Whole numbers up to this are exact as doubles, and become integers.
const MAX_EXACT: f64 = 9_007_199_254_740_992.0;

impl LuaEngine {
    pub(super) fn to_script(&self, value: &Value) -> Result<mlua::Value, Failure> {
        use mlua::Value as Lua;
        let lua = &self.lua;
        Ok(match value {
            Value::Undefined | Value::Null => Lua::Nil,
            Value::Bool(value) => Lua::Boolean(*value),
            Value::Number(number) if number.fract() == 0.0 && number.abs() <= MAX_EXACT => {
                Lua::Integer(*number as i64)
            }
            Value::Number(number) => Lua::Number(*number),
            Value::String(text) => Lua::String(lua.create_string(text)?),
            Value::Bytes(bytes) => Lua::String(lua.create_string(bytes)?),
            Value::List(items) => {
                let table = lua.create_table_with_capacity(items.len(), 0)?;
                for (item, index) in items.iter().zip(1..) {
                    table.raw_seti(index, self.never_nil(item)?)?;
                }
                table.set_metatable(Some(self.prelude().list_meta.clone()))?;
                Lua::Table(table)
            }
            Value::EmptyList => self.to_script(&Value::List(Vec::new()))?,
            Value::Object(fields) => {
                Lua::Table(self.fill(lua.create_table_with_capacity(0, fields.len())?, fields)?)
            }
            Value::Instance(class, fields)
                if let [(x, a), (y, b), (z, c)] = &fields[..]
                    && [x, y, z] == ["x", "y", "z"] =>
            {
                let [a, b, c] = [self.to_script(a)?, self.to_script(b)?, self.to_script(c)?];
                self.prelude()
                    .vector
                    .call((self.metatable(class)?, a, b, c))?
            }
            Value::Instance(class, fields) => Lua::Table(self.of_class(
                class,
                self.fill(lua.create_table_with_capacity(0, fields.len())?, fields)?,
            )?),
            Value::Table(entries) => {
                let table = lua.create_table()?;
                for (key, value) in entries {
                    table.raw_set(self.never_nil(key)?, self.to_script(value)?)?;
                }
                Lua::Table(table)
            }
            Value::Error(error) => self.error_text(error)?,
            _ if let Some(integer) = value.host::<LongInteger>() => Lua::Integer(integer.0),
            Value::Host(_) | Value::Other(_) => self.host_value(value)?,
        })
    }

    /// Converts a list's item or a table's key, where nil would leave a hole or be refused.
    fn never_nil(&self, value: &Value) -> Result<mlua::Value, Failure> {
        Ok(Some(self.to_script(value)?)
            .filter(|value| !value.is_nil())
            .unwrap_or(mlua::Value::NULL))
    }

    pub(super) fn fill(&self, table: Table, fields: &Fields) -> Result<Table, Failure> {
        for (name, value) in fields {
            table.raw_set(name.as_ref(), self.to_script(value)?)?;
        }
        Ok(table)
    }

    fn metatable(&self, class: &str) -> Result<Table, Failure> {
        let meta = self.metatables.borrow().get(class).cloned();
        Ok(meta.ok_or_else(|| ScriptError::type_error(format!("Lua has no {class}")))?)
    }

    fn of_class(&self, class: &str, table: Table) -> Result<Table, Failure> {
        table.set_metatable(Some(self.metatable(class)?))?;
        Ok(table)
    }

    fn host_value(&self, value: &Value) -> Result<mlua::Value, Failure> {
        if let Some(handle) = value.host::<Handle>() {
            if let Some(object) = self.live.borrow().get(&handle.key()) {
                return Ok(mlua::Value::Table(object.clone()));
            }
            let object = self.same_object(handle.key(), || {
                let held = self.lua.create_any_userdata(Held(value.clone()))?;
                Ok(mlua::Value::Table(
                    self.of_class(
                        handle.class,
                        self.lua
                            .create_table_from([(&self.prelude().held_key, held)])?,
                    )?,
                ))
            })?;
            self.live.borrow_mut().extend(
                object
                    .as_table()
                    .filter(|_| handle.is_live())
                    .map(|table| (handle.key(), table.clone())),
            );
            return Ok(object);
        }
        if let Some(promise) = Promise::of(value) {
            let (own, resolve, reject) = self
                .prelude()
                .deferred
                .call(self.current_trace().join("\n"))?;
            self.bridge
                .follow(&promise, self.function(resolve), self.function(reject))?;
            return Ok(own);
        }
        match (
            value.host::<Function>(),
            value.host::<Reference>(),
            value.host::<Buffer>(),
        ) {
            (Some(Function::Script(reference)), ..) if self.bridge.owns(reference) => {
                Ok(self.slots.get(reference.slot))
            }
            (Some(Function::Native(..)), ..) => self.native(value.clone()),
            (Some(function), ..) => self.same_object(function.key(), || self.native(value.clone())),
            (_, Some(reference), _) if self.bridge.owns(reference) => {
                Ok(self.slots.get(reference.slot))
            }
            (.., Some(Buffer(bytes))) => Ok(mlua::Value::String(self.lua.create_string(bytes)?)),
            _ => Err(cannot_pass(value).into()),
        }
    }

    /// A Lua function that calls one from outside this resource.
    pub(super) fn native(&self, function: Value) -> Result<mlua::Value, Failure> {
        let held = self.lua.create_any_userdata(Held(function))?;
        let bound: mlua::Value = self.prelude().bind.call(&held)?;
        self.prelude().origins.raw_set(&bound, held)?;
        Ok(bound)
    }

    /// The object that was made for this key before, if a script could still hold it.
    fn same_object(
        &self,
        key: ObjectKey,
        make: impl FnOnce() -> Result<mlua::Value, Failure>,
    ) -> Result<mlua::Value, Failure> {
        let (objects, key) = (
            &self.prelude().objects,
            self.lua
                .create_string([key.0 as u64, key.1].map(u64::to_le_bytes).as_flattened())?,
        );
        match objects.raw_get(&key)? {
            mlua::Value::Nil => {
                let object = make()?;
                objects.raw_set(key, &object)?;
                Ok(object)
            }
            object => Ok(object),
        }
    }
}
