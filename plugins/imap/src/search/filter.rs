//! A query's criteria: the search keys that narrow it on the server, and the checks that finish it here.

use mailbay_sdk::provider::{Criterion, Position, unknown_criterion};
use mailbay_sdk::{Error, Result, Timestamp};

use crate::id::Id;
use crate::session::Open;
use crate::structure::Structure;
use crate::wire::{Command, Fetched};

pub const DAY: Timestamp = 86_400_000;
/// SINCE and BEFORE take whole days in a zone that the server chooses, up to 14 hours from UTC.
const ZONE_SLACK: Timestamp = DAY * 14 / 24;
/// The end of the year 9998.
const LATEST: Timestamp = 253_370_764_800_000;

#[derive(Clone, Default)]
pub struct Filter {
    pub terms: Vec<Term>,
    /// Terms that the server cannot search for.
    pub local_terms: Vec<Term>,
    pub since: Option<Timestamp>,
    pub before: Option<Timestamp>,
    /// The last message of the previous page.
    pub after: Option<(Timestamp, Id)>,
    pub has_attachment: Option<bool>,
    unread: bool,
    flagged: bool,
    /// Mail that is flagged deleted is otherwise left out.
    pub with_deleted: bool,
    /// For Gmail's All Mail, once the inbox has been searched.
    pub outside_inbox: bool,
}

#[derive(Clone)]
pub struct Term {
    pub field: Field,
    /// Any one of these will do. There is at least one.
    pub texts: Vec<String>,
    /// Whether it is the mail without them that is wanted.
    pub is_negated: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Anywhere,
    Sender,
    Recipient,
    Subject,
}

impl Filter {
    pub fn new(criteria: Vec<Criterion>, position: Option<Position>) -> Result<Self> {
        let mut filter = Self::default();
        for criterion in criteria {
            match criterion {
                Criterion::Text(text) => filter.terms.push(Term::new(Field::Anywhere, text)),
                Criterion::Sender(text) => filter.terms.push(Term::new(Field::Sender, text)),
                Criterion::Recipient(text) => filter.terms.push(Term::new(Field::Recipient, text)),
                Criterion::Subject(text) => filter.terms.push(Term::new(Field::Subject, text)),
                Criterion::Since(moment) => filter.since = filter.since.max(Some(moment)),
                Criterion::Before(moment) => filter.end_before(moment),
                Criterion::Unread => filter.unread = true,
                Criterion::HasAttachment(wanted) => filter.has_attachment = Some(wanted),
                Criterion::Other((name, _)) if name == "flagged" => filter.flagged = true,
                Criterion::Other((name, value)) => filter.terms.push(Term::named(&name, value)?),
            }
        }
        match position {
            Some(Position { arrival, id: Some(id) }) => {
                filter.after = Some((arrival, Id::parse(&id)?));
                filter.end_before(arrival.saturating_add(1));
            }
            Some(Position { arrival, id: None }) => filter.end_before(arrival),
            None => {}
        }
        Ok(filter)
    }

    /// Every message, even one that is flagged deleted.
    pub fn everything() -> Self {
        Self { with_deleted: true, ..Self::default() }
    }

    pub fn end_before(&mut self, moment: Timestamp) {
        self.before = Some(self.before.map_or(moment, |before| before.min(moment)));
    }

    /// Whether this asks for nothing but the folder's newest mail.
    pub fn is_empty(&self) -> bool {
        let is_bounded = self.since.is_some() || self.before.is_some();
        let asks_for_flags = self.unread || self.flagged;
        self.terms.is_empty() && !is_bounded && !asks_for_flags && !self.outside_inbox && self.has_attachment.is_none()
    }

    pub fn has_negation(&self) -> bool {
        self.terms.iter().any(|term| term.is_negated)
    }

    pub fn reads_bodies(&self) -> bool {
        self.terms.iter().any(|term| term.field == Field::Anywhere)
    }

