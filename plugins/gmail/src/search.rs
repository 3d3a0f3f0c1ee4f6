//! Lists and searches, in two round trips: first the ids and marks, then the headers not yet cached.

use std::cmp::Reverse;

use mailbay_sdk::provider::{Criterion, Index, Page, Position, Query};
use mailbay_sdk::{Error, ErrorKind, Result, Timestamp, host};

use crate::filter::Filter;
use crate::labels::{Folders, Label, Place};
use crate::listing::{self, Listing, MAX_PAGE};
use crate::summary::{self, Summary};
use crate::{Gmail, api};

/// Ids listed beyond the page, for those that turn out to be gone or just outside the bounds.
const SPARE_IDS: usize = 10;
/// How long a search of all folders trusts the cached labels of mail outside the inbox.
const LABEL_LIFE_MS: Timestamp = 5 * 60_000;
/// The labels that a summary shows, and that change.
const MARKS: [&str; 2] = ["UNREAD", "STARRED"];

pub fn search(query: &Query) -> Result<Page> {
    let place = query.folder.as_deref().map(Place::find).transpose()?;
    let mut search = Search::new(place.as_ref(), query)?;
    let mut page = match search.run(query.limit as usize) {
        Ok(more) => Page::new(Vec::new(), more),
        Err(error) if search.found.is_empty() || is_fatal(&error) => return Err(error),
        Err(error) => {
            let warnings = vec![format!("Older mail could not be listed. {}", error.message)];
            Page { warnings, ..Page::new(Vec::new(), true) }
        }
    };

    let mut folders = Folders::within(place.as_ref());
    search.found.sort_by_key(|summary| Reverse(summary.arrival));
    for summary in search.found {
        let mut message = folders.message(&summary.id, &summary.labels, summary.arrival, summary.content())?;
        (message.preview, message.has_attachments) = (Some(summary.preview), summary.has_attachments);
        page.messages.push(message);
    }
    page.warnings.extend(search.doubt.into_iter().chain(folders.doubt));
    let count = search.failures.len();
    match search.failures.pop() {
        Some(error) if page.messages.is_empty() => return Err(error),
        Some(error) => page.warnings.push(format!(
            "{count} of the matching mails could not be fetched and are missing here. {} {} Then repeat this call.",
            error.message,
            error.suggestion.unwrap_or_default()
        )),
        None => {}
    }
    Ok(page)
}

/// The host answers these for the whole call: by repeating it, or by reporting the account.
pub fn is_fatal(error: &Error) -> bool {
    matches!(error.kind, ErrorKind::Interrupted | ErrorKind::Auth)
}

pub fn count_unread(folder: &str) -> Result<u64> {
    match Place::find(folder)? {
        Place::Label(label) => Ok(label.counted().fetch::<Label>()?.messages_unread),
        archive @ Place::Archive => {
            let mut unread = Listing::new(Filter::new(Some(&archive), &[Criterion::Unread])?);
            unread.fill(usize::MAX)?;
            Ok(unread.ids.len() as u64)
        }
    }
}

impl Index for Gmail {
    fn ids(&mut self, query: Query) -> Result<Vec<String>> {
        let place = query.folder.as_deref().map(Place::find).transpose()?;
        let filter = Filter::new(place.as_ref(), &query.criteria)?;
        if filter.has_attachment == Some(false) {
            let mut page = search(&query)?;
            // A list of ids has no room for a warning.
            return match page.warnings.pop() {
                Some(warning) => Err(Error::new(ErrorKind::Busy, warning)),
                None => Ok(page.messages.into_iter().map(|message| message.id).collect()),
            };
        }
        let mut matches = Listing::new(filter);
        matches.fill(query.limit as usize)?;
        Ok(matches.ids)
    }
}

/// Mails of one moment stay in the order of Gmail's list, so a page resumes after its position's id there.
struct Search<'a> {
    filter: Filter,
    after: Option<&'a Position>,
    matches: Listing,
    /// For each of [`MARKS`] that the filter does not ask for, the matches that have it.
    marked: Vec<(&'static str, Listing)>,
    /// Only for a search of all folders, to notice mail that has moved.
    inbox: Option<Listing>,
    /// Fetched only once a mail needs it.
    attached: Listing,
    found: Vec<Summary>,
    failures: Vec<Error>,
    /// A warning that the marks of attachments are incomplete.
    doubt: Option<String>,
}

impl<'a> Search<'a> {
    fn new(place: Option<&Place>, query: &'a Query) -> Result<Self> {
        let mut filter = Filter::new(place, &query.criteria)?;
        if let Some(after) = &query.after {
            filter.end_before(after.arrival.saturating_add(after.id.is_some().into()));
        }
        let uncertain = MARKS.into_iter().filter(|label| !filter.requires(label));
        Ok(Self {
            after: query.after.as_ref(),
            matches: Listing::new(filter.clone()),
            marked: uncertain.map(|label| (label, Listing::new(filter.with_label(label)))).collect(),
            inbox: place.is_none().then(|| Listing::new(filter.with_label("INBOX"))),
            attached: Listing::new(filter.with_attachments()),
            found: Vec::new(),
            failures: Vec::new(),
            doubt: None,
            filter,
        })
    }

