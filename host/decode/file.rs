//! A file that came with a mail, and its text if it is one of the kinds that mail itself is made of.

use super::body::MAX_TEXT_BYTES;
use super::html::{Allowance, Links, Page};
use super::{Mail, charset, visible_or_warn};
use crate::abi::Content;
use crate::text::one_line;

pub const UNKNOWN_TYPE: &str = "application/octet-stream";

#[derive(Clone)]
pub struct File {
    /// As the sender gave it, so not safe as a path. It may be empty.
    pub name: String,
    pub mime_type: String,
    pub bytes: Vec<u8>,
    pub(super) charset: Option<String>,
}

impl File {
    pub fn new(name: &str, mime_type: &str, bytes: Vec<u8>) -> Self {
        let mime_type = one_line(mime_type.split(';').next().unwrap_or_default()).to_ascii_lowercase();
        Self { name: one_line(name), mime_type, bytes, charset: None }
    }

    /// The sender's name for it, or one that tells its type.
    pub fn name_or_default(&self) -> String {
        let extension = match self.mime_type.as_str() {
            _ if !self.name.is_empty() => return self.name.clone(),
            "message/rfc822" => "eml",
            "text/calendar" => "ics",
            text if text.starts_with("text/") => "txt",
            other => {
                let subtype = other.rsplit('/').next().unwrap_or_default();
                if mime_guess::from_ext(subtype).is_empty() { "bin" } else { subtype }
            }
        };
        format!("attachment.{extension}")
    }

    pub fn likely_type(&self) -> &str {
        likely_type(&self.name, &self.mime_type)
    }

    /// What a person would read in a text file or an attached message. None for anything else, or one too large.
    pub fn text(&self, warnings: &mut Vec<String>) -> Option<String> {
        let mime_type = self.likely_type();
        if self.bytes.len() > MAX_TEXT_BYTES || !is_textual(mime_type) {
            return None;
        }
        let text = || charset::decode_part(&self.bytes, self.charset.clone(), mime_type == "text/html");
        match mime_type {
            "message/rfc822" | "message/global" => {
                Some(Mail::parse(Content::Raw(self.bytes.clone())).transcript(warnings))
            }
            "text/html" => Some(Page::read(&text(), &mut { Allowance::MAIL }, warnings).text(Links::Kept)),
            _ => Some(text()).filter(|text| !text.contains('\0')).map(|text| visible_or_warn(&text, warnings)),
        }
    }
}

/// By the name's ending, where the declared type says little.
pub fn likely_type<'a>(name: &str, declared: &'a str) -> &'a str {
    match declared {
        // Windows labels a CSV file as a spreadsheet.
        UNKNOWN_TYPE | "application/vnd.ms-excel" => mime_guess::from_path(name).first_raw().unwrap_or(declared),
        _ => declared,
    }
}

pub fn is_textual(mime_type: &str) -> bool {
    match mime_type.split_once('/') {
        Some(("text" | "message", _)) => true,
        Some(("application", subtype)) => {
            matches!(subtype.rsplit('+').next(), Some("json" | "xml" | "csv" | "ics" | "yaml" | "x-yaml" | "toml"))
        }
        _ => false,
    }
}

/// Whether a media type or a dotted ending is among the common ones that need no extractor.
pub fn is_read_by_host(key: &str) -> bool {
    let mime_type = key.strip_prefix('.').map_or(Some(key), |ending| mime_guess::from_ext(ending).first_raw());
    matches!(mime_type, Some("text/html" | "text/csv" | "message/rfc822")) || matches!(key, "text/plain" | ".txt")
}
