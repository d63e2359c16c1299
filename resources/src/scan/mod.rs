//! Finds and loads a server folder's resources, and puts them in the order in which they start.

mod client_files;
pub(crate) mod discover;
#[cfg(not(target_family = "wasm"))]
mod fbx;
mod graph;
mod load;
mod patterns;
mod resource_set;
mod scripts;

use std::path::Path;

use serde::{Deserialize, Serialize};

use self::discover::Discovery;
use self::load::Candidate;
use self::resource_set::ResourceSet;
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
    /// Every resource that loaded, in start order. Each comes after those that it requires. Apart
    /// from that, they follow the `resources` setting and then their names.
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
    let mut all = ResourceSet::new(candidates, &mut problems);
    all.reject_unsatisfied(&mut problems);

    for name in listed
        .unwrap_or_default()
        .iter()
        .filter(|name| all.index_of(name).is_none())
    {
        let message = format!(
            "\"resources\" lists {}, which was not found{}",
            quoted(name),
            all.suggestion(name)
        );
        problems.push(
            origins
                .error_about(root, "resources", name, message)
                .of_resource(name),
        );
    }
    let listed = listed.map(|names| names.iter().filter_map(|name| all.index_of(name)).collect());
    Loaded {
        resources: all.into_start_order(listed),
        problems,
    }
}
