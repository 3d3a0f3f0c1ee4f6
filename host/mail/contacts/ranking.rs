//! Which people a query means, the likeliest first.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use crate::decode::addresses_in;
use crate::mail::summary::local_time;
use crate::store::mirror::Dealings;
use crate::text::{is_unspaced, loose};

const HONORIFICS: [&str; 5] = ["さん", "さま", "様", "殿", "先生"];

#[derive(Clone)]
pub struct Sought {
    /// As they were typed, and in their loose form.
    pub typed: Vec<String>,
    words: Vec<String>,
}

#[derive(Serialize)]
pub struct Contact {
    name: String,
    pub(super) address: String,
    pub(super) sent: u32,
    received: u32,
    last: String,
    #[serde(skip)]
    first: i64,
    #[serde(skip)]
    fit: Fit,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    /// As `asa` is in Masahiro.
    InsideWords,
    /// In a name that the address has only seldom had, and so may have borrowed.
    OtherName,
    Good,
}

impl Sought {
    pub fn new(query: &str) -> Option<Self> {
        let query = addresses_in(query).first().copied().unwrap_or(query);
        let bare = |word: &str| {
            let name = HONORIFICS.iter().find_map(|ending| word.strip_suffix(ending)).filter(|name| !name.is_empty());
            name.unwrap_or(word).to_owned()
        };
        let pieces =
            query.split(|letter: char| letter.is_whitespace() || letter.is_control() || ",\"<>".contains(letter));
        let typed: Vec<_> = pieces.filter(|word| !loose(word).is_empty()).map(bare).collect();
        let words: Vec<_> = typed.iter().map(|word| loose(word)).collect();
        (!words.is_empty()).then_some(Self { typed, words })
    }

    pub fn longest(&self) -> &str {
        self.words.iter().max_by_key(|word| word.len()).map_or("", String::as_str)
    }

    /// Whether every word starts one of theirs. None if one is missing.
    fn starts_words_of(&self, one: &Dealings) -> Option<bool> {
        let text = loose(&format!("{} {}", one.name, one.address));
        let starts_one = |word: &String| {
            let is_start = |(at, _)| !text[..at].ends_with(char::is_alphanumeric);
            !word.starts_with(|first: char| first.is_alphanumeric() && !is_unspaced(first))
                || text.match_indices(word).any(is_start)
        };
        self.words.iter().all(|word| text.contains(word)).then(|| self.words.iter().all(starts_one))
    }
}

/// Those written to come first. Among the others the longest known does, since a name is borrowed after it is known.
pub fn contacts(dealings: Vec<Dealings>, sought: &Sought) -> Vec<Contact> {
    let mut by_address: BTreeMap<_, Vec<_>> = BTreeMap::new();
    dealings.into_iter().for_each(|one| by_address.entry(one.address.clone()).or_default().push(one));
    let mut contacts: Vec<_> = by_address.into_values().filter_map(|names| contact(&names, sought)).collect();
    if contacts.iter().any(|contact| contact.fit > Fit::InsideWords) {
        contacts.retain(|contact| contact.fit > Fit::InsideWords);
    }
    contacts.sort_by_key(|one| (Reverse((one.sent > 0, one.fit, one.sent)), one.first));
    contacts
}

fn contact(names: &[Dealings], sought: &Sought) -> Option<Contact> {
    let usual = names.iter().max_by_key(|one| (!one.name.is_empty(), one.sent, one.mentions, Reverse(one.first)))?;
    let is_start = names.iter().filter_map(|one| sought.starts_words_of(one)).max()?;
    let is_trusted = |one: &&Dealings| one.sent > 0 || one.name == usual.name;
    let fit = match names.iter().filter(is_trusted).any(|one| sought.starts_words_of(one) == Some(true)) {
        true => Fit::Good,
        false if is_start => Fit::OtherName,
        false => Fit::InsideWords,
    };
    Some(Contact {
        name: usual.name.clone(),
        address: usual.address.clone(),
        sent: names.iter().map(|one| one.sent).sum(),
        received: names.iter().map(|one| one.received).sum(),
        last: local_time(names.iter().map(|one| one.last).max()?),
        first: names.iter().map(|one| one.first).min()?,
        fit,
    })
}
