//! The API table as a runtime names it.

use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};

use crate::api::{Entry, Group};
use crate::host::Copying;

/// What a name in a runtime's call stands for.
#[derive(Clone, Copy)]
pub(super) enum Target {
    Entry(&'static Entry),
    Object(&'static Group),
}

pub(super) fn by_key(groups: &[&'static Group]) -> FxHashMap<String, Target> {
    let mut targets = FxHashMap::default();
    for &group in groups {
        let entries = group.entries.iter().chain(&group.field_check);
        targets.extend(entries.map(|entry| (group.key_of(entry), Target::Entry(entry))));
        targets.extend(
            group
                .object
                .map(|_| (group.path.into(), Target::Object(group))),
        );
    }
    targets
}

/// Describes the groups from which `api.js` builds `kcds`. The web's globals are Node's own.
pub(super) fn describe(groups: &[&Group], edition: whipcord_resources::Edition) -> String {
    let groups = groups.iter().filter(|group| {
        group.path.is_empty() || group.path.starts_with("kcds.") || group.constructor().is_some()
    });
    let describe_group = |group: &&Group| {
        let describe_entry = |entry: &Entry| {
            let way = |copying| match copying {
                Copying::Unchanged => 'k',
                Copying::Handler => 'h',
                _ => 'c',
            };
            let receiver = entry.has_receiver().then_some('c');
            let ways: String = receiver
                .into_iter()
                .chain(entry.copying().take(entry.parameters.len()).map(way))
                .collect();
            let has_rest = entry.parameters.last().is_some_and(|last| last.is_rest);
            json!({ "kind": format!("{:?}", entry.kind), "name": entry.name, "key": group.key_of(entry), "ways": ways, "hasRest": has_rest })
        };
        json!({
            "path": group.path,
            "name": group.name,
            "fields": group.fields,
            "isObject": group.object.is_some(),
            "fieldCheck": group.field_check.as_ref().map(describe_entry),
            "entries": Json::from_iter(group.entries_in(edition).map(describe_entry)),
        })
    };
    Json::from_iter(groups.map(describe_group)).to_string()
}
