//! All that a host reads of its resources' files, in one place, so that a run can be recorded and
//! replayed.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::SystemTime;

use whipcord_motion::Skeleton;
use whipcord_resources::{
    Language, LoadedResource, ModuleFault, ModuleFiles, ModuleResolver, RequestKind, Resource,
    Runtime, Script, read_text,
};
use whipcord_scripting_boundary::{Found, Level, Lookup, Notice, Secrets, Side};
use whipcord_scripting_values::{Result, ScriptError};

use super::{Host, Run};
use crate::run_id::RunId;

// Recordings have one kind of lookup for modules, and it is frozen. These marks set the other
// questions apart from `require`, whose requests can't hold a control character.
const IMPORT_MARK: &str = "\0import ";
const FAULTS_MARK: &str = "\0faults";

/// A file's size and the time that it was written.
type Stamp = Option<(u64, SystemTime)>;

pub(crate) struct Files {
    side: Side,
    /// While the run is recorded, this is told of everything that is read.
    recorder: Option<Rc<dyn Fn(Notice)>>,
    state: RefCell<State>,
    /// It is kept because a package can make thousands of requests in the same folders.
    last_resolver: RefCell<Option<(RunId, ModuleResolver)>>,
}

#[derive(Default)]
struct State {
    /// On a client, each resource's files.
    in_memory: HashMap<String, ModuleFiles>,
    /// In a replay, the only resources whose files are read.
    on_disk: Option<HashSet<String>>,
    /// In a replay, what the recording has for the other resources.
    recorded: HashMap<Lookup, Found>,
    /// A cache, so that a restart retargets only the files that have changed.
    clips: HashMap<PathBuf, (Stamp, Found)>,
}

fn found<E: ToString>(text: Result<String, E>) -> Found {
    text.map_or_else(|error| Found::Failure(error.to_string()), Found::Text)
}

fn resolver(
    owner: &LoadedResource,
    language: Language,
    files: Option<&ModuleFiles>,
) -> ModuleResolver {
    match files {
        Some(files) => ModuleResolver::in_memory(files.clone(), language, owner.edition),
        None => ModuleResolver::on_disk(&owner.dir, language, owner.edition),
    }
}

impl Files {
    pub(super) fn new(side: Side, recorder: Option<Rc<dyn Fn(Notice)>>) -> Self {
        Self {
            side,
            recorder,
            state: RefCell::default(),
            last_resolver: RefCell::default(),
        }
    }

    pub(crate) fn read_only_for(&self, resources: HashSet<String>) {
        self.state.borrow_mut().on_disk = Some(resources);
    }

    pub(crate) fn add_recorded(&self, lookup: Lookup, found: Found) {
        self.state.borrow_mut().recorded.insert(lookup, found);
    }

    pub(crate) fn is_replay(&self) -> bool {
        self.state.borrow().on_disk.is_some()
    }

    /// Takes a recorded text that is good for one use.
    pub(super) fn take_recorded(&self, lookup: &Lookup) -> Option<String> {
        match self.state.borrow_mut().recorded.remove(lookup)? {
            Found::Text(text) => Some(text),
            _ => None,
        }
    }

    /// Whether this resource's files come from a recording.
    pub(super) fn is_replayed(&self, resource: &str) -> bool {
        let on_disk = &self.state.borrow().on_disk;
        on_disk
            .as_ref()
            .is_some_and(|names| !names.contains(resource))
    }

    /// Adds the answer to a lookup to the recording, if there is one.
    pub(super) fn record(&self, lookup: Lookup, text: String) {
        if let Some(recorder) = &self.recorder {
            recorder(Notice::Read(lookup, Found::Text(text)));
        }
    }

    pub(super) fn add_in_memory(&self, resource: String, files: ModuleFiles) {
        self.state.borrow_mut().in_memory.insert(resource, files);
    }

    /// The path of the module that a script asks for, or an empty text for an empty module.
    pub(crate) fn locate_module(
        &self,
        run: &Run,
        language: Language,
        from: &str,
        name: &str,
        kind: RequestKind,
    ) -> Result<String> {
        let owner = &run.resource;
        let mark = if kind == RequestKind::Import {
            IMPORT_MARK
        } else {
            ""
        };
        let lookup = Lookup::Module {
            resource: owner.name.clone(),
            language,
            from: from.into(),
            request: format!("{mark}{name}"),
        };
        self.text(lookup, |files| {
            let locate = |resolver: &ModuleResolver| {
                resolver
                    .locate(from, name, kind)
                    .map(Option::unwrap_or_default)
            };
            let last = &mut *self.last_resolver.borrow_mut();
            if let Some((_, resolver)) = last.as_ref().filter(|(id, _)| *id == run.id)
                && let Ok(path) = locate(resolver)
            {
                return Found::Text(path);
            }
            // A new resolver sees the files that have been added since the last one was made.
            found(locate(
                &last.insert((run.id, resolver(owner, language, files))).1,
            ))
        })
    }

