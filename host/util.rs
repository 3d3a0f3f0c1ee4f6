//! Small helpers that several layers share.

use std::sync::{Mutex, MutexGuard, PoisonError};

use sha2::{Digest, Sha256};

use crate::error::{Error, Result};

/// A panic in one call must not disable the others, so poisoning is ignored.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// SHA-256 in hex, over fields that cannot run into each other.
pub fn fingerprint<T: AsRef<[u8]>>(fields: impl IntoIterator<Item = T>) -> String {
    let mut hash = Sha256::new();
    for field in fields {
        hash.update((field.as_ref().len() as u64).to_le_bytes());
        hash.update(field);
    }
    hex::encode(hash.finalize())
}

pub fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|error| Error::other(format!("The system gives no randomness: {error}.")))?;
    Ok(bytes)
}

/// The candidate that `typed` is most likely a slip for.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    candidates.into_iter().min_by_key(|candidate| strsim::damerau_levenshtein(typed, candidate))
}

pub fn first_chars(text: &str, count: usize) -> &str {
    text.char_indices().nth(count).and_then(|(end, _)| text.get(..end)).unwrap_or(text)
}

/// Mail carries `trävaror.se` as `xn--trvaror-6wa.se`, so a setting must be spelt so before it is compared with mail.
pub fn with_ascii_domain(address: &str) -> String {
    let parts = address.rsplit_once('@').filter(|(_, domain)| !domain.is_ascii());
    let spelt = parts.and_then(|(local, domain)| Some(format!("{local}@{}", url::Host::parse(domain).ok()?)));
    spelt.unwrap_or_else(|| address.into())
}

/// Whether joining this to a folder gives a file directly inside it, on every system.
pub fn is_plain_file_name(name: &str) -> bool {
    !name.is_empty() && !name.starts_with('.') && !name.contains(['/', '\\', ':', '\0'])
}

/// For property tests: the same cases in every run, and as many as `PROPTEST_CASES` says.
#[cfg(test)]
pub fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};

    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
