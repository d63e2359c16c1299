//! The real binary, over real QUIC on loopback.

mod files;
mod support;
