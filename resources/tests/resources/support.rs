//! A throwaway folder to lay a server out in.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use whipcord_resources::{Loaded, OpenError, Problem, Resource, Scripts, ServerFolder, Severity};

pub struct Site(TempDir);

impl Site {
    pub fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn server() -> Self {
        let site = Self::empty();
        fs::create_dir(site.path("resources")).unwrap();
        site
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root().join(relative)
    }

    pub fn file(self, relative: &str, content: impl AsRef<[u8]>) -> Self {
        fs::write(self.with_parents(relative), content).unwrap();
        self
    }

    /// Empty files under `folder`.
    pub fn files(self, folder: &str, names: &[&str]) -> Self {
        names.iter().fold(self, |site, name| {
            site.file(&format!("{folder}/{name}"), "")
        })
    }

    /// A file that takes no room on disk.
    pub fn sparse_file(self, relative: &str, size: u64) -> Self {
        fs::File::create(self.with_parents(relative))
            .unwrap()
            .set_len(size)
            .unwrap();
        self
    }

    #[cfg(unix)]
    pub fn link(self, relative: &str, target: impl AsRef<Path>) -> Self {
        std::os::unix::fs::symlink(target, self.with_parents(relative)).unwrap();
        self
    }

    /// A manifest with the name on line 2 and the inside of its `kcds` section on line 4.
    pub fn manifest(self, folder: &str, name: &str, section: &str) -> Self {
        let manifest =
            format!("{{\n  \"name\": \"{name}\",\n  \"kcds\": {{\n{section}\n  }}\n}}\n");
        self.file(&format!("{folder}/package.json"), manifest)
    }

    pub fn resource_at(self, folder: &str, name: &str) -> Self {
        self.manifest(folder, name, "")
            .files(folder, &["server.js"])
    }

    /// `resources/<name>`, with a `server.js`.
    pub fn resource(self, name: &str, section: &str) -> Self {
        let folder = format!("resources/{name}");
        self.manifest(&folder, name, section)
            .files(&folder, &["server.js"])
    }

    pub fn open(&self, overrides: &[(&str, &str)]) -> Result<ServerFolder, OpenError> {
        let overrides: Vec<_> = overrides
            .iter()
            .map(|&(key, value)| (key.to_owned(), value.to_owned()))
            .collect();
        ServerFolder::open(self.root(), &overrides)
    }

    pub fn load(&self) -> Loaded {
        self.open(&[]).unwrap().load()
    }

    /// The one resource, which must load without even a warning.
    #[track_caller]
    pub fn only_resource(&self) -> Resource {
        let mut loaded = self.load();
        assert_eq!(loaded.problems, []);
        assert_eq!(loaded.resources.len(), 1);
        loaded.resources.remove(0).resource
    }

    fn with_parents(&self, relative: &str) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }
}

pub fn names(loaded: &Loaded) -> Vec<&str> {
    loaded
        .resources
        .iter()
        .map(|resource| resource.name.as_str())
        .collect()
}

pub fn paths(scripts: &Option<Scripts>) -> Vec<&str> {
    scripts
        .iter()
        .flat_map(|scripts| &scripts.files)
        .map(|script| script.path.as_str())
        .collect()
}

pub fn sent(resource: &Resource) -> Vec<&str> {
    resource
        .client_files
        .iter()
        .map(|file| file.path.as_str())
        .collect()
}

/// The one problem, which must be of this severity and say this.
#[track_caller]
pub fn only<'a>(problems: &'a [Problem], severity: Severity, says: &str) -> &'a Problem {
    let [problem] = problems else {
        panic!("expected one problem saying {says:?}, got {problems:#?}")
    };
    assert_eq!(problem.severity, severity, "{problem}");
    assert!(
        problem.message.contains(says),
        "{:?} doesn't say {says:?}",
        problem.message
    );
    problem
}
