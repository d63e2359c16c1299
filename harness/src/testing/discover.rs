//! Finding test files.

use std::path::PathBuf;

use whipcord_resources::{JAVASCRIPT_EXTENSIONS, Language, Resource};

use crate::Subject;
use crate::walk::own_files;

/// A `*.test.js`, `*.test.ts`, `*.test.lua` or `*.test.cs`.
#[derive(Clone, Debug)]
pub struct TestFile {
    /// The resource that contains the file. A file outside any resource tests the whole server.
    pub(super) resource: Option<Resource>,
    /// The folder of that resource, or of the server. The file's `require` resolves paths from
    /// here.
    pub(super) home: PathBuf,
    /// The file's path relative to `home`, with forward slashes.
    pub(super) relative: String,
    /// The file's path relative to the server's folder.
    pub(super) name: String,
    pub(super) language: Language,
}

impl TestFile {
    /// Returns the file's full path.
    pub fn path(&self) -> PathBuf {
        self.home.join(&self.relative)
    }
}

/// The subject's test files: its resources' in the order that they start, and then the server's
/// own.
pub fn discover(subject: &Subject) -> Vec<TestFile> {
    let root = &subject.folder.root;
    let is_server = subject.is_whole() && subject.resources().all(|resource| resource.dir != *root);
    let homes = subject
        .resources()
        .map(|resource| (Some(resource), &resource.dir))
        .chain(is_server.then_some((None, root)));
    let mut files = Vec::new();
    for (resource, home) in homes {
        for relative in own_files(home) {
            let language = match relative.to_lowercase().rsplit_once(".test.") {
                Some((_, "lua")) => Language::Lua,
                Some((_, ending)) if ending == "cs" || JAVASCRIPT_EXTENSIONS.contains(&ending) => {
                    Language::JavaScript
                }
                _ => continue,
            };
            let path = home.join(&relative);
            let name = path
                .strip_prefix(root)
                .unwrap_or(&path)
                .to_string_lossy()
                .into();
            files.push(TestFile {
                resource: resource.cloned(),
                home: home.clone(),
                relative,
                name,
                language,
            });
        }
    }
    files
}