    /// The mistakes in what a resource's scripts import. A recording of the first release has none.
    pub(super) fn module_faults(&self, owner: &LoadedResource) -> Vec<ModuleFault> {
        let Some(scripts) = owner
            .server
            .as_ref()
            .filter(|_| owner.runtime != Some(Runtime::DotNet))
        else {
            return Vec::new();
        };
        let lookup = Lookup::Module {
            resource: owner.name.clone(),
            language: scripts.language,
            from: String::new(),
            request: FAULTS_MARK.into(),
        };
        let json = self.text(lookup, |files| {
            found(serde_json::to_string(
                &resolver(owner, scripts.language, files).faults(&scripts.files),
            ))
        });
        let mut faults: Vec<ModuleFault> = json
            .ok()
            .and_then(|json| serde_json::from_str(&json).ok())
            .unwrap_or_default();
        // Node.js finds modules by its own rules, and has many built in.
        faults.retain(|fault| {
            owner.runtime.is_none() || (fault.is_syntax && !fault.path.contains("node_modules/"))
        });
        faults
    }

    /// Reads a file at a path that a script's text gives, such as its source map's.
    pub(crate) fn read_linked(&self, owner: &LoadedResource, path: &str) -> Result<String> {
        let lookup = Lookup::Text {
            resource: owner.name.clone(),
            path: path.into(),
        };
        self.text(lookup, |files| {
            found(resolver(owner, Language::JavaScript, files).read(path))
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
    pub(super) fn text(
        &self,
        lookup: Lookup,
        read: impl FnOnce(Option<&ModuleFiles>) -> Found,
    ) -> Result<String> {
        let (resource, none) = (lookup.resource().to_owned(), ModuleFiles::default());
        let is_client = self.side == Side::Client;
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

    fn look_up(&self, lookup: Lookup, read: impl FnOnce(&mut State) -> Found) -> Found {
        // No replay reads the environment, even for a resource that has been edited.
        let is_replayed = self.is_replayed(lookup.resource())
            || (Secrets::is_asked_by(&lookup) && self.state.borrow().on_disk.is_some());
        let files = &mut *self.state.borrow_mut();
        if is_replayed {
            let missing = || match lookup {
                // The build that made the recording took no clips from this kind of file.
                Lookup::Clips { .. } => Found::Clips(Vec::new(), Vec::new()),
                _ => Found::Failure("the recording doesn't have this file".into()),
            };
            return files.recorded.get(&lookup).cloned().unwrap_or_else(missing);
        }
        let found = read(files);
        if let Some(recorder) = &self.recorder {
            recorder(Notice::Read(lookup, found.clone()));
        }
        found
    }

    fn forget_deleted_clips(&self) {
        self.state
            .borrow_mut()
            .clips
            .retain(|path, _| path.exists());
    }

    /// The clips of the glTF file at `path`, retargeted to the skeleton.
    fn clips(&self, lookup: Lookup, path: &Path, folder: &Path, skeleton: &Skeleton) -> Found {
        self.look_up(lookup, |files| {
            let stamp: Stamp = path
                .metadata()
                .and_then(|file| Ok((file.len(), file.modified()?)))
                .ok();
            if let Some((_, found)) = files.clips.get(path).filter(|(known, _)| *known == stamp) {
                return found.clone();
            }
            let found = crate::clips::read(path, folder, skeleton);
            files.clips.insert(path.to_owned(), (stamp, found.clone()));
            found
        })
    }
}

impl Host {
    /// Makes the clips of the resource's streamed glTF files playable.
    pub(super) fn load_clips(&self, run: &Run) {
        self.files.forget_deleted_clips();
        for file in &run.resource.client_files {
            if !crate::clips::may_have_clips(&file.path) {
                continue;
            }
            let lookup = Lookup::Clips {
                resource: run.name().to_owned(),
                path: file.path.clone(),
            };
            let world = &mut *self.world.borrow_mut();
            let skeleton = world.poser.skeleton();
            let (clips, problems) =
                match self
                    .files
                    .clips(lookup, &file.source, &run.resource.dir, skeleton)
                {
                    Found::Clips(clips, problems) => (clips, problems),
                    Found::Failure(problem) | Found::Text(problem) => (Vec::new(), vec![problem]),
                };
            for problem in problems {
                let line = format!("{}: {problem}", file.path);
                self.logger.log(Level::Warn, Some(run.name()), &line);
                self.logger
                    .fault(Level::Warn, run.name(), problem, vec![file.path.clone()]);
            }
            for (name, animation) in clips {
                world.definitions.add_clip(&name, run.id, animation);
            }
        }
    }
}
