//! An animation laid out for sampling against one skeleton.

use glam::DVec3;

use crate::key_lash::KeyLashes;
use crate::track::Track;
use crate::{Animation, Blend, Key, MeshKey, PropSetting, Skeleton, TimedEvent};

/// The curve between two keys: `c[0] + c[1]·u + c[2]·u² + c[3]·u³`. Every [`Blend`] can be written
/// as a cubic.
type Cubic = [DVec3; 4];

/// What a curve moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Channel {
    Joint(usize),
    /// The curve's z is the hips' rise.
    Lift,
}

/// An [`Animation`] ready to sample. Sampling allocates nothing.
///
/// ```
/// use whipcord_motion::{Animation, Clip, Key, Skeleton};
///
/// let animation = Animation::new(vec![Key::default(), Key { time: 1.5, ..Key::default() }]);
/// assert_eq!(Clip::new(&animation, &Skeleton::humanoid()).length(), 1.5);
/// ```
#[derive(Clone, Debug)]
pub struct Clip {
    length: f64,
    times: Vec<f64>,
    pub(crate) channels: Vec<Channel>,
    /// The curves for playing once. All the channels of a span are stored together, so that a
    /// sample reads contiguous memory.
    once: Vec<Cubic>,
    /// The curves for looping, where a spline has different slopes at its ends. This is empty for
    /// the other blends, which use `once`.
    looping: Vec<Cubic>,
    blend: Blend,
    prop_keys: Vec<(PropSetting, Vec<(f64, f64)>)>,
    pub(crate) track: Option<Track>,
    pub(crate) key_lashes: KeyLashes,
    events: Vec<TimedEvent>,
    /// What it does to the nodes of the model that it was made for.
    pub(crate) tracks: Option<std::sync::Arc<crate::rig::Tracks>>,
}

impl Clip {
    /// Prepares a valid animation for sampling. Joints that the skeleton lacks are left out.
    pub fn new(animation: &Animation, skeleton: &Skeleton) -> Self {
        let keys = &animation.keys;
        let times: Vec<f64> = keys.iter().map(|key| key.time).collect();
        debug_assert!(times.is_sorted(), "an animation's keys are in time order");
        let mut curves: Vec<(Channel, Vec<DVec3>)> = Vec::new();
        let mut prop_keys: Vec<(PropSetting, Vec<(f64, f64)>)> = Vec::new();
        for (index, key) in keys.iter().enumerate() {
            let joints = key
                .pose
                .iter()
                .filter_map(|(name, turn)| Some((Channel::Joint(skeleton.find(name)?), *turn)));
            for (channel, value) in
                joints.chain(key.lift.map(|lift| (Channel::Lift, [0.0, 0.0, lift])))
            {
                entry(&mut curves, channel, || vec![DVec3::ZERO; keys.len()])[index] = value.into();
            }
            for &(setting, value) in &key.prop {
                entry(&mut prop_keys, setting, Vec::new).push((key.time, value));
            }
        }
        let cubics = |looped| {
            let spans = 0..times.len().saturating_sub(1).max(1);
            let of_span = |span| curves.iter().map(move |(_, values)| (span, values));
            spans
                .flat_map(of_span)
                .map(|(span, values)| {
                    cubic(&times, |key| values[key], span, animation.blend, looped)
                })
                .collect()
        };
        let (once, looping) = (
            cubics(false),
            if animation.blend == Blend::Spline {
                cubics(true)
            } else {
                Vec::new()
            },
        );
        Self {
            length: animation.length(),
            channels: curves.iter().map(|(channel, _)| *channel).collect(),
            times,
            once,
            looping,
            blend: animation.blend,
            prop_keys,
            track: animation.lash_track.as_ref().map(Track::new),
            key_lashes: KeyLashes::new(animation),
            events: animation.events.clone(),
            tracks: None,
        }
    }

    /// Returns the length in seconds. A length of 0 means a held pose.
    pub fn length(&self) -> f64 {
        self.length
    }

    /// Its effects and sounds.
    pub fn events(&self) -> &[TimedEvent] {
        &self.events
    }

    /// Each channel's value at a time within the clip.
    pub(crate) fn sample(&self, time: f64, looped: bool) -> impl Iterator<Item = (Channel, DVec3)> {
        let (span, u) = locate(&self.times, time);
        let cubics = if looped && !self.looping.is_empty() {
            &self.looping
        } else {
            &self.once
        };
        let values = cubics[span * self.channels.len()..]
            .iter()
            .map(move |cubic| value_at(cubic, u));
        self.channels.iter().copied().zip(values)
    }

    /// The prop settings whose first key has been reached, with their values.
    pub(crate) fn prop_settings(&self, time: f64) -> impl Iterator<Item = (PropSetting, f64)> {
        self.prop_keys.iter().filter_map(move |(setting, keys)| {
            let index = keys
                .partition_point(|&(start, _)| start <= time)
                .checked_sub(1)?;
            let (start, from) = keys[index];
            let value = match keys.get(index + 1) {
                Some(&(end, to)) if !setting.is_discrete() => {
                    from + (to - from) * self.blend.prop_share((time - start) / (end - start))
                }
                _ => from,
            };
            Some((*setting, value))
        })
    }
}

