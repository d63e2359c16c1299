//! The trait that every edit implements, and the result that it returns.

use whipcord_motion::{Animation, Skeleton};
use whipcord_scripting_values::read::{self, Reader};

use crate::error::{Error, Result};

/// The warning of an edit that changed the pose under a lash's track.
pub const STALE_LASH: &str =
    "the lash's track was made before this edit; make it again if the hand moves differently";

/// An operation that makes a new animation from an old one.
pub trait Edit {
    /// Applies the edit to an animation, which must be [valid](validate).
    ///
    /// It fails if an option is out of range, or if the result would not be valid.
    fn apply(&self, animation: &Animation, skeleton: &Skeleton) -> Result<Edited>;
}

/// The result of an edit.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Edited {
    /// The new animation, which is valid.
    pub animation: Animation,
    /// Side effects that the user should know about, such as a lash that no longer fits the hand.
    pub warnings: Vec<String>,
}

impl Edited {
    pub(crate) fn new(animation: Animation, warnings: Vec<String>) -> Result<Self> {
        validate(&animation)?;
        Ok(Self {
            animation,
            warnings,
        })
    }

    /// Makes the result of an edit that changed the pose but not the lash's track.
    pub(crate) fn with_new_pose(animation: Animation) -> Result<Self> {
        let warnings = Vec::from_iter(stale_lash(&animation));
        Self::new(animation, warnings)
    }
}

/// Returns a warning if the animation has a lash track, which may not fit a changed pose.
pub(crate) fn stale_lash(animation: &Animation) -> Option<String> {
    animation.lash_track.is_some().then(|| STALE_LASH.into())
}

/// Checks that `Animations.define` would accept an animation.
///
/// ```
/// use whipcord_motion::{Animation, Key};
/// use whipcord_studio_edits::validate;
///
/// assert!(validate(&Animation::new(vec![Key::default()])).is_ok());
/// assert!(validate(&Animation::new(Vec::new())).is_err());
/// ```
pub fn validate(animation: &Animation) -> Result<()> {
    let value = read::animation_value(animation);
    match read::animation(&Reader::new("the animation", &value, 0)) {
        Ok(_) => Ok(()),
        Err(error) => Err(Error::Work(format!(
            "the result would not be a valid animation: {}",
            error.message
        ))),
    }
}

/// Returns an animation as the JSON that `Animations.define` takes.
///
/// ```
/// use whipcord_motion::{Animation, Key};
///
/// let crouch = Animation::new(vec![Key { lift: Some(-0.3), ..Key::default() }]);
/// assert_eq!(whipcord_studio_edits::animation_json(&crouch)["keys"][0]["lift"], -0.3);
/// ```
pub fn animation_json(animation: &Animation) -> serde_json::Value {
    read::animation_value(animation)
        .to_json()
        .unwrap_or_default()
}
