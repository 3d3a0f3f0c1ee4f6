//! What the index holds of a mail.

use std::collections::HashSet;

use rusqlite::params;

use super::{Copies, Outcome, Wording};
use crate::decode::{Address, Envelope, without_history};
use crate::text::spaced_words;

/// The index's columns, in their order.
pub struct Words([String; 7]);

/// The subject, the senders, the recipients and the attachments' names.
pub fn head_fields(envelope: &Envelope, wording: &Wording) -> [String; 4] {
    let names =
        |people: &mut dyn Iterator<Item = &Address>| people.map(ToString::to_string).collect::<Vec<_>>().join(", ");
    let recipients = names(&mut envelope.to.iter().chain(&envelope.cc).chain(&envelope.bcc));
    [envelope.subject.clone(), names(&mut envelope.from.iter()), recipients, wording.files.join(" / ")]
}

impl Words {
    pub fn new(envelope: &Envelope, wording: &Wording, attached: &str) -> Self {
        let own_words = without_history(&envelope.subject, &wording.text);
        let own_lines: HashSet<_> = own_words.lines().collect();
        let quoted: Vec<_> = wording.text.lines().filter(|line| !own_lines.contains(line)).collect();
        let [subject, sender, recipients, files] = &head_fields(envelope, wording);
        Self([subject, sender, recipients, files, &own_words, &quoted.join("\n"), attached].map(spaced_words))
    }
}

impl Copies<'_> {
    /// The index writes out all that it holds whenever a number is lower than the last, or a statement comes between.
    /// So the mails must come in rising order.
    pub(super) fn index(&self, mails: &[(i64, &Words)]) -> Outcome<()> {
        self.learn_words(mails.iter().flat_map(|(_, words)| &words.0).flat_map(|words| words.split(' ')))?;
        for (mail, Words([subject, sender, recipients, files, body, quoted, attached])) in mails {
            let index = "INSERT INTO search (rowid, subject, sender, recipients, files, body, quoted, attached)
                         VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
            self.execute(index, params![mail, subject, sender, recipients, files, body, quoted, attached])?;
        }
        Ok(())
    }
}
