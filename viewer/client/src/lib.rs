//! The Whipcord client that browsers run.
//!
//! It has all of a client's logic, and no I/O. Its host, which is `bindings/npm`, calls it with one message at a time,
//! and carries out the messages that it gets back. `messages.rs` lists them, and `viewer/wasm` makes
//! the WebAssembly module.
#![warn(missing_docs)]

mod client;
mod connection;
mod files;
mod game;
mod messages;
mod models;
#[cfg(test)]
mod tests;

pub use client::WebClient;
pub use messages::{Channel, Host, Moment};
