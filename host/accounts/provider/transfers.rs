//! An account makes one large transfer at a time, so that its other instance stays free for small reads.

use std::num::NonZeroUsize;

use lru::LruCache;
use tokio::sync::{Mutex, MutexGuard};
use tokio::time::Instant;

use crate::abi::{Content, Message};
use crate::digest::fingerprint;
use crate::error::{Error, Kind, Result};

const LARGE_BYTES: u64 = 256 << 10;
const REMEMBERED_PARTS: NonZeroUsize = NonZeroUsize::new(1000).expect("it is not zero");

pub struct Transfers {
    turn: Mutex<()>,
    /// A part is asked for by its id alone, so its size is kept from the message that listed it.
    large_parts: parking_lot::Mutex<LruCache<String, ()>>,
}

impl Default for Transfers {
    fn default() -> Self {
        Self { turn: Mutex::default(), large_parts: LruCache::sparse(REMEMBERED_PARTS).into() }
    }
}

pub fn is_large(bytes: &[u8]) -> bool {
    bytes.len() as u64 >= LARGE_BYTES
}

impl Transfers {
    pub async fn turn(&self) -> MutexGuard<'_, ()> {
        self.turn.lock().await
    }

    /// What is not large needs no turn.
    pub async fn turn_if(&self, is_large: bool, deadline: Instant) -> Result<Option<MutexGuard<'_, ()>>> {
        if !is_large {
            return Ok(None);
        }
        tokio::time::timeout_at(deadline, self.turn()).await.map(Some).map_err(|_| {
            Error::new(Kind::Busy, "Timed out: the account is still busy with a send or another large transfer.")
        })
    }

    pub fn note_sizes(&self, message: &Message) {
        if let Content::Parts(parts) = &message.content {
            for part in parts.iter().filter(|part| part.size >= LARGE_BYTES).take(REMEMBERED_PARTS.get()) {
                self.large_parts.lock().put(fingerprint([&message.id, &part.id]), ());
            }
        }
    }

    pub fn has_large_part(&self, id: &str, parts: &[String]) -> bool {
        parts.iter().any(|part| self.large_parts.lock().contains(&fingerprint([id, part])))
    }
}
