//! One problem that the check found.

use std::fmt;

use serde::Serialize;

/// The measure that a [`Finding`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Measure {
    /// The lash is not as long as the prop.
    Length,
    /// The lash bends too sharply.
    Fold,
    /// The lash never straightens.
    Reach,
    /// The lash's tip stays near the hand.
    Coiled,
    /// The lash flicks out and back in one frame.
    Jumps,
    /// The whole lash turns at once.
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
    /// The animation has a lash, and the hand holds no whip.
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
    pub(super) fn new(measure: Measure, time: Option<f64>, message: String) -> Self {
        Self {
            measure,
            time: time.map(|time| crate::numbers::rounded(time, 3)),
            message,
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(time) = self.time {
            write!(f, "at {time} s, ")?;
        }
        f.write_str(&self.message)
    }
}
