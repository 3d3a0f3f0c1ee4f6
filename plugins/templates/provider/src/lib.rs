//! A provider with a mailbox of three fixed messages. Replace `INBOX` with requests to your server.

use mailbay_sdk::provider::{
    Content, Criterion, Folder, Headers, Message, Page, Profile, Provider, Query, find_folder, unknown_criterion,
};
use mailbay_sdk::{Error, Manifest, Result, Timestamp, export_provider, manifest};

// Name further abilities as you implement them: `export_provider!(Mailbox: Threads, Sending);`
// With `Changes`, from `mailbay_sdk::provider::mirror`, its accounts can be mirrored.
export_provider!(Mailbox);

/// One value serves one account, from call to call. Keep sessions and connections here.
#[derive(Default)]
pub struct Mailbox;

impl Provider for Mailbox {
    fn describe() -> Manifest {
        // With these, the host adds the token to each `mailbay_sdk::http::Request` to that URL's origin:
        //     .login(Login::http("URL"))
        //     .setting(Setting::required("URL", "The server"))
        //     .setting(Setting::secret("TOKEN", "An API token"))
        manifest!("myplugin")
    }

    fn check(&mut self) -> Result<Profile> {
        Ok(Profile::new(Some(OWNER.into())))
    }

    fn folders(&mut self) -> Result<Vec<Folder>> {
        let unread = INBOX.iter().filter(|mail| mail.unread).count();
        Ok(vec![Folder::new("INBOX", Some("inbox"), INBOX.len() as u64, unread as u64)])
    }

    fn count_unread(&mut self, folder: &str) -> Result<u64> {
        Ok(find_folder(&self.folders()?, folder, Folder::label)?.unread)
    }

    fn search(&mut self, query: Query) -> Result<Page> {
        if let Some(folder) = &query.folder {
            find_folder(&self.folders()?, folder, Folder::label)?;
        }
        let mut matches = Vec::new();
        for mail in &INBOX {
            if query.criteria.iter().try_fold(true, |all, criterion| mail.meets(criterion).map(|meets| all && meets))? {
                matches.push(mail.message());
            }
        }
        Ok(query.page(matches))
    }

    fn fetch(&mut self, id: &str, _whole: bool) -> Result<Message> {
        let found = INBOX.iter().find(|mail| mail.id == id);
        found.map(Mail::message).ok_or_else(|| Error::not_found(format!("There is no message {id:?}.")))
    }
}

struct Mail {
    id: &'static str,
    arrival: Timestamp,
    unread: bool,
    from: &'static str,
    subject: &'static str,
}

const OWNER: &str = "me@example.com";
const TEXT: &str = "This message comes from myplugin.";
const INBOX: [Mail; 3] = [
    Mail { id: "1", arrival: 1_767_258_000_000, unread: false, from: "ada@example.com", subject: "Welcome aboard" },
    Mail { id: "2", arrival: 1_767_344_400_000, unread: true, from: "bo@example.com", subject: "Lunch on Friday" },
    Mail { id: "3", arrival: 1_767_430_800_000, unread: true, from: "ada@example.com", subject: "Invoice overdue" },
];

impl Mail {
    fn meets(&self, criterion: &Criterion) -> Result<bool> {
        let holds = |field: &str, text: &str| field.to_lowercase().contains(&text.to_lowercase());
        Ok(match criterion {
            Criterion::Text(text) => [self.subject, self.from, OWNER, TEXT].iter().any(|field| holds(field, text)),
            Criterion::Sender(text) => holds(self.from, text),
            Criterion::Recipient(text) => holds(OWNER, text),
            Criterion::Subject(text) => holds(self.subject, text),
            Criterion::Since(moment) => self.arrival >= *moment,
            Criterion::Before(moment) => self.arrival < *moment,
            Criterion::Unread => self.unread,
            Criterion::HasAttachment(wanted) => !wanted,
            Criterion::Other((name, _)) => return Err(unknown_criterion(name)),
        })
    }

    /// Hand mail over as the server has it. The host decodes it.
    fn message(&self) -> Message {
        let mut headers = Headers::default();
        headers.add("From", self.from);
        headers.add("To", OWNER);
        headers.add("Subject", self.subject);
        let raw = [&headers.into_bytes(), &b"\r\n"[..], TEXT.as_bytes()].concat();
        Message::new(self.id, "INBOX", self.arrival, Content::Raw(raw)).marked("unread", self.unread)
    }
}
