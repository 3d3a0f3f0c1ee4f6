//! The search that works on every server. UIDs say nothing about arrival, since old mail can be
//! imported late, so it goes back through widening windows of time until the page is full.

use mailbay_sdk::{ErrorKind, Result, Timestamp, host};

use super::filter::{DAY, Filter, Term};
use super::{Found, is_in_order, local, words};
use crate::clock::Clock;
use crate::folders::Mailbox;
use crate::session::{Open, Session, UIDS_PER_COMMAND};
use crate::wire::{Command, Data, Fetched, is_outage};

/// How many days back each window reaches. A last one takes the rest.
const WINDOWS: [Timestamp; 6] = [2, 14, 90, 365, 1100, 3650];
/// A folder of this size is searched in one go.
const SMALL_FOLDER: u32 = 500;
/// Above this size, reading every body could take all the time there is.
pub const LARGE_FOLDER: u32 = 5000;
/// Yahoo silently gives no more matches than this.
pub const SILENT_CAP: usize = 1000;

struct Scan<'a> {
    session: &'a mut Session,
    folder: &'a Mailbox,
    open: Open,
    filter: Filter,
    limit: usize,
    items: &'a str,
    found: Vec<Fetched>,
    examined: usize,
    windows_done: usize,
    clock: Clock,
    warnings: Vec<String>,
    is_cut_short: bool,
}

pub fn scan(
    session: &mut Session,
    folder: &Mailbox,
    open: Open,
    filter: &Filter,
    limit: usize,
    items: &str,
) -> Result<Found> {
    let mut scan = Scan {
        session,
        folder,
        open,
        filter: filter.clone(),
        limit,
        items,
        found: Vec::new(),
        examined: 0,
        windows_done: 0,
        clock: Clock::default(),
        warnings: Vec::new(),
        is_cut_short: false,
    };
    match scan.run() {
        // The refusal is BADCHARSET by the RFC, but servers word it in many ways.
        Err(error)
            if error.kind == ErrorKind::Invalid && scan.session.link.is_in_step() && !filter.keys().is_ascii() =>
        {
            scan.run_locally("searches only for ASCII text, so other words", Term::is_ascii)?;
        }
        Err(error) if error.kind == ErrorKind::Timeout && scan.has_answer() => {
            scan.is_cut_short = true;
        }
        outcome => outcome?,
    }
    if scan.session.memory.heed.ignores(&scan.filter) && scan.session.link.is_in_step() {
        scan.run_locally("does not filter by a search's words, so they", |_| false)?;
    }
    scan.finish()
}

/// Whether the server may need too long to answer for the whole folder at once.
pub fn is_slow(open: Open, filter: &Filter) -> bool {
    filter.reads_bodies() && open.exists > LARGE_FOLDER
}

pub fn sort(how: &str, filter: &Filter) -> Command {
    let keys = filter.keys();
    Command::new(format!("UID SORT {how} {}", if keys.is_ascii() { "US-ASCII" } else { "UTF-8" })).then(&keys)
}

