//! Says where a whip's crack lands, and whether it hits someone who stands straight ahead.

use std::fmt;
use std::ops::RangeInclusive;

use glam::{DVec3, Vec3Swizzles};
use serde_json::{Value as Json, json};
use whipcord_motion::{Animation, Capsule, LashSource, Limb, PhysicalProp, Skeleton, Stance};

use crate::lash::clearance::nearest_on;
use crate::numbers::{number, numbers};
use crate::playback::Playback;

/// Poses a second. A tip at 50 m/s then moves by less than a body's width between two.
const RATE: f64 = 480.0;
const MOST_POSES: f64 = 5000.0;
/// The points that are tested on each piece of the lash.
const POINTS_A_PIECE: usize = 4;
/// A crack has landed once the tip is slower than this many m/s, or else where it is slowest within so many seconds.
const LANDED_SPEED: f64 = 2.0;
const LANDING_SECONDS: f64 = 0.3;
/// Nobody stands nearer than this many metres.
const NEAREST: f64 = 0.5;

/// Where a whip's crack lands.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Landing {
    /// Where the tip comes to a stop just after the crack, in the body's frame.
    pub at: DVec3,
    /// The least and the greatest distance at which the lash, at any time, hits someone who stands
    /// straight ahead. It is `None` if the lash always misses.
    pub hits_ahead: Option<RangeInclusive<f64>>,
}

impl Landing {
    /// Measures a lash whose [crack](super::LashMeasures::crack) is `crack` seconds in. Returns
    /// `None` if physics moves the lash then.
    pub fn of(
        animation: &Animation,
        prop: PhysicalProp,
        skeleton: &Skeleton,
        crack: f64,
    ) -> Option<Self> {
        let mut playback = Playback::new(animation, Some(prop), skeleton);
        let at = resting_tip(&mut playback, crack)?;
        let (mut near, mut far) = (f64::MAX, f64::MIN);
        for (_, point) in swept_points(playback) {
            let depth = half_depth(point, prop.physics.thickness / 2.0, skeleton);
            if let Some(depth) = depth.filter(|depth| point.y + depth >= NEAREST) {
                (near, far) = (near.min(point.y - depth), far.max(point.y + depth));
            }
        }
        Some(Self {
            at,
            hits_ahead: (near <= far).then_some(near.max(NEAREST)..=far),
        })
    }

    /// Returns it as `studio check` prints it.
    pub fn to_json(&self) -> Json {
        let hits = self
            .hits_ahead
            .as_ref()
            .map(|hits| [hits.start(), hits.end()].map(|metres| number(*metres, 2)));
        json!({ "at": numbers(self.at, 2), "hitsAhead": hits, "message": self.to_string() })
    }
}

/// Returns when the lash first touches someone who stands still. It is `None` if it never does, or
/// if only physics moves it.
pub fn first_hit(
    animation: &Animation,
    prop: PhysicalProp,
    skeleton: &Skeleton,
    victim: Stance,
) -> Option<f64> {
    let at = |joint: usize| victim.frame().point(skeleton.joints()[joint].rest.position);
    let capsule = |limb: &Limb| Capsule {
        from: at(limb.from),
        to: at(limb.to),
        radius: limb.radius + prop.physics.thickness / 2.0,
    };
    let body: Vec<Capsule> = skeleton.limbs().iter().map(capsule).collect();
    let touches = |point: DVec3| {
        body.iter()
            .any(|own| nearest_on(own, point).distance(point) <= own.radius)
    };
    let mut points = swept_points(Playback::new(animation, Some(prop), skeleton));
    points.find_map(|(time, point)| touches(point).then_some(time))
}

fn lash_at(playback: &mut Playback, time: f64) -> Option<Vec<DVec3>> {
    let frame = playback.posed(time);
    (frame.holding?.source != LashSource::Physics).then_some(frame.lash)
}

fn resting_tip(playback: &mut Playback, crack: f64) -> Option<DVec3> {
    let (step, mut tip) = (4.0 / RATE, lash_at(playback, crack)?.pop()?);
    let mut slowest = (f64::INFINITY, tip);
    for count in 1..=(LANDING_SECONDS / step) as u32 {
        let Some(next) =
            lash_at(playback, crack + f64::from(count) * step).and_then(|mut lash| lash.pop())
        else {
            break;
        };
        let speed = next.distance(tip) / step;
        if speed < slowest.0 {
            slowest = (speed, tip);
        }
        if speed < LANDED_SPEED {
            break;
        }
        tip = next;
    }
    Some(slowest.1)
}

/// Lists points all along the lash, all through the animation, each with its time.
fn swept_points(mut playback: Playback) -> impl Iterator<Item = (f64, DVec3)> {
    let length = playback.length();
    let poses = (length * RATE).clamp(1.0, MOST_POSES);
    (0..=poses as u32).flat_map(move |pose| {
        let time = f64::from(pose) / poses * length;
        let lash = lash_at(&mut playback, time).unwrap_or_default();
        let count = lash.len().saturating_sub(1) * POINTS_A_PIECE;
        (0..count).map(move |point| {
            let (piece, step) = (point / POINTS_A_PIECE, point % POINTS_A_PIECE + 1);
            (
                time,
                lash[piece].lerp(lash[piece + 1], step as f64 / POINTS_A_PIECE as f64),
            )
        })
    })
}

impl fmt::Display for Landing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let DVec3 { x, y, z } = self.at;
        let along = if y < 0.0 { "behind" } else { "ahead" };
        let side = if x < 0.0 { "left" } else { "right" };
        let (x, y) = (x.abs(), y.abs());
        write!(
            f,
            "the crack lands {y:.1} m {along}, {x:.1} m to the {side} and {z:.1} m up; the lash "
        )?;
        match &self.hits_ahead {
            Some(hits) => write!(
                f,
                "hits someone who stands straight ahead, {:.1} to {:.1} m away",
                hits.start(),
                hits.end()
            ),
            None => f.write_str(
                "misses someone who stands straight ahead, so give the lash a point to crack on",
            ),
        }
    }
}

/// Seen from the front, a standing body may cover a point of the lash. If so, returns how far from
/// the point that body may stand and still touch it.
fn half_depth(point: DVec3, radius: f64, skeleton: &Skeleton) -> Option<f64> {
    // The other body faces ours, so its right is our left.
    let point = point.with_x(-point.x).xz();
    let depths = skeleton.limbs().iter().filter_map(|limb| {
        let [from, to] =
            [limb.from, limb.to].map(|joint| skeleton.joints()[joint].rest.position.xz());
        let share = (point - from).dot(to - from) / from.distance_squared(to).max(1e-12);
        let off = point.distance_squared(from.lerp(to, share.clamp(0.0, 1.0)));
        let squared = (limb.radius + radius).powi(2) - off;
        (squared >= 0.0).then(|| squared.sqrt())
    });
    depths.reduce(f64::max)
}
