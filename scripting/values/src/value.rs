//! The language-neutral values that pass between scripts and the API.

use std::any::Any;
use std::borrow::Cow;
use std::fmt::Debug;
use std::rc::Rc;

use whipcord_entities::text::{number_text, quote};

use crate::ScriptError;

/// An object's fields, in order.
pub type Fields = Vec<(Cow<'static, str>, Value)>;

/// Something that only the script host understands: a function, a promise, a player.
pub trait HostValue: Any + Debug {
    /// Describes the value for an error message, for example `a function`.
    fn describe(&self) -> String;
}

/// A script's value.
#[derive(Clone, Debug, Default)]
pub enum Value {
    /// JavaScript's `undefined`, or an argument that was left out.
    #[default]
    Undefined,
    /// JavaScript's `null`; Lua's `nil` or `null`.
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// Any number.
    Number(f64),
    /// Text.
    String(String),
    /// A `Uint8Array`, or a Lua string that is not UTF-8.
    Bytes(Vec<u8>),
    /// An array, or a Lua sequence.
    List(Vec<Value>),
    /// Named fields.
    Object(Fields),
    /// Named fields with the name of one of the API's classes, such as `Vector3`.
    Instance(&'static str, Fields),
    /// A Lua table that is not a sequence and has keys other than strings. An empty table counts as
    /// both a list and an object.
    Table(Vec<(Value, Value)>),
    /// An empty Lua table that began as a list. It counts as both a list and an object, but is
    /// serialised as a list.
    EmptyList,
    /// An error object.
    Error(Box<ScriptError>),
    /// See [`HostValue`].
    Host(Rc<dyn HostValue>),
    /// Any other value, kept only as a description. No call accepts it.
    Other(String),
}

impl Value {
    /// An object of the fields that are not `Undefined`.
    pub fn object<K: Into<Cow<'static, str>>>(
        fields: impl IntoIterator<Item = (K, Value)>,
    ) -> Self {
        let given = fields
            .into_iter()
            .filter(|(_, value)| !matches!(value, Self::Undefined));
        Self::Object(given.map(|(name, value)| (name.into(), value)).collect())
    }

    /// Builds a list from items that convert to values.
    pub fn list<T: Into<Value>>(items: impl IntoIterator<Item = T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }

    /// Converts `None` to `Undefined`, so that [`object`](Self::object) leaves the field out.
    pub fn optional(value: Option<impl Into<Value>>) -> Self {
        value.map_or(Self::Undefined, Into::into)
    }

    /// The host's value, if it is a `T`.
    pub fn host<T: HostValue>(&self) -> Option<&T> {
        let Self::Host(value) = self else { return None };
        (value.as_ref() as &dyn Any).downcast_ref()
    }

    /// The fields of anything that has named fields.
    pub fn fields(&self) -> Option<&[(Cow<'static, str>, Value)]> {
        match self {
            Self::Object(fields) | Self::Instance(_, fields) => Some(fields),
            Self::EmptyList => Some(&[]),
            Self::Table(entries) if entries.is_empty() => Some(&[]),
            _ => None,
        }
    }

    /// The items of anything that is a list.
    pub fn items(&self) -> Option<&[Value]> {
        match self {
            Self::List(items) => Some(items),
            Self::EmptyList => Some(&[]),
            Self::Table(entries) if entries.is_empty() => Some(&[]),
            _ => None,
        }
    }

    /// Describes the value for the `got …` part of an error message, in the same words for every
    /// language.
    pub fn describe(&self) -> String {
        const EMPTY: &str = "an empty list or object";
        match self {
            Self::Undefined => "undefined".into(),
            Self::Null => "null".into(),
            Self::Bool(value) => value.to_string(),
            Self::Number(number) => number_text(*number),
            Self::String(text) => quote(text),
            Self::Bytes(_) => "binary data".into(),
            // Lua can't tell an empty list from an empty object.
            Self::EmptyList => EMPTY.into(),
            _ if self.items().is_some_and(<[_]>::is_empty)
                || self.fields().is_some_and(<[_]>::is_empty) =>
            {
                EMPTY.into()
            }
            Self::List(items) => format!("a list of {}", items.len()),
            Self::Object(_) => "an object".into(),
            Self::Instance(class, _) => format!("a {class}"),
            Self::Table(_) => "a table with gaps or mixed keys".into(),
            Self::Error(_) => "an error".into(),
            Self::Host(value) => value.describe(),
            Self::Other(description) => description.clone(),
        }
    }
}

macro_rules! value_from {
    ($($type:ty: $name:ident => $value:expr;)*) => {
        $(impl From<$type> for Value {
            fn from($name: $type) -> Self {
                $value
            }
        })*
    };
}

value_from! {
    (): _nothing => Self::Undefined;
    bool: value => Self::Bool(value);
    f64: number => Self::Number(number);
    u32: number => Self::Number(number.into());
    u64: number => Self::Number(number as f64);
    usize: number => Self::Number(number as f64);
    &str: text => Self::String(text.into());
    String: text => Self::String(text);
    [f64; 3]: numbers => Self::list(numbers);
    ScriptError: error => Self::Error(Box::new(error));
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}
