//! Finds the products that a customer means, however they typed them.

use super::fit::{Fit, MAX_ROWS};
use super::lexicon::{AND, COMMA};
use super::phrases::{Phrase, Sentence};
use super::words::{Kind, Language};
use super::{Catalog, Product, Unpriced, Why, sku_key, terms};
use crate::strings;

const MAX_QUERY_CHARS: usize = 8_000;
/// The most phrases that one name is made of, as in `Cut and blow dry for long hair`.
const MAX_JOINED: usize = 5;
/// A shorter number is more likely a quantity, a size or a year than an SKU.
const MIN_SKU_DIGITS: usize = 5;
const SKU_WORDS: [&str; 9] = ["sku", "code", "item", "ref", "art", "nr", "artnr", "artikelnummer", "artikel"];

#[derive(Default)]
pub struct Found {
    pub products: Vec<Product>,
    /// The sizes asked for that no product has.
    pub unknown_sizes: Vec<String>,
    /// Whatever else was asked for, and has no price.
    pub unpriced: Vec<Unpriced>,
}

impl Catalog {
    /// The products that a sentence or a whole mail asks about.
    pub fn search(&self, question: &str) -> Found {
        let question = strings::clip(question, MAX_QUERY_CHARS);
        let language = Language::of(&strings::fold(question));
        let (mut fits, mut found) = (Vec::new(), Found::default());
        for text in sentences(question) {
            let text = self.take_skus(text, &mut fits);
            let sentence = self.sentence(&text, language);
            if sentence.is_asking || !sentence.is_past {
                self.search_sentence(&sentence, &mut fits, &mut found);
            }
        }
        // A subject's "Helmets" adds nothing to the body's "kids helmet".
        let refines = |exact: &Fit, broad: &Fit| {
            exact.detail > broad.detail && exact.rows.iter().all(|row| broad.rows.binary_search(row).is_ok())
        };
        for fit in &fits {
            found.add(Found { unknown_sizes: fit.unknown_sizes.clone(), ..Found::default() });
            if !fits.iter().any(|other| refines(other, fit)) {
                found.add(self.offer(&fit.rows));
            }
        }
        found
    }

    fn search_sentence(&self, sentence: &Sentence, fits: &mut Vec<Fit>, found: &mut Found) {
        let phrases = &sentence.phrases;
        let (mut at, mut fitted, mut missed) = (0, Vec::new(), Vec::new());
        while at < phrases.len() {
            let is_aside = is_aside(phrases, at);
            let fit = (at + 1..=phrases.len().min(at + MAX_JOINED)).rev().find_map(|end| {
                let is_owner =
                    end == at + 1 && phrases.get(end).is_some_and(|next| next.links == [Kind::Of] && next.has_name());
                let marks = marks(&phrases[at..end]).filter(|_| !is_aside && !is_owner)?;
                Some((end, self.fit(&phrases[at..end], &marks)?))
            });
            let Some((end, fit)) = fit else {
                let is_owner = phrases.get(at + 1).is_some_and(|next| next.links == [Kind::Of] && next.has_name());
                let phrase = &phrases[at];
                missed.extend((!is_aside && !is_owner && phrase.has_name()).then_some(at));
                let sizes =
                    phrase.sizes.iter().filter(|(size, _)| size.is_compound() && !is_aside && !phrase.has_name());
                found.add(Found {
                    unknown_sizes: sizes.map(|(size, _)| size.to_string()).collect(),
                    ..Found::default()
                });
                at += 1;
                continue;
            };
            if fit.lacks_quality {
                let text: String = phrases[at..end].iter().map(|phrase| phrase.text.as_str()).collect();
                found.unpriced.push(Unpriced::new(&text, Why::NotFound));
            }
            fits.push(fit);
            fitted.extend(at..end);
            at = end;
        }
        let is_listed = |at: usize| {
            phrases
                .get(at)
                .is_some_and(|it| matches!(it.links[..], [Kind::And | Kind::Comma] | [Kind::Comma, Kind::And]))
        };
        for at in missed {
            let phrase = &phrases[at];
            let is_in_list = (at > 0 && is_listed(at) && (sentence.is_asking || phrase.links.contains(&Kind::And)))
                || (is_listed(at + 1) && fitted.contains(&(at + 1)));
            let is_near = phrase.words.iter().any(|word| word.is_name && !word.hits.is_empty());
            let is_sized = phrase.sizes.iter().any(|(size, _)| size.is_compound());
            let follows_asking = phrase.links.contains(&Kind::Asking) && fitted.is_empty();
            if (is_in_list && !fitted.is_empty()) || (sentence.is_asking && (is_near || is_sized || follows_asking)) {
                found.add(Found { unpriced: vec![Unpriced::new(&phrase.text, Why::NotFound)], ..Found::default() });
            }
        }
    }

