//! Reads resources from disk, away from the tick: for the console, and for `--watch` when a file is
//! saved.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::Instant;

use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use whipcord_resources::{LoadedResource, Problem, ServerFolder, Severity};
use whipcord_scripting_boundary::{Command, Level, LogLine};

use crate::console::ConsoleCommand;
use crate::file_changes::{FileChange, PendingChanges};

pub(crate) enum ScannerInput {
    ConsoleCommand(ConsoleCommand),
    Changed(FileChange, Vec<PathBuf>),
}

/// What the scanner passes on, in the order that it was asked.
pub(crate) enum ScannerOutput {
    Resources(Vec<LoadedResource>),
    ConsoleCommand(ConsoleCommand),
}

pub(crate) struct Scanner {
    folder: ServerFolder,
    /// Each resource's real folder, as of the last scan in which it was sound.
    dirs: BTreeMap<String, PathBuf>,
    /// Those of them that run outside the sandbox, as of the last scan.
    trusted: Vec<(PathBuf, LoadedResource)>,
    reported: Vec<Problem>,
    pending: PendingChanges,
    /// The resources whose files have changed, and that have not been restarted yet.
    outdated: BTreeSet<String>,
    watcher: Option<RecommendedWatcher>,
}

impl Scanner {
    pub(crate) fn new(folder: ServerFolder) -> Self {
        Self {
            folder,
            dirs: BTreeMap::new(),
            trusted: Vec::new(),
            reported: Vec::new(),
            pending: PendingChanges::default(),
            outdated: BTreeSet::new(),
            watcher: None,
        }
    }

