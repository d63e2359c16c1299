//! The UDP sockets under a QUIC endpoint, and the *direct datagrams* that share them.
//!
//! QUIC acknowledges every datagram, and wakes a connection's task and timers for each. Movement needs none of that, so it goes
//! in packets of our own on the same port. Each [`Channel`] takes its keys from a QUIC connection's TLS session. Where such packets
//! don't get through, a channel stays closed, and its owner uses QUIC's datagrams.
#![warn(missing_docs)]

mod channel;
mod packet;
mod shard;
mod sockets;

pub use channel::{Channel, Counts};
pub use sockets::Sockets;
