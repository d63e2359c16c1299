//! Opens a server folder.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::catalog::Catalog;
use crate::layout::{self, CATALOG_FILE, DATA_FOLDER, SETTINGS_FILE};
use crate::listing::Listing;
use crate::problem::Problem;
use crate::scan::{self, Loaded};
use crate::settings::{AllSettings, ExtraSettings, Origins, Settings, WebSettings};
use crate::text::read_text;
use crate::tree::{PathError, Tree};
use crate::wording::{printable, quoted};

/// A server folder whose settings, catalog and skeleton have been read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ServerFolder {
    /// The absolute path of the folder where `server.json` and `data/` belong.
    #[serde(with = "crate::serde_path")]
    pub root: PathBuf,
    /// The defaults, then `server.json`, then the overrides.
    pub settings: Settings,
    /// From `catalog.json`, if there is one.
    pub catalog: Option<Catalog>,
    /// The file that the `skeleton` setting names.
    pub skeleton: Option<SkeletonFile>,
    /// What looks like a mistake, but doesn't stop the start.
    pub warnings: Vec<Problem>,
    origins: Origins,
    /// The settings that [`Settings`] has no field for. They come from the same places.
    // This field stays last, so that a folder that was serialised without it can still be read.
    #[serde(default)]
    pub extra_settings: ExtraSettings,
}

/// A skeleton file, decoded but not parsed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SkeletonFile {
    /// Where it was found.
    #[serde(with = "crate::serde_path")]
    pub path: PathBuf,
    /// Its text, as [`read_text`] gives it.
    pub text: String,
}

/// Why a server can't start.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum OpenError {
    /// An override names no setting, or its value doesn't suit the setting: the call is wrong, not
    /// the folder.
    #[error("--set {}: {message}", printable(key))]
    Override {
        /// The key as it was given.
        key: String,
        /// What is wrong with it or its value.
        message: String,
    },
    /// The folder is missing or unreadable, or holds neither a server nor a resource.
    #[error(transparent)]
    Folder(Problem),
    /// The settings, the catalog or the skeleton can't be used. Displays one problem a line.
    #[error("{}", .0.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))]
    Files(Vec<Problem>),
}

impl ServerFolder {
    /// Opens a server folder, its `resources/` folder, a single resource, or any folder of
    /// resources.
    ///
    /// Each override is a key of `server.json` and a value: JSON if that suits the setting,
    /// otherwise plain text, in which commas separate the items of a list.
    ///
    /// ```
    /// use whipcord_resources::ServerFolder;
    ///
    /// # let scratch = tempfile::tempdir()?;
    /// # let dir = scratch.path();
    /// std::fs::write(dir.join("server.json"), r#"{ "port": 7000, "maxPlayers": 8 }"#)?;
    /// let folder = ServerFolder::open(dir, &[("maxPlayers".into(), "64".into())])?;
    /// assert_eq!((folder.settings.port, folder.settings.max_players), (7000, 64));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn open(dir: &Path, overrides: &[(String, String)]) -> Result<Self, OpenError> {
        // The overrides are checked on their own first, so that a wrong argument is reported
        // whatever state the folder is in.
        apply_overrides(&mut AllSettings::default(), overrides)?;

        let root = layout::find_root(dir).map_err(OpenError::Folder)?;
        let listing = Listing::read(&root)
            .map_err(|cause| OpenError::Folder(Problem::unreadable(&root, &cause)))?;
        let location_of = |name| listing.get(name).map(|entry| entry.location.as_path());

        let from_file = location_of(SETTINGS_FILE)
            .map(AllSettings::read)
            .transpose()
            .map_err(OpenError::Files)?;
        let (mut settings, origins) = from_file.unwrap_or_default();
        apply_overrides(&mut settings, overrides)?;
        if let Some(conflict) = settings.extra.web.as_ref().and_then(WebSettings::conflict) {
            let place = location_of(SETTINGS_FILE).unwrap_or(&root);
            return Err(OpenError::Files(vec![Problem::error(place, conflict)]));
        }

        let catalog = location_of(CATALOG_FILE)
            .map(Catalog::read)
            .transpose()
            .map_err(OpenError::Files)?;
        let skeleton = settings
            .main
            .skeleton
            .as_deref()
            .map(|written| read_skeleton(&root, written, &origins));
        let skeleton = skeleton
            .transpose()
            .map_err(|problem| OpenError::Files(vec![problem]))?;
        let warnings = layout::overlooked_files(&listing);
        Ok(Self {
            root,
            settings: settings.main,
            catalog,
            skeleton,
            warnings,
            origins,
            extra_settings: settings.extra,
        })
    }

    /// Where the server keeps what it writes. It may not exist yet.
    pub fn data_dir(&self) -> PathBuf {
        self.root.join(DATA_FOLDER)
    }

    /// Finds and reads the resources as they are on disk now. The settings are not read again.
    ///
    /// ```
    /// use whipcord_resources::{ServerFolder, Severity};
    ///
    /// # let scratch = tempfile::tempdir()?;
    /// # let dir = scratch.path();
    /// # std::fs::create_dir_all(dir.join("resources/nameless"))?;
    /// std::fs::write(dir.join("resources/nameless/package.json"), "{}")?;
    /// let loaded = ServerFolder::open(dir, &[])?.load();
    /// // A broken resource is left out, and a problem says why.
    /// assert!(loaded.resources.is_empty());
    /// assert_eq!(loaded.problems[0].severity, Severity::Error);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn load(&self) -> Loaded {
        let mut loaded = scan::scan(
            &self.root,
            self.settings.resources.as_deref(),
            self.extra_settings.edition,
            &self.origins,
        );
        for resource in &mut loaded.resources {
            resource.is_trusted = self.extra_settings.trusts(&resource.name);
        }
        let (sections, file) = (&self.extra_settings.config, self.root.join(SETTINGS_FILE));
        loaded
            .problems
            .extend(crate::config::apply(sections, &mut loaded.resources, &file));
        loaded
    }
}

fn apply_overrides(
    settings: &mut AllSettings,
    overrides: &[(String, String)],
) -> Result<(), OpenError> {
    overrides.iter().try_for_each(|(key, value)| {
        let refused = settings.apply_override(key, value);
        refused.map_err(|error| OpenError::Override {
            key: key.clone(),
            message: error.message,
        })
    })
}

fn read_skeleton(root: &Path, written: &str, origins: &Origins) -> Result<SkeletonFile, Problem> {
    let path = match Tree::new(root).find(written) {
        Ok(found) => Ok(found.location),
        // Unlike a resource's author, the server's owner may point anywhere.
        Err(PathError::Outside | PathError::LinkedOutside(_)) => {
            let elsewhere = root.join(written.replace('\\', "/"));
            if elsewhere.exists() {
                Ok(elsewhere)
            } else {
                Err(PathError::Missing { near: None })
            }
        }
        Err(error) => Err(error),
    };
    let path = path.map_err(|error| {
        origins.error_about(
            root,
            "skeleton",
            written,
            format!("the skeleton {} {error}", quoted(written)),
        )
    })?;
    Ok(SkeletonFile {
        text: read_text(&path)?,
        path,
    })
}
