//! Values as JSON, for payloads, player state and storage.

use std::rc::Rc;

use serde_json::{Map, Number, Value as Json};

use whipcord_entities::ranges::MAX_DEPTH;
use whipcord_entities::text::{json_depth, number_text, quote};

use crate::{HostValue, Result, ScriptError, Value};

/// The largest whole number that a double holds exactly.
const MAX_EXACT: f64 = 9_007_199_254_740_992.0;

/// An integer that is too long for a double, on its way between JSON text and Lua.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct LongInteger(pub i64);

impl LongInteger {
    /// The integer as a plain number if it is short enough, and otherwise as a `LongInteger`.
    pub fn value(integer: i64) -> Value {
        match integer.unsigned_abs() <= MAX_EXACT as u64 {
            true => Value::Number(integer as f64),
            false => Value::Host(Rc::new(Self(integer))),
        }
    }
}

impl HostValue for LongInteger {
    fn describe(&self) -> String {
        self.0.to_string()
    }
}

impl Value {
    /// Reads JSON text that is nested no deeper than any other value may be.
    pub fn from_json_text(text: &str) -> Result<Self> {
        Self::parse(text).map(Self::from)
    }

    /// Like [`from_json_text`](Self::from_json_text), but keeps each [`LongInteger`].
    pub fn from_json_text_exactly(text: &str) -> Result<Self> {
        let exactly = |number: &Number| {
            number
                .as_i64()
                .map_or_else(|| number.as_f64().into(), LongInteger::value)
        };
        Self::parse(text).map(|json| convert(json, exactly))
    }

    fn parse(text: &str) -> Result<Json> {
        match serde_json::from_str(text).map_err(|error| error.to_string()) {
            Ok(json) if json_depth(&json) <= MAX_DEPTH => Ok(json),
            // The parser has its own, deeper limit. Only the message distinguishes that from a
            // syntax error.
            Err(message) if !message.starts_with("recursion limit") => {
                Err(ScriptError::new("SyntaxError", message))
            }
            _ => Err(ScriptError::type_error(format!(
                "a value may be nested at most {MAX_DEPTH} deep"
            ))),
        }
    }

    /// Converts the value to JSON. A part that JSON can't hold is an error, rather than being
    /// dropped.
    pub fn to_json(&self) -> Result<Json> {
        Ok(match self {
            Self::Undefined | Self::Null => Json::Null,
            Self::Bool(value) => (*value).into(),
            Self::Number(number) if number.fract() == 0.0 && number.abs() <= MAX_EXACT => {
                (*number as i64).into()
            }
            Self::Number(number) if number.is_finite() => (*number).into(),
            Self::Number(_) => {
                return Err(ScriptError::range_error(format!(
                    "JSON data can't hold {}",
                    self.describe()
                )));
            }
            Self::String(text) => text.as_str().into(),
            Self::EmptyList => Json::Array(Vec::new()),
            Self::List(items) => items.iter().map(Self::to_json).collect::<Result<_>>()?,
            Self::Object(fields) | Self::Instance(_, fields) => {
                let given = fields
                    .iter()
                    .filter(|(_, value)| !matches!(value, Self::Undefined));
                Json::Object(
                    given
                        .map(|(name, value)| Ok((name.to_string(), value.to_json()?)))
                        .collect::<Result<_>>()?,
                )
            }
            Self::Table(entries) => {
                let mut fields = Map::new();
                for (key, value) in entries {
                    let name = key.to_field_name()?;
                    if fields.contains_key(&name) {
                        let message =
                            format!("two keys would both become the name {}", quote(&name));
                        return Err(ScriptError::type_error(message));
                    }
                    fields.insert(name, value.to_json()?);
                }
                Json::Object(fields)
            }
            _ if let Some(integer) = self.host::<LongInteger>() => integer.0.into(),
            _ => {
                return Err(ScriptError::type_error(format!(
                    "JSON data can't hold {}",
                    self.describe()
                )));
            }
        })
    }

    /// Converts a Lua table's key to a field name. The key must be a string or a number.
    pub fn to_field_name(&self) -> Result<String> {
        match self {
            Self::String(name) => Ok(name.clone()),
            Self::Number(number) => Ok(number_text(*number)),
            _ if let Some(integer) = self.host::<LongInteger>() => Ok(integer.0.to_string()),
            _ => Err(ScriptError::type_error(format!(
                "a key must be a string or a number, got {}",
                self.describe()
            ))),
        }
    }
}

impl From<Json> for Value {
    fn from(json: Json) -> Self {
        convert(json, |number| number.as_f64().into())
    }
}

fn convert(json: Json, number_value: fn(&Number) -> Value) -> Value {
    let inner = |json| convert(json, number_value);
    match json {
        Json::Null => Value::Null,
        Json::Bool(value) => value.into(),
        Json::Number(number) => number_value(&number),
        Json::String(text) => text.into(),
        Json::Array(items) => Value::list(items.into_iter().map(inner)),
        Json::Object(fields) => {
            Value::object(fields.into_iter().map(|(name, value)| (name, inner(value))))
        }
    }
}
