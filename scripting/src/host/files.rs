//! All that a host reads of its resources' files, in one place, so that a run can be recorded and replayed.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use whipcord_protocol::{Result, ScriptError};
use whipcord_resources::{Language, ModuleFiles, Resource, Script, locate_module, read_text};

use super::{Host, Run};
use crate::{Found, Level, Lookup, Notice, Side};

/// A file's size and the time that it was written.
type Stamp = Option<(u64, SystemTime)>;

#[derive(Default)]
pub(super) struct Files {
    /// On a client, by resource.
    pub(super) in_memory: HashMap<String, ModuleFiles>,
    /// In a replay: the only resources whose files are read, and what the recording has for the rest.
    pub(super) on_disk: Option<HashSet<String>>,
    pub(super) told: HashMap<Lookup, Found>,
    /// So that a restart retargets only the files that have changed.
    clips: HashMap<PathBuf, (Stamp, Found)>,
}

impl Lookup {
    /// The name of the resource that it is about.
    pub fn resource(&self) -> &str {
        let (Self::Module { resource, .. }
        | Self::Text { resource, .. }
        | Self::Clips { resource, .. }) = self;
        resource
    }
}

fn found<E: ToString>(text: Result<String, E>) -> Found {
    text.map_or_else(|error| Found::Failure(error.to_string()), Found::Text)
}

impl Host {
    /// The path of the module that `require` means.
    pub(crate) fn locate_module(
        &self,
        owner: &Resource,
        language: Language,
        from: &str,
        name: &str,
    ) -> Result<String> {
        let lookup = Lookup::Module {
            resource: owner.name.clone(),
            language,
            from: from.into(),
            request: name.into(),
        };
        self.text(lookup, |files| match files {
            Some(files) => found(files.locate(language, from, name)),
            None => found(locate_module(&owner.dir, language, from, name)),
        })
    }

    /// Reads a module that has been located.
    pub(crate) fn read_module(&self, owner: &Resource, path: &str) -> Result<Script> {
        let source = self.text(
            Lookup::Text {
                resource: owner.name.clone(),
                path: path.into(),
            },
            |files| match files {
                Some(files) => found(
                    files
                        .get(path)
                        .map(|file| file.source.clone())
                        .ok_or("the file is gone"),
                ),
                None => found(read_text(&owner.dir.join(path))),
            },
        );
        Ok(Script {
            path: path.into(),
            source: source?,
        })
    }

    /// `read` gets the resource's files on a client, and `None` where they are on the disk.
    fn text(
        &self,
        lookup: Lookup,
        read: impl FnOnce(Option<&ModuleFiles>) -> Found,
    ) -> Result<String> {
        let (resource, none) = (lookup.resource().to_owned(), ModuleFiles::default());
        let is_client = self.mode.side == Side::Client;
        match self.look_up(lookup, |files| {
            read(is_client.then(|| files.in_memory.get(&resource).unwrap_or(&none)))
        }) {
            Found::Text(text) => Ok(text),
            Found::Failure(message) => Err(ScriptError::plain(message)),
            Found::Clips(..) => Err(ScriptError::plain(
                "the recording has no text for this file",
            )),
        }
    }

    fn look_up(&self, lookup: Lookup, read: impl FnOnce(&mut Files) -> Found) -> Found {
        let files = &mut *self.files.borrow_mut();
        if files
            .on_disk
            .as_ref()
            .is_some_and(|names| !names.contains(lookup.resource()))
        {
            let missing = || Found::Failure("the recording doesn't have this file".into());
            return files.told.get(&lookup).cloned().unwrap_or_else(missing);
        }
        let found = read(files);
        if self.mode.is_recorded {
            (self.notify)(Notice::Read(lookup, found.clone()));
        }
        found
    }

    /// Makes the clips of the resource's streamed glTF files playable.
    pub(super) fn load_clips(&self, run: &Run) {
        self.files
            .borrow_mut()
            .clips
            .retain(|path, _| path.exists());
        for file in run
            .resource
            .client_files
            .iter()
            .filter(|file| crate::clips::may_have_clips(&file.path))
        {
            let lookup = Lookup::Clips {
                resource: run.name().to_owned(),
                path: file.path.clone(),
            };
            let (clips, problems) =
                match self.look_up(lookup, |files| self.retarget(files, run, &file.source)) {
                    Found::Clips(clips, problems) => (clips, problems),
                    Found::Failure(problem) | Found::Text(problem) => (Vec::new(), vec![problem]),
                };
            for problem in problems {
                self.log(
                    Level::Warn,
                    Some(run.name()),
                    &format!("{}: {problem}", file.path),
                );
                self.note_fault(Level::Warn, run, problem, vec![file.path.clone()]);
            }
            let definitions = &mut self.world.borrow_mut().definitions;
            clips
                .into_iter()
                .for_each(|(name, animation)| definitions.add_clip(&name, run.id, animation));
        }
    }

    fn retarget(&self, files: &mut Files, run: &Run, path: &Path) -> Found {
        let stamp: Stamp = path
            .metadata()
            .and_then(|file| Ok((file.len(), file.modified()?)))
            .ok();
        if let Some((_, found)) = files.clips.get(path).filter(|(known, _)| *known == stamp) {
            return found.clone();
        }
        let found = crate::clips::read(
            path,
            &run.resource.dir,
            self.world.borrow().poser.skeleton(),
        );
        files.clips.insert(path.to_owned(), (stamp, found.clone()));
        found
    }
}
