//! Finds the products that a customer means, however they typed them.

use std::collections::{BTreeMap, BTreeSet};

use super::terms::{Size, Terms};
use super::{Catalog, Product};
use crate::business::SearchWords;
use crate::strings;

const MAX_QUERY_CHARS: usize = 8_000;
const MAX_QUERY_SIZES: usize = 50;
/// The most kinds of product that one question is searched for.
const MAX_KINDS: usize = 20;
const MIN_STEM_CHARS: usize = 3;

#[derive(Default)]
pub struct Found<'a> {
    pub products: Vec<&'a Product>,
    /// The sizes asked for that no product has.
    pub unknown_sizes: Vec<String>,
}

impl Catalog {
    /// The products that a question or a whole mail mentions. Each round takes those that fit best,
    /// and the next looks for whatever they left unexplained.
    pub fn search(&self, question: &str) -> Found<'_> {
        let query = self.index.query(question);
        let fits: Vec<Fit> = self.index.products.iter().map(|product| query.fit(product)).collect();
        let mut explained = Fit::default();
        let mut found = Found::default();
        for _ in 0..MAX_KINDS {
            let adds_something = |fit: &Fit| {
                fit.words.difference(&explained.words).any(|word| self.index.names_a_product(word))
                    || fit.sizes.difference(&explained.sizes).any(|&size| query.sizes[size].is_compound())
            };
            let open: Vec<_> = fits.iter().zip(&self.products).filter(|(fit, _)| adds_something(fit)).collect();
            let Some(best) = open.iter().map(|(fit, _)| fit.score()).max() else { break };
            for (fit, product) in open.into_iter().filter(|(fit, _)| fit.score() == best) {
                explained.words.extend(&fit.words);
                explained.sizes.extend(&fit.sizes);
                found.products.push(product);
            }
        }
        let unknown =
            query.sizes.iter().enumerate().filter(|(at, size)| size.is_compound() && !explained.sizes.contains(at));
        found.unknown_sizes = unknown.map(|(_, size)| size.to_string()).collect::<BTreeSet<_>>().into_iter().collect();
        found
    }

    /// The one product that `name` stands for. Any word or size that does not fit, or a second
    /// product that fits too, gives none: a line of an estimate is never a guess.
    pub fn identify(&self, name: &str) -> Option<&Product> {
        let query = self.index.query(name);
        let fitting = self.index.products.iter().zip(&self.products).filter(|(terms, _)| {
            let fit = query.fit(terms);
            let fits_word = |own: &String| fit.words.iter().any(|word| self.index.stands_for(own, word));
            fit.score() > 0 && fit.sizes.len() == query.sizes.len() && query.words.iter().all(fits_word)
        });
        let fitting: Vec<_> = fitting.collect();
        let is_verbatim = |terms: &Terms| terms.words == query.words && terms.sizes == query.sizes;
        let verbatim: Vec<_> = fitting.iter().copied().filter(|(terms, _)| is_verbatim(terms)).collect();
        match (verbatim.as_slice(), fitting.as_slice()) {
            ([(_, product)], _) | (_, [(_, product)]) => Some(product),
            _ => None,
        }
    }
}

pub(super) struct Index {
    products: Vec<Terms>,
    /// For each word of the catalogue, the phrases that stand for it: itself and its synonyms.
    vocabulary: BTreeMap<String, Vec<Vec<Word>>>,
    qualifiers: BTreeSet<String>,
    endings: Vec<String>,
}

/// A word in each form that it may be an inflection of.
struct Word(Vec<String>);

struct Query<'a> {
    words: Vec<String>,
    sizes: Vec<Size>,
    /// The catalogue's words that it holds in some form.
    mentions: BTreeSet<&'a str>,
}

/// Which of a product's words, and which of the query's sizes, the two share.
#[derive(Default)]
struct Fit<'a> {
    words: BTreeSet<&'a str>,
    sizes: BTreeSet<usize>,
}

impl Index {
    pub(super) fn new(products: &[Product], words: &SearchWords) -> Self {
        let mut index = Self {
            products: products.iter().map(|product| Terms::of(&product.label())).collect(),
            vocabulary: BTreeMap::new(),
            qualifiers: words.qualifiers.0.iter().map(|word| strings::fold(word)).collect(),
            endings: words.endings.0.iter().map(|ending| strings::fold(ending)).collect(),
        };
        let own_words = index.products.iter().flat_map(|product| &product.words);
        index.vocabulary = own_words.map(|word| (word.clone(), vec![vec![index.word(word)]])).collect();
        for (word, synonyms) in &words.synonyms {
            let phrase =
                |synonym: &String| strings::words(&strings::fold(synonym)).map(|word| index.word(word)).collect();
            let phrases: Vec<Vec<Word>> = synonyms.0.iter().map(phrase).collect();
            index.vocabulary.entry(strings::fold(word)).or_default().extend(phrases);
        }
        index
    }

