//! Animations and props from files and options, by the same rules as from scripts.

use std::path::Path;

use whipcord_motion::{Animation, Collide, PhysicalProp, PropKind};
use whipcord_protocol::read;
use whipcord_resources::Problem;

use crate::RopeKeys;
use crate::source::Source;

/// Either kind of file that the studio writes.
#[derive(Clone, Debug, PartialEq)]
pub enum Document {
    /// What `Animations.define` takes.
    Animation(Animation),
    /// A recording of a rope.
    RopeKeys(RopeKeys),
}

/// Reads the JSON that `Animations.define` takes, however an editor saved it.
pub fn read_animation(path: &Path) -> Result<Animation, Problem> {
    Source::file(path)?.read("the animation", read::animation)
}

/// Reads an animation, or rope keys if the file has frames in place of keys.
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

/// An animation as `Animations.define` takes it.
pub fn animation_json(animation: &Animation) -> serde_json::Value {
    read::animation_value(animation)
        .to_json()
        .unwrap_or_default()
}

/// What the hand holds unless `--prop` says otherwise: a whip that collides with the floor only.
pub fn default_prop() -> PhysicalProp {
    let mut whip = PhysicalProp::new(PropKind::Whip);
    whip.physics.collide = Collide::Floor;
    whip
}

/// Reads `--prop`: the JSON that `setPhysicalProp` takes, or the path of a file with it. `null` is an empty hand.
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
