//! The bounded memory behind the `cache` import.

use lru::LruCache;

const MAX_BYTES: usize = 8 << 20;
/// Roughly what the map spends on an entry.
const ENTRY_OVERHEAD: usize = 96;

pub struct Cache {
    entries: LruCache<String, Vec<u8>>,
    bytes: usize,
}

impl Default for Cache {
    fn default() -> Self {
        Self { entries: LruCache::unbounded(), bytes: 0 }
    }
}

impl Cache {
    pub fn get(&mut self, key: &str) -> Option<Vec<u8>> {
        self.entries.get(key).cloned()
    }

    pub fn set(&mut self, key: String, value: Vec<u8>) {
        let cost = |(key, value): &(String, Vec<u8>)| key.len() + value.len() + ENTRY_OVERHEAD;
        self.bytes -= self.entries.pop_entry(&key).as_ref().map_or(0, cost);
        let entry = (key, value);
        if cost(&entry) > MAX_BYTES {
            return;
        }
        self.bytes += cost(&entry);
        self.entries.put(entry.0, entry.1);
        while self.bytes > MAX_BYTES
            && let Some(oldest) = self.entries.pop_lru()
        {
            self.bytes -= cost(&oldest);
        }
    }
}
