//! Searches a folder for manifests.

use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};

use crate::layout::misnamed;
use crate::listing::{Entry, Kind, Listing};
use crate::manifest::{DEFAULT_SCRIPTS, MANIFEST_FILE};
use crate::problem::Problem;
use crate::tree::extension;

#[derive(Default)]
pub(crate) struct Discovery {
    /// The least deeply nested first, then by path.
    pub manifests: Vec<PathBuf>,
    pub problems: Vec<Problem>,
}

impl Discovery {
    pub fn failed(problem: Problem) -> Self {
        Self {
            manifests: Vec::new(),
            problems: vec![problem],
        }
    }
}

/// Finds the resources up to `max_depth` folders below `dir`, not counting `[grouping]` folders.
///
/// A resource's own subfolders are not searched. A folder that links reach several times is read
/// once.
pub(crate) fn discover(listing: &Listing, dir: &Path, max_depth: usize) -> Discovery {
    let mut search = Search {
        found: Discovery::default(),
        queue: VecDeque::new(),
        above: folders_above(dir),
        seen: HashSet::new(),
        links: Vec::new(),
    };
    search.look_inside(listing, dir, max_depth);
    while let Some((dir, depth_left)) = search.queue.pop_front() {
        match Listing::read(&dir) {
            Ok(listing) => match listing.get(MANIFEST_FILE) {
                Some(manifest) => search.found.manifests.push(manifest.location.clone()),
                None => search.look_inside(&listing, &dir, depth_left),
            },
            Err(cause) => search
                .found
                .problems
                .push(Problem::unreadable(&dir, &cause)),
        }
    }
    search.report_empty_links();
    let mut found = search.found;
    // A resource's files may have been copied in without their folder, which is harmless if they
    // are alone.
    if let Some(loose) = listing
        .get(MANIFEST_FILE)
        .filter(|_| found.manifests.is_empty())
    {
        found.problems.clear();
        found.manifests.push(loose.location.clone());
    }
    found
}

/// Returns the folders that enclose `dir`. Following a link to one of them would search the server
/// itself, or the whole disk.
fn folders_above(dir: &Path) -> HashSet<PathBuf> {
    let dir = dir.canonicalize().unwrap_or_default();
    // An author may keep a trial server inside the resource, and link back to it from there.
    let is_enclosing_resource =
        |level, folder: &Path| level >= 2 && folder.join(MANIFEST_FILE).is_file();
    let above = dir
        .ancestors()
        .enumerate()
        .filter(|&(level, folder)| !is_enclosing_resource(level, folder));
    above.map(|(_, folder)| folder.to_owned()).collect()
}

struct Search {
    found: Discovery,
    queue: VecDeque<(PathBuf, usize)>,
    above: HashSet<PathBuf>,
    seen: HashSet<PathBuf>,
    /// The links to folders that were met, with where each leads.
    links: Vec<(PathBuf, PathBuf)>,
}

impl Search {
    /// Warns of each link that led to no resource, unless another warning already explains it.
    fn report_empty_links(&mut self) {
        let Discovery {
            manifests,
            problems,
        } = &mut self.found;
        let folders = manifests.iter().filter_map(|manifest| manifest.parent());
        let folders: Vec<PathBuf> = folders.filter_map(|dir| dir.canonicalize().ok()).collect();
        for (link, target) in &self.links {
            if !folders.iter().any(|folder| folder.starts_with(target))
                && !manifests.iter().any(|manifest| manifest.starts_with(link))
                && !problems
                    .iter()
                    .any(|problem| problem.file.starts_with(link))
            {
                let message = format!(
                    "this link is skipped, because there is no resource in {}; link to a folder that has a {MANIFEST_FILE}",
                    target.display()
                );
                problems.push(Problem::warning(link, message));
            }
        }
    }

    fn look_inside(&mut self, listing: &Listing, dir: &Path, depth_left: usize) {
        self.found.problems.extend(
            misnamed(listing, MANIFEST_FILE).or_else(|| script_without_manifest(listing, dir)),
        );
        if depth_left == 0 {
            return;
        }
        for entry in listing.without_clutter() {
            if entry.kind != Kind::Folder {
                self.found.problems.extend(unusable(entry, listing));
                continue;
            }
            let real = entry.location.canonicalize();
            let real = real.unwrap_or_else(|_| entry.location.clone());
            if self.above.contains(&real) {
                let message = format!(
                    "this link is skipped, because it leads back to {}, which it is inside; link to a resource's own folder instead",
                    real.display()
                );
                self.found
                    .problems
                    .push(Problem::warning(&entry.location, message));
                continue;
            }
            if entry.is_link {
                self.links.push((entry.location.clone(), real.clone()));
            }
            if self.seen.insert(real) {
                let is_group = entry.name.starts_with('[') && entry.name.ends_with(']');
                self.queue
                    .push_back((entry.location.clone(), depth_left - usize::from(!is_group)));
            }
        }
    }
}

fn script_without_manifest(listing: &Listing, dir: &Path) -> Option<Problem> {
    let script = DEFAULT_SCRIPTS
        .iter()
        .find_map(|(name, _)| listing.get(name))?;
    let advice = format!(
        "{} won't run here: a resource needs its own folder with a {MANIFEST_FILE}",
        script.name
    );
    Some(Problem::warning(dir, advice))
}

/// A warning if `entry` was probably meant to be a resource.
fn unusable(entry: &Entry, siblings: &Listing) -> Option<Problem> {
    let is_archive = matches!(extension(&entry.name).as_str(), "zip" | "rar" | "7z");
    let is_unpacked = || {
        entry
            .name
            .rsplit_once('.')
            .is_some_and(|(stem, _)| siblings.folder(stem).is_some())
    };
    if entry.is_link && entry.kind == Kind::Other {
        let target = entry.location.read_link().unwrap_or_default();
        let message = format!(
            "this link leads nowhere: no folder can be reached at {}. Make the link again with the resource's full path, or replace it with a copy",
            target.display()
        );
        Some(Problem::warning(&entry.location, message))
    } else if is_archive && !is_unpacked() {
        Some(Problem::warning(
            &entry.location,
            "archives aren't loaded; unpack this one",
        ))
    } else {
        None
    }
}
