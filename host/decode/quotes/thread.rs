//! A thread cuts from a mail only the history that another of its mails shows.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;

use super::Lines;
use super::signs::{self, depth, is_blank, unquoted};
use crate::text::first_chars;

/// Texts are compared in runs of this many words, so that it does not matter how their lines are wrapped.
const RUN_WORDS: usize = 5;
/// From here on come symbols, and scripts that put no spaces between words.
const FIRST_LONE_CHARACTER: char = '\u{2600}';

/// Takes each mail's subject and text, oldest first. Only the first `shown_chars` of each result count as shown.
pub fn without_repeats(mails: &[(&str, &str)], shown_chars: usize) -> Vec<String> {
    let mut shown = Shown::default();
    for (mail, (subject, text)) in mails.iter().enumerate() {
        shown.add(mail, first_chars(&Lines::of(subject, text).kept(), shown_chars));
    }
    let cut = |(mail, (subject, text)): (usize, &(&str, &str))| {
        let mut lines = Lines::of(subject, text);
        keep_unshown(&mut lines, |paragraph| shown.elsewhere(mail, paragraph));
        let kept = lines.kept();
        shown.add(mail, first_chars(&kept, shown_chars));
        kept
    };
    mails.iter().enumerate().map(cut).collect()
}

/// Goes through the history one earlier mail at a time: the lines that introduce it, then its paragraphs.
fn keep_unshown(Lines { lines, stays }: &mut Lines<'_>, is_shown: impl Fn(&[&str]) -> bool) {
    let bare: Vec<&str> = lines.iter().map(|line| unquoted(line)).collect();
    let introduces = introductions(lines, &bare);
    let mut end = 0;
    while let Some(start) = (end..lines.len()).find(|&index| !stays[index]) {
        let is_text = |index: usize| !introduces[index] && !is_blank(bare[index]);
        let first = (start..lines.len()).find(|&index| stays[index] || is_text(index)).unwrap_or(lines.len());
        let is_another = |index: usize| is_text(index) && depth(lines[index]) != depth(lines[first]);
        end = (first..lines.len())
            .find(|&index| stays[index] || introduces[index] || is_another(index))
            .unwrap_or(lines.len());

        let unshown: Vec<_> =
            paragraphs(&bare, first..end).filter(|paragraph| !is_shown(&bare[paragraph.clone()])).collect();
        let size = |range: &Range<usize>| bare[range.clone()].iter().map(|line| line.len()).sum::<usize>();
        if 2 * unshown.iter().map(size).sum::<usize>() > size(&(first..end)) {
            // It is not in the thread, though its greeting or its signature may be.
            stays[start..end].fill(true);
        } else if !unshown.is_empty() {
            unshown.into_iter().chain(std::iter::once(start..first)).for_each(|range| stays[range].fill(true));
        }
    }
}

/// For each line, whether a mail program wrote it to introduce an earlier mail.
fn introductions(lines: &[&str], bare: &[&str]) -> Vec<bool> {
    let mut introduces = vec![false; lines.len()];
    for (index, line) in bare.iter().enumerate() {
        let opens_quote = || {
            let next = (index + 1..lines.len()).find(|&next| !bare[next].is_empty());
            next.is_some_and(|next| depth(lines[next]) > depth(lines[index]))
        };
        let length = if signs::is_separator(line) {
            1 + bare[index + 1..].iter().take_while(|line| signs::is_header(line)).count()
        } else if signs::is_dated_attribution(line) || signs::is_attribution(line) && opens_quote() {
            1
        } else if bare.get(index + 1).is_some_and(|next| signs::is_wrapped_attribution(line, next)) {
            2
        } else {
            signs::header_block(&bare[index..]).unwrap_or(0)
        };
        introduces[index..][..length].fill(true);
    }
    introduces
}

/// Each with the blank line that ends it.
fn paragraphs(bare: &[&str], within: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    bare[within.clone()].split_inclusive(|line| is_blank(line)).scan(within.start, |end, paragraph| {
        *end += paragraph.len();
        Some(*end - paragraph.len()..*end)
    })
}

/// The runs of words and the short sentences that a thread shows.
#[derive(Default)]
struct Shown {
    /// The mail that shows each, or None if several do.
    by_hash: HashMap<u64, Option<usize>>,
    hasher: RandomState,
}

impl Shown {
    fn add(&mut self, mail: usize, text: &str) {
        let lines: Vec<_> = text.lines().map(unquoted).collect();
        let (all, sentences) = (words(&lines), sentences(&lines));
        let short = sentences.iter().map(Vec::as_slice).filter(|sentence| sentence.len() < RUN_WORDS);
        for run in all.windows(RUN_WORDS).chain(short) {
            let shown_by = self.by_hash.entry(self.hasher.hash_one(run)).or_insert(Some(mail));
            *shown_by = shown_by.filter(|&first| first == mail);
        }
    }

    /// A few words could stand anywhere by chance, so they count only as whole sentences.
    fn elsewhere(&self, mail: usize, paragraph: &[&str]) -> bool {
        let has = |run: &[&str]| self.by_hash.get(&self.hasher.hash_one(run)).is_some_and(|&by| by != Some(mail));
        let all = words(paragraph);
        if all.len() < RUN_WORDS {
            sentences(paragraph).iter().all(|sentence| has(sentence))
        } else {
            all.windows(RUN_WORDS).all(has)
        }
    }
}

fn sentences<'a>(lines: &[&'a str]) -> Vec<Vec<&'a str>> {
    let sentences = lines.iter().flat_map(|line| line.split_inclusive(['.', '?', '!', '。', '？', '！']));
    sentences.map(|sentence| words(&[sentence])).filter(|words| !words.is_empty()).collect()
}

fn words<'a>(lines: &[&'a str]) -> Vec<&'a str> {
    let is_lone = |character: char| character >= FIRST_LONE_CHARACTER;
    let is_gap = |character: char| character.is_whitespace() || !character.is_alphanumeric() && !is_lone(character);
    let mut words = Vec::new();
    for piece in lines.iter().flat_map(|line| line.split(is_gap)).flat_map(|word| word.split_inclusive(is_lone)) {
        let (word, lone) = piece.split_at(piece.find(is_lone).unwrap_or(piece.len()));
        words.extend([word, lone].into_iter().filter(|word| !word.is_empty()));
    }
    words
}
