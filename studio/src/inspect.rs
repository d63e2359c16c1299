//! The operations that measure an animation and leave it as it is.

use std::path::PathBuf;

use clap::Args;
use glam::{DQuat, DVec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};
use whipcord_motion::{Animation, Key, Skeleton, turn_from_degrees};
use whipcord_studio_edits::check::check;
use whipcord_studio_edits::numbers::{largest, number, numbers};
use whipcord_studio_edits::{Frame, Playback, find_joint};

use crate::error::{Error, Result};
use crate::operation::{Operation, Outcome};
use crate::options::{Character, InputFile, SkeletonFile};
use crate::rope_keys::{self, RopeKeys};
use crate::workspace::Workspace;

/// Measure an animation and its lash, and list the problems that would look wrong
#[derive(Debug, Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Check {
    #[command(flatten)]
    #[serde(flatten)]
    input: InputFile,
    #[command(flatten)]
    #[serde(flatten)]
    character: Character,
    /// Fail if there is any problem
    #[arg(long)]
    #[serde(default)]
    strict: bool,
}

impl Operation for Check {
    const READS_ONLY: bool = true;

    fn run(&self, workspace: &Workspace) -> Result<Outcome> {
        let (prop, skeleton) = self.character.read(workspace)?;
        let animation = self.input.read(workspace)?;
        let report = check(&animation, prop, &skeleton);
        if self.strict && !report.problems.is_empty() {
            let problems: String = report
                .problems
                .iter()
                .map(|problem| format!("\n  {problem}"))
                .collect();
            return Err(Error::Work(format!("the check failed:{problems}")));
        }
        Ok(report
            .to_json_with_landing(&animation, prop, &skeleton)
            .into())
    }
}

/// Give every joint's place and the lash's points at a time, in metres: x right, y ahead, z up
#[derive(Debug, Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Sample {
    #[command(flatten)]
    #[serde(flatten)]
    input: InputFile,
    /// Seconds from the start. Past its end, a loop starts over
    #[arg(long, value_name = "T")]
    #[schemars(range(min = 0, max = 3600))]
    at: f64,
    #[command(flatten)]
    #[serde(flatten)]
    character: Character,
}

impl Operation for Sample {
    const READS_ONLY: bool = true;

    fn run(&self, workspace: &Workspace) -> Result<Outcome> {
        let (prop, skeleton) = self.character.read(workspace)?;
        let frame = Playback::new(&self.input.read(workspace)?, prop, &skeleton).at(self.at);
        let point = |point: DVec3| numbers(point, 5);
        let joints = skeleton.joints().iter().zip(&frame.joints);
        let joints: Map<_, _> = joints
            .map(|(joint, posed)| (joint.name.clone(), point(posed.position)))
            .collect();
        let lash = (!frame.lash.is_empty())
            .then(|| frame.lash.iter().copied().map(point).collect::<Json>());
        Ok(json!({ "time": number(self.at, 6), "joints": joints, "lash": lash }).into())
    }
}

/// Record every point of the rope or lash through an animation, as a rope_keys.json
#[derive(Debug, Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Record {
    #[command(flatten)]
    #[serde(flatten)]
    input: InputFile,
    /// The file to write the recording to
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Frames a second (default 30)
    #[arg(long, value_name = "N")]
    #[schemars(range(min = 1, max = 240))]
    rate: Option<f64>,
    /// How long to record (default: the animation's length)
    #[arg(long, value_name = "N")]
    #[schemars(range(min = 0, max = 600))]
    seconds: Option<f64>,
    #[command(flatten)]
    #[serde(flatten)]
    character: Character,
}

impl Operation for Record {
    fn run(&self, workspace: &Workspace) -> Result<Outcome> {
        let (prop, skeleton) = self.character.read(workspace)?;
        let prop = prop.ok_or_else(|| {
            Error::Usage("an empty hand has no rope to record; give a prop".into())
        })?;
        let mut playback = Playback::new(&self.input.read(workspace)?, Some(prop), &skeleton);
        let rate = self.rate.unwrap_or(30.0);
        let count = (self.seconds.unwrap_or(playback.length()) * rate + 1e-6) as usize + 1;
        if !rope_keys::FRAMES.contains(&count) {
            let most = rope_keys::FRAMES.end();
            return Err(Error::Usage(format!(
                "that is {count} frames, and a recording has at most {most}"
            )));
        }
        let frames = playback.round((0..count).map(|frame| frame as f64 / rate));
        // Key lashes may have different numbers of points, but every frame of a recording must have
        // the same.
        let points = frames
            .iter()
            .map(|frame| frame.lash.len())
            .max()
            .unwrap_or(0);
        let recut = |frame: &Frame| {
            let places = (0..points)
                .map(|index| (index * (frame.lash.len() - 1)) as f64 / (points - 1) as f64);
            places
                .map(|place| {
                    frame.lash[place as usize]
                        .lerp(frame.lash[place.ceil() as usize], place.fract())
                })
                .collect()
        };
        workspace.write_json(
            &self.output,
            &RopeKeys {
                rate,
                frames: frames.iter().map(recut).collect(),
            }
            .to_json(),
        )?;
        Ok(json!({ "output": self.output, "rate": number(rate, 6), "frames": count, "points": points }).into())
    }
}

/// Measure how far two animations are apart, at the same times
#[derive(Debug, Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Compare {
    #[command(flatten)]
    #[serde(flatten)]
    input: InputFile,
    /// The other animation's file
    #[arg(value_name = "B.json")]
    other: PathBuf,
    #[command(flatten)]
    #[serde(flatten)]
    character: Character,
}

impl Operation for Compare {
    const READS_ONLY: bool = true;

