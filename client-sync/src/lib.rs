//! The Whipcord client library: join a server, send movement, and read what to draw.
//!
//! A [`Client`] keeps its connection on a thread of its own, so a game needs no async runtime. Each frame the game
//! calls [`Client::update`], which interpolates players, poses them at the server's time and simulates their ropes.
//!
//! ```no_run
#![doc = include_str!("../examples/watch.rs")]
//! ```
//!
//! Units are metres, seconds and degrees. The world is z-up with a floor at z = 0, and a heading of 0 faces +y.
//!
//! [`Session`] is the same logic without sockets or a clock, for tests and for other transports.
#![warn(missing_docs)]

mod client;
mod clock;
mod event;
mod files;
mod identity;
mod network;
mod options;
mod own;
mod pins;
mod presence;
mod replica;
mod scene;
#[cfg(feature = "scripts")]
pub mod scripts;
mod session;
mod stats;
mod swarm;
mod trail;
mod transport;
mod verifier;
mod weight;

pub use client::{Client, SendError, Traffic};
pub use clock::Clock;
pub use event::Event;
pub use files::{FileError, FileReader, Progress};
pub use options::{ConnectError, ConnectOptions, Reconnect};
pub use own::OwnMovement;
pub use replica::{RemotePlayer, Replica};
pub use scene::{AnimationView, DetailDistances, Effect, LayerView, PlayerView, PropView, Scene};
pub use session::{Outgoing, Session};
pub use stats::MovementStats;
pub use swarm::{Member, Swarm};
pub use {glam, whipcord_motion as motion, whipcord_protocol as protocol};
