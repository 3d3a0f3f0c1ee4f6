//! Who has written and been written to.

use rusqlite::{OptionalExtension, params};

use super::marks::{DRAFT, UNSEARCHED};
use super::{Copies, Outcome};
use crate::decode::{Address, Envelope, WholeAddress};
use crate::text::{first_chars, loose};

/// Mail to more people than this is an announcement.
const MAX_RECIPIENTS: usize = 30;
const MAX_CHARS: usize = 200;

/// The mail that names one address under one name.
#[derive(Clone)]
pub struct Dealings {
    pub address: String,
    pub name: String,
    pub sent: u32,
    pub received: u32,
    /// With the mail in which they are only another recipient.
    pub mentions: u32,
    pub first: i64,
    pub last: i64,
}

pub struct Named {
    pub address: String,
    pub name: String,
    pub is_sender: bool,
}

impl Named {
    /// The people of a mail that a person wrote.
    pub fn all_in(envelope: &Envelope) -> Vec<Self> {
        let recipients = envelope.to.iter().chain(&envelope.cc).chain(&envelope.bcc).take(MAX_RECIPIENTS);
        let everyone = envelope.from.iter().take(1).map(|one| (one, true)).chain(recipients.map(|one| (one, false)));
        let is_person = |one: &Address| one.address.contains('@') && one.address.len() <= MAX_CHARS && !one.is_robot();
        let named = |(one, is_sender): (&Address, bool)| Self {
            address: WholeAddress::new(&one.address).spelling(),
            name: first_chars(one.name.as_deref().unwrap_or_default(), MAX_CHARS).into(),
            is_sender,
        };
        everyone.filter(|(one, _)| is_person(one)).map(named).collect()
    }
}

impl Copies<'_> {
    pub(super) fn add_people(&self, mail: i64, people: &[Named]) -> Outcome<()> {
        for Named { address, name, is_sender } in people {
            let known = self.value("SELECT person FROM people WHERE address = ? AND name = ?", [address, name]);
            let add = "INSERT INTO people (address, name, loose) VALUES (?, ?, ?) RETURNING person";
            let person: i64 = match known.optional()? {
                Some(person) => person,
                None => self.value(add, [address, name, &loose(&format!("{name} {address}"))])?,
            };
            self.execute("INSERT OR IGNORE INTO named VALUES (?, ?, ?)", params![mail, person, is_sender])?;
        }
        Ok(())
    }

    /// Under every name of each wanted address that has `part`, in its [`loose`] form, in itself or in a name.
    pub fn dealings(&self, part: &str, is_wanted: impl Fn(&str) -> bool) -> Outcome<Vec<Dealings>> {
        // Only what lies in Sent was sent: anyone can put the owner's address in From.
        let query = format!(
            "SELECT name, sum(is_sent AND NOT is_sender), sum(is_sender), count(*), min(arrival), max(arrival) FROM (
                SELECT name, is_sender, arrival, EXISTS (SELECT 1 FROM filed f CROSS JOIN folders USING (folder)
                    WHERE f.mail = m.mail AND role = 'sent') AS is_sent
                FROM people CROSS JOIN named USING (person) CROSS JOIN mails m USING (mail)
                WHERE address = ? AND marks & {} = 0
            ) GROUP BY name",
            DRAFT | UNSEARCHED
        );
        let addresses: Vec<String> =
            self.column("SELECT DISTINCT address FROM people WHERE instr(loose, ?)", [part])?;
        let mut found = Vec::new();
        for address in addresses.into_iter().filter(|address| is_wanted(address)) {
            found.extend(self.rows(&query, [&address], |row| {
                let (name, sent, received, mentions, first, last) = row.try_into()?;
                Ok(Dealings { address: address.clone(), name, sent, received, mentions, first, last })
            })?);
        }
        Ok(found)
    }
}
