//! An invented mailbox to try mailbay with: that of the timber merchant Bengtssons Trävaror.

mod changes;
mod folders;
mod mailbox;
mod matching;
mod samples;

use mailbay_sdk::provider::{
    Action, Alias, Aliases, Draft, Drafts, Folder, Message, Organise, Page, Profile, Provider, Query, Threads,
};
use mailbay_sdk::{Error, Manifest, Result};

use mailbox::Mail;
use samples::DRAFTS;

#[derive(Default)]
pub struct Demo;

mailbay_sdk::export_provider!(Demo: Aliases, Threads, Organise, FolderChanges, Drafts, Changes);

impl Provider for Demo {
    fn describe() -> Manifest {
        mailbay_sdk::manifest!("demo").authserv_id("*", "mx.bengtssons.example")
    }

    fn check(&mut self) -> Result<Profile> {
        Ok(Profile::new(Some("info@bengtssons.example".into())))
    }

    fn folders(&mut self) -> Result<Vec<Folder>> {
        let mails = mailbox::all()?;
        let folder = |(name, role): &folders::Named| {
            let total = mails.iter().filter(|mail| mail.is_in(name)).count() as u64;
            Folder::new(name, role.as_deref(), total, unread(&mails, name))
        };
        Ok(folders::all()?.iter().map(folder).collect())
    }

    fn count_unread(&mut self, folder: &str) -> Result<u64> {
        Ok(unread(&mailbox::all()?, &folders::name_of(folder)?))
    }

    fn search(&mut self, query: Query) -> Result<Page> {
        let folder = query.folder.as_deref().map(folders::name_of).transpose()?;
        let mut found = Vec::new();
        for mail in mailbox::all()? {
            let mut is_match = folder.as_ref().map_or(!mail.is_thrown_away(), |name| mail.is_in(name))
                && query.after.as_ref().is_none_or(|position| matching::comes_after(&mail, position));
            for criterion in &query.criteria {
                is_match &= matching::meets(&mail, criterion)?;
            }
            found.extend(is_match.then(|| mail.to_message()));
        }
        let more = found.len() > query.limit as usize;
        found.truncate(query.limit as usize);
        Ok(Page::new(found, more))
    }

    fn fetch(&mut self, id: &str, _whole: bool) -> Result<Message> {
        mailbox::find(&mailbox::all()?, id).map(Mail::to_message)
    }
}

impl Aliases for Demo {
    fn aliases(&mut self) -> Result<Vec<Alias>> {
        let name = Some("Bengtssons Trävaror".into());
        Ok(vec![Alias::new("order@bengtssons.example", name)])
    }
}

impl Threads for Demo {
    fn thread(&mut self, id: &str) -> Result<Page> {
        let mails = mailbox::all()?;
        let asked = mailbox::find(&mails, id)?;
        let conversation = matching::conversation(asked);
        let is_shown = |mail: &Mail| !mail.is_thrown_away() || mail.is_in(&asked.place.folder);
        let belongs = |mail: &&Mail| is_shown(mail) && matching::conversation(mail) == conversation;
        Ok(Page::new(mails.iter().filter(belongs).map(Mail::to_message).collect(), false))
    }
}

impl Organise for Demo {
    fn modify(&mut self, ids: &[String], action: Action) -> Result<Vec<Result<Option<String>>>> {
        let destination = match &action {
            Action::Archive => folders::name_of("archive")?,
            Action::Trash => folders::name_of("trash")?,
            Action::Move(folder) => folders::name_of(folder)?,
            _ => String::new(),
        };
        let mails = mailbox::all()?;
        let modify = |id: &String| {
            mailbox::change(mailbox::find(&mails, id)?, |place| match action {
                Action::MarkRead | Action::MarkUnread => place.is_unread = action == Action::MarkUnread,
                Action::Flag | Action::Unflag => place.is_flagged = action == Action::Flag,
                Action::Archive | Action::Trash | Action::Move(_) => place.folder.clone_from(&destination),
            })?;
            Ok(None)
        };
        Ok(ids.iter().map(modify).collect())
    }

    /// A note is the opposite mark, or the folder's name after a slash.
    fn ways_back(&mut self, ids: &[String], action: Action) -> Result<Vec<Result<Option<String>>>> {
        let mails = mailbox::all()?;
        let note = |Mail { place, .. }: &Mail| match action {
            Action::MarkRead => place.is_unread.then(|| "unread".into()),
            Action::MarkUnread => (!place.is_unread).then(|| "read".into()),
            Action::Flag => (!place.is_flagged).then(|| "unflagged".into()),
            Action::Unflag => place.is_flagged.then(|| "flagged".into()),
            Action::Archive | Action::Trash | Action::Move(_) => Some(format!("/{}", place.folder)),
        };
        Ok(ids.iter().map(|id| mailbox::find(&mails, id).map(note)).collect())
    }

    fn restore(&mut self, ids: &[String], way_back: &str) -> Result<Vec<Result<Option<String>>>> {
        self.modify(ids, Action::back_to(way_back)?)
    }

    fn mark_answered(&mut self, ids: &[String]) -> Result<Vec<Result<Option<String>>>> {
        let mails = mailbox::all()?;
        let mark = |id: &String| mailbox::change(mailbox::find(&mails, id)?, |place| place.is_answered = true);
        Ok(ids.iter().map(|id| mark(id).map(|()| None)).collect())
    }
}

impl Drafts for Demo {
    fn save_draft(&mut self, draft: Draft) -> Result<String> {
        draft.replaces.as_deref().map(require_draft).transpose()?;
        let id = mailbox::add_draft(&draft.raw, matching::first_recipient(&draft.raw).as_deref())?;
        draft.replaces.as_deref().map(mailbox::remove_draft).transpose()?;
        Ok(id)
    }

    fn discard_draft(&mut self, id: &str) -> Result<()> {
        require_draft(id)?;
        mailbox::remove_draft(id)
    }
}

fn unread(mails: &[Mail], folder: &str) -> u64 {
    mails.iter().filter(|mail| mail.is_in(folder) && mail.place.is_unread).count() as u64
}

/// A received mail that was moved to Drafts is no draft, and must not be erased as one.
fn require_draft(id: &str) -> Result<()> {
    let was_received = samples::SAMPLES.iter().any(|sample| sample.id == id && sample.folder != DRAFTS);
    if mailbox::find(&mailbox::all()?, id)?.is_in(DRAFTS) && !was_received {
        return Ok(());
    }
    Err(Error::invalid(format!("The message {id:?} is not a draft.")).suggest("List the drafts folder to find one."))
}
