//! An MCP session: the current animation and its undo history.

use std::collections::VecDeque;

use serde_json::{Value as Json, json};
use whipcord_motion::Animation;

use crate::error::{Error, Result};
use crate::folder::Folder;
use crate::options::outline;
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
    done: VecDeque<Change>,
    undone: VecDeque<Change>,
}

impl Session {
    pub fn new(folder: Folder) -> Self {
        Self {
            workspace: Workspace {
                folder,
                current: None,
            },
            done: VecDeque::new(),
            undone: VecDeque::new(),
        }
    }

    pub fn advance(&mut self, tool: &str, animation: Animation) {
        self.undone.clear();
        self.done.push_back(Change {
            tool: tool.into(),
            other: self.workspace.current.replace(animation),
        });
        if self.done.len() > MOST_UNDOS {
            self.done.pop_front();
        }
    }

    pub fn undo(&mut self) -> Result<Json> {
        let tool = cross(
            &mut self.done,
            &mut self.undone,
            &mut self.workspace.current,
            "undo",
        )?;
        Ok(self.state("undone", tool))
    }

    pub fn redo(&mut self) -> Result<Json> {
        let tool = cross(
            &mut self.undone,
            &mut self.done,
            &mut self.workspace.current,
            "redo",
        )?;
        Ok(self.state("redone", tool))
    }

    fn state(&self, verb: &str, tool: String) -> Json {
        let current = self.workspace.current.as_ref().map(outline);
        json!({ verb: tool, "current": current, "undos": self.done.len(), "redos": self.undone.len() })
    }
}

fn cross(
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
