//! A project with its open animation, and what a tool would make of them.

use serde::Deserialize;
use serde_json::Value as Json;
use whipcord_motion::{Animation, Key, Skeleton};
use whipcord_scripting_values::Value;
use whipcord_scripting_values::read::{self, Reader};
use whipcord_studio_edits::lash::Method;
use whipcord_studio_edits::project::Project;
use whipcord_studio_edits::{Edit, Error, Patch, Reach, Turn};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Document {
    pub project: Project,
    pub animation: Animation,
}

impl Default for Document {
    fn default() -> Self {
        Self {
            project: Project::new(""),
            animation: Animation::new(vec![Key::default()]),
        }
    }
}

impl Document {
    /// An animation that is `null`, because its file can't be read, shows as the rest pose.
    pub fn read(project: Json, animation: Json) -> Result<Self, Error> {
        let animation = Some(animation)
            .filter(|json| !json.is_null())
            .map(Value::from);
        let animation =
            animation.map(|value| read::animation(&Reader::new("the animation", &value, 0)));
        Ok(Self {
            project: Project::from_json(project)?,
            animation: animation.transpose()?.unwrap_or(Self::default().animation),
        })
    }

    /// Applies one of the tools that a drag can call, with the same edit that the studio will apply
    /// when the drag ends. A lash that would take too long to make is left as it is.
    pub fn drafted(
        &self,
        tool: &str,
        mut arguments: Json,
        skeleton: &Skeleton,
    ) -> Result<Self, Error> {
        let invalid = |error: serde_json::Error| Error::Usage(error.to_string());
        let edit: Box<dyn Edit> = match tool {
            "scene" => {
                return Ok(Self {
                    project: self.project.patched(arguments["with"].take())?,
                    animation: self.animation.clone(),
                });
            }
            "patch" => Box::new(Patch::new(arguments["with"].take())),
            "turn" => Box::new(Turn::deserialize(arguments).map_err(invalid)?),
            "reach" => Box::new(Reach::deserialize(arguments).map_err(invalid)?),
            "lash" => {
                let project = self.project.with_lash_settings(arguments)?;
                let mut lash = project.lash().transpose()?;
                if let Some(Method::Designed(design)) = lash.as_mut().map(|lash| &mut lash.method) {
                    design.is_draft = true;
                }
                let made = lash
                    .map(|lash| lash.apply(&self.animation, skeleton))
                    .transpose()?;
                let animation = made.map_or_else(|| self.animation.clone(), |made| made.animation);
                return Ok(Self { project, animation });
            }
            _ => return Ok(self.clone()),
        };
        Ok(Self {
            project: self.project.clone(),
            animation: edit.apply(&self.animation, skeleton)?.animation,
        })
    }
}
