//! What could not be read, and on which pages.

use std::collections::{BTreeMap, BTreeSet};

use mailbay_sdk::Error;
use mailbay_sdk::extractor::damaged;

use crate::streams::MOST_BYTES;

const MOST_RANGES_NAMED: usize = 20;

/// The gravest comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Omission {
    Oversized,
    Damaged,
    UnknownCharacters,
    Scan,
    Hidden,
}

#[derive(Default)]
pub struct Omissions(BTreeMap<Omission, Vec<usize>>);

impl Omissions {
    pub fn add(&mut self, page: usize, omissions: BTreeSet<Omission>) {
        omissions.into_iter().for_each(|omission| self.0.entry(omission).or_default().push(page));
    }

    pub fn count(&self, omission: Omission) -> usize {
        self.0.get(&omission).map_or(0, Vec::len)
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(&omission, pages)| warning(omission, pages))
    }

    pub fn why_no_text(&self) -> Error {
        match self.0.first_key_value() {
            Some((Omission::Damaged, _)) => damaged("its pages cannot be read"),
            Some((Omission::UnknownCharacters, _)) => Error::unsupported(
                "The file's fonts do not say which characters they show, so its text cannot be read.",
            ),
            Some((Omission::Scan, _)) => Error::unsupported(
                "The file is a scan: it has pictures but no text, and pictures are not read (no OCR).",
            ),
            Some((&omission, pages)) => Error::unsupported(warning(omission, pages)),
            None => Error::unsupported("The file's pages have no text."),
        }
    }
}

fn warning(omission: Omission, pages: &[usize]) -> String {
    let pages = named(pages);
    match omission {
        Omission::Oversized => {
            format!(
                "The content of {pages} is over the limit of size ({} MiB unpacked), so it is not read in full.",
                MOST_BYTES >> 20
            )
        }
        Omission::Damaged => format!("The content of {pages} is damaged, so text may be missing there."),
        Omission::UnknownCharacters => {
            format!(
                "A font on {pages} does not say which characters it shows, so those are left out or given as \u{fffd}."
            )
        }
        Omission::Scan => format!("The scan or picture on {pages} is not read (no OCR)."),
        Omission::Hidden => format!("Hidden text on {pages} is left out."),
    }
}

/// Such as `pages 2, 5-7`.
fn named(pages: &[usize]) -> String {
    let mut ranges = pages.chunk_by(|page, next| page + 1 == *next).map(|range| match range {
        [first, .., last] => format!("{first}-{last}"),
        _ => range[0].to_string(),
    });
    let list = ranges.by_ref().take(MOST_RANGES_NAMED).collect::<Vec<_>>().join(", ");
    let more = if ranges.next().is_some() { " and others" } else { "" };
    format!("page{} {list}{more}", if pages.len() == 1 { "" } else { "s" })
}
