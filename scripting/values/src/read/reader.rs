//! Validates a value while tracking the path to it, so that every error can name the field that is
//! wrong.

use std::borrow::Cow;
use std::fmt::Display;

use whipcord_entities::ranges::{Count, FINITE, Range};
use whipcord_entities::text::{is_control, quote};
use whipcord_motion::is_plain_name;

use crate::{LongInteger, Result, ScriptError, Value, nearest_word, suggestion};

#[derive(Clone, Copy, Debug)]
enum Step<'a> {
    Argument(&'a str),
    /// An argument whose fields are named without it: `physics.gravity`, not
    /// `options.physics.gravity`.
    Options(&'a str),
    Field(&'a Reader<'a>, &'a str),
    Index(&'a Reader<'a>, usize),
    /// An entry of a Lua table whose keys may be of any type.
    Key(&'a Reader<'a>, &'a Value),
}

/// Reads one of a call's arguments, or a value nested in it.
#[derive(Clone, Copy, Debug)]
pub struct Reader<'a> {
    value: &'a Value,
    step: Step<'a>,
    first_index: usize,
}

/// Reads the fields of an object.
#[derive(Clone, Copy, Debug)]
pub struct Object<'a> {
    reader: &'a Reader<'a>,
    fields: &'a [(Cow<'static, str>, Value)],
}

impl<'a> Reader<'a> {
    /// Creates a reader for an argument. `first_index` is the index of a list's first item in the
    /// script's language.
    pub fn new(name: &'a str, value: &'a Value, first_index: usize) -> Self {
        Self {
            value,
            step: Step::Argument(name),
            first_index,
        }
    }

    /// Leaves the argument's own name out of its fields' paths.
    #[must_use]
    pub fn as_options(self) -> Self {
        match self.step {
            Step::Argument(name) => Self {
                step: Step::Options(name),
                ..self
            },
            _ => self,
        }
    }

