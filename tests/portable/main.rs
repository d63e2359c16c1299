//! The real binary and the C API, in tests that assume nothing of the system. Those under `online` need UDP sockets.

mod commands;
mod containment;
mod online;
#[path = "../whipcord/support.rs"]
mod support;
