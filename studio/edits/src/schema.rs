//! Describes an operation's options as a JSON Schema, and validates options against it.
//!
//! Each option's name, description, range and default are declared once, on its field. Flags, MCP
//! tools and forms can all be built from the schema.
//!
//! ```
//! use serde_json::json;
//! use whipcord_studio_edits::Shift;
//! use whipcord_studio_edits::schema::{schema_of, validate};
//!
//! let schema = schema_of::<Shift>();
//! assert_eq!(schema["properties"]["by"]["maximum"], 60);
//! assert!(validate(&schema, &json!({ "by": 0.5 }).into(), str::to_owned).is_ok());
//! assert!(validate(&schema, &json!({ "by": 61 }).into(), str::to_owned).is_err());
//! ```

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value as Json};
use whipcord_entities::ranges::{FINITE, Range};
use whipcord_scripting_values::read::Reader;
use whipcord_scripting_values::{Result, Value};

use crate::error::Error;

/// The keyword in an option's schema that gives a placeholder for its value, such as `SECONDS`.
pub const PLACEHOLDER: &str = "x-placeholder";

/// The fields of a JSON object.
pub type Fields = Map<String, Json>;

/// Returns the schema of `T`. It has no references and no Rust-specific formats, so that any client
/// can read it.
pub fn schema_of<T: JsonSchema>() -> Fields {
    let plain = RecursiveTransform(|schema: &mut Schema| _ = schema.remove("format"));
    let settings =
        SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings
        .with_transform(plain)
        .into_generator()
        .into_root_schema_for::<T>();
    let mut fields = std::mem::take(schema.ensure_object());
    fields.shift_remove("title");
    fields
        .entry("properties")
        .or_insert_with(|| Fields::new().into());
    fields.insert("additionalProperties".into(), false.into());
    fields
}

/// Checks the names, types and ranges of `arguments`, with the same messages that scripts get.
/// `spell` turns an option's name into the form that the user typed.
pub fn validate(schema: &Fields, arguments: &Value, spell: fn(&str) -> String) -> Result<()> {
    let Some(properties) = schema["properties"].as_object() else {
        return Ok(());
    };
    let reader = Reader::new("the arguments", arguments, 0).as_options();
    let given = reader.object(properties.keys().map(String::as_str))?;
    let required = schema.get("required").and_then(Json::as_array);
    for (name, rule) in properties {
        let value = given.field(name).value();
        if !matches!(value, Value::Undefined | Value::Null)
            || required.is_some_and(|all| all.iter().any(|own| own == name))
        {
            check_value(rule, &Reader::new(&spell(name), value, 0))?;
        }
    }
    Ok(())
}

/// Checks options that were built in Rust against their own schema.
pub(crate) fn check_options<T>(options: &T) -> Result<(), Error>
where
    T: JsonSchema + Serialize + DeserializeOwned + PartialEq,
{
    let json = serde_json::to_value(options).unwrap_or_default();
    // JSON turns NaN and the infinities into null, which would pass for an option that is left out.
    if T::deserialize(&json).ok().as_ref() != Some(options) {
        return Err(Error::Usage("every number must be finite".into()));
    }
    Ok(validate(&schema_of::<T>(), &json.into(), str::to_owned)?)
}

fn check_value(rule: &Json, reader: &Reader) -> Result<()> {
    let kinds = || {
        rule["type"]
            .as_array()
            .into_iter()
            .flatten()
            .chain([&rule["type"]])
            .filter_map(Json::as_str)
    };
    let choices = rule["oneOf"]
        .as_array()
        .into_iter()
        .flatten()
        .map(|choice| &choice["const"]);
    let words = choices
        .chain(rule["enum"].as_array().into_iter().flatten())
        .filter_map(|word| Some((word.as_str()?, ())));
    let words: Vec<(&str, ())> = words.collect();
    let (min, max) = (
        rule["minimum"].as_f64().unwrap_or(FINITE.min),
        rule["maximum"].as_f64().unwrap_or(FINITE.max),
    );
    let count = |name: &str| rule[name].as_u64().map(|count| count as usize);
    match kinds().filter(|kind| *kind != "null").collect::<Vec<_>>()[..] {
        _ if !words.is_empty() => reader.word(&words),
        ["number"] => reader.number(Range::new(min, max)).map(drop),
        ["integer"] => reader.number(Range::whole(min, max)).map(drop),
        ["boolean"] => reader.boolean().map(drop),
        ["string"] => reader.string().map(drop),
        ["array"]
            if count("minItems") == Some(3)
                && reader.value().items().is_none_or(|items| items.len() != 3) =>
        {
            Err(reader.wrong_type("three numbers"))
        }
        ["array"] => {
            let allowed = count("minItems").unwrap_or(0)..=count("maxItems").unwrap_or(256);
            reader
                .list(allowed, "items", |item| check_value(&rule["items"], item))
                .map(drop)
        }
        _ if matches!(reader.value(), Value::Undefined | Value::Null) => {
            Err(reader.wrong_type("JSON, or a file's path"))
        }
        _ => Ok(()),
    }
}
