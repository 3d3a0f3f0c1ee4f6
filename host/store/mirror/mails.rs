//! Adds mail to a mirror, and removes it.

use std::collections::HashSet;

use rusqlite::{OptionalExtension, params};
use serde::{Deserialize, Serialize};

use super::packing::{json, pack, to_json};
use super::words::{Words, head_fields};
use super::{Copies, Named, Outcome, Waiting, marks};
use crate::abi::{Message, Standing};
use crate::decode::{Address, Envelope, Gist, WholeAddress};
use crate::digest;
use crate::text::fold;

/// Room for a million mails in one second, as an import gives.
const SERIAL_BITS: u32 = 20;
/// A mail with more links than these is tied to its thread by the first and the last.
const MAX_LINKS: usize = 100;

/// What came of fetching one mail.
pub enum Fetched {
    Copy(Box<NewCopy>),
    /// It is gone, or too old to keep.
    Unwanted,
    Failed(String),
}

/// A mail as it is stored. Making one is the costly part, and needs no transaction.
pub struct NewCopy {
    arrival: i64,
    standing: Standing,
    lasting_marks: i64,
    links: Vec<i64>,
    head: [String; 9],
    body: [Vec<u8>; 2],
    words: Words,
    people: Vec<Named>,
}

/// What a search looks through, beside the gist.
#[derive(Serialize, Deserialize)]
pub struct Wording {
    pub text: String,
    pub files: Vec<String>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Links {
    pub own: Option<String>,
    pub ancestors: Vec<String>,
    /// The server's id of the conversation, which then decides alone.
    pub thread: Option<String>,
}

impl Links {
    pub fn of(envelope: &Envelope, thread: Option<String>) -> Self {
        let mut ancestors: Vec<_> = envelope.references.iter().chain(&envelope.in_reply_to).cloned().collect();
        ancestors.dedup();
        if ancestors.len() > MAX_LINKS {
            ancestors.drain(1..=ancestors.len() - MAX_LINKS);
        }
        Self { own: envelope.message_id.clone(), ancestors, thread }
    }

    pub fn all(&self) -> impl Iterator<Item = &String> {
        self.thread.iter().chain(self.own.iter().chain(&self.ancestors).filter(|_| self.thread.is_none()))
    }
}

impl NewCopy {
    /// `message` holds no attachment.
    pub fn new(
        (message, standing, links): (Message, Standing, Links),
        (envelope, gist, is_bulk, list): (&Envelope, &Gist, bool, Option<String>),
        wording: &Wording,
    ) -> Outcome<Self> {
        let recipients: Vec<_> = envelope.to.iter().chain(&envelope.cc).chain(&envelope.bcc).collect();
        let senders: Vec<_> = envelope.from.iter().collect();
        let addresses = |people: &[&Address]| {
            people.iter().fold("\n".to_owned(), |all, one| all + &WholeAddress::new(&one.address).spelling() + "\n")
        };
        let [subject, sender, others, files] = head_fields(envelope, wording).map(|field| fold(&field));
        let head = [
            subject,
            sender,
            others,
            files,
            addresses(&senders),
            addresses(&recipients),
            list.unwrap_or_default(),
            to_json(&links)?,
            to_json(gist)?,
        ];
        let traits = [(gist.has_attachments, marks::ATTACHMENTS), (is_bulk, marks::BULK)];
        let traits: i64 = traits.into_iter().filter_map(|(is_so, bit)| is_so.then_some(bit)).sum();
        Ok(Self {
            arrival: message.arrival,
            lasting_marks: traits | marks::bits(&message.marks) & marks::TRUNCATED,
            links: links.all().map(|link| digest::number(link)).collect(),
            body: [pack(wording)?, pack(&(message.content, message.preview, message.has_attachments))?],
            people: if is_bulk { Vec::new() } else { Named::all_in(envelope) },
            standing,
            head,
            words: Words::new(envelope, wording, ""),
        })
    }
}

/// The lowest number that a mail of this moment can have.
pub fn first_number(arrival: i64) -> i64 {
    arrival.div_euclid(1000).clamp(-1 << 40, 1 << 40) << SERIAL_BITS
}

pub fn last_number(arrival: i64) -> i64 {
    first_number(arrival) + (1 << SERIAL_BITS) - 1
}

impl Copies<'_> {
    pub fn take_fetched(&self, scope: i64, mut fetched: Vec<(Waiting, Fetched)>) -> Outcome<()> {
        fetched.sort_by_key(|(waiting, outcome)| match outcome {
            Fetched::Copy(copy) => (copy.arrival, waiting.id.len(), waiting.id.clone()),
            _ => Default::default(),
        });
        let mut added = Vec::new();
        for (Waiting { ticket, id }, outcome) in &fetched {
            if let Fetched::Failed(reason) = outcome {
                self.execute(
                    "UPDATE waiting SET failure = ? WHERE ticket = ? AND id = ?",
                    params![reason, ticket, id],
                )?;
                continue;
            }
            let query = "SELECT round, news_after, standing FROM waiting WHERE ticket = ? AND id = ?";
            let read = |row: &rusqlite::Row| Ok((row.get(0)?, row.get(1)?, json(row, "standing")?));
            let taken: Option<(i64, Option<i64>, Option<Standing>)> =
                self.rows(query, params![ticket, id], read)?.pop();
            let Some((round, news_after, told)) = taken else { continue };
            self.execute("DELETE FROM waiting WHERE ticket = ?", [ticket])?;
            let known: Option<i64> = self.value("SELECT mail FROM mails WHERE id = ?", [id]).optional()?;
            match (outcome, known) {
                (Fetched::Copy(copy), Some(mail)) => drop(self.file(mail, told.as_ref().unwrap_or(&copy.standing))?),
                (Fetched::Copy(copy), None) => {
                    let mail = self.add(id, scope, round, copy)?;
                    if self.file(mail, told.as_ref().unwrap_or(&copy.standing))?
                        && news_after.is_some_and(|after| copy.arrival >= after)
                    {
                        self.note_arrival(id)?;
                    }
                    added.push((mail, &copy.words));
                }
                _ => self.remove_mails(known.as_slice())?,
            }
        }
        self.note_if_filled(scope)?;
        self.index(&added)
    }

