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

pub fn is_damaged(value: &str) -> bool {
    let words = value.match_indices("=?").filter_map(|(start, _)| word(&value[start..]));
    // Many mailers leave out the padding here.
    words.filter(|word| word.is_base64).any(|word| transfer::is_damaged(&[word.payload.as_bytes(), b"=="].concat()))
}

struct Word<'a> {
    charset: &'a str,
    is_base64: bool,
    payload: &'a str,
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
fn run(mut present: Word<'_>) -> (String, &str) {
    let (mut text, mut bytes) = (String::new(), Vec::new());
    loop {
        let label = Some(present.charset);
        if present.is_base64 {
            bytes.extend(transfer::base64(present.payload.as_bytes()));
        } else {
            // Raw 8-bit characters are the header's own, and have been decoded with it.
            for piece in present.payload.split_inclusive(|character: char| !character.is_ascii()) {
                let escaped = piece.trim_end_matches(|character: char| !character.is_ascii());
                bytes.extend(transfer::unescape(escaped.replace('_', " ").as_bytes()));
                if escaped.len() < piece.len() {
                    text += &charset::decode(&std::mem::take(&mut bytes), label);
                    text += &piece[escaped.len()..];
                }
            }
        }
        let next = word(present.rest.trim_ascii_start());
        if next.as_ref().is_none_or(|next| !next.charset.eq_ignore_ascii_case(present.charset)) {
            text += &charset::decode(&std::mem::take(&mut bytes), label);
        }
        match next {
            Some(next) => present = next,
            None => return (text, present.rest),
        }
    }
}

fn word(text: &str) -> Option<Word<'_>> {
    let mut pieces = text.strip_prefix("=?")?.splitn(4, '?');
    let (label, encoding, payload) = (pieces.next()?, pieces.next()?, pieces.next()?);
    let rest = pieces.next()?.strip_prefix('=')?;
    let is_base64 = match encoding {
        "B" | "b" => true,
        "Q" | "q" => false,
        _ => return None,
    };
    let charset = label.split_once('*').map_or(label, |(charset, _language)| charset);
    Some(Word { charset, is_base64, payload, rest })
}
