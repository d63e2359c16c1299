//! Poses the body at one moment: turning a joint, placing a hand or a foot, and mirroring the pose.

use glam::{DQuat, DVec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use whipcord_entities::text::quote;
use whipcord_motion::{Animation, Key, Skeleton, Transform, turn_from_degrees};
use whipcord_retarget::nearest_angles;

use crate::curves::{find_joint, key_index, set_turn};
use crate::edit::{Edit, Edited};
use crate::edit::{stale_lash, validate};
use crate::error::{Error, Result};
use crate::mirror::Mirror;
use crate::playback::Playback;
use crate::schema::check_options;

/// The joints that [`Reach`] can place.
pub const LIMB_ENDS: [&str; 4] = ["RightHand", "LeftHand", "RightFoot", "LeftFoot"];
/// A limb that is bent by less than this many radians bends its natural way, whichever way it leans.
const STRAIGHT: f64 = 0.1;

/// An animation with a key at some time, and the body as it is then.
struct Posed<'a> {
    animation: Animation,
    key: usize,
    joints: Vec<Transform>,
    skeleton: &'a Skeleton,
}

impl<'a> Posed<'a> {
    fn at(animation: &Animation, time: f64, skeleton: &'a Skeleton) -> Self {
        let mut animation = animation.clone();
        let key = key_index(&mut animation, time);
        let held = Animation::new(vec![Key {
            time: 0.0,
            ..animation.keys[key].clone()
        }]);
        Self {
            joints: Playback::new(&held, None, skeleton).posed(0.0).joints,
            animation,
            key,
            skeleton,
        }
    }

    /// Only one key has changed, and checking the others' poses would take most of a drag's time.
    fn finish(self) -> Result<Edited> {
        let bare = |(index, key): (usize, &Key)| {
            if index == self.key {
                key.clone()
            } else {
                Key {
                    time: key.time,
                    ..Key::default()
                }
            }
        };
        validate(&Animation::new(
            self.animation.keys.iter().enumerate().map(bare).collect(),
        ))?;
        Ok(Edited {
            warnings: Vec::from_iter(stale_lash(&self.animation)),
            animation: self.animation,
        })
    }

    /// Rotates a joint about the body's axes, with its parent as it was in `joints`.
    fn rotate(&mut self, joint: usize, by: DQuat) {
        let (own, key) = (
            &self.skeleton.joints()[joint],
            &mut self.animation.keys[self.key],
        );
        let parent = own
            .parent
            .map_or(DQuat::IDENTITY, |parent| self.joints[parent].rotation);
        let before = DVec3::from(key.turn(&own.name).unwrap_or_default());
        let turn = parent.inverse() * by * parent * turn_from_degrees(before);
        set_turn(key, &own.name, nearest_angles(turn.normalize(), before));
    }
}

/// Rotates a joint about an axis of the body, and adds a key if there is none at that time.
///
/// ```
/// use whipcord_motion::{Animation, Key, Skeleton};
/// use whipcord_studio_edits::{Edit, Turn};
///
/// let turn = Turn::new(0.5, "RightArm", [1.0, 0.0, 0.0], 90.0);
/// let edited = turn.apply(&Animation::new(vec![Key::default()]), &Skeleton::humanoid())?;
/// assert_eq!(edited.animation.keys[1].turn("RightArm"), Some([90.0, 0.0, 0.0]));
/// # Ok::<(), whipcord_studio_edits::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Turn {
    /// The key's time in seconds
    #[schemars(range(min = 0, max = 60), extend("x-placeholder" = "SECONDS"))]
    pub time: f64,
    /// The joint to turn
    #[schemars(extend("x-placeholder" = "JOINT"))]
    pub joint: String,
    /// The axis to turn it about, as right, ahead and up
    #[schemars(extend("x-placeholder" = "X,Y,Z"))]
    pub axis: [f64; 3],
    /// How far to turn it
    #[schemars(range(min = -360, max = 360), extend("x-placeholder" = "N"))]
    pub degrees: f64,
}

impl Turn {
    /// Turns `joint` at `time`.
    pub fn new(time: f64, joint: &str, axis: [f64; 3], degrees: f64) -> Self {
        Self {
            time,
            joint: joint.into(),
            axis,
            degrees,
        }
    }
}

