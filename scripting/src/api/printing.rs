//! Values written readably, for the log and for messages.

use whipcord_entities::text::{escape_controls, number_text};
use whipcord_scripting_values::Value;
use whipcord_scripting_values::read::{KINDS, word_for};

use crate::handle::Handle;
use crate::host::{Function, Host};

/// A value as the log shows it. A string stands as it is; inside anything else it is quoted.
pub(crate) fn printed(host: &Host, value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Error(error) => error.trace.iter().fold(error.to_string(), |text, place| {
            format!("{text}\n    at {place}")
        }),
        other => nested(host, other),
    }
}

pub(super) fn nested(host: &Host, value: &Value) -> String {
    let between = |open: &str, parts: Vec<String>, close: &str| match parts.is_empty() {
        true => format!("{open}{close}"),
        false => format!("{open} {} {close}", parts.join(", ")),
    };
    let field = |name: &str, value| match !name.is_empty()
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || "_$…".contains(c))
    {
        true => format!("{name}: {}", nested(host, value)),
        false => format!("{}: {}", nested(host, &name.into()), nested(host, value)),
    };
    match value {
        Value::String(text) => format!(
            "'{}'",
            escape_controls(&text.replace('\\', "\\\\").replace('\'', "\\'"))
        ),
        Value::Number(number) => number_text(*number),
        Value::List(items) => between(
            "[",
            items.iter().map(|item| nested(host, item)).collect(),
            "]",
        ),
        Value::EmptyList => "[]".into(),
        Value::Object(fields) => between(
            "{",
            fields
                .iter()
                .map(|(name, value)| field(name, value))
                .collect(),
            "}",
        ),
        // An engine's own collection: its kind, and its contents.
        Value::Instance("", fields) => fields
            .iter()
            .map(|(kind, contents)| format!("{kind} {}", nested(host, contents)))
            .collect(),
        Value::Instance(class, fields) => {
            format!("{class} {}", nested(host, &Value::Object(fields.clone())))
        }
        Value::Table(entries) => {
            let entry = |(key, value): &(Value, Value)| match key {
                Value::String(name) => format!("{name}: {}", nested(host, value)),
                key => format!("[{}]: {}", nested(host, key), nested(host, value)),
            };
            between("{", entries.iter().map(entry).collect(), "}")
        }
        Value::Error(error) => format!("[{error}]"),
        Value::Host(_) if value.host::<Function>().is_some() => "[Function]".into(),
        _ => value
            .host::<Handle>()
            .map_or_else(|| value.describe(), |handle| handle_text(host, handle)),
    }
}

fn handle_text(host: &Host, handle: &Handle) -> String {
    let world = host.world.borrow();
    let (name, text) = match handle.class {
        "Player" => ("nickname", world.characters.last(handle.id).nickname()),
        "Npc" | "LocalNpc" => ("name", world.characters.last(handle.id).nickname()),
        "Prop" => ("model", world.props.last(handle.id).model()),
        "Rope" => (
            "kind",
            word_for(KINDS, world.ropes.table.last(handle.id).rope().kind),
        ),
        "Area" => {
            return format!(
                "Area {{ id: {} }}",
                nested(host, &world.areas.all.last(handle.id).key.as_str().into())
            );
        }
        class => return format!("[{class}]"),
    };
    nested(
        host,
        &Value::Instance(
            handle.class,
            vec![("id".into(), handle.id.into()), (name.into(), text.into())],
        ),
    )
}
