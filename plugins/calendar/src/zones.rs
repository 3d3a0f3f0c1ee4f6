//! A time zone that the calendar defines itself, as Outlook's always are.

use std::collections::BTreeMap;

use icalendar::parser::Component;
use jiff::SignedDuration;
use jiff::civil::{Date, DateTime};
use jiff::tz::Offset;

use crate::calendar::{is, properties, value};
use crate::times::local;

const WEEKDAYS: [&str; 7] = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"];

pub struct Rules {
    changes: Vec<Change>,
    /// Before any change.
    first: Offset,
}

/// A change of the clocks. Its times are by the clock before it.
struct Change {
    from: Offset,
    to: Offset,
    start: DateTime,
    further: Vec<DateTime>,
    yearly: Option<Yearly>,
}

struct Yearly {
    month: i8,
    /// Empty for any.
    days: Vec<i8>,
    /// From 0 for Monday.
    weekday: Option<i8>,
    /// Which of the days that fit. Negative from the end.
    position: i8,
    until: DateTime,
}

impl Rules {
    /// None if any part is not understood, since the rest alone would give wrong times.
    pub fn read(zone: &Component) -> Option<Self> {
        let parts = zone.components.iter().filter(|part| is(part, "STANDARD") || is(part, "DAYLIGHT"));
        let changes: Vec<_> = parts.map(Change::read).collect::<Option<_>>()?;
        Some(Self { first: changes.iter().min_by_key(|change| change.start)?.from, changes })
    }

    /// A time that is skipped or comes twice has the offset from before the change (RFC 5545, section 3.3.5).
    pub fn offset_at(&self, time: DateTime) -> Offset {
        let past = self.changes.iter().filter_map(|change| Some((change.last_before(time)?, change.to)));
        past.max_by_key(|(onset, _)| *onset).map_or(self.first, |(_, offset)| offset)
    }
}

impl Change {
    fn read(part: &Component) -> Option<Self> {
        let (from, to) = (offset(value(part, "TZOFFSETFROM")?)?, offset(value(part, "TZOFFSETTO")?)?);
        let start = local(value(part, "DTSTART")?)?;
        let further = properties(part, "RDATE").flat_map(|dates| dates.val.as_str().split(','));
        let yearly = match value(part, "RRULE") {
            Some(rule) => Some(Yearly::read(&rule.to_ascii_uppercase(), start, from)?),
            None => None,
        };
        Some(Self { from, to, start, further: further.map(local).collect::<Option<_>>()?, yearly })
    }

    fn last_before(&self, time: DateTime) -> Option<DateTime> {
        let skipped = (self.to.seconds() - self.from.seconds()).max(0);
        let time = time.checked_sub(SignedDuration::from_secs(skipped.into())).ok()?;
        let repeats = self.yearly.iter().flat_map(|rule| {
            let year = time.year().min(rule.until.year());
            let onsets = [year - 1, year].into_iter().filter_map(|year| rule.day_in(year));
            let onsets = onsets.map(|day| DateTime::from_parts(day, self.start.time()));
            onsets.filter(|onset| (self.start..=rule.until).contains(onset))
        });
        repeats.chain(self.further.iter().copied()).chain([self.start]).filter(|onset| *onset <= time).max()
    }
}

impl Yearly {
    fn read(rule: &str, start: DateTime, before: Offset) -> Option<Self> {
        let mut parts: BTreeMap<_, _> = rule.split(';').filter_map(|part| part.split_once('=')).collect();
        let mut yearly =
            Self { month: start.month(), days: Vec::new(), weekday: None, position: 1, until: DateTime::MAX };
        parts.remove("FREQ").filter(|frequency| *frequency == "YEARLY")?;
        for (name, value) in parts {
            match name {
                "BYMONTH" => yearly.month = value.parse().ok()?,
                "BYMONTHDAY" => yearly.days = value.split(',').map(|day| day.parse().ok()).collect::<Option<_>>()?,
                "BYDAY" => {
                    let (position, weekday) = value.split_at_checked(value.len().checked_sub(2)?)?;
                    yearly.weekday = Some(WEEKDAYS.iter().position(|known| *known == weekday)? as i8);
                    yearly.position = if position.is_empty() { 1 } else { position.parse().ok()? };
                }
                "BYSETPOS" => yearly.position = value.parse().ok()?,
                "UNTIL" => {
                    let ahead = if value.ends_with('Z') { before.seconds() } else { 0 };
                    yearly.until = local(value)?.checked_add(SignedDuration::from_secs(ahead.into())).ok()?;
                }
                "COUNT" => {
                    let year = start.year().checked_add(value.parse::<i16>().ok()?.checked_sub(1)?)?;
                    yearly.until = DateTime::new(year, 12, 31, 23, 59, 59, 0).ok()?;
                }
                "INTERVAL" if value == "1" => {}
                "WKST" => {}
                _ => return None,
            }
        }
        if yearly.weekday.is_none() && yearly.days.is_empty() {
            yearly.days.push(start.day());
        }
        // A rule that names no day in some years is not one for clocks.
        (2001..=2028).all(|year| yearly.day_in(year).is_some()).then_some(yearly)
    }

    fn day_in(&self, year: i16) -> Option<Date> {
        let mut fitting = (1..=31).filter_map(|day| Date::new(year, self.month, day).ok()).filter(|date| {
            let from_end = date.day() - date.days_in_month() - 1;
            (self.days.is_empty() || self.days.contains(&date.day()) || self.days.contains(&from_end))
                && self.weekday.is_none_or(|weekday| weekday == date.weekday().to_monday_zero_offset())
        });
        let index = usize::from(self.position.unsigned_abs()).checked_sub(1)?;
        if self.position < 0 { fitting.nth_back(index) } else { fitting.nth(index) }
    }
}

/// From `+0100` or `-033000`.
fn offset(text: &str) -> Option<Offset> {
    let digits: i32 = match text.len() {
        5 => text.parse::<i32>().ok()? * 100,
        7 => text.parse().ok()?,
        _ => return None,
    };
    Offset::from_seconds(digits / 10_000 * 3600 + digits / 100 % 100 * 60 + digits % 100).ok()
}
