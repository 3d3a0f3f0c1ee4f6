//! How much mail each of the last days brought, and what became of it.

use jiff::{Timestamp, ToSpan};
use mailbay_sdk::{Error, Result};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::config;
use crate::verdict::lists::List;
use crate::verdict::tally::{self, CATEGORY, HANDLED};

const MAX_DAYS: usize = 366;

#[derive(Deserialize)]
pub struct Arguments {
    days: usize,
}

pub fn check(days: usize) -> Result<()> {
    let refusal = || Error::invalid(format!("days must be from 1 to {MAX_DAYS}."));
    (1..=MAX_DAYS).contains(&days).then_some(()).ok_or_else(refusal)
}

/// Oldest first, up to today in the shop's time zone. A handled mail is one of answered, left and automated.
pub fn run(Arguments { days: count }: Arguments) -> Result<Value> {
    check(count)?;
    let business = config::business()?;
    let mut days = Vec::new();
    for date in business.local_date(Timestamp::now()).series((-1).day()).take(count) {
        let tally = tally::of(date)?;
        let [left, escalated, automated] =
            [List::Left, List::Escalated, List::Automated].map(|list| tally.count(list.name()));
        let categories =
            tally.counts.iter().filter_map(|(mark, count)| Some((mark.strip_prefix(CATEGORY)?.into(), json!(count))));
        days.push(json!({
            "date": date.to_string(),
            "handled": tally.count(HANDLED),
            "answered": tally.count(HANDLED).saturating_sub(left + automated),
            "leftToPerson": left,
            "automated": automated,
            "escalated": escalated,
            "byCategory": categories.collect::<Map<_, _>>(),
        }));
    }
    days.reverse();
    Ok(json!({"business": business.name, "days": days}))
}
