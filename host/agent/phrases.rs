//! The playbook's phrases: `reklam*`, `vad|hur`, `byta ... leverantör`, `kl #`.

use std::collections::HashMap;
use std::ops::Range;

use serde::Deserialize;

use super::prose::{Prose, Token};

/// How many words `...` stands for, at most.
const MAX_GAP: f32 = 6.0;
/// Further gaps are ignored, since each multiplies the work.
const MAX_GAPS: usize = 3;
const WILDCARD: char = '*';

#[derive(Default, Deserialize)]
#[serde(from = "Vec<String>")]
pub struct Phrases {
    phrases: Vec<Vec<Step>>,
    /// The phrases that can start with each character.
    by_initial: HashMap<char, Vec<usize>>,
}

enum Step {
    /// Each choice is a run of tokens.
    OneOf(Vec<Vec<String>>),
    Gap,
}

pub struct Hit {
    pub phrase: usize,
    pub tokens: Range<usize>,
}

impl Phrases {
    /// Every place where a phrase matches, in the text's order.
    pub fn find(&self, prose: &Prose) -> Vec<Hit> {
        let mut hits = Vec::new();
        for (start, token) in prose.tokens.iter().enumerate() {
            let initials = token.word.chars().take(1).chain([WILDCARD]);
            for &phrase in initials.filter_map(|initial| self.by_initial.get(&initial)).flatten() {
                let end = end_of_match(&self.phrases[phrase], &prose.tokens, start);
                hits.extend(end.map(|end| Hit { phrase, tokens: start..end }));
            }
        }
        hits
    }
}

impl From<Vec<String>> for Phrases {
    fn from(written: Vec<String>) -> Self {
        let phrases: Vec<Vec<Step>> = written.iter().map(|phrase| steps(phrase)).collect();
        let mut by_initial: HashMap<char, Vec<usize>> = HashMap::new();
        for (index, phrase) in phrases.iter().enumerate() {
            let Some(Step::OneOf(choices)) = phrase.first() else { continue };
            for initial in choices.iter().filter_map(|choice| choice.first()?.chars().next()) {
                let listed = by_initial.entry(initial).or_default();
                if listed.last() != Some(&index) {
                    listed.push(index);
                }
            }
        }
        Self { phrases, by_initial }
    }
}

fn steps(phrase: &str) -> Vec<Step> {
    let (mut steps, mut gaps) = (Vec::new(), 0);
    for word in phrase.split_whitespace() {
        if word != "..." && word != "…" {
            let tokens =
                |choice| Prose::of_pattern(choice).tokens.into_iter().map(|token| token.word).collect::<Vec<_>>();
            steps.push(Step::OneOf(word.split('|').map(tokens).filter(|choice| !choice.is_empty()).collect()));
        } else if !steps.is_empty() && gaps < MAX_GAPS {
            steps.push(Step::Gap);
            gaps += 1;
        }
    }
    steps
}

fn end_of_match(steps: &[Step], tokens: &[Token], at: usize) -> Option<usize> {
    let ahead = tokens.get(at..)?;
    match steps {
        [] => Some(at),
        [Step::OneOf(choices), rest @ ..] => choices.iter().find_map(|choice| {
            let stands_here =
                ahead.get(..choice.len())?.iter().zip(choice).all(|(token, word)| fits(&token.word, word));
            stands_here.then(|| end_of_match(rest, tokens, at + choice.len()))?
        }),
        [Step::Gap, rest @ ..] => {
            let mut length = 0.0;
            let skippable = ahead.iter().take_while(|token| {
                length += token.length();
                length <= MAX_GAP && !token.ends_sentence()
            });
            (0..=skippable.count()).find_map(|skipped| end_of_match(rest, tokens, at + skipped))
        }
    }
}

fn fits(word: &str, pattern: &str) -> bool {
    match pattern.as_bytes() {
        [b'*', .., b'*'] => word.contains(pattern.trim_matches(WILDCARD)),
        [b'*', ending @ ..] => word.as_bytes().ends_with(ending),
        [beginning @ .., b'*'] => word.as_bytes().starts_with(beginning),
        _ => word == pattern,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::{Phrases, Prose};

    fn quotes(phrase: &str, text: &str) -> Vec<String> {
        let prose = Prose::new(text);
        Phrases::from(vec![phrase.to_owned()])
            .find(&prose)
            .into_iter()
            .map(|hit| prose.quote(hit.tokens).into())
            .collect()
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn a_phrase_is_found_as_it_was_written_property(words in "[a-zåÅ見積]{1,9}( [a-zå]{1,9}){0,2}", rest in "\\PC{0,30}") {
            let found = quotes(&words, &format!("{rest} . {words} . {rest}"));
            prop_assert!(found.contains(&words));
        }

        #[test]
        fn any_hit_can_be_quoted_property(phrase in "([a見*#| ]| \\.\\.\\. ){0,8}", text in "([a見1:.,×'İ㍿ \n]|\\PC){0,30}") {
            prop_assert!(quotes(&phrase, &text).iter().all(|quote| !quote.is_empty()));
        }
    }
}
