//! The settings that an owner gives to resources, over the defaults in their manifests.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value as Json;

use crate::json::{Dialect, Member, Node, Value, parse};
use crate::problem::TextError;
use crate::wording::{did_you_mean, quoted};
use crate::{LoadedResource, Problem};

/// One resource's settings, each as JSON text. A secret stays as `{"env":"NAME"}`.
pub type Config = BTreeMap<String, String>;

/// Reads an object, and each of its values with `read`. The function also gets the value's name for messages.
pub(crate) fn read_map<T>(
    node: &Node,
    subject: &str,
    read: impl Fn(&Node, &str) -> Result<T, TextError>,
) -> Result<BTreeMap<String, T>, TextError> {
    if matches!(node.value, Value::Null) {
        return Ok(BTreeMap::new());
    }
    let entry = |Member { key, node, .. }: &Member| {
        Ok((
            key.clone(),
            read(node, &format!("{} of {subject}", quoted(key)))?,
        ))
    };
    node.members(subject)?
        .iter()
        .filter(|member| !member.is_annotation())
        .map(entry)
        .collect()
}

pub(crate) fn read(node: &Node, subject: &str) -> Result<Config, TextError> {
    read_map(node, subject, |node, subject| {
        Ok(to_json(node, subject)?.to_string())
    })
}

fn to_json(node: &Node, subject: &str) -> Result<Json, TextError> {
    Ok(match &node.value {
        Value::Null => Json::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => (*number).into(),
        Value::Text(text) => text.as_str().into(),
        Value::List(items) => items
            .iter()
            .map(|item| to_json(item, subject))
            .collect::<Result<_, _>>()?,
        Value::Object(_) => read_map(node, subject, to_json)?.into_iter().collect(),
    })
}

/// An object may be a secret, so it can stand for anything, as `null` can.
fn kind_of(json: &str) -> Option<&'static str> {
    match serde_json::from_str(json).ok()? {
        Json::Bool(_) => Some("true or false"),
        Json::Number(_) => Some("a number"),
        Json::String(_) => Some("a text"),
        Json::Array(_) => Some("a list"),
        Json::Null | Json::Object(_) => None,
    }
}

/// Reads JSON that may have comments and trailing commas, as `server.json` may.
///
/// ```
/// assert_eq!(whipcord_resources::commented_json("[true, /* more */]").unwrap()[0], true);
/// ```
pub fn commented_json(text: &str) -> Result<Json, String> {
    let json = parse(text, Dialect::Commented).and_then(|node| to_json(&node, "the file"));
    json.map_err(|error| format!("line {}: {}", error.at.line, error.message))
}

/// Lays the owner's settings over the resources' defaults, and warns of names that look wrong.
pub(crate) fn apply(
    sections: &BTreeMap<String, Config>,
    resources: &mut [LoadedResource],
    file: &Path,
) -> Vec<Problem> {
    let mut warnings = Vec::new();
    for (name, section) in sections {
        let Some(resource) = resources.iter_mut().find(|resource| resource.name == *name) else {
            let advice = did_you_mean(
                name,
                resources.iter().map(|resource| resource.name.as_str()),
            );
            warnings.push(format!(
                "\"config\" has settings for {}, which is not among the resources{advice}",
                quoted(name)
            ));
            continue;
        };
        for key in section
            .keys()
            .filter(|key| !resource.config.contains_key(*key))
        {
            let advice = did_you_mean(key, resource.config.keys().map(String::as_str));
            if !advice.is_empty() {
                warnings.push(format!(
                    "the manifest of {} has no default for the setting {}{advice}",
                    quoted(name),
                    quoted(key)
                ));
            }
        }
        for (key, value) in section {
            let usual = resource
                .config
                .get(key)
                .and_then(|default| kind_of(default));
            if let Some((usual, given)) = usual.zip(kind_of(value)).filter(|(a, b)| a != b) {
                warnings.push(format!(
                    "the setting {} of {} is {given}, but its default is {usual}",
                    quoted(key),
                    quoted(name)
                ));
            }
        }
        resource.config.extend(section.clone());
    }
    warnings
        .into_iter()
        .map(|text| Problem::warning(file, text))
        .collect()
}
