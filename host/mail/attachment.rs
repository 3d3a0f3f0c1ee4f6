//! Gives an attachment in the form that a model can use, or saves it.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::reading::decode;
use super::summary::Decoded;
use super::{Account, Service, files};
use crate::decode::Attachment;
use crate::error::{Error, Kind, Result};

const MAX_INLINE_TEXT_BYTES: usize = 200_000;
const MAX_INLINE_PICTURE_BYTES: usize = 1 << 20;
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
        let mut message = decode(account.provider()?.fetch(&arguments.email_id, false, self.deadline).await?).await?;
        self.complete(account, &mut message).await?;
        let attachment =
            message.mail.attachments().into_iter().find(|attachment| attachment.id == arguments.attachment_id);
        let attachment = attachment.ok_or_else(|| {
            Error::new(Kind::NotFound, "This message has no attachment with that id.")
                .suggest("Call get_email_detail with include_attachments to see the ids.")
        })?;
        let bytes = self.attachment_bytes(account, &mut message, &attachment).await?;

        let mut description =
            json!({ "filename": attachment.filename, "mimeType": attachment.mime_type, "size": bytes.len() });
        let fits = |limit: usize| !arguments.save && bytes.len() <= limit;
        if fits(MAX_INLINE_PICTURE_BYTES) && PICTURE_TYPES.contains(&attachment.mime_type.as_str()) {
            return Ok(Download { description, picture: Some((attachment.mime_type, bytes)) });
        }
        match fits(MAX_INLINE_TEXT_BYTES).then(|| message.mail.attachment_text(&attachment.id)).flatten() {
            Some(text) => description["text"] = text.into(),
            None => {
                let path = files::save(&self.settings.files_dir, &attachment.name_or_default(), &bytes)?;
                description["path"] = path.to_string_lossy().into();
            }
        }
        Ok(Download { description, picture: None })
    }

    /// Of a mail that came cut short, attachments would be damaged or missing.
    pub(super) async fn complete(&self, account: &Account, message: &mut Decoded) -> Result<()> {
        if message.is_marked("truncated") {
            *message = decode(account.provider()?.fetch(&message.id, true, self.deadline).await?).await?;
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
        let bytes = message.mail.attachment_bytes(&attachment.id);
        bytes.ok_or_else(|| Error::other(format!("The server did not give the attachment {:?}.", attachment.filename)))
    }
}
