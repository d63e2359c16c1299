//! Works out where a walking body's feet belong, and finds the ground there.
//!
//! It keeps no state. A planted foot goes backwards under the body exactly as fast as the stride
//! goes on, so it stays still in the world, and the server and every client agree.

use std::f64::consts::PI;

use glam::{DVec2, DVec3};

use crate::gait::run_share;
use crate::legs::Legs;
use crate::pace::goes_backward;
use crate::{Pace, Stance, smoothstep};

/// From this speed in m/s, the feet follow the stride entirely.
const STEPPING_SPEED: f64 = 0.35;
/// The same for turning on the spot, in degrees a second.
const TURNING_RATE: f64 = 45.0;
/// Turning on the spot takes one stride for this many degrees.
const TURN_STRIDE: f64 = 90.0;
/// The furthest that the body goes over a planted foot, in leg lengths.
const MOST_TRAVEL: f64 = 0.87;
/// The hips turn by this share of the angle to the way that the body goes, so that the legs don't
/// cross in a sidestep.
const HIPS_SHARE: f64 = 0.65;
/// Ground is looked for this far above and below the body's position, in metres.
const GROUND_REACH: f64 = 0.45;

/// A body's rate of turning is measured over this many seconds.
pub const TURN_SECONDS: f64 = 0.15;

/// How a body is moving.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Locomotion {
    /// Where it stands.
    pub stance: Stance,
    /// In m/s.
    pub velocity: DVec3,
    /// In degrees a second.
    pub turn_rate: f64,
}

/// Finds the highest surface from a point down to a height. It gives that surface's height and normal.
pub trait Ground: Fn(DVec3, f64) -> Option<(f64, DVec3)> {}

impl<T: Fn(DVec3, f64) -> Option<(f64, DVec3)>> Ground for T {}

/// Where one foot belongs, in the body's frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Foot {
    /// Under the ankle.
    pub(crate) place: DVec2,
    /// In radians.
    pub(crate) yaw: f64,
    /// Above the ground.
    pub(crate) lift: f64,
    /// 0 while it is planted, and 1 in the middle of its swing.
    pub(crate) swing: f64,
    /// The ground's height, and how far its normal is from +z.
    pub(crate) ground: f64,
    pub(crate) tilt: DVec3,
}

/// A body's steps at one moment, and the ground under them. [`Poser::footing`](crate::Poser::footing)
/// makes it. The default stands still on level ground.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Footing {
    /// In the body's frame.
    pub(crate) velocity: DVec3,
    pub(crate) is_backward: bool,
    /// How much the feet follow their places instead of the clips, from 0 to 1.
    pub(crate) control: f64,
    pub(crate) hips_yaw: f64,
    /// How far it is off the ground, from 0 to 1.
    pub(crate) air: f64,
    /// Right and left.
    pub(crate) feet: [Foot; 2],
    /// For a body without a humanoid's legs: how far the ground rises ahead, in radians.
    pub(crate) pitch: f64,
}

/// One foot's place in the cycle.
struct Step {
    /// In strides since the middle of its last time on the ground.
    since: f64,
    /// How far it has swung toward the next place, from 0 to 1.
    progress: f64,
}

impl Step {
    /// `duty` is the share of the cycle for which a foot is planted.
    fn new(stride: f64, side: usize, duty: f64) -> Self {
        let since = (stride + [0.5, 0.0][side] + duty / 2.0).rem_euclid(1.0) - duty / 2.0;
        Self {
            since,
            progress: ((since - duty / 2.0) / (1.0 - duty)).max(0.0),
        }
    }

    /// How far it is ahead of the body, in strides. A run's foot sets off sooner.
    fn lead(&self, run: f64) -> f64 {
        let u = self.progress;
        let gentle = u * u * u * (10.0 + u * (6.0 * u - 15.0));
        gentle + (smoothstep(u) - gentle) * run - self.since
    }
}

