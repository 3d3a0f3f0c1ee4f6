//! A query's criteria: the search keys that narrow it on the server, and the checks that finish it here.

use mailbay_sdk::provider::{Criterion, Position, unknown_criterion};
use mailbay_sdk::{Result, Timestamp};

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
    /// Mail that is flagged deleted is otherwise left out.
    pub with_deleted: bool,
    /// For Gmail's All Mail, once the inbox has been searched.
    pub outside_inbox: bool,
}

#[derive(Clone)]
pub struct Term {
    pub field: Field,
    pub text: String,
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
                Criterion::Text(text) => filter.terms.push(Term { field: Field::Anywhere, text }),
                Criterion::Sender(text) => filter.terms.push(Term { field: Field::Sender, text }),
                Criterion::Recipient(text) => filter.terms.push(Term { field: Field::Recipient, text }),
                Criterion::Subject(text) => filter.terms.push(Term { field: Field::Subject, text }),
                Criterion::Since(moment) => filter.since = filter.since.max(Some(moment)),
                Criterion::Before(moment) => filter.end_before(moment),
                Criterion::Unread => filter.unread = true,
                Criterion::HasAttachment(wanted) => filter.has_attachment = Some(wanted),
                Criterion::Other((name, _)) => return Err(unknown_criterion(&name)),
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
        self.terms.is_empty() && !is_bounded && !self.unread && !self.outside_inbox && self.has_attachment.is_none()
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
        if let Some(day) = self.since.and_then(|since| day(since.saturating_sub(ZONE_SLACK))) {
            keys = keys.syntax(format!("SINCE {day}"));
        }
        if let Some(day) = self.before.and_then(|before| day(before.saturating_add(ZONE_SLACK + DAY))) {
            keys = keys.syntax(format!("BEFORE {day}"));
        }
        if self.outside_inbox {
            keys = keys.syntax("X-GM-RAW").string("-in:inbox");
        }
        self.terms.iter().fold(keys, |keys, term| keys.then(&any_holds(term.names(), &term.text)))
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
        (self.with_deleted || !message.flags.deleted) && !(self.unread && message.flags.seen)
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
    /// The search keys under which it is looked for.
    pub fn names(&self) -> &'static [&'static str] {
        match self.field {
            // TEXT also matches the words of every other header, such as "message" or "plain". Those
            // are ASCII, and other text is worth sending only once, as it may cost a round trip.
            Field::Anywhere if self.text.is_ascii() => &["SUBJECT", "FROM", "TO", "CC", "BODY"],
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

/// None for a day that servers cannot count, where the check of the arrival time must do alone.
fn day(moment: Timestamp) -> Option<String> {
    let moment = jiff::Timestamp::from_millisecond(moment).ok().filter(|_| (2 * DAY..LATEST).contains(&moment))?;
    Some(moment.strftime("%d-%b-%Y").to_string())
}
