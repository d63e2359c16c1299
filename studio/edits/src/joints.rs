//! Edits that change joints' rotations at every key.

use glam::DVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use whipcord_motion::{Animation, Skeleton};

use crate::curves::{LIFT, change_curves, curve, find_joint, require, set_curve};
use crate::edit::{Edit, Edited};
use crate::error::Result;
use crate::schema::check_options;

/// Two keys closer in time than this only reset large angles, and are not smoothed.
const REWIND_SECONDS: f64 = 1e-3;

/// Gives one joint the rotations of another.
///
/// ```
/// # use whipcord_motion::{Animation, Blend, Key, Skeleton};
/// use whipcord_studio_edits::{CopyJoint, Edit};
/// # let key = |&(time, x): &(f64, f64)| Key { time, pose: vec![("RightArm".into(), [x, 0.0, 0.0])], ..Key::default() };
/// # let arm_angles = |keys: &[(f64, f64)]| Animation { blend: Blend::Linear, looped: false, ..Animation::new(keys.iter().map(key).collect()) };
///
/// // The right arm rises by 80° in 2 s.
/// let raise = arm_angles(&[(0.0, 0.0), (2.0, 80.0)]);
/// let copied = CopyJoint::new("RightArm", "LeftArm").apply(&raise, &Skeleton::humanoid())?;
/// assert_eq!(copied.animation.keys[1].turn("LeftArm"), Some([80.0, 0.0, 0.0]));
/// # Ok::<(), whipcord_studio_edits::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct CopyJoint {
    /// The joint whose turns are copied
    #[schemars(extend("x-placeholder" = "JOINT"))]
    pub from: String,
    /// The joint that gets them
    #[schemars(extend("x-placeholder" = "JOINT"))]
    pub to: String,
}

impl CopyJoint {
    /// Copies the rotations of `from` to `to`.
    pub fn new(from: impl Into<String>, to: impl Into<String>) -> Self {
        Self {
            from: from.into(),
            to: to.into(),
        }
    }
}

impl Edit for CopyJoint {
    fn apply(&self, animation: &Animation, skeleton: &Skeleton) -> Result<Edited> {
        find_joint(skeleton, &self.to)?;
        require(animation, &self.from)?;
        let mut new = animation.clone();
        set_curve(&mut new, &self.to, curve(animation, &self.from));
        Edited::with_new_pose(new)
    }
}

/// Multiplies joints' angles, to make a motion larger or smaller.
///
/// ```
/// # use whipcord_motion::{Animation, Blend, Key, Skeleton};
/// use whipcord_studio_edits::{Edit, Scale};
/// # let key = |&(time, x): &(f64, f64)| Key { time, pose: vec![("RightArm".into(), [x, 0.0, 0.0])], ..Key::default() };
/// # let arm_angles = |keys: &[(f64, f64)]| Animation { blend: Blend::Linear, looped: false, ..Animation::new(keys.iter().map(key).collect()) };
///
/// // The right arm rises by 80° in 2 s.
/// let raise = arm_angles(&[(0.0, 0.0), (2.0, 80.0)]);
/// let halved = Scale::new(0.5).apply(&raise, &Skeleton::humanoid())?;
/// assert_eq!(halved.animation.keys[1].turn("RightArm"), Some([40.0, 0.0, 0.0]));
/// # Ok::<(), whipcord_studio_edits::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Scale {
    /// The joints to change, and lift for the hips' rise (default: all)
    #[serde(default)]
    #[schemars(extend("x-placeholder" = "JOINT,…"))]
    pub joints: Vec<String>,
    /// The factor
    #[schemars(range(min = -100, max = 100), extend("x-placeholder" = "N"))]
    pub by: f64,
}

impl Scale {
    /// Scales every joint, and the lift, by a factor.
    pub fn new(by: f64) -> Self {
        Self {
            joints: Vec::new(),
            by,
        }
    }
}

