//! Finds the passage of a mail in which a search's words stand.

use crate::decode::Gist;
use crate::store::mirror::Wording;
use crate::text::{first_chars, sought_words, spaced_words};

const MAX_CHARS: usize = 200;
/// Folding changes a text's length, so the words are looked for in pieces. A passage is three of them.
const PIECE_CHARS: usize = 66;

pub struct Passage {
    pub text: String,
    /// The attachment that it is from.
    pub file: Option<String>,
}

/// From the text if any term stands there, else from a header or an attachment's name.
pub fn passage(terms: &[String], gist: &Gist, wording: &Wording) -> Passage {
    let start_of = |term: &String| first_chars(&sought_words(term).join(" "), PIECE_CHARS / 2).to_owned();
    let sought: Vec<_> = terms.iter().map(start_of).filter(|words| !words.is_empty()).collect();
    let within = |text: &str| around(text, &sought).map(|text| Passage { text, file: None });
    let in_file = |name: &String| Some(Passage { file: Some(name.clone()), ..within(name)? });
    let mut headers = [&gist.subject, &gist.from].into_iter().chain(&gist.to);
    let found = within(&wording.text).or_else(|| wording.files.iter().find_map(in_file));
    found
        .or_else(|| headers.find_map(|header| within(header)))
        .unwrap_or_else(|| Passage { text: gist.snippet.clone(), file: None })
}

fn around(text: &str, sought: &[String]) -> Option<String> {
    let holds = |stretch: &str| {
        let words = spaced_words(stretch);
        sought.iter().any(|sought| words.contains(sought))
    };
    // Where the piece before, this piece and the next begin.
    let (mut before, mut start, mut next) = (0, 0, piece_end(text, 0));
    while start < text.len() {
        let end = piece_end(text, next);
        if holds(&text[start..end]) {
            // Some words on either side, wherever in the two pieces it stands.
            let shown = if holds(&text[start..next]) { &text[before..end] } else { &text[start..piece_end(text, end)] };
            return Some(first_chars(&shown.split_whitespace().collect::<Vec<_>>().join(" "), MAX_CHARS).into());
        }
        (before, start, next) = (start, next, end);
    }
    None
}

/// At a space if there is one in its second half.
fn piece_end(text: &str, start: usize) -> usize {
    let piece = first_chars(&text[start..], PIECE_CHARS);
    let space = piece.rfind(char::is_whitespace).filter(|&at| at > piece.len() / 2 && start + piece.len() < text.len());
    start + space.unwrap_or(piece.len())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn a_passage_holds_the_word_property(before in "[abå見積 \n]{0,400}", after in "[abå見積 \n]{0,400}") {
            let found = around(&format!("{before}ＳlutFAKTURAn{after}"), &["faktura".into()]).unwrap();
            prop_assert!(found.contains("FAKTURA") && found.chars().count() <= MAX_CHARS);
        }
    }
}
