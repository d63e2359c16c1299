//! Decides when a folder's files have stopped changing, for `--watch`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use notify::event::{AccessKind, AccessMode, CreateKind, EventKind, ModifyKind};

/// A save or an upload is many changes. They count as one once the folder has been quiet for this
/// long, plus as long as they took.
/// Only Linux says when a file is closed, so elsewhere the wait has to cover an upload's pauses.
const QUIET: Duration = Duration::from_millis(if SEES_CLOSING { 50 } else { 300 });
const SEES_CLOSING: bool = cfg!(target_os = "linux");
const LONGEST_QUIET: Duration = Duration::from_secs(2);
/// How long a file that is still open for writing must be quiet. Some are never closed.
const QUIET_WHILE_OPEN: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FileChange {
    /// The file was written to, and is still open.
    Writing,
    /// The file was closed. It may not have been written to.
    Closed,
    /// A folder was made. The first writes inside it may have come before it was watched.
    NewFolder,
    Other,
}

impl FileChange {
    /// Returns `None` for an event that changes no content.
    pub(crate) fn of(event: &notify::Event) -> Option<Self> {
        // A new link is never closed, and neither is it an empty file.
        let is_empty = |path: &PathBuf| path.symlink_metadata().is_ok_and(|file| file.len() == 0);
        Some(match event.kind {
            EventKind::Access(AccessKind::Close(AccessMode::Write)) => Self::Closed,
            EventKind::Access(_) | EventKind::Modify(ModifyKind::Metadata(_)) => return None,
            // Windows says this of a folder as well as of the entry that has changed in it.
            EventKind::Modify(ModifyKind::Any) if event.paths.iter().all(|path| path.is_dir()) => {
                return None;
            }
            EventKind::Modify(ModifyKind::Data(_)) if SEES_CLOSING => Self::Writing,
            EventKind::Create(CreateKind::File)
                if SEES_CLOSING && event.paths.iter().any(is_empty) =>
            {
                Self::Writing
            }
            EventKind::Create(CreateKind::Folder) => Self::NewFolder,
            _ => Self::Other,
        })
    }
}

/// The changes in one folder since it was last quiet.
struct Burst {
    first: Instant,
    last: Instant,
    paths: BTreeSet<PathBuf>,
    open: BTreeSet<PathBuf>,
    has_new_folder: bool,
}

impl Burst {
    fn quiet_at(&self) -> Instant {
        if !self.open.is_empty() {
            self.last + QUIET_WHILE_OPEN
        } else if self.has_new_folder {
            self.last + LONGEST_QUIET
        } else {
            self.last + (QUIET + (self.last - self.first)).min(LONGEST_QUIET)
        }
    }
}

/// The changes that have not been acted on, by folder. Each folder becomes quiet on its own, so a
/// file that never stops changing doesn't hold the other folders up.
#[derive(Default)]
pub(crate) struct PendingChanges(BTreeMap<PathBuf, Burst>);

impl PendingChanges {
    pub(crate) fn note(
        &mut self,
        now: Instant,
        folder: PathBuf,
        path: PathBuf,
        change: FileChange,
    ) {
        if change != FileChange::Writing {
            for burst in self.0.values_mut() {
                if burst.open.remove(&path) {
                    burst.last = now;
                }
            }
        }
        if change != FileChange::Closed {
            let burst = self.0.entry(folder).or_insert_with(|| Burst {
                first: now,
                last: now,
                paths: BTreeSet::new(),
                open: BTreeSet::new(),
                has_new_folder: false,
            });
            burst.last = now;
            if change == FileChange::Writing {
                burst.open.insert(path.clone());
            }
            burst.has_new_folder |= change == FileChange::NewFolder;
            burst.paths.insert(path);
        }
    }

    /// When the next folder will be quiet, unless it changes again.
    pub(crate) fn wake_at(&self) -> Option<Instant> {
        self.0.values().map(Burst::quiet_at).min()
    }

    /// Removes and returns the changed paths of the folders that are quiet.
    pub(crate) fn take_quiet(&mut self, now: Instant) -> Vec<PathBuf> {
        let quiet = self.0.extract_if(.., |_, burst| burst.quiet_at() <= now);
        quiet.flat_map(|(_, burst)| burst.paths).collect()
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.values().flat_map(|burst| &burst.paths)
    }
}

#[cfg(test)]
mod tests {
    use super::FileChange::{Closed, NewFolder, Other, Writing};
    use super::*;

    /// The millisecond at which each path is acted on, given the milliseconds of the changes.
    fn outcome(changes: &[(u64, &str, FileChange)]) -> Vec<(u64, String)> {
        let (start, mut pending, mut taken) = (Instant::now(), PendingChanges::default(), vec![]);
        for time in 0..20_000 {
            let now = start + Duration::from_millis(time);
            for &(_, path, change) in changes.iter().filter(|change| change.0 == time) {
                pending.note(now, path[..1].into(), path.into(), change);
            }
            let quiet = pending.take_quiet(now).into_iter();
            taken.extend(quiet.map(|path| (time, path.display().to_string())));
        }
        taken
    }

    #[test]
    fn an_upload_that_pauses_is_waited_for_while_other_folders_go_on() {
        let changes = [
            (0, "a/big", Writing),
            (1000, "b/small", Writing),
            (1000, "b/small", Closed),
            (6000, "a/big", Writing),
            (7000, "a/big", Closed),
        ];
        assert_eq!(
            outcome(&changes),
            [
                (1000 + QUIET.as_millis() as u64, "b/small".into()),
                (9000, "a/big".into())
            ]
        );
    }

    #[test]
    fn the_longer_changes_go_on_the_longer_a_pause_may_be() {
        let changes = [0, 40, 120, 280, 600, 1200, 2400, 3500].map(|time| (time, "a/x", Other));
        assert_eq!(outcome(&changes), [(5500, "a/x".into())]);
        assert_eq!(outcome(&[(0, "a", NewFolder)]), [(2000, "a".into())]);
    }

    #[test]
    fn a_file_that_stays_open_counts_in_the_end_and_one_that_is_only_closed_never_does() {
        let changes = [(0, "a/x", Writing), (0, "b/x", Closed)];
        assert_eq!(outcome(&changes), [(10_000, "a/x".into())]);
    }
}