impl Edit for Turn {
    fn apply(&self, animation: &Animation, skeleton: &Skeleton) -> Result<Edited> {
        check_options(self)?;
        let axis = DVec3::from(self.axis).try_normalize();
        let axis = axis.ok_or_else(|| Error::Usage("the axis must not be 0,0,0".into()))?;
        let mut posed = Posed::at(animation, self.time, skeleton);
        posed.rotate(
            find_joint(skeleton, &self.joint)?,
            DQuat::from_axis_angle(axis, self.degrees.to_radians()),
        );
        posed.finish()
    }
}

/// Places a hand or a foot by bending its limb, and adds a key if there is none at that time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Reach {
    /// The key's time in seconds
    #[schemars(range(min = 0, max = 60), extend("x-placeholder" = "SECONDS"))]
    pub time: f64,
    /// RightHand, LeftHand, RightFoot or LeftFoot
    #[schemars(extend("x-placeholder" = "JOINT"))]
    pub joint: String,
    /// Where to put it, as metres right, ahead and up from the floor between the feet
    #[schemars(inner(range(min = -1000, max = 1000)), extend("x-placeholder" = "X,Y,Z"))]
    pub to: Option<[f64; 3]>,
    /// How far to move it, in place of that
    #[schemars(inner(range(min = -1000, max = 1000)), extend("x-placeholder" = "X,Y,Z"))]
    pub by: Option<[f64; 3]>,
}

impl Edit for Reach {
    fn apply(&self, animation: &Animation, skeleton: &Skeleton) -> Result<Edited> {
        check_options(self)?;
        let parent = |joint: usize| skeleton.joints()[joint].parent;
        let end = find_joint(skeleton, &self.joint)?;
        let limb = parent(end).and_then(|middle| Some((parent(middle)?, middle)));
        let Some((root, middle)) = limb.filter(|_| LIMB_ENDS.contains(&self.joint.as_str())) else {
            return Err(Error::Usage(format!(
                "joint must be one of {}, got {}",
                LIMB_ENDS.join(", "),
                quote(&self.joint)
            )));
        };
        let mut posed = Posed::at(animation, self.time, skeleton);
        let [from, bend, tip] = [root, middle, end].map(|joint| posed.joints[joint].position);
        let target = match (self.to, self.by) {
            (Some(to), None) => DVec3::from(to),
            (None, Some(by)) => tip + DVec3::from(by),
            _ => return Err(Error::Usage("give either to or by".into())),
        };
        let (upper, lower) = (bend - from, tip - bend);
        let (a, b) = (upper.length(), lower.length());
        if a.min(b) < 1e-6 {
            return Err(Error::Work("that limb has a bone with no length".into()));
        }

        // The elbow or the knee sets the distance. It keeps bending in the plane that it is in.
        let is_arm = self.joint.ends_with("Hand");
        let turned = posed.joints[root].rotation * skeleton.joints()[root].rest.rotation.inverse();
        let natural = turned * if is_arm { DVec3::X } else { DVec3::NEG_X };
        let hinge = if upper.angle_between(lower) < STRAIGHT {
            natural.reject_from(upper)
        } else {
            upper.cross(lower)
        };
        let hinge = hinge.normalize_or(upper.normalize().any_orthonormal_vector());
        let cosine = (from.distance_squared(target) - a * a - b * b) / (2.0 * a * b);
        let bent = DQuat::from_axis_angle(hinge, cosine.clamp(-1.0, 1.0).acos()) * (upper / a);
        posed.rotate(middle, DQuat::from_rotation_arc(lower / b, bent));

        // Then the whole limb swings to the target by the shortest way.
        let line = (upper + bent * b).normalize_or(upper / a);
        let swing = DQuat::from_rotation_arc(line, (target - from).normalize_or(line));
        posed.rotate(root, swing);
        posed.finish()
    }
}

/// Swaps left and right in the pose at one time, and leaves the other keys as they are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct MirrorPose {
    /// The key's time in seconds
    #[schemars(range(min = 0, max = 60), extend("x-placeholder" = "SECONDS"))]
    pub time: f64,
}

impl Edit for MirrorPose {
    fn apply(&self, animation: &Animation, skeleton: &Skeleton) -> Result<Edited> {
        check_options(self)?;
        let mut animation = animation.clone();
        let key = key_index(&mut animation, self.time);
        let pose = std::mem::take(&mut animation.keys[key].pose);
        let held = Animation::new(vec![Key {
            pose,
            ..Key::default()
        }]);
        let mut mirrored = Mirror::default().apply(&held, skeleton)?.animation;
        animation.keys[key].pose = mirrored.keys.remove(0).pose;
        Edited::with_new_pose(animation)
    }
}
