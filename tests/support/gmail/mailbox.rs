//! One user's mail and labels.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use mail_parser::{Message, MessageParser};

const SYSTEM_LABELS: [&str; 10] =
    ["CHAT", "SENT", "INBOX", "IMPORTANT", "TRASH", "DRAFT", "SPAM", "CATEGORY_UPDATES", "STARRED", "UNREAD"];

#[derive(Default)]
pub struct Mailbox {
    pub messages: Vec<Stored>,
    user_labels: Vec<String>,
    spent: Vec<(Instant, u32)>,
}

#[derive(Clone, Debug)]
pub struct Stored {
    pub id: String,
    pub thread_id: String,
    pub labels: BTreeSet<String>,
    pub arrival: i64,
    pub raw: Vec<u8>,
    pub(super) draft_id: Option<String>,
}

impl Mailbox {
    /// Without a `thread`, the mail joins that of the mail it answers, as incoming mail does.
    pub fn add(&mut self, raw: &[u8], labels: &[&str], arrival: i64, thread: Option<String>) -> &mut Stored {
        let id = new_id();
        let thread_id = thread.or_else(|| self.thread_answered_by(raw)).unwrap_or_else(|| id.clone());
        let draft_id = labels.contains(&"DRAFT").then(|| format!("r-{}", new_id()));
        self.messages.push(Stored { id, thread_id, labels: label_set(labels), arrival, raw: raw.into(), draft_id });
        self.messages.last_mut().expect("just added")
    }

    /// Gmail wants both the reference and the same subject.
    pub fn thread_answered_by(&self, raw: &[u8]) -> Option<String> {
        let reply = MessageParser::new().parse_headers(raw)?;
        let answered = reply.in_reply_to().as_text()?;
        let original = self.messages.iter().find(|stored| {
            let original = stored.parsed();
            original.message_id() == Some(answered) && original.thread_name() == reply.thread_name()
        });
        original.map(|stored| stored.thread_id.clone())
    }

    pub fn find(&mut self, id: &str) -> Option<&mut Stored> {
        self.messages.iter_mut().find(|message| message.id == id)
    }

    pub fn create_label(&mut self, name: &str) -> String {
        self.user_labels.push(name.into());
        format!("Label_{}", self.user_labels.len())
    }

    /// Each label's id and name.
    pub fn labels(&self) -> Vec<(String, String)> {
        let own = self.user_labels.iter().zip(1..).map(|(name, number)| (format!("Label_{number}"), name.clone()));
        SYSTEM_LABELS.iter().map(|id| (id.to_string(), id.to_string())).chain(own).collect()
    }

    pub fn has_label(&self, id: &str) -> bool {
        self.labels().iter().any(|(known, _)| known == id)
    }

    /// Tells whether the last minute left room for `units`.
    pub fn spend(&mut self, units: u32, quota: u32) -> bool {
        self.spent.retain(|(when, _)| when.elapsed() < Duration::from_secs(60));
        let fits = self.spent.iter().map(|(_, units)| units).sum::<u32>() + units <= quota;
        if fits {
            self.spent.push((Instant::now(), units));
        }
        fits
    }
}

impl Stored {
    pub fn has(&self, label: &str) -> bool {
        self.labels.contains(label)
    }

    pub fn parsed(&self) -> Message<'_> {
        MessageParser::new().parse(&self.raw).expect("the mail has a header")
    }
}

pub fn label_set(labels: &[&str]) -> BTreeSet<String> {
    labels.iter().map(ToString::to_string).collect()
}

/// Sixteen hex digits that grow with time, as Gmail's do.
pub fn new_id() -> String {
    static NEXT: AtomicU64 = AtomicU64::new(0x19b0_0000_0000_0000);
    format!("{:x}", NEXT.fetch_add(1, Ordering::Relaxed))
}
