use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::Parser;
use glam::DVec3;
use serde_json::{Value, json};
use tempfile::TempDir;
use whipcord_motion::{Animation, Skeleton};
use whipcord_retarget::figure::Figure;
use whipcord_studio::{
    Caller, Command, Error, Frame, OpenProject, Playback, default_prop, read_animation,
};

#[derive(Parser)]
pub struct Line {
    #[command(subcommand)]
    command: Command,
}

/// A scratch folder. In a command line, `@name` is a file in it and `%name` one of the shared
/// models.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With an animation as `a.json`.
    pub fn with(animation: Value) -> Self {
        let folder = Self::new();
        folder.write("a.json", animation.to_string());
        folder
    }

    /// With the test figure as `m.glb`, and one of its clips as `a.json`.
    pub fn imported(clip: &str) -> Self {
        let folder = Self::new();
        folder.write("m.glb", Figure::default().glb());
        folder.run(&format!("import @m.glb --clip {clip} -o @a.json"));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.text(name)).unwrap()
    }

    pub fn animation(&self, name: &str) -> Animation {
        read_animation(&self.path(name)).unwrap()
    }

    /// With the default whip.
    pub fn playback(&self, name: &str) -> Playback {
        Playback::new(
            &self.animation(name),
            Some(default_prop()),
            &Skeleton::humanoid(),
        )
    }

    pub fn attempt(&self, line: &str) -> Result<Value, Error> {
        let word = |word: &str| match word.split_at(1) {
            ("@", name) => self.path(name),
            ("%", name) => Path::new(env!("CARGO_MANIFEST_DIR"))
                .join("../../shared/gltf")
                .join(name),
            _ => word.into(),
        };
        let line = Line::try_parse_from(
            ["studio"]
                .into_iter()
                .chain(line.split_whitespace())
                .map(word),
        );
        line.map_err(|error| Error::Usage(error.to_string()))?
            .command
            .run()
    }

    #[track_caller]
    pub fn run(&self, line: &str) -> Value {
        self.attempt(line)
            .unwrap_or_else(|error| panic!("{line}: {error}"))
    }

    #[track_caller]
    pub fn assert_refused(&self, line: &str, words: &str) {
        let message = self.attempt(line).expect_err(line).to_string();
        assert!(message.contains(words), "{line}: {message}");
    }
}

/// Keys that turn one joint about x, blended linearly and played once.
pub fn turning(joint: &str, keys: &[(f64, f64)]) -> Value {
    let keys: Vec<_> = keys
        .iter()
        .map(|(time, x)| json!({ "time": time, "pose": { joint: [x, 0, 0] } }))
        .collect();
    json!({ "keys": keys, "blend": "linear", "loop": false })
}

pub fn point(json: &Value) -> DVec3 {
    DVec3::from_array([0, 1, 2].map(|axis| json[axis].as_f64().unwrap()))
}

pub fn pieces(frame: &Frame) -> Vec<DVec3> {
    frame
        .lash
        .windows(2)
        .map(|ends| (ends[1] - ends[0]).normalize())
        .collect()
}

/// How far apart the furthest two matching joints or points of the lash are.
pub fn apart(a: &Frame, b: &Frame) -> f64 {
    let points = |frame: &Frame| -> Vec<DVec3> {
        frame
            .joints
            .iter()
            .map(|joint| joint.position)
            .chain(frame.lash.clone())
            .collect()
    };
    assert_eq!(a.lash.len(), b.lash.len());
    points(a)
        .into_iter()
        .zip(points(b))
        .map(|(a, b)| a.distance(b))
        .fold(0.0, f64::max)
}

pub fn measures(check: &Value) -> Vec<&str> {
    check["problems"]
        .as_array()
        .unwrap()
        .iter()
        .map(|problem| problem["measure"].as_str().unwrap())
        .collect()
}

/// A scratch folder with a project that is open.
pub struct Studio {
    pub folder: Folder,
    pub project: OpenProject,
}

impl Studio {
    pub fn new() -> Self {
        Self::of(Folder::new())
    }

    pub fn of(folder: Folder) -> Self {
        let project = OpenProject::open(&folder.path("")).unwrap();
        Self { folder, project }
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let report = self.project.call(tool, arguments, &Caller::new("test"));
        report.unwrap_or_else(|error| panic!("{tool}: {error}"))
    }

    #[track_caller]
    pub fn scene(&mut self, patch: Value) {
        self.call("scene", json!({ "with": patch }));
    }

    /// Also asserts that no file of the user's has changed.
    #[track_caller]
    pub fn assert_refused(&mut self, tool: &str, arguments: Value, words: &str) {
        let before = self.files();
        let error = self
            .project
            .call(tool, arguments, &Caller::new("test"))
            .expect_err(tool);
        assert!(error.to_string().contains(words), "{tool}: {error}");
        assert!(self.files() == before, "{tool} changed a file");
    }

    /// Every file but the hidden ones, with its bytes.
    pub fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let (mut files, mut waiting) = (BTreeMap::new(), vec![self.folder.path("")]);
        while let Some(dir) = waiting.pop() {
            for path in dir.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
                if path.is_file() {
                    files.insert(path.clone(), std::fs::read(path).unwrap());
                } else if !path.ends_with(".whipcord-studio") {
                    waiting.push(path);
                }
            }
        }
        files
    }

    /// Copies one of this repository's files into the folder.
    pub fn copy(&self, from: &str, to: &str) {
        let from = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(from);
        self.folder.write(to, std::fs::read(from).unwrap());
    }
}