    /// Search keys that match at least the wanted messages.
    pub fn keys(&self) -> Command {
        let mut keys = Command::new(if self.with_deleted { "ALL" } else { "UNDELETED" });
        if self.unread {
            keys = keys.syntax("UNSEEN");
        }
        if self.flagged {
            keys = keys.syntax("FLAGGED");
        }
        if let Some(day) = self.since.and_then(first_day) {
            keys = keys.syntax(format!("SINCE {day}"));
        }
        if let Some(day) = self.before.and_then(|before| day(before.saturating_add(ZONE_SLACK + DAY))) {
            keys = keys.syntax(format!("BEFORE {day}"));
        }
        if self.outside_inbox {
            keys = keys.syntax("X-GM-RAW").string("-in:inbox");
        }
        self.terms.iter().fold(keys, |keys, term| keys.then(&term.key()))
    }

    /// Whether a message lies between the bounds, to the millisecond.
    pub fn spans(&self, open: Open, message: &Fetched) -> bool {
        !self.is_too_old(message)
            && self.before.is_none_or(|before| message.arrival < before)
            && self.after.is_none_or(|after| (message.arrival, open.id(message.uid)) < after)
    }

    pub fn is_too_old(&self, message: &Fetched) -> bool {
        !message.is_undated() && self.since.is_some_and(|since| message.arrival < since)
    }

    /// The server should have seen to this, but not every one does.
    pub fn accepts_flags(&self, message: &Fetched) -> bool {
        let flags = message.flags;
        (self.with_deleted || !flags.deleted) && !(self.unread && flags.seen) && (flags.flagged || !self.flagged)
    }

    /// Whether a message that the server matched is wanted. One whose structure is unreadable may be.
    pub fn accepts(&self, open: Open, message: &Fetched) -> bool {
        let has_attachments = message.structure.as_ref().map(Structure::has_attachments);
        self.spans(open, message)
            && self.accepts_flags(message)
            && self.has_attachment.zip(has_attachments).is_none_or(|(wanted, has)| wanted == has)
            && super::local::matches(&self.local_terms, message)
    }
}

impl Term {
    fn new(field: Field, text: String) -> Self {
        Self { field, texts: vec![text], is_negated: false }
    }

    fn named(name: &str, value: String) -> Result<Self> {
        let (field, mut texts, is_negated) = match name {
            "not-sender" => (Field::Sender, vec![value], true),
            "not-text" => (Field::Anywhere, vec![value], true),
            "any-text" => (Field::Anywhere, value.lines().map(String::from).collect(), false),
            _ => return Err(unknown_criterion(name)),
        };
        texts.retain(|text| !text.trim().is_empty());
        if texts.is_empty() {
            return Err(Error::invalid(format!("A search by {name:?} needs some text.")));
        }
        Ok(Self { field, texts, is_negated })
    }

    pub fn is_ascii(&self) -> bool {
        self.texts.iter().all(|text| text.is_ascii())
    }

    /// The search keys under which it is looked for.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.texts.iter().flat_map(|text| self.names_for(text)).copied()
    }

    fn key(&self) -> Command {
        let each: Vec<_> = self.texts.iter().map(|text| any_holds(self.names_for(text), text)).collect();
        if self.is_negated { Command::new("NOT").then(&Command::any_of(&each)) } else { Command::any_of(&each) }
    }

    fn names_for(&self, text: &str) -> &'static [&'static str] {
        match self.field {
            // TEXT also matches the words of every other header, such as "message" or "plain". Those
            // are ASCII, and other text is worth sending only once, as it may cost a round trip.
            Field::Anywhere if text.is_ascii() => &["SUBJECT", "FROM", "TO", "CC", "BODY"],
            Field::Anywhere => &["TEXT"],
            Field::Sender => &["FROM"],
            Field::Recipient => &["TO", "CC"],
            Field::Subject => &["SUBJECT"],
        }
    }
}

pub fn any_holds(names: &[&str], text: &str) -> Command {
    Command::any_of(&names.iter().map(|name| Command::new(name).string(text)).collect::<Vec<_>>())
}

/// The day before which no server places mail that arrived at this moment or later.
pub fn first_day(moment: Timestamp) -> Option<String> {
    day(moment.saturating_sub(ZONE_SLACK))
}

/// None for a day that servers cannot count, where the check of the arrival time must do alone.
fn day(moment: Timestamp) -> Option<String> {
    let moment = jiff::Timestamp::from_millisecond(moment).ok().filter(|_| (2 * DAY..LATEST).contains(&moment))?;
    Some(moment.strftime("%d-%b-%Y").to_string())
}
