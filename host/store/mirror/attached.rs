//! The text of attachments: which mail still waits for it, and adding it to the index.

use rusqlite::params;

use super::packing::{json, pack, to_json, unpack};
use super::words::{Words, head_fields};
use super::{Copies, Hit, Outcome, Wording};
use crate::decode::Envelope;
use crate::text::fold;

/// Each text with the name of its attachment.
pub type FileTexts = Vec<(String, String)>;

/// A mail whose attachments are yet to be read.
pub struct Unread {
    mail: i64,
    pub id: String,
    pub scope: String,
    wording: Wording,
    is_indexed: bool,
}

/// What came of reading them. Making one is the costly part, and needs no transaction.
pub struct Reading {
    unread: Unread,
    state: &'static str,
    kinds: String,
    readers: String,
    /// None leaves the index as it is.
    found: Option<Found>,
}

struct Found {
    texts: Vec<u8>,
    words: Words,
    names: String,
    wording: Vec<u8>,
}

impl Reading {
    /// It is tried again when following next starts.
    pub fn unfetched(unread: Unread) -> Self {
        Self { unread, state: "unfetched", kinds: "[]".into(), readers: String::new(), found: None }
    }

    /// `kinds` are the files' names and types, and `readers` the fingerprint of their extractors. `names` are
    /// those that the mail lists.
    pub fn new(
        (mut unread, envelope): (Unread, &Envelope),
        (kinds, readers): (&[(String, String)], String),
        (names, texts): (Vec<String>, &FileTexts),
        has_gaps: bool,
    ) -> Outcome<Self> {
        // Most attachments are pictures, which change nothing.
        let has_news = unread.is_indexed || !texts.is_empty() || names != unread.wording.files;
        unread.wording.files = names;
        let found = has_news.then(|| Found::new(envelope, &unread.wording, texts)).transpose()?;
        let state = if has_gaps { "unreadable" } else { "read" };
        Ok(Self { unread, state, kinds: to_json(&kinds)?, readers, found })
    }
}

impl Found {
    fn new(envelope: &Envelope, wording: &Wording, texts: &FileTexts) -> Outcome<Self> {
        let all: Vec<_> = texts.iter().map(|(_, text)| text.as_str()).collect();
        let ([.., names], words) = (head_fields(envelope, wording), Words::new(envelope, wording, &all.join("\n")));
        Ok(Self { texts: pack(texts)?, words, names: fold(&names), wording: pack(wording)? })
    }
}

impl Copies<'_> {
    /// The newest first.
    pub fn next_unread(&self, limit: u32) -> Outcome<Vec<Unread>> {
        let query =
            "SELECT mail, id, key, wording, texts NOTNULL FROM attached CROSS JOIN mails USING (mail) JOIN scopes USING (scope)
                     JOIN bodies USING (mail) WHERE attached.state != 'read' AND attached.state = 'waiting'
                     ORDER BY attached.mail DESC LIMIT ?";
        self.rows(query, [limit], |row| {
            let wording = unpack(&row.get::<_, Vec<u8>>(3)?)?;
            Ok(Unread { mail: row.get(0)?, id: row.get(1)?, scope: row.get(2)?, wording, is_indexed: row.get(4)? })
        })
    }

    pub fn take_readings(&self, mut readings: Vec<Reading>) -> Outcome<()> {
        readings.sort_by_key(|reading| reading.unread.mail);
        let mut changed = Vec::new();
        for Reading { unread: Unread { mail, id, .. }, state, kinds, readers, found } in &readings {
            // The number of a mail that has gone may be another's by now.
            let take = "UPDATE attached SET state = ?, kinds = ?, readers = ? WHERE mail = ?4 AND state = 'waiting'
                        AND (SELECT id FROM mails WHERE mail = ?4) = ?";
            let is_taken = self.execute(take, params![state, kinds, readers, mail, id])? > 0;
            if let Some(Found { texts, words, names, wording }) = found.as_ref().filter(|_| is_taken) {
                self.execute("UPDATE attached SET texts = ? WHERE mail = ?", params![texts, mail])?;
                self.execute("UPDATE heads SET files = ? WHERE mail = ?", params![names, mail])?;
                self.execute("UPDATE bodies SET wording = ? WHERE mail = ?", params![wording, mail])?;
                self.execute("DELETE FROM search WHERE rowid = ?", [mail])?;
                changed.push((*mail, words));
            }
        }
        self.index(&changed)
    }

    /// Queues what could not be fetched, and what other extractors would read now. `readers` gives their fingerprint
    /// for some files, and `all` is that of them all.
    pub fn review_readings(&self, all: &str, readers: impl Fn(&[(String, String)]) -> String) -> Outcome<()> {
        self.execute("UPDATE attached SET state = 'waiting' WHERE state != 'read' AND state = 'unfetched'", [])?;
        if self.execute("UPDATE about SET extractors = ?1 WHERE extractors IS NOT ?1", [all])? == 0 {
            return Ok(());
        }
        let outdated = self.rows("SELECT mail, kinds, readers FROM attached WHERE state != 'waiting'", [], |row| {
            let is_same = row.get::<_, String>(2)? == readers(&json::<Vec<_>>(row, "kinds")?);
            (!is_same).then(|| row.get::<_, i64>(0)).transpose()
        })?;
        let queue = |mail| self.execute("UPDATE attached SET state = 'waiting' WHERE mail = ?", [mail]).map(drop);
        outdated.into_iter().flatten().try_for_each(queue)
    }

    /// How many mails' attachments are yet to be read.
    pub fn count_unread_files(&self) -> Outcome<u32> {
        self.value("SELECT count(*) FROM attached WHERE state != 'read' AND state = 'waiting'", [])
    }

    /// How many mails have attachments that could not be read whole.
    pub fn count_unreadable_files(&self) -> Outcome<u32> {
        self.value("SELECT count(*) FROM attached WHERE state != 'read' AND state != 'waiting'", [])
    }

    pub fn file_texts(&self, hit: &Hit) -> Outcome<FileTexts> {
        let packed: Vec<Vec<u8>> =
            self.column("SELECT texts FROM attached WHERE mail = ? AND texts NOTNULL", [hit.mail])?;
        packed.first().map_or(Ok(Vec::new()), |packed| unpack(packed))
    }
}
