//! The JSON Schema of `server.json`, for editors.

use serde_json::{Map, Value, json};

use super::AllSettings;
use super::table::{Kind, MAX_NAME_CHARS, SETTINGS, Setting, WEB_SETTINGS};
use crate::edition::Edition;

/// The JSON Schema (draft 7) of `server.json`, with each setting's meaning, range and default.
///
/// ```
/// let schema: serde_json::Value = serde_json::from_str(&whipcord_resources::settings_schema())?;
/// assert_eq!(schema["properties"]["port"]["default"], 7777);
/// # Ok::<(), serde_json::Error>(())
/// ```
pub fn settings_schema() -> String {
    let annotations = json!({ "^(//|\\$schema$)": {} });
    let schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Whipcord server settings",
        "type": "object",
        "properties": properties(SETTINGS),
        "patternProperties": annotations,
        "additionalProperties": false,
        // These two tell VS Code that the file may have them.
        "allowComments": true,
        "allowTrailingCommas": true,
    });
    format!("{schema:#}\n")
}

fn properties(settings: &[Setting]) -> Map<String, Value> {
    let property = |setting: &Setting| {
        let mut schema = kind_schema(&setting.kind);
        schema["description"] = setting.about.into();
        (setting.name.to_owned(), schema)
    };
    settings.iter().map(property).collect()
}

fn bounded(
    kind: impl Into<Value>,
    least: impl Into<Value>,
    most: impl Into<Value>,
    default: impl Into<Value>,
) -> Value {
    json!({ "type": kind.into(), "minimum": least.into(), "maximum": most.into(), "default": default.into() })
}

fn map_of(value: Value) -> Value {
    json!({ "type": ["object", "null"], "patternProperties": { "^//": {} }, "additionalProperties": value, "default": {} })
}

fn kind_schema(kind: &Kind) -> Value {
    let (defaults, text) = (&mut AllSettings::default(), json!(["string", "null"]));
    match kind {
        Kind::Whole(range, _, field) => {
            bounded("integer", *range.start(), *range.end(), *field(defaults))
        }
        Kind::Number(range, _, field) => {
            bounded("number", *range.start(), *range.end(), *field(defaults))
        }
        Kind::OptionalNumber(range, _, field) => bounded(
            ["number", "null"],
            *range.start(),
            *range.end(),
            *field(defaults),
        ),
        Kind::Seconds(range, field) => bounded(
            "number",
            *range.start(),
            *range.end(),
            field(defaults).as_secs_f64(),
        ),
        Kind::Port(field) => bounded("integer", 0, u16::MAX, *field(defaults)),
        Kind::Flag(field) => json!({ "type": "boolean", "default": field(defaults) }),
        Kind::Text(field) | Kind::Secret(field) | Kind::Domain(field) | Kind::HttpsUrl(field) => {
            json!({ "type": text, "default": field(defaults) })
        }
        Kind::ServerName(field) => {
            json!({ "type": text, "maxLength": MAX_NAME_CHARS, "default": field(defaults) })
        }
        Kind::DatabaseUrl(_) => {
            json!({ "type": text, "pattern": "^(sqlite$|postgres(ql)?://|$)", "default": "sqlite" })
        }
        Kind::Names(field) => {
            json!({ "type": ["array", "null"], "items": { "type": "string" }, "default": field(defaults) })
        }
        Kind::IpAddress(field) => json!({ "type": "string", "default": field(defaults) }),
        Kind::SocketAddress(field) => json!({
            "anyOf": [{ "type": text }, { "type": "integer", "minimum": 0, "maximum": u16::MAX }, { "const": false }],
            "default": field(defaults),
        }),
        Kind::Edition(field) => json!({ "enum": Edition::ALL, "default": field(defaults) }),
        Kind::OptionalPort(field) => bounded(["integer", "null"], 0, u16::MAX, *field(defaults)),
        Kind::AddressRanges(_) | Kind::Sites(_) | Kind::Trust => {
            json!({ "type": ["array", "string", "null"], "items": { "type": "string" }, "default": [] })
        }
        Kind::Roles => {
            map_of(json!({ "type": ["array", "string", "null"], "items": { "type": "string" } }))
        }
        Kind::Config => map_of(json!({ "type": ["object", "null"] })),
        Kind::Web => json!({
            "type": ["boolean", "object", "null"],
            "properties": properties(WEB_SETTINGS),
            "patternProperties": { "^//": {} },
            "additionalProperties": false,
            "default": false,
        }),
        Kind::Gait(_) => {
            let clip = |when: &str| json!({ "type": text, "description": format!("The name of the clip for {when}.") });
            json!({
                "type": ["object", "null"],
                "properties": { "idle": clip("standing"), "walk": clip("walking"), "run": clip("running") },
                "patternProperties": { "^//": {} },
                "additionalProperties": false,
                "default": {},
            })
        }
    }
}
