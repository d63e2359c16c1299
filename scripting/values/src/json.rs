//! Values as JSON, for payloads, player state and storage.

use serde_json::Value as Json;

use whipcord_entities::ranges::MAX_DEPTH;
use whipcord_entities::text::{json_depth, number_text};

use crate::{Result, ScriptError, Value};

/// The largest whole number that a double holds exactly.
const MAX_EXACT: f64 = 9_007_199_254_740_992.0;

impl Value {
    /// Reads JSON text that is nested no deeper than any other value may be.
    pub fn from_json_text(text: &str) -> Result<Self> {
        match serde_json::from_str(text).map_err(|error| error.to_string()) {
            Ok(json) if json_depth(&json) <= MAX_DEPTH => Ok(json.into()),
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
                let field =
                    |(key, value): &(Self, Self)| Ok((key.to_field_name()?, value.to_json()?));
                Json::Object(entries.iter().map(field).collect::<Result<_>>()?)
            }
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
            _ => Err(ScriptError::type_error(format!(
                "a key must be a string or a number, got {}",
                self.describe()
            ))),
        }
    }
}

impl From<Json> for Value {
    fn from(json: Json) -> Self {
        match json {
            Json::Null => Self::Null,
            Json::Bool(value) => value.into(),
            Json::Number(number) => number.as_f64().into(),
            Json::String(text) => text.into(),
            Json::Array(items) => Self::list(items),
            Json::Object(fields) => {
                Self::object(fields.into_iter().map(|(name, value)| (name, value.into())))
            }
        }
    }
}
