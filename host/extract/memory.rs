//! The texts of the last files, so that reading on in a long one does not extract it again.

use std::sync::Arc;

use lru::LruCache;
use parking_lot::Mutex;

use super::Extracted;

const MAX_FILES: usize = 8;
const MAX_BYTES: usize = 12 << 20;

pub struct Memory(Mutex<LruCache<String, Arc<Extracted>>>);

impl Default for Memory {
    fn default() -> Self {
        Self(LruCache::unbounded().into())
    }
}

impl Memory {
    pub fn get(&self, key: &str) -> Option<Arc<Extracted>> {
        self.0.lock().get(key).cloned()
    }

    pub fn keep(&self, key: String, extracted: &Arc<Extracted>) {
        let mut kept = self.0.lock();
        kept.put(key, extracted.clone());
        while kept.len() > MAX_FILES
            || kept.iter().flat_map(|(_, file)| &file.texts).map(|(_, text)| text.len()).sum::<usize>() > MAX_BYTES
        {
            kept.pop_lru();
        }
    }
}
