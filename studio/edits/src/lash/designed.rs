//! A procedural lash. It trails behind the hand, and rolls out straight during the throw.

use std::f64::consts::{FRAC_PI_4, TAU};

use glam::{DMat3, DVec3};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use whipcord_motion::{Holding, LashTrack, slerp_direction, smoothstep};

use super::handle_path::HandlePath;
use super::shape::{PIECES, Shape, ShapeBuilder, within};
use super::throw::Throw;
use crate::error::{Error, Result};

/// The largest bend between two pieces, in degrees, while the lash trails.
const TRAILING_BEND: f64 = 45.0;
/// The largest bend between two pieces, in degrees, while the lash rolls out.
const ROLLING_BEND: f64 = 80.0;
/// The largest angle between the handle and the first piece. It makes the lash arch off an upright
/// handle.
const ROOT_BEND: f64 = 85.0;
/// How quickly a kink spreads to its neighbours, per second.
const EVENING_RATE: f64 = 12.0;
/// After the crack, the lash takes this long to start sinking at its full speed.
const FLOAT_SECONDS: f64 = 0.2;

/// The settings of a designed lash.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Design {
    /// The throw's fastest moment in seconds, in place of the one that is found
    #[schemars(range(min = 0, max = 60), extend("x-placeholder" = "SECONDS"))]
    pub throw_at: Option<f64>,
    /// The way that the lash is thrown (right, ahead, up), in place of the handle's
    #[schemars(extend("x-placeholder" = "X,Y,Z"))]
    pub throw_toward: Option<[f64; 3]>,
    /// The time for one piece to swing over
    #[schemars(range(min = 0.01, max = 2), extend("x-placeholder" = "SECONDS"))]
    pub turn_seconds: f64,
    /// Seconds from the hand's stop until the turn reaches the tip
    #[schemars(range(min = 0, max = 2), extend("x-placeholder" = "SECONDS"))]
    pub roll_after: f64,
    /// How the turn gathers speed: 1 is an even pace, and more is faster toward the tip
    #[schemars(range(min = 0.25, max = 8), extend("x-placeholder" = "N"))]
    pub roll_power: f64,
    /// How fast the tip sinks, in m/s
    #[schemars(range(min = 0, max = 30), extend("x-placeholder" = "N"))]
    pub fall_speed: f64,
    /// The share of that speed at the handle
    #[schemars(range(min = 0, max = 1), extend("x-placeholder" = "SHARE"))]
    pub root_fall_share: f64,
    /// How much the first piece keeps to the handle's line
    #[schemars(range(min = 0, max = 1), extend("x-placeholder" = "SHARE"))]
    pub root_keep: f64,
    /// The share of its top speed at which the throw starts and stops
    #[schemars(range(min = 0.01, max = 0.99), extend("x-placeholder" = "SHARE"))]
    pub throw_share: f64,
    /// How soon after its fastest moment a move must stop, to count as the throw
    #[schemars(range(min = 0.01, max = 10), extend("x-placeholder" = "SECONDS"))]
    pub stop_seconds: f64,
}

/// The throw that a designed lash follows. Times are in seconds of the animation.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ThrowSummary {
    /// When the throw starts.
    pub start: f64,
    /// When the handle's tip is fastest.
    pub fastest: f64,
    /// When the throw stops.
    pub stop: f64,
    /// When the lash is straight.
    pub straight: f64,
    /// The top speed of the handle's tip, in m/s.
    pub speed: f64,
    /// The direction of the straight lash, in the body's frame.
    pub direction: DVec3,
}

impl Default for Design {
    fn default() -> Self {
        Self {
            throw_at: None,
            throw_toward: None,
            turn_seconds: 0.1,
            roll_after: 0.1,
            roll_power: 1.6,
            fall_speed: 4.0,
            root_fall_share: 0.15,
            root_keep: 0.15,
            throw_share: 0.35,
            stop_seconds: 0.2,
        }
    }
}

