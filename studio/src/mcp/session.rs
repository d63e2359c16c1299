//! The current animation, and the ones before and after it.

use std::collections::VecDeque;

use serde_json::{Value as Json, json};
use whipcord_motion::Animation;

use crate::desk::{Desk, outline};
use crate::error::{Error, Result};
use crate::folder::Folder;

const MOST_UNDOS: usize = 100;

/// The tool that made a change, and the animation on the other side of it.
struct Change {
    tool: String,
    other: Option<Animation>,
}

pub(super) struct Session {
    pub desk: Desk,
    done: VecDeque<Change>,
    undone: VecDeque<Change>,
}

impl Session {
    pub fn new(folder: Folder) -> Self {
        Self {
            desk: Desk {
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
            other: self.desk.current.replace(animation),
        });
        if self.done.len() > MOST_UNDOS {
            self.done.pop_front();
        }
    }

    pub fn undo(&mut self) -> Result<Json> {
        let tool = cross(
            &mut self.done,
            &mut self.undone,
            &mut self.desk.current,
            "undo",
        )?;
        Ok(self.state("undone", tool))
    }

    pub fn redo(&mut self) -> Result<Json> {
        let tool = cross(
            &mut self.undone,
            &mut self.done,
            &mut self.desk.current,
            "redo",
        )?;
        Ok(self.state("redone", tool))
    }

    fn state(&self, verb: &str, tool: String) -> Json {
        let current = self.desk.current.as_ref().map(outline);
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
