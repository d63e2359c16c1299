//! A project's folder: its scene, the animation that is open, and their history.
//!
//! The editor, MCP servers and the command line may all work on one folder at once. Each call locks
//! it, reads it afresh and writes what it changes, so they need no other connection.

mod add_files;
pub(crate) mod content;
pub(crate) mod edits;
mod history;
mod open;
mod requests;
mod stage;
pub(crate) mod tools;

use std::fs::File;
use std::path::Path;

use whipcord_motion::{Animation, Key};
use whipcord_studio_edits::animation_json;
use whipcord_studio_edits::project::{FILE as PROJECT_FILE, Project};

pub(crate) use self::history::History;
pub use self::open::{Caller, OpenProject};
pub use self::requests::Request;
pub use self::stage::Clip;
pub(crate) use self::stage::Stages;
use crate::error::{Error, Result};
use crate::folder::Folder;
use crate::input::read_animation;
use crate::literal::Syntax;
use crate::source::Source;

/// The folder of the history and the locks, which belong to this machine.
const PRIVATE: &str = ".whipcord-studio";
const ANIMATIONS: &str = "animations";

/// A project that no other process can change until this is dropped.
#[derive(Debug)]
pub(crate) struct Locked {
    folder: Folder,
    pub project: Project,
    /// The open animation, or why it can't be read.
    pub animation: std::result::Result<Animation, String>,
    pub history: History,
    _lock: File,
}

pub(crate) fn exists(folder: &Folder) -> bool {
    let path = folder.resolve(PROJECT_FILE.as_ref());
    path.is_ok_and(|path| path.exists())
}

pub(crate) fn read_project(folder: &Folder, path: &Path) -> Result<Project> {
    Ok(Source::file(&folder.resolve(path)?)?.read("the project", Project::read)?)
}

/// The rest pose, played once.
pub(crate) fn blank_animation() -> Animation {
    Animation {
        looped: false,
        ..Animation::new(vec![Key::default()])
    }
}

/// Opens one of the files that are only there to be locked.
fn lock_file(folder: &Folder, name: &str) -> Result<File> {
    let ignore = Path::new(PRIVATE).join(".gitignore");
    if !folder.resolve(&ignore)?.exists() {
        folder.write(&ignore, b"*\n")?;
    }
    let path = Path::new(PRIVATE).join(name);
    File::create(folder.resolve(&path)?)
        .map_err(|cause| Error::about(&path, format!("can't be opened: {cause}")))
}

/// Returns the first name that `is_free` accepts: the stem with the ending, or else with `-2`, `-3` and so on between them.
fn numbered(stem: &str, ending: &str, is_free: impl Fn(&str) -> bool) -> String {
    let name = |number: u64| match number {
        1 => format!("{stem}{ending}"),
        _ => format!("{stem}-{number}{ending}"),
    };
    (1..)
        .map(name)
        .find(|name| is_free(name))
        .unwrap_or_default()
}

/// Returns a path that no file has, for a new animation of about this name.
pub(crate) fn new_animation_path(folder: &Folder, name: &str) -> String {
    let stem = format!(
        "{ANIMATIONS}/{}",
        whipcord_retarget::playable_name(&name[..name.floor_char_boundary(64)])
    );
    // A path that is refused is taken too, so that writing it gives the reason.
    numbered(&stem, ".json", |path| {
        !folder
            .resolve(path.as_ref())
            .is_ok_and(|path| path.exists())
    })
}

impl Locked {
    /// Waits for any other process's call to end, and reads the project. If the folder has none, it
    /// gets one, with `first` as its animation.
    pub fn open(folder: &Folder, first: Option<&Animation>) -> Result<Self> {
        // A project that is refused is left as it is, without even a lock beside it.
        if exists(folder) {
            read_project(folder, PROJECT_FILE.as_ref())?;
        }
        let lock = lock_file(folder, "lock")?;
        lock.lock()
            .map_err(|cause| Error::about(PRIVATE.as_ref(), format!("can't be locked: {cause}")))?;
        if !exists(folder) {
            let path = new_animation_path(folder, "untitled");
            let animation = animation_json(first.unwrap_or(&blank_animation()));
            folder.write(path.as_ref(), &Syntax::json_file(&animation))?;
            folder.write(
                PROJECT_FILE.as_ref(),
                &Syntax::json_file(Project::new(&path).json()),
            )?;
        }
        let mut locked = Self {
            folder: folder.clone(),
            project: Project::new(""),
            animation: Err(String::new()),
            history: History::read(folder)?,
            _lock: lock,
        };
        locked.read()?;
        Ok(locked)
    }

    /// Reads the files, and makes a step of any change that another program has made to them.
    fn read(&mut self) -> Result<()> {
        self.project = read_project(&self.folder, PROJECT_FILE.as_ref())?;
        let path = self.folder.resolve(self.project.animation.as_ref())?;
        self.animation = read_animation(&path).map_err(|problem| problem.to_string());
        self.history.watch_only(&self.project.animation);
        let paths = [PROJECT_FILE, &self.project.animation];
        let settled = if self.half_typed().is_some() {
            &paths[..1]
        } else {
            &paths
        };
        self.history.notice_changes(&self.folder, settled)
    }

    /// Returns the open animation's file if it has a mistake in it. Someone is probably still typing
    /// it, so it is neither a step yet nor written over.
    fn half_typed(&self) -> Option<&str> {
        let path = self.folder.resolve(self.project.animation.as_ref());
        (self.animation.is_err() && path.is_ok_and(|path| path.exists()))
            .then_some(&self.project.animation)
    }

    /// Writes a changed project and the animation that is open in it, as one step.
    pub fn commit(
        &mut self,
        (label, by): (&str, &str),
        project: &Project,
        animation: Option<&Animation>,
    ) -> Result<()> {
        let is_same_file = project.animation == self.project.animation;
        let is_same = |new: &&Animation| is_same_file && self.animation.as_ref() == Ok(*new);
        let mut files = Vec::new();
        // A file that has not changed keeps its comments.
        if let Some(animation) = animation.filter(|new| !is_same(new)) {
            if let (Err(mistake), true) = (
                &self.animation,
                self.half_typed() == Some(&project.animation),
            ) {
                return Err(Error::Work(mistake.clone()));
            }
            files.push((
                &*project.animation,
                Syntax::json_file(&animation_json(animation)),
            ));
        }
        if project.json() != self.project.json() {
            files.push((PROJECT_FILE, Syntax::json_file(project.json())));
        }
        self.history.commit(&self.folder, (label, by), &files)?;
        self.read()
    }

    /// Undoes or redoes one step, and returns its label.
    pub fn undo_or_redo(&mut self, is_undo: bool) -> Result<String> {
        let spared = self.half_typed().map(String::from);
        let label = self
            .history
            .undo_or_redo(&self.folder, is_undo, spared.as_deref())?;
        self.read()?;
        Ok(label)
    }
}