    /// Tells whether more may follow.
    fn run(&mut self, limit: usize) -> Result<bool> {
        self.list_more(limit + SPARE_IDS)?;
        let last_shown = self.after.and_then(|after| after.id.as_deref());
        if last_shown.is_some_and(|id| !self.matches.contains(id)) {
            self.list_more(MAX_PAGE)?;
        }
        let resumed = last_shown.and_then(|id| self.matches.position(id));
        let mut next = resumed.map_or(0, |position| position + 1);
        loop {
            let lacking = limit.saturating_sub(self.found.len() + self.failures.len());
            let ids: Vec<_> = self.matches.ids.iter().skip(next).take(lacking).cloned().collect();
            if ids.is_empty() {
                if lacking == 0 || !self.matches.has_more() {
                    return Ok(next < self.matches.ids.len() || self.matches.has_more());
                }
                self.list_more(MAX_PAGE)?;
            }
            next += ids.len();
            let mut summaries = self.summaries(ids)?;
            summaries.retain(|summary| self.filter.arrival.contains(&summary.arrival));
            summaries.retain(|summary| resumed.is_some() || !self.was_shown(summary));
            self.found.extend(summaries);
        }
    }

    fn list_more(&mut self, size: usize) -> Result<()> {
        let without_attachments = (self.filter.has_attachment == Some(false)).then_some(&mut self.attached);
        let marked = self.marked.iter_mut().map(|(_, listing)| listing);
        let mut narrower: Vec<_> = marked.chain(self.inbox.as_mut()).chain(without_attachments).collect();
        listing::extend(
            [&mut self.matches].into_iter().chain(narrower.iter_mut().map(|listing| &mut **listing)),
            size,
        )?;
        // Gmail may cut a page short, and a mail that a narrower list has not reached would pass for lacking the label.
        narrower.into_iter().try_for_each(|listing| listing.fill(self.matches.ids.len()))
    }

    /// For when the position's mail has left the list. Gmail's ids grow with time, so they give the same order.
    fn was_shown(&self, summary: &Summary) -> bool {
        let Some(Position { arrival, id: Some(id) }) = self.after else { return false };
        summary.arrival == *arrival && (summary.id.len(), &summary.id) >= (id.len(), id)
    }

    fn summaries(&mut self, mut ids: Vec<String>) -> Result<Vec<Summary>> {
        if self.filter.has_attachment == Some(false) {
            ids.retain(|id| !self.attached.contains(id));
        }
        let cached: Vec<_> = ids.iter().map(|id| Summary::cached(id).and_then(|old| self.refreshed(old))).collect();
        let missing = ids.iter().zip(&cached).filter(|(_, cached)| cached.is_none()).map(|(id, _)| id.as_str());
        let mut fetched = self.fetch(&missing.collect::<Vec<_>>())?.into_iter();
        let mut summaries: Vec<_> = cached.into_iter().filter_map(|old| old.or_else(|| fetched.next()?)).collect();

        for summary in summaries.iter_mut().filter(|summary| summary.has_attachments.is_none()) {
            if self.filter.has_attachment.is_none()
                && let Err(error) = self.attached.fill(self.matches.ids.len())
            {
                if is_fatal(&error) {
                    return Err(error);
                }
                self.doubt =
                    Some(format!("Some of these mails may have attachments that are not shown. {}", error.message));
                break;
            }
            summary.has_attachments = self.filter.has_attachment.or_else(|| Some(self.attached.contains(&summary.id)));
            summary.remember()?;
        }
        Ok(summaries)
    }

    /// Brings the marks up to date, or gives none if the mail may be in another folder by now.
    fn refreshed(&self, mut summary: Summary) -> Option<Summary> {
        for label in MARKS {
            let listing = self.marked.iter().find(|(own, _)| *own == label);
            summary.set(label, listing.is_none_or(|(_, listing)| listing.contains(&summary.id)));
        }
        let in_inbox = self.inbox.as_ref().map(|inbox| inbox.contains(&summary.id));
        let is_current = match in_inbox {
            None => true,
            Some(true) => summary.has("INBOX"),
            Some(false) => !summary.has("INBOX") && host::now() - summary.fetched < LABEL_LIFE_MS,
        };
        is_current.then_some(summary)
    }

    /// None for a mail that is gone or could not be fetched.
    fn fetch(&mut self, ids: &[&str]) -> Result<Vec<Option<Summary>>> {
        // Among several mails, one will nearly always need the list of those with attachments.
        let foreseen = ids.len() > 1 && self.filter.has_attachment.is_none() && self.attached.ids.is_empty();
        let attached = self.attached.next_call(self.matches.ids.len()).filter(|_| foreseen);
        let asked = attached.is_some();
        let calls = attached.into_iter().map(Ok).chain(ids.iter().map(|id| summary::FORMAT.call(id)));
        let mut outcomes = api::wave(&calls.collect::<Result<Vec<_>>>()?)?.into_iter();
        if asked && let Some(Ok(response)) = outcomes.next() {
            self.attached.append(api::parse(&response)?);
        }

        let mut summaries = Vec::new();
        for outcome in outcomes {
            let summary = outcome.and_then(|response| api::parse(&response)).and_then(Summary::new);
            match &summary {
                Ok(summary) => summary.remember()?,
                Err(error) if error.kind == ErrorKind::NotFound => {}
                Err(error) => self.failures.push(error.clone()),
            }
            summaries.push(summary.ok());
        }
        self.failures.iter().find(|error| is_fatal(error)).map_or(Ok(summaries), |error| Err(error.clone()))
    }
}
