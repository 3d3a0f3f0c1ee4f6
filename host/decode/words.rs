//! Encoded words (RFC 2047).
//!
//! Mailers cut a long value into words wherever they like, even inside a character, so neighbouring words are
//! joined as bytes before their charset is undone. mail-parser would decode each one by itself.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{charset, transfer};

pub fn decode(value: &str) -> String {
    replace_runs(value, |text| text)
}

/// Rewrites each run of words as one word in UTF-8, so that an address parser takes no comma in a name for syntax.
pub fn mend(value: &str) -> String {
    replace_runs(value, |text| format!("=?utf-8?B?{}?=", BASE64_STANDARD.encode(text)))
}

struct Word<'a> {
    charset: &'a str,
    bytes: Vec<u8>,
    rest: &'a str,
}

fn replace_runs(value: &str, write: impl Fn(String) -> String) -> String {
    let mut result = String::new();
    let mut rest = value;
    while let Some(start) = rest.find("=?") {
        let (before, candidate) = rest.split_at(start);
        result.push_str(before);
        let (text, after) = match word(candidate) {
            Some(first) => {
                let (text, after) = run(first);
                (write(text), after)
            }
            None => ("=".to_owned(), &candidate[1..]),
        };
        result.push_str(&text);
        rest = after;
    }
    result + rest
}

/// The text of this word and of those right after it, and what follows them.
fn run(mut pending: Word<'_>) -> (String, &str) {
    let mut text = String::new();
    while let Some(next) = word(pending.rest.trim_ascii_start()) {
        if next.charset.eq_ignore_ascii_case(pending.charset) {
            pending.bytes.extend(next.bytes);
            pending.rest = next.rest;
        } else {
            text += &charset::decode(&pending.bytes, Some(pending.charset));
            pending = next;
        }
    }
    (text + &charset::decode(&pending.bytes, Some(pending.charset)), pending.rest)
}

fn word(text: &str) -> Option<Word<'_>> {
    let mut pieces = text.strip_prefix("=?")?.splitn(4, '?');
    let (label, encoding, payload) = (pieces.next()?, pieces.next()?, pieces.next()?);
    let rest = pieces.next()?.strip_prefix('=')?;
    let bytes = match encoding {
        "B" | "b" => transfer::base64(payload.as_bytes()),
        "Q" | "q" => transfer::unescape(payload.replace('_', " ").as_bytes(), b'='),
        _ => return None,
    };
    let charset = label.split_once('*').map_or(label, |(charset, _language)| charset);
    Some(Word { charset, bytes, rest })
}
