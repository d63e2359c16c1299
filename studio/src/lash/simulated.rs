//! A lash from the clients' own solver, with the settings that the check likes best.

use clap::Args;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use whipcord_motion::rope::{Drive, Plait, Rope, Stepper};
use whipcord_motion::{Animation, LashTrack, PhysicalProp};

use super::laying::directions_of;
use super::swing::Swing;
use crate::check::check;
use crate::numbers::number;
use crate::rehearsal::STEPS_A_POSE;

const SEGMENTS: u8 = 24;
const DAMPINGS: [f64; 2] = [0.5, 2.5];
const TIP_STIFFNESSES: [f64; 3] = [6.0, 40.0, 200.0];
const DRAGS: [f64; 2] = [0.05, 0.4];

#[derive(Debug, Default, PartialEq, Args, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Simulation {
    /// In m/s² (default: the prop's)
    #[arg(long, value_name = "N")]
    #[schemars(range(min = 0, max = 30))]
    gravity: Option<f64>,
    /// The friction that slows the whole lash, per second (default: two are tried)
    #[arg(long, value_name = "N")]
    #[schemars(range(min = 0, max = 5))]
    damping: Option<f64>,
    /// The air's drag, as the prop's air (default: two are tried)
    #[arg(long, value_name = "N")]
    #[schemars(range(min = 0, max = 2))]
    drag: Option<f64>,
    /// How many times as stiff as the clients' lash it is (default 1)
    #[arg(long, value_name = "N")]
    #[schemars(range(min = 0.01, max = 100))]
    stiffness: Option<f64>,
    /// How many times stiffer again its tip is (default: three are tried)
    #[arg(long, value_name = "N")]
    #[schemars(range(min = 0.1, max = 1000))]
    tip_stiffness: Option<f64>,
    /// The share of its diameter that it has lost at the tip (default 0.8)
    #[arg(long, value_name = "SHARE")]
    #[schemars(range(min = 0, max = 0.9))]
    taper: Option<f64>,
    /// The coefficient of friction on the floor (default 0.5)
    #[arg(long, value_name = "N")]
    #[schemars(range(min = 0, max = 2))]
    floor_friction: Option<f64>,
}

impl Simulation {
    fn trials(&self, whip: PhysicalProp) -> Vec<(PhysicalProp, Plait)> {
        let tried = |given: Option<f64>, all: &[f64]| {
            given.map_or_else(|| all.to_vec(), |given| vec![given])
        };
        let (mut whip, mut plait) = (
            PhysicalProp {
                segments: SEGMENTS,
                ..whip
            },
            Plait::default(),
        );
        whip.physics.gravity = self.gravity.unwrap_or(whip.physics.gravity);
        plait.stiffness = self.stiffness.unwrap_or(plait.stiffness);
        plait.taper = self.taper.unwrap_or(plait.taper);
        plait.friction = self.floor_friction.unwrap_or(plait.friction);
        let mut trials = Vec::new();
        for damping in tried(self.damping, &DAMPINGS) {
            for tip_stiffness in tried(self.tip_stiffness, &TIP_STIFFNESSES) {
                for air in tried(self.drag, &DRAGS) {
                    (whip.physics.damping, whip.physics.air) = (damping, air);
                    trials.push((
                        whip,
                        Plait {
                            tip_stiffness,
                            ..plait
                        },
                    ));
                }
            }
        }
        trials
    }

    pub fn track(&self, swing: &Swing) -> (LashTrack, Json) {
        let trials = self.trials(swing.whip);
        let mut before = swing.holds[0].holding;
        let hung = trials
            .iter()
            .map(|(whip, plait)| Rope::plaited(whip, plait, before.start, before.axes.x_axis));
        let (mut ropes, mut stepper): (Vec<Rope>, _) = (hung.collect(), Stepper::default());
        let mut kept = vec![Vec::new(); ropes.len()];
        for (step, is_kept) in swing.schedule() {
            let (holding, capsules) = (swing.holds[step].holding, &swing.holds[step].capsules[..]);
            for rope in &mut ropes {
                if holding.prop.hand != before.prop.hand {
                    rope.carry(holding.start - before.start);
                }
                rope.drive(&Drive {
                    anchor: holding.start,
                    along: holding.axes.x_axis,
                    capsules,
                    shape: None,
                });
            }
            stepper.step(&mut ropes, STEPS_A_POSE);
            for (rope, shapes) in ropes.iter().zip(&mut kept).filter(|_| is_kept) {
                shapes.push(directions_of(&rope.points().collect::<Vec<_>>()));
            }
            before = holding;
        }
        let rated = kept.into_iter().zip(&trials).map(|(shapes, trial)| {
            let track = swing.track(shapes);
            let lashed = Animation {
                lash_track: Some(track.clone()),
                ..swing.animation.clone()
            };
            (
                check(&lashed, Some(swing.whip), swing.skeleton).penalty(),
                track,
                trial,
            )
        });
        let (_, track, (whip, plait)) = rated
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .expect("there is always a trial");
        let settings = json!({
            "gravity": number(whip.physics.gravity, 6),
            "damping": number(whip.physics.damping, 6),
            "drag": number(whip.physics.air, 6),
            "stiffness": number(plait.stiffness, 6),
            "tipStiffness": number(plait.tip_stiffness, 6),
            "taper": number(plait.taper, 6),
            "floorFriction": number(plait.friction, 6),
        });
        (
            track,
            json!({ "tried": trials.len(), "settings": settings }),
        )
    }
}
