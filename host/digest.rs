//! Hashes and randomness.

use sha2::{Digest, Sha256};

use crate::error::{Error, Result};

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

/// 64 bits of SHA-256.
pub fn number(text: &str) -> i64 {
    Sha256::digest(text).iter().take(8).fold(0, |number, byte| number << 8 | i64::from(*byte))
}
