//! The text of a person's file, which comes as bytes, or from an extractor.

use base64::prelude::*;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use mailbay_sdk::{Error, Result};
use serde::Deserialize;

use crate::business::Business;
use crate::catalog::price;
use crate::catalog::table::{DELIMITERS, Format};

/// An extractor's warnings that leave every visible row whole. Any other may mean that the text is cut.
const HARMLESS: [&str; 4] = ["hidden", "has comments", "Text boxes", "no stored value"];

#[derive(Deserialize)]
pub struct File {
    name: String,
    #[serde(default)]
    base64: String,
    text: Option<String>,
    #[serde(default)]
    warnings: Vec<String>,
}

pub struct Source {
    pub name: String,
    text: String,
    /// None for an extractor's text.
    pub encoding: Option<&'static str>,
    pub warnings: Vec<String>,
}

pub struct Sheet<'a> {
    pub name: Option<&'a str>,
    pub text: &'a str,
    pub formats: Vec<Format>,
}

impl File {
    pub fn open(self, label: Option<&str>, business: &Business) -> Result<Source> {
        let Self { name, base64, text, warnings } = self;
        if let Some(warning) = warnings.iter().find(|warning| !HARMLESS.iter().any(|words| warning.contains(words))) {
            return Err(Error::invalid(format!("{name} could not be read whole, so nothing was changed. {warning}"))
                .suggest("Save it as CSV, and import that."));
        }
        if let Some(text) = text {
            return Ok(Source { name, text, encoding: None, warnings });
        }
        let bytes = BASE64_STANDARD.decode(base64).map_err(|_| Error::invalid("The file did not arrive whole."))?;
        let advice = "Give --encoding, such as utf-8, windows-1252, shift_jis or utf-16le.";
        let encoding = match label {
            Some(label) => Encoding::for_label_no_replacement(label.as_bytes())
                .ok_or_else(|| Error::invalid(format!("{label:?} is no known encoding.")).suggest(advice))?,
            None => guess(&bytes, business),
        };
        let (text, encoding, is_damaged) = encoding.decode(&bytes);
        if is_damaged || text.contains('\0') {
            let message = format!("{name} is not text in the encoding {}. Nothing was changed.", encoding.name());
            return Err(Error::invalid(message).suggest(advice));
        }
        Ok(Source { name, text: text.into_owned(), encoding: Some(encoding.name()), warnings })
    }
}

fn guess(bytes: &[u8], business: &Business) -> &'static Encoding {
    if str::from_utf8(bytes).is_ok() {
        return encoding_rs::UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    // A short list gives little to go by, so the shop's part of the world counts too.
    let country: &[u8] = if price::is_currency("jpy", &business.currency) { b"jp" } else { b"se" };
    detector.guess(Some(country), Utf8Detection::Deny)
}

impl Source {
    pub fn sheets(&self) -> Vec<Sheet<'_>> {
        if self.encoding.is_some() {
            let formats = DELIMITERS.map(|delimiter| Format { delimiter, has_quotes: true }).into();
            return vec![Sheet { name: None, text: &self.text, formats }];
        }
        let headed = self.text.strip_prefix("## ");
        let parts = headed.unwrap_or(&self.text).split("\n## ").enumerate();
        parts
            .map(|(at, part)| {
                let heading = (at > 0 || headed.is_some()).then(|| part.split_once('\n').unwrap_or((part, "")));
                let formats = vec![Format { delimiter: b'\t', has_quotes: false }];
                Sheet { name: heading.map(|(name, _)| name), text: heading.map_or(part, |(_, text)| text), formats }
            })
            .collect()
    }
}
