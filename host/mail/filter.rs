//! Reads a search's arguments.

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::decode::{WholeAddress, addresses_in, list_id};
use crate::error::{Error, Result};
use crate::store::mirror::Person;

const MAX_TEXT_CHARS: usize = 1000;
const MAX_TERMS: usize = 32;

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DateRange {
    Today,
    LastWeek,
    LastMonth,
    LastYear,
}

pub fn words(query: &Option<String>) -> Result<Vec<String>> {
    let words = terms(&one_line("query", query.as_deref())?);
    if words.len() > MAX_TERMS {
        return Err(Error::invalid(format!("A query may hold at most {MAX_TERMS} words and phrases.")));
    }
    Ok(words)
}

pub fn part(name: &str, text: &Option<String>) -> Result<Option<String>> {
    Ok(Some(one_line(name, text.as_deref())?).filter(|text| !text.is_empty()))
}

pub fn domain(text: &Option<String>) -> Result<Option<String>> {
    let spelt = |text: String| WholeAddress::new(&format!("@{}", text.trim_start_matches('@'))).spelling();
    Ok(part("domain", text)?.map(spelt))
}

pub fn list(text: &Option<String>) -> Result<Option<String>> {
    let unusable = || Error::invalid("`list` must be a List-Id.").suggest("Take a key from count_emails by list.");
    part("list", text)?.map(|text| list_id(&text).ok_or_else(unusable)).transpose()
}

pub fn time(name: &str, text: &Option<String>) -> Result<Option<i64>> {
    text.as_deref().map(|text| Ok(moment(name, text)?.as_millisecond())).transpose()
}

impl DateRange {
    pub fn start(self) -> Timestamp {
        let now = ZonedDateTime::now();
        let days = match self {
            Self::Today => return now.start_of_day().unwrap_or(now).timestamp(),
            Self::LastWeek => 7,
            Self::LastMonth => 30,
            Self::LastYear => 365,
        };
        now.timestamp() - SignedDuration::from_hours(24 * days)
    }
}

pub fn person(name: &str, text: &Option<String>) -> Result<Option<Person>> {
    let text = one_line(name, text.as_deref())?;
    let addresses: Vec<_> = addresses_in(&text).into_iter().map(WholeAddress::new).collect();
    match addresses.len() {
        0 => Ok((!text.is_empty()).then_some(Person::Part(text))),
        1..=MAX_TERMS => Ok(Some(Person::Addresses(addresses))),
        _ => Err(Error::invalid(format!("`{name}` may hold at most {MAX_TERMS} addresses."))),
    }
}

/// Each entry is one word or phrase, with or without quotes.
pub fn phrases(name: &str, entries: &Option<Vec<String>>) -> Result<Vec<String>> {
    if entries.iter().flatten().count() > MAX_TERMS {
        return Err(Error::invalid(format!("`{name}` may hold at most {MAX_TERMS} words and phrases.")));
    }
    let phrases = entries.iter().flatten().map(|entry| Ok(terms(&one_line(name, Some(entry))?).join(" ")));
    Ok(phrases.collect::<Result<Vec<_>>>()?.into_iter().filter(|phrase| !phrase.is_empty()).collect())
}

fn one_line(name: &str, text: Option<&str>) -> Result<String> {
    let text = text.unwrap_or_default();
    if text.chars().nth(MAX_TEXT_CHARS).is_some() {
        return Err(Error::invalid(format!("`{name}` may hold at most {MAX_TEXT_CHARS} characters.")));
    }
    Ok(text.replace(char::is_control, " ").trim().to_owned())
}

/// Words, and phrases in quotes. A quote that is never closed makes no phrase.
fn terms(query: &str) -> Vec<String> {
    let pieces: Vec<_> = query.split(['"', '“', '”', '＂']).collect();
    let of_piece = |(index, piece): (usize, &&str)| {
        let words: Vec<_> = piece.split_whitespace().map(String::from).collect();
        let is_phrase = index % 2 == 1 && index + 1 < pieces.len() && !words.is_empty();
        if is_phrase { vec![words.join(" ")] } else { words }
    };
    pieces.iter().enumerate().flat_map(of_piece).collect()
}

/// A time that names no offset or zone is this machine's, and a date or a month means its start.
fn moment(name: &str, text: &str) -> Result<Timestamp> {
    let text = text.trim();
    let mut dashed = text.replace('/', "-");
    if dashed.len() == "2026-12".len() && dashed.find('-') == Some(4) {
        dashed.push_str("-01");
    }
    let zoned = || match text.contains('[') {
        true => text.parse::<ZonedDateTime>().ok(),
        false => dashed.parse::<DateTime>().ok()?.to_zoned_datetime(TimeZone::system()).ok(),
    };
    dashed.parse().ok().or_else(|| Some(zoned()?.timestamp())).ok_or_else(|| {
        Error::invalid(format!("`{name}` must be a date or a time, written as 2026-12-24 or 2026-12-24T15:00."))
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::terms;

    #[test]
    fn quotes_keep_a_phrase_together() {
        assert_eq!(terms("offert \"nästa  vecka\" 見積　納期"), ["offert", "nästa vecka", "見積", "納期"]);
        assert_eq!(terms("a 6\" plank \"\""), ["a", "6", "plank"]);
        assert_eq!(terms("say \"no more"), ["say", "no", "more"]);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn no_word_is_lost_property(query in "[ab見\" 　]{0,20}") {
            let letters = |text: &str| text.replace(['"', ' ', '　'], "");
            prop_assert_eq!(letters(&terms(&query).concat()), letters(&query));
            prop_assert!(terms(&query).iter().all(|term| !term.trim().is_empty()));
        }
    }
}
