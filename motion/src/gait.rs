//! Locomotion: the idle, walk and run cycles, which are blended by speed and kept in phase.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};

use crate::stride::Stride;
use crate::{Animation, Clip, Key, Skeleton, Transform};

/// The speed in m/s at which a body is fully walking.
pub const WALK_SPEED: f64 = 1.4;
/// The speed in m/s at which a body is fully running.
pub const RUN_SPEED: f64 = 4.5;

/// Where a body stands and how it is moving.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stance {
    /// On the floor between the feet.
    pub position: DVec3,
    /// Degrees about +z; 0 faces +y.
    pub heading: f64,
    /// The horizontal speed in m/s.
    pub speed: f64,
    /// The phase of the stride, from 0 to 1. A stride is two steps.
    pub stride: f64,
}

impl Stance {
    /// The body's frame in the world.
    pub fn frame(&self) -> Transform {
        Transform {
            position: self.position,
            rotation: DQuat::from_rotation_z(self.heading.to_radians()),
        }
    }
}

/// Returns the strides per second at a speed in m/s. One stride covers 1.45 m at a walk and 3.2 m
/// at a run.
///
/// ```
/// use whipcord_motion::{WALK_SPEED, cadence};
///
/// let metres_per_stride = WALK_SPEED / cadence(WALK_SPEED);
/// assert!((metres_per_stride - 1.45).abs() < 1e-9);
/// ```
pub fn cadence(speed: f64) -> f64 {
    crate::Pace::BUILT_IN.cadence(speed)
}

pub(crate) fn run_share(speed: f64) -> f64 {
    ((speed - WALK_SPEED) / (RUN_SPEED - WALK_SPEED)).clamp(0.0, 1.0)
}

/// The parameters of a built-in gait. Angles are in degrees, and the lift of the hips is in metres.
struct GaitParameters {
    thigh: f64,
    thigh_forward: f64,
    knee_swing: f64,
    knee_stance: f64,
    arm: f64,
    elbow: f64,
    lean: f64,
    twist: f64,
    lift_feet_together: f64,
    lift_feet_apart: f64,
}

const WALK: GaitParameters = GaitParameters {
    thigh: 24.0,
    thigh_forward: 5.0,
    knee_swing: 52.0,
    knee_stance: 8.0,
    arm: 16.0,
    elbow: 18.0,
    lean: 2.0,
    twist: 5.0,
    lift_feet_together: 0.0,
    lift_feet_apart: -0.05,
};
const RUN: GaitParameters = GaitParameters {
    thigh: 38.0,
    thigh_forward: 16.0,
    knee_swing: 78.0,
    knee_stance: 26.0,
    arm: 38.0,
    elbow: 80.0,
    lean: 9.0,
    twist: 10.0,
    lift_feet_together: -0.02,
    lift_feet_apart: 0.02,
};

impl GaitParameters {
    /// Builds one stride that lasts a second.
    fn animation(&self) -> Animation {
        const KEYS: u8 = 12;
        Animation::new(
            (0..=KEYS)
                .map(|index| self.key(f64::from(index) / f64::from(KEYS)))
                .collect(),
        )
    }

    fn key(&self, time: f64) -> Key {
        let (sin, cos) = (time * TAU).sin_cos();
        let mut pose = vec![("Spine".to_owned(), [-self.lean, 0.0, -self.twist * sin])];
        for (side, lead) in [("Right", 1.0), ("Left", -1.0)] {
            let thigh = self.thigh_forward + self.thigh * sin * lead;
            // The knee folds while the leg swings forward.
            let knee = self.knee_stance + self.knee_swing * (cos * lead).max(0.0).powi(2);
            let turns = [
                ("UpLeg", [thigh, 0.0, 0.0]),
                ("Leg", [-knee, 0.0, 0.0]),
                ("Foot", [(knee - thigh) * 0.6, 0.0, 0.0]),
                ("Arm", [-self.arm * sin * lead, 0.0, 0.0]),
                ("ForeArm", [0.0, 0.0, self.elbow]),
            ];
            pose.extend(turns.map(|(joint, turn)| (format!("{side}{joint}"), turn)));
        }
        let lift = self.lift_feet_together * cos * cos + self.lift_feet_apart * sin * sin;
        Key {
            time,
            pose,
            lift: Some(lift),
            ..Key::default()
        }
    }
}