    /// The value itself.
    pub fn value(&self) -> &'a Value {
        self.value
    }

    /// Returns the path to the value, as the script would write it.
    pub fn path(&self) -> String {
        match self.step {
            Step::Argument(name) | Step::Options(name) => name.into(),
            Step::Field(parent, name) => {
                let parent = if matches!(parent.step, Step::Options(_)) {
                    String::new()
                } else {
                    parent.path()
                };
                match (is_plain_name(name), parent.is_empty()) {
                    (true, true) => name.into(),
                    (true, false) => format!("{parent}.{name}"),
                    (false, _) => format!("{parent}[{}]", quote(name)),
                }
            }
            Step::Index(parent, index) => {
                format!("{}[{}]", parent.path(), index + self.first_index)
            }
            Step::Key(parent, key) => format!("{}[{}]", parent.path(), key.describe()),
        }
    }

    /// Builds a `TypeError` that says what is allowed and what was given.
    pub fn wrong_type(&self, allowed: impl Display) -> ScriptError {
        ScriptError::type_error(match self.value {
            Value::Undefined => format!("{} is required: {allowed}", self.path()),
            value => format!(
                "{} must be {allowed}, got {}",
                self.path(),
                value.describe()
            ),
        })
    }

    /// Builds a `RangeError` that says what is allowed and what was given.
    pub fn out_of_range(&self, allowed: impl Display) -> ScriptError {
        ScriptError::range_error(format!(
            "{} must be {allowed}, got {}",
            self.path(),
            self.value.describe()
        ))
    }

    /// Returns `None` if an optional argument was left out. Null counts as left out, because Lua
    /// can skip an argument only with `nil`.
    pub fn given(self) -> Option<Self> {
        (!matches!(self.value, Value::Undefined | Value::Null)).then_some(self)
    }

    /// Returns `None` for an explicit null, which clears a setting. A missing argument is an error.
    pub fn or_clear(self) -> Result<Option<Self>> {
        match self.value {
            Value::Null => Ok(None),
            Value::Undefined => Err(self.wrong_type("a value, or null to clear it")),
            _ => Ok(Some(self)),
        }
    }

    /// Reads a number in `range`.
    pub fn number(&self, range: Range) -> Result<f64> {
        match *self.value {
            Value::Number(number) if range.contains(number) => Ok(number),
            Value::Number(_) => Err(self.out_of_range(range)),
            _ => Err(self.wrong_type(range)),
        }
    }

    /// Reads `true` or `false`.
    pub fn boolean(&self) -> Result<bool> {
        match *self.value {
            Value::Bool(value) => Ok(value),
            _ => Err(self.wrong_type("true or false")),
        }
    }

    /// Reads a string of any length.
    pub fn string(&self) -> Result<&'a str> {
        match self.value {
            Value::String(text) => Ok(text),
            _ => Err(self.wrong_type("a string")),
        }
    }

    /// Reads a string of at most `most_bytes` bytes.
    pub fn text(&self, most_bytes: usize) -> Result<&'a str> {
        let text = self.string()?;
        if text.len() > most_bytes {
            let message = format!(
                "{} must be at most {most_bytes} bytes, got {}",
                self.path(),
                text.len()
            );
            return Err(ScriptError::range_error(message));
        }
        Ok(text)
    }

    /// Reads a free-form name, which must not be empty or contain control characters.
    pub fn label(&self, most_bytes: usize) -> Result<&'a str> {
        let text = self.text(most_bytes)?;
        if text.is_empty() || text.contains(is_control) {
            return Err(self.wrong_type("a name that is not empty and has no control characters"));
        }
        Ok(text)
    }

    /// Reads the name of a joint or an animation.
    pub fn plain_name(&self) -> Result<&'a str> {
        match self.value {
            Value::String(name) if is_plain_name(name) => Ok(name),
            _ => Err(self.wrong_type("a name of 1 to 48 letters, digits and underscores")),
        }
    }

    /// Reads one of `words`, and returns the value paired with it.
    pub fn word<T: Copy>(&self, words: &[(&str, T)]) -> Result<T> {
        let given = if let Value::String(text) = self.value {
            text.as_str()
        } else {
            ""
        };
        words
            .iter()
            .find(|(word, _)| *word == given)
            .map(|&(_, value)| value)
            .ok_or_else(|| {
                let quoted: Vec<String> = words.iter().map(|(word, _)| quote(word)).collect();
                let mut error = self.wrong_type(either(&quoted));
                error.message += &suggestion(given, words.iter().map(|(word, _)| *word));
                error
            })
    }

    /// Reads a list whose length is in `count`, calling `read` for each item.
    pub fn list<T>(
        &self,
        count: Count,
        noun: &str,
        mut read: impl FnMut(&Reader) -> Result<T>,
    ) -> Result<Vec<T>> {
        let (least, most) = (count.start(), count.end());
        let items = self
            .value
            .items()
            .ok_or_else(|| self.wrong_shape(format!("a list of {least} to {most} {noun}")))?;
        if !count.contains(&items.len()) {
            let message = format!(
                "{} must have {least} to {most} {noun}, got {}",
                self.path(),
                items.len()
            );
            return Err(ScriptError::range_error(message));
        }
        items
            .iter()
            .enumerate()
            .map(|(index, value)| read(&self.child(value, Step::Index(self, index))))
            .collect()
    }

    /// Reads a list of exactly three numbers.
    pub fn triple(&self, range: Range) -> Result<[f64; 3]> {
        let Some(items @ [_, _, _]) = self.value.items() else {
            return Err(self.wrong_type("a list of three numbers"));
        };
        let number = |index: usize| {
            self.child(&items[index], Step::Index(self, index))
                .number(range)
        };
        Ok([number(0)?, number(1)?, number(2)?])
    }

    /// Reads an object, and rejects any field that is not in `known`.
    pub fn object<'k>(
        &'a self,
        known: impl IntoIterator<Item = &'k str, IntoIter: Clone>,
    ) -> Result<Object<'a>> {
        let (object, known) = (self.any_object()?, known.into_iter());
        let Some((name, field)) = object
            .entries()
            .find(|(name, _)| !known.clone().any(|known| is_same(known, name)))
        else {
            return Ok(object);
        };
        let hint = match nearest_word(name, known.clone()) {
            Some(word) => format!("did you mean {word}?"),
            None => format!(
                "use {}",
                either(&known.map(String::from).collect::<Vec<_>>())
            ),
        };
        Err(ScriptError::type_error(format!(
            "{} is not a setting ({hint})",
            field.path()
        )))
    }

    /// Reads an object with any fields.
    pub fn any_object(&'a self) -> Result<Object<'a>> {
        Ok(Object {
            reader: self,
            fields: self
                .value
                .fields()
                .ok_or_else(|| self.wrong_shape("an object"))?,
        })
    }

    /// Reads JSON data, and returns it as text.
    pub fn json(&self) -> Result<String> {
        self.check_parts(&|part| match part.value {
            Value::Number(_) => part.number(FINITE).map(drop),
            value if value.host::<LongInteger>().is_some() => Ok(()),
            Value::Bytes(_) | Value::Error(_) | Value::Host(_) | Value::Other(_) => {
                Err(part.wrong_type("JSON data"))
            }
            _ => Ok(()),
        })?;
        Ok(self.value.to_json()?.to_string())
    }

    /// Checks that the value can be passed to another resource, and returns it.
    pub fn passable(&self) -> Result<&'a Value> {
        self.check_parts(&|part| match part.value {
            Value::Other(_) => {
                Err(part.wrong_type("plain data, a function or one of the API's objects"))
            }
            _ => Ok(()),
        })?;
        Ok(self.value)
    }

    fn check_parts(&self, check: &impl Fn(&Reader) -> Result<()>) -> Result<()> {
        let part = |value, step| self.child(value, step).check_parts(check);
        match self.value {
            Value::List(items) => items
                .iter()
                .enumerate()
                .try_for_each(|(at, item)| part(item, Step::Index(self, at))),
            Value::Object(fields) | Value::Instance(_, fields) => fields
                .iter()
                .try_for_each(|(name, value)| part(value, Step::Field(self, name))),
            Value::Table(entries) => entries.iter().try_for_each(|(key, value)| {
                [key, value]
                    .into_iter()
                    .try_for_each(|value| part(value, Step::Key(self, key)))
            }),
            _ => check(self),
        }
    }

    /// Builds the error for a value that should be a list or an object. In JavaScript an empty list
    /// and an empty object differ, so the message says which was given.
    fn wrong_shape(&self, allowed: impl Display) -> ScriptError {
        let got = match self.value {
            Value::List(items) if items.is_empty() => "an empty list",
            Value::Object(fields) if fields.is_empty() => "an empty object",
            _ => return self.wrong_type(allowed),
        };
        ScriptError::type_error(format!("{} must be {allowed}, got {got}", self.path()))
    }

    fn child<'c>(&self, value: &'c Value, step: Step<'c>) -> Reader<'c> {
        Reader {
            value,
            step,
            first_index: self.first_index,
        }
    }
}

