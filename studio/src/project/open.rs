//! A project as the editor and the command line use it.

use std::fs::File;
use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};
use whipcord_motion::Skeleton;
use whipcord_studio_edits::animation_json;
use whipcord_studio_edits::check::{check, first_hit};
use whipcord_studio_edits::schema::Fields;

use super::history::{self, read_if_there};
use super::requests::{Request, editor_lock};
use super::stage::{Clip, Stages};
use super::tools::history_json;
use super::{PRIVATE, PROJECT_FILE};
use crate::error::{Error, Result};
use crate::folder::Folder;
use crate::saves::saved_names;
use crate::session::Session;
use crate::tool::Tools;

/// Who calls a tool, for the history.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Caller {
    /// Such as `editor`.
    pub name: String,
    /// What the history calls the step. The default is the tool's name.
    pub label: Option<String>,
    /// The call is refused if the project's revision is another than this.
    pub revision: Option<u64>,
}

impl Caller {
    /// Makes a caller of this name.
    pub fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            ..Self::default()
        }
    }
}

/// A folder with a project in it. Other processes may change the project between two calls.
///
/// ```
/// use serde_json::json;
/// use whipcord_studio::{Caller, OpenProject};
///
/// let folder = tempfile::tempdir()?;
/// let (mut project, caller) = (OpenProject::open(folder.path())?, Caller::new("example"));
/// project.call("turn", json!({ "time": 1, "joint": "Head", "axis": [0, 0, 1], "degrees": 30 }), &caller)?;
/// assert_eq!(project.state()["animation"]["keys"][1]["pose"]["Head"][2], 30);
/// assert_eq!(project.call("undo", json!({}), &caller)?["undone"], "turn");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct OpenProject {
    session: Session,
    tools: Tools,
    /// The file of the animation that was open when the project was last read.
    animation: String,
    editor_lock: Option<File>,
}

impl OpenProject {
    /// Opens the project in a folder. It makes the folder and the project if they are not there.
    pub fn open(dir: &Path) -> Result<Self> {
        std::fs::create_dir_all(dir)
            .map_err(|cause| Error::about(dir, format!("can't be made: {cause}")))?;
        let mut session = Session::new(Folder::confined(dir)?);
        let animation = session.require_project()?.project.animation.clone();
        session.unlock();
        Ok(Self {
            session,
            tools: Tools::all(),
            animation,
            editor_lock: None,
        })
    }

    /// Opens the project in a folder, which must have one.
    pub fn existing(dir: &Path) -> Result<Self> {
        if !super::exists(&Folder::confined(dir)?) {
            let advice = format!("has no {PROJECT_FILE}; make a project with whipcord studio open");
            return Err(Error::about(dir, advice));
        }
        Self::open(dir)
    }

    /// Makes this process the project's editor, which [takes requests](Self::take_requests). There can be only one.
    pub fn become_editor(&mut self) -> Result<()> {
        let taken = "is already open in an editor; open that one's address in another tab";
        let lock = editor_lock(self.folder())?;
        self.editor_lock = Some(lock.ok_or_else(|| Error::about(self.dir(), taken))?);
        Ok(())
    }

    fn folder(&self) -> &Folder {
        &self.session.workspace.folder
    }

    /// The project's folder, as an absolute path.
    pub fn dir(&self) -> &Path {
        self.folder().root().unwrap_or(".".as_ref())
    }

    /// A folder within the project for files that are not part of it.
    pub fn private_dir(&self) -> PathBuf {
        self.dir().join(PRIVATE)
    }

    /// Returns where a file is, or an error if its path leads out of the project's folder.
    pub fn resolve(&self, path: &Path) -> Result<PathBuf> {
        self.folder().resolve(path)
    }

    /// The JSON Schema of a tool's arguments.
    pub fn schema(&self, tool: &str) -> Result<Fields> {
        Ok((*self.tools.find(tool)?.tool.input_schema).clone())
    }