    pub(crate) fn watch(&mut self, inputs: Sender<ScannerInput>) -> notify::Result<()> {
        let (root, data) = (self.folder.root.clone(), self.folder.data_dir());
        let mut watcher =
            notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
                let Ok(event) = event else { return };
                let Some(change) = FileChange::of(&event) else {
                    return;
                };
                let mut paths = event.paths;
                paths.retain(|path| {
                    !path.starts_with(&data)
                        && !is_scratch(
                            path.strip_prefix(&root)
                                .unwrap_or(Path::new(path.file_name().unwrap_or_default())),
                        )
                });
                _ = (!paths.is_empty()).then(|| inputs.send(ScannerInput::Changed(change, paths)));
            })?;
        watcher.watch(&self.folder.root, RecursiveMode::Recursive)?;
        self.watcher = Some(watcher);
        Ok(())
    }

    /// Logs the problems that the last scan didn't have, or with `repeat` all of them.
    pub(crate) fn scan(&mut self, repeat: bool) -> Vec<LoadedResource> {
        let scan = self.folder.load();
        scan.problems
            .iter()
            .filter(|problem| repeat || !self.reported.contains(problem))
            .for_each(report);
        self.reported = scan.problems;
        let trusted = scan
            .resources
            .iter()
            .filter(|resource| resource.runtime.is_some());
        self.trusted = trusted
            .map(|resource| (real(&resource.dir), resource.clone()))
            .collect();
        for resource in &scan.resources {
            let dir = real(&resource.dir);
            // Not every system's watcher follows a link out of the server's folder.
            if let Some(watcher) = self.watcher.as_mut().filter(|_| {
                !dir.starts_with(real(&self.folder.root))
                    && self.dirs.get(&resource.name) != Some(&dir)
            }) {
                _ = watcher
                    .watch(&dir, RecursiveMode::Recursive)
                    .inspect_err(|error| tracing::warn!("can't watch {}: {error}", dir.display()));
            }
            self.dirs.insert(resource.name.clone(), dir);
        }
        scan.resources
    }

    /// Works until the driver stops listening.
    pub(crate) fn run(
        mut self,
        inputs: &Receiver<ScannerInput>,
        pass_on: impl Fn(ScannerOutput) -> bool,
    ) {
        loop {
            let input = match self.pending.wake_at() {
                None => inputs.recv().map_err(Into::into),
                Some(time) => inputs.recv_timeout(time.saturating_duration_since(Instant::now())),
            };
            let outputs = match input {
                Ok(ScannerInput::ConsoleCommand(ConsoleCommand::Rescan(command))) => {
                    let resources = self.scan(true);
                    let then = command.map_or_else(
                        || ConsoleCommand::Say(format!("found {} resources", resources.len())),
                        ConsoleCommand::Scripts,
                    );
                    vec![
                        ScannerOutput::Resources(resources),
                        ScannerOutput::ConsoleCommand(then),
                    ]
                }
                Ok(ScannerInput::ConsoleCommand(command)) => {
                    vec![ScannerOutput::ConsoleCommand(command)]
                }
                Ok(ScannerInput::Changed(change, paths)) => {
                    for path in paths.iter().map(|path| real(path)) {
                        if !self.matters(&path) {
                            continue;
                        }
                        let folder = self.folder_of(&path);
                        self.pending.note(Instant::now(), folder, path, change);
                    }
                    continue;
                }
                Err(RecvTimeoutError::Timeout) => {
                    let changed = self.pending.take_quiet(Instant::now());
                    self.reload(&changed)
                }
                Err(RecvTimeoutError::Disconnected) => return,
            };
            let quits = outputs.iter().any(|output| {
                matches!(output, ScannerOutput::ConsoleCommand(ConsoleCommand::Quit))
            });
            if !outputs.into_iter().all(&pass_on) || quits {
                return;
            }
        }
    }

    fn matters(&self, path: &Path) -> bool {
        self.trusted.iter().all(|(dir, resource)| {
            path.strip_prefix(dir)
                .map_or(true, |own| resource.restarts_for(own))
        })
    }

    /// The folder of the resource that has this path, or else where a new resource would be.
    fn folder_of(&self, path: &Path) -> PathBuf {
        let known = self.dirs.values().find(|dir| path.starts_with(dir));
        known.cloned().unwrap_or_else(|| {
            let depth = real(&self.folder.root).components().count() + 2;
            path.components().take(depth).collect()
        })
    }

    /// The resources whose files are still changing, and those that they require, because a restart
    /// takes the dependants along.
    fn unsettled(&self, resources: &[LoadedResource]) -> BTreeSet<String> {
        let mut names = BTreeSet::new();
        // Each resource comes after those that it requires.
        for resource in resources.iter().rev() {
            let dir = real(&resource.dir);
            if names.contains(&resource.name) || touches(self.pending.paths(), &dir) {
                names.insert(resource.name.clone());
                names.extend(resource.requires.iter().map(|other| other.name.clone()));
            }
        }
        names
    }

    fn reload(&mut self, changed: &[PathBuf]) -> Vec<ScannerOutput> {
        let known: BTreeSet<String> = self.dirs.keys().cloned().collect();
        let resources = self.scan(false);
        let is_sound = |name: &String| resources.iter().any(|resource| resource.name == *name);
        let renamed = |dir: &PathBuf| resources.iter().any(|resource| real(&resource.dir) == *dir);
        let gone: Vec<String> = self
            .dirs
            .extract_if(.., |name, dir| {
                !is_sound(name) && (!dir.exists() || renamed(dir))
            })
            .map(|(name, _)| name)
            .collect();
        let unsettled = self.unsettled(&resources);
        let (mut reload, mut start) = (Vec::new(), Vec::new());
        for resource in &resources {
            let name = &resource.name;
            if !known.contains(name) {
                if unsettled.contains(name) {
                    // It is found again when its files are quiet.
                    self.dirs.remove(name);
                } else if resource.autostart {
                    start.push(name.clone());
                }
                continue;
            }
            if touches(changed, &real(&resource.dir)) {
                self.outdated.insert(name.clone());
            }
            if !unsettled.contains(name) {
                reload.extend(self.outdated.take(name));
            }
        }
        let commands = gone
            .into_iter()
            .map(Command::Stop)
            .chain([Command::Reload(reload), Command::Start(start)]);
        let orders: Vec<ScannerOutput> = commands
            .map(|command| ScannerOutput::ConsoleCommand(ConsoleCommand::Scripts(command)))
            .collect();
        [ScannerOutput::Resources(resources)]
            .into_iter()
            .chain(orders)
            .collect()
    }
}

pub(crate) fn report(problem: &Problem) {
    let level = match problem.severity {
        Severity::Warning => Level::Warn,
        Severity::Error => Level::Error,
    };
    crate::log::log(&LogLine {
        level,
        resource: problem.resource.clone(),
        text: problem.to_string(),
    });
}

fn touches<'a>(paths: impl IntoIterator<Item = &'a PathBuf>, dir: &Path) -> bool {
    paths
        .into_iter()
        .any(|path| path.starts_with(dir) || dir.starts_with(path))
}

/// The path without links, even if its last parts have just been deleted.
fn real(path: &Path) -> PathBuf {
    let resolved = path.ancestors().find_map(|ancestor| {
        Some(
            ancestor
                .canonicalize()
                .ok()?
                .join(path.strip_prefix(ancestor).ok()?),
        )
    });
    resolved.map_or_else(
        || path.to_owned(),
        |resolved| resolved.components().collect(),
    )
}

/// What editors, uploads, version control and logs write beside the real files.
fn is_scratch(path: &Path) -> bool {
    let hidden = path.components().any(
        |part| matches!(part, Component::Normal(name) if name.as_encoded_bytes().starts_with(b".")),
    );
    let name = path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    let endings = [
        "~",
        "#",
        ".swp",
        ".swx",
        ".tmp",
        ".bak",
        ".part",
        ".partial",
        ".filepart",
        ".crdownload",
        ".log",
        "___",
        "thumbs.db",
        "nohup.out",
    ];
    hidden || name == "4913" || endings.iter().any(|ending| name.ends_with(ending))
}
