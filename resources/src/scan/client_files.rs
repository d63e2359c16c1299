//! Decides which of a resource's files clients get.

use std::collections::{BTreeMap, HashSet};

use super::patterns::{PatternError, expand};
use super::scripts::ResourceScripts;
use crate::edition::{Difference, Edition};
use crate::json::LocatedText;
use crate::layout::{DATA_FOLDER, SETTINGS_FILE};
use crate::listing::fold;
use crate::manifest::{DEFAULT_SCRIPTS, MANIFEST_FILE};
use crate::modules::ModuleResolver;
use crate::problem::{Position, Problem, Report};
use crate::resource::{ClientFile, Scripts};
use crate::tree::{Found, PathError, Tree};
use crate::wording::quoted;

const STREAM_FOLDER: &str = "stream";
const MAX_FILE_MIB: u64 = 512;

pub(super) fn collect(
    tree: &Tree,
    patterns: &[LocatedText],
    scripts: &ResourceScripts,
    edition: Edition,
    report: &mut Report,
) -> Vec<ClientFile> {
    let privacy = Privacy::new(scripts);
    let mut files = Vec::new();
    for script in &scripts.for_clients {
        match privacy.objection(&script.found) {
            None => files.push(script.found.clone()),
            Some(reason) => {
                let path = quoted(&script.found.path);
                report.error(
                    script.at,
                    format!("clients can't get the script {path}: {reason}; move it"),
                );
            }
        }
    }
    match expand(tree, &format!("{STREAM_FOLDER}/**")) {
        Ok(streamed) => files.extend(
            streamed
                .into_iter()
                .filter(|file| privacy.objection(file).is_none()),
        ),
        Err(PatternError::Path(PathError::Missing { .. })) => {}
        Err(error) => report.error(Position::START, format!("{STREAM_FOLDER}/ {error}")),
    }
    for pattern in patterns {
        files.extend(public_matches(tree, pattern, &privacy, report));
    }
    if let Some(client) = scripts
        .client
        .as_ref()
        .filter(|_| edition.has(Difference::ClientModulesAreSent))
    {
        files.extend(loaded_modules(tree, client, edition, &privacy, report));
    }
    let by_path: BTreeMap<_, _> = files
        .into_iter()
        .map(|file| (file.path.clone(), file))
        .collect();
    let files: Vec<ClientFile> = by_path
        .into_values()
        .filter_map(|file| measure(file).map_err(|problem| report.add(problem)).ok())
        .collect();
    #[cfg(not(target_family = "wasm"))]
    let files = super::fbx::with_converted(files, report);
    files
}

/// The modules that client scripts name by literal paths, directly or through other modules.
fn loaded_modules(
    tree: &Tree,
    client: &Scripts,
    edition: Edition,
    privacy: &Privacy,
    report: &mut Report,
) -> Vec<Found> {
    let resolver = ModuleResolver::on_disk(tree.root(), client.language, edition);
    let graph = resolver.follow(&client.files, &|file| privacy.objection(file));
    for fault in graph.faults {
        let problem = if fault.is_fatal {
            Problem::error
        } else {
            Problem::warning
        };
        report.add(Problem {
            line: Some(fault.line),
            ..problem(&tree.root().join(fault.path), fault.message)
        });
    }
    graph.files.into_values().collect()
}

fn public_matches(
    tree: &Tree,
    pattern: &LocatedText,
    privacy: &Privacy,
    report: &mut Report,
) -> Vec<Found> {
    let shown = quoted(&pattern.text);
    match expand(tree, &pattern.text) {
        Ok(mut matches) => {
            let objection = matches.iter().find_map(|file| privacy.objection(file));
            matches.retain(|file| privacy.objection(file).is_none());
            if matches.is_empty() {
                report.warn(
                    pattern.at,
                    format!(
                        "{shown} sends nothing: {}",
                        objection.unwrap_or("no file matches")
                    ),
                );
            }
            return matches;
        }
        Err(error @ PatternError::Path(PathError::Missing { .. })) => {
            report.warn(pattern.at, format!("{shown} {error}"))
        }
        Err(error) => report.error(pattern.at, format!("{shown} {error}")),
    }
    Vec::new()
}

fn measure(file: Found) -> Result<ClientFile, Problem> {
    let size = file
        .location
        .metadata()
        .map_err(|cause| Problem::unreadable(&file.location, &cause))?
        .len();
    if size > MAX_FILE_MIB << 20 {
        let message = format!(
            "is larger than {MAX_FILE_MIB} MiB, the limit for a file sent to clients; split it"
        );
        return Err(Problem::error(&file.location, message));
    }
    Ok(ClientFile {
        path: file.path,
        source: file.location,
        size,
    })
}

/// What must stay on the server, whatever the patterns say.
struct Privacy {
    /// The paths of these files, with links resolved and letter case folded.
    server_scripts: HashSet<String>,
}

impl Privacy {
    fn new(scripts: &ResourceScripts) -> Self {
        // An unlisted server.js is still the server's code.
        let mut server_scripts: HashSet<_> = DEFAULT_SCRIPTS
            .iter()
            .map(|(name, _)| (*name).to_owned())
            .collect();
        server_scripts.extend(
            scripts
                .for_server
                .iter()
                .map(|script| fold(&script.found.real_path)),
        );
        for script in &scripts.for_clients {
            server_scripts.remove(&fold(&script.found.real_path));
        }
        Self { server_scripts }
    }

    /// Why `file` can't be sent. Its real path counts too, so that a link can't give a private file
    /// a public name.
    fn objection(&self, file: &Found) -> Option<&'static str> {
        [&file.path, &file.real_path]
            .into_iter()
            .map(|path| fold(path))
            .find_map(|path| {
                if self.server_scripts.contains(&path) {
                    Some("server scripts stay on the server")
                } else if path == MANIFEST_FILE || path == SETTINGS_FILE {
                    Some("package.json and server.json stay on the server")
                } else if path
                    .split_once('/')
                    .is_some_and(|(top, _)| top == DATA_FOLDER)
                {
                    Some("everything in data/ stays on the server")
                } else if path.split('/').any(|name| name.starts_with('.')) {
                    Some("files and folders whose names start with a dot stay on the server")
                } else {
                    None
                }
            })
    }
}
