//! Finds and fetches a mail's attachments, and those that a wrapper such as `winmail.dat` carries.

use super::Service;
use super::summary::Decoded;
use crate::accounts::Account;
use crate::decode::{Attachment, File, Mail};
use crate::error::{Error, Kind, Result};
use crate::heavy;

/// A mail has one. More would only make a listing slow.
const MAX_WRAPPERS: usize = 3;

impl Service {
    /// The files inside a wrapper follow it, with ids such as `2/1`.
    pub(super) async fn list_attachments(
        &self,
        account: &Account,
        message: &mut Decoded,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Attachment>> {
        let (mut listed, mut wrappers, mut current) = (Vec::new(), 0, None);
        for attachment in self.with_mail(message, Mail::attachments).await? {
            listed.push(attachment.clone());
            if !self.extractors.is_wrapper(&attachment.filename, &attachment.mime_type) {
                continue;
            }
            wrappers += 1;
            let unpack = async {
                if wrappers > MAX_WRAPPERS {
                    return Err(Error::other(format!("Only {MAX_WRAPPERS} such files of a mail are unpacked.")));
                }
                // A mirror has no attachment's content, and may not know the provider's ids of the parts.
                let is_here =
                    message.mail.missing_attachment_part(&attachment.id).is_none() && !message.is_marked("truncated");
                let holder = match (is_here, &mut current) {
                    (true, _) => &mut *message,
                    (_, Some(fetched)) => fetched,
                    (_, none) => none.insert(self.fetch_complete(account, &message.id).await?),
                };
                self.extractors.unpack(self.attached_file(account, holder, &attachment.id).await?, self.deadline).await
            };
            let name = attachment.name_or_default();
            match unpack.await {
                Ok((files, left_out)) => {
                    listed.extend(files.into_iter().zip(1..).map(|(file, number)| Attachment {
                        id: format!("{}/{number}", attachment.id),
                        mime_type: file.likely_type().into(),
                        size: file.bytes.len() as u64,
                        filename: file.name,
                        content_id: None,
                        embedded: false,
                    }));
                    warnings.extend(left_out.iter().map(|warning| format!("{name}: {warning}")));
                }
                Err(error) => warnings.push(format!("The files inside {name} are not listed. {}", error.message)),
            }
        }
        Ok(listed)
    }

    /// By any id of [`Self::list_attachments`], with a warning if it may not be what was sent.
    pub(super) async fn listed_file(&self, account: &Account, email_id: &str, id: &str) -> Result<(File, Vec<String>)> {
        let mut message = self.fetch_complete(account, email_id).await?;
        let (own_id, number) = id.split_once('/').map_or((id, None), |(wrapper, number)| (wrapper, Some(number)));
        let file = self.attached_file(account, &mut message, own_id).await?;
        let own_id = own_id.to_owned();
        let warnings =
            Vec::from_iter(self.with_mail(&mut message, move |mail| mail.attachment_warning(&own_id)).await?);
        let Some(number) = number else { return Ok((file, warnings)) };
        let index = number.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        let index = index.filter(|_| self.extractors.is_wrapper(&file.name, &file.mime_type)).ok_or_else(unknown_id)?;
        let mut file =
            self.extractors.unpack(file, self.deadline).await?.0.into_iter().nth(index).ok_or_else(unknown_id)?;
        file.mime_type = file.likely_type().into();
        Ok((file, warnings))
    }

    /// Of a mail that came cut short, attachments would be damaged or missing.
    pub(super) async fn fetch_complete(&self, account: &Account, id: &str) -> Result<Decoded> {
        let message = self.decode(account.provider()?.fetch(id, false, self.deadline).await?).await?;
        if !message.is_marked("truncated") {
            return Ok(message);
        }
        self.decode(account.provider()?.fetch(id, true, self.deadline).await?).await
    }

    pub(super) async fn attached_file(&self, account: &Account, message: &mut Decoded, id: &str) -> Result<File> {
        let missing = message.mail.missing_attachment_part(id);
        self.supply(account, message, missing.as_slice()).await?;
        let id = id.to_owned();
        self.with_mail(message, move |mail| mail.attached_file(&id)).await?.ok_or_else(|| match missing {
            Some(_) => Error::other("The server did not give the attachment."),
            None => unknown_id(),
        })
    }

    /// Lends the mail to heavy work.
    pub(super) async fn with_mail<T: Send + 'static>(
        &self,
        message: &mut Decoded,
        work: impl FnOnce(&Mail) -> T + Send + 'static,
    ) -> Result<T> {
        let mail = std::mem::take(&mut message.mail);
        let outcome;
        (outcome, message.mail) = self.in_time(heavy::run(mail.size(), move || (work(&mail), mail))).await?;
        Ok(outcome)
    }
}

fn unknown_id() -> Error {
    Error::new(Kind::NotFound, "This message has no attachment with that id.")
        .suggest("Call get_email_detail with include_attachments to see the ids.")
}