    fn run(&self, workspace: &Workspace) -> Result<Outcome> {
        let (prop, skeleton) = self.character.read(workspace)?;
        let both = [
            self.input.read(workspace)?,
            workspace.animation(Some(&self.other))?,
        ];
        let seconds = both[0].length().max(both[1].length());
        let steps = (seconds * 60.0).ceil().max(1.0);
        let times: Vec<f64> = (0..=steps as u32)
            .map(|step| seconds * f64::from(step) / steps)
            .collect();
        let [own, other] = both
            .each_ref()
            .map(|one| Playback::new(one, prop, &skeleton).round(times.iter().copied()));
        let spread = |apart: &dyn Fn(&Frame, &Frame) -> f64| {
            let all: Vec<f64> = own
                .iter()
                .zip(&other)
                .map(|(own, other)| apart(own, other))
                .collect();
            let (worst, max) = largest(all.iter().copied()).unwrap_or_default();
            let mean = all.iter().sum::<f64>() / all.len() as f64;
            (
                max,
                json!({ "mean": number(mean, 4), "max": number(max, 4), "at": number(times[worst], 3) }),
            )
        };
        let mut joints = Map::new();
        for (index, joint) in skeleton.joints().iter().enumerate() {
            let turn = |frame: &Frame| {
                parent_rotation(frame, &skeleton, index).inverse() * frame.joints[index].rotation
            };
            let degrees = spread(&|a, b| turn(a).angle_between(turn(b)).to_degrees());
            let metres =
                spread(&|a, b| a.joints[index].position.distance(b.joints[index].position));
            if degrees.0 > 0.01 || metres.0 > 1e-4 {
                joints.insert(
                    joint.name.clone(),
                    json!({ "degrees": degrees.1, "metres": metres.1 }),
                );
            }
        }
        let tips = prop.map(|_| {
            spread(&|a, b| {
                a.lash
                    .last()
                    .zip(b.lash.last())
                    .map_or(0.0, |(a, b)| a.distance(*b))
            })
            .1
        });
        Ok(json!({
            "same": both[0] == both[1],
            "seconds": both.each_ref().map(|one| number(one.length(), 4)),
            "keys": both.each_ref().map(|one| one.keys.len()),
            "joints": joints,
            "tipMetres": tips,
        })
        .into())
    }
}

fn parent_rotation(frame: &Frame, skeleton: &Skeleton, joint: usize) -> DQuat {
    skeleton.joints()[joint]
        .parent
        .map_or(DQuat::IDENTITY, |parent| frame.joints[parent].rotation)
}

/// Describe the joints: where each is, and how far 30 degrees more about each axis moves the end of its bone
#[derive(Debug, Args, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Joints {
    /// The joints to describe (default: all)
    #[arg(value_name = "JOINT")]
    #[serde(default)]
    joints: Vec<String>,
    /// An animation's file, to start from its pose and not from rest
    #[arg(long, value_name = "A.json")]
    animation: Option<PathBuf>,
    /// The time of that pose, in seconds. Over MCP, giving only this uses the current animation
    #[arg(long, value_name = "T")]
    #[schemars(range(min = 0, max = 60))]
    at: Option<f64>,
    #[command(flatten)]
    #[serde(flatten)]
    skeleton: SkeletonFile,
}

impl Operation for Joints {
    const READS_ONLY: bool = true;

    fn run(&self, workspace: &Workspace) -> Result<Outcome> {
        let skeleton = self.skeleton.read(workspace)?;
        let key = match (self.animation.as_deref(), self.at) {
            (None, None) => Key::default(),
            (path, at) => Key {
                time: 0.0,
                ..workspace.animation(path)?.pose_at(at.unwrap_or(0.0))
            },
        };
        let frame = Playback::new(&Animation::new(vec![key.clone()]), None, &skeleton).posed(0.0);
        let chosen: Vec<usize> = match &self.joints[..] {
            [] => (0..skeleton.joints().len()).collect(),
            names => names
                .iter()
                .map(|name| find_joint(&skeleton, name))
                .collect::<std::result::Result<_, _>>()?,
        };
        let all = skeleton.joints();
        let describe = |index: usize| {
            let (joint, child) = (
                &all[index],
                all.iter().find(|child| child.parent == Some(index)),
            );
            // A joint that ends a chain is given a bone of 10 cm, straight on.
            let straight_on = || {
                joint.local.rotation.inverse() * joint.local.position.normalize_or(DVec3::Z) * 0.1
            };
            let bone =
                joint.local.rotation * child.map_or_else(straight_on, |child| child.local.position);
            let turn = DVec3::from(key.turn(&joint.name).unwrap_or_default());
            let end = |turn: DVec3| {
                parent_rotation(&frame, &skeleton, index) * turn_from_degrees(turn) * bone
            };
            let [x, y, z] = DVec3::AXES.map(|axis| {
                let moved = end(turn + axis * 30.0) - end(turn);
                json!({ "by": numbers(moved, 3), "way": way(moved, bone.length()) })
            });
            let place = frame.joints[index].position;
            let described = json!({
                "parent": joint.parent.map(|parent| &all[parent].name),
                "turn": numbers(turn, 1),
                "at": numbers(place, 3),
                "end": numbers(place + end(turn), 3),
                "plus30": { "x": x, "y": y, "z": z },
            });
            (joint.name.clone(), described)
        };
        Ok(json!({ "joints": chosen.into_iter().map(describe).collect::<Map<_, _>>() }).into())
    }
}

fn way(moved: DVec3, bone: f64) -> &'static str {
    let axis = moved.abs().max_position();
    let words = [["left", "right"], ["back", "ahead"], ["down", "up"]];
    if moved.length() < bone * 0.1 {
        "twists"
    } else {
        words[axis][usize::from(moved[axis] > 0.0)]
    }
}