impl Footing {
    /// `legs` is `None` for a body that is not a humanoid's, and `size` is then its height.
    pub(crate) fn new(
        moving: &Locomotion,
        pace: Pace,
        legs: Option<Legs>,
        size: f64,
        ground: &impl Ground,
    ) -> Self {
        let frame = moving.stance.frame();
        let mut footing = Self {
            velocity: frame.rotation.conjugate() * moving.velocity,
            is_backward: goes_backward(moving.stance.heading, moving.velocity),
            ..Self::default()
        };
        let probe = |place: DVec2| {
            let (point, reach) = (
                frame.point(place.extend(0.0)),
                GROUND_REACH + 0.5 * (place.length() - 0.5).max(0.0),
            );
            let (height, normal) = ground(point + DVec3::Z * reach, point.z - reach)?;
            (normal.z > 0.65).then(|| {
                (
                    height - point.z,
                    frame.rotation.conjugate() * normal - DVec3::Z,
                )
            })
        };
        let middle = probe(DVec2::ZERO).map(|(height, _)| height);
        if moving.velocity.z != 0.0 {
            footing.air = middle.map_or(1.0, |height| smoothstep((-height - 0.05) / 0.2));
        }
        let Some(legs) = legs else {
            let half = DVec2::Y * 0.4 * size;
            if let Some(((ahead, _), (behind, _))) = probe(half).zip(probe(-half)) {
                footing.pitch = (ahead - behind).atan2(2.0 * half.y) * (1.0 - footing.air);
            }
            return footing;
        };
        footing.step(moving, pace, &legs, probe);
        // A body may have been put above or below level ground, and then it doesn't stand on it.
        let is_level = footing
            .feet
            .iter()
            .all(|foot| (foot.ground - middle.unwrap_or(0.0)).abs() < 1e-6);
        let grounded = if is_level { 0.0 } else { 1.0 - footing.air };
        for foot in &mut footing.feet {
            (foot.ground, foot.tilt) = (foot.ground * grounded, foot.tilt * grounded);
        }
        footing.control *= 1.0 - footing.air;
        footing
    }

    fn step(
        &mut self,
        moving: &Locomotion,
        pace: Pace,
        legs: &Legs,
        probe: impl Fn(DVec2) -> Option<(f64, DVec3)>,
    ) {
        let (speed, stance) = (self.velocity.truncate().length(), &moving.stance);
        let (stepping, run) = (smoothstep(speed / STEPPING_SPEED), run_share(speed));
        let turning = (1.0 - stepping) * smoothstep(moving.turn_rate.abs() / TURNING_RATE);
        let way = self.velocity.truncate().normalize_or(DVec2::Y)
            * if self.is_backward { -1.0 } else { 1.0 };
        let metres = if speed > 1e-6 {
            speed / pace.cadence(speed)
        } else {
            0.0
        };
        let duty = (MOST_TRAVEL * legs.length / metres).min(0.6);
        self.control = stepping + turning;
        self.hips_yaw = DVec2::Y.angle_to(way).clamp(-PI / 2.0, PI / 2.0) * HIPS_SHARE * stepping;

        for (side, foot) in self.feet.iter_mut().enumerate() {
            let (walk, turn) = (
                Step::new(stance.stride, side, duty),
                Step::new(stance.heading / TURN_STRIDE, side, 0.5),
            );
            foot.yaw = self.hips_yaw + (TURN_STRIDE * turn.lead(1.0) * turning).to_radians();
            // The heel can rise behind the body, so a foot reaches further back than forward.
            let home = DVec2::from_angle(foot.yaw)
                .rotate(legs.ankles[side].truncate() - DVec2::Y * 0.08 * metres * duty * stepping);
            let at = |strides: f64| home + way * (strides * metres * stepping);
            foot.place = at(walk.lead(run));

            let height = (0.1 + 0.22 * run) * legs.length * (speed / 1.4).clamp(0.6, 1.0);
            let arcs = [
                (PI * walk.progress.powf(1.0 - 0.3 * run)).sin(),
                (PI * turn.progress).sin(),
            ];
            foot.lift = arcs[0] * height * stepping + arcs[1] * 0.06 * legs.length * turning;
            foot.swing = (PI * walk.progress).sin().powi(2) * stepping;

            (foot.ground, foot.tilt) = probe(at(-walk.since)).unwrap_or_default();
            if walk.progress > 0.0 && stepping > 0.0 {
                let (next, tilt) = probe(at(1.0 - walk.since)).unwrap_or_default();
                // It rises early and sinks late, to clear the edge of a step.
                let share =
                    smoothstep(1.4 * walk.progress - if next > foot.ground { 0.0 } else { 0.4 });
                foot.ground += (next - foot.ground) * share;
                foot.tilt = foot.tilt.lerp(tilt, share);
            }
        }
    }

    /// Whether the legs need no inverse kinematics.
    pub(crate) fn is_at_rest(&self) -> bool {
        self.control == 0.0
            && self
                .feet
                .iter()
                .all(|foot| foot.ground == 0.0 && foot.tilt == DVec3::ZERO)
    }
}
