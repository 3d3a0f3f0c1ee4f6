//! The archive as a folder. Gmail has no label for it and keeps no count, so its ids are listed and counted.

use mailbay_sdk::Result;
use mailbay_sdk::provider::{Criterion, Folder};
use serde::Deserialize;

use crate::api::Call;
use crate::filter::Filter;
use crate::labels::Place;
use crate::listing::{self, Listing, MAX_PAGE};

/// Each is a round trip.
const MAX_PAGES: usize = 4;

/// A larger archive is reckoned from the mailbox's total less the `others`, and has the extra `estimated`.
pub fn folder(name: &str, others: &[Folder]) -> Result<Folder> {
    let listing = |criteria: &[Criterion]| Filter::new(Some(&Place::Archive), criteria).map(Listing::new);
    let (mut all, mut unread) = (listing(&[])?, listing(&[Criterion::Unread])?);
    for _ in 0..MAX_PAGES {
        listing::extend([&mut all, &mut unread], MAX_PAGE)?;
    }
    let mut folder = Folder::new(name, Some("archive"), all.ids.len() as u64, unread.ids.len() as u64);
    if all.has_more() || unread.has_more() {
        let elsewhere: u64 = others.iter().filter(|other| other.role.is_some()).map(|other| other.total).sum();
        let Totals { messages_total } = Call::get("profile", 1).fetch()?;
        folder.total = folder.total.max(messages_total.saturating_sub(elsewhere));
        folder.extras.push(("estimated".into(), "true".into()));
    }
    Ok(folder)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Totals {
    messages_total: u64,
}
