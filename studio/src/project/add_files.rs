//! Copies files into a project, once every one of them has been found usable.

use std::path::{Component, Path, PathBuf};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use whipcord_entities::text::quote;
use whipcord_retarget::{Geometry, GeometryError, Purpose};

use super::content::Kind;
use super::history::read_if_there;
use super::{ANIMATIONS, numbered};
use crate::error::{Error, Result};
use crate::folder::extension;
use crate::import::fbx;
use crate::input::read_animation;
use crate::operation::{Operation, Outcome};
use crate::workspace::Workspace;

/// A page needs a model whole, and takes none that is larger.
const MOST_FILE_MIB: u64 = 128;
/// The start of each format of picture and of sound. An MP3 starts with its tags or with a frame.
const SIGNATURES: [(Kind, &[u8]); 8] = [
    (Kind::Image, b"\x89PNG"),
    (Kind::Image, b"\xff\xd8\xff"),
    (Kind::Image, b"RIFF"),
    (Kind::Image, b"\xabKTX 20"),
    (Kind::Sound, b"OggS"),
    (Kind::Sound, b"RIFF"),
    (Kind::Sound, b"ID3"),
    (Kind::Sound, b"\xff"),
];

/// Copy files into the project's folders models, textures, sounds and animations, and convert an .fbx to a .glb. If
/// one of them can't be used, nothing is copied
#[derive(Deserialize, JsonSchema)]
pub(crate) struct AddFiles {
    /// The files. A model's buffers and images are found beside it
    #[schemars(length(min = 1, max = 256))]
    files: Vec<PathBuf>,
}

/// A usable file, with the others that it needs. Each has its name and its bytes.
struct Checked {
    kind: Kind,
    files: Vec<(String, Vec<u8>)>,
}

impl Operation for AddFiles {
    fn run(&self, workspace: &Workspace) -> Result<Outcome> {
        let mut paths = self.files.clone();
        // Models go first, because the files that they need are not added by themselves.
        paths.sort_by_key(|path| !matches!(Kind::of(path), Some(Kind::Model | Kind::Fbx)));
        let (mut checked, mut linked) = (Vec::new(), Vec::new());
        for path in &paths {
            let real = workspace.folder.resolve(path)?;
            if !linked.contains(&real) {
                checked.push(check(workspace, &real, &mut linked)?);
            }
        }
        let mut added = Vec::new();
        for file in &checked {
            added.push(json!({ "path": file.copy(workspace)?, "kind": file.kind }));
        }
        Ok(json!({ "added": added }).into())
    }
}