impl Edit for Scale {
    fn apply(&self, animation: &Animation, _: &Skeleton) -> Result<Edited> {
        check_options(self)?;
        let scaled = |values: Vec<DVec3>| values.into_iter().map(|turn| turn * self.by).collect();
        Edited::with_new_pose(change_curves(animation, &self.joints, scaled)?)
    }
}

/// Adds a rotation to joints at every key.
///
/// ```
/// # use whipcord_motion::{Animation, Blend, Key, Skeleton};
/// use whipcord_studio_edits::{Edit, Offset};
/// # let key = |&(time, x): &(f64, f64)| Key { time, pose: vec![("RightArm".into(), [x, 0.0, 0.0])], ..Key::default() };
/// # let arm_angles = |keys: &[(f64, f64)]| Animation { blend: Blend::Linear, looped: false, ..Animation::new(keys.iter().map(key).collect()) };
///
/// // The right arm rises by 80° in 2 s.
/// let raise = arm_angles(&[(0.0, 0.0), (2.0, 80.0)]);
/// let turned = Offset::new(["Head"], [0.0, 0.0, 30.0]).apply(&raise, &Skeleton::humanoid())?;
/// assert_eq!(turned.animation.keys[0].turn("Head"), Some([0.0, 0.0, 30.0]));
/// # Ok::<(), whipcord_studio_edits::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Offset {
    /// The joints to change. With lift, the hips rise by z metres
    #[schemars(length(min = 1), extend("x-placeholder" = "JOINT,…"))]
    pub joints: Vec<String>,
    /// The degrees to add about each axis
    #[schemars(inner(range(min = -720, max = 720)), extend("x-placeholder" = "X,Y,Z"))]
    pub by: [f64; 3],
}

impl Offset {
    /// Adds these degrees about x, y and z to the joints.
    pub fn new(joints: impl IntoIterator<Item = impl Into<String>>, by: [f64; 3]) -> Self {
        Self {
            joints: joints.into_iter().map(Into::into).collect(),
            by,
        }
    }
}

impl Edit for Offset {
    fn apply(&self, animation: &Animation, skeleton: &Skeleton) -> Result<Edited> {
        check_options(self)?;
        let (mut new, by) = (animation.clone(), DVec3::from(self.by));
        for joint in &self.joints {
            // A joint that no key names yet must at least be in the skeleton.
            if joint != LIFT && require(&new, joint).is_err() {
                find_joint(skeleton, joint)?;
            }
            let values = curve(&new, joint).into_iter().map(|turn| turn + by);
            set_curve(&mut new, joint, values);
        }
        Edited::with_new_pose(new)
    }
}

/// Moves each key toward the line between its neighbours. The first and the last key stay.
///
/// ```
/// # use whipcord_motion::{Animation, Blend, Key, Skeleton};
/// use whipcord_studio_edits::{Edit, Smooth};
/// # let key = |&(time, x): &(f64, f64)| Key { time, pose: vec![("RightArm".into(), [x, 0.0, 0.0])], ..Key::default() };
/// # let arm_angles = |keys: &[(f64, f64)]| Animation { blend: Blend::Linear, looped: false, ..Animation::new(keys.iter().map(key).collect()) };
///
/// let spike = arm_angles(&[(0.0, 0.0), (1.0, 80.0), (2.0, 0.0)]);
/// let smoothed = Smooth::default().apply(&spike, &Skeleton::humanoid())?;
/// assert_eq!(smoothed.animation.keys[1].turn("RightArm"), Some([40.0, 0.0, 0.0]));
/// # Ok::<(), whipcord_studio_edits::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Smooth {
    /// The joints to change, and lift for the hips' rise (default: all)
    #[serde(default)]
    #[schemars(extend("x-placeholder" = "JOINT,…"))]
    pub joints: Vec<String>,
    /// The share of the way that each key moves (default 0.5)
    #[schemars(range(min = 0, max = 1), extend("x-placeholder" = "SHARE"))]
    pub amount: Option<f64>,
}

