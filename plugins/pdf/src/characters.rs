//! From the characters that fonts name to those that people type.

use unicode_normalization::UnicodeNormalization;

pub const UNKNOWN: char = char::REPLACEMENT_CHARACTER;

/// What PDFDocEncoding has from 0x80 on, before it joins Latin-1.
const DOCUMENT_ENCODING: &str = "•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž\u{fffd}€";

pub fn plain(text: &str) -> String {
    let mut plain = String::new();
    for character in text.chars() {
        match character {
            // Kanji radicals, which share glyphs with kanji; ligatures; and forms for vertical or joined writing.
            '\u{2e80}'..='\u{2fdf}'
            | '\u{fb00}'..='\u{fdff}'
            | '\u{fe10}'..='\u{fe19}'
            | '\u{fe30}'..='\u{fe48}'
            | '\u{fe70}'..='\u{fefc}' => {
                plain.extend(character.nfkc());
            }
            // A soft hyphen that has a glyph is seen.
            '\u{ad}' => plain.push('-'),
            // The bullets of Symbol and Wingdings.
            '\u{f0a7}' | '\u{f0b7}' => plain.push('•'),
            '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}' => {}
            _ if character.is_whitespace() => plain.push(' '),
            '\0'..='\u{1f}' | '\u{7f}'..='\u{9f}' | '\u{e000}'..='\u{f8ff}' | '\u{fffe}' | '\u{ffff}' => {
                plain.push(UNKNOWN)
            }
            _ => plain.push(character),
        }
    }
    plain
}

/// Decodes a string that is not shown with a font, such as a field's value.
pub fn text_string(bytes: &[u8]) -> String {
    match bytes {
        [0xfe, 0xff, rest @ ..] => String::from_utf16_lossy(
            &rest.as_chunks().0.iter().map(|&pair| u16::from_be_bytes(pair)).collect::<Vec<_>>(),
        ),
        [0xef, 0xbb, 0xbf, rest @ ..] => String::from_utf8_lossy(rest).into(),
        _ => {
            let special = |byte: u8| DOCUMENT_ENCODING.chars().nth(byte.checked_sub(0x80)?.into());
            bytes.iter().map(|&byte| special(byte).unwrap_or(byte.into())).collect()
        }
    }
}

/// Chinese and Japanese, which have no spaces between words.
pub fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{2e80}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{ff00}'..='\u{ff9f}' | '\u{20000}'..='\u{3ffff}')
}

/// Hebrew and Arabic, without their digits.
pub fn is_right_to_left(character: char) -> bool {
    matches!(character, '\u{590}'..='\u{8ff}') && !character.is_numeric()
}
