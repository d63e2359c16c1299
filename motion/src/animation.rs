//! Animations as scripts write them. [`Clip`](crate::Clip) is the form that is sampled.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use crate::PropSetting;

/// The curve between keys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Blend {
    /// A cubic through every key.
    #[default]
    Spline,
    /// Comes to rest at every key.
    Smooth,
    /// A constant speed between keys.
    Linear,
}

/// Keys, with what happens along them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Animation {
    /// At least one; the first at time 0, each later than the last.
    pub keys: Vec<Key>,
    /// The curve between keys.
    pub blend: Blend,
    /// Whether it starts over at its end, or stays on the last key.
    pub looped: bool,
    /// Effects and sounds.
    pub events: Vec<TimedEvent>,
    /// A recorded path for a whip's lash.
    pub lash_track: Option<LashTrack>,
}

impl Animation {
    /// A looping spline through these keys.
    pub fn new(keys: Vec<Key>) -> Self {
        Self {
            keys,
            blend: Blend::default(),
            looped: true,
            events: Vec::new(),
            lash_track: None,
        }
    }

    /// In seconds: the last key's time or, with one key, the track's. 0 is a held pose.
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

/// A pose at a moment.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Key {
    /// In seconds.
    pub time: f64,
    /// Joints by name, each with its turn in degrees.
    pub pose: Vec<(String, [f64; 3])>,
    /// How far the hips rise, in metres.
    pub lift: Option<f64>,
    /// Settings of the held prop, numbered as [`PhysicalProp::get`](crate::PhysicalProp::get) gives them.
    pub prop: Vec<(PropSetting, f64)>,
    /// Points `[along, right, up]` from the handle's tip. Empty when the key has no lash.
    pub lash: Vec<[f64; 3]>,
    /// Where the studio's export puts its mesh. Kept, never played.
    pub mesh: Option<MeshKey>,
}

impl Key {
    /// A joint's turn, if this key names it.
    pub fn turn(&self, joint: &str) -> Option<[f64; 3]> {
        self.pose
            .iter()
            .find(|(name, _)| name == joint)
            .map(|(_, turn)| *turn)
    }
}

/// A mesh's place at a key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MeshKey {
    /// In metres.
    pub at: [f64; 3],
    /// In degrees.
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
    /// Where it happens; without one, at the body's origin.
    pub joint: Option<String>,
    /// Its size; 1 without one.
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
    /// Frames a second.
    pub rate: f64,
    /// The lash's length in metres while the track plays.
    pub length: f64,
    /// Each is `[yaw, pitch, yaw, pitch, …]` in degrees, one pair a segment.
    pub frames: Vec<Vec<f64>>,
    /// `None` means the handle's.
    pub space: Option<TrackSpace>,
}
