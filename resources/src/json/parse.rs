//! Parses JSON into positioned values, and words syntax errors for someone who edits it by hand.

use jsonc_parser::common::Ranged;
use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::{CollectOptions, ParseOptions, ParseStringErrorKind, ast, parse_to_ast};

use super::{Member, Node, Value};
use crate::problem::{Position, TextError};
use crate::wording::quoted;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dialect {
    /// Plain JSON, for `package.json`: what loads here must also load in npm.
    Strict,
    /// With comments and trailing commas, for files that only Whipcord reads.
    Commented,
}

pub(crate) fn parse(text: &str, dialect: Dialect) -> Result<Node, TextError> {
    let options = ParseOptions {
        allow_comments: dialect == Dialect::Commented,
        allow_trailing_commas: dialect == Dialect::Commented,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    let parsed = parse_to_ast(text, &CollectOptions::default(), &options)
        .map_err(|error| explain(&error, text))?;
    match parsed.value {
        Some(value) => Ok(Cursor {
            text,
            offset: 0,
            position: Position::START,
        }
        .convert(value)),
        // A failed save can leave an empty file, and using the defaults would hide that loss.
        None => Err(Position::START
            .error("the file is empty; it should hold a JSON object, even if only {}")),
    }
}

/// Turns byte offsets into lines and columns. It only moves forward, so all the values together
/// cost one pass over the text.
struct Cursor<'a> {
    text: &'a str,
    offset: usize,
    position: Position,
}

impl Cursor<'_> {
    fn advance_to(&mut self, offset: usize) -> Position {
        self.position = self
            .position
            .after(self.text.get(self.offset..offset).unwrap_or_default());
        self.offset = offset;
        self.position
    }

    fn convert(&mut self, value: ast::Value<'_>) -> Node {
        let at = self.advance_to(value.start());
        let value = match value {
            ast::Value::NullKeyword(_) => Value::Null,
            ast::Value::BooleanLit(literal) => Value::Bool(literal.value),
            ast::Value::NumberLit(literal) => {
                Value::Number(literal.value.parse().unwrap_or(f64::NAN))
            }
            ast::Value::StringLit(literal) => Value::Text(literal.value.into_owned()),
            ast::Value::Array(list) => Value::List(
                list.elements
                    .into_iter()
                    .map(|item| self.convert(item))
                    .collect(),
            ),
            ast::Value::Object(object) => Value::Object(
                object
                    .properties
                    .into_iter()
                    .map(|property| self.convert_member(property))
                    .collect(),
            ),
        };
        Node { at, value }
    }

    fn convert_member(&mut self, property: ast::ObjectProp<'_>) -> Member {
        let at = self.advance_to(property.start());
        Member {
            key: property.name.into_string(),
            at,
            node: self.convert(property.value),
        }
    }
}

fn explain(error: &ParseError, text: &str) -> TextError {
    let (before, rest) = text.split_at(text.floor_char_boundary(error.range().start));
    let advice = match error.kind() {
        _ if rest.starts_with(['“', '”', '„', '‘', '’']) => {
            "replace the curly quotes with straight ones (\")".into()
        }
        _ if rest.starts_with('#') => {
            "# doesn't start a comment in JSON; remove it and the rest of the line".into()
        }
        _ if rest.starts_with("```") => {
            "remove the ``` lines that were pasted with the JSON".into()
        }
        _ if rest.starts_with("NaN") || rest.starts_with("Infinity") => {
            "write an ordinary number here".into()
        }
        ParseErrorKind::CommentsNotAllowed => {
            "this file can't have comments; remove this one".into()
        }
        ParseErrorKind::TrailingCommasNotAllowed => "remove this comma after the last item".into(),
        ParseErrorKind::ExpectedComma => "a comma is missing here".into(),
        ParseErrorKind::ExpectedColonAfterObjectKey => "a colon must follow the key".into(),
        ParseErrorKind::SingleQuotedStringsNotAllowed => {
            "use double quotes (\") instead of single ones".into()
        }
        ParseErrorKind::ExpectedStringObjectProperty => "put this key in double quotes".into(),
        ParseErrorKind::UnexpectedWord => {
            "put text in double quotes, and true, false and null in lower case".into()
        }
        ParseErrorKind::UnterminatedObject => "this { is never closed".into(),
        ParseErrorKind::UnterminatedArray => "this [ is never closed".into(),
        ParseErrorKind::MultipleRootJsonValues => {
            "there is more after the end; check that the braces match".into()
        }
        ParseErrorKind::String(
            ParseStringErrorKind::InvalidEscape | ParseStringErrorKind::ExpectedFourHexDigits,
        ) => r"a backslash must be doubled (\\); in a path, / works too".into(),
        ParseErrorKind::UnexpectedToken => {
            format!(
                "{} doesn't belong here",
                quoted(&rest.chars().take(1).collect::<String>())
            )
        }
        other => other.to_string().to_lowercase(),
    };
    Position::START
        .after(before)
        .error(format!("invalid JSON: {advice}"))
}