impl Animation {
    /// Samples a valid animation at `time` and returns the result as a key, for use in editors. The
    /// key has the lift and every joint that the animation names.
    pub fn pose_at(&self, time: f64) -> Key {
        let times: Vec<f64> = self.keys.iter().map(|key| key.time).collect();
        let (span, u) = locate(&times, time);
        let blended = |of: &dyn Fn(&Key) -> DVec3| {
            value_at(
                &cubic(
                    &times,
                    |key| of(&self.keys[key]),
                    span,
                    self.blend,
                    self.looped,
                ),
                u,
            )
        };
        let turn =
            |joint: &str| blended(&|key| key.turn(joint).unwrap_or_default().into()).to_array();
        let has_lift = self.keys.iter().any(|key| key.lift.is_some());
        Key {
            time,
            pose: self
                .joints()
                .into_iter()
                .map(|joint| (joint.to_owned(), turn(joint)))
                .collect(),
            lift: has_lift.then(|| blended(&|key| DVec3::Z * key.lift.unwrap_or(0.0)).z),
            ..Key::default()
        }
    }

    /// Like [`pose_at`](Self::pose_at), but the key also has the prop settings, the key lash and
    /// the mesh placement at that time.
    pub fn key_at(&self, time: f64) -> Key {
        let clip = Clip::new(self, &Skeleton::humanoid());
        let pieces = clip.key_lashes.pieces(time).into_iter().flatten();
        let points = pieces.scan(DVec3::ZERO, |point, piece| {
            *point += piece;
            Some(point.to_array())
        });
        Key {
            prop: clip.prop_settings(time).collect(),
            lash: points.collect(),
            mesh: self.mesh_at(time),
            ..self.pose_at(time)
        }
    }

    /// Returns the mesh placement at `time`. Mesh keys are eased like prop keys. Before the first
    /// mesh key and after the last, the nearest one applies.
    pub fn mesh_at(&self, time: f64) -> Option<MeshKey> {
        let placed = || {
            self.keys
                .iter()
                .filter_map(|key| Some((key.time, key.mesh.as_ref()?)))
        };
        let (start, from) = placed()
            .rfind(|&(start, _)| start <= time)
            .or_else(|| placed().next())?;
        let (end, to) = placed()
            .find(|&(end, _)| end > time)
            .unwrap_or((start, from));
        let share = if end > start {
            self.blend.prop_share((time - start) / (end - start))
        } else {
            0.0
        };
        let mix =
            |from: [f64; 3], to: [f64; 3]| DVec3::from(from).lerp(to.into(), share).to_array();
        Some(MeshKey {
            at: mix(from.at, to.at),
            turn: mix(from.turn, to.turn),
        })
    }
}

/// Returns the index of the span that contains `time`, and the progress through it from 0 to 1.
#[inline]
fn locate(times: &[f64], time: f64) -> (usize, f64) {
    match times.len() {
        0 | 1 => (0, 0.0),
        count => {
            let span = times[1..count - 1].partition_point(|&start| start <= time);
            (
                span,
                ((time - times[span]) / (times[span + 1] - times[span])).clamp(0.0, 1.0),
            )
        }
    }
}

#[inline]
fn value_at(c: &Cubic, u: f64) -> DVec3 {
    ((c[3] * u + c[2]) * u + c[1]) * u + c[0]
}

impl Blend {
    /// The curve from key `span` to the next, as the coefficients of 1, u, u² and u³.
    #[inline]
    pub fn curve(
        self,
        times: &[f64],
        values: impl Fn(usize) -> DVec3,
        span: usize,
        looped: bool,
    ) -> [DVec3; 4] {
        cubic(times, values, span, self, looped)
    }

    /// Eases the progress `u` between two prop keys or key lashes. These must not overshoot, so a
    /// spline is treated as smooth.
    pub(crate) fn prop_share(self, u: f64) -> f64 {
        if self == Self::Linear {
            u
        } else {
            smoothstep(u)
        }
    }
}

/// The curve `3u² − 2u³`, which eases from 0 to 1. `u` is clamped to the range from 0 to 1.
///
/// ```
/// assert_eq!(whipcord_motion::smoothstep(0.25), 0.15625);
/// assert_eq!(whipcord_motion::smoothstep(2.0), 1.0);
/// ```
pub fn smoothstep(u: f64) -> f64 {
    let u = u.clamp(0.0, 1.0);
    u * u * (3.0 - 2.0 * u)
}

fn entry<K: PartialEq, V>(list: &mut Vec<(K, V)>, key: K, make: impl FnOnce() -> V) -> &mut V {
    let index = list
        .iter()
        .position(|(other, _)| *other == key)
        .unwrap_or_else(|| {
            list.push((key, make()));
            list.len() - 1
        });
    &mut list[index].1
}

fn cubic(
    times: &[f64],
    values: impl Fn(usize) -> DVec3,
    span: usize,
    blend: Blend,
    looped: bool,
) -> Cubic {
    let from = values(span);
    if span + 1 >= times.len() {
        return [from, DVec3::ZERO, DVec3::ZERO, DVec3::ZERO];
    }
    let to = values(span + 1);
    let (last, duration) = (times.len() - 1, times[span + 1] - times[span]);
    // The ratio of times is at most 1, so keys that are very close together can't overflow a slope.
    let tangent = |key: usize| match blend {
        Blend::Linear => to - from,
        Blend::Smooth => DVec3::ZERO,
        Blend::Spline if key > 0 && key < last => {
            (values(key + 1) - values(key - 1)) * (duration / (times[key + 1] - times[key - 1]))
        }
        Blend::Spline if looped => {
            (values(1) - values(last - 1))
                * (duration / (times[1] + (times[last] - times[last - 1])))
        }
        Blend::Spline => DVec3::ZERO,
    };
    let (leave, arrive, rise) = (tangent(span), tangent(span + 1), to - from);
    [
        from,
        leave,
        rise * 3.0 - leave * 2.0 - arrive,
        leave + arrive - rise * 2.0,
    ]
}
