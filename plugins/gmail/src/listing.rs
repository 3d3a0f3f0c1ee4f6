//! Lists of ids, which are cheap. A narrower list of the same length tells which of a list's mails have a label.

use mailbay_sdk::Result;
use serde::Deserialize;

use crate::api::{Call, fetch_all};
use crate::filter::Filter;

/// Gmail's longest page.
pub const MAX_PAGE: usize = 500;

pub struct Listing {
    /// Newest first.
    pub ids: Vec<String>,
    filter: Filter,
    next: Next,
}

enum Next {
    Start,
    Token(String),
    End,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct IdPage {
    messages: Vec<Reference>,
    next_page_token: Option<String>,
}

#[derive(Deserialize)]
pub struct Reference {
    pub id: String,
}

impl Listing {
    pub fn new(filter: Filter) -> Self {
        Self { ids: Vec::new(), filter, next: Next::Start }
    }

    pub fn has_more(&self) -> bool {
        !matches!(self.next, Next::End)
    }

    pub fn position(&self, id: &str) -> Option<usize> {
        self.ids.iter().position(|own| own == id)
    }

    pub fn contains(&self, id: &str) -> bool {
        self.position(id).is_some()
    }

    /// The call for its next page, unless it is complete.
    pub fn next_call(&self, size: usize) -> Option<Call> {
        let size = size.clamp(1, MAX_PAGE);
        match &self.next {
            Next::Start => Some(self.filter.call(size, None)),
            Next::Token(token) => Some(self.filter.call(size, Some(token))),
            Next::End => None,
        }
    }

    pub fn append(&mut self, page: IdPage) {
        self.ids.extend(page.messages.into_iter().map(|message| message.id));
        self.next = page.next_page_token.map_or(Next::End, Next::Token);
    }

    /// Fetches pages until it holds `count` ids, or all that there are.
    pub fn fill(&mut self, count: usize) -> Result<()> {
        while self.has_more() && self.ids.len() < count {
            let lacking = count - self.ids.len();
            extend([&mut *self], lacking)?;
        }
        Ok(())
    }
}

/// Fetches all that is left of each listing, side by side.
pub fn complete(listings: &mut [Listing]) -> Result<()> {
    while listings.iter().any(Listing::has_more) {
        extend(&mut *listings, MAX_PAGE)?;
    }
    Ok(())
}

/// Adds a page to each listing, in one round trip.
pub fn extend<'a>(listings: impl IntoIterator<Item = &'a mut Listing>, size: usize) -> Result<()> {
    let open = listings.into_iter().filter_map(|listing| Some((listing.next_call(size)?, listing)));
    let (calls, listings): (Vec<_>, Vec<_>) = open.unzip();
    for (listing, page) in listings.into_iter().zip(fetch_all(&calls)?) {
        listing.append(page?);
    }
    Ok(())
}
