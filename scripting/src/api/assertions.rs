//! A test's assertions, and the differences that they report.

use whipcord_protocol::ranges::Range;
use whipcord_protocol::read::Reader;
use whipcord_protocol::{Result, ScriptError, Value, quote};
use whipcord_resources::Language;

use super::console::nested;
use super::{Call, Group};
use crate::handle::Handle;
use crate::host::{Function, Returns};

const MOST_DIFFERENCES: usize = 12;
const MOST_CHARACTERS: usize = 160;

pub(super) fn calls(context: Group) -> Group {
    context
        .method(
            "ok(value: Printable, message?: string): void",
            "Fails on `false`, `null`, `undefined` and, in JavaScript, 0, `NaN` and `''`.",
            |call| {
                let is_js = call.run.language() == Some(Language::JavaScript);
                match call.arg(0).value() {
                    value @ (Value::Undefined | Value::Null | Value::Bool(false)) => {
                        fail(call, 1, &is_not_true(call, value))
                    }
                    value @ Value::Number(number)
                        if is_js && (*number == 0.0 || number.is_nan()) =>
                    {
                        fail(call, 1, &is_not_true(call, value))
                    }
                    value @ Value::String(text) if is_js && text.is_empty() => {
                        fail(call, 1, &is_not_true(call, value))
                    }
                    _ => Ok(Value::Undefined),
                }
            },
        )
        .method(
            "equal(actual: any, expected: any, message?: string): void",
            "Compares in depth. A field that is null counts as left out.",
            |call| compare(call, 0.0, false, 2),
        )
        .method(
            "matches(actual: any, expected: any, message?: string): void",
            "The same, but objects may have more fields than expected.",
            |call| compare(call, 0.0, true, 2),
        )
        .method(
            "near(actual: any, expected: any, tolerance: number, message?: string): void",
            "Like `equal`, but each number may be off by the tolerance.",
            |call| compare(call, call.arg(2).number(Range::new(0.0, 1e9))?, false, 3),
        )
        .method(
            "throws(action: () => any, text?: string): void",
            "Fails unless the function throws at once, with the text in its class or message.",
            throws,
        )
}

fn is_not_true(call: &Call, value: &Value) -> String {
    format!("expected a true value, got {}", shown(call, value))
}

fn fail(call: &Call, message_index: usize, reason: &str) -> Result<Value> {
    let message = call
        .optional(message_index, Reader::string)?
        .map_or_else(String::new, |text| format!("{text}: "));
    Err(ScriptError::new(
        "AssertionError",
        format!("{message}{reason}"),
    ))
}

fn throws(call: &Call) -> Result<Value> {
    let (action, text) = (
        Function::read(&call.arg(0))?,
        call.optional(1, Reader::string)?.unwrap_or_default(),
    );
    let reason = match call.host.call(&action, &[], Returns::PromiseOnly, "a test") {
        Err(error) if error.to_string().contains(text) => return Ok(Value::Undefined),
        Err(error) => format!("expected an error with {}, got {error}", quote(text)),
        Ok(_) => "expected an error, and none was thrown".into(),
    };
    Err(ScriptError::new("AssertionError", reason))
}

fn shown(call: &Call, value: &Value) -> String {
    let text = nested(call.host, value);
    text.char_indices()
        .nth(MOST_CHARACTERS)
        .map_or_else(|| text.clone(), |(end, _)| format!("{}…", &text[..end]))
}

fn compare(call: &Call, tolerance: f64, allows_more: bool, message_index: usize) -> Result<Value> {
    // Comparing with nothing is nearly always a misspelt name, which would otherwise pass.
    let (actual, expected) = (call.arg(0).value(), call.arg(1).value());
    if matches!(expected, Value::Undefined) {
        return Err(call
            .arg(1)
            .wrong_type("a value to compare with; for none, null"));
    }
    let mut comparison = Comparison {
        call,
        tolerance,
        allows_more,
        found: Vec::new(),
    };
    comparison.walk("", actual, expected);
    let found = comparison.found;
    match &found[..] {
        [] => Ok(Value::Undefined),
        [only] => fail(call, message_index, only),
        _ => {
            let lines: String = found
                .iter()
                .take(MOST_DIFFERENCES)
                .map(|line| format!("\n  {line}"))
                .collect();
            let more = if found.len() > MOST_DIFFERENCES {
                "\n  …"
            } else {
                ""
            };
            fail(
                call,
                message_index,
                &format!("{} differences{lines}{more}", found.len()),
            )
        }
    }
}

