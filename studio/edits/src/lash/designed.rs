//! A procedural lash. It trails behind the hand, and rolls out during each throw.

use std::f64::consts::FRAC_PI_4;

use glam::{DVec3, Vec3Swizzles};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use whipcord_motion::{LashTrack, slerp_direction, smoothstep};

use super::handle_path::HandlePath;
use super::roll::Roll;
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

/// The hand rests for at least this many seconds between two throws. A move any nearer to a throw
/// is its wind-up or its recovery.
const REST_SECONDS: f64 = 0.1;
/// The aim at a chosen point is corrected up to this many times.
const AIM_PASSES: usize = 4;
/// A crack that is within this many metres of its point needs no correction.
const ON_TARGET: f64 = 0.01;
/// One that ends up further away than this gets a warning.
const OFF_TARGET: f64 = 0.1;

/// The settings of a designed lash.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Design {
    /// The throw's fastest moment in seconds, in place of the throws that are found
    #[schemars(range(min = 0, max = 60), extend("x-placeholder" = "SECONDS"))]
    pub throw_at: Option<f64>,
    /// The way that the lash is thrown (right, ahead, up), in place of the handle's
    #[schemars(extend("x-placeholder" = "X,Y,Z"))]
    pub throw_toward: Option<[f64; 3]>,
    /// The point that the lash cracks on, as metres right, ahead and up from the floor between the feet
    #[schemars(inner(range(min = -1000, max = 1000)), extend("x-placeholder" = "X,Y,Z"))]
    pub crack_at: Option<[f64; 3]>,
    /// Leaves out the corrections of the aim, which take most of the time, while the point is dragged.
    #[serde(skip)]
    pub is_draft: bool,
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

/// A throw that a designed lash follows. Times are in seconds of the animation.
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
            is_draft: false,
            crack_at: None,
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
    /// Returns the track, and its throws from the fastest to the slowest.
    pub(super) fn track(
        &self,
        path: &HandlePath,
        warnings: &mut Vec<String>,
    ) -> Result<(LashTrack, Vec<ThrowSummary>)> {
        let mut rolls: Vec<Roll> = Vec::new();
        for throw in self.throws(path)? {
            let roll = Roll::new(self, throw, path);
            let starts_during = |own: &Roll, other: &Roll| {
                (0.0..other.seconds + REST_SECONDS).contains(&other.since(own.begin, path))
            };
            if !rolls
                .iter()
                .any(|other| starts_during(&roll, other) || starts_during(other, &roll))
            {
                rolls.push(roll);
            }
        }
        match rolls.first().map(|roll| roll.throw) {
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
        let track = match self.crack_at {
            Some(point) if self.is_draft => {
                rolls
                    .iter_mut()
                    .for_each(|roll| roll.aim_at(point.into(), path));
                self.follow(&rolls, path)
            }
            Some(point) => self.aimed(point.into(), &mut rolls, path, warnings),
            None => self.follow(&rolls, path),
        };
        let summary = |roll: &Roll| ThrowSummary {
            start: path.wrapped(roll.throw.start),
            fastest: path.wrapped(roll.throw.fastest),
            stop: path.wrapped(roll.throw.stop),
            straight: path.wrapped(roll.end()),
            speed: roll.throw.speed,
            direction: roll.axes.x_axis,
        };
        Ok((track, rolls.iter().map(summary).collect()))
    }

    fn throws(&self, path: &HandlePath) -> Result<Vec<Throw>> {
        let mut throws = match self.throw_at {
            Some(time) if time > path.span.seconds => {
                return Err(Error::Work(format!(
                    "the throw at {time} s is past the end, at {} s",
                    path.span.seconds
                )));
            }
            Some(time) => vec![path.throw_at(time, self.throw_share)],
            None => path.find_throws(self.throw_share, self.stop_seconds),
        };
        if let Some(toward) = self.throw_toward {
            if self.crack_at.is_some() {
                return Err(Error::Usage(
                    "give the throw a direction or a point to crack on, but not both".into(),
                ));
            }
            let direction = DVec3::from(toward).try_normalize();
            let direction = direction
                .ok_or_else(|| Error::Usage("the throw's direction must not be 0,0,0".into()))?;
            throws
                .iter_mut()
                .for_each(|throw| throw.direction = direction);
        }
        Ok(throws)
    }

    /// Makes a track in which each throw ends with the tip on `point`. The handle and the body bend
    /// the lash out of its line, so the aim is corrected by how far the tip was off.
    fn aimed(
        &self,
        point: DVec3,
        rolls: &mut [Roll],
        path: &HandlePath,
        warnings: &mut Vec<String>,
    ) -> LashTrack {
        let (mut tried, mut aims) = (rolls.to_vec(), vec![point; rolls.len()]);
        let mut least = vec![f64::INFINITY; rolls.len()];
        for _ in 0..AIM_PASSES {
            for (roll, aim) in tried.iter_mut().zip(&aims) {
                roll.aim_at(*aim, path);
            }
            let track = self.follow(&tried, path);
            for (index, roll) in tried.iter().enumerate() {
                let miss = point - tip_after(roll, &track, path);
                aims[index] += miss;
                if miss.length() < least[index] {
                    (least[index], rolls[index]) = (miss.length(), roll.clone());
                }
            }
            if least.iter().all(|&miss| miss < ON_TARGET) {
                break;
            }
        }
        let worst = least.into_iter().fold(0.0, f64::max);
        if worst > OFF_TARGET {
            warnings.push(format!(
                "the crack misses its point by {worst:.2} m, which is as near as this throw and this length of lash allow"
            ));
        }
        self.follow(rolls, path)
    }

    /// Moves the lash along the handle's path.
    fn follow(&self, rolls: &[Roll], path: &HandlePath) -> LashTrack {
        let mut trail = Trail {
            shape: [DVec3::NEG_Z; PIECES],
            start: path.samples[0].holding.start,
            root: DVec3::NEG_Z,
            reached: Vec::new(),
        };
        let mut kept = Vec::new();
        for (step, is_kept) in path.schedule() {
            let begun = rolls
                .iter()
                .map(|roll| (roll, roll.since(step as f64 * path.step_seconds, path)))
                .filter(|&(_, since)| since >= 0.0 && (is_kept || path.span.looped));
            self.advance(
                &mut trail,
                path,
                step,
                begun.min_by(|a, b| a.1.total_cmp(&b.1)),
            );
            if is_kept {
                kept.push(trail.shape);
            }
        }
        path.track(kept)
    }

    /// Advances the lash to a step. `rolling` has the latest roll and the seconds since it began.
    fn advance(
        &self,
        trail: &mut Trail,
        path: &HandlePath,
        step: usize,
        rolling: Option<(&Roll, f64)>,
    ) {
        let (holding, step_seconds) = (&path.samples[step].holding, path.step_seconds);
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
        )
        .around(path.obstacles(step));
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
                roll.swung(piece, trail.reached[piece], since)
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

/// Returns where the tip is in the first frame in which a roll has ended.
fn tip_after(roll: &Roll, track: &LashTrack, path: &HandlePath) -> DVec3 {
    let frame = (path.wrapped(roll.end()) * track.rate - 1e-6).ceil();
    let time = path.wrapped(frame / track.rate);
    let directions = track.sampler(path.span.looped.then_some(path.span.seconds))(time);
    let way: DVec3 = directions.into_iter().sum();
    path.start_at(time) + way.yxz() * (path.whip.length / PIECES as f64)
}
