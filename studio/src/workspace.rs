//! The files and the current animation that an operation works with.

use std::path::Path;

use serde_json::Value as Json;
use whipcord_entities::text::escape_controls;
use whipcord_motion::Animation;
use whipcord_retarget::Model;
use whipcord_studio_edits::project::Project;

use crate::error::{Error, Result};
use crate::folder::{Folder, extension};
use crate::input::read_animation;
use crate::literal::Syntax;

#[derive(Debug, Default)]
pub(crate) struct Workspace {
    pub folder: Folder,
    /// The animation that an MCP session is working on.
    pub current: Option<Animation>,
    /// The folder's project, if it has one. Its open animation is then the current one.
    pub project: Option<Project>,
    /// Why the project's open animation can't be read.
    pub unreadable: Option<String>,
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
        let real = path.canonicalize()?;
        let within = self.folder.root().or(real.ancestors().last());
        Model::open(path, within.unwrap_or(&real))
    }

    /// Writes JSON that people can edit. It refuses the extensions of models, pictures and scripts,
    /// so that a mistyped `-o` can't destroy one.
    pub fn write_json(&self, path: &Path, json: &Json) -> Result<()> {
        if [
            "glb", "gltf", "vrm", "vrma", "fbx", "bin", "png", "gif", "js", "lua",
        ]
        .contains(&extension(path).as_str())
        {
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
