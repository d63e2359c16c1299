//! JSON Schemas of the files that people edit.

use serde_json::{Map, Value as Json, json};
use whipcord_entities::ranges::FINITE;
use whipcord_scripting_values::Value;

use crate::api::{Need, Shape, Type, shapes};

const NAME_PATTERN: &str = "^[A-Za-z0-9_]{1,48}$";

pub(super) fn all() -> impl Iterator<Item = (&'static str, Json)> {
    let parsed =
        |text: String| serde_json::from_str(&text).expect("the schemas are made of valid parts");
    let mut animation = json!({ "$schema": "http://json-schema.org/draft-07/schema#", "title": "A Whipcord animation" });
    merge(&mut animation, of_type(&Type::Named("Animation")));
    [
        ("animation", animation),
        ("manifest", parsed(whipcord_resources::manifest_schema())),
        ("server", parsed(whipcord_resources::settings_schema())),
    ]
    .into_iter()
}

fn merge(into: &mut Json, more: Json) {
    if let (Json::Object(into), Json::Object(more)) = (into, more) {
        into.extend(more);
    }
}

fn of_shape(shape: &Shape) -> Json {
    if let Some(alias) = &shape.alias {
        return of_type(alias);
    }
    let mut properties = Map::new();
    for field in &shape.fields {
        let mut schema = of_type(&field.kind);
        if !field.doc.is_empty() {
            schema["description"] = field.doc.into();
        }
        if let Need::Default(value) = &field.need {
            schema["default"] = value.clone();
        }
        properties.insert(field.name.into(), schema);
    }
    let required: Vec<_> = shape
        .fields
        .iter()
        .filter(|field| field.need == Need::Required)
        .map(|field| field.name)
        .collect();
    json!({ "description": shape.doc, "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

fn of_type(kind: &Type) -> Json {
    let number = |number: f64| Value::Number(number).to_json().unwrap_or_default();
    match kind {
        Type::Bounded(range) if *range == FINITE => json!({ "type": "number" }),
        Type::Bounded(range) => {
            json!({ "type": if range.whole { "integer" } else { "number" }, "minimum": number(range.min), "maximum": number(range.max) })
        }
        Type::Boolean => json!({ "type": "boolean" }),
        Type::Text(bytes) => json!({ "type": "string", "maxLength": bytes }),
        Type::Name => json!({ "type": "string", "pattern": NAME_PATTERN }),
        Type::Words(words) => json!({ "enum": words }),
        Type::List(item, count) => {
            json!({ "type": "array", "items": of_type(item), "minItems": count.start(), "maxItems": count.end() })
        }
        Type::ByName(item, most) => json!({
            "type": "object",
            "propertyNames": { "pattern": NAME_PATTERN },
            "additionalProperties": of_type(item),
            "maxProperties": most,
        }),
        Type::Named(name) => shapes::named(name).map_or_else(|| json!({}), of_shape),
        _ => json!({}),
    }
}
