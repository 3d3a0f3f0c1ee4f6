//! Fetches and reads attachments, once a mirror has all of the mail's own text.

use std::time::{Duration, Instant};

use super::answering::is_outage;
use super::catching_up::Work;
use crate::abi::{Content, Message};
use crate::decode::{Attachment, Mail};
use crate::error::{Error, Kind, Result};
use crate::extract::Extracted;
use crate::heavy;
use crate::store::mirror::{Copies, FileTexts, Outcome, Reading, Unread};
use crate::text::first_chars;

const MAX_FILE_BYTES: u64 = 10 << 20;
const MAX_FILES_OF_A_MAIL: usize = 20;
/// Of each attachment: about 150 pages.
const MAX_CHARS: usize = 500_000;
/// After such a stretch, new mail gets its turn.
const MAILS_IN_A_STRETCH: u32 = 100;
const STRETCH_TIME: Duration = Duration::from_secs(2);

/// What the attachments of one mail gave.
#[derive(Default)]
struct Found {
    texts: FileTexts,
    /// Each file's name and type, those inside others too.
    kinds: Vec<(String, String)>,
    /// The names of the files inside wrappers, which count as the mail's own.
    unwrapped: Vec<String>,
    has_gaps: bool,
}

impl Work<'_> {
    /// Sees to it that what another extractor has read, or nobody could fetch, is read again.
    pub async fn review_attachments(&self) -> Result<()> {
        let extractors = self.mirror.extractors.clone();
        let review = move |copies: &Copies| {
            copies.review_readings(&extractors.fingerprint(), |kinds| extractors.fingerprint_for(kinds))
        };
        self.file().write(review).await
    }

    /// Reads those of some mails, and tells whether any were waiting.
    pub async fn read_attachments(&self) -> Result<bool> {
        let (began, mut readings, mut outcome) = (Instant::now(), Vec::new(), Ok(true));
        for unread in self.file().read(|copies| copies.next_unread(MAILS_IN_A_STRETCH)).await? {
            match self.read_one(unread).await {
                Ok(reading) => readings.push(reading),
                Err(error) => outcome = Err(error),
            }
            if outcome.is_err() || began.elapsed() > STRETCH_TIME {
                break;
            }
        }
        if readings.is_empty() {
            return outcome.map(|_| false);
        }
        self.file().write(|copies| copies.take_readings(readings)).await?;
        self.note_stored();
        outcome
    }

    async fn read_one(&self, unread: Unread) -> Result<Reading> {
        let id = unread.id.clone();
        let Some(stored) = self.file().read(move |copies| copies.message(&id)).await? else {
            return Ok(Reading::unfetched(unread));
        };
        let is_cut = stored.marks.iter().any(|mark| mark == "truncated");
        let (stored, attachments) = parsed(stored.content).await?;
        let found = match self.find_texts(&unread, &attachments).await {
            Ok(found) => found,
            // One large or odd mail must not keep the others unread.
            Err(error) if is_outage(&error) && !self.is_cut_by_a_mail(&as_cut(&error)).await => return Err(error),
            Err(error) => {
                tracing::debug!(account = %self.mirror.account.name, "The attachments of {} were not read. {error}", unread.id);
                return Ok(Reading::unfetched(unread));
            }
        };
        let names = attachments.into_iter().map(|file| file.filename).chain(found.unwrapped);
        let names = names.filter(|name| !name.is_empty()).collect();
        let (extractors, size) = (self.mirror.extractors.clone(), found.texts.iter().map(|(_, text)| text.len()).sum());
        let pack = move || {
            let kinds = (&found.kinds[..], extractors.fingerprint_for(&found.kinds));
            Reading::new((unread, stored.envelope()), kinds, (names, &found.texts), found.has_gaps || is_cut)
        };
        heavy::run(size, pack).await?.map_err(|error| Error::other(format!("A text could not be packed: {error}.")))
    }

    async fn find_texts(&self, unread: &Unread, attachments: &[Attachment]) -> Result<Found> {
        let (extractors, mut found) = (&self.mirror.extractors, Found::default());
        found.kinds = attachments.iter().map(|file| (file.filename.clone(), file.mime_type.clone())).collect();
        let readable = attachments.iter().filter(|file| extractors.can_read(&file.filename, &file.mime_type));
        let wanted: Vec<_> =
            readable.clone().filter(|file| file.size <= MAX_FILE_BYTES).take(MAX_FILES_OF_A_MAIL).collect();
        found.has_gaps = wanted.len() < readable.count();
        if wanted.is_empty() {
            return Ok(found);
        }
        let (mut mail, _) = parsed(self.copy_again(unread).await?.content).await?;
        for attachment in wanted {
            if let Some(part) = mail.missing_attachment_part(&attachment.id) {
                let (provider, parts) = (self.mirror.account.provider()?, [part]);
                let bodies = provider.fetch_parts_in(self.lane, &unread.id, &parts, self.deadline()).await?;
                parts.iter().zip(bodies).for_each(|(part, body)| mail.supply(part, body));
            }
            let id = attachment.id.clone();
            let file;
            (file, mail) = heavy::run(mail.size(), move || (mail.attached_file(&id), mail)).await?;
            let file = file.ok_or_else(|| Error::other("The server did not give an attachment."))?;
            let name = file.name_or_default();
            found.add(
                &name,
                extractors.is_wrapper(&file.name, &file.mime_type),
                extractors.read_in_background(file).await,
            );
        }
        Ok(found)
    }

    /// The mirror keeps no attachment, and of a mail that came raw it does not know the provider's ids of the parts.
    async fn copy_again(&self, unread: &Unread) -> Result<Message> {
        let provider = self.mirror.account.provider()?;
        let mut copies = provider.copy_many(self.lane, &unread.scope, vec![unread.id.clone()], self.deadline()).await?;
        Ok(copies.pop().ok_or_else(|| Error::other("The provider gave nothing for it."))??.message)
    }
}

