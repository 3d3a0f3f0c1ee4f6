//! Gives an attachment in the form that a model can use, or saves it.

use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::summary::Decoded;
use super::{Service, files};
use crate::accounts::Account;
use crate::decode::{Attachment, Cutter, HTML_WEIGHT, Mail};
use crate::error::{Error, Kind, Result};
use crate::heavy;

const MAX_INLINE_TEXT_BYTES: usize = 200_000;
/// Claude Desktop refuses a result of over 1 MB.
const MAX_RESULT_BYTES: usize = 900_000;
/// What models take as image content.
const PICTURE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AttachmentArguments {
    email_id: String,
    account_name: String,
    /// From get_email_detail with include_attachments.
    attachment_id: String,
    /// Save it as a file even if it could be shown.
    #[serde(default)]
    save: bool,
}

pub struct Download {
    pub description: Value,
    /// Its media type and bytes.
    pub picture: Option<(String, Vec<u8>)>,
}

impl Service {
    pub async fn get_attachment(&self, arguments: AttachmentArguments) -> Result<Download> {
        let account = self.accounts.named(&arguments.account_name)?;
        account.track(self.download(&account, &arguments)).await
    }

    async fn download(&self, account: &Account, arguments: &AttachmentArguments) -> Result<Download> {
        let mut message =
            self.decode(account.provider()?.fetch(&arguments.email_id, false, self.deadline).await?).await?;
        self.complete(account, &mut message).await?;
        let id = arguments.attachment_id.clone();
        let find = move |mail: &Mail| mail.attachments().into_iter().find(|attachment| attachment.id == id);
        let attachment = self.with_mail(&mut message, 0, find).await?;
        let attachment = attachment.ok_or_else(|| {
            Error::new(Kind::NotFound, "This message has no attachment with that id.")
                .suggest("Call get_email_detail with include_attachments to see the ids.")
        })?;
        let bytes = self.attachment_bytes(account, &mut message, &attachment).await?;
        let (must_save, folder) = (arguments.save, self.settings.files_dir.clone());
        let as_text = HTML_WEIGHT * bytes.len().min(MAX_INLINE_TEXT_BYTES);
        self.with_mail(&mut message, as_text, move |mail| present(mail, attachment, bytes, must_save, &folder)).await?
    }

    /// Lends the mail to heavy work, whose cost is that of the mail's bytes and `extra` more.
    async fn with_mail<T: Send + 'static>(
        &self,
        message: &mut Decoded,
        extra: usize,
        work: impl FnOnce(&Mail) -> T + Send + 'static,
    ) -> Result<T> {
        let mail = std::mem::take(&mut message.mail);
        let outcome;
        (outcome, message.mail) = self.in_time(heavy::run(mail.size() + extra, move || (work(&mail), mail))).await?;
        Ok(outcome)
    }

    /// Of a mail that came cut short, attachments would be damaged or missing.
    pub(super) async fn complete(&self, account: &Account, message: &mut Decoded) -> Result<()> {
        if message.is_marked("truncated") {
            *message = self.decode(account.provider()?.fetch(&message.id, true, self.deadline).await?).await?;
        }
        Ok(())
    }

    pub(super) async fn attachment_bytes(
        &self,
        account: &Account,
        message: &mut Decoded,
        attachment: &Attachment,
    ) -> Result<Vec<u8>> {
        let missing = message.mail.missing_attachment_part(&attachment.id);
        self.supply(account, message, missing.as_slice()).await?;
        let id = attachment.id.clone();
        let bytes = self.with_mail(message, 0, move |mail| mail.attachment_bytes(&id)).await?;
        bytes.ok_or_else(|| Error::other(format!("The server did not give the attachment {:?}.", attachment.filename)))
    }
}

fn present(mail: &Mail, attachment: Attachment, bytes: Vec<u8>, must_save: bool, folder: &Path) -> Result<Download> {
    let mut cutter = Cutter::for_detail();
    let mut description = json!({
        "filename": cutter.text("filename", &attachment.filename),
        "mimeType": cutter.text("mimeType", &attachment.mime_type),
        "size": bytes.len(),
    });
    let mut warnings: Vec<_> = mail.attachment_warning(&attachment.id).into_iter().chain(cutter.warning()).collect();
    if !warnings.is_empty() {
        description["warnings"] = json!(warnings);
    }
    if !must_save && PICTURE_TYPES.contains(&attachment.mime_type.as_str()) {
        if fits_in_a_result(&description, &bytes) {
            return Ok(Download { description, picture: Some((attachment.mime_type, bytes)) });
        }
    } else if !must_save
        && bytes.len() <= MAX_INLINE_TEXT_BYTES
        && let Some(text) = mail.attachment_text(&attachment.id, &mut warnings)
    {
        let mut description = description.clone();
        description["text"] = text.into();
        if !warnings.is_empty() {
            description["warnings"] = json!(warnings);
        }
        if fits_in_a_result(&description, &[]) {
            return Ok(Download { description, picture: None });
        }
    }
    description["path"] = files::save(folder, &attachment.name_or_default(), &bytes)?.to_string_lossy().into();
    Ok(Download { description, picture: None })
}

/// A result holds its description twice, once as JSON in a string, and its picture in base64.
fn fits_in_a_result(description: &Value, picture: &[u8]) -> bool {
    let json = description.to_string();
    json.len() + Value::from(json).to_string().len() + picture.len().div_ceil(3) * 4 <= MAX_RESULT_BYTES
}
