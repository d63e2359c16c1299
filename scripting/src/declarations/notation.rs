//! The table writes types as TypeScript does. This reads that notation, and writes it for each language.

use std::sync::LazyLock;

use crate::Side;
use crate::api::{self, Entry, Group, Kind, shapes};

/// Whether scripts give a value or get it. They may give a plain object for a vector.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Flow {
    Given,
    Got,
}

static CLASSES: LazyLock<Vec<&'static Group>> = LazyLock::new(|| {
    api::groups(Side::Server)
        .iter()
        .chain(api::test_groups())
        .filter(|group| group.constructor().is_some())
        .collect()
});

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_in_word(c))
        .filter(|word| !word.is_empty())
}

/// The entries that scripts can use. A class that only the host makes has a constructor with no doc.
pub(super) fn usable(group: &Group) -> impl Iterator<Item = &Entry> {
    group
        .entries
        .iter()
        .filter(|entry| entry.kind != Kind::Setter && !entry.doc.is_empty())
}

/// Whether it is `Events.on` or `Events.once`, whose handlers get what the event gives.
pub(super) fn listens(group: &Group, entry: &Entry) -> bool {
    group.name == "Events" && matches!(entry.name, "on" | "once")
}

/// A field that scripts give, unless it is of something that they only get.
pub(super) fn flow_of(shape: &shapes::Shape) -> Flow {
    if shape.name == "Hit" {
        Flow::Got
    } else {
        Flow::Given
    }
}

/// The full name of one of the API's own types.
fn own(word: &str, flow: Flow) -> Option<String> {
    match CLASSES.iter().find(|class| class.name == word) {
        Some(class) if flow == Flow::Given && !class.fields.is_empty() => {
            Some(format!("Whipcord.{word}Like"))
        }
        class => {
            (class.is_some() || shapes::named(word).is_some()).then(|| format!("Whipcord.{word}"))
        }
    }
}

/// Splits at a separator that is inside no bracket.
pub(super) fn split<'a>(text: &'a str, separator: &str) -> Vec<&'a str> {
    let (mut depth, mut start, mut parts) = (0, 0, Vec::new());
    for (index, c) in text.char_indices() {
        if depth == 0 && index >= start && text[index..].starts_with(separator) {
            parts.push(&text[start..index]);
            start = index + separator.len();
        }
        match c {
            '(' | '{' | '[' | '<' => depth += 1,
            '>' if text[..index].ends_with('=') => {}
            ')' | '}' | ']' | '>' => depth -= 1,
            _ => {}
        }
    }
    parts.push(&text[start..]);
    parts
}

pub(super) fn typescript(text: &str, flow: Flow) -> String {
    let translate = |piece: &str| {
        let word = piece.trim_end_matches(|c| !is_in_word(c));
        let translated = match word {
            "Printable" | "Unchanged" => "any".into(),
            "Function" if flow == Flow::Given => "(...values: any[]) => any".into(),
            "Function" => "() => boolean".into(),
            "object" => "Record<string, any>".into(),
            _ => own(word, flow).unwrap_or_else(|| word.into()),
        };
        translated + &piece[word.len()..]
    };
    text.split_inclusive(|c| !is_in_word(c))
        .map(translate)
        .collect()
}

/// A list of `name: Type`.
pub(super) fn lua_fields(list: &str, flow: Flow) -> String {
    let fields = split(list, ", ")
        .into_iter()
        .filter_map(|field| field.split_once(": "));
    fields
        .map(|(name, kind)| format!("{name}: {}", lua(kind, flow)))
        .collect::<Vec<_>>()
        .join(", ")
}

pub(super) fn lua(text: &str, flow: Flow) -> String {
    let inside = |open: &str, close: &str| text.strip_prefix(open)?.strip_suffix(close);
    if let [parameters, _] = split(text, " => ")[..] {
        return format!(
            "fun({}): any",
            lua_fields(&parameters[1..parameters.len() - 1], Flow::Got)
        );
    }
    if let choices @ [_, _, ..] = &split(text, " | ")[..] {
        let mut choices: Vec<_> = choices.iter().map(|choice| lua(choice, flow)).collect();
        choices.dedup();
        return choices.join("|");
    }
    match text {
        "null" | "void" => "nil".into(),
        "object" => "table".into(),
        "Function" => "function".into(),
        "Printable" | "Unchanged" => "any".into(),
        "Uint8Array" | "ArrayBuffer" => "string".into(),
        _ if let Some(item) = text.strip_suffix("[]") => lua(item, flow) + "[]",
        _ if let Some(fields) = inside("{ ", " }") => format!("{{ {} }}", lua_fields(fields, flow)),
        _ if let Some(word) = inside("'", "'") => format!("\"{word}\""),
        _ if let Some(value) = inside("Promise<", ">") => {
            format!("Whipcord.Promise<{}>", lua(value, flow))
        }
        _ if let Some(value) = inside("Record<string, ", ">") => {
            format!("table<string, {}>", lua(value, flow))
        }
        _ if let Some(value) = inside("Required<", ">") => lua(value, flow),
        _ => own(text, flow).unwrap_or_else(|| text.into()),
    }
}
