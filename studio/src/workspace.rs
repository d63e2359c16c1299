//! The files and the current animation that an operation works with.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use serde_json::Value as Json;
use whipcord_entities::text::{escape_controls, quote};
use whipcord_motion::Animation;
use whipcord_retarget::Model;
use whipcord_studio_edits::project::{FILE, Project};

use crate::error::{Error, Result};
use crate::folder::{Folder, extension};
use crate::input::read_animation;
use crate::literal::Syntax;
use crate::project::content::{Kind, Stamp, stamp};

/// Each with its name in the model, and its path.
pub(crate) type LinkedFiles = Vec<(String, PathBuf)>;

#[derive(Debug, Default)]
pub(crate) struct Workspace {
    pub folder: Folder,
    /// The animation that an MCP session is working on.
    pub current: Option<Animation>,
    /// The folder's project, if it has one. Its open animation is then the current one.
    pub project: Option<Project>,
    /// Why the project's open animation can't be read.
    pub unreadable: Option<String>,
    /// The output of the call that is running in a project. It is written later, as part of a step.
    pub step_output: Option<PathBuf>,
    /// For each model that has been asked about, its stamp then and the files that it needs.
    pub linked: RefCell<HashMap<PathBuf, (Stamp, LinkedFiles)>>,
}

impl Workspace {
    /// Reads an animation's file, or returns the current animation if there is no path.
    pub fn animation(&self, path: Option<&Path>) -> Result<Animation> {
        let none = || {
            Error::Usage(
                "there is no current animation: import one, or give a file as animation".into(),
            )
        };
        if let (None, Some(reason)) = (path, &self.unreadable) {
            return Err(Error::Work(reason.clone()));
        }
        match path {
            Some(path) => Ok(read_animation(&self.folder.resolve(path)?)?),
            None => self.current.clone().ok_or_else(none),
        }
    }

    /// Opens a model. Its other files may be anywhere that the studio may read.
    pub fn open_model(&self, path: &Path) -> std::result::Result<Model, whipcord_retarget::Error> {
        let real = dunce::canonicalize(path)?;
        let within = self.folder.root().or(real.ancestors().last());
        Model::open(path, within.unwrap_or(&real))
    }

    /// Returns the files with a model's buffers and images. It reads the model only if one of them has changed.
    pub fn linked_files(
        &self,
        model: &Path,
    ) -> std::result::Result<LinkedFiles, whipcord_retarget::Error> {
        if let Some((known, files)) = self.linked.borrow().get(model)
            && *known == stamp(model)
            && files.iter().all(|(_, path)| path.is_file())
        {
            return Ok(files.clone());
        }
        let (stamp, mut files) = (stamp(model), self.open_model(model)?.linked_files()?);
        // They are compared with the folder's paths, which on Windows lack the prefix of a canonical one.
        files
            .iter_mut()
            .for_each(|(_, path)| *path = dunce::simplified(path).into());
        self.linked
            .borrow_mut()
            .insert(model.into(), (stamp, files.clone()));
        Ok(files)
    }

    /// Like [`linked_files`](Self::linked_files), for a model that is to be copied with them. Messages call it `name`.
    pub fn linked_within_folder(&self, model: &Path, name: &Path) -> Result<LinkedFiles> {
        let linked = self
            .linked_files(model)
            .map_err(|cause| Error::about(name, cause))?;
        let within = |(own, path): (String, PathBuf)| {
            if Path::new(&own)
                .components()
                .any(|part| part == Component::ParentDir)
            {
                let cause = format!(
                    "needs {}, which is above its folder; export it as a .glb",
                    quote(&own)
                );
                return Err(Error::about(name, cause));
            }
            Ok((own.trim_start_matches("./").into(), path))
        };
        linked.into_iter().map(within).collect()
    }

    /// Writes JSON that people can edit. It refuses the extensions of models, pictures, sounds and scripts, and a
    /// project's own file, so that a mistyped `-o` can't destroy one.
    pub fn write_json(&self, path: &Path, json: &Json) -> Result<()> {
        if path
            .file_name()
            .is_some_and(|name| name.eq_ignore_ascii_case(FILE))
        {
            return Err(Error::Usage(format!(
                "{FILE} is the name of a project's own file"
            )));
        }
        let is_media = Kind::of(path).is_some_and(|kind| kind != Kind::Animation);
        if is_media || ["bin", "gif", "js", "ts", "lua"].contains(&extension(path).as_str()) {
            return Err(Error::Usage(format!(
                "the result is JSON, so {} should end in .json",
                shown(path)
            )));
        }
        self.folder.write(path, &Syntax::json_file(json))
    }
}

/// Formats a path for a message.
pub(crate) fn shown(path: &Path) -> String {
    escape_controls(&path.to_string_lossy()).into_owned()
}
