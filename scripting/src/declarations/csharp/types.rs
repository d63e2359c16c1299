//! Writes the table's types for C#.

use whipcord_scripting_boundary::Side;

use crate::api::{self, Group, Parameter, Type, shapes};

/// The classes that derive from `Entity`.
pub(super) const ENTITIES: [&str; 3] = ["Player", "Npc", "Prop"];

/// The groups that C# has. .NET has its own console, addresses and encodings.
pub(super) fn groups() -> impl Iterator<Item = &'static Group> {
    let all = api::groups(Side::Server).iter().chain(api::test_groups());
    all.filter(|group| group.language.is_none())
        .filter(|group| {
            group.path.is_empty()
                || group.path.starts_with("kcds.")
                || ["Response", "Headers"].contains(&group.path)
        })
}

pub(super) fn raised(name: &str) -> String {
    let mut letters = name.chars();
    letters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(letters)
        .collect()
}

pub(super) fn namespace_of(group: &Group) -> String {
    match group.path.split('.').collect::<Vec<_>>()[..] {
        [_, namespace, _] => format!("Kcds.{}", raised(namespace)),
        _ => "Kcds".into(),
    }
}

/// A class's full name, which no member of the same name can hide.
pub(super) fn full_name(group: &Group) -> String {
    format!("global::{}.{}", namespace_of(group), group.name)
}

fn class(name: &str) -> Option<&'static Group> {
    groups().find(|group| group.name == name && group.constructor().is_some())
}

/// The one type that all the choices have, if there is one.
fn common(choices: &[&Type], write: impl Fn(&Type) -> String) -> Option<String> {
    let first = write(choices.first()?);
    if choices.iter().all(|choice| write(choice) == first) {
        return Some(first);
    }
    choices
        .iter()
        .all(|choice| matches!(choice, Type::Named(name) if ENTITIES.contains(name)))
        .then(|| "Entity".into())
}

fn simple(kind: &Type) -> Option<&'static str> {
    Some(match kind {
        Type::Boolean | Type::False => "bool",
        Type::Number | Type::Bounded(_) => "double",
        Type::String | Type::Text(_) | Type::Name | Type::Words(_) => "string",
        Type::Named(name) => simple(shapes::named(name)?.alias.as_ref()?)?,
        _ => return None,
    })
}

/// What a script gets. `false` in place of an object becomes null.
pub(super) fn result(kind: &Type, within: &Group) -> String {
    let inner = |kind: &Type| result(kind, within);
    match kind {
        _ if let Some(name) = simple(kind) => name.into(),
        Type::Void => "void".into(),
        Type::Bytes | Type::Buffer => "byte[]".into(),
        Type::Array(item) | Type::List(item, _) => inner(item) + "[]",
        Type::Promise(value) if **value == Type::Void => "Task".into(),
        Type::Promise(value) => format!("Task<{}>", inner(value)),
        Type::AnyFunction => "Func<bool>".into(),
        Type::This => full_name(within),
        Type::Named(name) if let Some(group) = class(name) => full_name(group),
        Type::Union(choices) => {
            let real = Vec::from_iter(
                choices
                    .iter()
                    .filter(|choice| !matches!(choice, Type::Null | Type::False)),
            );
            let mark = if real.len() < choices.len() { "?" } else { "" };
            common(&real, inner)
                .filter(|name| name != "JsValue")
                .map_or_else(|| "JsValue".into(), |name| name + mark)
        }
        _ => "JsValue".into(),
    }
}

/// What a script gives. Whatever has several forms is an `object`, and the host checks it.
fn argument(kind: &Type) -> String {
    match kind {
        _ if let Some(name) = simple(kind) => name.into(),
        Type::AnyFunction | Type::Function(..) => "Delegate".into(),
        Type::Named(name)
            if let Some(group) = class(name).filter(|group| group.fields.is_empty()) =>
        {
            full_name(group)
        }
        Type::Union(choices) if let Some(name) = common(&Vec::from_iter(choices), argument) => name,
        _ => "object".into(),
    }
}

pub(super) fn parameter(own: &Parameter) -> String {
    let (name, kind) = (own.name, argument(&own.ty));
    if own.is_rest {
        format!("params object?[]? @{name}")
    } else if own.is_optional {
        format!("{kind}? @{name} = null")
    } else {
        format!("{kind}{} @{name}", if kind == "object" { "?" } else { "" })
    }
}
