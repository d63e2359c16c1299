//! Writes the table's types for TypeScript, for Lua and for the reference page.

use whipcord_scripting_boundary::Side;

use crate::api::{self, Entry, Field, Group, Kind, Need, Parameter, Shape, Type};

/// Whether scripts pass a value in or get it back. They may pass a plain object for a vector.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Flow {
    In,
    Out,
}

/// The entries that scripts can use. This leaves out the constructor of a class that only the host
/// makes, which has no doc.
pub(super) fn usable(group: &Group) -> impl Iterator<Item = &Entry> {
    group
        .entries
        .iter()
        .filter(|entry| entry.kind != Kind::Setter && !entry.doc.is_empty())
}

/// Whether it is `Events.on` or `Events.once`, whose handlers' types depend on the event.
pub(super) fn listens(group: &Group, entry: &Entry) -> bool {
    group.name == "Events" && matches!(entry.name, "on" | "once")
}

/// Scripts pass most shapes in. `Hit` is the only one with a vector that they just get back.
pub(super) fn flow_of(shape: &Shape) -> Flow {
    if shape.name == "Hit" {
        Flow::Out
    } else {
        Flow::In
    }
}

/// The `?` after an optional name.
pub(super) fn mark(is_optional: bool) -> &'static str {
    if is_optional { "?" } else { "" }
}

/// The name that declarations give one of the API's classes or shapes.
fn qualified(name: &str, flow: Flow) -> String {
    let is_plain_numbers = |group: &Group| group.name == name && !group.fields.is_empty();
    if flow == Flow::In && api::groups(Side::Server).iter().any(is_plain_numbers) {
        format!("Whipcord.{name}Like")
    } else {
        format!("Whipcord.{name}")
    }
}

fn join<T>(items: &[T], separator: &str, write: impl Fn(&T) -> String) -> String {
    items.iter().map(write).collect::<Vec<_>>().join(separator)
}

/// Writes `a: T, b?: U`.
pub(super) fn fields(fields: &[Field], write: impl Fn(&Type) -> String) -> String {
    join(fields, ", ", |field| {
        let mark = mark(field.need != Need::Required);
        format!("{}{mark}: {}", field.name, write(&field.kind))
    })
}

/// Writes `a: T, b?: U, ...c: V[]`.
pub(super) fn parameters(entry: &Entry, write: impl Fn(&Parameter) -> String) -> String {
    join(&entry.parameters, ", ", |parameter| {
        let (name, kind) = (parameter.name, write(parameter));
        if parameter.is_rest {
            format!("...{name}: {kind}[]")
        } else {
            format!("{name}{}: {kind}", mark(parameter.is_optional))
        }
    })
}

/// The type as the reference page shows it, which is TypeScript with short names.
pub(super) fn short(kind: &Type) -> String {
    typescript_with(kind, short)
}

pub(super) fn typescript(kind: &Type, flow: Flow) -> String {
    match kind {
        Type::Named(name) => qualified(name, flow),
        Type::AnyObject => "Record<string, any>".into(),
        Type::AnyFunction if flow == Flow::In => "(...values: any[]) => any".into(),
        // The only functions that the API gives are those that remove a listener.
        Type::AnyFunction => "() => boolean".into(),
        _ => typescript_with(kind, |inner| typescript(inner, flow)),
    }
}

/// Writes the outermost part of a type, and lets `inner` write the types inside it.
fn typescript_with(kind: &Type, inner: impl Fn(&Type) -> String) -> String {
    match kind {
        Type::Any => "any".into(),
        Type::Void => "void".into(),
        Type::Null => "null".into(),
        Type::False => "false".into(),
        Type::Boolean => "boolean".into(),
        Type::Number | Type::Bounded(_) => "number".into(),
        Type::String | Type::Text(_) | Type::Name => "string".into(),
        Type::Words(words) => join(words, " | ", |word| format!("'{word}'")),
        Type::Bytes => "Uint8Array".into(),
        Type::Buffer => "ArrayBuffer".into(),
        Type::Signal => "AbortSignal".into(),
        // A list of three is not written as a tuple, which would refuse an array in a variable.
        Type::Array(item) | Type::List(item, _) => array_of(item, inner(item)),
        Type::Tuple(items) => format!("[{}]", join(items, ", ", inner)),
        Type::AnyObject => "object".into(),
        Type::Object(members) => format!("{{ {} }}", fields(members, inner)),
        Type::Record(item) | Type::ByName(item, _) => format!("Record<string, {}>", inner(item)),
        Type::AnyFunction => "Function".into(),
        Type::Function(parameters, result) => {
            format!("({}) => {}", fields(parameters, &inner), inner(result))
        }
        Type::Promise(value) => format!("Promise<{}>", inner(value)),
        Type::Union(choices) => join(choices, " | ", |choice| match choice {
            Type::Function(..) => format!("({})", inner(choice)),
            _ => inner(choice),
        }),
        Type::Named(name) => (*name).into(),
        Type::Complete(name) => format!("Required<{}>", inner(&Type::Named(name))),
        Type::This => "this".into(),
    }
}

/// `written` is the item's type, in either language.
fn array_of(item: &Type, written: String) -> String {
    match item {
        Type::Union(_) | Type::Words(_) | Type::Function(..) => format!("({written})[]"),
        _ => written + "[]",
    }
}

pub(super) fn lua(kind: &Type, flow: Flow) -> String {
    let inner = |kind: &Type| lua(kind, flow);
    match kind {
        Type::Any | Type::False | Type::Boolean | Type::Number | Type::Bounded(_) => short(kind),
        Type::Void | Type::Null => "nil".into(),
        Type::String | Type::Text(_) | Type::Name | Type::Bytes | Type::Buffer => "string".into(),
        Type::Words(words) => join(words, "|", |word| format!("\"{word}\"")),
        Type::Array(item) | Type::List(item, _) => array_of(item, inner(item)),
        Type::Tuple(items) => format!("[{}]", join(items, ", ", inner)),
        Type::AnyObject => "table".into(),
        Type::Object(members) => format!("{{ {} }}", fields(members, inner)),
        Type::Record(item) | Type::ByName(item, _) => format!("table<string, {}>", inner(item)),
        Type::AnyFunction => "function".into(),
        Type::Signal => "(fun(abort: function))".into(),
        Type::Function(parameters, _) => {
            format!(
                "fun({}): any",
                fields(parameters, |kind| lua(kind, Flow::Out))
                    .replace("...values: any[]", "...: any")
            )
        }
        Type::Promise(value) => format!("Whipcord.Promise<{}>", inner(value)),
        Type::Union(choices) => {
            let choice = |choice: &Type| match choice {
                Type::Function(..) => format!("({})", inner(choice)),
                _ => inner(choice),
            };
            let mut choices: Vec<_> = choices.iter().map(choice).collect();
            choices.dedup();
            choices.join("|")
        }
        Type::Named(name) | Type::Complete(name) => qualified(name, flow),
        Type::This => "self".into(),
    }
}
