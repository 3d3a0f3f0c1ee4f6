//! The words of a body that Outlook wrote as compressed RTF.

use std::collections::BTreeMap;
use std::iter::{from_fn, once};

use encoding_rs::{Encoding, WINDOWS_1252};
use mailbay_sdk::extractor::Output;

use super::bytes::Bytes;

const MAX_PACKED_BYTES: usize = 4 << 20;
const HEADER_BYTES: usize = 16;
/// Two bytes stand for at most 17.
const MAX_GROWTH: usize = 9;
const MAX_DEPTH: usize = 200;
/// Groups that hold no words of the body.
const NOT_TEXT: [&str; 8] = ["*", "fonttbl", "colortbl", "stylesheet", "info", "pict", "object", "fldinst"];
/// The code pages of the values of `\fcharset`.
const CHARSETS: [(i32, i32); 12] = [
    (0, 1252),
    (128, 932),
    (129, 949),
    (134, 936),
    (136, 950),
    (161, 1253),
    (162, 1254),
    (177, 1255),
    (178, 1256),
    (186, 1257),
    (204, 1251),
    (238, 1250),
];

/// Says whether it wrote anything, be it only a warning.
pub fn read(packed: &[u8], output: &mut Output) -> bool {
    let Some(reader) = unpack(packed).as_deref().and_then(Reader::read) else {
        output.warn("The mail's formatted text is damaged or over the limit of size, so it is not read.");
        return true;
    };
    if reader.has_hidden_text {
        output.warn("Hidden text is left out.");
    }
    let text = String::from_utf16_lossy(&reader.text);
    output.write_line(text.trim());
    reader.has_hidden_text || !text.trim().is_empty()
}

/// Each character of the result stands for one byte.
fn unpack(packed: &[u8]) -> Option<String> {
    // The library trusts the size in the header.
    let mut header = Bytes(packed.get(4..HEADER_BYTES).filter(|_| packed.len() <= MAX_PACKED_BYTES)?);
    let (size, growth) = (header.u32()? as usize, if header.take(4)? == b"LZFu" { MAX_GROWTH } else { 1 });
    (size <= (packed.len() - HEADER_BYTES) * growth).then(|| compressed_rtf::decompress_rtf(packed).ok())?
}

#[derive(Clone, Copy, Default)]
struct Group {
    is_skipped: bool,
    is_hidden: bool,
    font: i32,
    /// How many characters follow each `\u`, for readers that know no Unicode.
    stand_ins: i32,
}

#[derive(Default)]
struct Reader {
    text: Vec<u16>,
    /// Not yet decoded, since a letter may take two.
    bytes: Vec<u8>,
    group: Group,
    code_page: i32,
    font_code_pages: BTreeMap<i32, i32>,
    default_font: i32,
    stand_ins_left: i32,
    has_hidden_text: bool,
}

impl Reader {
    fn read(rtf: &str) -> Option<Self> {
        let mut reader = Self { group: Group { stand_ins: 1, ..Group::default() }, ..Self::default() };
        let (mut letters, mut outer) = (rtf.chars().peekable(), Vec::new());
        while let Some(letter) = letters.next() {
            match letter {
                '{' if outer.len() == MAX_DEPTH => return None,
                '{' => outer.push(reader.group),
                '}' => {
                    reader.decode();
                    (reader.group, reader.stand_ins_left) = (outer.pop().unwrap_or(reader.group), 0);
                }
                '\r' | '\n' => {}
                '\\' => match letters.next()? {
                    '\'' => reader.byte((letters.next()?.to_digit(16)? * 16 + letters.next()?.to_digit(16)?) as u8),
                    escaped @ ('\\' | '{' | '}') => reader.byte(escaped as u8),
                    first if first.is_ascii_alphabetic() => {
                        let word: String =
                            once(first).chain(from_fn(|| letters.next_if(char::is_ascii_alphabetic))).collect();
                        let sign = letters.next_if_eq(&'-');
                        let number: String =
                            sign.into_iter().chain(from_fn(|| letters.next_if(char::is_ascii_digit))).collect();
                        reader.control(&word, number.parse().unwrap_or(1));
                        letters.next_if_eq(&' ');
                    }
                    symbol => reader.control(symbol.encode_utf8(&mut [0; 4]), 1),
                },
                _ => reader.byte(letter as u8),
            }
        }
        reader.decode();
        Some(reader)
    }

    fn control(&mut self, word: &str, number: i32) {
        self.decode();
        match word {
            "ansicpg" => self.code_page = number,
            "deff" => (self.default_font, self.group.font) = (number, number),
            "f" => self.group.font = number,
            "fcharset" => {
                let known = CHARSETS.iter().find(|(charset, _)| *charset == number);
                self.font_code_pages.extend(known.map(|&(_, code_page)| (self.group.font, code_page)));
            }
            "plain" => (self.group.font, self.group.is_hidden) = (self.default_font, false),
            "v" => self.group.is_hidden = number != 0,
            "uc" => self.group.stand_ins = number,
            "u" => {
                self.push(number as u16);
                self.stand_ins_left = self.group.stand_ins;
            }
            "par" | "line" | "row" | "\n" | "\r" => self.push(b'\n'.into()),
            "tab" | "cell" => self.push(b'\t'.into()),
            "~" | "emspace" | "enspace" => self.push(b' '.into()),
            "_" | "endash" | "emdash" | "bullet" => self.push(b'-'.into()),
            "lquote" | "rquote" => self.push(b'\''.into()),
            "ldblquote" | "rdblquote" => self.push(b'"'.into()),
            _ => self.group.is_skipped |= NOT_TEXT.contains(&word),
        }
    }

    fn byte(&mut self, byte: u8) {
        if self.stand_ins_left > 0 {
            self.stand_ins_left -= 1;
        } else if !self.group.is_skipped {
            self.bytes.push(byte);
        }
    }

    fn decode(&mut self) {
        if self.bytes.is_empty() {
            return;
        }
        let bytes = std::mem::take(&mut self.bytes);
        for unit in self.encoding().decode_without_bom_handling(&bytes).0.encode_utf16() {
            self.push(unit);
        }
    }

    fn encoding(&self) -> &'static Encoding {
        let code_page = self.font_code_pages.get(&self.group.font).unwrap_or(&self.code_page);
        u16::try_from(*code_page).ok().and_then(codepage::to_encoding_no_replacement).unwrap_or(WINDOWS_1252)
    }

    fn push(&mut self, unit: u16) {
        match self.group {
            Group { is_skipped: true, .. } => {}
            Group { is_hidden: true, .. } => self.has_hidden_text = true,
            _ => self.text.push(unit),
        }
    }
}
