//! What the unit tests share.

/// For property tests: the same cases in every run, and as many as `PROPTEST_CASES` says.
pub fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};

    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
