//! A server's own idle, walk and run, and the limits that a client holds them to.

use serde::{Deserialize, Serialize};

use crate::{Animation, Key, SkeletonError, is_plain_name};

/// The most keys in a clip from a model.
pub const MAX_CLIP_KEYS: usize = 2000;
/// The most joints that such a clip moves.
pub const MAX_CLIP_JOINTS: usize = 32;
/// The longest such clip, in seconds.
pub const MAX_CLIP_SECONDS: f64 = 600.0;

/// Animations in place of the built-in ones. Each loops, and has only turns and lift.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GaitSpec {
    /// Plays on the shared clock.
    pub idle: Option<Animation>,
    /// Plays by the stride, starting on either foot.
    pub walk: Option<Animation>,
    /// Plays by the stride, in step with the walk.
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
    /// What keeps it from being a clip as a model gives one, which may be long but has only turns and lift.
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
