//! Lists of phrases, and the form of a clause in which they are looked for.

use std::cmp::Reverse;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::business::Phrases;
use crate::strings;

pub static WORDS: LazyLock<Words> =
    LazyLock::new(|| toml::from_str(include_str!("../../general/requests.toml")).expect("the shipped words are valid"));

/// `general/requests.toml` says what each list is for.
#[derive(Deserialize)]
pub struct Words {
    pub opens: Cues,
    pub asks: Cues,
    pub needs: Cues,
    pub order: Cues,
    pub wish: Cues,
    pub change: Cues,
    pub price: Cues,
    pub not_price: Cues,
    pub loose_ends: Cues,
    pub range: Cues,
    pub stock: Cues,
    pub beyond_price: Cues,
    pub around_price: Cues,
    pub agreeing: Cues,
    pub estimate: Cues,
    pub booking: Cues,
    pub trouble: Cues,
    pub no_trouble: Cues,
    pub greetings: Cues,
    pub closings: Cues,
    pub courtesies: Cues,
    pub filler: Cues,
    pub labels: Cues,
    pub customer: Cues,
    pub shop: Cues,
    pub common: Cues,
}

/// Folded words between single spaces, as in `^ whats the price $`.
#[derive(Clone)]
pub struct Plain(String);

/// Each is a piece of a [`Plain`] text. The longest comes first.
#[derive(Deserialize)]
#[serde(from = "Phrases")]
pub struct Cues(Vec<String>);

impl Plain {
    pub fn of(text: &str) -> Self {
        let folded = strings::fold(&text.replace(['\'', '’', '´', '`'], ""));
        Self::join(strings::words(&folded))
    }

    fn join<'a>(words: impl Iterator<Item = &'a str>) -> Self {
        Self(format!("^ {} $", words.collect::<Vec<_>>().join(" ")))
    }

    pub fn words(&self) -> impl Iterator<Item = &str> {
        strings::words(&self.0)
    }

    pub fn is_empty(&self) -> bool {
        self.words().next().is_none()
    }

    pub fn has(&self, cues: &Cues) -> bool {
        cues.0.iter().any(|cue| self.0.contains(cue))
    }

    /// Whether it has one of the cues that `other` lacks.
    pub fn has_beyond(&self, cues: &Cues, other: &Self) -> bool {
        cues.0.iter().any(|cue| self.0.contains(cue) && !other.0.contains(cue))
    }

    pub fn position(&self, cues: &Cues) -> Option<usize> {
        cues.0.iter().filter_map(|cue| self.0.find(cue)).min()
    }

    pub fn without(&self, cues: &Cues) -> Self {
        let mut text = self.0.clone();
        for cue in &cues.0 {
            while let Some(start) = text.find(cue) {
                let mut end = start + cue.len();
                if cue.starts_with(' ') && !cue.ends_with(' ') {
                    end += text[end..].find(' ').unwrap_or_default();
                }
                text.replace_range(start..end, " ");
            }
        }
        Self::join(strings::words(&text))
    }

    /// What is left without politeness and pronouns.
    pub fn content(&self) -> Self {
        self.without(&WORDS.filler).without(&WORDS.customer).without(&WORDS.shop)
    }

    /// The content that can tell one subject from another.
    pub fn gist(&self) -> Self {
        self.content().without(&WORDS.common)
    }
}

impl From<Phrases> for Cues {
    fn from(phrases: Phrases) -> Self {
        let mut cues = Vec::new();
        for phrase in &phrases.0 {
            let spelt = phrase.split_whitespace().fold(vec![String::new()], |starts, choices| {
                starts.iter().flat_map(|start| choices.split('|').map(move |word| format!("{start} {word}"))).collect()
            });
            cues.extend(spelt.iter().map(|cue| bounded(cue.trim())));
        }
        cues.sort_by_key(|cue| Reverse(cue.len()));
        Self(cues)
    }
}

/// With a space at each end where a word must end.
fn bounded(cue: &str) -> String {
    let edge = |letter: Option<char>| match letter {
        Some(letter) if letter.is_alphanumeric() && !strings::is_unspaced(letter) => " ",
        _ => "",
    };
    format!("{}{}{}", edge(cue.chars().next()), cue.trim_end_matches('*'), edge(cue.chars().last()))
}
