//! Swaps left and right.

use clap::Args;
use glam::{DMat3, DQuat, DVec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use whipcord_motion::{Animation, PropSetting, Skeleton, turn_from_degrees};
use whipcord_retarget::nearest_angles;

use super::Files;
use super::joints::{require, set_track, track};
use crate::desk::{Body, Desk, Operation, Outcome};
use crate::error::Result;
use crate::numbers::triple;

const FLIP: DVec3 = DVec3::new(-1.0, 1.0, 1.0);

/// Mirror a whole animation with its lash, or give the other side's joints the mirror image of some joints' turns
#[derive(Debug, Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Mirror {
    #[command(flatten)]
    #[serde(flatten)]
    files: Files,
    /// The joints to copy across. One in the middle is mirrored in place (default: the whole animation swaps sides)
    #[arg(
        long,
        value_name = "JOINT,…",
        value_delimiter = ',',
        visible_alias = "joint"
    )]
    #[serde(default)]
    joints: Vec<String>,
    #[command(flatten)]
    #[serde(flatten)]
    body: Body,
}

impl Operation for Mirror {
    fn run(&self, desk: &Desk) -> Result<Outcome> {
        let skeleton = self.body.skeleton(desk)?;
        if self.joints.is_empty() {
            return self
                .files
                .edit(desk, |animation| Ok(whole(animation.clone(), &skeleton)));
        }
        self.files.repose(desk, |animation| {
            let before = animation.clone();
            for joint in &self.joints {
                require(&before, joint)?;
                let turns = track(&before, joint)
                    .into_iter()
                    .map(|turn| mirrored(turn, joint, &skeleton));
                set_track(animation, &twin(joint), turns);
            }
            Ok(())
        })
    }
}

fn twin(joint: &str) -> String {
    let swapped =
        |(from, to): (&str, &str)| joint.contains(from).then(|| joint.replacen(from, to, 1));
    [("Right", "Left"), ("Left", "Right")]
        .into_iter()
        .find_map(swapped)
        .unwrap_or_else(|| joint.into())
}

/// The twin's turn. Each is about its own parent's axes, which need not be mirror images.
fn mirrored(turn: DVec3, joint: &str, skeleton: &Skeleton) -> DVec3 {
    let axes = |joint: &str| {
        let parent = skeleton
            .find(joint)
            .and_then(|joint| skeleton.joints()[joint].parent);
        parent.map_or(DMat3::IDENTITY, |parent| {
            DMat3::from_quat(skeleton.joints()[parent].rest.rotation)
        })
    };
    let across = axes(&twin(joint)).transpose() * DMat3::from_diagonal(FLIP) * axes(joint);
    // Where they only differ in signs, so do the angles, whole turns and all.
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
                twin(joint),
            );
        }
        for (setting, value) in &mut key.prop {
            match setting {
                PropSetting::Hand => *value = 1.0 - *value,
                PropSetting::Sway => *value = -*value,
                _ => {}
            }
        }
        key.lash
            .iter_mut()
            .for_each(|[_, right, _]| *right = -*right);
        if let Some(mesh) = &mut key.mesh {
            (mesh.at, mesh.turn) = (
                (FLIP * DVec3::from(mesh.at)).into(),
                (-FLIP * DVec3::from(mesh.turn)).into(),
            );
        }
    }
    animation
        .events
        .iter_mut()
        .flat_map(|event| &mut event.joint)
        .for_each(|joint| *joint = twin(joint));
    let frames = animation
        .lash_track
        .iter_mut()
        .flat_map(|track| &mut track.frames);
    frames
        .flat_map(|frame| frame.iter_mut().step_by(2))
        .for_each(|yaw| *yaw = -*yaw);
    animation
}
