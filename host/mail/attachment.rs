//! Gives an attachment in the form that a model can use, or saves it.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::piece::Piece;
use super::{Service, files};
use crate::decode::{Cutter, File};
use crate::error::Result;
use crate::heavy;

/// A text file up to this size comes whole.
const MAX_WHOLE_TEXT_BYTES: usize = 200_000;
/// Claude Desktop refuses a result of over 1 MB. A path and a few fields may be added to this.
const MAX_RESULT_BYTES: usize = 900_000;
const SCALED_BYTES: u32 = 600_000;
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
    /// 0, or the previous piece's nextOffset. With this or max_chars, no file is saved.
    offset: Option<usize>,
    /// Default 20000.
    #[schemars(range(min = 1, max = 1_000_000))]
    max_chars: Option<usize>,
}

pub struct Download {
    pub description: Value,
    /// Its media type and bytes.
    pub picture: Option<(String, Vec<u8>)>,
}

impl Service {
    pub async fn get_attachment(&self, arguments: AttachmentArguments) -> Result<Download> {
        let AttachmentArguments { email_id, account_name, attachment_id, save, offset, max_chars } = arguments;
        let (account, piece) = (self.accounts.named(&account_name)?, Piece::new(offset, max_chars)?);
        let wants_piece = offset.or(max_chars).is_some();
        let (file, mut warnings) = account.track(self.listed_file(&account, &email_id, &attachment_id)).await?;
        let mut description = describe(&file, &mut warnings);
        if !save && PICTURE_TYPES.contains(&file.mime_type.as_str()) && fits_in_a_result(&description, &file.bytes) {
            return Ok(Download { description, picture: Some((file.mime_type, file.bytes)) });
        }
        let (mut must_save, mut picture) = (save || !wants_piece, None);
        if !save && let Some(scaled) = self.extractors.scaled(&file, SCALED_BYTES, self.deadline).await {
            match scaled {
                Ok((small, notes)) => {
                    warnings.extend(notes);
                    picture = Some((small.mime_type, small.bytes)).filter(|(kind, _)| PICTURE_TYPES.contains(&&**kind));
                }
                Err(error) => warnings.push(format!("The picture cannot be shown. {error}")),
            }
            add_warnings(&mut description, &warnings);
        }
        if picture.is_none() && (wants_piece || !save) {
            let extracted = self.extractors.read(file.clone(), self.deadline).await?;
            warnings.extend(extracted.warnings.iter().cloned());
            if wants_piece && !extracted.is_known {
                warnings.push("No extractor reads this kind of file. To get it as a file, pass `save`.".into());
            }
            add_warnings(&mut description, &warnings);
            let is_text_file = extracted.is_known && !self.extractors.has_extractor(&file.name, &file.mime_type);
            if !extracted.texts.is_empty() || (is_text_file && !extracted.has_gaps) {
                let may_be_whole = is_text_file && !wants_piece && file.bytes.len() <= MAX_WHOLE_TEXT_BYTES;
                let add = move || with_text(description, &extracted.text(), piece, may_be_whole);
                let is_whole;
                (description, is_whole) = heavy::run(0, add).await?;
                must_save &= !is_whole;
            }
        }
        if must_save {
            let folder = self.settings.files_dir.clone();
            let save = heavy::run(0, move || files::save(&folder, &file.name_or_default(), &file.bytes));
            description["path"] = self.in_time(save).await??.to_string_lossy().into();
        }
        Ok(Download { description, picture })
    }
}

fn describe(file: &File, warnings: &mut Vec<String>) -> Value {
    let mut cutter = Cutter::for_detail();
    let mut description = json!({
        "filename": cutter.text("filename", &file.name),
        "mimeType": cutter.text("mimeType", &file.mime_type),
        "size": file.bytes.len(),
    });
    warnings.extend(cutter.warning());
    add_warnings(&mut description, warnings);
    description
}

fn add_warnings(description: &mut Value, warnings: &[String]) {
    if !warnings.is_empty() {
        description["warnings"] = json!(warnings);
    }
}

/// Gives a shorter piece than was asked for if the result would be too large. Tells whether it gave the text whole.
fn with_text(mut description: Value, text: &str, mut piece: Piece, may_be_whole: bool) -> (Value, bool) {
    if may_be_whole {
        description["text"] = text.into();
        if fits_in_a_result(&description, &[]) {
            return (description, true);
        }
    }
    loop {
        let (text, next_offset) = piece.of(text);
        description["text"] = text.into();
        if let Some(next_offset) = next_offset {
            description["nextOffset"] = next_offset.into();
        }
        if piece.length == 1 || fits_in_a_result(&description, &[]) {
            return (description, false);
        }
        piece.length = piece.length * 3 / 4;
    }
}

/// A result holds its description twice, once as JSON in a string, and its picture in base64.
fn fits_in_a_result(description: &Value, picture: &[u8]) -> bool {
    let json = description.to_string();
    json.len() + Value::from(json).to_string().len() + picture.len().div_ceil(3) * 4 <= MAX_RESULT_BYTES
}
