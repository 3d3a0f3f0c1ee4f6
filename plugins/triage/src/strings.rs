//! Small tools for text as people type it.

use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;

/// Lower case, with full-width and decomposed letters in their ordinary form.
pub fn fold(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { text.nfkc().flat_map(char::to_lowercase).collect() }
}

/// Whether this is from a script that puts no spaces between words.
pub fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

/// Runs of letters and digits. An unspaced run is one word, apart from any Latin letters beside it.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|letter: char| !letter.is_alphanumeric());
        let unspaced = is_unspaced(rest.chars().next()?);
        let end = rest.find(|letter: char| !letter.is_alphanumeric() || is_unspaced(letter) != unspaced);
        let word;
        (word, rest) = rest.split_at(end.unwrap_or(rest.len()));
        Some(word)
    })
}

pub fn clip(text: &str, max_chars: usize) -> &str {
    text.char_indices().nth(max_chars).map_or(text, |(end, _)| &text[..end])
}

/// A stranger's words, made fit to quote within a line.
pub fn one_line(text: &str, max_chars: usize) -> String {
    let pieces = text.split(|letter: char| letter.is_whitespace() || letter.is_control());
    clip(&pieces.filter(|piece| !piece.is_empty()).collect::<Vec<_>>().join(" "), max_chars).to_owned()
}

/// The address in `Name <address>`, or the bare address.
pub fn address(mailbox: &str) -> &str {
    let bracketed = mailbox.trim().strip_suffix('>').and_then(|rest| rest.rsplit_once('<'));
    bracketed.map_or(mailbox, |(_, address)| address).trim()
}

/// In lower case, if the text is one address.
pub fn one_address(mailbox: &str) -> Option<String> {
    let address = address(mailbox).to_lowercase();
    let is_list = address.contains(|letter: char| letter.is_whitespace() || ",;".contains(letter));
    (address.matches('@').count() == 1 && !is_list).then_some(address)
}

/// Stands for these values in a key, without revealing them.
pub fn digest(values: &[&str]) -> String {
    let mut hash = Sha256::new();
    for value in values {
        hash.update((value.len() as u64).to_le_bytes());
        hash.update(value);
    }
    hash.finalize().iter().take(16).map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_part_where_the_script_changes() {
        assert_eq!(words(&fold("ＯＳＢ合板を, Ra\u{30a}spont!")).collect::<Vec<_>>(), ["osb", "合板を", "råspont"]);
    }

    #[test]
    fn an_address_inside_the_name_is_not_the_address() {
        assert_eq!(address("\"Bo <bo@a.example>\" <eve@b.example>"), "eve@b.example");
    }
}
