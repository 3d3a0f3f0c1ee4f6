//! Builds a letter from a tool's arguments, and from the mail that it answers, forwards or continues.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::summary::{Decoded, written};
use super::{Service, files, reply};
use crate::accounts::Account;
use crate::compose::{File, Letter, MAX_CONTENT_BYTES, check_recipients, check_size, parse_addresses};
use crate::decode::{Mail, Text};
use crate::error::{Error, Result};
use crate::heavy;
use crate::outbox::Original;
use crate::text::first_chars;

const MAX_ATTACHMENTS: usize = 100;
/// How much of the mail being answered is kept for `outbox review`.
const ORIGINAL_CHARS: usize = 4000;

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WriteArguments {
    #[serde(skip_serializing)]
    #[schemars(!skip_serializing)]
    pub(super) account_name: String,
    /// Addresses, each bare or as Name <address>.
    #[serde(default, deserialize_with = "one_or_many", skip_serializing_if = "Option::is_none")]
    to: Option<Vec<String>>,
    #[serde(default, deserialize_with = "one_or_many", skip_serializing_if = "Option::is_none")]
    cc: Option<Vec<String>>,
    #[serde(default, deserialize_with = "one_or_many", skip_serializing_if = "Option::is_none")]
    bcc: Option<Vec<String>>,
    subject: Option<String>,
    text: Option<String>,
    html: Option<String>,
    /// Each has filename and content_base64, or the path of a file in mailbay's files folder.
    #[serde(skip_serializing)]
    #[schemars(!skip_serializing)]
    attachments: Option<Vec<Attached>>,
    /// The id of a mail to answer. Fills in recipients, subject and thread.
    pub(super) reply_to_id: Option<String>,
    #[serde(default)]
    reply_all: bool,
    /// The id of a mail to forward, with its attachments.
    forward_id: Option<String>,
    /// The id of a draft to start from.
    pub(super) draft_id: Option<String>,
    /// Calls with the same key send one mail between them.
    #[serde(skip_serializing)]
    #[schemars(!skip_serializing)]
    pub(super) idempotency_key: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Attached {
    filename: Option<String>,
    content_base64: Option<String>,
    path: Option<String>,
}

pub struct Written {
    pub letter: Letter,
    /// The id of a message in the thread that it belongs to.
    pub answers: Option<String>,
    pub original: Option<Original>,
    pub warnings: Vec<String>,
}

impl Service {
    /// Takes the attachments that the caller gave. None if the argument is left out.
    pub(super) async fn given_files(&self, arguments: &mut WriteArguments) -> Result<Option<Vec<File>>> {
        let Some(attachments) = arguments.attachments.take() else { return Ok(None) };
        if attachments.len() > MAX_ATTACHMENTS {
            return Err(Error::invalid(format!("A mail may have at most {MAX_ATTACHMENTS} attachments.")));
        }
        let (service, mut bytes) = (self.clone(), 0);
        let encoded = attachments.iter().filter_map(|file| file.content_base64.as_ref()).map(String::len).sum();
        let read = move |attached: Attached| {
            let file = service.given_file(&attached)?;
            bytes += file.content.len();
            check_size(bytes).map(|()| file)
        };
        heavy::run(encoded, || attachments.into_iter().map(read).collect::<Result<_>>().map(Some)).await?
    }

    fn given_file(&self, Attached { filename, content_base64, path }: &Attached) -> Result<File> {
        let (name, content) = match (filename.as_deref(), content_base64, path) {
            (Some(name), Some(encoded), None) => {
                let content = STANDARD_PAD_INDIFFERENT.decode(encoded.replace(char::is_whitespace, ""));
                (
                    name,
                    content.map_err(|error| {
                        Error::invalid(format!("An attachment's content_base64 is broken: {error}"))
                    })?,
                )
            }
            (name, None, Some(path)) => {
                let own_name = path.rsplit(['/', '\\']).next().unwrap_or(path);
                (name.unwrap_or(own_name), files::read(&self.settings.files_dir, path, MAX_CONTENT_BYTES)?)
            }
            _ => return Err(Error::invalid("An attachment has either `filename` and `content_base64`, or `path`.")),
        };
        let media_type = mime_guess::from_path(name).first_or_octet_stream().to_string();
        Ok(File { name: name.into(), media_type, content_id: None, content })
    }

    /// What the caller gives wins over what a reply fills in, and that over what the draft holds.
    pub(super) async fn letter(
        &self,
        account: &Account,
        arguments: WriteArguments,
        files: Option<Vec<File>>,
    ) -> Result<Written> {
        let [to, cc, bcc] = [&arguments.to, &arguments.cc, &arguments.bcc]
            .map(|given| given.as_deref().map(parse_addresses).transpose());
        let (to, cc, bcc) = (to?, cc?, bcc?);
        if arguments.reply_to_id.is_some() && arguments.forward_id.is_some() {
            return Err(Error::invalid("Give `reply_to_id` or `forward_id`, not both."));
        }
        let mut written = Written { letter: Letter::default(), answers: None, original: None, warnings: Vec::new() };
        if let Some(id) = &arguments.draft_id {
            (written.letter, written.warnings) = self.reopen_draft(account, id).await?;
            written.answers = (!written.letter.in_reply_to.is_empty()).then(|| id.clone());
        }
        let letter = &mut written.letter;
        if arguments.text.is_some() || arguments.html.is_some() {
            (letter.text, letter.html) = (arguments.text, arguments.html);
        }
        if let Some(files) = files {
            letter.files = files;
        }
        let (warnings, mut meant) = (&mut written.warnings, Vec::new());
        if let Some(id) = arguments.reply_to_id {
            let (message, text) = self.read(account, &id).await?;
            let envelope = message.mail.envelope();
            if arguments.reply_all && cc.is_none() {
                // Less our own address, and a sender who is named again.
                check_recipients((envelope.to.len() + envelope.cc.len()).saturating_sub(2))?;
            }
            meant = reply::answer(letter, envelope, &account.address(self.deadline).await?, arguments.reply_all);
            warnings.extend(reply::diverted(letter, envelope).filter(|_| to.is_none()));
            if letter.text.iter().chain(&letter.html).all(|text| text.trim().is_empty()) {
                warnings.push("The reply has no text.".into());
            }
            (written.answers, written.original) = (Some(id), Some(original(&message, &text)));
        } else if let Some(id) = arguments.forward_id {
            let (message, text, files) = self.read_whole(account, &id).await?;
            letter.files.extend(files);
            reply::forward(letter, message.mail.envelope(), &text.plain);
            warnings.extend(text.warnings.iter().map(|warning| format!("In the forwarded mail: {warning}")));
            written.original = Some(original(&message, &text));
        }
        for (field, given) in [(&mut letter.to, to), (&mut letter.cc, cc), (&mut letter.bcc, bcc)] {
            *field = given.unwrap_or_else(|| std::mem::take(field));
        }
        check_recipients(letter.to.len() + letter.cc.len() + letter.bcc.len())?;
        if arguments.reply_all {
            warnings.extend(reply::left_out(letter, &meant));
            warnings.extend(meant.is_empty().then(|| "reply_all adds nobody without `reply_to_id`.".into()));
        }
        letter.subject = arguments.subject.unwrap_or_else(|| letter.subject.replace(char::is_control, " "));
        Ok(written)
    }

    async fn reopen_draft(&self, account: &Account, id: &str) -> Result<(Letter, Vec<String>)> {
        let (message, text, files) = self.read_whole(account, id).await?;
        if !message.is_marked("draft") {
            return Err(
                Error::invalid("That message is no draft.").suggest("List the folder `drafts` to see the drafts.")
            );
        }
        let warnings = text.warnings.iter().map(|warning| format!("In the draft: {warning}")).collect();
        Ok((Letter::reopened(&message.mail, text, files), warnings))
    }

    /// With its attachments. What is amiss with one is among the text's warnings.
    async fn read_whole(&self, account: &Account, id: &str) -> Result<(Decoded, Text, Vec<File>)> {
        let (mut message, mut text) = self.with_text(account, self.fetch_complete(account, id).await?).await?;
        let attachments = self.with_mail(&mut message, Mail::attachments).await?;
        check_size(attachments.iter().fold(0, |sum: usize, attachment| sum.saturating_add(attachment.size as usize)))?;
        let mut files = Vec::new();
        for attachment in attachments {
            let content = self.attached_file(account, &mut message, &attachment.id).await?.bytes;
            text.warnings.extend(message.mail.attachment_warning(&attachment.id));
            files.push(File::of(attachment, content));
        }
        Ok((message, text, files))
    }
}

pub(super) fn original(message: &Decoded, text: &Text) -> Original {
    let envelope = message.mail.envelope();
    Original {
        from: written(&envelope.from).join(", "),
        senders: envelope.from.iter().chain(&envelope.reply_to).map(|sender| sender.address.clone()).collect(),
        subject: envelope.subject.clone(),
        text: first_chars(&text.plain, ORIGINAL_CHARS).into(),
    }
}

/// Models often give one string where the schema asks for an array.
pub(super) fn one_or_many<'de, D: Deserializer<'de>, T: From<Vec<String>>>(deserializer: D) -> Result<T, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a string or an array of strings")]
    enum Given {
        One(String),
        Many(Vec<String>),
    }
    Ok(match Given::deserialize(deserializer)? {
        Given::One(one) => vec![one].into(),
        Given::Many(many) => many.into(),
    })
}
