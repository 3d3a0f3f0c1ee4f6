//! The tagged, authenticated form: `gcm1:` and the base64url of salt, nonce and AES-256-GCM ciphertext.

use aes_gcm::Aes256Gcm;
use aes_gcm::aead::{Aead, KeyInit};
use base64::prelude::*;

use super::{Failure, Key};

pub const TAG: &str = "gcm1:";

pub fn seal(text: &str, salt: [u8; 16], nonce: [u8; 12], key: &Key) -> Option<String> {
    let ciphertext = Aes256Gcm::new(key.into()).encrypt(&nonce.into(), text.as_bytes()).ok()?;
    Some(format!("{TAG}{}", BASE64_URL_SAFE_NO_PAD.encode([&salt[..], &nonce, &ciphertext].concat())))
}

/// `untagged` is what follows [`TAG`].
pub fn open(untagged: &str, derive: impl FnOnce(&[u8]) -> Key) -> Result<String, Failure> {
    let bytes = BASE64_URL_SAFE_NO_PAD.decode(untagged).map_err(|_| Failure::Malformed)?;
    let (salt, rest) = bytes.split_first_chunk::<16>().ok_or(Failure::Malformed)?;
    let (nonce, ciphertext) = rest.split_first_chunk::<12>().ok_or(Failure::Malformed)?;
    let plain =
        Aes256Gcm::new(&derive(salt).into()).decrypt(nonce.into(), ciphertext).map_err(|_| Failure::WrongKey)?;
    String::from_utf8(plain).map_err(|_| Failure::Malformed)
}

pub fn salt_of(stored: &str) -> Option<[u8; 16]> {
    BASE64_URL_SAFE_NO_PAD.decode(stored.trim().strip_prefix(TAG)?).ok()?.first_chunk().copied()
}
