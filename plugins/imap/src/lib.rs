//! Mail accounts on any IMAP server, with sending over SMTP.
//!
//! [`wire`] speaks the protocol, a [`Session`] knows the folders and which one is open, and each
//! other module serves one ability.

mod append;
mod clock;
mod copies;
mod counts;
mod exchange;
mod folder_changes;
mod folders;
mod id;
mod links;
mod mirror;
mod organise;
mod read;
mod roles;
mod search;
mod sent_copy;
mod sent_mail;
mod session;
mod smtp;
mod structure;
mod summary;
mod sweep;
#[cfg(test)]
mod testing;
mod threads;
mod wire;

use std::time::Duration;

use mailbay_sdk::provider::mirror::{Batch, Changes, Copied, Outline, Push};
use mailbay_sdk::provider::{
    Action, Body, Draft, Drafts, Folder, Index, Message, Organise, Outgoing, Page, Profile, Provider, Query, Receipt,
    Sending, Threads,
};
use mailbay_sdk::{Login, Manifest, Result, Setting, Timestamp, export_provider, manifest};

use crate::session::Session;

#[derive(Default)]
pub struct Imap {
    session: Option<Session>,
}

export_provider!(Imap: Index, Threads, Organise, FolderChanges, Drafts, Sending, Changes, Push);

impl Imap {
    /// The session of the previous call, unless that call left replies unread.
    fn session(&mut self) -> Result<&mut Session> {
        let mut session = match self.session.take().filter(|session| session.link.is_in_step()) {
            Some(session) => session,
            None => Session::connect()?,
        };
        session.doubts.clear();
        Ok(self.session.insert(session))
    }
}

impl Provider for Imap {
    fn describe() -> Manifest {
        manifest!("imap")
            .authserv_id("imap.gmail.com", "mx.google.com")
            .authserv_id("imap.googlemail.com", "mx.google.com")
            .authserv_id("outlook.office365.com", "mx.microsoft.com,unnamed")
            .authserv_id("imap-mail.outlook.com", "mx.microsoft.com,unnamed")
            .authserv_id("imap.mail.me.com", "*.icloud.com")
            .authserv_id("imap.fastmail.com", "*.messagingengine.com")
            .authserv_id("imap.mail.yahoo.com", "*.yahoo.com")
            .authserv_id("imap.aol.com", "*.yahoo.com")
            .login(Login::socket("imap"))
            .login(Login::socket("smtp"))
            .setting(Setting::required("HOST", "The IMAP server, such as imap.example.com"))
            .setting(Setting::optional("PORT", "The IMAP port; 993 by default"))
            .setting(Setting::optional("SECURITY", "tls, starttls or none; by default starttls on 143, else tls"))
            .setting(Setting::required("USER", "The login name, often the address"))
            .setting(Setting::secret("PASS", "The password, or an app password"))
            .setting(Setting::optional("SMTP_HOST", "The server for sending; HOST by default"))
            .setting(Setting::optional("SMTP_PORT", "The SMTP port; 465 by default"))
            .setting(Setting::optional(
                "SMTP_SECURITY",
                "tls, starttls or none; by default starttls on 587 and 25, else tls",
            ))
            .setting(Setting::optional("SMTP_USER", "The login name for sending; USER by default"))
            .setting(Setting::secret("SMTP_PASS", "The password for sending; PASS by default"))
            .setting(Setting::with_default("SAVE_SENT", "When to put a copy in Sent: auto, always or never", "auto"))
            .setting(Setting::optional("CLIENT_ID", "For OAuth: the client's id"))
            .setting(Setting::secret("CLIENT_SECRET", "For OAuth: the client's secret"))
            .setting(Setting::secret("REFRESH_TOKEN", "For OAuth: what `mailbay account login` obtains"))
            .setting(Setting::optional("AUTH_URL", "For OAuth: the page where you sign in"))
            .setting(Setting::optional("TOKEN_URL", "For OAuth: the token endpoint"))
    }

    fn check(&mut self) -> Result<Profile> {
        // Some servers accept the login and refuse only when a folder is opened.
        let session = self.session()?;
        let inbox = session.folder("INBOX")?;
        session.open(&inbox)?;
        let warning = sent_copy::Policy::from_settings().err();
        let warning = warning.map(|error| format!("{} {}", error.message, error.suggestion.unwrap_or_default()));
        Ok(Profile { extras: warning.map(|text| ("warning".into(), text)).into_iter().collect(), ..Profile::new(None) })
    }

    fn folders(&mut self) -> Result<Vec<Folder>> {
        counts::folders(self.session()?)
    }

    fn count_unread(&mut self, folder: &str) -> Result<u64> {
        counts::unread(self.session()?, folder)
    }

    fn search(&mut self, query: Query) -> Result<Page> {
        search::page(self.session()?, query)
    }

    fn fetch(&mut self, id: &str, whole: bool) -> Result<Message> {
        read::message(self.session()?, id, whole)
    }

    fn fetch_parts(&mut self, id: &str, parts: &[String]) -> Result<Vec<Body>> {
        read::parts(self.session()?, id, parts)
    }
}

impl Index for Imap {
    fn ids(&mut self, query: Query) -> Result<Vec<String>> {
        search::ids(self.session()?, query)
    }
}

impl Threads for Imap {
    fn thread(&mut self, id: &str) -> Result<Page> {
        threads::thread(self.session()?, id)
    }
}

impl Organise for Imap {
    fn modify(&mut self, ids: &[String], action: Action) -> Result<Vec<Result<Option<String>>>> {
        organise::modify(self.session()?, ids, &action)
    }

    fn mark_answered(&mut self, ids: &[String]) -> Result<Vec<Result<Option<String>>>> {
        organise::mark_answered(self.session()?, ids)
    }

    fn ways_back(&mut self, ids: &[String], action: Action) -> Result<Vec<Result<Option<String>>>> {
        organise::ways_back(self.session()?, ids, &action)
    }

    fn restore(&mut self, ids: &[String], way_back: &str) -> Result<Vec<Result<Option<String>>>> {
        self.modify(ids, Action::back_to(way_back)?)
    }
}

impl Drafts for Imap {
    fn save_draft(&mut self, draft: Draft) -> Result<String> {
        append::save_draft(self.session()?, &draft)
    }

    fn discard_draft(&mut self, id: &str) -> Result<()> {
        append::discard_draft(self.session()?, id)
    }
}

impl Changes for Imap {
    fn survey(&mut self) -> Result<Outline> {
        mirror::survey(self.session()?)
    }

    fn since(&mut self, scope: &str, cursor: Option<&[u8]>, oldest: Option<Timestamp>) -> Result<Batch> {
        mirror::since(self.session()?, scope, cursor, oldest)
    }

    fn copy_many(&mut self, scope: &str, ids: &[String]) -> Result<Vec<Result<Copied>>> {
        mirror::copy_many(self.session()?, scope, ids)
    }
}

impl Push for Imap {
    fn wait(&mut self, scope: &str, cursor: &[u8], time: Duration) -> Result<bool> {
        mirror::wait(self.session()?, scope, cursor, time)
    }
}

impl Sending for Imap {
    fn send(&mut self, mail: Outgoing) -> Result<Receipt> {
        // A mistyped setting is better refused before the mail leaves than reported after.
        sent_copy::Policy::from_settings()?;
        Ok(Receipt::new(smtp::send(&mail)?))
    }

    fn file_copy(&mut self, mail: Outgoing) -> Result<()> {
        match sent_copy::Policy::from_settings()? {
            sent_copy::Policy::Never => Ok(()),
            policy => sent_copy::file(self.session()?, &mail, policy),
        }
    }
}
