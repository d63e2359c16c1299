//! The logic of a Whipcord client: the clock, the replica, interpolation, poses and ropes.
//!
//! It has no sockets, threads or clock of its own, and it builds for `wasm32-unknown-unknown`. Most
//! games want `whipcord-client-sync`, which re-exports all of this and drives it over QUIC. Use
//! this crate for another transport.
//!
//! A [`Session`] takes the time and the server's bytes, and returns bytes to send. Here the server
//! is played by hand:
//!
//! ```
//! use whipcord_client_sync_core::{Outgoing, Scene, Session};
//! use whipcord_entities::{Entity, Placement};
//! use whipcord_protocol::{Hello, ServerCodec, ToClient, Welcome};
//!
//! let (mut session, mut server) = (Session::new(Hello::new("Ada")), ServerCodec::default());
//! for outgoing in session.poll(0.0) {
//!     if let Outgoing::Stream(bytes) = outgoing {
//!         server.push(&bytes);
//!     }
//! }
//! server.next_message()?;
//!
//! let welcome = Welcome { id: 1, server_name: None, send_rate: 20, skeleton: None };
//! let ada = Entity::player("Ada".into(), Placement::default());
//! for message in [ToClient::Welcome(Box::new(welcome)), ToClient::Entity(1, Box::new(ada))] {
//!     session.receive_stream(0.1, &server.encode(&message));
//! }
//!
//! let mut scene = Scene::default();
//! session.update(0.2, &mut scene);
//! assert_eq!(scene.players()[0].nickname, "Ada");
//! assert!(scene.joint(1, "Head").unwrap().position.z > 1.4);
//! # Ok::<(), whipcord_protocol::WireError>(())
//! ```
#![warn(missing_docs)]

mod bodies;
mod clock;
mod compat;
mod event;
mod glides;
mod interpolation;
mod items;
mod local;
mod memory;
mod models;
mod movers;
mod own;
mod prediction;
mod reconnect;
mod replica;
mod root_motion;
mod scene;
mod session;
mod silence;
mod stats;
mod surroundings;
mod view_delays;
mod walker;

pub use clock::Clock;
#[allow(deprecated)]
pub use compat::view::RemotePlayer;
pub use event::{Event, Progress};
pub use local::LocalChange;
pub use memory::DEFAULT_MEMORY_LIMIT;
pub use models::{LoadedModel, ModelRequest};
pub use own::OwnMovement;
pub use reconnect::Reconnect;
pub use replica::Replica;
pub use scene::{
    AnimationView, ClothView, DetailDistances, Effect, ItemView, LayerView, Noise, PendingUpdate,
    PlayerView, PropView, RopeView, Scene,
};
pub use session::{Outgoing, Session};
pub use stats::MovementStats;
