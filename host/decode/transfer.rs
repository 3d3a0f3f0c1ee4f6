//! Transfer encodings, undone even where the input is damaged or cut short, which mail-parser's decoders refuse.

use std::borrow::Cow;

use mail_parser::decoders::base64::base64_decode;
use mail_parser::decoders::quoted_printable::quoted_printable_decode_char;

/// `encoding` is the value of `Content-Transfer-Encoding`, in lower case.
pub fn decode<'a>(bytes: &'a [u8], encoding: &str) -> Cow<'a, [u8]> {
    match encoding {
        "base64" => base64(bytes).into(),
        "quoted-printable" => quoted_printable(bytes).into(),
        _ => bytes.into(),
    }
}

pub fn base64(bytes: &[u8]) -> Vec<u8> {
    // RFC 2045: foreign characters are ignored, and padding ends the data (a list's footer may follow it).
    let salvage = || {
        let data = bytes.iter().copied().take_while(|&byte| byte != b'=');
        base64_decode(&data.filter(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(byte)).collect::<Vec<_>>())
    };
    base64_decode(bytes).or_else(salvage).unwrap_or_default()
}

fn quoted_printable(bytes: &[u8]) -> Vec<u8> {
    let mut decoded = Vec::with_capacity(bytes.len());
    for line in bytes.split_inclusive(|&byte| byte == b'\n') {
        let content = line.trim_ascii_end();
        if let Some(continued) = content.strip_suffix(b"=") {
            decoded.extend(unescape(continued, b'='));
        } else {
            decoded.extend(unescape(line, b'='));
        }
    }
    decoded
}

/// Turns `marker` and two hexadecimal digits into that byte. Any other `marker` stands for itself.
pub fn unescape(mut bytes: &[u8], marker: u8) -> Vec<u8> {
    let mut decoded = Vec::with_capacity(bytes.len());
    while let Some((&byte, rest)) = bytes.split_first() {
        bytes = rest;
        if byte == marker
            && let [high, low, after @ ..] = rest
            && let Some(escaped) = quoted_printable_decode_char(*high, *low)
        {
            decoded.push(escaped);
            bytes = after;
        } else {
            decoded.push(byte);
        }
    }
    decoded
}
