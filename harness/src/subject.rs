//! Resolves a path on the command line to the server or resource that it names.

use std::path::{Path, PathBuf};

use whipcord_resources::{Loaded, OpenError, Problem, Resource, ServerFolder};

/// What to check or test: a whole server, or one resource. A resource is loaded with the server
/// around it, so that its dependencies are found.
#[derive(Debug)]
pub struct Subject {
    /// The server's folder. Its password is removed, because simulated players have none.
    pub folder: ServerFolder,
    /// All of the server's resources.
    pub loaded: Loaded,
    /// The same resources, without their editions.
    #[deprecated(note = "use `loaded`")]
    #[allow(deprecated)]
    pub scan: whipcord_resources::Scan,
    /// The folder of the selected resource, or `None` if the whole server is selected.
    only: Option<PathBuf>,
}

fn has(dir: &Path, name: &str) -> bool {
    dir.read_dir().is_ok_and(|mut entries| {
        entries.any(|entry| entry.is_ok_and(|entry| entry.file_name().eq_ignore_ascii_case(name)))
    })
}

impl Subject {
    /// Opens the subject at `path`, which is a server's or a resource's folder, or any file in one.
    pub fn open(path: &Path) -> Result<Self, OpenError> {
        let mut dir = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        if dir
            .components()
            .any(|part| part == std::path::Component::ParentDir)
        {
            dir = dunce::canonicalize(&dir).unwrap_or(dir);
        }
        if dir.is_file() {
            let is_home = |dir: &&Path| {
                ["package.json", "server.json", "resources"]
                    .iter()
                    .any(|name| has(dir, name))
            };
            dir = dir
                .ancestors()
                .skip(1)
                .find(is_home)
                .unwrap_or(&dir)
                .to_owned();
        }
        let resources = dir.ancestors().skip(1).find(|above| {
            above
                .file_name()
                .is_some_and(|name| name.eq_ignore_ascii_case("resources"))
        });
        if let Some(root) = resources
            .and_then(Path::parent)
            .filter(|_| has(&dir, "package.json"))
        {
            let within = Self::of(root, Some(dir.clone()))?;
            if within.resources().next().is_some() || within.problems().next().is_some() {
                return Ok(within);
            }
        }
        Self::of(&dir, None)
    }

    #[allow(deprecated, reason = "`scan` is released")]
    fn of(root: &Path, only: Option<PathBuf>) -> Result<Self, OpenError> {
        let mut folder = ServerFolder::open(root, &[])?;
        folder.settings.password = None;
        let loaded = folder.load();
        let resources = loaded
            .resources
            .iter()
            .map(|loaded| loaded.resource.clone())
            .collect();
        Ok(Self {
            scan: whipcord_resources::Scan {
                resources,
                problems: loaded.problems.clone(),
            },
            loaded,
            folder,
            only,
        })
    }

    /// Returns the selected resources that loaded successfully.
    pub fn resources(&self) -> impl Iterator<Item = &Resource> {
        self.loaded
            .resources
            .iter()
            .map(|loaded| &loaded.resource)
            .filter(|resource| self.only.as_ref().is_none_or(|only| resource.dir == *only))
    }

    /// Returns the problems in the selected resources' files. For a whole server, this includes the
    /// server's own files.
    pub fn problems(&self) -> impl Iterator<Item = &Problem> {
        let all = self.folder.warnings.iter().chain(&self.loaded.problems);
        all.filter(|problem| {
            self.only
                .as_ref()
                .is_none_or(|only| problem.file.starts_with(only))
        })
    }

    /// Whether the whole server is selected.
    pub fn is_whole(&self) -> bool {
        self.only.is_none()
    }

    /// Returns the server's folder, set to start only `resources` and their dependencies.
    pub fn starting<'a>(&self, resources: impl IntoIterator<Item = &'a Resource>) -> ServerFolder {
        let mut folder = self.folder.clone();
        folder.settings.resources = Some(
            resources
                .into_iter()
                .map(|resource| resource.name.clone())
                .collect(),
        );
        folder
    }
}
