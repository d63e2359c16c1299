//! A resource, read and ready to run.

use std::fs::File;
use std::ops::{Deref, DerefMut};
use std::path::PathBuf;
use std::{fmt, io};

use serde::{Deserialize, Serialize};
use whipcord_entities::text::model_key;

use crate::edition::Edition;
use crate::engine::JsEngine;

/// A resource that loaded without errors. Its scripts are in memory, and every resource that it
/// requires loaded too.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resource {
    /// The manifest's `name`. It may hold spaces and slashes, so it is not safe as a file name.
    pub name: String,
    /// The folder that holds the manifest.
    #[serde(with = "crate::serde_path")]
    pub dir: PathBuf,
    /// False when the settings list resources, and this is neither listed nor required by one that
    /// is.
    pub autostart: bool,
    /// What runs on the server.
    pub server: Option<Scripts>,
    /// What runs on each client.
    pub client: Option<Scripts>,
    /// The names that it may register as exports.
    pub exports: Vec<String>,
    /// The resources that start before it, including optional ones that aren't there.
    pub requires: Vec<Dependency>,
    /// What an uncaught error does to it.
    pub error_behavior: ErrorBehavior,
    /// What clients download, sorted by path.
    pub client_files: Vec<ClientFile>,
}

impl Resource {
    /// The file that clients download under this path, in any letter case.
    pub fn client_file(&self, path: &str) -> Option<&ClientFile> {
        let files = &self.client_files;
        let exact = files.binary_search_by(|file| file.path.as_str().cmp(path));
        exact.ok().map(|index| &files[index]).or_else(|| {
            let key = model_key(path);
            files.iter().find(|file| model_key(&file.path) == key)
        })
    }

    /// Opens a [client file](Self::client_file), and gives its present size with it.
    pub fn open_client_file(&self, path: &str) -> io::Result<(u64, File)> {
        let file = self.client_file(path).ok_or(io::ErrorKind::NotFound)?;
        let metadata = file.source.metadata()?;
        // Opening a named pipe would wait for a writer.
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a file"));
        }
        Ok((metadata.len(), File::open(&file.source)?))
    }
}

/// A [`Resource`] together with its edition. It dereferences to the resource.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LoadedResource {
    /// Its scripts, its files and the rest of its manifest.
    pub resource: Resource,
    /// The edition that its manifest names, or else the server's `edition` setting.
    #[serde(default)]
    pub edition: Edition,
    /// The engine that its manifest names, or else its edition's. It runs only JavaScript.
    #[serde(default)]
    pub engine: JsEngine,
    /// Its section of the setting `config`, over the defaults in its manifest.
    #[serde(default)]
    pub config: crate::Config,
    /// What runs its server scripts, unless the sandbox does. C#'s scripts have JavaScript as their
    /// `language`, whose conventions they share, and a `.dll` has its hash as its source.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub runtime: Option<crate::Runtime>,
    /// Whether the setting `trust` lists it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_trusted: bool,
}

impl LoadedResource {
    /// Pairs a resource with the edition that it runs in, and that edition's engine.
    pub fn new(resource: Resource, edition: Edition) -> Self {
        Self {
            resource,
            edition,
            engine: JsEngine::default_in(edition),
            config: crate::Config::new(),
            runtime: None,
            is_trusted: false,
        }
    }

    /// Runs its JavaScript on this engine instead.
    #[must_use]
    pub fn with_engine(self, engine: JsEngine) -> Self {
        Self { engine, ..self }
    }
}

/// Gives the resource edition 1, which is how it ran before there were editions.
impl From<Resource> for LoadedResource {
    fn from(resource: Resource) -> Self {
        Self::new(resource, Edition::One)
    }
}

impl Deref for LoadedResource {
    type Target = Resource;

    fn deref(&self) -> &Resource {
        &self.resource
    }
}

impl DerefMut for LoadedResource {
    fn deref_mut(&mut self) -> &mut Resource {
        &mut self.resource
    }
}

/// The scripts of one side.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scripts {
    /// The language of all of them.
    pub language: Language,
    /// In running order: shared scripts, then the side's own.
    pub files: Vec<Script>,
}

/// A script or a module.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Script {
    /// From the resource's folder, with forward slashes, spelled as on disk.
    pub path: String,
    /// The text, as [`read_text`](crate::read_text) gives it.
    pub source: String,
}

/// A scripting language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Language {
    /// JavaScript or TypeScript.
    JavaScript,
    /// Lua 5.4.
    Lua,
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::JavaScript => "JavaScript",
            Self::Lua => "Lua",
        })
    }
}

/// A resource that another one needs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dependency {
    /// The name of the resource needed.
    pub name: String,
    /// Whether the dependant runs without it.
    pub optional: bool,
}

/// What happens to a resource after an error that it doesn't catch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ErrorBehavior {
    /// It is stopped.
    #[default]
    Stop,
    /// It is stopped, then started again.
    Restart,
    /// It goes on running.
    Continue,
}

/// A file that clients download.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClientFile {
    /// From the resource's folder, with forward slashes, spelled as on disk.
    pub path: String,
    /// Where the server reads it.
    #[serde(with = "crate::serde_path")]
    pub source: PathBuf,
    /// In bytes, at the time of the scan.
    pub size: u64,
}
