//! Works out what kind of folder someone pointed at, and where its resources are.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use crate::json::{self, Dialect, MAX_CONFIG_MIB};
use crate::listing::{Kind, Listing};
use crate::manifest::{DEFAULT_SCRIPTS, MANIFEST_FILE, SECTION};
use crate::problem::{Position, Problem};
use crate::scan::discover::{Discovery, discover};

pub(crate) const SETTINGS_FILE: &str = "server.json";
pub(crate) const CATALOG_FILE: &str = "catalog.json";
pub(crate) const DATA_FOLDER: &str = "data";
const RESOURCES_FOLDER: &str = "resources";

/// How far below `resources/` a resource may be.
const SERVER_DEPTH: usize = 8;
/// A folder that is not `resources/` might be someone's whole home, so it is searched only two
/// levels deep. The second level is the one that unzipping adds.
const LOOSE_DEPTH: usize = 2;

/// The server's own folder, given that folder, its `resources/`, or the folder that it was unzipped
/// into.
pub(crate) fn find_root(dir: &Path) -> Result<PathBuf, Problem> {
    let refuse = |cause: std::io::Error| match cause.kind() {
        ErrorKind::NotFound => Problem::error(dir, "there is no such folder"),
        _ if dir.is_file() => Problem::error(
            dir,
            "this is a file; give a server's or a resource's folder",
        ),
        _ => Problem::unreadable(dir, &cause),
    };
    let listing = Listing::read(dir).map_err(refuse)?;
    let dir = std::path::absolute(dir).map_err(refuse)?;
    if is_server(&listing) || listing.get(MANIFEST_FILE).is_some() {
        return Ok(dir);
    }
    if let Some(parent) = dir.parent()
        && dir
            .file_name()
            .is_some_and(|name| name.eq_ignore_ascii_case(RESOURCES_FOLDER))
    {
        return Ok(parent.to_owned());
    }
    let subfolders: Vec<_> = listing
        .without_clutter()
        .filter(|entry| entry.kind == Kind::Folder)
        .collect();
    if let [only] = subfolders[..]
        && Listing::read(&only.location).is_ok_and(|inner| is_server(&inner))
    {
        return Ok(only.location.clone());
    }
    let found = discover(&listing, &dir, LOOSE_DEPTH);
    if found.manifests.is_empty() {
        let advice = "this is neither a server (a folder with resources/ in it) nor a resource (one with package.json)";
        let near_miss = found
            .problems
            .first()
            .map(|problem| format!("; {problem}"))
            .unwrap_or_default();
        return Err(Problem::error(&dir, format!("{advice}{near_miss}")));
    }
    Ok(dir)
}

/// The manifests of a server's resources.
pub(crate) fn find_manifests(root: &Path) -> Discovery {
    let listing = match Listing::read(root) {
        Ok(listing) => listing,
        Err(cause) => return Discovery::failed(Problem::unreadable(root, &cause)),
    };
    let resources_folder = listing.folder(RESOURCES_FOLDER);
    let search = || match resources_folder
        .map(|folder| (&folder.location, Listing::read(&folder.location)))
    {
        Some((dir, Ok(inner))) => discover(&inner, dir, SERVER_DEPTH),
        Some((dir, Err(cause))) => Discovery::failed(Problem::unreadable(dir, &cause)),
        None => discover(&listing, root, LOOSE_DEPTH),
    };
    let Some(own_manifest) = listing.get(MANIFEST_FILE).map(|entry| &entry.location) else {
        return search();
    };

    // The root's package.json is either a resource's, or just the owner's list of npm tools.
    let itself = Discovery {
        manifests: vec![own_manifest.clone()],
        problems: Vec::new(),
    };
    let has_section =
        json::read(own_manifest, Dialect::Strict, MAX_CONFIG_MIB).map(|m| m.get(SECTION).is_some());
    let has_default_script = DEFAULT_SCRIPTS
        .iter()
        .any(|(name, _)| listing.get(name).is_some());
    let runs_something = has_section == Ok(true) || has_default_script;
    if resources_folder.is_none() && (runs_something || has_section.is_err()) {
        return itself;
    }
    let mut below = search();
    if below.manifests.is_empty() && (runs_something || resources_folder.is_none()) {
        return itself;
    }
    if has_section == Ok(true) {
        let advice = "this folder is a server, so this resource won't run; give it a folder inside resources/";
        below
            .problems
            .push(Problem::warning(own_manifest, advice).at(Position::START));
    }
    below
}

/// Warns of files that look like the settings or the catalog, but are not read.
pub(crate) fn overlooked_files(root: &Listing) -> Vec<Problem> {
    let resources = root
        .folder(RESOURCES_FOLDER)
        .and_then(|folder| Listing::read(&folder.location).ok());
    let mut warnings = Vec::new();
    for name in [SETTINGS_FILE, CATALOG_FILE]
        .into_iter()
        .filter(|name| root.get(name).is_none())
    {
        warnings.extend(misnamed(root, name));
        if let Some(misplaced) = resources.as_ref().and_then(|resources| resources.get(name)) {
            warnings.push(Problem::warning(
                &misplaced.location,
                "this file is ignored here; move it up one folder",
            ));
        }
    }
    warnings
}

/// Windows hides extensions, so a file that looks like `name` there may have a second one.
pub(crate) fn misnamed(listing: &Listing, name: &str) -> Option<Problem> {
    let entry = ["txt", "json"]
        .iter()
        .find_map(|extra| listing.get(&format!("{name}.{extra}")))?;
    Some(Problem::warning(
        &entry.location,
        format!("this file is ignored; rename it to {name}"),
    ))
}

fn is_server(listing: &Listing) -> bool {
    listing.folder(RESOURCES_FOLDER).is_some() || listing.get(SETTINGS_FILE).is_some()
}