impl Scan<'_> {
    fn run(&mut self) -> Result<()> {
        let mut end = None;
        for start in self.window_starts() {
            if self.session.memory.heed.ignores(&self.filter) || end.is_some() && self.must_stop() {
                break;
            }
            self.search(start, end)?;
            self.windows_done += 1;
            end = start;
        }
        Ok(())
    }

    fn window_starts(&self) -> Vec<Option<Timestamp>> {
        let is_selective = self.filter.terms.iter().any(|term| !term.is_negated) && !is_slow(self.open, &self.filter);
        let windows: &[Timestamp] = if is_selective || self.open.exists <= SMALL_FOLDER { &[] } else { &WINDOWS };
        let latest = self.filter.before.map_or(host::now(), |before| before.min(host::now()));
        let starts = windows.iter().map(|days| Some(latest.saturating_sub(days * DAY)));
        starts.filter(|start| *start > self.filter.since).chain([self.filter.since]).collect()
    }

    fn search(&mut self, start: Option<Timestamp>, end: Option<Timestamp>) -> Result<()> {
        let mut window = self.filter.clone();
        window.since = start;
        if let Some(end) = end {
            window.end_before(end);
        }
        let (known, uids) = (self.found.len(), self.candidates(&window)?);
        if self.examine(&uids, &window)? {
            return Ok(());
        }
        self.session.link.withdraw("ESORT");
        self.found.truncate(known);
        self.search(start, end)
    }

    fn run_locally(&mut self, reason: &str, is_for_server: fn(&Term) -> bool) -> Result<()> {
        let (for_server, local): (Vec<_>, _) = self.filter.terms.drain(..).partition(is_for_server);
        self.filter.terms = for_server;
        self.filter.local_terms.extend(local);
        self.found.clear();
        self.examined = 0;
        self.warnings.push(format!(
            "This server {reason} were looked for in the start of the newest {} messages of {:?}. \
             Give dates to search older mail.",
            local::MAX_MESSAGES,
            self.folder.name
        ));
        self.run()
    }

    /// What the server finds in the window: newest first, unless all of it fits the first batch.
    fn candidates(&mut self, window: &Filter) -> Result<Vec<u32>> {
        let (mut uids, is_sorted) = self.ask(window)?;
        let open = self.open;
        if uids.len() == SILENT_CAP && !is_sorted && open.exists as usize > SILENT_CAP {
            self.warnings.push(format!(
                "The server gave exactly {SILENT_CAP} matches in {:?} and may have left some out. Narrow the search.",
                self.folder.name
            ));
        }
        if self.session.memory.heed.ignores(window) {
            return Ok(Vec::new());
        }
        uids.reverse();

        let previous = window.after.and_then(|(_, id)| uids.iter().position(|&uid| open.id(uid) == id));
        match previous {
            Some(index) if is_sorted => Ok(uids.split_off(index + 1)),
            _ if uids.len() <= self.wanted() || (is_sorted && window.before.is_none()) => Ok(uids),
            _ => {
                let dated = self.session.fetch(&uids, "")?;
                Ok(dated.iter().filter(|message| window.spans(open, message)).map(|message| message.uid).collect())
            }
        }
    }

    /// The matches, and whether they are sorted by arrival.
    fn ask(&mut self, window: &Filter) -> Result<(Vec<u32>, bool)> {
        // Plain SORT is left alone: it saves only the fetching of dates.
        if self.session.link.offers("ESORT") {
            match self.matches(sort("RETURN (ALL) (ARRIVAL)", window), window) {
                Ok(Some(uids)) => return Ok((uids, true)),
                Err(error) if is_outage(&error) || !self.session.link.is_in_step() => return Err(error),
                _ => {}
            }
        }
        let uids = self.matches(Command::search(&window.keys()), window)?;
        // Only now is it clear that the sorting failed, and not the keys.
        self.session.link.withdraw("ESORT");
        Ok((uids.unwrap_or_default(), false))
    }

    /// None if the server sent no line of results, which is how iCloud says that a plain search found nothing.
    fn matches(&mut self, command: Command, window: &Filter) -> Result<Option<Vec<u32>>> {
        let (open, mut replies) = words::search_in(self.session, self.folder, window, &[command])?;
        self.open = open;
        if replies.data.extract_if(.., |data| *data == Data::Limited).count() > 0 {
            self.warnings.push(format!("The server searched only part of {:?}. Narrow the search.", self.folder.name));
        }
        Ok(Some(replies.matches()?).filter(|_| replies.match_lists().next().is_some()))
    }

    /// Gives false if the dates show that the server did not sort as it was asked to.
    fn examine(&mut self, mut uids: &[u32], window: &Filter) -> Result<bool> {
        let items = self.checked_items().unwrap_or(self.items).to_owned();
        let mut size = self.wanted();
        while !uids.is_empty() {
            let (batch, rest) = uids.split_at(size.min(uids.len()));
            let messages = self.session.fetch(batch, &items)?;
            if self.session.link.offers("ESORT") && !is_in_order(batch.iter(), &messages) {
                return Ok(false);
            }
            let has_left_window = messages.last().is_some_and(|oldest| window.is_too_old(oldest));
            self.examined += messages.len();
            self.found.extend(messages.into_iter().filter(|message| window.accepts(self.open, message)));
            if has_left_window || rest.is_empty() || self.must_stop() {
                break;
            }
            uids = rest;
            size = if self.filter.local_terms.is_empty() { (size * 4).min(UIDS_PER_COMMAND) } else { 50 }
                .max(self.wanted());
        }
        Ok(true)
    }

    /// What has to be fetched to tell whether a candidate is wanted, if its date is not enough.
    fn checked_items(&self) -> Option<&'static str> {
        if self.filter.local_terms.is_empty() {
            self.filter.has_attachment.map(|_| "BODYSTRUCTURE")
        } else {
            Some(local::ITEMS)
        }
    }

    /// How many more are needed. One beyond the limit tells whether there is another page.
    fn wanted(&self) -> usize {
        self.limit.saturating_add(1).saturating_sub(self.found.len())
    }

    /// Whether there is something to tell without asking the server again.
    fn has_answer(&self) -> bool {
        if self.found.is_empty() { self.windows_done > 0 } else { self.checked_items().is_none() }
    }

    fn must_stop(&mut self) -> bool {
        if self.wanted() == 0 || (!self.filter.local_terms.is_empty() && self.examined >= local::MAX_MESSAGES) {
            return true;
        }
        self.is_cut_short |= self.clock.is_running_out();
        self.is_cut_short
    }

    fn finish(self) -> Result<Found> {
        let needs_items = self.checked_items().is_some() && !self.items.is_empty();
        let mut found = Found { warnings: self.warnings, ..Found::new(self.open, self.found, self.limit) };
        if needs_items {
            let uids: Vec<u32> = found.messages.iter().map(|message| message.uid).collect();
            found.messages = self.session.fetch(&uids, self.items)?;
        }
        if self.is_cut_short {
            found.more |= !found.messages.is_empty();
            found.warnings.push(format!(
                "Time ran out before the older mail in {:?} was searched. Give dates to search it.",
                self.folder.name
            ));
        }
        Ok(found)
    }
}
