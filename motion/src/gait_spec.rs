//! A server's custom idle, walk and run animations, and the limits that a client checks them
//! against.

use serde::{Deserialize, Serialize};

use crate::{Animation, Key, SkeletonError, is_plain_name};

/// The most keys in a clip from a model.
pub const MAX_CLIP_KEYS: usize = 2000;
/// The most joints that such a clip moves.
pub const MAX_CLIP_JOINTS: usize = 32;
/// The longest such clip, in seconds.
pub const MAX_CLIP_SECONDS: f64 = 600.0;

/// Animations that replace the built-in idle, walk and run. Each one loops, and contains only joint
/// rotations and lift.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GaitSpec {
    /// The idle animation, which is timed by the shared clock.
    pub idle: Option<Animation>,
    /// The walk, which is timed by the phase of the stride. It may start on either foot.
    pub walk: Option<Animation>,
    /// The run, which is timed by the phase of the stride and kept in step with the walk.
    pub run: Option<Animation>,
}

impl GaitSpec {
    pub(crate) fn check(&self) -> Result<(), SkeletonError> {
        for (name, animation) in [
            ("idle", &self.idle),
            ("walk", &self.walk),
            ("run", &self.run),
        ] {
            if let Some(fault) = animation.as_ref().and_then(Animation::clip_fault) {
                return Err(SkeletonError::Gait { name, fault });
            }
        }
        Ok(())
    }
}

impl Animation {
    /// Returns the reason why this animation is not valid as a model's clip, or `None` if it is
    /// valid. Such a clip may be long, but it may contain only joint rotations and lift.
    pub fn clip_fault(&self) -> Option<&'static str> {
        let keys = &self.keys;
        let is_in_range = |key: &Key| {
            key.pose
                .iter()
                .flat_map(|(_, turn)| turn)
                .all(|angle| angle.abs() <= 720.0)
                && key.lift.is_none_or(|lift| lift.abs() <= 2.0)
        };
        let is_plain = |key: &Key| key.prop.is_empty() && key.lash.is_empty() && key.mesh.is_none();
        let are_few = |joints: Vec<&str>| {
            joints.len() <= MAX_CLIP_JOINTS && joints.into_iter().all(is_plain_name)
        };
        if !(1..=MAX_CLIP_KEYS).contains(&keys.len()) {
            Some("must have 1 to 2000 keys")
        } else if keys[0].time != 0.0
            || !keys.is_sorted_by(|a, b| a.time < b.time && b.time <= MAX_CLIP_SECONDS)
        {
            Some("must have its first key at 0 and each later than the last, up to 600 s")
        } else if keys.iter().any(|key| key.pose.len() > MAX_CLIP_JOINTS) || !are_few(self.joints())
        {
            Some("must name at most 32 joints, each with 1 to 48 of A-Z, a-z, 0-9 and _")
        } else if !keys.iter().all(is_in_range) {
            Some("must keep its turns within 720 degrees and its lift within 2 m")
        } else if !keys.iter().all(is_plain) || !self.events.is_empty() || self.lash_track.is_some()
        {
            Some("may have only turns and lift")
        } else {
            None
        }
    }
}