/// The idle, the walk and the run for one skeleton.
#[derive(Clone, Debug)]
pub(crate) struct Gait {
    /// `None` means that an idle body stands in the rest pose.
    idle: Option<Clip>,
    walk: Stride,
    run: Stride,
    rising: Clip,
    falling: Clip,
}

/// A pose in the air. `spread` is how far the arms are out, and `tuck` how far the knees are up.
fn in_the_air(spread: f64, tuck: f64) -> Animation {
    let mut pose = vec![("Spine".to_owned(), [-0.15 * tuck, 0.0, 0.0])];
    for (side, out, lead) in [("Right", -1.0, 1.0), ("Left", 1.0, 0.35)] {
        let turns = [
            ("UpLeg", [tuck * lead, 0.0, 0.0]),
            ("Leg", [-15.0 - tuck, 0.0, 0.0]),
            ("Foot", [-15.0, 0.0, 0.0]),
            ("Arm", [20.0, spread * out, 0.0]),
            ("ForeArm", [0.0, 0.0, 40.0]),
        ];
        pose.extend(turns.map(|(joint, turn)| (format!("{side}{joint}"), turn)));
    }
    Animation::new(vec![Key {
        pose,
        lift: Some(0.0),
        ..Key::default()
    }])
}

impl Gait {
    pub(crate) fn new(skeleton: &Skeleton) -> Self {
        let own = skeleton.gait();
        let stride = |own: Option<&Animation>, built_in: &GaitParameters| match own {
            Some(animation) => Stride::lined_up(Clip::new(animation, skeleton), skeleton),
            None => Stride::whole(Clip::new(&built_in.animation(), skeleton)),
        };
        Self {
            idle: own
                .and_then(|own| own.idle.as_ref())
                .map(|idle| Clip::new(idle, skeleton)),
            walk: stride(own.and_then(|own| own.walk.as_ref()), &WALK),
            run: stride(own.and_then(|own| own.run.as_ref()), &RUN),
            rising: Clip::new(&in_the_air(20.0, 55.0), skeleton),
            falling: Clip::new(&in_the_air(55.0, 20.0), skeleton),
        }
    }

    /// The same as [`clips`](Self::clips), for a body in the air with this upward speed.
    pub(crate) fn air_clips(&self, upward: f64) -> impl Iterator<Item = (&Clip, f64, f64)> {
        let falling = crate::smoothstep((1.0 - upward) / 5.0);
        [
            (&self.rising, 0.0, 1.0 - falling),
            (&self.falling, 0.0, falling),
        ]
        .into_iter()
    }

    /// Lists the active clips, each with its time and its weight. Any remaining weight goes to the
    /// rest pose.
    pub(crate) fn clips(
        &self,
        stance: &Stance,
        now: f64,
    ) -> impl Iterator<Item = (&Clip, f64, f64)> {
        let (moving, run) = (
            (stance.speed / WALK_SPEED).clamp(0.0, 1.0),
            run_share(stance.speed),
        );
        let idle = self.idle.iter().map(move |clip| {
            (
                clip,
                if clip.length() > 0.0 {
                    now.rem_euclid(clip.length())
                } else {
                    0.0
                },
                1.0 - moving,
            )
        });
        let strides = [(&self.walk, moving - run), (&self.run, run)]
            .map(|(stride, weight)| (&stride.clip, stride.time(stance.stride), weight));
        idle.chain(strides).filter(|&(_, _, weight)| weight > 0.0)
    }
}
