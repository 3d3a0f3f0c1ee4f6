//! Windows writes a ZIP's names in the sender's code page, and does not say which that is.

use encoding_rs::SHIFT_JIS;
use oem_cp::code_table::DECODING_TABLE_CP850;

/// Reads a name as UTF-8, or else in the code page that suits all of this ZIP's other such names.
pub fn decoder<'a>(names: impl Iterator<Item = &'a [u8]>) -> impl Fn(&[u8]) -> String {
    let legacy: Vec<&[u8]> = names.filter(|name| str::from_utf8(name).is_err()).collect();
    let is_japanese = is_japanese(&legacy.join(&b'\n'));
    move |name| match str::from_utf8(name) {
        Ok(name) => name.to_owned(),
        Err(_) if is_japanese => SHIFT_JIS.decode_without_bom_handling(name).0.into_owned(),
        Err(_) => western(name),
    }
}

/// Code page 850, which has the letters of 437 in the same places.
fn western(name: &[u8]) -> String {
    oem_cp::decode_string_complete_table(name, &DECODING_TABLE_CP850)
}

/// The "ör" of "Förslag" is a kanji too, but such kanji stand alone, and their bytes are Western letters.
fn is_japanese(names: &[u8]) -> bool {
    let Some(text) = SHIFT_JIS.decode_without_bom_handling_and_without_replacement(names) else { return false };
    let is_letter = |letter: char| matches!(letter, '\u{3000}'..='\u{9fff}' | '\u{ff01}'..='\u{ff9f}');
    let is_odd = |letter: char| "{}|^`ÐðÞþı".contains(letter) || !(letter.is_ascii() || letter.is_alphabetic());
    let has_word = text.chars().zip(text.chars().skip(1)).any(|(first, second)| is_letter(first) && is_letter(second));
    let hides_backslash = names.contains(&b'\\') && !text.contains('\\');
    has_word || hides_backslash || western(names).contains(is_odd)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decoded(name: &[u8]) -> String {
        decoder([name].into_iter())(name)
    }

    #[test]
    fn a_name_is_read_in_its_own_code_page() {
        for name in ["注文書.pdf", "テスト.txt", "表.xlsx", "図1.png", "A社.doc", "ﾐﾂﾓﾘ.xls", "案/①.txt"]
        {
            assert_eq!(decoded(&SHIFT_JIS.encode(name).0), name);
        }
        for name in ["Förslag.pdf", "Beställning.csv", "Överföring.txt", "Höör.txt", "Trävaror/År.txt", "Größe.txt"]
        {
            let high = |letter| DECODING_TABLE_CP850.iter().position(|&known| known == letter);
            let bytes: Vec<u8> =
                name.chars().map(|letter| high(letter).map_or(letter as u8, |at| at as u8 + 128)).collect();
            assert_eq!(decoded(&bytes), name);
            assert_eq!(decoded(name.as_bytes()), name);
        }
    }
}
