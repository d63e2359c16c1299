//! Swaps left and right.

use glam::{DMat3, DQuat, DVec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use whipcord_motion::{Animation, PropSetting, Skeleton, turn_from_degrees};
use whipcord_retarget::nearest_angles;

use crate::curves::{curve, require, set_curve};
use crate::edit::{Edit, Edited};
use crate::error::Result;
use crate::numbers::triple;

const FLIP: DVec3 = DVec3::new(-1.0, 1.0, 1.0);

/// Mirrors a whole animation with its lash, or copies some joints' rotations to the other side.
///
/// ```
/// # use whipcord_motion::{Animation, Blend, Key, Skeleton};
/// use whipcord_studio_edits::{Edit, Mirror};
/// # let key = |&(time, x): &(f64, f64)| Key { time, pose: vec![("RightArm".into(), [x, 0.0, 0.0])], ..Key::default() };
/// # let arm_angles = |keys: &[(f64, f64)]| Animation { blend: Blend::Linear, looped: false, ..Animation::new(keys.iter().map(key).collect()) };
///
/// // The right arm rises by 80° in 2 s.
/// let raise = arm_angles(&[(0.0, 0.0), (2.0, 80.0)]);
/// let left_handed = Mirror::default().apply(&raise, &Skeleton::humanoid())?;
/// assert_eq!(left_handed.animation.joints(), ["LeftArm"]);
/// # Ok::<(), whipcord_studio_edits::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Mirror {
    /// The joints to copy across. One in the middle is mirrored in place (default: the whole animation swaps sides)
    #[serde(default)]
    #[schemars(extend("x-placeholder" = "JOINT,…"))]
    pub joints: Vec<String>,
}

impl Edit for Mirror {
    fn apply(&self, animation: &Animation, skeleton: &Skeleton) -> Result<Edited> {
        let mut new = animation.clone();
        if self.joints.is_empty() {
            return Edited::new(whole(new, skeleton), Vec::new());
        }
        for joint in &self.joints {
            require(animation, joint)?;
            let turns = curve(animation, joint)
                .into_iter()
                .map(|turn| mirrored(turn, joint, skeleton));
            set_curve(&mut new, &opposite(joint), turns);
        }
        Edited::with_new_pose(new)
    }
}

fn opposite(joint: &str) -> String {
    let swapped =
        |(from, to): (&str, &str)| joint.contains(from).then(|| joint.replacen(from, to, 1));
    [("Right", "Left"), ("Left", "Right")]
        .into_iter()
        .find_map(swapped)
        .unwrap_or_else(|| joint.into())
}

/// Returns the rotation for the opposite joint. Each rotation is about its own parent's axes, and
/// those need not be mirror images.
fn mirrored(turn: DVec3, joint: &str, skeleton: &Skeleton) -> DVec3 {
    let axes = |joint: &str| {
        let parent = skeleton
            .find(joint)
            .and_then(|joint| skeleton.joints()[joint].parent);
        parent.map_or(DMat3::IDENTITY, |parent| {
            DMat3::from_quat(skeleton.joints()[parent].rest.rotation)
        })
    };
    let across = axes(&opposite(joint)).transpose() * DMat3::from_diagonal(FLIP) * axes(joint);
    // If the axes differ only in sign, so do the angles. This keeps any whole turns in them.
    let signed = -(across * turn);
    if across.diagonal().abs().min_element() > 1.0 - 1e-9 {
        return signed;
    }
    nearest_angles(
        DQuat::from_mat3(
            &(across * DMat3::from_quat(turn_from_degrees(turn)) * across.transpose()),
        ),
        signed,
    )
}

fn whole(mut animation: Animation, skeleton: &Skeleton) -> Animation {
    for key in &mut animation.keys {
        for (joint, turn) in &mut key.pose {
            (*turn, *joint) = (
                triple(mirrored((*turn).into(), joint, skeleton), 6),
                opposite(joint),
            );
        }
        for (setting, value) in &mut key.prop {
            match setting {
                PropSetting::Hand => *value = 1.0 - *value,
                PropSetting::Sway => *value = -*value,
                _ => {}
            }
        }
        for [_, right, _] in &mut key.lash {
            *right = -*right;
        }
        if let Some(mesh) = &mut key.mesh {
            (mesh.at, mesh.turn) = (
                (FLIP * DVec3::from(mesh.at)).into(),
                (-FLIP * DVec3::from(mesh.turn)).into(),
            );
        }
    }
    for joint in animation
        .events
        .iter_mut()
        .flat_map(|event| &mut event.joint)
    {
        *joint = opposite(joint);
    }
    if let Some(track) = &mut animation.lash_track {
        for yaw in track
            .frames
            .iter_mut()
            .flat_map(|frame| frame.iter_mut().step_by(2))
        {
            *yaw = -*yaw;
        }
    }
    animation
}