struct Comparison<'a> {
    call: &'a Call<'a>,
    tolerance: f64,
    allows_more: bool,
    found: Vec<String>,
}

impl Comparison<'_> {
    fn walk(&mut self, path: &str, actual: &Value, expected: &Value) {
        if let (Some(items), Some(wanted)) = (actual.items(), expected.items()) {
            if items.len() != wanted.len() {
                let (got, want) = (shown(self.call, actual), shown(self.call, expected));
                return self.note(
                    path,
                    format!(
                        "expected {} items, {want}, got {}, {got}",
                        wanted.len(),
                        items.len()
                    ),
                );
            }
            let first = usize::from(self.call.run.language() == Some(Language::Lua));
            for (index, (item, wanted)) in (first..).zip(items.iter().zip(wanted)) {
                self.walk(&format!("{path}[{index}]"), item, wanted);
            }
        } else if let (Some(fields), Some(wanted)) = (actual.fields(), expected.fields()) {
            let mut others: std::collections::BTreeMap<&str, &Value> = fields
                .iter()
                .map(|(name, value)| (name.as_ref(), value))
                .collect();
            let below = |name: &str| {
                if path.is_empty() {
                    name.to_owned()
                } else {
                    format!("{path}.{name}")
                }
            };
            for (name, wanted) in wanted {
                self.walk(
                    &below(name),
                    others.remove(name.as_ref()).unwrap_or(&Value::Undefined),
                    wanted,
                );
            }
            if !self.allows_more {
                others
                    .into_iter()
                    .for_each(|(name, value)| self.walk(&below(name), value, &Value::Undefined));
            }
        } else if !self.is_same(actual, expected) {
            let margin = if self.tolerance > 0.0 {
                format!(" ± {}", self.tolerance)
            } else {
                String::new()
            };
            self.note(
                path,
                format!(
                    "expected {}{margin}, got {}",
                    shown(self.call, expected),
                    shown(self.call, actual)
                ),
            );
        }
    }

    fn is_same(&self, actual: &Value, expected: &Value) -> bool {
        let key = |value: &Value| {
            value
                .host::<Handle>()
                .map(Handle::key)
                .or(value.host::<Function>().map(Function::key))
        };
        match (actual, expected) {
            (Value::Undefined | Value::Null, Value::Undefined | Value::Null) => true,
            (Value::Bool(a), Value::Bool(b)) => a == b,
            (Value::Number(a), Value::Number(b)) => {
                a == b || (a - b).abs() <= self.tolerance || a.is_nan() && b.is_nan()
            }
            (Value::String(a), Value::String(b)) => a == b,
            (Value::Bytes(a), Value::Bytes(b)) => a == b,
            (Value::Error(a), Value::Error(b)) => a.to_string() == b.to_string(),
            (Value::Table(a), Value::Table(b)) => {
                let has = |(key, value): &(Value, Value)| {
                    let mut inner = Comparison {
                        found: Vec::new(),
                        ..*self
                    };
                    let other = a.iter().find(|(other, _)| self.is_same(other, key));
                    other.is_some_and(|(_, other)| {
                        (inner.walk("", other, value), inner.found.is_empty()).1
                    })
                };
                (self.allows_more || a.len() == b.len()) && b.iter().all(has)
            }
            _ => key(actual).is_some() && key(actual) == key(expected),
        }
    }

    fn note(&mut self, path: &str, difference: String) {
        self.found.push(if path.is_empty() {
            difference
        } else {
            format!("{path}: {difference}")
        });
    }
}
