//! JSON values that remember where they were written, so that any complaint can name its line.

mod parse;

use std::collections::HashMap;
use std::path::Path;

pub(crate) use parse::{Dialect, parse};

use crate::edition::Edition;
use crate::problem::{Position, Problem, TextError};
use crate::text::read_text_up_to;
use crate::wording::quoted;

/// The limit on `server.json` and `package.json`.
pub(crate) const MAX_CONFIG_MIB: u64 = 1;

#[derive(Debug)]
pub(crate) struct Node {
    pub at: Position,
    pub value: Value,
}

#[derive(Debug)]
pub(crate) enum Value {
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
    List(Vec<Node>),
    Object(Vec<Member>),
}

/// A key of an object, with its value. `at` is the key's position.
#[derive(Debug)]
pub(crate) struct Member {
    pub key: String,
    pub at: Position,
    pub node: Node,
}

/// A string, and where it was written.
#[derive(Clone, Debug)]
pub(crate) struct LocatedText {
    pub text: String,
    pub at: Position,
}

pub(crate) fn read(path: &Path, dialect: Dialect, limit_mib: u64) -> Result<Node, Problem> {
    parse(&read_text_up_to(path, limit_mib)?, dialect).map_err(|error| error.in_file(path))
}

// In these methods `subject` is how a message refers to the value: usually its key, in quotes.
impl Node {
    /// The last value under `key`, as npm would take it.
    pub fn get(&self, key: &str) -> Option<&Node> {
        let Value::Object(members) = &self.value else {
            return None;
        };
        members
            .iter()
            .rfind(|member| member.key == key)
            .map(|member| &member.node)
    }

    pub fn as_text(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    /// An object's members. A repeated key is refused, because one of its values would be ignored
    /// in silence.
    pub fn members(&self, subject: &str) -> Result<&[Member], TextError> {
        let Value::Object(members) = &self.value else {
            return Err(self.must_be(subject, "an object, { … }"));
        };
        let mut first_lines = HashMap::new();
        for Member { key, at, .. } in members.iter().filter(|member| !member.is_annotation()) {
            if let Some(line) = first_lines.insert(key, at.line) {
                return Err(at.error(format!(
                    "{} is already given on line {line}; keep only one",
                    quoted(key)
                )));
            }
        }
        Ok(members)
    }

    pub fn text(&self, subject: &str) -> Result<LocatedText, TextError> {
        let text = self
            .as_text()
            .ok_or_else(|| self.must_be(subject, "text in double quotes"))?;
        Ok(LocatedText {
            text: text.to_owned(),
            at: self.at,
        })
    }

    pub fn texts(&self, subject: &str) -> Result<Vec<LocatedText>, TextError> {
        let Value::List(items) = &self.value else {
            return Err(self.must_be(subject, r#"a list like ["a", "b"]"#));
        };
        let subject = format!("each item of {subject}");
        items.iter().map(|item| item.text(&subject)).collect()
    }

    pub fn boolean(&self, subject: &str) -> Result<bool, TextError> {
        match self.value {
            Value::Bool(value) => Ok(value),
            _ => Err(self.must_be(subject, "true or false, without quotes")),
        }
    }

    /// Reads the value of an `edition` key, in a manifest or in the settings.
    pub fn edition(&self) -> Result<Edition, TextError> {
        let known = |number: f64| {
            Edition::ALL
                .iter()
                .copied()
                .find(|edition| f64::from(edition.number()) == number)
        };
        let numbers: Vec<_> = Edition::ALL.iter().map(Edition::to_string).collect();
        let mut error = self.must_be("\"edition\"", &numbers.join(" or "));
        match &self.value {
            Value::Number(number) => {
                if let Some(edition) = known(*number) {
                    return Ok(edition);
                }
                if number.fract() == 0.0 && *number > f64::from(Edition::LATEST.number()) {
                    error.message += "; this Whipcord is too old for that edition, so upgrade it";
                }
            }
            Value::Text(text) if text.trim().parse().ok().and_then(known).is_some() => {
                error.message += "; write it as a plain number, without quotes";
            }
            _ => {}
        }
        Err(error)
    }

    /// A list's items. A lone value counts as a list of one, since PowerShell unwraps those, and
    /// null as none.
    pub fn one_or_many(&self) -> &[Node] {
        match &self.value {
            Value::List(items) => items,
            Value::Null => &[],
            _ => std::slice::from_ref(self),
        }
    }

    pub fn must_be(&self, subject: &str, expected: &str) -> TextError {
        let found = match &self.value {
            Value::Null => "null".to_owned(),
            Value::Bool(value) => value.to_string(),
            Value::Number(number) if number.abs() >= 1e15 => format!("{number:e}"),
            Value::Number(number) => number.to_string(),
            Value::Text(text) => format!("the text {}", quoted(text)),
            Value::List(_) => "a list".to_owned(),
            Value::Object(_) => "an object".to_owned(),
        };
        self.at
            .error(format!("{subject} must be {expected}, not {found}"))
    }
}

impl Member {
    /// Whether the key is there for editors (`$schema`) or is npm's stand-in for a comment (`//`).
    pub fn is_annotation(&self) -> bool {
        self.key == "$schema" || self.key.starts_with("//")
    }
}
