//! A lash that is interpolated from a few hand-made shapes, which have their own key times.

use glam::{DMat3, DQuat, DVec3, Vec3Swizzles};
use whipcord_entities::ranges::{self, Range};
use whipcord_motion::{
    Animation, Blend, Holding, LashTrack, PhysicalProp, Skeleton, TrackSpace, slerp_direction,
};
use whipcord_scripting_values::read::{BLENDS, Reader, SPACES};

use super::shape::{PIECES, Shape, ShapeBuilder};
use crate::error::{Error, Result};
use crate::playback::Playback;
use crate::track::Span;

const ANGLE: Range = Range::new(-720.0, 720.0);

/// One shape of the lash. Its numbers are grouped in threes, because curves work on vectors.
#[derive(Clone, Copy, Debug)]
struct Key {
    /// Side, up and sag.
    aim: DVec3,
    /// Curl, sway and twist.
    bend: DVec3,
}

/// The hand-made shapes of a keyed lash.
///
/// ```
/// use serde_json::json;
/// use whipcord_studio_edits::lash::Keys;
///
/// assert!(Keys::from_json(json!([{ "time": 0, "up": 90 }, { "time": 1, "curl": 45 }])).is_ok());
/// assert!(Keys::from_json(json!([{ "time": 1 }, { "time": 0 }])).is_err());
/// ```
#[derive(Clone, Debug)]
pub struct Keys {
    times: Vec<f64>,
    keys: Vec<Key>,
    blend: Blend,
    space: TrackSpace,
}

impl Keys {
    /// Reads a list of keys, or an object with `keys` and optionally `blend` and `space`. Each key
    /// has a `time`, and any of `side`, `up`, `curl`, `sway`, `sag` and `twist`.
    pub fn from_json(json: serde_json::Value) -> Result<Self> {
        Ok(Self::read(
            &Reader::new("the lash", &json.into(), 0).as_options(),
        )?)
    }

    /// Like [`from_json`](Self::from_json), for a value that the caller has parsed.
    pub fn read(reader: &Reader) -> whipcord_scripting_values::Result<Self> {
        let mut own = Self {
            times: Vec::new(),
            keys: Vec::new(),
            blend: Blend::Smooth,
            space: TrackSpace::Handle,
        };
        if reader.value().items().is_some() {
            own.keys = reader.list(1..=256, "keys", |key| own.key(key))?;
        } else {
            let fields = reader.object(["keys", "blend", "space"])?;
            own.keys = fields
                .field("keys")
                .list(1..=256, "keys", |key| own.key(key))?;
            own.blend = fields.word("blend", BLENDS)?.unwrap_or(own.blend);
            own.space = fields.word("space", SPACES)?.unwrap_or(own.space);
        }
        Ok(own)
    }

    fn key(&mut self, reader: &Reader) -> whipcord_scripting_values::Result<Key> {
        let fields = reader.object(["time", "side", "up", "curl", "sway", "sag", "twist"])?;
        let time = fields.field("time").number(ranges::ANIMATION_TIME)?;
        if let Some(before) = self.times.last().filter(|&&before| time <= before) {
            return Err(fields
                .field("time")
                .out_of_range(format!("later than {before}")));
        }
        self.times.push(time);
        let number = |name, range| fields.number(name, range).map(Option::unwrap_or_default);
        Ok(Key {
            aim: DVec3::new(
                number("side", ANGLE)?,
                number("up", ANGLE)?,
                number("sag", ranges::UNIT)?,
            ),
            bend: DVec3::new(
                number("curl", ANGLE)?,
                number("sway", ANGLE)?,
                number("twist", ANGLE)?,
            ),
        })
    }

    pub(super) fn track(
        mut self,
        animation: &Animation,
        whip: PhysicalProp,
        skeleton: &Skeleton,
        rate: f64,
    ) -> Result<LashTrack> {
        let last = self.times[self.times.len() - 1];
        // A held pose lasts as long as its track.
        let seconds = if animation.keys.len() == 1 {
            last
        } else {
            animation.length()
        };
        if last > seconds {
            return Err(Error::Work(format!(
                "the lash's key at {last} s is past the animation's end, at {seconds} s"
            )));
        }
        let (first, looped) = (self.times[0], animation.looped);
        if looped && last < first + seconds {
            self.times.push(first + seconds);
            self.keys.push(self.keys[0]);
        }
        let mut playback = Playback::new(animation, Some(whip), skeleton);
        Ok(
            Span { seconds, looped }.bake(rate, whip.length, Some(TrackSpace::Body), |time| {
                let key = self.at(
                    if looped && time < first {
                        time + seconds
                    } else {
                        time
                    },
                    looped,
                );
                let shape = playback
                    .posed(time)
                    .holding
                    .map(|holding| self.shape(key, &holding));
                shape.into_iter().flatten().map(DVec3::yxz).collect()
            }),
        )
    }

    fn at(&self, time: f64, looped: bool) -> Key {
        let [_, inner @ .., _] = &self.times[..] else {
            return self.keys[0];
        };
        let span = inner.partition_point(|&start| start <= time);
        let u =
            ((time - self.times[span]) / (self.times[span + 1] - self.times[span])).clamp(0.0, 1.0);
        let blended = |part: fn(&Key) -> DVec3| {
            let curve = self
                .blend
                .curve(&self.times, |key| part(&self.keys[key]), span, looped);
            curve
                .into_iter()
                .rfold(DVec3::ZERO, |sum, coefficient| sum * u + coefficient)
        };
        Key {
            aim: blended(|key| key.aim),
            bend: blended(|key| key.bend),
        }
    }

    fn shape(&self, key: Key, holding: &Holding) -> Shape {
        let ([side, up, sag], [curl, sway, twist]) = (key.aim.to_array(), key.bend.to_array());
        let body = DMat3::from_cols(DVec3::Y, DVec3::X, DVec3::Z);
        let axes = if self.space == TrackSpace::Body {
            body
        } else {
            holding.axes
        };
        let mut frame =
            DQuat::from_rotation_z(side.to_radians()) * DQuat::from_rotation_y(-up.to_radians());
        let piece = |piece: usize| {
            let out = (piece as f64 + 0.5) / PIECES as f64;
            // The twist rotates the direction of the bend, most of all at the tip.
            let axis = DQuat::from_rotation_x(-twist.to_radians() * out * out)
                * DVec3::new(0.0, -curl, sway);
            let half = DQuat::from_scaled_axis(axis * (0.5 / PIECES as f64).to_radians());
            let direction = axes * (frame * half * DVec3::X);
            frame = frame * half * half;
            slerp_direction(direction, DVec3::NEG_Z, sag.clamp(0.0, 1.0) * out.sqrt()).normalize()
        };
        ShapeBuilder::new(holding, 180.0).lay_all(std::array::from_fn(piece))
    }
}
