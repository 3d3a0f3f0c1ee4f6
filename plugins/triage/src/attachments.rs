//! What a mail's attachments say. It is a stranger's text, like the body.

use mailbay_sdk::workflow::mail;
use mailbay_sdk::{Result, cache, host};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::inbox::{self, Inbox};
use crate::strings;

const MAX_FILES: usize = 5;
const MAX_FILE_BYTES: u64 = 10 << 20;
/// Of all the files together.
const MAX_CHARS: usize = 16_000;
const MAX_NAME_CHARS: usize = 100;
const MAX_WARNING_CHARS: usize = 300;
/// Parts of the media types of pictures, signatures and visiting cards.
const WORDLESS_TYPES: [&str; 5] = ["image/", "video/", "-signature", "pgp-keys", "vcard"];

#[derive(Deserialize, Serialize)]
pub struct Attachment {
    pub filename: String,
    pub text: String,
    /// Why `text` is not all that the file says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
}

#[derive(Deserialize)]
struct Listing {
    #[serde(default)]
    attachments: Vec<Listed>,
    #[serde(default)]
    warnings: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    attachment_id: String,
    filename: String,
    mime_type: String,
    size: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Piece {
    #[serde(default)]
    text: String,
    next_offset: Option<u64>,
    #[serde(default)]
    warnings: Vec<String>,
}

/// Remembered, so that a handler goes by what the client was shown, and a slow file is waited for once.
pub fn read(inbox: &Inbox, id: &str, fingerprint: &str) -> Result<Vec<Attachment>> {
    let key = format!("attachments/{}", strings::digest(&[&inbox.address(), id, fingerprint]));
    if let Some(known) = cache::get(&key).and_then(|known| serde_json::from_slice(&known).ok()) {
        return Ok(known);
    }
    let attachments = fetch(&json!({"account_name": inbox.account_name, "email_id": id}))?;
    cache::set(&key, &serde_json::to_vec(&attachments)?);
    Ok(attachments)
}

/// Why a person must look at them.
pub fn gap(attachments: &[Attachment]) -> Option<String> {
    let (name, warning) = attachments.iter().find_map(|file| Some((&file.filename, file.warning.as_ref()?)))?;
    Some(format!("the attachment \"{name}\" was not read in full: {}", warning.trim_end_matches('.')))
}

/// Their texts as one.
pub fn text(attachments: &[Attachment]) -> String {
    attachments.iter().map(|file| format!("\n\n{}", file.text)).collect()
}

fn fetch(email: &Value) -> Result<Vec<Attachment>> {
    let reserve = host::time_left() / 2;
    let mut arguments = email.clone();
    (arguments["include_attachments"], arguments["max_chars"]) = (json!(true), json!(1));
    let listing: Listing = mail::call("get_email_detail", &arguments)?;

    let (mut attachments, mut room) = (Vec::new(), MAX_CHARS);
    for file in listing.attachments.iter().filter(|file| !file.is_wordless()) {
        let attachment = if listing.is_wrapper(file) {
            let own: Vec<_> =
                listing.warnings.iter().filter(|warning| warning.contains(&file.filename)).cloned().collect();
            if own.is_empty() {
                continue;
            }
            file.unread(&own.join(" "))
        } else if attachments.len() >= MAX_FILES {
            file.unread(&format!("Only {MAX_FILES} files of a mail are read."))
        } else if file.size > MAX_FILE_BYTES {
            file.unread("It is over the limit of 10 MiB.")
        } else if room == 0 || host::time_left() < reserve {
            file.unread("The files before it used up the limit of text or of time.")
        } else {
            file.read(email, room)?
        };
        room = room.saturating_sub(attachment.text.chars().count());
        attachments.push(attachment);
        if attachments.len() > MAX_FILES {
            break;
        }
    }
    Ok(attachments)
}

impl Listing {
    /// What a wrapper carries is listed after it, and its own text repeats the body.
    fn is_wrapper(&self, file: &Listed) -> bool {
        let first_inside = format!("{}/1", file.attachment_id);
        file.filename.eq_ignore_ascii_case("winmail.dat")
            || self.attachments.iter().any(|other| other.attachment_id == first_inside)
    }
}

impl Listed {
    fn is_wordless(&self) -> bool {
        let is_wrapped_body = self.attachment_id.contains('/') && self.filename == "body.html";
        let name = self.filename.to_lowercase();
        let is_mislabelled =
            [".jpg", ".jpeg", ".png", ".gif", ".webp", ".heic"].iter().any(|ending| name.ends_with(ending));
        is_wrapped_body || is_mislabelled || WORDLESS_TYPES.iter().any(|kind| self.mime_type.contains(kind))
    }

    fn read(&self, email: &Value, max_chars: usize) -> Result<Attachment> {
        let mut arguments = email.clone();
        (arguments["attachment_id"], arguments["max_chars"]) = (json!(self.attachment_id), json!(max_chars));
        match mail::call::<Piece>("get_attachment", &arguments) {
            Ok(mut piece) => {
                let too_long = |_| format!("Only {MAX_CHARS} characters of a mail's files are read.");
                piece.warnings.extend(piece.next_offset.map(too_long));
                Ok(Attachment { text: piece.text, ..self.unread(&piece.warnings.join(" ")) })
            }
            Err(error) if inbox::concerns_all_mail(&error) => Err(error),
            Err(error) => Ok(self.unread(&error.message)),
        }
    }

    fn unread(&self, warning: &str) -> Attachment {
        Attachment {
            filename: strings::one_line(&self.filename, MAX_NAME_CHARS),
            text: String::new(),
            warning: Some(strings::one_line(warning, MAX_WARNING_CHARS)).filter(|warning| !warning.is_empty()),
        }
    }
}
