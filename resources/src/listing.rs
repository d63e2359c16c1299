//! One folder's entries, looked up as Windows would: without regard to letter case.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    File,
    Folder,
    /// A device, a pipe, or a link that leads nowhere.
    Other,
}

pub(crate) struct Entry {
    pub name: String,
    pub location: PathBuf,
    /// For a link, the kind of what it leads to.
    pub kind: Kind,
    pub is_link: bool,
}

/// Whether searches of a server folder skip the file or folder with this name.
///
/// They skip what is hidden, and the folders that npm and the archiver of macOS create.
///
/// ```
/// use whipcord_resources::is_skipped_name;
///
/// assert!(is_skipped_name(".git") && is_skipped_name("node_modules"));
/// assert!(!is_skipped_name("stream"));
/// ```
pub fn is_skipped_name(name: &str) -> bool {
    name.starts_with('.') || is_one_of(name, ["node_modules", "__MACOSX"])
}

fn is_one_of(name: &str, names: [&str; 2]) -> bool {
    names.iter().any(|other| other.eq_ignore_ascii_case(name))
}

impl Entry {
    /// Whether searches skip it, or it is one of the files that Windows Explorer leaves in folders.
    fn is_clutter(&self) -> bool {
        is_skipped_name(&self.name) || is_one_of(&self.name, ["Thumbs.db", "desktop.ini"])
    }
}

#[derive(Default)]
pub(crate) struct Listing {
    /// Sorted by name, so that nothing depends on the file system's order.
    pub entries: Vec<Entry>,
    by_folded_name: HashMap<String, Vec<usize>>,
}

impl Listing {
    pub fn read(dir: &Path) -> io::Result<Self> {
        let mut entries = Vec::new();
        for entry in dir.read_dir()? {
            let entry = entry?;
            let (location, own_type) = (entry.path(), entry.file_type()?);
            let is_link = own_type.is_symlink();
            let target_type = if is_link {
                location.metadata().ok().map(|m| m.file_type())
            } else {
                Some(own_type)
            };
            let kind = match target_type {
                Some(target) if target.is_file() => Kind::File,
                Some(target) if target.is_dir() => Kind::Folder,
                _ => Kind::Other,
            };
            entries.push(Entry {
                name: entry.file_name().to_string_lossy().into_owned(),
                location,
                kind,
                is_link,
            });
        }
        entries.sort_by(|a, b| (&a.name, &a.location).cmp(&(&b.name, &b.location)));
        let mut by_folded_name: HashMap<_, Vec<_>> = HashMap::new();
        for (index, entry) in entries.iter().enumerate() {
            by_folded_name
                .entry(fold(&entry.name))
                .or_default()
                .push(index);
        }
        Ok(Self {
            entries,
            by_folded_name,
        })
    }

    /// The entry spelled exactly `name` if there is one, otherwise all that differ from it only in
    /// case.
    pub fn matches(&self, name: &str) -> Vec<&Entry> {
        let indices = self.by_folded_name.get(&fold(name)).into_iter().flatten();
        let alike: Vec<_> = indices.map(|&index| &self.entries[index]).collect();
        match alike.iter().find(|entry| entry.name == name) {
            Some(&exact) => vec![exact],
            None => alike,
        }
    }

    pub fn get(&self, name: &str) -> Option<&Entry> {
        self.matches(name).into_iter().next()
    }

    pub fn folder(&self, name: &str) -> Option<&Entry> {
        self.get(name).filter(|entry| entry.kind == Kind::Folder)
    }

    pub fn without_clutter(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| !entry.is_clutter())
    }
}

/// The form in which names are compared. Accents are composed, because macOS archives store them
/// apart.
pub(crate) fn fold(name: &str) -> String {
    if name.is_ascii() {
        name.to_ascii_lowercase()
    } else {
        name.nfc().flat_map(char::to_lowercase).collect()
    }
}
