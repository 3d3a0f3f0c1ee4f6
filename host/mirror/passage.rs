//! Finds the passage of a mail in which a search's words stand.

use crate::decode::Gist;
use crate::store::mirror::{Copies, Hit, Outcome};
use crate::text::{first_chars, sought_words, spaced_words};

const MAX_CHARS: usize = 200;
/// Folding changes a text's length, so the words are looked for in pieces. A passage is three of them.
const PIECE_CHARS: usize = 66;

pub struct Passage {
    pub text: String,
    /// The attachment that it is from.
    pub file: Option<String>,
}

/// From the text if any term stands there, else from an attachment's name, a header or an attachment's text.
pub fn passage(terms: &[String], gist: &Gist, copies: &Copies, hit: &Hit) -> Outcome<Option<Passage>> {
    let start_of = |term: &String| first_chars(&sought_words(term).join(" "), PIECE_CHARS / 2).to_owned();
    let sought: Vec<_> = terms.iter().map(start_of).filter(|words| !words.is_empty()).collect();
    if sought.is_empty() {
        return Ok(None);
    }
    let wording = copies.wording(hit)?;
    let within = |text: &str| around(text, &sought).map(|text| Passage { text, file: None });
    let in_file = |name: &str, text: &str| Some(Passage { file: Some(name.into()), ..within(text)? });
    let mut headers = [&gist.subject, &gist.from].into_iter().chain(&gist.to);
    let found = within(&wording.text).or_else(|| wording.files.iter().find_map(|name| in_file(name, name)));
    if let Some(found) = found.or_else(|| headers.find_map(|header| within(header))) {
        return Ok(Some(found));
    }
    Ok(copies.file_texts(hit)?.iter().find_map(|(name, text)| in_file(name, text)))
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
