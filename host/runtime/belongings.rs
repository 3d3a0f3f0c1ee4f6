//! What a plugin has in every call: its settings, files, store and cache.

use std::collections::BTreeMap;
use std::path::PathBuf;

use parking_lot::Mutex;

use super::cache::Cache;
use crate::store::Entries;

/// What the instances of one account, or of one workflow, have between them.
#[derive(Default)]
pub struct Belongings {
    pub(super) plugin: String,
    pub(super) account: Option<String>,
    pub(super) settings: BTreeMap<String, String>,
    pub(super) config_folder: Option<PathBuf>,
    pub(super) entries: Option<Entries>,
    pub(super) cache: Mutex<Cache>,
}

impl Belongings {
    pub fn new(
        plugin: &str,
        account: Option<&str>,
        settings: BTreeMap<String, String>,
        config_folder: PathBuf,
        entries: Entries,
    ) -> Self {
        Self {
            plugin: plugin.into(),
            account: account.map(Into::into),
            settings,
            config_folder: Some(config_folder),
            entries: Some(entries),
            cache: Mutex::default(),
        }
    }

    /// As for an extractor, and for a plugin that describes itself.
    pub(super) fn are_none(&self) -> bool {
        self.entries.is_none()
    }
}
