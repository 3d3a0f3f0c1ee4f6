//! Turns a search's words and dates into criteria that every provider understands.

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use schemars::JsonSchema;
use serde::Deserialize;

use super::SearchArguments;
use super::matches::People;
use crate::abi::Criterion;
use crate::decode::{WholeAddress, addresses_in};
use crate::error::{Error, Result};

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

impl SearchArguments {
    pub(super) fn criteria(&self) -> Result<(Vec<Criterion>, People)> {
        let mut criteria: Vec<_> = terms(&one_line("query", &self.query)?).into_iter().map(Criterion::Text).collect();
        if criteria.len() > MAX_TERMS {
            return Err(Error::invalid(format!("A query may hold at most {MAX_TERMS} words and phrases.")));
        }
        let senders = person("from", &self.from, Criterion::Sender, &mut criteria)?;
        let recipients = person("to", &self.to, Criterion::Recipient, &mut criteria)?;
        let subject = one_line("subject", &self.subject)?;
        criteria.extend((!subject.is_empty()).then_some(Criterion::Subject(subject)));
        let since = self.since.as_deref().map(|text| moment("since", text)).transpose()?;
        let since = since.max(self.date_range.map(DateRange::start));
        criteria.extend(since.map(|since| Criterion::Since(since.as_millisecond())));
        let before = self.before.as_deref().map(|text| moment("before", text)).transpose()?;
        criteria.extend(before.map(|before| Criterion::Before(before.as_millisecond())));
        criteria.extend(self.has_attachment.map(Criterion::HasAttachment));
        criteria.extend(self.unread_only.then_some(Criterion::Unread));
        Ok((criteria, People { senders, recipients }))
    }
}

impl DateRange {
    fn start(self) -> Timestamp {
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

/// Adds the criteria for `from` or `to`, and gives the whole addresses in it.
fn person(
    name: &str,
    text: &Option<String>,
    criterion: fn(String) -> Criterion,
    criteria: &mut Vec<Criterion>,
) -> Result<Vec<WholeAddress>> {
    let text = one_line(name, text)?;
    let addresses: Vec<_> = addresses_in(&text).into_iter().map(WholeAddress::new).collect();
    if addresses.len() > MAX_TERMS {
        return Err(Error::invalid(format!("`{name}` may hold at most {MAX_TERMS} addresses.")));
    }
    let mut terms: Vec<_> = addresses.iter().flat_map(WholeAddress::search_terms).collect();
    terms.extend((terms.is_empty() && !text.is_empty()).then_some(text));
    criteria.extend(terms.into_iter().map(criterion));
    Ok(addresses)
}

fn one_line(name: &str, text: &Option<String>) -> Result<String> {
    let text = text.as_deref().unwrap_or_default();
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

/// A time that names no offset or zone is this machine's, and a date means the start of that day.
fn moment(name: &str, text: &str) -> Result<Timestamp> {
    let text = text.trim();
    let dashed = text.replace('/', "-");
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
