//! Asking many folders in one round trip. A folder whose answer is in any way irregular is left out
//! of the result, for the caller to ask by itself.

use mailbay_sdk::Result;

use crate::folders::Mailbox;
use crate::session::{Open, Session, join_sections, section_fetches};
use crate::wire::{Command, Fetched, Replies, uid_set};

/// Keeps a write within the socket's buffers, so that neither side waits for the other to read.
const BYTES_PER_WRITE: usize = 32 << 10;

/// What a sweep found in one folder.
pub struct Swept<'a> {
    pub folder: &'a Mailbox,
    pub open: Open,
    pub uids: Vec<u32>,
    /// Empty until they are fetched.
    pub messages: Vec<Fetched>,
}

impl Session {
    /// The matches of all the `searches` of each folder.
    pub fn search_each<'a>(
        &mut self,
        folders: impl IntoIterator<Item = &'a Mailbox>,
        searches: impl Fn(&Mailbox) -> Vec<Command>,
    ) -> Result<Vec<Swept<'a>>> {
        let visits: Vec<_> = folders.into_iter().map(|folder| (folder, searches(folder))).collect();
        let answers = visits.iter().zip(self.sweep(&visits)?).filter_map(|(&(folder, _), answer)| {
            let (open, replies) = answer?;
            let uids =
                if open.exists == 0 && replies.check().is_err() { Vec::new() } else { replies.matches().ok()? };
            Some(Swept { folder, open, uids, messages: Vec::new() })
        });
        Ok(answers.collect())
    }

    pub fn fetch_each(&mut self, swept: &mut Vec<Swept>, items: &str) -> Result<()> {
        let fetch =
            |one: &Swept| Vec::from_iter((!one.uids.is_empty()).then(|| Command::fetch(&uid_set(&one.uids), items)));
        swept.iter_mut().for_each(|one| one.messages.clear());
        self.revisit(swept, fetch, |one, replies| {
            one.messages = replies.messages(&one.uids).0;
            one.messages.sort_by_key(|message| std::cmp::Reverse(message.order()));
            one.messages.len() == one.uids.len()
        })
    }

    /// As [`Session::add_sections`].
    pub fn add_sections_to_each(
        &mut self,
        swept: &mut Vec<Swept>,
        items: fn(&Fetched) -> Option<String>,
    ) -> Result<()> {
        let fetch = |one: &Swept| section_fetches(&one.messages, items);
        self.revisit(swept, fetch, |one, replies| {
            join_sections(&mut one.messages, replies);
            true
        })
    }

    /// `take` tells whether the replies were complete.
    fn revisit(
        &mut self,
        swept: &mut Vec<Swept>,
        commands: impl Fn(&Swept) -> Vec<Command>,
        take: impl Fn(&mut Swept, Replies) -> bool,
    ) -> Result<()> {
        let mut visits: Vec<_> = swept.iter().map(|one| (one.folder, commands(one))).collect();
        visits.retain(|(_, commands)| !commands.is_empty());
        let mut answers = visits.iter().zip(self.sweep(&visits)?).peekable();
        swept.retain_mut(|one| match answers.next_if(|((folder, _), _)| folder.key == one.folder.key) {
            Some((_, Some((open, replies)))) => {
                open.validity == one.open.validity && !replies.is_damaged() && take(one, replies)
            }
            Some((_, None)) => false,
            None => true,
        });
        Ok(())
    }

    fn sweep(&mut self, mut visits: &[(&Mailbox, Vec<Command>)]) -> Result<Vec<Option<(Open, Replies)>>> {
        let mut answers = Vec::new();
        while !visits.is_empty() {
            let (mut batch, mut bytes) = (Vec::new(), 0);
            while bytes < BYTES_PER_WRITE
                && let Some((folder, commands)) = visits.split_off_first()
            {
                bytes += folder.wire_name.len() + commands.iter().map(Command::size).sum::<usize>();
                batch.push((*folder, &commands[..]));
            }
            answers.extend(self.open_each(&batch, false)?.into_iter().map(Result::ok));
        }
        Ok(answers)
    }
}
