//! The current animation and its undo history. They are in memory until the folder has a project,
//! and are that project's from then on.

use std::collections::VecDeque;

use serde_json::{Value as Json, json};
use whipcord_motion::Animation;
use whipcord_studio_edits::project::Project;
use whipcord_studio_edits::schema::Fields;

use crate::error::{Error, Result};
use crate::folder::Folder;
use crate::options::outline;
use crate::project::content::Content;
use crate::project::edits::{needs_new_lash, remake_lash};
use crate::project::{self, Caller, Locked, Stages};
use crate::workspace::Workspace;

const MOST_UNDOS: usize = 100;

/// One step of the history: the tool that made it, and the animation that undoing or redoing it
/// restores.
struct Change {
    tool: String,
    other: Option<Animation>,
}

pub(crate) struct Session {
    pub workspace: Workspace,
    /// The project, for as long as a call works on it.
    pub locked: Option<Locked>,
    /// The project's revision when it was last unlocked.
    pub revision: u64,
    /// Who made the call that is running, and its arguments.
    pub caller: Caller,
    pub arguments: Fields,
    pub stages: Stages,
    pub content: Content,
    done: VecDeque<Change>,
    undone: VecDeque<Change>,
}

impl Session {
    pub fn new(folder: Folder) -> Self {
        Self {
            workspace: Workspace {
                folder,
                ..Workspace::default()
            },
            locked: None,
            revision: 0,
            caller: Caller::default(),
            arguments: Fields::new(),
            stages: Stages::default(),
            content: Content::default(),
            done: VecDeque::new(),
            undone: VecDeque::new(),
        }
    }

    /// Locks and reads the folder's project, if it has one.
    pub fn lock(&mut self) -> Result<()> {
        (self.workspace.project, self.workspace.unreadable) = (None, None);
        if project::exists(&self.workspace.folder) {
            self.require_project()?;
        }
        Ok(())
    }

    pub fn unlock(&mut self) {
        if let Some(locked) = self.locked.take() {
            self.revision = locked.history.revision;
        }
    }

    /// Returns the locked project. If the folder has none, it gets one with the current animation.
    pub fn require_project(&mut self) -> Result<&mut Locked> {
        let locked = match self.locked.take() {
            Some(locked) => locked,
            None => Locked::open(&self.workspace.folder, self.workspace.current.as_ref())?,
        };
        self.workspace.project = Some(locked.project.clone());
        self.workspace.current = locked.animation.clone().ok();
        self.workspace.unreadable = locked.animation.as_ref().err().cloned();
        Ok(self.locked.insert(locked))
    }

    /// Writes a changed project, and its open animation if that has changed, as one step.
    pub fn commit(
        &mut self,
        tool: &str,
        project: &Project,
        animation: Option<&Animation>,
    ) -> Result<()> {
        let Caller { name, label, .. } = self.caller.clone();
        let step = (label.as_deref().unwrap_or(tool), name.as_str());
        self.require_project()?.commit(step, project, animation)?;
        self.require_project().map(drop)
    }

    /// Makes a tool's animation the current one.
    pub fn advance(
        &mut self,
        tool: &str,
        mut animation: Animation,
        report: &mut Json,
    ) -> Result<()> {
        if let Some(locked) = &self.locked {
            let project = locked.project_after(tool, &self.arguments, &animation, report)?;
            if locked
                .animation
                .as_ref()
                .is_ok_and(|old| tool != "lash" && needs_new_lash(old, &animation))
            {
                remake_lash(&project, &mut animation, report);
            }
            return self.commit(tool, &project, Some(&animation));
        }
        self.undone.clear();
        self.done.push_back(Change {
            tool: tool.into(),
            other: self.workspace.current.replace(animation),
        });
        if self.done.len() > MOST_UNDOS {
            self.done.pop_front();
        }
        Ok(())
    }

    /// Undoes or redoes one step.
    pub fn undo_or_redo(&mut self, is_undo: bool) -> Result<Json> {
        let current = &mut self.workspace.current;
        let (step, undos, redos) = if let Some(locked) = &mut self.locked {
            let (label, history) = (locked.undo_or_redo(is_undo)?, &locked.history);
            *current = locked.animation.clone().ok();
            (label, history.done, history.steps.len() - history.done)
        } else {
            let tool = match is_undo {
                true => swap_step(&mut self.done, &mut self.undone, current, "undo")?,
                false => swap_step(&mut self.undone, &mut self.done, current, "redo")?,
            };
            (tool, self.done.len(), self.undone.len())
        };
        let verb = if is_undo { "undone" } else { "redone" };
        Ok(
            json!({ verb: step, "current": current.as_ref().map(outline), "undos": undos, "redos": redos }),
        )
    }
}

/// Moves the latest step from one list to the other, and restores its animation.
fn swap_step(
    from: &mut VecDeque<Change>,
    to: &mut VecDeque<Change>,
    current: &mut Option<Animation>,
    verb: &str,
) -> Result<String> {
    let mut change = from
        .pop_back()
        .ok_or_else(|| Error::Work(format!("there is nothing to {verb}")))?;
    std::mem::swap(current, &mut change.other);
    let tool = change.tool.clone();
    to.push_back(change);
    Ok(tool)
}