impl Edit for Smooth {
    fn apply(&self, animation: &Animation, _: &Skeleton) -> Result<Edited> {
        check_options(self)?;
        let times: Vec<f64> = animation.keys.iter().map(|key| key.time).collect();
        let smooth = |values: Vec<DVec3>| {
            let mut smoothed = values.clone();
            for key in 1..values.len() - 1 {
                let (before, after) = (times[key] - times[key - 1], times[key + 1] - times[key]);
                if before.min(after) >= REWIND_SECONDS {
                    let line = values[key - 1].lerp(values[key + 1], before / (before + after));
                    smoothed[key] = values[key].lerp(line, self.amount.unwrap_or(0.5));
                }
            }
            smoothed
        };
        Edited::with_new_pose(change_curves(animation, &self.joints, smooth)?)
    }
}

/// Removes joints from every key, so that the body's own motion moves them.
///
/// ```
/// # use whipcord_motion::{Animation, Blend, Key, Skeleton};
/// use whipcord_studio_edits::{Edit, Remove};
/// # let key = |&(time, x): &(f64, f64)| Key { time, pose: vec![("RightArm".into(), [x, 0.0, 0.0])], ..Key::default() };
/// # let arm_angles = |keys: &[(f64, f64)]| Animation { blend: Blend::Linear, looped: false, ..Animation::new(keys.iter().map(key).collect()) };
///
/// // The right arm rises by 80° in 2 s.
/// let raise = arm_angles(&[(0.0, 0.0), (2.0, 80.0)]);
/// let still = Remove::new(["RightArm"]).apply(&raise, &Skeleton::humanoid())?;
/// assert!(still.animation.joints().is_empty());
/// # Ok::<(), whipcord_studio_edits::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Remove {
    /// The joints to take out, and lift for the hips' rise
    #[schemars(length(min = 1), extend("x-placeholder" = "JOINT,…"))]
    pub joints: Vec<String>,
}

impl Remove {
    /// Removes these joints.
    pub fn new(joints: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self {
            joints: joints.into_iter().map(Into::into).collect(),
        }
    }
}

impl Edit for Remove {
    fn apply(&self, animation: &Animation, _: &Skeleton) -> Result<Edited> {
        check_options(self)?;
        for joint in &self.joints {
            require(animation, joint)?;
        }
        let mut new = animation.clone();
        for key in &mut new.keys {
            key.pose.retain(|(joint, _)| !self.joints.contains(joint));
            if self.joints.iter().any(|joint| joint == LIFT) {
                key.lift = None;
            }
        }
        Edited::with_new_pose(new)
    }
}

/// Keeps only what `upperBody` plays: `Spine` and its descendants, without lift. Returns the names
/// of the joints that were removed.
///
/// ```
/// # use whipcord_motion::{Animation, Blend, Key, Skeleton};
/// # let key = |&(time, x): &(f64, f64)| Key { time, pose: vec![("RightArm".into(), [x, 0.0, 0.0])], ..Key::default() };
/// # let arm_angles = |keys: &[(f64, f64)]| Animation { blend: Blend::Linear, looped: false, ..Animation::new(keys.iter().map(key).collect()) };
/// // The right arm rises by 80° in 2 s.
/// let raise = arm_angles(&[(0.0, 0.0), (2.0, 80.0)]);
/// let mut animation = raise;
/// animation.keys[0].pose.push(("LeftLeg".into(), [-30.0, 0.0, 0.0]));
/// let removed = whipcord_studio_edits::keep_upper_body(&mut animation, &Skeleton::humanoid());
/// assert_eq!(removed, ["LeftLeg"]);
/// ```
pub fn keep_upper_body(animation: &mut Animation, skeleton: &Skeleton) -> Vec<String> {
    let upper = skeleton.subtrees(["Spine"]);
    let is_upper = |joint: &str| {
        skeleton
            .find(joint)
            .is_some_and(|joint| upper.contains(joint))
    };
    let removed = animation
        .joints()
        .into_iter()
        .filter(|joint| !is_upper(joint))
        .map(String::from)
        .collect();
    for key in &mut animation.keys {
        key.pose.retain(|(joint, _)| is_upper(joint));
        key.lift = None;
    }
    removed
}
