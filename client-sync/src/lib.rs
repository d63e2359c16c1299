//! The Whipcord client library: join a server, send movement, and read what to draw.
//!
//! A [`Client`] keeps its connection on a thread of its own, so a game needs no async runtime. Each
//! frame the game calls [`Client::update`], which interpolates players, poses them at the server's
//! time and simulates their ropes.
//!
//! ```no_run
#![doc = include_str!("../examples/watch.rs")]
//! ```
//!
//! Units are metres, seconds and degrees. The world is z-up with a floor at z = 0, and a heading of
//! 0 faces +y.
//!
//! [`Session`] is the same logic without sockets or a clock, for tests and for other transports. It
//! comes from `whipcord-client-sync-core`, which is all that this crate has in a WebAssembly build.
#![warn(missing_docs)]

#[cfg(not(target_family = "wasm"))]
mod client;
#[cfg(not(target_family = "wasm"))]
mod files;
#[cfg(not(target_family = "wasm"))]
mod identity;
#[cfg(not(target_family = "wasm"))]
mod models;
#[cfg(not(target_family = "wasm"))]
mod network;
#[cfg(not(target_family = "wasm"))]
mod options;
#[cfg(not(target_family = "wasm"))]
mod pending;
#[cfg(not(target_family = "wasm"))]
mod pins;
#[cfg(not(target_family = "wasm"))]
mod reconnect;
#[cfg(feature = "scripts")]
pub mod scripts;
mod send_error;
#[cfg(not(target_family = "wasm"))]
mod swarm;
#[cfg(not(target_family = "wasm"))]
mod transport;
#[cfg(not(target_family = "wasm"))]
mod verifier;

pub use send_error::SendError;
#[allow(deprecated)]
pub use whipcord_client_sync_core::RemotePlayer;
pub use whipcord_client_sync_core::{
    AnimationView, Clock, ClothView, DetailDistances, Effect, Event, ItemView, LayerView,
    LoadedModel, LocalChange, ModelRequest, MovementStats, Noise, Outgoing, OwnMovement,
    PendingUpdate, PlayerView, Progress, PropView, Reconnect, Replica, RopeView, Scene, Session,
};
#[cfg(not(target_family = "wasm"))]
pub use {
    client::{Client, Traffic},
    files::{FileError, FileReader},
    options::{ConnectError, ConnectOptions},
    pending::{JoinProgress, PendingClient},
    swarm::{Member, Swarm},
};
pub use {
    glam, whipcord_entities as entities, whipcord_motion as motion, whipcord_protocol as protocol,
};
