//! Comparisons of JSON that are looser than equality.

use serde_json::Value;

/// Whether `actual` has all that `expected` has. Objects may have more fields, and lists may not.
pub fn includes(actual: &Value, expected: &Value) -> bool {
    match (actual, expected) {
        (Value::Object(_), Value::Object(fields)) => fields
            .iter()
            .all(|(name, value)| includes(&actual[name], value)),
        (Value::Array(actual), Value::Array(items)) => {
            actual.len() == items.len()
                && actual
                    .iter()
                    .zip(items)
                    .all(|(actual, item)| includes(actual, item))
        }
        _ => actual == expected,
    }
}

/// JSON with each number, text and flag left out, and each list cut to its first item.
pub fn shape(json: &Value) -> Value {
    match json {
        Value::Object(fields) => fields
            .iter()
            .map(|(name, value)| (name, shape(value)))
            .collect(),
        Value::Array(items) => items.iter().take(1).map(shape).collect(),
        _ => Value::Null,
    }
}
