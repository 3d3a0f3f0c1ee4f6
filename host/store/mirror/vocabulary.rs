//! The words that a mirror has seen: for finding parts of words, and near ones.

use std::collections::BTreeSet;

use rusqlite::params;

use super::{Copies, Outcome};
use crate::text::{is_unspaced, sought_words};

/// A shorter word matches only itself.
const MIN_PART_CHARS: usize = 3;
const MAX_CANDIDATES: u32 = 20_000;
const MAX_SUGGESTIONS: usize = 5;

/// Whether a word is looked for inside others. Chinese and Japanese are indexed in parts already.
pub fn is_part(word: &str) -> bool {
    word.chars().nth(MIN_PART_CHARS - 1).is_some() && !word.starts_with(is_unspaced)
}

impl Copies<'_> {
    pub(super) fn learn_words<'a>(&self, words: impl Iterator<Item = &'a str>) -> Outcome<()> {
        let mut words: Vec<_> =
            words.filter(|word| is_part(word)).collect::<std::collections::HashSet<_>>().into_iter().collect();
        words.sort_unstable();
        let known: i64 = self.value("SELECT ifnull(max(number), 0) FROM words", [])?;
        let mut add = self.0.prepare_cached("INSERT OR IGNORE INTO words (word) VALUES (?)")?;
        words.into_iter().try_for_each(|word| add.execute([word]).map(drop))?;
        self.execute("INSERT INTO word_parts (rowid, word) SELECT number, word FROM words WHERE number > ?", [known])
            .map(drop)
    }

    /// The shortest words that hold `part`.
    pub(super) fn words_with(&self, part: &str, limit: usize) -> Outcome<Vec<String>> {
        let query = "SELECT word FROM word_parts WHERE word_parts MATCH ? ORDER BY length(word), word LIMIT ?";
        self.column(query, params![format!("\"{part}\""), limit as i64])
    }

    /// For each word of the terms that no mail holds, the nearest ones that some mail does.
    pub fn near_words(&self, terms: &[String]) -> Outcome<Vec<String>> {
        let mut suggestions = Vec::new();
        for word in terms.iter().flat_map(|term| sought_words(term)).filter(|word| is_part(word)) {
            if self.words_with(&word, 10)?.iter().any(|longer| self.occurs(longer).unwrap_or(false)) {
                continue;
            }
            let mut near = self.candidates(&word)?.into_iter();
            while let Some((_, candidate)) = near.next().filter(|_| suggestions.len() < MAX_SUGGESTIONS) {
                if !suggestions.contains(&candidate) && self.occurs(&candidate)? {
                    suggestions.push(candidate);
                }
            }
        }
        Ok(suggestions)
    }

    /// With their distance. A slip leaves either the first letter as it is, or the last three.
    fn candidates(&self, word: &str) -> Outcome<BTreeSet<(usize, String)>> {
        let letters: Vec<_> = word.chars().collect();
        let slips = if letters.len() > 5 { 2 } else { 1 };
        let (first, ending): (String, String) =
            (letters[..1].iter().collect(), letters[letters.len() - 3..].iter().collect());
        let by_start = "SELECT word FROM words WHERE word >= ?1 AND word < ?1 || char(0x10FFFF)
                        AND abs(length(word) - ?2) <= ?3 LIMIT ?4";
        let mut words: Vec<String> =
            self.column(by_start, params![first, letters.len() as i64, slips as i64, MAX_CANDIDATES])?;
        words.extend(self.words_with(&ending, MAX_CANDIDATES as usize)?);
        let measured = words.into_iter().map(|other| (strsim::osa_distance(word, &other), other));
        Ok(measured.filter(|(distance, _)| (1..=slips).contains(distance)).collect())
    }

    /// A word stays known after its last mail has gone.
    fn occurs(&self, word: &str) -> Outcome<bool> {
        self.value("SELECT EXISTS (SELECT 1 FROM search WHERE search MATCH ?)", [format!("\"{word}\"")])
    }
}
