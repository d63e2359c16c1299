//! Says where a whip's crack lands, and whether it hits someone who stands straight ahead.

use std::fmt;
use std::ops::RangeInclusive;

use glam::{DVec3, Vec3Swizzles};
use serde_json::{Value as Json, json};
use whipcord_motion::{Animation, LashSource, PhysicalProp, Skeleton};

use crate::numbers::{number, numbers};
use crate::playback::Playback;

/// Poses a second. A tip at 50 m/s then moves by less than a body's width between two.
const RATE: f64 = 480.0;
const MOST_POSES: f64 = 5000.0;
/// The points that are tested on each piece of the lash.
const POINTS_A_PIECE: u32 = 4;
/// Nobody stands nearer than this many metres.
const NEAREST: f64 = 0.5;

/// Where a whip's crack lands.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Landing {
    /// Where the tip is at the crack, in the body's frame.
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
        let mut lash = |time: f64| {
            let frame = playback.posed(time);
            (frame.holding?.source != LashSource::Physics).then_some(frame.lash)
        };
        let at = *lash(crack)?.last()?;
        let poses = (animation.length() * RATE).clamp(1.0, MOST_POSES);
        let times = (0..=poses as u32).map(|pose| f64::from(pose) / poses * animation.length());
        let (mut near, mut far) = (f64::MAX, f64::MIN);
        for lash in times.filter_map(lash) {
            for (ends, step) in lash
                .windows(2)
                .flat_map(|ends| (1..=POINTS_A_PIECE).map(move |step| (ends, step)))
            {
                let point = ends[0].lerp(ends[1], f64::from(step) / f64::from(POINTS_A_PIECE));
                let depth = half_depth(point, prop.physics.thickness / 2.0, skeleton);
                if let Some(depth) = depth.filter(|depth| point.y + depth >= NEAREST) {
                    (near, far) = (near.min(point.y - depth), far.max(point.y + depth));
                }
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
                "misses someone who stands straight ahead, so aim it with lash --throw-toward",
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
