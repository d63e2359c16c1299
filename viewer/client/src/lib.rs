//! The Whipcord client that browsers run.
//!
//! It has all of a client's logic, and no I/O. Its host, which is `bindings/npm`, calls it with one message at a time,
//! and carries out the messages that it gets back. `messages.rs` lists them, and `exports.rs` is the module's
//! interface.
#![cfg_attr(
    not(target_family = "wasm"),
    allow(dead_code, reason = "a native build is only for the tests")
)]

mod client;
mod connection;
#[cfg(target_family = "wasm")]
mod exports;
mod files;
mod game;
mod messages;
#[cfg(test)]
mod tests;
