//! Property tests that do the same on every run, unless the environment asks for more.

use proptest::test_runner::{Config, RngSeed, contextualize_config};

pub fn seeded(cases: u32) -> Config {
    contextualize_config(Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_time: 20_000,
        ..Config::default()
    })
}
