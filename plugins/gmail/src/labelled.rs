//! Which labels some mails have. Fetching one mail costs 20 units, and listing 500 of a label's costs 5.

use std::collections::{HashMap, HashSet};

use mailbay_sdk::{Error, ErrorKind, Result};

use crate::api::fetch_built;
use crate::filter::{ALL_TIME, Filter};
use crate::listing::{self, Listing, MAX_PAGE};
use crate::resource::{Format, Resource};

/// Up to so many mails are fetched one by one.
pub const FEW: usize = 20;
/// Each is a round trip.
const MAX_PAGES: usize = 60;

/// Each mail's labels, of which at least the `wanted` are told.
pub fn labels_of(ids: &[String], wanted: &[&str]) -> Result<Vec<Result<Vec<String>>>> {
    if ids.len() <= FEW {
        return fetched(ids);
    }
    let asked: HashSet<&String> = ids.iter().collect();
    let listing = |label: &&str| Listing::new(Filter::everything(ALL_TIME).with_label(label));
    let mut listings: Vec<_> = wanted.iter().map(listing).collect();
    let is_open = |listing: &&mut Listing| {
        listing.has_more() && listing.ids.iter().filter(|id| asked.contains(id)).count() < asked.len()
    };
    for _ in 0..MAX_PAGES {
        let open: Vec<_> = listings.iter_mut().filter(is_open).collect();
        if open.is_empty() {
            let mut labels: HashMap<&String, Vec<String>> = HashMap::new();
            for (label, listing) in wanted.iter().zip(&listings) {
                listing.ids.iter().for_each(|id| labels.entry(id).or_default().push((*label).into()));
            }
            return Ok(ids.iter().map(|id| Ok(labels.get(id).cloned().unwrap_or_default())).collect());
        }
        listing::extend(open, MAX_PAGE)?;
    }
    let message = format!("A label has over {} mails, which is too many to look through.", MAX_PAGES * MAX_PAGE);
    Err(Error::new(ErrorKind::Unsupported, message).suggest(format!("Change up to {FEW} mails at a time.")))
}

/// This way also tells which ids are stale.
pub fn fetched(ids: &[String]) -> Result<Vec<Result<Vec<String>>>> {
    let mails = fetch_built::<Resource>(ids.iter().map(|id| Format::Minimal.call(id)).collect())?;
    Ok(mails.into_iter().map(|mail| Ok(mail?.label_ids)).collect())
}
