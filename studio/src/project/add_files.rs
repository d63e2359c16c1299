//! Copies files into a project, once every one of them has been found usable.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use whipcord_entities::text::is_control;
use whipcord_retarget::{Geometry, GeometryError, Purpose};

use super::content::Kind;
use super::history::read_if_there;
use super::{ANIMATIONS, numbered};
use crate::error::{Error, Result};
use crate::folder::extension;
use crate::import::fbx;
use crate::input::read_animation;
use crate::mcp::tools::listing;
use crate::operation::{Operation, Outcome};
use crate::workspace::Workspace;

/// A page needs a model whole, and takes none that is larger.
const MOST_FILE_MIB: u64 = 128;
/// A longer name is cut, so that its path still fits in a scene.
const MOST_STEM_BYTES: usize = 56;
/// What each format of picture and of sound has near its start, and where. An MP3 starts with its tags or with a frame.
const SIGNATURES: [(Kind, usize, &[u8]); 8] = [
    (Kind::Image, 12, b"IHDR"),
    (Kind::Image, 0, b"\xff\xd8\xff"),
    (Kind::Image, 8, b"WEBP"),
    (Kind::Image, 0, b"\xabKTX 20"),
    (Kind::Sound, 0, b"OggS"),
    (Kind::Sound, 8, b"WAVE"),
    (Kind::Sound, 0, b"ID3"),
    (Kind::Sound, 0, b"\xff"),
];

/// Copy files into the project's folders models, textures, sounds and animations, and convert an .fbx to a .glb. If
/// one of them can't be used, nothing is copied
#[derive(Deserialize, JsonSchema)]
pub(crate) struct AddFiles {
    /// The files. A model's buffers and images are found beside it
    #[schemars(length(min = 1, max = 256))]
    files: Vec<PathBuf>,
}

/// A usable file.
struct Checked {
    kind: Kind,
    name: String,
    bytes: Vec<u8>,
    /// The files that it needs, each with the name that it has for them.
    linked: Vec<(String, Vec<u8>)>,
}

impl Operation for AddFiles {
    fn run(&self, workspace: &Workspace) -> Result<Outcome> {
        let mut paths = self.files.clone();
        // Models go first, because the files that they need are not added by themselves.
        paths.sort_by_key(|path| !matches!(Kind::of(path), Some(Kind::Model | Kind::Fbx)));
        let (mut checked, mut taken) = (Vec::new(), Vec::new());
        for path in &paths {
            let real = workspace.folder.resolve(path)?;
            if !taken.contains(&real) {
                checked.push(Checked::read(workspace, &real, &mut taken)?);
            }
        }
        let mut added = Vec::new();
        for file in &checked {
            added.push(json!({ "path": file.copy(workspace)?, "kind": file.kind }));
        }
        Ok(json!({ "added": added }).into())
    }
}

/// Returns a file's name in a form that a scene and a server accept.
fn usable_name(name: &Path, extension: &str) -> String {
    let stem = name.file_stem().unwrap_or_default().to_string_lossy();
    let stem = stem.replace(|c| is_control(c) || c == ':' || c == '\\', "-");
    let stem = stem[..stem.floor_char_boundary(MOST_STEM_BYTES)].trim_matches(['.', ' ']);
    format!(
        "{}.{extension}",
        if stem.is_empty() { "file" } else { stem }
    )
}

