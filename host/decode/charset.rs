//! From bytes in a mail's charset to text.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{EUC_KR, Encoding, GBK, ISO_2022_JP, SHIFT_JIS, UTF_8};
use mail_parser::decoders::charsets::map::charset_decoder;

const ESCAPE: u8 = 0x1b;

/// Text that names no charset, an unknown one, or `us-ascii` (which servers fill in) goes to the detector.
pub fn decode(bytes: &[u8], label: Option<&str>) -> String {
    let label = label.and_then(|label| label.split([' ', '(']).next()).unwrap_or_default().to_ascii_lowercase();
    let encoding = match label.trim_matches('\'') {
        "" | "us-ascii" | "ascii" | "ansi_x3.4-1968" => detect(bytes),
        // Names that mailers use and browsers do not.
        "cp932" | "windows-932" => SHIFT_JIS,
        "cp949" | "ms949" => EUC_KR,
        "cp936" | "ms936" => GBK,
        label if label.starts_with("iso-2022-jp") || label.starts_with("cp5022") => ISO_2022_JP,
        label => match (Encoding::for_label_no_replacement(label.as_bytes()), charset_decoder(label.as_bytes())) {
            (Some(encoding), _) => encoding,
            (None, Some(decoder)) => return decoder(bytes),
            (None, None) => detect(bytes),
        },
    };
    if encoding == ISO_2022_JP {
        return encoding.decode(&strict_iso_2022_jp(bytes)).0.into_owned();
    }
    encoding.decode(bytes).0.into_owned()
}

/// HTML may name its charset itself.
pub fn decode_part(bytes: &[u8], label: Option<String>, is_html: bool) -> String {
    let label = label.filter(|label| !label.eq_ignore_ascii_case("us-ascii"));
    decode(bytes, label.or_else(|| is_html.then(|| super::html::declared_charset(bytes)).flatten()).as_deref())
}

/// A header that is not in UTF-8 is most likely in the charset of its body.
pub fn decode_header(bytes: &[u8], body_label: Option<&str>) -> String {
    let names_legacy_charset = |label: &&str| {
        Encoding::for_label(label.as_bytes()).is_some_and(|named| named != UTF_8 && named.is_ascii_compatible())
    };
    decode(bytes, body_label.filter(|_| str::from_utf8(bytes).is_err()).filter(names_legacy_charset))
}

fn detect(bytes: &[u8]) -> &'static Encoding {
    if !bytes.contains(&ESCAPE) && str::from_utf8(bytes).is_ok() {
        return UTF_8;
    }
    // The detector gives up on ISO-2022-JP at the first of Windows' liberties.
    if bytes.windows(3).any(|window| window == b"\x1b$B") {
        return ISO_2022_JP;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Allow);
    // Never "last": in a list, the text may stop inside a character.
    detector.feed(bytes, false);
    detector.guess(None, Utf8Detection::Allow)
}

/// Rewrites what mailers send as what encoding_rs accepts: Windows writes half-width kana shifted out or
/// as 8-bit bytes, and joined pieces leave two escapes in a row.
fn strict_iso_2022_jp(mut bytes: &[u8]) -> Vec<u8> {
    const ASCII: [u8; 2] = *b"(B";
    const KANA: [u8; 2] = *b"(I";
    const SHIFT_OUT: u8 = 0x0e;
    const SHIFT_IN: u8 = 0x0f;

    let mut strict = Vec::with_capacity(bytes.len());
    let (mut chosen, mut written, mut is_shifted) = (ASCII, ASCII, false);
    while let Some((&byte, rest)) = bytes.split_first() {
        bytes = rest;
        let (set, byte) = match (byte, rest) {
            (ESCAPE, [kind @ (b'(' | b'$'), name, after @ ..]) => {
                (chosen, is_shifted, bytes) = ([*kind, *name], false, after);
                continue;
            }
            (SHIFT_OUT | SHIFT_IN, _) => {
                is_shifted = byte == SHIFT_OUT;
                continue;
            }
            (..=b' ', _) => (ASCII, byte),
            (0xa1..=0xdf, _) => (KANA, byte - 0x80),
            _ => (if is_shifted { KANA } else { chosen }, byte),
        };
        if set != written {
            strict.push(ESCAPE);
            strict.extend(set);
            written = set;
        }
        strict.push(byte);
    }
    strict
}
