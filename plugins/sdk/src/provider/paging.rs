//! Paging for a provider that orders messages itself: newest first, and those of one moment by id.

use super::{Message, Page, Query};
use crate::Timestamp;

impl Query {
    /// The page that this query asks for, out of matches in any order.
    pub fn page(&self, matches: impl IntoIterator<Item = Message>) -> Page {
        let (messages, more) = self.select(matches, |message| (message.arrival, &message.id));
        Page::new(messages, more)
    }

    /// The same for anything with an arrival time and an id, and whether more follow.
    pub fn select<T>(&self, matches: impl IntoIterator<Item = T>, key: fn(&T) -> (Timestamp, &str)) -> (Vec<T>, bool) {
        let mut selected: Vec<_> = matches.into_iter().filter(|item| self.continues_with(key(item))).collect();
        selected.sort_by(|a, b| key(b).cmp(&key(a)));
        let more = selected.len() > self.limit as usize;
        selected.truncate(self.limit as usize);
        (selected, more)
    }

    /// Whether a message lies beyond the end of the previous page.
    pub fn continues_with(&self, (arrival, id): (Timestamp, &str)) -> bool {
        self.after.as_ref().is_none_or(|end| (arrival, Some(id)) < (end.arrival, end.id.as_deref()))
    }
}