    fn add(&self, id: &str, scope: i64, round: i64, copy: &NewCopy) -> Outcome<i64> {
        let (first, last) = (first_number(copy.arrival), last_number(copy.arrival));
        let highest: Option<i64> =
            self.value("SELECT max(mail) FROM mails WHERE mail BETWEEN ? AND ?", [first, last])?;
        let mail = highest.map_or(first, |highest| highest + 1);
        let thread = self.join_threads(&copy.links, digest::number(id))?;
        let row = params![mail, id, scope, round, copy.arrival, copy.lasting_marks, thread];
        self.execute("INSERT INTO mails VALUES (?, ?, ?, ?, ?, ?, NULL, ?)", row)?;
        let [subject, sender, recipients, files, from, to, list, links, gist] = &copy.head;
        let head = params![mail, subject, sender, recipients, files, from, to, list, links, gist];
        self.execute("INSERT INTO heads VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", head)?;
        self.execute("INSERT INTO bodies VALUES (?, ?, ?)", params![mail, copy.body[0], copy.body[1]])?;
        self.add_people(mail, &copy.people)?;
        if copy.lasting_marks & marks::ATTACHMENTS != 0 {
            self.execute("INSERT INTO attached (mail) VALUES (?)", [mail])?;
        }
        Ok(mail)
    }

    /// Gives the one thread that all of these links are then in.
    fn join_threads(&self, links: &[i64], new_thread: i64) -> Outcome<i64> {
        let mut threads = Vec::new();
        for link in links {
            threads.extend(self.column::<i64>("SELECT thread FROM links WHERE link = ?", [link])?);
        }
        let thread = threads.first().copied().unwrap_or(new_thread);
        for other in threads.into_iter().filter(|other| *other != thread).collect::<HashSet<_>>() {
            self.execute("UPDATE links SET thread = ? WHERE thread = ?", [thread, other])?;
            self.execute("UPDATE mails SET thread = ? WHERE thread = ?", [thread, other])?;
        }
        links.iter().try_for_each(|link| {
            self.execute("INSERT OR IGNORE INTO links VALUES (?, ?)", [*link, thread]).map(drop)
        })?;
        Ok(thread)
    }

    /// Gives a mail its marks and folders. Tells whether it is in the inbox.
    pub(super) fn file(&self, mail: i64, standing: &Standing) -> Outcome<bool> {
        let bits = marks::bits(&standing.marks) & !marks::LASTING;
        self.execute("DELETE FROM filed WHERE mail = ?", [mail])?;
        let (mut shown, mut is_in_inbox) = (None, false);
        for key in &standing.folders {
            let (folder, is_inbox) = self.folder(key)?;
            self.execute("INSERT OR IGNORE INTO filed VALUES (?, ?, ?)", [mail, folder, bits & marks::UNREAD])?;
            (shown, is_in_inbox) = (shown.or(Some(folder)), is_in_inbox || is_inbox);
        }
        let values = params![marks::LASTING, bits, shown, mail];
        self.execute("UPDATE mails SET marks = marks & ? | ?, folder = ? WHERE mail = ?", values)?;
        Ok(is_in_inbox)
    }

    /// Its number, and whether it is the inbox. One that is new makes the outline out of date.
    fn folder(&self, key: &str) -> Outcome<(i64, bool)> {
        let known =
            self.rows("SELECT folder, role IS 'inbox' FROM folders WHERE key = ?", [key], |row| row.try_into())?;
        if let Some(&known) = known.first() {
            return Ok(known);
        }
        self.execute("UPDATE about SET outlined_at = 0", [])?;
        self.execute("INSERT INTO folders (key) VALUES (?)", [key]).map(|_| (self.0.last_insert_rowid(), false))
    }

    pub(super) fn remove_mails(&self, mails: &[i64]) -> Outcome<()> {
        for table in ["mails", "filed", "heads", "bodies", "attached", "named"] {
            let remove = format!("DELETE FROM {table} WHERE mail = ?");
            mails.iter().try_for_each(|mail| self.execute(&remove, [mail]).map(drop))?;
        }
        mails.iter().try_for_each(|mail| self.execute("DELETE FROM search WHERE rowid = ?", [mail]).map(drop))
    }
}
