//! A lash from the clients' own solver. Several settings are tried, and the check picks the best.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use whipcord_motion::rope::{Drive, LashMaterial, Rope, Stepper};
use whipcord_motion::{Animation, Collide, LashTrack, PhysicalProp};

use super::handle_path::{HandlePath, HandleSample};
use super::shape::directions_of;
use crate::check::check;
use crate::playback::STEPS_A_POSE;

const SEGMENTS: u8 = 24;
const DAMPINGS: [f64; 2] = [0.5, 2.5];
const TIP_STIFFNESSES: [f64; 3] = [6.0, 40.0, 200.0];
const DRAGS: [f64; 2] = [0.05, 0.4];

/// The settings of a simulated lash. A setting that is given is not varied.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Simulation {
    /// In m/s² (default: the prop's)
    #[schemars(range(min = 0, max = 30), extend("x-placeholder" = "N"))]
    pub gravity: Option<f64>,
    /// The friction that slows the whole lash, per second (default: two are tried)
    #[schemars(range(min = 0, max = 5), extend("x-placeholder" = "N"))]
    pub damping: Option<f64>,
    /// The air's drag, as the prop's air (default: two are tried)
    #[schemars(range(min = 0, max = 2), extend("x-placeholder" = "N"))]
    pub drag: Option<f64>,
    /// How many times as stiff as the clients' lash it is (default 1)
    #[schemars(range(min = 0.01, max = 100), extend("x-placeholder" = "N"))]
    pub stiffness: Option<f64>,
    /// How many times stiffer again its tip is (default: three are tried)
    #[schemars(range(min = 0.1, max = 1000), extend("x-placeholder" = "N"))]
    pub tip_stiffness: Option<f64>,
    /// The share of its diameter that it has lost at the tip (default 0.8)
    #[schemars(range(min = 0, max = 0.9), extend("x-placeholder" = "SHARE"))]
    pub taper: Option<f64>,
    /// The coefficient of friction on the floor (default 0.5)
    #[schemars(range(min = 0, max = 2), extend("x-placeholder" = "N"))]
    pub floor_friction: Option<f64>,
}

/// The outcome of the search for a simulated lash's settings.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tuning {
    /// How many combinations of settings were simulated.
    pub tried: usize,
    /// The best combination, with every setting given. Simulating with it gives the same track.
    pub settings: Simulation,
}

impl Simulation {
    fn trials(&self, whip: PhysicalProp) -> Vec<(PhysicalProp, LashMaterial)> {
        let tried = |given: Option<f64>, all: &[f64]| {
            given.map_or_else(|| all.to_vec(), |given| vec![given])
        };
        let (mut whip, mut material) = (
            PhysicalProp {
                segments: SEGMENTS,
                ..whip
            },
            LashMaterial::default(),
        );
        whip.physics.gravity = self.gravity.unwrap_or(whip.physics.gravity);
        material.stiffness = self.stiffness.unwrap_or(material.stiffness);
        material.taper = self.taper.unwrap_or(material.taper);
        material.friction = self.floor_friction.unwrap_or(material.friction);
        let mut trials = Vec::new();
        for damping in tried(self.damping, &DAMPINGS) {
            for tip_stiffness in tried(self.tip_stiffness, &TIP_STIFFNESSES) {
                for air in tried(self.drag, &DRAGS) {
                    (whip.physics.damping, whip.physics.air) = (damping, air);
                    trials.push((
                        whip,
                        LashMaterial {
                            tip_stiffness,
                            ..material
                        },
                    ));
                }
            }
        }
        trials
    }

    pub(super) fn track(&self, path: &HandlePath) -> (LashTrack, Tuning) {
        let trials = self.trials(path.whip);
        let mut before = path.samples[0].holding;
        let hung = trials.iter().map(|(whip, material)| {
            Rope::with_material(whip, material, before.start, before.axes.x_axis)
        });
        let (mut ropes, mut stepper): (Vec<Rope>, _) = (hung.collect(), Stepper::default());
        let mut kept = vec![Vec::new(); ropes.len()];
        for (step, is_kept) in path.schedule() {
            let HandleSample {
                holding,
                ref capsules,
            } = path.samples[step];
            let meets_body = holding.prop.physics.collide == Collide::FloorAndBodies;
            let capsules = if meets_body { &capsules[..] } else { &[] };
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
            let track = path.track(shapes);
            let lashed = Animation {
                lash_track: Some(track.clone()),
                ..path.animation.clone()
            };
            (
                check(&lashed, Some(path.whip), path.skeleton).penalty(),
                track,
                trial,
            )
        });
        let (_, track, (whip, material)) = rated
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .expect("there is always a trial");
        let settings = Self {
            gravity: Some(whip.physics.gravity),
            damping: Some(whip.physics.damping),
            drag: Some(whip.physics.air),
            stiffness: Some(material.stiffness),
            tip_stiffness: Some(material.tip_stiffness),
            taper: Some(material.taper),
            floor_friction: Some(material.friction),
        };
        (
            track,
            Tuning {
                tried: trials.len(),
                settings,
            },
        )
    }
}