    fn query(&self, text: &str) -> Query<'_> {
        let Terms { words, mut sizes } = Terms::of(strings::clip(text, MAX_QUERY_CHARS));
        sizes.truncate(MAX_QUERY_SIZES);
        let forms: BTreeSet<String> = words.iter().flat_map(|word| self.word(word).0).collect();
        let unspaced: String = words.iter().filter(|word| word.starts_with(strings::is_unspaced)).cloned().collect();
        let holds = |word: &Word| word.0.iter().any(|form| forms.contains(form) || unspaced.contains(form));
        let is_held = |phrase: &Vec<Word>| !phrase.is_empty() && phrase.iter().all(holds);
        let mentioned = self.vocabulary.iter().filter(|(_, phrases)| phrases.iter().any(is_held));
        Query { mentions: mentioned.map(|(word, _)| word.as_str()).collect(), words, sizes }
    }

    fn word(&self, word: &str) -> Word {
        let stems = self.endings.iter().filter_map(|ending| word.strip_suffix(ending.as_str()));
        let stems = stems.filter(|stem| stem.chars().count() >= MIN_STEM_CHARS);
        // An unstressed e drops out before an ending: regel, reglar.
        let contract =
            |stem: &str| stem.strip_suffix("el").map_or_else(|| stem.to_owned(), |start| format!("{start}l"));
        Word(stems.chain([word]).map(contract).collect())
    }

    /// Whether the customer's word is the catalogue's `word`, or part of a synonym for it.
    fn stands_for(&self, own: &str, word: &str) -> bool {
        let own = self.word(own);
        let mut known = self.vocabulary.get(word).into_iter().flatten().flatten();
        known.any(|known| known.0.iter().any(|form| own.0.contains(form)))
    }

    /// Other words, such as a colour, only choose between products.
    fn names_a_product(&self, word: &str) -> bool {
        word.len() >= MIN_STEM_CHARS && !self.qualifiers.contains(word)
    }
}

impl Query<'_> {
    fn fit<'a>(&self, product: &'a Terms) -> Fit<'a> {
        let has_size = |&at: &usize| product.sizes.iter().any(|size| self.sizes[at].means(size));
        Fit {
            words: product.words.iter().map(String::as_str).filter(|word| self.mentions.contains(word)).collect(),
            sizes: (0..self.sizes.len()).filter(has_size).collect(),
        }
    }
}

impl Fit<'_> {
    fn score(&self) -> usize {
        2 * self.words.len() + if self.sizes.is_empty() { 0 } else { 3 }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::sample;

    fn labels(question: &str) -> Vec<String> {
        sample::catalog().search(question).products.into_iter().map(Product::label).collect()
    }

    #[test]
    fn a_product_is_found_however_it_is_typed() {
        for question in [
            "regel C24 45x145",
            "Vad kostar 20 REGLAR c24 45 × 145?",
            "C24 studs, 145*45 mm",
            "c24 regel45X145x4800",
            "Ｃ２４の間柱４５ｘ１４５はいくらですか",
            "c24 45mm x 145mm",
        ] {
            assert_eq!(labels(question), ["Regel C24 45x145"], "{question}");
        }
    }

    #[test]
    fn a_mail_gives_each_product_that_it_mentions_and_no_other() {
        assert_eq!(
            labels("Hej! Pris på lärktrall 28x120 och 12 mm OSB-skivor? Huset är vitt.\nMvh Eva Gran"),
            ["Trall lärk 28x120", "OSB 12x1197x2500"]
        );
        assert_eq!(labels("45x145"), ["Regel C24 45x145", "Regel impregnerad 45x145"]);
        assert!(labels("Could you send the price list for white marble? We need 45 of them.").is_empty());
    }

    #[test]
    fn a_size_that_is_not_stocked_is_named() {
        assert_eq!(sample::catalog().search("reglar 45x95,45x300").unknown_sizes, ["45x300"]);
    }

    #[test]
    fn only_a_certain_name_is_identified() {
        let catalog = sample::catalog();
        for product in &catalog.products {
            assert_eq!(catalog.identify(&product.label().to_uppercase()), Some(product));
        }
        assert_eq!(catalog.identify("larch decking 28 × 120 mm").unwrap().label(), "Trall lärk 28x120");
        for doubtful in ["45x145", "Regel", "Regel C24 45x300", "Trall teak 28x120", "guld", ""] {
            assert_eq!(catalog.identify(doubtful), None, "{doubtful}");
        }
    }

    #[test]
    fn arbitrary_question_property() {
        let catalog = sample::catalog();
        proptest!(sample::seeded(), |(question in "(regel|trall|mm|合板|[0-9x×,. åİ²])*|\\PC{0,40}")| {
            let found: Vec<_> = catalog.search(&question).products.into_iter().map(Product::label).collect();
            prop_assert_eq!(found.iter().collect::<BTreeSet<_>>().len(), found.len());
        });
    }
}