    /// Calls one of the tools that MCP has, and returns its report.
    pub fn call(&mut self, tool: &str, arguments: Json, caller: &Caller) -> Result<Json> {
        let Json::Object(arguments) = arguments else {
            return Err(Error::Usage("the arguments must be a JSON object".into()));
        };
        Ok(self
            .tools
            .find(tool)?
            .run(arguments, &mut self.session, caller)?
            .report)
    }

    /// The revision that the last call left the project at. Every step, undo and redo raises it.
    pub fn revision(&self) -> u64 {
        self.session.revision
    }

    /// Returns a hash that changes when the project, its animation or its history does. It is cheap
    /// enough to ask for many times a second.
    pub fn fingerprint(&self) -> [u8; 32] {
        let mut hasher = blake3::Hasher::new();
        for path in [
            PROJECT_FILE.into(),
            self.animation.clone().into(),
            history::file(),
        ] {
            let bytes = read_if_there(self.folder(), &path).ok().flatten();
            hasher.update(blake3::hash(&bytes.unwrap_or_default()).as_bytes());
        }
        hasher.finalize().into()
    }

    /// Returns the part of the [`state`](Self::state) that comes from the project's other files.
    pub fn files(&mut self) -> Json {
        let Session {
            workspace, content, ..
        } = &mut self.session;
        let stage = workspace.project.as_ref();
        let stage =
            stage.map(|project| Stages::key(workspace, project, workspace.current.as_ref()));
        json!({ "content": content.list(&workspace.folder), "saves": saved_names(workspace), "stage": stage })
    }

    /// Returns all that the editor shows. If the project can't be read, it has only `refused`, with the reason.
    pub fn state(&mut self) -> Json {
        let state = self.read_state();
        self.session.unlock();
        state.unwrap_or_else(|error| json!({ "refused": error.to_string() }))
    }

    fn read_state(&mut self) -> Result<Json> {
        self.session.lock()?;
        let gone = || Error::about(PROJECT_FILE.as_ref(), "has been removed");
        let locked = self.session.locked.as_ref().ok_or_else(gone)?;
        let (project, skeleton) = (&locked.project, Skeleton::humanoid());
        self.animation.clone_from(&project.animation);
        let (animation, prop) = (locked.animation.as_ref().ok(), project.character.holds);
        let report = animation
            .map(|own| check(own, prop, &skeleton).to_json_with_landing(own, prop, &skeleton));
        let hit = || {
            first_hit(
                animation?,
                prop?,
                &skeleton,
                project.target.as_ref()?.stance(),
            )
        };
        let mut state = json!({
            "revision": locked.history.revision,
            "project": project.json(),
            "animation": animation.map(animation_json),
            "animationProblem": locked.animation.as_ref().err(),
            "check": report,
            "hit": hit(),
            "history": history_json(&locked.history),
        });
        state["files"] = self.files();
        Ok(state)
    }

    /// Returns what a player would be sent of the scene as it was last read, for the editor's page. With
    /// `clip`, the character plays that. With `drops`, it also has the rigid objects' fall.
    pub fn stage(&mut self, clip: Option<&Clip>, drops: bool) -> Result<Vec<u8>> {
        let Session {
            workspace, stages, ..
        } = &mut self.session;
        let unread = || Error::about(PROJECT_FILE.as_ref(), "can't be read");
        let (project, animation) = (
            workspace.project.as_ref().ok_or_else(unread)?,
            workspace.current.as_ref(),
        );
        if drops {
            return Ok(Stages::drop_test(workspace, project, animation)?.bytes);
        }
        Ok(stages
            .get(workspace, (project, animation), clip)?
            .bytes
            .clone())
    }

    /// Takes what other processes have asked of the editor since the last call.
    pub fn take_requests(&self) -> Vec<Request> {
        Request::take_all(self.folder())
    }
}