impl Found {
    fn add(&mut self, name: &str, is_wrapper: bool, extracted: Extracted) {
        let mut room = MAX_CHARS;
        for (inside, text) in &extracted.texts {
            let kept = first_chars(text, room);
            room -= kept.chars().count();
            self.has_gaps |= kept.len() < text.len();
            // What lies in a wrapper is listed as an attachment by itself.
            let listed = inside.split('/').next().filter(|inside| is_wrapper && !inside.is_empty());
            self.texts.push((listed.unwrap_or(name).into(), format!("{inside}\n{kept}")));
        }
        self.unwrapped.extend(extracted.inside.iter().filter(|_| is_wrapper).map(|(name, _)| name.clone()));
        self.kinds.extend(extracted.inside);
        self.has_gaps |= extracted.has_gaps;
    }
}

async fn parsed(content: Content) -> Result<(Mail, Vec<Attachment>)> {
    let size = content.size();
    let parse = || {
        let mail = Mail::parse(content);
        let attachments = mail.attachments();
        (mail, attachments)
    };
    heavy::run(size, parse).await
}

/// A transfer that takes too long on a link that works is that mail's fault too.
fn as_cut(error: &Error) -> Error {
    Error { kind: if error.kind == Kind::Timeout { Kind::Interrupted } else { error.kind }, ..error.clone() }
}

/// What a search for words must say of attachments that it could not look into.
pub fn unsearched_files(copies: &Copies, has_hits: bool) -> Outcome<Option<String>> {
    let mails = |count| if count == 1 { "1 mail".into() } else { format!("{count} mails") };
    let waiting = copies.count_unread_files()?;
    if waiting > 0 {
        return Ok(Some(format!(
            "The attachments of {} are not read yet, so words in them are not found.",
            mails(waiting)
        )));
    }
    let unreadable = if has_hits { 0 } else { copies.count_unreadable_files()? };
    Ok((unreadable > 0).then(|| {
        format!(
            "Attachments of {} could not be searched, being scans, locked, damaged or too large.",
            mails(unreadable)
        )
    }))
}
