//! Keeps the outbox from growing without end.

use std::sync::atomic::Ordering;

use super::Outbox;
use super::guards::HOUR_MS;
use crate::config::Settings;
use crate::os::now;

impl Outbox {
    /// Drops the text that is older than `MAILBAY_KEEP_DAYS`, at most once an hour.
    pub fn tidy_in_background(&self, settings: &Settings) {
        let Some(days) = settings.keep_days.filter(|_| settings.doubts.is_empty()) else { return };
        let is_due = |last: i64| (now().abs_diff(last) > HOUR_MS as u64).then(now);
        if self.tidied_at.fetch_update(Ordering::Relaxed, Ordering::Relaxed, is_due).is_err() || !self.store.exists() {
            return;
        }
        let (store, before) = (self.store.clone(), now() - i64::from(days) * 24 * HOUR_MS);
        self.sends.spawn(async move {
            if let Err(error) = store.change_outbox(move |ledger| ledger.drop_text_finished_before(before)).await {
                tracing::warn!("Old mail's text was not dropped. {error}");
            }
        });
    }
}
