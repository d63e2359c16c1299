//! Animations as scripts write them. [`Clip`](crate::Clip) is the form that is sampled.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::PropSetting;

/// How values are interpolated between keys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Blend {
    /// A cubic curve that passes through every key.
    #[default]
    Spline,
    /// The motion eases to a stop at every key.
    Smooth,
    /// The motion has a constant speed between keys.
    Linear,
}

/// A keyframe animation, with its timed events and an optional track for a whip's lash.
///
/// ```
/// use whipcord_motion::{Animation, Blend, Key};
///
/// let key = |time, degrees| Key {
///     time,
///     pose: vec![("RightArm".into(), [degrees, 0.0, 0.0])],
///     ..Key::default()
/// };
/// let mut raise = Animation::new(vec![key(0.0, 0.0), key(2.0, 80.0)]);
/// raise.blend = Blend::Linear;
///
/// assert_eq!(raise.length(), 2.0);
/// assert_eq!(raise.pose_at(0.5).turn("RightArm"), Some([20.0, 0.0, 0.0]));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Animation {
    /// There is at least one key. The first is at time 0, and each is later than the one before.
    pub keys: Vec<Key>,
    /// How values are interpolated between keys.
    pub blend: Blend,
    /// Whether it starts over at its end, or stays on the last key.
    pub looped: bool,
    /// Effects and sounds.
    pub events: Vec<TimedEvent>,
    /// A recorded path for a whip's lash.
    pub lash_track: Option<LashTrack>,
}

impl Animation {
    /// Makes a looping spline through these keys.
    pub fn new(keys: Vec<Key>) -> Self {
        Self {
            keys,
            blend: Blend::default(),
            looped: true,
            events: Vec::new(),
            lash_track: None,
        }
    }

    /// Returns the length in seconds, which is the time of the last key. An animation with one key
    /// lasts as long as its lash track. A length of 0 means a held pose.
    pub fn length(&self) -> f64 {
        match (&self.keys[..], &self.lash_track) {
            ([_, .., last], _) => last.time,
            (_, Some(track)) => track.frames.len() as f64 / track.rate,
            _ => 0.0,
        }
    }

    /// The joints that any key names, in the order that they first appear.
    pub fn joints(&self) -> Vec<&str> {
        let mut seen = HashSet::new();
        let named = self
            .keys
            .iter()
            .flat_map(|key| &key.pose)
            .map(|(joint, _)| joint.as_str());
        named.filter(|joint| seen.insert(*joint)).collect()
    }
}

/// A keyframe: the pose at one time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Key {
    /// In seconds.
    pub time: f64,
    /// Pairs of a joint's name and its Euler angles in degrees.
    pub pose: Vec<(String, [f64; 3])>,
    /// How far the hips rise, in metres.
    pub lift: Option<f64>,
    /// Settings of the held prop, numbered as [`PhysicalProp::get`](crate::PhysicalProp::get) gives
    /// them.
    pub prop: Vec<(PropSetting, f64)>,
    /// Points `[along, right, up]` from the handle's tip. Empty when the key has no lash.
    pub lash: Vec<[f64; 3]>,
    /// Where the studio's export places its mesh. The runtime stores this but does not play it.
    pub mesh: Option<MeshKey>,
}

impl Key {
    /// Returns a joint's Euler angles in degrees, if this key names the joint.
    pub fn turn(&self, joint: &str) -> Option<[f64; 3]> {
        self.pose
            .iter()
            .find(|(name, _)| name == joint)
            .map(|(_, turn)| *turn)
    }
}

/// The position and rotation of a mesh at a key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MeshKey {
    /// The position in metres.
    pub at: [f64; 3],
    /// The Euler angles in degrees.
    pub turn: [f64; 3],
}

/// What a [`TimedEvent`] asks a client to play.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum EventKind {
    /// A particle effect.
    Effect,
    /// A sound.
    Sound,
}

/// An effect or a sound at a moment of an animation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TimedEvent {
    /// In seconds.
    pub time: f64,
    /// An effect or a sound.
    pub kind: EventKind,
    /// The game's name for it.
    pub name: String,
    /// The joint at which it happens. `None` means the body's origin.
    pub joint: Option<String>,
    /// The size of the effect. `None` means 1.
    pub scale: Option<f64>,
}

/// The axes that a track's angles are measured from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum TrackSpace {
    /// The handle's along, right and up.
    #[default]
    Handle,
    /// The body's forward, right and up.
    Body,
}

/// A lash's shape, frame by frame.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LashTrack {
    /// Frames per second.
    pub rate: f64,
    /// The lash's length in metres while the track plays.
    pub length: f64,
    /// Each frame is `[yaw, pitch, yaw, pitch, …]` in degrees, with one pair for each segment.
    pub frames: Vec<Vec<f64>>,
    /// The axes that the angles are measured from. `None` means the handle's axes.
    pub space: Option<TrackSpace>,
}