impl<'a> Object<'a> {
    /// The fields that were given, in order.
    pub fn entries(&self) -> impl Iterator<Item = (&'a str, Reader<'a>)> + use<'a> {
        let parent = self.reader;
        let given = self
            .fields
            .iter()
            .filter(|(_, value)| !matches!(value, Value::Undefined));
        given.map(move |(name, value)| {
            (
                name.as_ref(),
                parent.child(value, Step::Field(parent, name)),
            )
        })
    }

    /// Returns a field's reader. A missing field is `Undefined`, so reading it fails with "is
    /// required".
    pub fn field(&self, name: &'a str) -> Reader<'a> {
        let value = self
            .fields
            .iter()
            .find(|(own, _)| is_same(own, name))
            .map_or(&Value::Undefined, |(_, value)| value);
        self.reader.child(value, Step::Field(self.reader, name))
    }

    /// Reads a field if it was given.
    pub fn optional<T>(
        &self,
        name: &'a str,
        read: impl FnOnce(&Reader<'a>) -> Result<T>,
    ) -> Result<Option<T>> {
        let field = self.field(name);
        (!matches!(field.value, Value::Undefined))
            .then(|| read(&field))
            .transpose()
    }

    /// Reads a number field, if it was given.
    pub fn number(&self, name: &'a str, range: Range) -> Result<Option<f64>> {
        self.optional(name, |field| field.number(range))
    }

    /// Reads a boolean field, if it was given.
    pub fn boolean(&self, name: &'a str) -> Result<Option<bool>> {
        self.optional(name, Reader::boolean)
    }

    /// Reads a field that is one of `words`, if it was given.
    pub fn word<T: Copy>(&self, name: &'a str, words: &[(&str, T)]) -> Result<Option<T>> {
        self.optional(name, |field| field.word(words))
    }
}

/// The word that stands for a value.
pub fn word_for<T: PartialEq>(words: &[(&'static str, T)], value: T) -> &'static str {
    words
        .iter()
        .find(|(_, other)| *other == value)
        .map_or("", |(word, _)| word)
}

/// Compares two names. Names are short and usually differ early, so this is faster than calling
/// `memcmp`.
#[inline]
pub(super) fn is_same(a: &str, b: &str) -> bool {
    a.len() == b.len() && a.bytes().zip(b.bytes()).all(|(a, b)| a == b)
}

fn either(words: &[String]) -> String {
    match words {
        [others @ .., last] if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        _ => words.concat(),
    }
}
