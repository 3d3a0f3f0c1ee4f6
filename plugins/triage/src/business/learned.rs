//! The corrections that the playbook carries, for the client to sort by.

use mailbay_sdk::{Result, store};
use serde_json::{Value, json};

use crate::commands::correct::PREFIX;
use crate::strings;

const MAX_PUBLISHED: usize = 300;
const MAX_TEXT_CHARS: usize = 1_000;
const PAGE: u32 = 500;

/// Newest first, and without the senders.
pub fn corrections() -> Result<Vec<Value>> {
    let (mut newest, mut after) = (Vec::<Value>::new(), None);
    loop {
        let page = store::scan(PREFIX, after.as_deref(), PAGE)?;
        let Some((last, _)) = page.last() else { break };
        after = Some(last.clone());
        newest.extend(page.iter().filter_map(|(_, stored)| serde_json::from_slice(stored).ok()));
        newest.sort_by(|a, b| b["at"].as_str().cmp(&a["at"].as_str()));
        newest.truncate(MAX_PUBLISHED);
    }
    let published = newest.iter().map(|correction| {
        let text = |field: &str| strings::clip(correction[field].as_str().unwrap_or_default(), MAX_TEXT_CHARS);
        json!({
            "subject": text("subject"),
            "text": text("text"),
            "category": text("category"),
            "highPriority": correction["highPriority"].as_bool(),
        })
    });
    Ok(published.collect())
}
