//! Names as people type them when they look for someone.

use unicode_normalization::UnicodeNormalization;

use super::fold;

/// The accented letters of Swedish and its neighbours that a plain one may stand for.
const ACCENTS: [(char, &str); 4] = [('a', "åä"), ('o', "öø"), ('e', "é"), ('u', "ü")];

/// Folded, without accents, and with katakana as hiragana.
pub fn loose(text: &str) -> String {
    let plain = |letter: char| match letter {
        '\u{300}'..='\u{36f}' => None,
        'ø' => Some('o'),
        'æ' => Some('a'),
        'ァ'..='ヶ' => char::from_u32(letter as u32 - 0x60),
        _ => Some(letter),
    };
    fold(text).nfd().filter_map(plain).nfc().collect()
}

/// Other ways to write a word that have the same [`loose`] form, those with the fewest accents first.
pub fn spellings(word: &str, most: usize) -> Vec<String> {
    let mut found = vec![loose(word)];
    for next in 0.. {
        let Some(known) = found.get(next).cloned().filter(|_| found.len() <= most) else { break };
        for (at, letter) in known.char_indices() {
            let accents = ACCENTS.iter().filter(|(plain, _)| *plain == letter).flat_map(|(_, accents)| accents.chars());
            let others: Vec<_> =
                accents.map(|accent| format!("{}{accent}{}", &known[..at], &known[at + 1..])).collect();
            found.extend(others.into_iter().filter(|other| !found.contains(other)).collect::<Vec<_>>());
        }
    }
    found.into_iter().filter(|other| *other != fold(word)).take(most).collect()
}
