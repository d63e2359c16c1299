//! Whipcord's values, their validation, the replicated state and the messages that carry it.
#![warn(missing_docs)]

mod bits;
mod budget;
mod check;
mod client_side;
mod crowd;
mod error;
mod hello;
mod json;
mod message;
mod movement;
pub mod ranges;
pub mod read;
mod state;
mod value;
mod wire;

pub use budget::{Budget, MAX_BYTES, MAX_DEPTH, MAX_PARTS};
pub use check::{MAX_ACTIONS, MAX_LAYERS_SHOWN};
pub use client_side::*;
pub use crowd::{Course, CrowdReader, CrowdWriter, PackedMove, TAG_TURN_BITS, Told};
pub use error::{ScriptError, nearest_word, suggestion};
pub use hello::{FULL_REASON, Hello, SHUTDOWN_REASON};
pub use message::{
    ChatLine, ClientMessage, Datagram, FileEntry, ResourceListing, ServerMessage, Welcome,
};
pub use movement::{MAX_SPEED, Move, Movement, wrap_degrees};
pub use state::{
    Attachment, DEFAULT_DIMENSION, Id, Lock, LookLimits, PartKey, Placement, PlayerPart,
    PlayerState, PropPhysics, PropState, definition_id,
};
pub use value::{Fields, HostValue, Value, escape_controls, is_control, number_text, quote};
pub use wire::{
    ALPN, FrameReader, MAX_CLIENT_FRAME, MAX_DATAGRAM, MAX_SERVER_FRAME, PROTOCOL_VERSION,
    WireError, decode, encode, fingerprint, frame, greeting,
};

/// The result of a script's call.
pub type Result<T, E = ScriptError> = std::result::Result<T, E>;
