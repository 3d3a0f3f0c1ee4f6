//! Reads mail back from a mirror.

use rusqlite::OptionalExtension;

use super::packing::{json, unpack};
use super::{Copies, Hit, Links, Outcome, Wording, marks};
use crate::abi::Message;
use crate::decode::Gist;

/// What a list shows of a hit.
pub struct Row {
    pub folder: String,
    pub marks: Vec<String>,
    pub gist: Gist,
}

/// A mail that may belong to a conversation.
pub struct Member {
    pub id: String,
    pub arrival: i64,
    pub folder: Option<i64>,
    pub is_threaded: bool,
    pub links: Links,
}

impl Copies<'_> {
    pub fn row(&self, hit: &Hit) -> Outcome<Row> {
        let query = "SELECT ifnull(name, ''), marks, gist FROM mails JOIN heads USING (mail)
                     LEFT JOIN folders USING (folder) WHERE mail = ?";
        self.0.prepare_cached(query)?.query_row([hit.mail], |row| {
            Ok(Row { folder: row.get(0)?, marks: marks::names(row.get(1)?), gist: json(row, "gist")? })
        })
    }

    pub fn wording(&self, hit: &Hit) -> Outcome<Wording> {
        unpack(&self.value::<Vec<u8>>("SELECT wording FROM bodies WHERE mail = ?", [hit.mail])?)
    }

    /// The number of the scope that has this mail.
    pub fn scope_of(&self, id: &str) -> Outcome<Option<i64>> {
        self.value("SELECT scope FROM mails WHERE id = ?", [id]).optional()
    }

    /// As the provider gave it, less its attachments' content.
    pub fn message(&self, id: &str) -> Outcome<Option<Message>> {
        let query = "SELECT ifnull(name, ''), arrival, marks, content FROM mails JOIN bodies USING (mail)
                     LEFT JOIN folders USING (folder) WHERE id = ?";
        let found = self.rows(query, [id], |row| {
            let (content, preview, has_attachments) = unpack(&row.get::<_, Vec<u8>>(3)?)?;
            let (folder, arrival, marks) = (row.get(0)?, row.get(1)?, marks::names(row.get(2)?));
            Ok(Message { id: id.into(), folder, arrival, marks, content, preview, has_attachments, extras: Vec::new() })
        });
        Ok(found?.pop())
    }

    /// Every mail that has ever been linked to this one, and itself.
    pub fn relatives(&self, id: &str) -> Outcome<Vec<Member>> {
        let query = "SELECT id, arrival, folder, marks, links FROM mails JOIN heads USING (mail)
                     WHERE thread = (SELECT thread FROM mails WHERE id = ?)";
        self.rows(query, [id], |row| {
            let is_threaded = row.get::<_, i64>(3)? & marks::UNTHREADED == 0;
            Ok(Member {
                id: row.get(0)?,
                arrival: row.get(1)?,
                folder: row.get(2)?,
                is_threaded,
                links: json(row, "links")?,
            })
        })
    }

    pub fn count_unread(&self, folder: i64) -> Outcome<u32> {
        self.value("SELECT count(*) FROM filed INDEXED BY filed_unread WHERE folder = ? AND is_unread", [folder])
    }

    pub fn count_all(&self, folder: i64) -> Outcome<u32> {
        self.value("SELECT count(*) FROM filed WHERE folder = ?", [folder])
    }
}
