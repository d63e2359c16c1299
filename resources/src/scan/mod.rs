//! From a server folder to its resources, in start order.

mod client_files;
pub(crate) mod discover;
mod graph;
mod load;
mod patterns;
mod roster;
mod scripts;

use std::path::Path;

use serde::{Deserialize, Serialize};

use self::discover::Discovery;
use self::load::Candidate;
use self::roster::Roster;
use crate::edition::Edition;
use crate::layout::find_manifests;
use crate::problem::Problem;
use crate::resource::LoadedResource;
use crate::settings::Origins;
use crate::wording::quoted;

/// The resources of a server folder at one moment.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Loaded {
    /// Every sound resource, each after those it requires; otherwise in the order of the `resources` setting, then
    /// by name.
    pub resources: Vec<LoadedResource>,
    /// Warnings, and at least one error for each resource that was left out.
    pub problems: Vec<Problem>,
}

pub(crate) fn scan(
    root: &Path,
    listed: Option<&[String]>,
    default_edition: Edition,
    origins: &Origins,
) -> Loaded {
    let Discovery {
        manifests,
        mut problems,
    } = find_manifests(root);
    if manifests.is_empty() {
        let advice =
            "no resources were found; each is a folder with a package.json, inside resources/";
        problems.push(Problem::warning(root, advice));
    }
    let candidates = manifests
        .iter()
        .map(|manifest| Candidate::load(manifest, default_edition, &mut problems))
        .collect();
    let mut roster = Roster::new(candidates, &mut problems);
    roster.reject_unsatisfied(&mut problems);

    for name in listed
        .unwrap_or_default()
        .iter()
        .filter(|name| roster.index_of(name).is_none())
    {
        let message = format!(
            "\"resources\" lists {}, which was not found{}",
            quoted(name),
            roster.suggestion(name)
        );
        problems.push(
            origins
                .blame(root, "resources", name, message)
                .of_resource(name),
        );
    }
    let listed = listed.map(|names| {
        names
            .iter()
            .filter_map(|name| roster.index_of(name))
            .collect()
    });
    Loaded {
        resources: roster.into_start_order(listed),
        problems,
    }
}