    /// Gives the text without the SKUs in it.
    fn take_skus(&self, text: &str, fits: &mut Vec<Fit>) -> String {
        let folded = strings::fold(text);
        let codes = folded.split(|letter: char| {
            strings::is_unspaced(letter) || !(letter.is_alphanumeric() || "-_./".contains(letter))
        });
        let (mut rest, mut before) = (None, "");
        for code in codes.map(|code| code.trim_matches(['-', '.', '/'])).filter(|code| !code.is_empty()) {
            let is_code = code.len() >= MIN_SKU_DIGITS && !code.chars().all(char::is_alphabetic)
                || (code.contains(char::is_alphabetic) && code.contains(char::is_numeric))
                || SKU_WORDS.contains(&before)
                || code == folded.trim();
            let rows: Vec<usize> = self.index.hits(&sku_key(code)).map(|hit| hit.row()).filter(|_| is_code).collect();
            if !rows.is_empty() {
                fits.push(Fit { rows, detail: usize::MAX, ..Fit::default() });
                rest = Some(rest.as_ref().unwrap_or(&folded).replacen(code, " sku ", 1));
            }
            before = code;
        }
        rest.unwrap_or_else(|| text.into())
    }

    fn offer(&self, rows: &[usize]) -> Found {
        let mut found = Found::default();
        for &row in rows.iter().take(MAX_ROWS) {
            match self.for_sale(row) {
                Ok(product) => found.products.push(product),
                Err(unpriced) => found.unpriced.push(unpriced),
            }
        }
        // With others to choose from, nobody misses the one that is sold out.
        found.unpriced.retain(|it| it.reason != Why::OutOfStock || found.products.is_empty());
        found
    }

    /// The one product that `name` stands for. Any word or size that does not fit, or a second
    /// product that fits too, gives none: a line of an estimate is never a guess.
    pub fn identify(&self, name: &str) -> Result<Product, Unpriced> {
        let mut rows: Vec<usize> = self.index.hits(&sku_key(name.trim())).map(|hit| hit.row()).collect();
        if rows.is_empty() {
            let phrases = self.sentence(strings::clip(name, MAX_QUERY_CHARS), Language::Unknown).phrases;
            let fit = self.fit(&phrases, &[]).filter(|fit| !fit.lacks_quality);
            rows =
                terms::sizes(name).iter().fold(fit.unwrap_or_default().rows, |rows, size| self.with_size(&rows, size));
        }
        let folded = strings::fold(name);
        let is_verbatim = |row: &usize| terms::split(&strings::fold(&self.label(*row))) == terms::split(&folded);
        let verbatim: Vec<usize> = rows.iter().copied().take(MAX_ROWS).filter(is_verbatim).collect();
        match (&verbatim[..], &rows[..]) {
            (&[row], _) | (_, &[row]) => {
                self.for_sale(row).map_err(|why| Unpriced { item: Unpriced::new(name, why.reason).item, ..why })
            }
            (_, []) => Err(Unpriced::new(name, Why::NotFound)),
            _ => Err(Unpriced::new(name, Why::Ambiguous)),
        }
    }
}

impl Found {
    pub fn add(&mut self, more: Self) {
        fn add_new<T: PartialEq>(known: &mut Vec<T>, more: Vec<T>) {
            for item in more {
                if !known.contains(&item) {
                    known.push(item);
                }
            }
        }
        add_new(&mut self.products, more.products);
        add_new(&mut self.unknown_sizes, more.unknown_sizes);
        add_new(&mut self.unpriced, more.unpriced);
    }
}

fn sentences(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive(['\n', '?', '!', '。', '？', '！']).flat_map(|part| part.split_inclusive(". "))
}

/// Whether it only tells what another thing is for: a lock for the bike, my bike.
fn is_aside(phrases: &[Phrase], at: usize) -> bool {
    let links = &phrases[at].links;
    links.last() == Some(&Kind::Own) || (at > 0 && phrases[at - 1].has_name() && links == &[Kind::For])
}

/// What a name must have for these phrases to be one name: `a bike and a lock` is no `Bike lock`.
fn marks(phrases: &[Phrase]) -> Option<Vec<&'static str>> {
    let mut marks = Vec::new();
    for (at, phrase) in phrases.iter().enumerate().skip(1) {
        let follows_name = phrases[..at].iter().any(Phrase::has_name);
        if phrase.has_name() && follows_name {
            marks.extend(phrase.links.contains(&Kind::And).then_some(AND));
            marks.extend(phrase.links.contains(&Kind::Comma).then_some(COMMA));
        } else if phrase.links.contains(&Kind::And) && !phrase.words.is_empty() {
            return None;
        }
    }
    Some(marks)
}

#[cfg(test)]
mod tests;
