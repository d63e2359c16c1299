//! The settings that an owner gives to resources, over the defaults in their manifests.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value as Json;

use crate::json::{Member, Node, Value};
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
        resource.config.extend(section.clone());
    }
    warnings
        .into_iter()
        .map(|text| Problem::warning(file, text))
        .collect()
}
