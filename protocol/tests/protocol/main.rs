//! Values and wire messages, through the public API.
#![allow(deprecated, reason = "many of these tests are of version 1")]

mod bodies;
mod checks;
mod content_size;
mod damaged_bytes;
mod framing;
mod getters;
mod handshake;
mod keyed_moves;
mod messages;
mod moves;
mod presentation;
mod released;
mod values;
mod version_2;
mod web;

use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run, so that a failure needs no file to repeat it.
fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
