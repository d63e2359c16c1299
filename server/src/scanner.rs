//! Reads resources from disk, away from the tick: for the console, and for `--watch` when a file is
//! saved.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use notify::event::{EventKind, ModifyKind};
use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use whipcord_resources::{LoadedResource, Problem, ServerFolder, Severity};
use whipcord_scripting_boundary::{Command, Level, LogLine};

use crate::console::ConsoleCommand;

/// An editor's save is several changes. They count as one once the folder has been quiet for this
/// long.
const QUIET: Duration = Duration::from_millis(30);
/// A file that never stops changing doesn't hold the others up for longer than this.
const MOST_WAIT: Duration = Duration::from_secs(2);

pub(crate) enum ScannerInput {
    ConsoleCommand(ConsoleCommand),
    Changed(Vec<PathBuf>),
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
    reported: Vec<Problem>,
    watcher: Option<RecommendedWatcher>,
}

impl Scanner {
    pub(crate) fn new(folder: ServerFolder) -> Self {
        Self {
            folder,
            dirs: BTreeMap::new(),
            reported: Vec::new(),
            watcher: None,
        }
    }

    pub(crate) fn watch(&mut self, inputs: Sender<ScannerInput>) -> notify::Result<()> {
        let (root, data) = (self.folder.root.clone(), self.folder.data_dir());
        let mut watcher =
            notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
                let is_change = |event: &notify::Event| {
                    !matches!(
                        event.kind,
                        EventKind::Access(_) | EventKind::Modify(ModifyKind::Metadata(_))
                    )
                };
                let mut paths = event
                    .ok()
                    .filter(is_change)
                    .map(|event| event.paths)
                    .unwrap_or_default();
                paths.retain(|path| {
                    !path.starts_with(&data)
                        && !is_scratch(
                            path.strip_prefix(&root)
                                .unwrap_or(Path::new(path.file_name().unwrap_or_default())),
                        )
                });
                _ = (!paths.is_empty()).then(|| inputs.send(ScannerInput::Changed(paths)));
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
        let (mut changed, mut since) = (BTreeSet::new(), Instant::now());
        loop {
            let input = if changed.is_empty() {
                inputs.recv().map_err(Into::into)
            } else {
                inputs.recv_timeout(QUIET)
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
                Ok(ScannerInput::Changed(paths)) => {
                    since = if changed.is_empty() {
                        Instant::now()
                    } else {
                        since
                    };
                    changed.extend(paths);
                    if since.elapsed() < MOST_WAIT {
                        continue;
                    } else {
                        self.reload(&std::mem::take(&mut changed))
                    }
                }
                Err(RecvTimeoutError::Timeout) => self.reload(&std::mem::take(&mut changed)),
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

    fn reload(&mut self, changed: &BTreeSet<PathBuf>) -> Vec<ScannerOutput> {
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
        let changed: Vec<PathBuf> = changed.iter().map(|path| real(path)).collect();
        let touched = |dir: &PathBuf| {
            changed
                .iter()
                .any(|path| path.starts_with(dir) || dir.starts_with(path))
        };
        let (old, new): (Vec<&LoadedResource>, Vec<&LoadedResource>) = resources
            .iter()
            .partition(|resource| known.contains(&resource.name));
        let reload = old
            .iter()
            .filter(|resource| self.dirs.get(&resource.name).is_some_and(touched))
            .map(|resource| resource.name.clone())
            .collect();
        let start = new
            .iter()
            .filter(|resource| resource.autostart)
            .map(|resource| resource.name.clone())
            .collect();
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

/// What editors, version control and logs write beside the real files.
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
        ".log",
        "___",
        "thumbs.db",
        "nohup.out",
    ];
    hidden || name == "4913" || endings.iter().any(|ending| name.ends_with(ending))
}
