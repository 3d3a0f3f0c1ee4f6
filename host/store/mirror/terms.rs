//! Words and phrases as expressions for the index. A word holds no quote, so none can become syntax.

use super::vocabulary::is_part;
use super::{Copies, Outcome};
use crate::text::{first_chars, is_unspaced, sought_words};

/// How many words that hold a term are searched for.
const MAX_WORDS: usize = 2000;
/// A filter that is checked by itself anyway uses the index only where that is cheap.
const MAX_NARROWING_WORDS: usize = 50;

impl Copies<'_> {
    /// None for a term that has no word.
    pub(super) fn expression(&self, term: &str, warnings: &mut Vec<String>) -> Outcome<Option<String>> {
        let shown = first_chars(term, 100);
        match &sought_words(term)[..] {
            [] => warnings.push(format!("{shown:?} has no letter or digit, so it was not searched for.")),
            [word] if is_part(word) => {
                let longer = self.words_with(word, MAX_WORDS)?;
                let is_cut = longer.len() == MAX_WORDS;
                warnings.extend(
                    is_cut.then(|| {
                        format!("Only the {MAX_WORDS} shortest words with {shown:?} in them were searched for.")
                    }),
                );
                return Ok(Some(any_word(word, &longer)));
            }
            words => return Ok(Some(phrase(words))),
        }
        Ok(None)
    }

    /// An expression that every mail matches whose `column` holds `part`. None if that would narrow nothing.
    pub(super) fn narrowing(&self, column: &str, part: &str) -> Outcome<Option<String>> {
        let (words, mut needed) = (sought_words(part), Vec::new());
        for (index, word) in words.iter().enumerate() {
            // The first and the last may be the end and the start of longer words.
            if word.starts_with(is_unspaced) || (1..words.len() - 1).contains(&index) {
                needed.push(phrase(std::slice::from_ref(word)));
            } else if is_part(word) {
                let longer = self.words_with(word, MAX_NARROWING_WORDS)?;
                needed.extend((longer.len() < MAX_NARROWING_WORDS).then(|| any_word(word, &longer)));
            }
        }
        Ok((!needed.is_empty()).then(|| format!("{column} : ({})", needed.join(" AND "))))
    }
}

/// The words one after another. A lone Chinese or Japanese character at the end may begin a pair.
pub fn phrase(words: &[String]) -> String {
    let is_open = words.last().is_some_and(|last| last.starts_with(is_unspaced) && last.chars().count() == 1);
    format!("\"{}\"{}", words.join(" "), if is_open { " *" } else { "" })
}

fn any_word(word: &str, longer: &[String]) -> String {
    let others = longer.iter().filter(|other| *other != word);
    others.fold(format!("(\"{word}\""), |all, other| all + " OR \"" + other + "\"") + ")"
}
