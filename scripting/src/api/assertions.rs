//! A test's assertions, and the differences that they report.

use whipcord_entities::ranges::Range;
use whipcord_entities::text::quote;
use whipcord_resources::Language;
use whipcord_scripting_values::read::Reader;
use whipcord_scripting_values::{Result, ScriptError, Value};

use super::params::Printable;
use super::printing::nested;
use super::table::{Call, Param, Type, api};
use crate::handle::Handle;
use crate::host::{Function, Returns};

const MAX_DIFFERENCES: usize = 12;
const MAX_CHARACTERS: usize = 160;

pub(super) struct Assertions;

#[api]
impl Assertions {
    /// Fails on `false`, `null`, `undefined` and, in JavaScript, 0, `NaN` and `''`.
    #[method]
    fn ok(call: &Call, value: Printable, message: Message) -> Result<()> {
        let is_js = call.run.language() == Some(Language::JavaScript);
        let is_false = match value.0 {
            Value::Undefined | Value::Null | Value::Bool(false) => true,
            Value::Number(number) => is_js && (*number == 0.0 || number.is_nan()),
            Value::String(text) => is_js && text.is_empty(),
            _ => false,
        };
        if is_false {
            let value = shown(call, value.0);
            return fail(message, &format!("expected a true value, got {value}"));
        }
        Ok(())
    }

    /// Compares two values in depth. A field that is null counts as left out.
    #[method]
    fn equal(call: &Call, actual: &Value, expected: Expected, message: Message) -> Result<()> {
        Comparison::new(call, 0.0, false).assert(actual, expected.0, message)
    }

    /// Like `equal`, but objects may have more fields than expected.
    #[method]
    fn matches(call: &Call, actual: &Value, expected: Expected, message: Message) -> Result<()> {
        Comparison::new(call, 0.0, true).assert(actual, expected.0, message)
    }

    /// Like `equal`, but each number may be off by the tolerance.
    #[method]
    fn near(
        call: &Call,
        actual: &Value,
        expected: Result<Expected>,
        tolerance: Tolerance,
        message: Message,
    ) -> Result<()> {
        Comparison::new(call, tolerance.0, false).assert(actual, expected?.0, message)
    }

    /// Fails unless the function throws at once, with the text in the error's class or message.
    #[method]
    fn throws(call: &Call, action: Action, text: Option<&str>) -> Result<()> {
        let text = text.unwrap_or_default();
        let reason = match call
            .host
            .call(&action.0, &[], Returns::PromiseOnly, "a test")
        {
            Err(error) if error.to_string().contains(text) => return Ok(()),
            Err(error) => format!("expected an error with {}, got {error}", quote(text)),
            Ok(_) => "expected an error, and none was thrown".into(),
        };
        fail(Ok(None), &reason)
    }
}

/// An assertion's own message. It is only checked if the assertion fails.
type Message<'a> = Result<Option<&'a str>>;

#[derive(Param)]
#[param(number = Range::new(0.0, 1e9))]
struct Tolerance(f64);

#[derive(Param)]
#[param(read = Function::read, ty = Type::function([], Type::Any))]
struct Action(Function);

#[derive(Param)]
#[param(read = expected, ty = Type::Any)]
struct Expected<'a>(&'a Value);

fn expected<'a>(reader: &Reader<'a>) -> Result<&'a Value> {
    match reader.value() {
        // Comparing with nothing is nearly always a misspelt name, which would otherwise pass.
        Value::Undefined => Err(reader.wrong_type("a value to compare with; for none, null")),
        value => Ok(value),
    }
}

fn fail(message: Message, reason: &str) -> Result<()> {
    let text = match message? {
        Some(message) => format!("{message}: {reason}"),
        None => reason.to_owned(),
    };
    Err(ScriptError::new("AssertionError", text))
}

fn shown(call: &Call, value: &Value) -> String {
    let text = nested(call.host, value);
    match text.char_indices().nth(MAX_CHARACTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

struct Comparison<'a> {
    call: &'a Call<'a>,
    tolerance: f64,
    allows_more: bool,
    found: Vec<String>,
}

impl<'a> Comparison<'a> {
    fn new(call: &'a Call<'a>, tolerance: f64, allows_more: bool) -> Self {
        Self {
            call,
            tolerance,
            allows_more,
            found: Vec::new(),
        }
    }

    /// Fails with the differences, if there are any.
    fn assert(mut self, actual: &Value, expected: &Value, message: Message) -> Result<()> {
        self.walk("", actual, expected);
        match &self.found[..] {
            [] => Ok(()),
            [only] => fail(message, only),
            found => {
                let mut reason = format!("{} differences", found.len());
                for line in found.iter().take(MAX_DIFFERENCES) {
                    reason += &format!("\n  {line}");
                }
                if found.len() > MAX_DIFFERENCES {
                    reason += "\n  …";
                }
                fail(message, &reason)
            }
        }
    }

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
            let first = self.call.first_index();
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
                for (name, value) in others {
                    self.walk(&below(name), value, &Value::Undefined);
                }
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
                        inner.walk("", other, value);
                        inner.found.is_empty()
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
