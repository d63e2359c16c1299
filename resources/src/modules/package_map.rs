//! The `exports` and `imports` maps of an npm package.

use crate::json::{Member, Node, Value};

pub(super) const REQUIRE_CONDITIONS: &[&str] = &["require", "node", "default"];
/// The conditions that an `import` would match. They are used only to explain why a `require`
/// failed.
pub(super) const IMPORT_CONDITIONS: &[&str] = &["import", "module-sync", "node", "default"];

/// What `map` gives for `key`, which is `.`, `./sub/path` or `#name`.
pub(super) fn target(map: &Node, key: &str, conditions: &[&str]) -> Option<String> {
    let members = match &map.value {
        Value::Object(members)
            if members
                .iter()
                .any(|member| member.key.starts_with(['.', '#'])) =>
        {
            members
        }
        // Anything else is short for { ".": … }.
        _ => {
            return choose(map, conditions)
                .flatten()
                .filter(|_| key == ".")
                .map(str::to_owned);
        }
    };
    if let Some(exact) = map.get(key) {
        return choose(exact, conditions).flatten().map(str::to_owned);
    }
    let patterns = members
        .iter()
        .filter_map(|member| Some((member, filling(member, key)?)));
    let (member, filling) =
        patterns.max_by_key(|(member, _)| (member.key.find('*'), member.key.len()))?;
    choose(&member.node, conditions)
        .flatten()
        .map(|target| target.replace('*', filling))
}

/// The part of `key` that the `*` in `pattern`'s key stands for.
fn filling<'a>(pattern: &Member, key: &'a str) -> Option<&'a str> {
    let (before, after) = pattern.key.split_once('*')?;
    key.strip_prefix(before)?
        .strip_suffix(after)
        .filter(|filling| !filling.is_empty())
}

/// `None` if no condition applies, and `Some(None)` if the package shuts this path off with null.
fn choose<'a>(node: &'a Node, conditions: &[&str]) -> Option<Option<&'a str>> {
    match &node.value {
        Value::Text(path) => Some(Some(path)),
        Value::Null => Some(None),
        Value::List(alternatives) => alternatives
            .iter()
            .find_map(|item| choose(item, conditions).flatten())
            .map(Some),
        // The package's order decides between conditions, not ours.
        Value::Object(members) => members
            .iter()
            .filter(|member| conditions.contains(&member.key.as_str()))
            .find_map(|member| choose(&member.node, conditions)),
        Value::Bool(_) | Value::Number(_) => None,
    }
}
