//! Fetches the mail that waits in a mirror's queue, and makes it ready to be stored.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use super::answering::is_outage;
use super::catching_up::Work;
use super::coverage::horizon;
use crate::abi::{Content, Copied, Message, Part};
use crate::accounts::Lane;
use crate::decode::{Cutter, Gist, Mail, into_parts};
use crate::error::{Error, Kind, Result};
use crate::heavy;
use crate::store::mirror::{Fetched, Links, NewCopy, Scope, Waiting, Wording};

const MAILS_AT_ONCE: usize = 500;

type Copies = Vec<(Waiting, Result<Copied>)>;

/// A mail that has been taken apart, and may still lack some of its text.
struct Parsed {
    copied: Copied,
    parts: Vec<Part>,
    mail: Mail,
}

impl Work<'_> {
    /// Fetches up to `most` of a scope's waiting mail, and tells whether there was any.
    pub async fn fetch(&self, scope: &Scope, most: usize) -> Result<bool> {
        self.fetch_for(scope, most, Duration::MAX).await
    }

    /// The same, but it asks for no more once `time` has passed.
    pub async fn fetch_for(&self, scope: &Scope, most: usize, time: Duration) -> Result<bool> {
        let began = Instant::now();
        let mut copies = self.ask(scope, most.min(MAILS_AT_ONCE), Vec::new()).await?;
        let (has_any, mut left) = (!copies.is_empty(), most);
        while !copies.is_empty() {
            left = if began.elapsed() < time { left.saturating_sub(copies.len()) } else { 0 };
            let taken = copies.iter().map(|(waiting, _)| waiting.ticket).collect();
            // The server works on the next while these are decoded.
            let (stored, next) =
                tokio::join!(self.store(scope.number, copies), self.ask(scope, left.min(MAILS_AT_ONCE), taken));
            copies = stored.and(next)?;
        }
        Ok(has_any)
    }

    async fn ask(&self, scope: &Scope, most: usize, taken: Vec<i64>) -> Result<Copies> {
        let number = scope.number;
        let mut waiting = self.file().read(move |copies| copies.next_waiting(number, most, &taken)).await?;
        while !waiting.is_empty() {
            let ids = waiting.iter().map(|waiting| waiting.id.clone()).collect();
            let provider = self.mirror.account.provider()?;
            let outcomes = provider.copy_many(self.lane, &scope.key, ids, self.deadline()).await;
            let nothing = || Error::other("The provider gave nothing for it.");
            match outcomes.and_then(|outcomes| if outcomes.is_empty() { Err(nothing()) } else { Ok(outcomes) }) {
                Ok(outcomes) => return Ok(waiting.into_iter().zip(outcomes).collect()),
                Err(error) if is_outage(&error) && !self.is_cut_by_a_mail(&error).await => return Err(error),
                Err(error) if waiting.len() == 1 => {
                    return Ok(waiting.into_iter().zip([Err(Error::other(error.message))]).collect());
                }
                // One mail may be at fault, and must not keep the others out.
                Err(_) => waiting.truncate(waiting.len() / 2),
            }
        }
        Ok(Vec::new())
    }

    /// Dovecot hangs up on a mail that it cannot read. So a link that was cut twice, and yet works, points to a mail.
    pub(super) async fn is_cut_by_a_mail(&self, error: &Error) -> bool {
        let survey = async { self.mirror.account.provider()?.survey(self.lane, self.deadline()).await };
        error.kind == Kind::Interrupted && self.lane == Lane::Following && survey.await.is_ok()
    }

    async fn store(&self, scope: i64, copies: Copies) -> Result<()> {
        let oldest = horizon(self.file().read(|copies| copies.progress()).await?.days);
        let largest = copies.iter().flat_map(|(_, copied)| copied).map(|copied| weight(&copied.message)).max();
        let first_pass = heavy::run(largest.unwrap_or(0), move || {
            let (mut ready, mut lacking, mut outage) = (Vec::new(), Vec::new(), None);
            for (waiting, copied) in copies {
                match copied.and_then(|copied| guarded(|| Ok(Parsed::of(copied)))) {
                    Ok(parsed) if oldest.is_some_and(|oldest| parsed.copied.message.arrival < oldest) => {
                        ready.push((waiting, Fetched::Unwanted))
                    }
                    Ok(parsed) if !parsed.mail.missing_text_parts().is_empty() => lacking.push((waiting, parsed)),
                    Err(error) if is_outage(&error) => outage = Some(error),
                    outcome => ready.push((waiting, fetched(outcome))),
                }
            }
            (ready, lacking, outage)
        });
        let (mut ready, lacking, mut outage) = first_pass.await?;
        for (waiting, parsed) in lacking {
            match self.complete(&waiting.id, parsed).await {
                Err(error) if is_outage(&error) => {
                    outage = Some(error);
                    break;
                }
                outcome => {
                    let weight = outcome.as_ref().map_or(0, |parsed| parsed.mail.weight());
                    ready.push((waiting, heavy::run(weight, || fetched(outcome)).await?));
                }
            }
        }
        let is_stuck = ready.is_empty();
        self.file().write(move |copies| copies.take_fetched(scope, ready)).await?;
        if !is_stuck {
            self.note_stored();
        }
        // What a busy server left out is still in the queue.
        outage.filter(|_| is_stuck).map_or(Ok(()), Err)
    }

    async fn complete(&self, id: &str, mut parsed: Parsed) -> Result<Parsed> {
        let missing = parsed.mail.missing_text_parts();
        let provider = self.mirror.account.provider()?;
        let bodies = provider.fetch_parts_in(self.lane, id, &missing, self.deadline()).await?;
        for (id, body) in missing.iter().zip(bodies) {
            parsed.parts.iter_mut().filter(|part| part.id == *id).for_each(|part| part.body = Some(body.clone()));
            parsed.mail.supply(id, body);
        }
        Ok(parsed)
    }
}

