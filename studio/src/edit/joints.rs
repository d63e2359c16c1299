//! Edits of joints' tracks: a joint's turns at all the keys.

use clap::Args;
use glam::DVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use whipcord_motion::Animation;
use whipcord_protocol::{quote, suggestion};

use super::Files;
use crate::desk::{Body, Desk, Operation, Outcome, find_joint};
use crate::error::{Error, Result};
use crate::numbers::{rounded, triple};

/// Stands for the hips' rise among joints' names. Its track has the metres in all three parts.
const LIFT: &str = "lift";
/// Keys nearer than this in time only wind the angles back.
const REWIND_SECONDS: f64 = 1e-3;

fn tracks(animation: &Animation) -> Vec<&str> {
    animation
        .joints()
        .into_iter()
        .chain(
            animation
                .keys
                .iter()
                .any(|key| key.lift.is_some())
                .then_some(LIFT),
        )
        .collect()
}

/// One value for each key.
pub(super) fn track(animation: &Animation, joint: &str) -> Vec<DVec3> {
    let values = animation.keys.iter().map(|key| {
        if joint == LIFT {
            key.lift.map(|lift| [lift; 3])
        } else {
            key.turn(joint)
        }
    });
    values
        .map(|value| value.unwrap_or_default().into())
        .collect()
}

pub(super) fn set_track(
    animation: &mut Animation,
    joint: &str,
    values: impl IntoIterator<Item = DVec3>,
) {
    for (key, value) in animation.keys.iter_mut().zip(values) {
        match key.pose.iter_mut().find(|(name, _)| name == joint) {
            _ if joint == LIFT => key.lift = Some(rounded(value.z, 4)),
            Some((_, turn)) => *turn = triple(value, 3),
            None => key.pose.push((joint.into(), triple(value, 3))),
        }
    }
}

pub(super) fn require(animation: &Animation, joint: &str) -> Result<()> {
    let all = tracks(animation);
    if all.contains(&joint) {
        return Ok(());
    }
    Err(Error::Work(format!(
        "no key names {}{}",
        quote(joint),
        suggestion(joint, all)
    )))
}

/// Changes the named tracks, or all of them.
fn change(
    animation: &mut Animation,
    joints: &[String],
    change: impl Fn(Vec<DVec3>) -> Vec<DVec3>,
) -> Result<()> {
    joints
        .iter()
        .try_for_each(|joint| require(animation, joint))?;
    let chosen = tracks(animation)
        .into_iter()
        .filter(|own| joints.is_empty() || joints.iter().any(|joint| joint == own));
    for joint in chosen.map(String::from).collect::<Vec<_>>() {
        set_track(animation, &joint, change(track(animation, &joint)));
    }
    Ok(())
}

/// Give one joint the turns of another
#[derive(Debug, Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct CopyJoint {
    #[command(flatten)]
    #[serde(flatten)]
    files: Files,
    /// The joint whose turns are copied
    #[arg(long, value_name = "JOINT")]
    from: String,
    /// The joint that gets them
    #[arg(long, value_name = "JOINT")]
    to: String,
    #[command(flatten)]
    #[serde(flatten)]
    body: Body,
}

impl Operation for CopyJoint {
    fn run(&self, desk: &Desk) -> Result<Outcome> {
        find_joint(&self.body.skeleton(desk)?, &self.to)?;
        self.files.repose(desk, |animation| {
            require(animation, &self.from)?;
            set_track(animation, &self.to, track(animation, &self.from));
            Ok(())
        })
    }
}

/// Multiply joints' angles, to make a motion larger or smaller
#[derive(Debug, Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Scale {
    #[command(flatten)]
    #[serde(flatten)]
    files: Files,
    /// The joints to change, and lift for the hips' rise (default: all)
    #[arg(
        long,
        value_name = "JOINT,…",
        value_delimiter = ',',
        visible_alias = "joint"
    )]
    #[serde(default)]
    joints: Vec<String>,
    /// The factor
    #[arg(long, value_name = "N")]
    #[schemars(range(min = -100, max = 100))]
    by: f64,
}

