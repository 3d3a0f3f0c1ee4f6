//! Looks for people by searching the server's mail, which costs a round trip and some quota for each spelling.

use std::collections::{BTreeMap, HashSet};

use tokio::time::Instant;

use super::Known;
use super::ranking::{Sought, contacts};
use crate::abi::{Criterion, Message, Query, note};
use crate::accounts::Account;
use crate::error::{Kind, Result};
use crate::heavy;
use crate::mail::summary::Decoded;
use crate::store::mirror::{Dealings, Named};
use crate::text::{first_chars, is_unspaced, spellings};

const MAILS_IN_A_SEARCH: u32 = 40;
const MAX_SPELLINGS: usize = 12;
const MAX_CHECKED_SENDERS: usize = 10;

#[derive(Default)]
struct Tally {
    /// By address and name.
    dealings: BTreeMap<(String, String), Dealings>,
    counted: HashSet<String>,
    /// The id of one mail from each sender.
    samples: BTreeMap<String, String>,
    warnings: Vec<String>,
}

pub async fn dealings(
    account: &Account,
    sought: &Sought,
    is_wanted: impl Fn(&str) -> bool,
    deadline: Instant,
) -> Result<Known> {
    let longest = sought.typed.iter().max_by_key(|word| word.len()).map_or("", String::as_str);
    // A server minds the space in a Japanese name, and few family names are longer than two characters.
    let word = if longest.starts_with(is_unspaced) { first_chars(longest, 2) } else { longest };
    let (mut tally, last_start) = (Tally::default(), deadline - deadline.duration_since(Instant::now()) / 3);
    let wanted =
        |tally: &Tally| tally.dealings.values().filter(|one| is_wanted(&one.address)).cloned().collect::<Vec<_>>();
    tally.search(account, word, deadline).await?;
    // Servers mind accents too. Other spellings are tried until someone turns up who has been written to.
    for spelling in spellings(word, MAX_SPELLINGS).iter().filter(|_| !word.contains('@')) {
        if contacts(wanted(&tally), sought).first().is_some_and(|best| best.sent > 0) {
            break;
        } else if Instant::now() > last_start || tally.search(account, spelling, deadline).await.is_err() {
            tally.warn("Not every spelling of the name could be searched for.".into());
            break;
        }
    }
    // A list need not show the headers that tell a newsletter from a person's mail.
    for stranger in contacts(wanted(&tally), sought).iter().filter(|one| one.sent == 0).take(MAX_CHECKED_SENDERS) {
        let Some(id) = tally.samples.get(&stranger.address).filter(|_| Instant::now() < last_start) else { continue };
        let Ok(message) = account.provider()?.fetch(id, false, deadline).await else { continue };
        if heavy::run(message.content.size(), || Decoded::from(message).mail.is_bulk()).await? {
            tally.dealings.retain(|(address, _), _| *address != stranger.address);
        }
    }
    Ok((wanted(&tally), tally.warnings))
}

impl Tally {
    async fn search(&mut self, account: &Account, word: &str, deadline: Instant) -> Result<()> {
        for (folder, criterion) in
            [(Some("sent"), Criterion::Recipient(word.into())), (None, Criterion::Sender(word.into()))]
        {
            let (folder, criteria, is_sent) = (folder.map(Into::into), vec![criterion], folder.is_some());
            let query = Query { folder, criteria, limit: MAILS_IN_A_SEARCH, after: None, extras: Vec::new() };
            let mut page = match account.provider()?.search(&query, deadline).await {
                Err(error) if is_sent && error.kind == Kind::NotFound => continue,
                outcome => outcome?,
            };
            page.warnings.iter().take(3).for_each(|warning| self.warn(note(warning)));
            if page.more {
                self.warn(format!("Without a mirror, only the newest {MAILS_IN_A_SEARCH} mails that fit are counted."));
            }
            page.messages.retain(|message| self.counted.insert(message.id.clone()));
            let size = page.messages.iter().map(|message| message.content.size()).max().unwrap_or(0);
            for (id, arrival, people) in
                heavy::run(size, || page.messages.into_iter().map(people_in).collect::<Vec<_>>()).await?
            {
                if let Some(sender) = people.iter().find(|one| one.is_sender) {
                    self.samples.entry(sender.address.clone()).or_insert(id);
                }
                people.into_iter().for_each(|one| self.count(one, arrival, is_sent));
            }
        }
        Ok(())
    }

    fn count(&mut self, Named { address, name, is_sender }: Named, at: i64, is_sent: bool) {
        let new = Dealings { address, name, sent: 0, received: 0, mentions: 0, first: at, last: at };
        let one = self.dealings.entry((new.address.clone(), new.name.clone())).or_insert(new);
        one.sent += u32::from(is_sent && !is_sender);
        one.received += u32::from(is_sender);
        (one.mentions, one.first, one.last) = (one.mentions + 1, one.first.min(at), one.last.max(at));
    }

    fn warn(&mut self, warning: String) {
        crate::decode::note(&mut self.warnings, warning);
    }
}

fn people_in(message: Message) -> (String, i64, Vec<Named>) {
    let message = Decoded::from(message);
    let is_personal = !message.mail.is_bulk() && !message.is_marked("draft");
    let people = if is_personal { Named::all_in(message.mail.envelope()) } else { Vec::new() };
    (message.id, message.arrival, people)
}
