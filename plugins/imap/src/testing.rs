//! What the property tests share.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

pub fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(3501), failure_persistence: None, ..Config::default() }
}

/// Arbitrary bytes, or one of the samples with a few bytes replaced, added or removed.
pub fn damaged(samples: &'static [&'static str]) -> impl Strategy<Value = Vec<u8>> {
    let byte = prop_oneof![any::<u8>(), select(&b"()[]{}<>\"\\ \r\n:,09"[..])];
    let mutated = (select(samples), vec((any::<Index>(), 0..3, byte), 0..5)).prop_map(|(sample, edits)| {
        let mut bytes = sample.as_bytes().to_vec();
        for (place, edit, byte) in edits {
            let at = place.index(bytes.len());
            match edit {
                0 => bytes[at] = byte,
                1 => bytes.insert(at, byte),
                _ => drop(bytes.remove(at)),
            }
        }
        bytes
    });
    prop_oneof![1 => vec(any::<u8>(), 0..200), 9 => mutated]
}
