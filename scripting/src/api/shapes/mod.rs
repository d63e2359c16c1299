//! The plain data that calls take and give, described for declarations, schemas and the reference. The ranges are the
//! ones that the readers use, and a test holds the two together.

mod animation;
mod options;
mod seen;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use whipcord_protocol::number_text;
use whipcord_protocol::ranges::{Count, FINITE, Range};

/// What a field may be.
#[derive(Clone, Debug)]
pub(crate) enum Type {
    Number(Range),
    Boolean,
    /// Of at most this many bytes.
    Text(usize),
    /// A joint's or an animation's.
    Name,
    Words(Vec<&'static str>),
    List(Box<Type>, Count),
    /// Up to this many values, each under a name.
    ByName(Box<Type>, usize),
    /// A shape, a class, or anything else in TypeScript's notation.
    Other(&'static str),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Need {
    Required,
    Optional,
    Default(serde_json::Value),
}

#[derive(Debug)]
pub(crate) struct Field {
    pub(crate) name: &'static str,
    pub(crate) kind: Type,
    pub(crate) need: Need,
    pub(crate) doc: &'static str,
}

/// Named fields or, with `alias`, another name for a type.
#[derive(Debug)]
pub(crate) struct Shape {
    pub(crate) name: &'static str,
    pub(crate) doc: &'static str,
    pub(crate) fields: Vec<Field>,
    pub(crate) alias: Option<Type>,
}

static SHAPES: LazyLock<Vec<Shape>> = LazyLock::new(|| {
    [animation::shapes(), options::shapes(), seen::shapes()]
        .into_iter()
        .flatten()
        .collect()
});

pub(crate) fn all() -> &'static [Shape] {
    &SHAPES
}

pub(crate) fn named(name: &str) -> Option<&'static Shape> {
    SHAPES.iter().find(|shape| shape.name == name)
}

impl Shape {
    fn new(name: &'static str, doc: &'static str) -> Self {
        Self {
            name,
            doc,
            fields: Vec::new(),
            alias: None,
        }
    }

    fn alias(name: &'static str, kind: Type, doc: &'static str) -> Self {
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

    fn required(self, name: &'static str, kind: Type, doc: &'static str) -> Self {
        self.field(name, kind, Need::Required, doc)
    }

    fn optional(self, name: &'static str, kind: Type, doc: &'static str) -> Self {
        self.field(name, kind, Need::Optional, doc)
    }

    fn or(
        self,
        name: &'static str,
        kind: Type,
        default: impl Into<whipcord_protocol::Value>,
        doc: &'static str,
    ) -> Self {
        self.field(
            name,
            kind,
            Need::Default(default.into().to_json().unwrap_or_default()),
            doc,
        )
    }
}

impl Type {
    fn words<T>(words: &[(&'static str, T)]) -> Self {
        Self::Words(words.iter().map(|(word, _)| *word).collect())
    }

    fn list(item: Self, count: Count) -> Self {
        Self::List(Box::new(item), count)
    }

    fn triple(range: Range) -> Self {
        Self::list(Self::Number(range), 3..=3)
    }

    /// In TypeScript's notation. A list of three is no tuple, since a list in a variable would not pass for one.
    pub(crate) fn notation(&self) -> String {
        match self {
            Self::Number(_) => "number".into(),
            Self::Boolean => "boolean".into(),
            Self::Text(_) | Self::Name => "string".into(),
            Self::Words(words) => words
                .iter()
                .map(|word| format!("'{word}'"))
                .collect::<Vec<_>>()
                .join(" | "),
            Self::List(item, _) => item.notation() + "[]",
            Self::ByName(item, _) => format!("Record<string, {}>", item.notation()),
            Self::Other(notation) => (*notation).into(),
        }
    }

    /// What the notation doesn't say, if anything.
    pub(crate) fn limits(&self) -> Option<String> {
        let each = |item: &Self| {
            item.limits()
                .map_or_else(String::new, |limits| format!(", each {limits}"))
        };
        Some(match self {
            Self::Number(range) if *range == FINITE => return None,
            Self::Number(range) => {
                let whole = if range.whole { ", whole" } else { "" };
                format!(
                    "{} to {}{whole}",
                    number_text(range.min),
                    number_text(range.max)
                )
            }
            Self::Text(bytes) => format!("up to {bytes} bytes"),
            Self::Name => "1 to 48 letters, digits and underscores".into(),
            Self::List(item, count) if count.start() == count.end() => {
                format!("{} items{}", count.end(), each(item))
            }
            Self::List(item, count) => {
                format!("{} to {} items{}", count.start(), count.end(), each(item))
            }
            Self::ByName(item, most) => format!("up to {most} names{}", each(item)),
            Self::Boolean | Self::Words(_) | Self::Other(_) => return None,
        })
    }
}

impl Field {
    /// Its doc, limits and default, as sentences.
    pub(crate) fn description(&self) -> String {
        let limits = self
            .kind
            .limits()
            .map(|limits| format!("Allowed: {limits}."));
        let default = if let Need::Default(value) = &self.need {
            Some(format!("Default: {value}."))
        } else {
            None
        };
        let doc = Some(self.doc.to_owned()).filter(|doc| !doc.is_empty());
        [doc, limits, default]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" ")
    }
}
