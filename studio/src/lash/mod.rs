//! Gives an animation a lash: designed, simulated, keyed by hand, or taken from physics.

mod designed;
mod frames;
mod keyed;
mod laying;
mod simulated;
mod swing;
mod throw;

use clap::{Args, ValueEnum};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use whipcord_motion::{Animation, PhysicalProp, PropKind, Skeleton};
use whipcord_protocol::ranges;

use self::designed::Design;
use self::simulated::Simulation;
use self::swing::Swing;
use crate::Rehearsal;
use crate::check::check;
use crate::desk::{Desk, Destination, JsonOption, Operation, Outcome, Performer, Subject};
use crate::error::{Error, Result};
use crate::numbers::{number, triple};

/// The segments of a track, and the points of a key lash.
const PIECES: usize = 12;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
enum Mode {
    /// A clean throw, laid out from the hand's motion
    #[default]
    Designed,
    /// A tapered lash, simulated with the settings that the check likes best
    Simulated,
    /// From shapes that you give as keys
    Keyed,
    /// What physics does at each of the animation's keys, as key lashes in place of a track
    KeyLashes,
    /// Takes any lash out, and leaves it to the clients' physics
    None,
}

/// Give an animation a whip's lash, in place of any that it has, and check it
#[derive(Debug, Args, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Lash {
    #[command(flatten)]
    #[serde(flatten)]
    subject: Subject,
    #[command(flatten)]
    #[serde(flatten)]
    destination: Destination,
    /// How the lash is made
    #[arg(long, value_enum, default_value_t)]
    #[serde(default)]
    mode: Mode,
    /// The track's frames a second (default 40). It is lowered to fit 600 frames
    #[arg(long, value_name = "N")]
    #[schemars(range(min = 1, max = 60))]
    rate: Option<f64>,
    /// For the keyed mode, JSON or a file's path: {"keys": [{"time", "side", "up", "curl", "sway", "sag", "twist"}],
    /// "space": "handle" or "body"}. Angles are in degrees, and sag is from 0 to 1
    #[arg(long, value_name = "JSON")]
    keys: Option<JsonOption>,
    #[command(flatten)]
    #[serde(flatten)]
    performer: Performer,
    #[command(flatten, next_help_heading = "Designed")]
    #[serde(flatten)]
    design: Design,
    #[command(flatten, next_help_heading = "Simulated")]
    #[serde(flatten)]
    simulation: Simulation,
}

impl Operation for Lash {
    fn run(&self, desk: &Desk) -> Result<Outcome> {
        self.refuse_other_modes_settings()?;
        let (prop, skeleton) = self.performer.read(desk)?;
        let mut animation = self.subject.read(desk)?;
        animation.lash_track = None;
        animation.keys.iter_mut().for_each(|key| key.lash.clear());
        let rate = self.rate.unwrap_or(40.0);
        let swing = || Swing::of(&animation, tracked(prop)?, &skeleton, rate);
        let (track, mut report) = match self.mode {
            Mode::Designed => self
                .design
                .track(&swing()?)
                .map(|(track, report)| (Some(track), report))?,
            Mode::Simulated => {
                let (track, report) = self.simulation.track(&swing()?);
                (Some(track), report)
            }
            Mode::Keyed => {
                let keys = self
                    .keys
                    .as_ref()
                    .ok_or_else(|| Error::Usage("the keyed mode needs keys".into()))?;
                let keys = keys.read(desk, "keys", |source| {
                    source.read("the lash", keyed::Keys::read)
                })?;
                (
                    Some(keys.track(&animation, tracked(prop)?, &skeleton, rate)?),
                    json!({}),
                )
            }
            Mode::KeyLashes => {
                key_from_physics(&mut animation, whip(prop)?, &skeleton);
                (None, json!({}))
            }
            Mode::None => (None, json!({})),
        };
        if let Some(track) = &track {
            (report["rate"], report["frames"]) = (number(track.rate, 3), track.frames.len().into());
        }
        animation.lash_track = track;
        report["check"] = check(&animation, prop, &skeleton).to_json();
        self.destination.deliver(desk, animation, report)
    }
}

impl Lash {
    fn refuse_other_modes_settings(&self) -> Result<()> {
        let given = [
            (self.design != Design::default(), Mode::Designed, "designed"),
            (
                self.simulation != Simulation::default(),
                Mode::Simulated,
                "simulated",
            ),
            (self.keys.is_some(), Mode::Keyed, "keyed"),
        ];
        match given
            .into_iter()
            .find(|&(is_given, mode, _)| is_given && mode != self.mode)
        {
            Some((.., name)) => Err(Error::Usage(format!(
                "a setting is given that only the {name} mode uses; choose that mode"
            ))),
            None => Ok(()),
        }
    }
}

fn whip(prop: Option<PhysicalProp>) -> Result<PhysicalProp> {
    let whip = prop.filter(|prop| prop.kind == PropKind::Whip);
    whip.ok_or_else(|| Error::Usage("only a whip has a lash: the prop's kind must be whip".into()))
}

fn tracked(prop: Option<PhysicalProp>) -> Result<PhysicalProp> {
    let (whip, most) = (whip(prop)?, ranges::TRACK_LENGTH.max);
    if whip.length > most {
        return Err(Error::Usage(format!(
            "a track is at most {most} m long, and the whip is {} m",
            whip.length
        )));
    }
    Ok(whip)
}

fn key_from_physics(animation: &mut Animation, whip: PhysicalProp, skeleton: &Skeleton) {
    let times = animation.keys.iter().map(|key| key.time);
    let mut frames = Rehearsal::new(animation, Some(whip), skeleton).round(times);
    if animation.looped {
        // Physics never repeats itself exactly.
        let last = frames.len() - 1;
        frames[last] = frames[0].clone();
    }
    for (key, frame) in animation.keys.iter_mut().zip(frames) {
        let Some(holding) = frame.holding else {
            continue;
        };
        let mut point = glam::DVec3::ZERO;
        let next = |direction| {
            point += direction * (whip.length / PIECES as f64);
            triple(holding.axes.transpose() * point, 3)
        };
        key.lash = laying::directions_of(&frame.lash)
            .into_iter()
            .map(next)
            .collect();
    }
}