fn check(workspace: &Workspace, path: &Path, linked: &mut Vec<PathBuf>) -> Result<Checked> {
    let name = Path::new(path.file_name().unwrap_or_default());
    let refuse = |cause: &dyn std::fmt::Display| Error::about(name, cause);
    let read = |path: &Path| match path.metadata() {
        Ok(own) if own.len() > MOST_FILE_MIB << 20 => {
            Err(refuse(&format!("is larger than {MOST_FILE_MIB} MiB")))
        }
        _ => std::fs::read(path).map_err(|cause| refuse(&format!("can't be read: {cause}"))),
    };
    let known = "is not a model (.glb, .gltf, .vrm, .vrma, .fbx), a picture (.png, .jpg, .webp, .ktx2), a sound (.ogg, .mp3, .wav) or an animation (.json)";
    let kind = Kind::of(path).ok_or_else(|| refuse(&known))?;
    let mut own = (
        name.to_string_lossy().trim_start_matches('.').to_owned(),
        read(path)?,
    );
    let mut model = path.to_owned();
    match kind {
        Kind::Model => {}
        Kind::Fbx => {
            let converted = fbx::to_glb(path, None)?;
            own = (
                Path::new(&own.0)
                    .with_extension("glb")
                    .to_string_lossy()
                    .into(),
                read(&converted.glb)?,
            );
            // The images that it doesn't embed are beside the original.
            let beside =
                tempfile::NamedTempFile::with_suffix_in(".glb", path.parent().unwrap_or(path));
            let beside = beside.and_then(|file| std::fs::write(&file, &own.1).map(|()| file));
            let beside = beside.map_err(|cause| refuse(&format!("can't be converted: {cause}")))?;
            model = beside.path().into();
            let needed = workspace
                .open_model(&model)
                .and_then(|model| model.linked_files());
            return with_linked(
                name,
                own,
                needed.map_err(|cause| refuse(&cause))?,
                linked,
                read,
            );
        }
        Kind::Animation => drop(read_animation(path).map_err(|problem| refuse(&problem.message))?),
        _ if SIGNATURES
            .iter()
            .any(|(of, start)| *of == kind && own.1.starts_with(start)) => {}
        _ => {
            return Err(refuse(&format!(
                "is damaged, or is not really a .{} file",
                extension(path)
            )));
        }
    }
    if kind != Kind::Model {
        return Ok(Checked {
            kind,
            files: vec![own],
        });
    }
    let needed = workspace
        .open_model(&model)
        .and_then(|model| model.linked_files());
    let checked = with_linked(
        name,
        own,
        needed.map_err(|cause| refuse(&cause))?,
        linked,
        read,
    )?;
    // Reading the triangles finds a file that is cut short. One that is compressed or huge can still be drawn.
    let open = |name: &str| {
        let file = checked.files.iter().find(|(own, _)| own == name);
        let (_, bytes) = file.ok_or(std::io::ErrorKind::NotFound)?;
        Ok((bytes.len() as u64, &bytes[..]))
    };
    match Geometry::read(&checked.files[0].0, Purpose::Collider, open) {
        Err(GeometryError::File(cause)) => Err(refuse(&cause)),
        _ => Ok(checked),
    }
}

fn with_linked(
    model: &Path,
    own: (String, Vec<u8>),
    needed: Vec<(String, PathBuf)>,
    linked: &mut Vec<PathBuf>,
    read: impl Fn(&Path) -> Result<Vec<u8>>,
) -> Result<Checked> {
    let mut files = vec![own];
    for (name, path) in needed {
        if Path::new(&name)
            .components()
            .any(|part| part == Component::ParentDir)
        {
            let cause = format!(
                "needs {}, which is above its folder; export it as a .glb",
                quote(&name)
            );
            return Err(Error::about(model, cause));
        }
        files.push((name.trim_start_matches("./").into(), read(&path)?));
        linked.push(path);
    }
    Ok(Checked {
        kind: Kind::Model,
        files,
    })
}

impl Checked {
    /// Returns the path of the copy. It replaces no file, and a file that is already there is not copied again.
    fn copy(&self, workspace: &Workspace) -> Result<String> {
        let dir = match self.kind {
            Kind::Model | Kind::Fbx => "models",
            Kind::Image => "textures",
            Kind::Sound => "sounds",
            Kind::Animation => ANIMATIONS,
        };
        let name = &self.files[0].0;
        let (stem, ending) = name.split_at(name.rfind('.').unwrap_or(name.len()));
        // A model of several files gets a folder, because they refer to each other by name.
        let is_folder = self.files.len() > 1;
        let path = |place: &str, name: &str| {
            if is_folder {
                format!("{place}{name}")
            } else {
                place.to_owned()
            }
        };
        let place = numbered(
            &format!("{dir}/{stem}"),
            if is_folder { "/" } else { ending },
            |place| {
                self.files.iter().all(|(name, bytes)| {
                    let there = read_if_there(&workspace.folder, path(place, name).as_ref());
                    there.ok().flatten().is_none_or(|there| there == *bytes)
                })
            },
        );
        // The model comes last, so that it is never listed without what it needs.
        for (name, bytes) in self.files.iter().rev() {
            workspace.folder.write(path(&place, name).as_ref(), bytes)?;
        }
        Ok(path(&place, name))
    }
}
