//! Measures an animation and its lash, and reports what would look wrong.

mod finding;
mod joints;
mod landing;
mod lash;

use serde_json::{Value as Json, json};
use whipcord_entities::ranges;
use whipcord_motion::{Animation, PhysicalProp, Skeleton};

pub use self::finding::{Finding, Measure};
pub use self::landing::{Landing, first_hit};
pub use self::lash::LashMeasures;
use crate::numbers::number;

/// What [`check`] found.
#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    /// The problems. The list is empty if the animation passes.
    pub problems: Vec<Finding>,
    /// The lash's measures, or `None` if only physics moves the lash.
    pub lash: Option<LashMeasures>,
    /// The animation's size in bytes, as `setPoseAnimation` counts it.
    pub bytes: usize,
    /// Whether `setPoseAnimation` accepts the animation. `Animations.define` always does.
    pub fits: bool,
}

/// Checks a valid animation, played with `prop` in the hand.
///
/// ```
/// # use whipcord_motion::{Animation, Blend, Key, Skeleton};
/// use whipcord_studio_edits::check::{Measure, check};
/// # let key = |&(time, x): &(f64, f64)| Key { time, pose: vec![("RightArm".into(), [x, 0.0, 0.0])], ..Key::default() };
/// # let arm_angles = |keys: &[(f64, f64)]| Animation { blend: Blend::Linear, looped: false, ..Animation::new(keys.iter().map(key).collect()) };
///
/// // The right arm rises by 80° in 2 s.
/// let raise = arm_angles(&[(0.0, 0.0), (2.0, 80.0)]);
/// // The arm ends 80° from where it starts, so it would jump if the animation looped.
/// let looping = Animation { looped: true, ..raise };
/// let report = check(&looping, None, &Skeleton::humanoid());
/// assert_eq!(report.problems[0].measure, Measure::PoseSeam);
/// ```
pub fn check(animation: &Animation, prop: Option<PhysicalProp>, skeleton: &Skeleton) -> Report {
    let mut problems = Vec::new();
    let lash = lash::measure(animation, prop, skeleton, &mut problems);
    joints::check(animation, prop, skeleton, &mut problems);
    let bytes = whipcord_scripting_values::read::content_bytes(animation);
    Report {
        problems,
        lash,
        bytes,
        fits: bytes <= ranges::POSE_BYTES && ranges::POSE_KEYS.contains(&animation.keys.len()),
    }
}

impl Report {
    /// Scores the report, where lower is better. One problem outweighs any difference in the
    /// measures.
    pub(crate) fn penalty(&self) -> f64 {
        self.problems.len() as f64 * 100.0 + self.lash.as_ref().map_or(0.0, LashMeasures::penalty)
    }

    /// Returns the report as `studio check` prints it, with where the crack lands. The arguments are
    /// those that were checked.
    pub fn to_json_with_landing(
        &self,
        animation: &Animation,
        prop: Option<PhysicalProp>,
        skeleton: &Skeleton,
    ) -> Json {
        let landing = || Landing::of(animation, prop?, skeleton, self.lash?.crack);
        let mut json = self.to_json();
        json["landing"] = landing().as_ref().map(Landing::to_json).into();
        json
    }

    /// Returns the problems and the measures as JSON.
    pub fn to_json(&self) -> Json {
        let lash = |measure: fn(&LashMeasures) -> f64| {
            self.lash.as_ref().map(|lash| number(measure(lash), 3))
        };
        json!({
            "problems": self.problems,
            "length": lash(|lash| lash.length),
            "fold": lash(|lash| lash.fold),
            "crack": lash(|lash| lash.crack),
            "fastest": lash(|lash| lash.fastest),
            "reach": lash(|lash| lash.reach),
            "coiled": lash(|lash| lash.coiled),
            "jumps": lash(|lash| lash.jumps as f64),
            "snaps": lash(|lash| lash.snaps as f64),
            "seam": self.lash.as_ref().and_then(|lash| lash.seam).map(|seam| number(seam, 3)),
            "bytes": self.bytes,
            "fits": self.fits,
        })
    }
}
