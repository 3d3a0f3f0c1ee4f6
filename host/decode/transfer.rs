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

/// Why [`decode`] may not give what was sent. It completes the sentence "The text …".
pub fn trouble(bytes: &[u8], encoding: &str) -> Option<&'static str> {
    match encoding {
        "base64" => is_damaged(bytes).then_some("has damaged base64, so some of it may be missing or garbled"),
        "" | "7bit" | "8bit" | "7-bit" | "8-bit" | "binary" | "quoted-printable" => None,
        _ => Some("is in an unknown transfer encoding, and is given as it came"),
    }
}

/// Whether base64 has foreign characters, or a group of four that is not filled.
pub fn is_damaged(bytes: &[u8]) -> bool {
    let (mut in_group, mut is_padded) = (0, false);
    for &byte in bytes {
        match byte {
            b' ' | b'\t' | b'\r' | b'\n' => continue,
            b'=' if in_group == 0 => continue,
            b'=' if in_group > 1 => is_padded = true,
            b'A'..=b'Z' | b'a'..=b'z' | b'0'..=b'9' | b'+' | b'/' if in_group == 0 || !is_padded => is_padded = false,
            _ => return true,
        }
        in_group = (in_group + 1) & 3;
    }
    in_group != 0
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
            decoded.extend(unescape(continued));
        } else {
            decoded.extend(unescape(line));
        }
    }
    decoded
}

/// Turns `=` and two hexadecimal digits into that byte. Any other `=` stands for itself.
pub fn unescape(mut bytes: &[u8]) -> Vec<u8> {
    let mut decoded = Vec::with_capacity(bytes.len());
    while let Some((&byte, rest)) = bytes.split_first() {
        bytes = rest;
        if byte == b'='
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
