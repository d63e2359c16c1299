//! Which resources have been edited since they were recorded.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use whipcord_resources::{LoadedResource, Severity, read_text};
use whipcord_scripting_boundary::recording::Record;
use whipcord_scripting_boundary::{Found, Input, Lookup, Secrets};

use crate::Subject;

/// Finds the resources whose server side has changed since it was last recorded, and returns their
/// current versions. It looks in `server`, or else in the folders that they were recorded from. A
/// deleted resource stays as recorded, and a broken one is an error.
pub fn find_edits(recording: &Path, server: Option<&Path>) -> Result<Vec<LoadedResource>, String> {
    let (mut recorded, mut modules) = (BTreeMap::new(), HashMap::new());
    for record in super::open(recording)
        .map_err(|error| format!("{}: {error}", recording.display()))?
        .flatten()
    {
        match record {
            Record::Tick(tick) => {
                let lists = tick.inputs.into_iter().filter_map(|input| {
                    if let Input::Resources(list) = input {
                        Some(list)
                    } else {
                        None
                    }
                });
                recorded.extend(
                    lists
                        .flatten()
                        .map(|resource| (resource.name.clone(), resource)),
                );
            }
            Record::Read(lookup, _) if Secrets::is_asked_by(&lookup) => {}
            Record::Read(Lookup::Text { resource, path }, Found::Text(text)) => {
                _ = modules.insert((resource, path), Some(text))
            }
            // A module that was missing may be there now.
            Record::Read(Lookup::Module { resource, .. }, Found::Failure(_)) => {
                _ = modules.insert((resource, String::new()), None)
            }
            _ => {}
        }
    }
    let mut subject = server
        .map(Subject::open)
        .transpose()
        .map_err(|error| error.to_string())?;
    let mut edited = Vec::new();
    // A resource outside the sandbox would write to real files and databases, so it is never run.
    for old in recorded.values().filter(|old| old.runtime.is_none()) {
        let has_it = |subject: &Subject| {
            subject
                .loaded
                .resources
                .iter()
                .any(|resource| resource.dir == old.dir)
        };
        if server.is_none() && !subject.as_ref().is_some_and(has_it) {
            subject = Subject::open(&old.dir).ok();
        }
        let Some(Subject { loaded, .. }) = &subject else {
            continue;
        };
        let Some(new) = loaded
            .resources
            .iter()
            .find(|resource| resource.name == old.name)
        else {
            let is_its = |problem: &&whipcord_resources::Problem| {
                problem.severity == Severity::Error
                    && (problem.resource.as_ref() == Some(&old.name)
                        || problem.file.starts_with(&old.dir))
            };
            loaded
                .problems
                .iter()
                .find(is_its)
                .map_or(Ok(()), |problem| {
                    Err(format!("{problem}\nMend it, or add --as-recorded"))
                })?;
            continue;
        };
        let mut own_modules = modules
            .iter()
            .filter(|((resource, _), _)| *resource == old.name);
        let differs = |((_, path), text): (&(String, String), &Option<String>)| {
            text.is_none() || read_text(&new.dir.join(path)).ok() != *text
        };
        let server_side = |resource: &LoadedResource| {
            (
                resource.server.clone(),
                resource.exports.clone(),
                resource.requires.clone(),
                resource.error_behavior,
                resource.edition,
                resource.engine,
            )
        };
        if new.runtime.is_none()
            && (server_side(new) != server_side(old) || own_modules.any(differs))
        {
            edited.push(new.clone());
        }
    }
    Ok(edited)
}
