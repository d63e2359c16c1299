//! Released items that stay only so that existing programs keep working.
#![allow(deprecated)]

use serde::de::DeserializeOwned;
pub use whipcord_entities::ranges::{self, MAX_ACTIONS, MAX_DEPTH, MAX_LAYERS_SHOWN};
pub use whipcord_entities::text::{escape_controls, is_control, number_text, quote};
pub use whipcord_entities::{
    Attachment, DEFAULT_DIMENSION, Id, Lock, LookLimits, MAX_SPEED, Movement, Placement,
    PropPhysics, wrap_degrees,
};
use whipcord_motion::{PropPlace, Transform};
#[cfg(feature = "script-values")]
pub use whipcord_scripting_values::{
    Budget, Fields, HostValue, MAX_BYTES, MAX_PARTS, Result, ScriptError, Value, nearest_word,
    read, suggestion,
};

use crate::framing::Opening;
pub use crate::v1::{
    ClientMessage, FULL_REASON, PlayerPart, PlayerState, PropState, SHUTDOWN_REASON, ServerMessage,
};
use crate::{FrameReader, MAX_CLIENT_FRAME, ToClient, ToServer, WireError, decode};

/// The version that [`ClientMessage`] and [`ServerMessage`] belong to.
#[deprecated(note = "the two ends now agree on a `Version`")]
pub const PROTOCOL_VERSION: u32 = 1;

/// The earlier name of [`SentCourse`](crate::SentCourse).
#[deprecated(note = "renamed to `SentCourse`")]
pub type Told = crate::SentCourse;

impl FrameReader {
    /// A reader for what a version 1 client sends, which starts with the
    /// [`greeting`](crate::greeting).
    #[deprecated(note = "use `ServerCodec`")]
    pub fn for_client_stream() -> Self {
        let mut reader = Self::new(MAX_CLIENT_FRAME);
        reader.awaits_greeting = true;
        reader
    }

    /// The next version 1 message, once all of it has arrived.
    #[deprecated(note = "use `ClientCodec` or `ServerCodec`")]
    pub fn next_message<T: DeserializeOwned>(&mut self) -> Result<Option<T>, WireError> {
        if self.awaits_greeting {
            match self.take_greeting() {
                Opening::Incomplete => return Ok(None),
                Opening::Other => return Err(WireError::Greeting),
                Opening::Greeting(PROTOCOL_VERSION) => self.awaits_greeting = false,
                Opening::Greeting(other) => return Err(WireError::Version(other)),
            }
        }
        self.next_frame(decode)
    }
}

impl ClientMessage {
    /// See [`ToServer::check`].
    pub fn check(&self) -> Result<(), WireError> {
        if let Self::Chat(text) = self {
            crate::v1::check_chat(text)?;
        }
        ToServer::from(self.clone()).check()
    }
}

impl ServerMessage {
    /// See [`ToClient::check`].
    pub fn check(&self, joints: usize) -> Result<(), WireError> {
        if let Self::Chat(line) = self {
            crate::v1::check_chat(&line.text)?;
        }
        ToClient::from(self.clone()).check(joints)
    }
}

/// Names a [`PlayerPart`], so that changes that are waiting merge.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "as in `PlayerPart`")]
#[deprecated(note = "use `whipcord_entities::PartName`")]
pub enum PartKey {
    Placement,
    Held,
    Actions,
    Layers,
    Pose,
    Aims,
    Value(String),
}

impl PartKey {
    /// The parts of a [`AnimationState`].
    pub const PERFORMANCE: [Self; 5] = [
        Self::Held,
        Self::Actions,
        Self::Layers,
        Self::Pose,
        Self::Aims,
    ];
}

impl PlayerState {
    /// Replaces one part, and says which.
    pub fn apply(&mut self, part: PlayerPart) -> PartKey {
        fn set<T>(field: &mut T, value: T, key: PartKey) -> PartKey {
            *field = value;
            key
        }
        let performance = &mut self.performance;
        match part {
            PlayerPart::Placement(placement) => {
                set(&mut self.placement, placement, PartKey::Placement)
            }
            PlayerPart::Held(held) => set(&mut performance.held, held, PartKey::Held),
            PlayerPart::Actions(actions) => {
                set(&mut performance.actions, actions, PartKey::Actions)
            }
            PlayerPart::Layers(layers) => set(&mut performance.layers, layers, PartKey::Layers),
            PlayerPart::Pose(pose) => set(&mut performance.pose, pose, PartKey::Pose),
            PlayerPart::Aims(aims) => set(&mut performance.aims, aims, PartKey::Aims),
            PlayerPart::Value(key, value) => {
                match value {
                    Some(value) => self.values.insert(key.clone(), value),
                    None => self.values.remove(&key),
                };
                PartKey::Value(key)
            }
        }
    }

    /// One part as it is now.
    pub fn part(&self, key: &PartKey) -> PlayerPart {
        let performance = &self.performance;
        match key {
            PartKey::Placement => PlayerPart::Placement(self.placement),
            PartKey::Held => PlayerPart::Held(performance.held),
            PartKey::Actions => PlayerPart::Actions(performance.actions.clone()),
            PartKey::Layers => PlayerPart::Layers(performance.layers.clone()),
            PartKey::Pose => PlayerPart::Pose(performance.pose),
            PartKey::Aims => PlayerPart::Aims(performance.aims),
            PartKey::Value(key) => PlayerPart::Value(key.clone(), self.values.get(key).cloned()),
        }
    }
}

impl PropState {
    /// Where it is shown at a server time: in the world, or in its joint's frame.
    pub fn shown(&self, now: f64) -> Transform {
        self.scripted_place().shown(now)
    }

    /// Where it is at a server time, for IK to follow.
    pub fn place(&self, now: f64) -> PropPlace {
        self.scripted_place().ik_target(now)
    }
}
