//! Keeps the cache from growing for ever.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use whipcord_resources::sealed::EXTENSION;

/// The file extension of an unfinished download.
pub(super) const PARTIAL_EXTENSION: &str = "part";

/// A download that hasn't grown for this long belongs to a client that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(60 * 60);

/// Removes abandoned downloads, and the least recently used containers that are not `listed` and
/// don't fit in `limit` bytes. Files that can't be removed are skipped.
pub(super) fn trim(limit: u64, dir: &Path, listed: &HashSet<PathBuf>) {
    let mut unlisted = Vec::new();
    let paths = dir
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|found| found.path());
    for path in paths.filter(|path| !listed.contains(path)) {
        let Ok(metadata) = path.metadata() else {
            continue;
        };
        let age = metadata
            .modified()
            .ok()
            .and_then(|time| time.elapsed().ok())
            .unwrap_or_default();
        match path.extension().and_then(OsStr::to_str) {
            Some(EXTENSION) => unlisted.push((age, metadata.len(), path)),
            Some(PARTIAL_EXTENSION) if age > ABANDONED_AFTER => drop(fs::remove_file(path)),
            _ => {}
        }
    }
    unlisted.sort();
    let mut total = 0;
    for (_, size, path) in unlisted {
        total = size.saturating_add(total);
        if total > limit {
            fs::remove_file(path).ok();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;

    #[test]
    fn the_longest_unused_containers_and_abandoned_downloads_go() {
        let dir = tempfile::tempdir().unwrap();
        let ages_in_hours = [
            ("listed.kcdsasset", 900),
            ("old.kcdsasset", 300),
            ("middle.kcdsasset", 200),
            ("new.kcdsasset", 100),
            ("abandoned.part", 2),
            ("running.part", 0),
            ("notes.txt", 900),
        ];
        for (name, hours) in ages_in_hours {
            let file = fs::File::create(dir.path().join(name)).unwrap();
            file.set_len(100).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(hours * 3600))
                .unwrap();
        }
        trim(
            200,
            dir.path(),
            &HashSet::from([dir.path().join("listed.kcdsasset")]),
        );
        let mut left: Vec<_> = dir
            .path()
            .read_dir()
            .unwrap()
            .map(|found| found.unwrap().file_name())
            .collect();
        left.sort();
        assert_eq!(
            left,
            [
                "listed.kcdsasset",
                "middle.kcdsasset",
                "new.kcdsasset",
                "notes.txt",
                "running.part"
            ]
        );
    }
}