/// The bend that travels down the lash during the throw.
struct Roll {
    /// When the first piece starts to swing, in seconds of the animation.
    begin: f64,
    /// The time from `begin` until the lash is straight.
    seconds: f64,
    /// When each piece starts to swing, from `begin`.
    starts: [f64; PIECES],
    turn_seconds: f64,
    /// The throw's direction, the side that the pieces come round by, and the axis that they turn about.
    axes: DMat3,
}

impl Roll {
    /// Returns a direction's angle around the axis and its angle out of the plane. Whole turns are
    /// added to bring the first angle nearest to `near`.
    fn angles(&self, direction: DVec3, near: f64) -> [f64; 2] {
        let local = self.axes.transpose() * direction;
        let round = local.y.atan2(local.x);
        [
            round - ((round - near) / TAU).round() * TAU,
            local.z.clamp(-1.0, 1.0).asin(),
        ]
    }

    fn swung(&self, angles: [f64; 2], share: f64) -> DVec3 {
        let [(sin, cos), (out, flat)] =
            angles.map(|angle| (angle * (1.0 - smoothstep(share))).sin_cos());
        self.axes * DVec3::new(cos * flat, sin * flat, out)
    }
}

/// The lash from one step to the next.
struct Trail {
    shape: Shape,
    start: DVec3,
    /// The first piece, before it leans to the handle.
    root: DVec3,
    /// For each piece that the roll has reached, the angles that it had at that time.
    reached: Vec<[f64; 2]>,
}

impl Design {
    pub(super) fn track(
        &self,
        path: &HandlePath,
        warnings: &mut Vec<String>,
    ) -> Result<(LashTrack, Option<ThrowSummary>)> {
        let throw = self.throw(path)?;
        match throw {
            None => warnings.push(
                "the handle makes no fast move, so the lash only trails; give throwAt to throw it"
                    .into(),
            ),
            Some(throw)
                if self.throw_at.is_none() && throw.stop - throw.fastest > self.stop_seconds =>
            {
                let warning = "no move of the handle stops hard, so its fastest is the throw; throwAt picks another";
                warnings.push(warning.into());
            }
            Some(_) => {}
        }
        let roll = throw.map(|throw| self.roll(&throw, path));
        let first = &path.samples[0].holding;
        let mut trail = Trail {
            shape: [DVec3::NEG_Z; PIECES],
            start: first.start,
            root: DVec3::NEG_Z,
            reached: Vec::new(),
        };
        let mut kept = Vec::new();
        for (step, is_kept) in path.schedule() {
            let (time, holding) = (step as f64 * path.step_seconds, &path.samples[step].holding);
            let rolling = roll
                .as_ref()
                .filter(|_| is_kept || path.span.looped)
                .map(|roll| {
                    let since = time - roll.begin;
                    (
                        roll,
                        if path.span.looped {
                            since.rem_euclid(path.span.seconds)
                        } else {
                            since
                        },
                    )
                });
            self.advance(&mut trail, holding, rolling, path.step_seconds);
            if is_kept {
                kept.push(trail.shape);
            }
        }
        let wrapped = |time: f64| {
            if path.span.looped {
                time.rem_euclid(path.span.seconds)
            } else {
                time
            }
        };
        let summary = throw.zip(roll).map(|(throw, roll)| ThrowSummary {
            start: wrapped(throw.start),
            fastest: wrapped(throw.fastest),
            stop: wrapped(throw.stop),
            straight: wrapped(roll.begin + roll.seconds),
            speed: throw.speed,
            direction: roll.axes.x_axis,
        });
        Ok((path.track(kept), summary))
    }

    fn throw(&self, path: &HandlePath) -> Result<Option<Throw>> {
        let throw = match self.throw_at {
            Some(time) if time > path.span.seconds => {
                return Err(Error::Work(format!(
                    "the throw at {time} s is past the end, at {} s",
                    path.span.seconds
                )));
            }
            Some(time) => Some(path.throw_at(time, self.throw_share)),
            None => path.find_throw(self.throw_share, self.stop_seconds),
        };
        let Some(toward) = self.throw_toward else {
            return Ok(throw);
        };
        let direction = DVec3::from(toward).try_normalize();
        let direction = direction
            .ok_or_else(|| Error::Usage("the throw's direction must not be 0,0,0".into()))?;
        Ok(throw.map(|throw| Throw { direction, ..throw }))
    }

