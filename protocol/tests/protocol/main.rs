//! Values and wire messages, through the public API.

mod checks;
mod content_size;
mod damaged_bytes;
mod framing;
mod getters;
mod messages;
mod moves;
mod values;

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
