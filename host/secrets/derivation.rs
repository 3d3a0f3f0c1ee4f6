//! Derives a key once for each key text and salt, for the whole process.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, OnceLock};

use parking_lot::Mutex;
use secrecy::{ExposeSecret, SecretBox, SecretString};
use tokio::sync::Semaphore;

use super::Key;
use crate::digest::fingerprint;

/// Each takes scrypt's 16 MiB.
const MOST_AT_ONCE: usize = 8;

/// To be held while opening a secret.
pub static TURNS: LazyLock<Semaphore> = LazyLock::new(|| {
    Semaphore::new(std::thread::available_parallelism().map_or(1, |cores| cores.get().min(MOST_AT_ONCE)))
});

type Slot = Arc<OnceLock<SecretBox<Key>>>;

static DERIVED: LazyLock<Mutex<HashMap<String, Slot>>> = LazyLock::new(Mutex::default);

pub fn derive(key_text: &SecretString, salt: &[u8]) -> Key {
    let key_text = key_text.expose_secret().as_bytes();
    let slot = DERIVED.lock().entry(fingerprint([key_text, salt])).or_default().clone();
    let key = slot.get_or_init(|| {
        tracing::debug!("Deriving a key");
        SecretBox::init_with_mut(|key: &mut Key| {
            let parameters = scrypt::Params::new(14, 8, 1).expect("valid parameters");
            scrypt::scrypt(key_text, salt, &parameters, key).expect("a valid length");
        })
    });
    *key.expose_secret()
}