impl Operation for Scale {
    fn run(&self, desk: &Desk) -> Result<Outcome> {
        let scaled = |track: Vec<DVec3>| track.into_iter().map(|turn| turn * self.by).collect();
        self.files
            .repose(desk, |animation| change(animation, &self.joints, scaled))
    }
}

/// Add a turn to joints at every key
#[derive(Debug, Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Offset {
    #[command(flatten)]
    #[serde(flatten)]
    files: Files,
    /// The joints to change. With lift, the hips rise by z metres
    #[arg(
        long,
        required = true,
        value_name = "JOINT,…",
        value_delimiter = ',',
        visible_alias = "joint"
    )]
    #[schemars(length(min = 1))]
    joints: Vec<String>,
    /// The degrees to add about each axis
    #[arg(long, required = true, value_name = "X,Y,Z", value_delimiter = ',')]
    #[schemars(length(min = 3, max = 3), inner(range(min = -720, max = 720)))]
    by: Vec<f64>,
    #[command(flatten)]
    #[serde(flatten)]
    body: Body,
}

impl Operation for Offset {
    fn run(&self, desk: &Desk) -> Result<Outcome> {
        let (skeleton, by) = (self.body.skeleton(desk)?, DVec3::from_slice(&self.by));
        self.files.repose(desk, |animation| {
            for joint in &self.joints {
                if joint != LIFT && require(animation, joint).is_err() {
                    find_joint(&skeleton, joint)?;
                }
                set_track(
                    animation,
                    joint,
                    track(animation, joint).into_iter().map(|turn| turn + by),
                );
            }
            Ok(())
        })
    }
}

/// Even out joints' turns, by moving each key toward the line between its neighbours. The first and last stay
#[derive(Debug, Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Smooth {
    #[command(flatten)]
    #[serde(flatten)]
    files: Files,
    /// The joints to change, and lift for the hips' rise (default: all)
    #[arg(
        long,
        value_name = "JOINT,…",
        value_delimiter = ',',
        visible_alias = "joint"
    )]
    #[serde(default)]
    joints: Vec<String>,
    /// The share of the way that each key moves (default 0.5)
    #[arg(long, value_name = "SHARE")]
    #[schemars(range(min = 0, max = 1))]
    amount: Option<f64>,
}

impl Operation for Smooth {
    fn run(&self, desk: &Desk) -> Result<Outcome> {
        self.files.repose(desk, |animation| {
            let times: Vec<f64> = animation.keys.iter().map(|key| key.time).collect();
            change(animation, &self.joints, |track| {
                let mut smoothed = track.clone();
                for key in 1..track.len() - 1 {
                    let (before, after) =
                        (times[key] - times[key - 1], times[key + 1] - times[key]);
                    if before.min(after) >= REWIND_SECONDS {
                        let line = track[key - 1].lerp(track[key + 1], before / (before + after));
                        smoothed[key] = track[key].lerp(line, self.amount.unwrap_or(0.5));
                    }
                }
                smoothed
            })
        })
    }
}

/// Take joints out of every key, so that they are left to the body's own motion
#[derive(Debug, Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Remove {
    #[command(flatten)]
    #[serde(flatten)]
    files: Files,
    /// The joints to take out, and lift for the hips' rise
    #[arg(
        long,
        required = true,
        value_name = "JOINT,…",
        value_delimiter = ',',
        visible_alias = "joint"
    )]
    #[schemars(length(min = 1))]
    joints: Vec<String>,
}

impl Operation for Remove {
    fn run(&self, desk: &Desk) -> Result<Outcome> {
        self.files.repose(desk, |animation| {
            self.joints
                .iter()
                .try_for_each(|joint| require(animation, joint))?;
            for key in &mut animation.keys {
                key.pose.retain(|(joint, _)| !self.joints.contains(joint));
                key.lift
                    .take_if(|_| self.joints.iter().any(|joint| joint == LIFT));
            }
            Ok(())
        })
    }
}
