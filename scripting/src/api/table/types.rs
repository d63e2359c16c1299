//! The types of scripts' values, in no language's notation.

use whipcord_entities::ranges::{Count, Range};
use whipcord_scripting_values::Value;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Type {
    Any,
    Void,
    Null,
    False,
    Boolean,
    Number,
    /// A number in a range.
    Bounded(Range),
    String,
    /// A string of at most this many bytes.
    Text(usize),
    /// The name of a joint or an animation.
    Name,
    /// One of these strings.
    Words(Vec<&'static str>),
    /// A `Uint8Array`, or in Lua a string.
    Bytes,
    /// An `ArrayBuffer`, or in Lua a string.
    Buffer,
    /// An `AbortSignal`, or in Lua a function that is given the function that aborts.
    Signal,
    Array(Box<Type>),
    /// An array with a limited number of items.
    List(Box<Type>, Count),
    Tuple(Vec<Type>),
    AnyObject,
    /// An object with these fields.
    Object(Vec<Field>),
    /// An object with any names, and values of one type.
    Record(Box<Type>),
    /// A record with up to this many joints' names.
    ByName(Box<Type>, usize),
    AnyFunction,
    /// A function with these parameters and this result.
    Function(Vec<Field>, Box<Type>),
    Promise(Box<Type>),
    Union(Vec<Type>),
    /// One of the API's classes or shapes.
    Named(&'static str),
    /// The shape of this name, with every field filled in.
    Complete(&'static str),
    /// The class that the method is called on.
    This,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Need {
    Required,
    Optional,
    Default(serde_json::Value),
}

/// A field of an object, or a parameter of a script's function.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Field {
    pub(crate) name: &'static str,
    pub(crate) kind: Type,
    pub(crate) need: Need,
    pub(crate) doc: &'static str,
}

/// A type with a name: an object with these fields or, with `alias`, another type.
#[derive(Debug)]
pub(crate) struct Shape {
    pub(crate) name: &'static str,
    pub(crate) doc: &'static str,
    pub(crate) fields: Vec<Field>,
    pub(crate) alias: Option<Type>,
}

impl Type {
    pub(in crate::api) fn words<T>(words: &[(&'static str, T)]) -> Self {
        Self::Words(words.iter().map(|(word, _)| *word).collect())
    }

    pub(in crate::api) fn array(self) -> Self {
        Self::Array(Box::new(self))
    }

    pub(in crate::api) fn list(item: Self, count: Count) -> Self {
        Self::List(Box::new(item), count)
    }

    pub(in crate::api) fn triple(range: Range) -> Self {
        Self::list(Self::Bounded(range), 3..=3)
    }

    /// An object whose fields are all required.
    pub(in crate::api) fn object<const N: usize>(fields: [(&'static str, Self); N]) -> Self {
        Self::Object(Field::all_required(fields))
    }

    /// A function whose parameters are all required.
    pub(in crate::api) fn function<const N: usize>(
        parameters: [(&'static str, Self); N],
        result: Self,
    ) -> Self {
        Self::Function(Field::all_required(parameters), Box::new(result))
    }

    /// The union of the two types.
    pub(in crate::api) fn or(self, other: Self) -> Self {
        match self {
            Self::Any => Self::Any,
            _ => Self::Union([self.choices(), other.choices()].concat()),
        }
    }

    /// The members of a union, or else just this type.
    pub(super) fn choices(&self) -> &[Self] {
        match self {
            Self::Union(choices) => choices,
            only => std::slice::from_ref(only),
        }
    }

    /// The names of all the classes and shapes that it mentions.
    pub(crate) fn names(&self) -> Vec<&'static str> {
        let in_fields = |fields: &[Field]| -> Vec<_> {
            fields.iter().flat_map(|field| field.kind.names()).collect()
        };
        match self {
            Self::Named(name) | Self::Complete(name) => vec![name],
            Self::Array(inner)
            | Self::List(inner, _)
            | Self::Record(inner)
            | Self::ByName(inner, _)
            | Self::Promise(inner) => inner.names(),
            Self::Tuple(types) | Self::Union(types) => types.iter().flat_map(Self::names).collect(),
            Self::Object(fields) => in_fields(fields),
            Self::Function(parameters, result) => [in_fields(parameters), result.names()].concat(),
            _ => Vec::new(),
        }
    }
}

impl Field {
    pub(in crate::api) fn required(name: &'static str, kind: Type) -> Self {
        Self {
            name,
            kind,
            need: Need::Required,
            doc: "",
        }
    }

    pub(in crate::api) fn optional(name: &'static str, kind: Type) -> Self {
        Self {
            need: Need::Optional,
            ..Self::required(name, kind)
        }
    }

    fn all_required<const N: usize>(fields: [(&'static str, Type); N]) -> Vec<Self> {
        fields.map(|(name, kind)| Self::required(name, kind)).into()
    }
}

impl Shape {
    pub(in crate::api) fn new(name: &'static str, doc: &'static str) -> Self {
        Self {
            name,
            doc,
            fields: Vec::new(),
            alias: None,
        }
    }

    pub(in crate::api) fn alias(name: &'static str, kind: Type, doc: &'static str) -> Self {
        Self {
            alias: Some(kind),
            ..Self::new(name, doc)
        }
    }

    fn field(mut self, name: &'static str, kind: Type, need: Need, doc: &'static str) -> Self {
        self.fields.push(Field {
            name,
            kind,
            need,
            doc,
        });
        self
    }

    pub(in crate::api) fn required(
        self,
        name: &'static str,
        kind: Type,
        doc: &'static str,
    ) -> Self {
        self.field(name, kind, Need::Required, doc)
    }

    pub(in crate::api) fn optional(
        self,
        name: &'static str,
        kind: Type,
        doc: &'static str,
    ) -> Self {
        self.field(name, kind, Need::Optional, doc)
    }

    /// Adds a field that has a default.
    pub(in crate::api) fn or(
        self,
        name: &'static str,
        kind: Type,
        default: impl Into<Value>,
        doc: &'static str,
    ) -> Self {
        let default = default.into().to_json().unwrap_or_default();
        self.field(name, kind, Need::Default(default), doc)
    }

    /// The names of all the classes and shapes that it mentions.
    pub(crate) fn names(&self) -> Vec<&'static str> {
        let types = self.fields.iter().map(|field| &field.kind);
        types.chain(&self.alias).flat_map(Type::names).collect()
    }
}
