//! The subcommand that gives an animation a lash, and checks the result.

use clap::{Args, ValueEnum};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use whipcord_studio_edits::check::check;
use whipcord_studio_edits::lash::{self, Design, Keys, Method, Simulation, ThrowSummary};
use whipcord_studio_edits::numbers::{number, numbers};

use crate::error::{Error, Result};
use crate::flags::Flags;
use crate::operation::{Operation, Outcome};
use crate::options::{Character, InputFile, JsonOption, OutputFile};
use crate::workspace::Workspace;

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
    input: InputFile,
    #[command(flatten)]
    #[serde(flatten)]
    output_file: OutputFile,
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
    character: Character,
    #[command(flatten, next_help_heading = "Designed")]
    #[serde(flatten)]
    design: Flags<Design>,
    #[command(flatten, next_help_heading = "Simulated")]
    #[serde(flatten)]
    simulation: Flags<Simulation>,
}

impl Operation for Lash {
    fn run(&self, workspace: &Workspace) -> Result<Outcome> {
        self.refuse_other_modes_settings()?;
        let (prop, skeleton) = self.character.read(workspace)?;
        let animation = self.input.read(workspace)?;
        let mut lash = lash::Lash::new(self.method(workspace)?, prop);
        lash.rate = self.rate.unwrap_or(lash.rate);
        let made = lash.make(&animation, &skeleton)?;

        let (animation, mut report) = (made.edited.animation, json!({}));
        if self.mode == Mode::Designed {
            report["throw"] = made.throw.map(throw_json).into();
            report["throws"] = made.throws.into_iter().map(throw_json).collect();
            report["warnings"] = made.edited.warnings.into();
        }
        if let Some(tuning) = made.tuning {
            report["tried"] = tuning.tried.into();
            report["settings"] = settings_json(&tuning.settings);
        }
        if let Some(track) = &animation.lash_track {
            report["rate"] = number(track.rate, 3);
            report["frames"] = track.frames.len().into();
        }
        report["check"] =
            check(&animation, prop, &skeleton).to_json_with_landing(&animation, prop, &skeleton);
        self.output_file.finish(workspace, animation, report)
    }
}

impl Lash {
    fn method(&self, workspace: &Workspace) -> Result<Method> {
        Ok(match self.mode {
            Mode::Designed => Method::Designed(self.design.parse()?),
            Mode::Simulated => Method::Simulated(self.simulation.parse()?),
            Mode::Keyed => {
                let Some(keys) = &self.keys else {
                    return Err(Error::Usage("the keyed mode needs keys".into()));
                };
                Method::Keyed(keys.read(workspace, "keys", |source| {
                    source.read("the lash", Keys::read)
                })?)
            }
            Mode::KeyLashes => Method::KeyLashes,
            Mode::None => Method::None,
        })
    }

    fn refuse_other_modes_settings(&self) -> Result<()> {
        let given = [
            (
                self.design.parse()? != Design::default(),
                Mode::Designed,
                "designed",
            ),
            (
                self.simulation.parse()? != Simulation::default(),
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

fn throw_json(throw: ThrowSummary) -> Json {
    json!({
        "start": number(throw.start, 3),
        "fastest": number(throw.fastest, 3),
        "stop": number(throw.stop, 3),
        "straight": number(throw.straight, 3),
        "speed": number(throw.speed, 2),
        "direction": numbers(throw.direction, 3),
    })
}

fn settings_json(settings: &Simulation) -> Json {
    let mut json = json!(settings);
    for value in json
        .as_object_mut()
        .into_iter()
        .flat_map(|all| all.values_mut())
    {
        *value = value.as_f64().map(|setting| number(setting, 6)).into();
    }
    json
}
