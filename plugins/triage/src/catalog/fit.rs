//! The rows that a phrase stands for. A row must have every name in it, so `bike hire` is no bike.

use super::Catalog;
use super::index::Role;
use super::phrases::{Phrase, Word};
use super::terms::{self, Size};

/// The most rows that are read for one phrase.
pub const MAX_ROWS: usize = 100;

#[derive(Default)]
pub struct Fit {
    pub rows: Vec<usize>,
    pub unknown_sizes: Vec<String>,
    /// Whether a quality was asked for, such as a colour, that none of the rows has.
    pub lacks_quality: bool,
    /// How many words and sizes chose the rows.
    pub detail: usize,
}

impl Catalog {
    /// `marks` are further words of the index that a row must have.
    pub(super) fn fit(&self, phrases: &[Phrase], marks: &[&str]) -> Option<Fit> {
        let words: Vec<&Word> = phrases.iter().flat_map(|phrase| &phrase.words).collect();
        let sizes: Vec<&(Size, bool)> = phrases.iter().flat_map(|phrase| &phrase.sizes).collect();
        let compounds: Vec<&Size> = sizes.iter().map(|(size, _)| size).filter(|size| size.is_compound()).collect();
        let mut fit = Fit { rows: self.named(&words, &compounds)?, detail: words.len(), ..Fit::default() };
        for mark in marks {
            self.keep_with(mark, &mut fit.rows);
        }
        for word in words.iter().filter(|word| !word.is_name) {
            fit.lacks_quality |= !narrow(&mut fit.rows, |row| word.hit(row).is_some()) && !word.is_form;
        }
        let mut sized = Vec::new();
        for size in compounds {
            let rows = self.with_size(&fit.rows, size);
            fit.unknown_sizes.extend(rows.is_empty().then(|| size.to_string()));
            sized.extend(rows);
        }
        for (size, follows_word) in sizes.iter().filter(|(size, _)| !size.is_compound() && sized.is_empty()) {
            let rows = self.with_size(&fit.rows, size);
            let has_other = |&row: &usize| terms::sizes(&self.label(row)).iter().any(|own| own.is_like(size));
            if !rows.is_empty() {
                (fit.rows, fit.detail) = (rows, fit.detail + 1);
            } else if *follows_word && fit.rows.iter().take(MAX_ROWS).all(has_other) {
                fit.unknown_sizes.push(size.to_string());
            }
        }
        if !sized.is_empty() {
            sized.sort_unstable();
            sized.dedup();
            (fit.rows, fit.detail) = (sized, fit.detail + 1);
        }
        (!fit.rows.is_empty()).then_some(fit)
    }

    fn named(&self, words: &[&Word], compounds: &[&Size]) -> Option<Vec<usize>> {
        let mut names: Vec<&Word> = words.iter().copied().filter(|word| word.is_name).collect();
        if names.is_empty() && !compounds.is_empty() {
            let keys = compounds.iter().filter_map(|size| size.keys().last());
            let mut rows: Vec<usize> = keys.flat_map(|key| self.index.hits(&key)).map(|hit| hit.row()).collect();
            rows.sort_unstable();
            rows.dedup();
            return Some(rows);
        }
        let is_vague = names.is_empty();
        if is_vague {
            names = words.to_vec();
        }
        let rarest = names.iter().min_by_key(|word| word.hits.len())?;
        let rows = rarest.hits.iter().map(|hit| hit.row());
        let mut rows: Vec<usize> = rows.filter(|&row| names.iter().all(|word| word.hit(row).is_some())).collect();
        let plays = |word: &Word, row, role| word.hit(row).is_some_and(|hit| hit.is(role));
        let is_meant = |word: &Word| word.is_name || is_vague || word.is_form;
        let has_head = |row| words.iter().any(|word| is_meant(word) && plays(word, row, Role::Head));
        // Where words are joined, one that stands alone is no mere modifier.
        let has_free = |row| !is_vague && names.iter().any(|word| word.is_free && plays(word, row, Role::Modifier));
        if !narrow(&mut rows, has_head) {
            rows.retain(|&row| has_free(row));
        }
        Some(rows)
    }

    pub(super) fn with_size(&self, rows: &[usize], size: &Size) -> Vec<usize> {
        let mut rows = rows.to_vec();
        self.keep_with(&size.keys().last().unwrap_or_default(), &mut rows);
        rows.retain({
            let mut kept = 0;
            move |&row| {
                let fits = kept <= MAX_ROWS && terms::sizes(&self.label(row)).iter().any(|own| size.means(own));
                kept += usize::from(fits);
                fits
            }
        });
        rows
    }

    fn keep_with(&self, word: &str, rows: &mut Vec<usize>) {
        let having: Vec<usize> = self.index.hits(word).map(|hit| hit.row()).collect();
        rows.retain(|row| having.binary_search(row).is_ok());
    }
}

/// Keeps the rows that fit, if any does.
fn narrow(rows: &mut Vec<usize>, fits: impl Fn(usize) -> bool) -> bool {
    let any = rows.iter().any(|&row| fits(row));
    rows.retain(|&row| !any || fits(row));
    any
}
