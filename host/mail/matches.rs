//! One account's matches. Servers find an address inside longer ones too, so whole addresses are checked here.

use std::sync::Arc;

use tokio::time::Instant;

use super::folders::in_folder;
use super::summary::{Decoded, Summary};
use crate::abi::{Message, Position, Query, note};
use crate::accounts::Account;
use crate::decode::{Envelope, WholeAddress};
use crate::error::{Kind, Result};
use crate::heavy;

/// How many mails of other addresses one call looks through.
const MAX_PASSED_OVER: usize = 1000;
/// The page size once the first page has proved too short.
const FURTHER_PAGE: u32 = 100;
const MAX_WARNINGS: usize = 20;

/// The whole addresses that a mail must have.
#[derive(Clone, Default)]
pub struct People {
    pub senders: Vec<WholeAddress>,
    pub recipients: Vec<WholeAddress>,
    /// Senders that it must not have.
    pub unwanted: Vec<WholeAddress>,
}

pub struct Match {
    pub arrival: i64,
    pub id: String,
    pub summary: Summary,
    /// How relevant it is, if that was asked.
    pub score: u32,
    pub warnings: Vec<String>,
}

#[derive(Default)]
pub struct Matches {
    /// One more than the limit at most.
    pub found: Vec<Match>,
    /// The last mail that was looked at, if older matches may follow.
    pub end: Option<Position>,
    /// What could not be searched.
    pub warnings: Vec<String>,
    /// Whether the page is short because too much mail had to be passed over.
    pub is_cut_short: bool,
    /// Only a mirror counts. The flag says that there may be more.
    pub total: Option<(usize, bool)>,
    pub near_words: Vec<String>,
    /// Set when a mirror has no more, and mail from before this time is on the server alone.
    pub horizon: Option<i64>,
}

struct Candidate {
    mail: Match,
    is_from_senders: bool,
    is_to_recipients: bool,
}

pub async fn find(account: &Arc<Account>, query: Query, people: &People, deadline: Instant) -> Result<Matches> {
    let mut matches = Matches::default();
    match matches.collect(account, query, people, deadline).await {
        Err(error) if matches.end.is_none() => return Err(error),
        Err(error) => matches.warnings.push(format!("The search stopped early; nextCursor continues it. {error}")),
        Ok(()) => {}
    }
    Ok(matches)
}

impl Match {
    pub fn new(account: &Account, arrival: i64, (summary, warnings): (Summary, Vec<String>)) -> Self {
        let named = |warning| format!("{}: message {}: {warning}", account.name, summary.id);
        Self { arrival, id: summary.id.clone(), warnings: warnings.into_iter().map(named).collect(), summary, score: 0 }
    }
}

impl Matches {
    async fn collect(
        &mut self,
        account: &Arc<Account>,
        mut query: Query,
        people: &People,
        deadline: Instant,
    ) -> Result<()> {
        let (limit, mut passed_over) = (query.limit as usize, 0);
        let last_start = deadline - deadline.duration_since(Instant::now()) / 4;
        loop {
            let search = |folder| {
                let query = Query { folder, ..query.clone() };
                async move { account.provider()?.search(&query, deadline).await }
            };
            let mut page = in_folder(account, query.folder.clone(), deadline, search).await?;
            let more = page.more || page.messages.len() > query.limit as usize;
            page.messages.truncate(query.limit as usize);
            self.warn(&page.warnings);
            if page.messages.is_empty() {
                let is_unexplained = more && self.warnings.is_empty();
                self.warnings
                    .extend(is_unexplained.then(|| "The search stopped early, so mail may be missing.".into()));
                self.end.take_if(|_| !more);
                return Ok(());
            }
            for candidate in candidates(account, page.messages, people).await? {
                self.is_cut_short = passed_over >= MAX_PASSED_OVER || passed_over > 0 && Instant::now() > last_start;
                if self.is_cut_short {
                    return Ok(());
                }
                let is_wanted = candidate.is_wanted(account, people, deadline).await?;
                self.end = Some(Position { arrival: candidate.mail.arrival, id: Some(candidate.mail.id.clone()) });
                passed_over += usize::from(!is_wanted);
                self.found.extend(is_wanted.then_some(candidate.mail));
                if self.found.len() > limit {
                    return Ok(());
                }
            }
            self.end.take_if(|_| !more);
            if !more || passed_over == 0 || self.found.len() == limit {
                return Ok(());
            }
            (query.after, query.limit) = (self.end.clone(), FURTHER_PAGE);
        }
    }

    fn warn(&mut self, warnings: &[String]) {
        let rest = warnings.len().saturating_sub(MAX_WARNINGS);
        let rest = (rest > 0).then(|| format!("{rest} more warnings are left out."));
        for warning in warnings.iter().take(MAX_WARNINGS).map(|warning| note(warning)).chain(rest) {
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
    }
}

impl Candidate {
    async fn is_wanted(&self, account: &Arc<Account>, people: &People, deadline: Instant) -> Result<bool> {
        if !self.is_from_senders || self.is_to_recipients {
            return Ok(self.is_from_senders);
        }
        // A list need not show Cc and Bcc.
        match account.provider()?.fetch(&self.mail.id, false, deadline).await {
            Ok(message) => Ok(candidates(account, vec![message], people).await?.iter().any(|it| it.is_to_recipients)),
            Err(error) if error.kind == Kind::NotFound => Ok(false),
            Err(error) => Err(error),
        }
    }
}

impl People {
    pub fn is_empty(&self) -> bool {
        self.senders.is_empty() && self.recipients.is_empty() && self.unwanted.is_empty()
    }
}

async fn candidates(account: &Arc<Account>, messages: Vec<Message>, people: &People) -> Result<Vec<Candidate>> {
    let (account, People { senders, recipients, unwanted }) = (account.clone(), people.clone());
    let candidate = move |message: Decoded| {
        let Envelope { from, to, cc, bcc, .. } = message.mail.envelope();
        Candidate {
            is_from_senders: senders.iter().all(|sender| sender.is_among(from))
                && !unwanted.iter().any(|sender| sender.is_among(from)),
            is_to_recipients: recipients.iter().all(|recipient| recipient.is_among(to.iter().chain(cc).chain(bcc))),
            mail: Match::new(&account, message.arrival, message.summary(&account)),
        }
    };
    // They are decoded one at a time, so the largest sets the need for memory.
    let bytes = messages.iter().map(|message| message.content.size()).max().unwrap_or(0);
    heavy::run(bytes, move || messages.into_iter().map(Decoded::from).map(candidate).collect()).await
}
