//! Reads a sentence as the things that it names, each with the rows that its words are in.

use std::collections::BTreeSet;

use super::Catalog;
use super::index::Hit;
use super::terms::Size;
use super::tokens::{self, Token};
use super::words::{Kind, Language};
use crate::strings;

/// The least that each part of a compound is long.
const MIN_START_BYTES: usize = 3;
const MIN_END_BYTES: usize = 4;
const MAX_COMPOUND_BYTES: usize = 48;

/// Words that stand together, as `kids bikes` and `bike hire` do.
#[derive(Default)]
pub struct Phrase {
    pub text: String,
    pub words: Vec<Word>,
    /// Each with whether it follows a word, and so is less likely a quantity.
    pub sizes: Vec<(Size, bool)>,
    /// What parts it from the phrase before, articles aside.
    pub links: Vec<Kind>,
}

pub struct Word {
    /// In order, one for each row.
    pub hits: Vec<Hit>,
    pub is_name: bool,
    pub is_form: bool,
    /// Whether it names a product wherever in the name it stands, as a brand does.
    pub is_free: bool,
}

pub struct Sentence {
    pub phrases: Vec<Phrase>,
    pub is_asking: bool,
    pub is_past: bool,
}

impl Word {
    pub fn hit(&self, row: usize) -> Option<Hit> {
        self.hits.binary_search_by_key(&row, |hit| hit.row()).ok().map(|at| self.hits[at])
    }
}

impl Phrase {
    pub fn has_name(&self) -> bool {
        self.words.iter().any(|word| word.is_name)
    }
}

impl Catalog {
    pub(super) fn sentence(&self, text: &str, language: Language) -> Sentence {
        let is_known = |word: &str| {
            self.index.hits(word).next().is_some()
                || self.lexicon.synonyms.iter().any(|(said, _)| said.iter().any(|it| it == word))
        };
        let folded = strings::fold(text);
        let tokens = tokens::of(&folded, language, Some(&is_known));
        let proper = strings::words(text).skip(1).filter(|word| word.starts_with(char::is_uppercase));
        let proper: BTreeSet<String> = proper.map(strings::fold).collect();
        let (mut phrases, mut phrase, mut at) = (Vec::new(), Phrase::default(), 0);
        while let Some(token) = tokens.get(at) {
            let (before, next) = (tokens.get(at.wrapping_sub(1)), tokens.get(at + 1));
            let mut length = 1;
            match token {
                Token::Link(Kind::Article) => {}
                Token::Link(kind) => {
                    if !phrase.text.is_empty() {
                        phrases.push(std::mem::take(&mut phrase));
                    }
                    phrase.links.push(*kind);
                }
                Token::Size(size) => {
                    let is_counting = matches!(next, Some(Token::Word { kind: None | Some(Kind::Measure), .. }));
                    if size.is_measured() || !is_counting || !phrase.words.is_empty() {
                        phrase.sizes.push((size.clone(), !phrase.words.is_empty() && !is_counting));
                        phrase.text += &format!("{size} ");
                    }
                }
                Token::Word { text, kind, is_joined } => {
                    let is_measure = *kind == Some(Kind::Measure)
                        && (matches!(before, Some(Token::Size(_))) || folded.contains(&format!("{text} of ")));
                    let is_free = !text.starts_with(strings::is_unspaced)
                        && (language != Language::English || proper.contains(text) || text.contains(char::is_numeric));
                    let kind = if is_measure { Some(Kind::Form) } else { *kind };
                    length = self.read_word(&tokens[at..], text, kind, is_free, language, &mut phrase.words);
                    for token in &tokens[at..at + length] {
                        if let Token::Word { text, .. } = token {
                            phrase.text.extend([text.as_str(), if *is_joined { "" } else { " " }]);
                        }
                    }
                }
            }
            at += length;
        }
        phrases.extend((!phrase.text.is_empty()).then_some(phrase));
        let is_asking =
            tokens.contains(&Token::Link(Kind::Asking)) || folded.contains('?') || folded.contains("いくら");
        let is_past = tokens.contains(&Token::Link(Kind::Past))
            || ["購入した", "買った", "購入しました"].iter().any(|it| folded.contains(it));
        Sentence { phrases, is_asking, is_past }
    }