impl Checked {
    /// Adds the paths of the files that it needs to `taken`.
    fn read(workspace: &Workspace, path: &Path, taken: &mut Vec<PathBuf>) -> Result<Self> {
        let name = Path::new(path.file_name().unwrap_or_default());
        let refuse = |cause: &dyn std::fmt::Display| Error::about(name, cause);
        let read = |path: &Path| match path.metadata() {
            Ok(own) if own.len() > MOST_FILE_MIB << 20 => {
                Err(refuse(&format!("is larger than {MOST_FILE_MIB} MiB")))
            }
            _ => std::fs::read(path).map_err(|cause| refuse(&format!("can't be read: {cause}"))),
        };
        let unknown = "is not a model (.glb, .gltf, .vrm, .vrma, .fbx), a picture (.png, .jpg, .webp, .ktx2), a sound (.ogg, .mp3, .wav) or an animation (.json)";
        let mut own = Self {
            kind: Kind::of(path).ok_or_else(|| refuse(&unknown))?,
            name: usable_name(name, &extension(path)),
            bytes: read(path)?,
            linked: Vec::new(),
        };
        let needed = match own.kind {
            Kind::Model => workspace.linked_within_folder(path, name)?,
            Kind::Fbx => {
                (own.kind, own.name) = (Kind::Model, usable_name(name, "glb"));
                own.bytes = read(&fbx::to_glb(path, None)?.glb)?;
                // The images that it doesn't embed are beside the original.
                let beside =
                    tempfile::NamedTempFile::with_suffix_in(".glb", path.parent().unwrap_or(path))
                        .and_then(|file| std::fs::write(&file, &own.bytes).map(|()| file))
                        .map_err(|cause| refuse(&format!("can't be converted: {cause}")))?;
                workspace.linked_within_folder(beside.path(), name)?
            }
            Kind::Animation => read_animation(path)
                .map(|_| Vec::new())
                .map_err(|problem| refuse(&problem.message))?,
            _ if own.has_signature() => Vec::new(),
            _ => {
                return Err(refuse(&format!(
                    "is damaged, or is not really a .{} file",
                    extension(path)
                )));
            }
        };
        for (name, path) in needed {
            own.linked.push((name, read(&path)?));
            taken.push(path);
        }
        // Reading the triangles finds a model that is cut short. One that is compressed or huge can still be drawn.
        let open = |wanted: &str| {
            let (_, bytes) = own
                .files()
                .find(|(name, _)| *name == wanted)
                .ok_or(std::io::ErrorKind::NotFound)?;
            Ok((bytes.len() as u64, bytes))
        };
        match (own.kind == Kind::Model).then(|| Geometry::read(&own.name, Purpose::Collider, open))
        {
            Some(Err(GeometryError::File(cause))) => Err(refuse(&cause)),
            _ => Ok(own),
        }
    }

    fn has_signature(&self) -> bool {
        let has = |at: usize, mark: &[u8]| self.bytes.get(at..at + mark.len()) == Some(mark);
        SIGNATURES
            .iter()
            .any(|&(kind, at, mark)| kind == self.kind && has(at, mark))
    }

    /// Lists the files to write. It comes last itself, so that it is never there without what it needs.
    fn files(&self) -> impl Iterator<Item = (&str, &[u8])> {
        let linked = self.linked.iter().map(|(name, bytes)| (&**name, &**bytes));
        linked.chain([(&*self.name, &*self.bytes)])
    }

    /// Returns the path of the copy. It replaces no other file, and is not added twice.
    fn copy(&self, workspace: &Workspace) -> Result<String> {
        let dir = match self.kind {
            Kind::Model | Kind::Fbx => "models",
            Kind::Image => "textures",
            Kind::Sound => "sounds",
            Kind::Animation => ANIMATIONS,
        };
        // A model of several files gets a folder, because they refer to each other by name.
        let (stem, ending) = self
            .name
            .split_at(self.name.rfind('.').unwrap_or(self.name.len()));
        let ending = if self.linked.is_empty() { ending } else { "/" };
        let path = |place: &str, name: &str| {
            format!(
                "{dir}/{place}{}",
                if self.linked.is_empty() { "" } else { name }
            )
        };
        // A server tells neither the cases of a name apart, nor two pictures' or two sounds' extensions.
        let bare = |name: &str| {
            name.strip_suffix('/')
                .or_else(|| Some(name.rsplit_once('.')?.0))
                .unwrap_or(name)
                .to_lowercase()
        };
        let others = listing(workspace, dir.as_ref()).unwrap_or_default();
        let place = numbered(stem, ending, |place| {
            let is_same = |(name, bytes): (&str, &[u8])| {
                read_if_there(&workspace.folder, path(place, name).as_ref())
                    .is_ok_and(|there| there.as_deref() == Some(bytes))
            };
            others.iter().all(|other| bare(other) != bare(place)) || self.files().all(is_same)
        });
        for (name, bytes) in self.files() {
            workspace.folder.write(path(&place, name).as_ref(), bytes)?;
        }
        Ok(path(&place, &self.name))
    }
}
