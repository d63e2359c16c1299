//! Measures an animation and its lash, and says what would look wrong.

mod joints;
mod lash;

use std::fmt;

use serde::Serialize;
use serde_json::{Value as Json, json};
use whipcord_motion::{Animation, PhysicalProp, Skeleton};
use whipcord_protocol::ranges;

pub use self::lash::LashMeasures;
use crate::numbers::number;

/// The measure that a [`Finding`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Measure {
    /// The lash is not as long as the prop.
    Length,
    /// It bends too sharply.
    Fold,
    /// It never straightens.
    Reach,
    /// Its tip stays near the hand.
    Coiled,
    /// It flicks out and back in one frame.
    Jumps,
    /// All of it turns at once.
    Snaps,
    /// A loop's lash ends far from its start.
    Seam,
    /// A key names a joint that the skeleton lacks.
    UnknownJoint,
    /// A joint turns the long way round.
    LongWay,
    /// A joint turns very fast.
    FastTurn,
    /// A loop's pose ends far from its start.
    PoseSeam,
    /// Two keys are too far apart for a whip.
    SparseKeys,
    /// It has a lash, and the hand holds no whip.
    Prop,
}

/// Something that would look wrong. The animation still plays.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    /// What kind of problem it is.
    pub measure: Measure,
    /// When it is worst, in seconds.
    pub time: Option<f64>,
    /// What is wrong and what to try, for people.
    pub message: String,
}

impl Finding {
    fn new(measure: Measure, time: Option<f64>, message: String) -> Self {
        Self {
            measure,
            time: time.map(|time| crate::numbers::rounded(time, 3)),
            message,
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.time
            .iter()
            .try_for_each(|time| write!(f, "at {time} s, "))?;
        f.write_str(&self.message)
    }
}

/// What [`check`] found.
#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    /// Empty if it passes.
    pub problems: Vec<Finding>,
    /// `None` where physics alone moves the lash.
    pub lash: Option<LashMeasures>,
    /// Its size as `setPoseAnimation` counts it.
    pub bytes: usize,
    /// Whether `setPoseAnimation` takes it. `Animations.define` always does.
    pub fits: bool,
}

/// Checks a valid animation, played with `prop` in the hand.
pub fn check(animation: &Animation, prop: Option<PhysicalProp>, skeleton: &Skeleton) -> Report {
    let mut problems = Vec::new();
    let lash = lash::measure(animation, prop, skeleton, &mut problems);
    joints::check(animation, prop, skeleton, &mut problems);
    let bytes = whipcord_protocol::read::content_bytes(animation);
    Report {
        problems,
        lash,
        bytes,
        fits: bytes <= ranges::POSE_BYTES && ranges::POSE_KEYS.contains(&animation.keys.len()),
    }
}

impl Report {
    /// Lower is better: each problem outweighs any difference in the measures.
    pub(crate) fn penalty(&self) -> f64 {
        self.problems.len() as f64 * 100.0 + self.lash.as_ref().map_or(0.0, LashMeasures::penalty)
    }

    /// As `studio check` prints it.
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
