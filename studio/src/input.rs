//! Reads animations and props from files and options, with the same validation as for scripts.

use std::path::Path;

use serde::Deserialize;
use whipcord_motion::{Animation, Collide, PhysicalProp, PropKind, Skeleton, SkeletonSpec};
use whipcord_resources::Problem;
use whipcord_scripting_values::read;

use crate::folder::extension;
use crate::rope_keys::RopeKeys;
use crate::source::{Source, problem};

/// Either kind of file that the studio writes.
#[derive(Clone, Debug, PartialEq)]
pub enum Document {
    /// What `Animations.define` takes.
    Animation(Animation),
    /// A recording of a rope.
    RopeKeys(RopeKeys),
}

/// Reads a file with the JSON that `Animations.define` takes. The file may have comments and
/// trailing commas, and be in UTF-8 or UTF-16.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("nod.json");
/// std::fs::write(&path, r#"{ "keys": [{ "time": 0, "pose": { "Head": [-20, 0, 0] } },] }"#)?;
/// let nod = whipcord_studio::read_animation(&path).unwrap();
/// assert_eq!(nod.joints(), ["Head"]);
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn read_animation(path: &Path) -> Result<Animation, Problem> {
    if ["glb", "gltf", "vrm", "vrma", "fbx"].contains(&extension(path).as_str()) {
        let advice = "is a model, not an animation. Import one of its clips first, \
            with whipcord studio import FILE --clip NAME -o A.json, and then give A.json";
        return Err(problem(path, advice));
    }
    Source::file(path)?.read("the animation", read::animation)
}

/// Reads an animation, or rope keys if the file has frames in place of keys.
///
/// ```
/// use whipcord_studio::{Document, read_document};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("rope_keys.json");
/// std::fs::write(&path, r#"{ "rate": 30, "frames": [[0, 0, 1, 0, 0, 0]] }"#)?;
/// assert!(matches!(read_document(&path), Ok(Document::RopeKeys(_))));
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn read_document(path: &Path) -> Result<Document, Problem> {
    let source = Source::file(path)?;
    if source.has("frames") && !source.has("keys") {
        source
            .read("the recording", RopeKeys::read)
            .map(Document::RopeKeys)
    } else {
        source
            .read("the animation", read::animation)
            .map(Document::Animation)
    }
}

/// Reads a server's own skeleton, as `--skeleton` names it.
pub fn read_skeleton(path: &Path) -> Result<Skeleton, Problem> {
    let json = Source::file(path)?.value.to_json();
    let json = json.map_err(|error| problem(path, error.message))?;
    let spec = SkeletonSpec::deserialize(json).map_err(|error| problem(path, error.to_string()))?;
    Skeleton::new(&spec).map_err(|error| problem(path, error.to_string()))
}

/// Returns the prop that is held unless `--prop` names another: a whip that collides only with the
/// floor.
pub fn default_prop() -> PhysicalProp {
    let mut whip = PhysicalProp::new(PropKind::Whip);
    whip.physics.collide = Collide::Floor;
    whip
}

/// Reads `--prop`: the JSON that `setPhysicalProp` takes, or the path of a file with it. `null` is
/// an empty hand.
///
/// ```
/// use whipcord_studio::parse_prop;
///
/// let chain = parse_prop(r#"{ "kind": "chain", "length": 2 }"#).unwrap();
/// assert_eq!(chain.map(|prop| prop.length), Some(2.0));
/// assert_eq!(parse_prop("null").unwrap(), None);
/// ```
pub fn parse_prop(argument: &str) -> Result<Option<PhysicalProp>, Problem> {
    let source = if is_inline(argument) {
        Source::text("--prop".as_ref(), argument.into())
    } else {
        Source::file(argument.as_ref())
    };
    prop_of(&source?)
}

/// Whether an argument is JSON itself, and not a path.
pub(crate) fn is_inline(argument: &str) -> bool {
    argument.trim_start().starts_with(['{', '[']) || argument.trim() == "null"
}

pub(crate) fn prop_of(source: &Source) -> Result<Option<PhysicalProp>, Problem> {
    source.read("the prop", |reader| {
        reader
            .or_clear()?
            .as_ref()
            .map(read::physical_prop)
            .transpose()
    })
}
