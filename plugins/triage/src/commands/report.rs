//! The last days in sum, with what customers asked for in vain.

use std::collections::BTreeMap;

use jiff::{Timestamp, ToSpan};
use mailbay_sdk::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use super::days;
use crate::business::playbook;
use crate::verdict::Verdict;
use crate::verdict::lists::List;
use crate::verdict::tally::{self, CATEGORY, HANDLED, REPLY};
use crate::{cases, config, inbox, retention, strings};

const MAX_LISTED: usize = 20;
const MAX_TEXT_CHARS: usize = 200;

#[derive(Deserialize)]
pub struct Arguments {
    days: usize,
    /// For a caller that asks again and again.
    #[serde(default)]
    polls: bool,
}

pub fn run(Arguments { days, polls }: Arguments) -> Result<Value> {
    days::check(days)?;
    let business = config::business()?;
    retention::tidy();
    let warnings = if polls { cases::catch_up_now_and_then()? } else { cases::current()?.1 };
    let today = business.local_date(Timestamp::now());
    let (mut counts, mut since) = (BTreeMap::<String, u32>::new(), today.to_string());
    for date in today.series((-1).day()).take(days) {
        tally::of(date)?.counts.into_iter().for_each(|(mark, count)| *counts.entry(mark).or_default() += count);
        since = date.to_string();
    }
    let count = |mark: &str| counts.get(mark).copied().unwrap_or_default();
    let categories = counts.iter().filter_map(|(mark, count)| Some((mark.strip_prefix(CATEGORY)?, count)));
    let mut unanswered = List::Unanswered.since(inbox::days_ago(days as i64 + 1).as_millisecond())?;
    unanswered.retain(|mail| mail.day >= since);
    let names = playbook::document(&business)["categories"].take();
    Ok(json!({
        "since": since,
        "until": today.to_string(),
        "handled": count(HANDLED),
        "sent": count(&format!("{REPLY}sent")),
        "held": count(&format!("{REPLY}held")),
        "leftToPerson": count(List::Left.name()),
        "escalated": count(List::Escalated.name()),
        "automated": count(List::Automated.name()),
        "openCases": List::Open.since(i64::MIN)?.len(),
        "byCategory": categories.collect::<BTreeMap<_, _>>(),
        "categories": names.as_array().into_iter().flatten().map(|it| it["name"].clone()).collect::<Value>(),
        "unansweredQuestions": commonest(unanswered.iter().flat_map(|mail| mail.unanswered_questions.clone())),
        "notFound": commonest(unanswered.iter().flat_map(|mail| mail.not_found.clone())),
        "unsorted": commonest(unanswered.iter().filter(|mail| mail.is_unsorted()).map(gist)),
        "warnings": warnings,
    }))
}

fn gist(mail: &Verdict) -> String {
    strings::one_line(
        mail.text.as_ref().filter(|text| !text.trim().is_empty()).unwrap_or(&mail.subject),
        MAX_TEXT_CHARS,
    )
}

/// Texts with the same words are one. Among equals, the first given comes first.
fn commonest(texts: impl Iterator<Item = String>) -> Value {
    let mut groups = BTreeMap::<String, (usize, String, u32)>::new();
    for (place, text) in texts.enumerate() {
        let words = strings::words(&strings::fold(&text)).collect::<Vec<_>>().join(" ");
        groups.entry(words).or_insert((place, text, 0)).2 += 1;
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|&(place, _, count)| (std::cmp::Reverse(count), place));
    groups.iter().take(MAX_LISTED).map(|(_, text, count)| json!({"text": text, "count": count})).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_and_punctuation_make_no_other_question() {
        let asked = ["Parking?", "Open on Sundays?", "open on sundays"].map(String::from);
        let expected = json!([{"text": "Open on Sundays?", "count": 2}, {"text": "Parking?", "count": 1}]);
        assert_eq!(commonest(asked.into_iter()), expected);
    }
}