impl Parsed {
    fn of(mut copied: Copied) -> Self {
        let parts = into_parts(std::mem::replace(&mut copied.message.content, Content::Parts(Vec::new())));
        Self { mail: Mail::parse(Content::Parts(parts.clone())), parts, copied }
    }

    fn into_copy(self) -> Result<NewCopy> {
        let Self { copied: Copied { mut message, standing, preview, has_attachments, thread, .. }, parts, mail } = self;
        let preview = preview.as_deref().or(message.preview.as_deref());
        let gist = Gist::of(&mail, preview, has_attachments.or(message.has_attachments), &mut Cutter::for_list());
        let files = mail.attachments().into_iter().map(|file| file.filename).filter(|name| !name.is_empty());
        let wording = Wording { text: mail.body().plain, files: files.collect() };
        let envelope = mail.envelope();
        message.content = Content::Parts(mail.without_attachments(parts));
        let links = Links::of(envelope, thread);
        NewCopy::new((message, standing, links), (envelope, &gist, mail.is_bulk(), mail.list_id()), &wording)
            .map_err(|error| Error::other(format!("It could not be packed: {error}.")))
    }
}

fn fetched(parsed: Result<Parsed>) -> Fetched {
    match parsed.and_then(|parsed| guarded(|| parsed.into_copy())) {
        Ok(copy) => Fetched::Copy(Box::new(copy)),
        Err(error) if error.kind == Kind::NotFound => Fetched::Unwanted,
        Err(error) => Fetched::Failed(error.message),
    }
}

/// A mail that makes the decoder panic must not stop the filling for good.
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Error::other("It could not be decoded.")))
}

/// They are decoded one at a time, so the heaviest sets the need for memory.
fn weight(message: &Message) -> usize {
    message.content.size().saturating_mul(crate::decode::HTML_WEIGHT)
}
