//! Reading a glTF file, which may be damaged or hostile.

mod accessors;
mod bind_pose;
mod buffers;
mod container;
mod curves;
mod document;
mod extensions;
mod geometry;
#[cfg(not(target_family = "wasm"))]
mod meshopt;
mod nodes;
mod primitives;
mod scene;
mod surfaces;
mod writer;

use std::collections::HashSet;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use whipcord_entities::text::{is_control, quote};
use whipcord_scripting_values::suggestion;

use self::buffers::{Buffers, ReadFile};
use self::container::{Container, json_error};
pub(crate) use self::curves::{Curves, Effect};
use self::document::{Asset, Document, Outline};
pub use self::geometry::{Geometry, GeometryError, Purpose};
pub(crate) use self::nodes::{Local, Nodes, Subtree};
pub(crate) use self::surfaces::Surfaces;
pub use self::writer::GlbWriter;
use crate::error::{Error, Result, some_of};

const MOST_JSON_MIB: u64 = 256;
/// The most characters that a clip's playable name has.
const MOST_NAME_CHARS: usize = 48;

/// Returns the name that a clip is played and saved by. It is cut to 48 characters, and `_` takes
/// the place of spaces, control characters and ASCII punctuation.
///
/// ```
/// use whipcord_retarget::playable_name;
///
/// assert_eq!(playable_name("Armature|Walk.001"), "Armature_Walk_001");
/// assert_eq!(playable_name("бег 2"), "бег_2");
/// ```
pub fn playable_name(clip: &str) -> String {
    let is_kept = |c: char| !(c.is_ascii_punctuation() || c.is_whitespace() || is_control(c));
    let letters = clip.chars().map(|c| if is_kept(c) { c } else { '_' });
    let name: String = letters.take(MOST_NAME_CHARS).collect();
    if name.is_empty() { "_".into() } else { name }
}

/// Lists a file's clips, as [`Model::clip_names`] does. It reads no buffers and does not keep the
/// file in memory.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("figure.glb");
/// # std::fs::write(&path, whipcord_retarget::figure::Figure::default().glb())?;
/// let names = whipcord_retarget::clip_names(&path)?;
/// assert!(names.iter().any(|name| name == "Walk"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn clip_names(path: &Path) -> Result<Vec<String>> {
    let json = std::io::BufReader::new(Container::open(path)?.json);
    let outline = Outline::deserialize(&mut serde_json::Deserializer::from_reader(json))
        .map_err(json_error)?;
    check_version(&outline.asset)?;
    Ok(distinct(
        outline
            .animations
            .iter()
            .map(|animation| animation.name.as_deref()),
        path,
    ))
}

/// An open `.glb` or `.gltf`. Only the bytes that a clip needs are ever read from its buffers.
pub struct Model {
    document: Document,
    buffers: Buffers,
    pub(crate) nodes: Nodes,
    clips: Vec<String>,
}

impl Model {
    /// Opens a model whose separate buffers must lie within the folder `within`.
    pub fn open(path: &Path, within: &Path) -> Result<Self> {
        let mut container = Container::open(path)?;
        if container.json.limit() > MOST_JSON_MIB << 20 {
            return Err(Error::TooLarge(format!(
                "its JSON is over {MOST_JSON_MIB} MiB; export it as a .glb"
            )));
        }
        let mut json = Vec::with_capacity(container.json.limit() as usize);
        container.json.read_to_end(&mut json)?;
        let mut document = parse(&json)?;
        drop(json);
        Ok(Self {
            buffers: Buffers::new(
                std::mem::take(&mut document.buffers),
                path,
                container.binary,
                within,
            ),
            nodes: Nodes::new(&document)?,
            clips: distinct(
                document
                    .animations
                    .iter()
                    .map(|animation| animation.name.as_deref()),
                path,
            ),
            document,
        })
    }

    /// Reads a model and all its buffers into memory, for its meshes. It lists no clips.
    fn in_memory(path: &str, read: ReadFile) -> Result<Self> {
        let bytes = read(path)?;
        let container = Container::read(Cursor::new(&bytes), bytes.len() as u64)?;
        let json = &bytes[container.json.get_ref().position() as usize..];
        let mut document = parse(&json[..json.len().min(container.json.limit() as usize)])?;
        let (buffers, binary) = (std::mem::take(&mut document.buffers), container.binary);
        Ok(Self {
            buffers: Buffers::in_memory(buffers, path, bytes, binary, read)?,
            nodes: Nodes::new(&document)?,
            clips: Vec::new(),
            document,
        })
    }

    /// Returns the clips' names in the file's order. A clip without a name is called `animation_N`,
    /// and a repeated name gets the suffix `_N`, where N is the clip's index. In a `.vrma`, a clip
    /// without a name is called after its file.
    pub fn clip_names(&self) -> &[String] {
        &self.clips
    }

    /// Extensions that it requires, but which aren't needed to import its clips.
    pub fn ignored_extensions(&self) -> &[String] {
        &self.document.extensions_required
    }

    /// Lists the separate files that hold the model's buffers and images, each with its name in the
    /// model and its path.
    pub fn linked_files(&self) -> Result<Vec<(String, PathBuf)>> {
        self.buffers.files(&self.document.images)
    }

    pub(crate) fn find_clip(&self, name: &str) -> Result<usize> {
        let names = || self.clips.iter().map(String::as_str);
        let found = names()
            .position(|own| own == name)
            .or_else(|| names().position(|own| own.eq_ignore_ascii_case(name)));
        // Blender puts an object's name before that of an FBX file's clip, and a layer's after it.
        let found = found.or_else(|| {
            let only = (self.clips.len() == 1).then_some(0);
            name.contains('|').then(|| {
                names()
                    .position(|own| name.split('|').any(|part| part == own))
                    .or(only)
            })?
        });
        found.ok_or_else(|| match suggestion(name, names()) {
            _ if self.clips.is_empty() => Error::NoClips,
            hint if hint.is_empty() => Error::UnknownClip {
                name: quote(name),
                hint: format!("; it has {}", some_of(names(), 12)),
            },
            hint => Error::UnknownClip {
                name: quote(name),
                hint: whipcord_entities::text::escape_controls(&hint).into(),
            },
        })
    }
}

fn parse(json: &[u8]) -> Result<Document> {
    let document = Document::deserialize(&mut serde_json::Deserializer::from_slice(json))
        .map_err(json_error)?;
    check_version(&document.asset)?;
    extensions::check_required(&document)?;
    Ok(document)
}

fn check_version(asset: &Asset) -> Result<()> {
    match asset.version.split('.').next() {
        Some("2") => Ok(()),
        _ => Err(Error::NotGltf(format!(
            "its version is {}",
            quote(&asset.version)
        ))),
    }
}

fn distinct<'a>(names: impl Iterator<Item = Option<&'a str>>, path: &Path) -> Vec<String> {
    // A VRM animation file holds one clip, which seldom has a useful name of its own.
    let is_vrma = path
        .extension()
        .is_some_and(|own| own.eq_ignore_ascii_case("vrma"));
    let stem = path
        .file_stem()
        .filter(|_| is_vrma)
        .map(|stem| stem.to_string_lossy());
    let mut taken = HashSet::new();
    let name = |(index, name): (usize, Option<&str>)| {
        let is_telling = |name: &&str| !(name.is_empty() || (is_vrma && *name == "animation"));
        let mut name = name
            .filter(is_telling)
            .or(stem.as_deref())
            .map_or_else(|| format!("animation_{index}"), String::from);
        while !taken.insert(name.clone()) {
            name = format!("{name}_{index}");
        }
        name
    };
    names.enumerate().map(name).collect()
}