    /// Adds what the first of `tokens` means, and tells how many of them that took.
    fn read_word(
        &self,
        tokens: &[Token],
        text: &str,
        kind: Option<Kind>,
        is_free: bool,
        language: Language,
        words: &mut Vec<Word>,
    ) -> usize {
        let forms = self.lexicon.forms(text, language);
        let mut own: Vec<Hit> = forms.iter().flat_map(|form| self.index.hits(form)).collect();
        let (length, meanings) = self.synonyms(tokens, &forms, language);
        let word =
            |hits, is_name, is_free| Word { hits: by_row(hits), is_name, is_form: kind == Some(Kind::Form), is_free };
        if length > 1 {
            own.clear();
        }
        let (names, qualities): (Vec<_>, Vec<_>) =
            meanings.into_iter().partition(|it| self.lexicon.names_a_product(it, None));
        if !names.is_empty() || (own.is_empty() && !qualities.is_empty()) {
            words.extend(qualities.iter().map(|it| word(self.index.hits(it).collect(), false, false)));
            if !names.is_empty() {
                own.extend(names.iter().flat_map(|it| self.index.hits(it)));
                words.push(Word { is_form: false, ..word(own, true, true) });
            }
            return length;
        }
        let is_name = self.lexicon.names_a_product(text, kind) && forms.is_disjoint(&self.lexicon.qualifiers);
        let may_be_compound = language != Language::English || text.starts_with(strings::is_unspaced);
        if own.is_empty() && is_name && may_be_compound && text.len() <= MAX_COMPOUND_BYTES {
            // A helmet is any word that ends so: barnhjälm, スポーツヘルメット.
            let endings = forms.iter().filter(|form| form.len() >= MIN_END_BYTES);
            own.extend(endings.flat_map(|form| self.index.hits_of_compounds(form, MIN_START_BYTES)));
            if let Some(parts) = own.is_empty().then(|| self.parts(text, language)).flatten() {
                words.extend(parts.map(|hits| word(hits, true, is_free)));
                return 1;
            }
        }
        words.push(Word { is_form: kind == Some(Kind::Form) || text.len() == 1, ..word(own, is_name, is_free) });
        1
    }

    /// The longest synonyms that `tokens` start with: their length, and the catalogue's words for them.
    fn synonyms(&self, tokens: &[Token], first: &BTreeSet<String>, language: Language) -> (usize, Vec<&str>) {
        let fitting =
            self.lexicon.synonyms.iter().filter(|(said, _)| first.contains(&said[0])).filter_map(|(said, meant)| {
                let mut rest = tokens.iter().enumerate().skip(1).filter(|(_, token)| **token != Token::Link(Kind::Of));
                let last = said[1..].iter().try_fold(0, |_, word| match rest.next()? {
                    (at, Token::Word { text, .. }) if self.lexicon.forms(text, language).contains(word) => Some(at),
                    _ => None,
                })?;
                Some((last + 1, meant))
            });
        let fitting: Vec<_> = fitting.collect();
        let longest = fitting.iter().map(|(length, _)| *length).max().unwrap_or(1);
        let meanings = fitting.into_iter().filter(|(length, _)| *length == longest).flat_map(|(_, meant)| meant);
        (longest, meanings.map(String::as_str).collect())
    }

    /// The hits of two words that the customer wrote as one: barnhjälm, for `Hjälm barn`.
    fn parts(&self, word: &str, language: Language) -> Option<[Vec<Hit>; 2]> {
        let splits = word.char_indices().map(|(at, _)| word.split_at(at));
        splits.filter(|(start, end)| start.len() >= MIN_START_BYTES && end.len() >= MIN_START_BYTES).find_map(
            |(start, end)| {
                let starts = [start, start.strip_suffix('s').unwrap_or(start)];
                let start: Vec<_> = starts.iter().flat_map(|start| self.index.hits(start)).collect();
                let forms = (!start.is_empty()).then(|| self.lexicon.forms(end, language))?;
                let end: Vec<_> = forms.iter().flat_map(|form| self.index.hits(form)).collect();
                (!end.is_empty()).then_some([start, end])
            },
        )
    }
}

/// Keeps each row's weightiest hit.
fn by_row(mut hits: Vec<Hit>) -> Vec<Hit> {
    hits.sort_unstable();
    hits.dedup_by_key(|hit| hit.row());
    hits
}
