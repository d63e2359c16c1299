//! Follows hand-written relative paths inside one folder, and never out of it.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use crate::listing::{Entry, Kind, Listing};
use crate::wording::{nearest, quoted};

/// Why a path leads to nothing usable. Each message continues a sentence that starts with the
/// quoted path.
#[derive(Debug, thiserror::Error)]
pub(crate) enum PathError {
    #[error("was not found{}", .near.as_ref().map(|near| format!("; did you mean {}?", quoted(near))).unwrap_or_default())]
    Missing { near: Option<String> },
    #[error("leaves the resource's folder; put the file inside it and give its path from there")]
    Outside,
    #[error("leaves the resource's folder through the link {}; replace the link with a copy", quoted(.0))]
    LinkedOutside(String),
    #[error("could be {} or {}; match the letter case of one", quoted(.0), quoted(.1))]
    Ambiguous(String, String),
    #[error(r"has a control character in it; in JSON a backslash must be doubled (\\), or write / instead")]
    ControlCharacter,
    #[error("can't be read: {0}")]
    Unreadable(#[from] io::Error),
}

/// Something that exists inside a [`Tree`].
#[derive(Clone)]
pub(crate) struct Found {
    /// From the tree's root, with forward slashes, spelled as on disk.
    pub path: String,
    /// The path after links are followed, which identifies the file.
    pub real_path: String,
    pub location: PathBuf,
    pub kind: Kind,
}

/// A folder and what is under it. Each subfolder is listed once, so a tree is a snapshot and should
/// be short-lived.
pub(crate) struct Tree {
    root: PathBuf,
    listings: Mutex<HashMap<PathBuf, Arc<Listing>>>,
}

impl Tree {
    pub fn new(root: &Path) -> Self {
        Self {
            root: root.to_owned(),
            listings: Mutex::default(),
        }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Finds the file or folder at a relative path. The path may use either slash, `.` and `..`,
    /// and any letter case.
    pub fn find(&self, written: &str) -> Result<Found, PathError> {
        self.walk(written, true)
    }

    /// Like `find`, for a search that expects many misses and so wants no suggestions.
    pub fn find_quickly(&self, written: &str) -> Result<Found, PathError> {
        self.walk(written, false)
    }

    fn walk(&self, written: &str, suggests: bool) -> Result<Found, PathError> {
        let parts = components(written)?;
        let mut found = Found {
            path: String::new(),
            real_path: String::new(),
            location: self.root.clone(),
            kind: Kind::Folder,
        };
        for (index, part) in parts.iter().enumerate() {
            if found.kind != Kind::Folder {
                return Err(PathError::Missing { near: None });
            }
            let listing = self.list(&found)?;
            found = match listing.matches(part)[..] {
                [entry] => self.enter(&found, entry)?,
                [first, second, ..] => {
                    return Err(PathError::Ambiguous(
                        first.name.clone(),
                        second.name.clone(),
                    ));
                }
                [] if !suggests => return Err(PathError::Missing { near: None }),
                [] => {
                    let near = nearest(
                        part,
                        listing.without_clutter().map(|entry| entry.name.as_str()),
                    );
                    let with_rest = |path: String| {
                        parts[index + 1..]
                            .iter()
                            .fold(path, |path, part| join(&path, part))
                    };
                    return Err(PathError::Missing {
                        near: near.map(|name| with_rest(join(&found.path, name))),
                    });
                }
            };
        }
        Ok(found)
    }

    pub fn list(&self, folder: &Found) -> io::Result<Arc<Listing>> {
        let mut listings = self.listings.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(listing) = listings.get(&folder.location) {
            return Ok(listing.clone());
        }
        let listing = Arc::new(Listing::read(&folder.location)?);
        listings.insert(folder.location.clone(), listing.clone());
        Ok(listing)
    }

    /// Steps from `folder` to one of its entries. Every step passes here, so this is the one check
    /// on links.
    pub fn enter(&self, folder: &Found, entry: &Entry) -> Result<Found, PathError> {
        let path = join(&folder.path, &entry.name);
        let real_path = if entry.is_link && entry.kind != Kind::Other {
            let target = entry.location.canonicalize()?;
            let Ok(inside) = target.strip_prefix(self.root.canonicalize()?) else {
                return Err(PathError::LinkedOutside(path));
            };
            inside.iter().fold(String::new(), |path, part| {
                join(&path, &part.to_string_lossy())
            })
        } else {
            join(&folder.real_path, &entry.name)
        };
        Ok(Found {
            path,
            real_path,
            location: entry.location.clone(),
            kind: entry.kind,
        })
    }
}

/// The names along a relative path, with `.` and `..` worked out.
pub(crate) fn components(written: &str) -> Result<Vec<&str>, PathError> {
    if is_absolute(written) {
        return Err(PathError::Outside);
    }
    if written.contains(char::is_control) {
        return Err(PathError::ControlCharacter);
    }
    let mut parts = Vec::new();
    for part in written.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop().ok_or(PathError::Outside)?,
            name => parts.push(name),
        }
    }
    Ok(parts)
}

/// Applies the rules of every operating system, so that a resource behaves the same on all of them.
pub(crate) fn is_absolute(written: &str) -> bool {
    matches!(written.as_bytes(), [b'/' | b'\\', ..] | [b'a'..=b'z' | b'A'..=b'Z', b':', ..])
}

pub(crate) fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() {
        name.to_owned()
    } else {
        format!("{folder}/{name}")
    }
}

pub(crate) fn parent(path: &str) -> &str {
    path.rsplit_once(['/', '\\'])
        .map_or("", |(parent, _)| parent)
}

/// Returns a path's extension in lower case, or an empty string if it has none.
pub(crate) fn extension(path: &str) -> String {
    Path::new(path)
        .extension()
        .map(|extension| extension.to_string_lossy().to_lowercase())
        .unwrap_or_default()
}