    fn roll(&self, throw: &Throw, path: &HandlePath) -> Roll {
        let whole = path.span.seconds;
        let crack = (throw.stop + self.roll_after).min(if path.span.looped {
            f64::INFINITY
        } else {
            whole
        });
        // After a very short throw the pieces would all swing at once.
        let seconds = (crack - throw.start).max(self.turn_seconds * 2.5);
        let seconds = seconds.min(if path.span.looped {
            whole * 0.75
        } else {
            crack
        });
        let turn_seconds = self.turn_seconds.min(seconds / 2.0);
        let arrival =
            |piece: usize| ((piece + 1) as f64 / PIECES as f64).powf(self.roll_power.recip());
        let share = |piece: usize| (arrival(piece) - arrival(0)) / (1.0 - arrival(0));
        let ahead = path.clear_of_floor(throw.direction, crack);
        // The pieces come round outside the handle's arc, or overhead after a thrust.
        let side = (throw.outward + DVec3::Z * 0.5)
            .reject_from(ahead)
            .normalize_or(ahead.any_orthonormal_vector());
        Roll {
            begin: crack - seconds,
            seconds,
            starts: std::array::from_fn(|piece| share(piece) * (seconds - turn_seconds)),
            turn_seconds,
            axes: DMat3::from_cols(ahead, side, ahead.cross(side)),
        }
    }

    /// Advances the lash by one step. `rolling` has the roll and the seconds since it began.
    fn advance(
        &self,
        trail: &mut Trail,
        holding: &Holding,
        rolling: Option<(&Roll, f64)>,
        step_seconds: f64,
    ) {
        let after = rolling
            .map(|(roll, since)| since - roll.seconds)
            .filter(|&after| after > 0.0);
        let fall = self.fall_speed
            * step_seconds
            * after.map_or(1.0, |after| smoothstep(after / FLOAT_SECONDS));
        let rolling =
            rolling.filter(|&(roll, since)| (0.0..roll.seconds + step_seconds).contains(&since));
        if rolling.is_none() {
            trail.reached.clear();
        }
        let mut builder = ShapeBuilder::new(
            holding,
            if rolling.is_some() {
                ROLLING_BEND
            } else {
                TRAILING_BEND
            },
        );
        let (mut old, mut joint, length) = (
            trail.shape,
            trail.start,
            holding.prop.length / PIECES as f64,
        );
        old[0] = trail.root;
        for piece in 0..PIECES {
            let was = joint + old[piece] * length;
            joint += trail.shape[piece] * length;
            let mut wanted = if let Some((roll, since)) =
                rolling.filter(|(roll, since)| *since >= roll.starts[piece])
            {
                if trail.reached.len() == piece {
                    // Each goes round the same way as the one before, or the lash would twist into a knot.
                    let near = trail.reached.last().map_or(FRAC_PI_4, |before| before[0]);
                    trail.reached.push(roll.angles(old[piece], near));
                }
                roll.swung(
                    trail.reached[piece],
                    (since - roll.starts[piece]) / roll.turn_seconds,
                )
            } else {
                let out = piece as f64 / (PIECES - 1) as f64;
                let sunk = was
                    - DVec3::Z * fall * (self.root_fall_share + (1.0 - self.root_fall_share) * out);
                let beside = old[piece.saturating_sub(1)] + old[(piece + 1).min(PIECES - 1)];
                let trailing = (sunk - builder.point).normalize_or(old[piece]);
                trailing
                    .lerp(beside / 2.0, EVENING_RATE * step_seconds)
                    .normalize_or(trailing)
            };
            if piece == 0 {
                trail.root = within(ROOT_BEND, holding.axes.x_axis, wanted);
                wanted =
                    slerp_direction(trail.root, holding.axes.x_axis, self.root_keep).normalize();
            }
            trail.shape[piece] = builder.lay(wanted);
        }
        trail.start = holding.start;
    }
}
