//! An event's times, in RFC 3339.

use icalendar::parser::Property;
use jiff::civil::{Date, DateTime};
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Span};
use mailbay_sdk::Result;
use mailbay_sdk::extractor::damaged;

use crate::calendar::{Calendar, parameter};
use crate::zones::Rules;

pub struct Moment {
    local: DateTime,
    clock: Clock,
}

enum Clock {
    AllDay,
    /// The reader's own.
    Floating,
    Known(TimeZone),
    Defined(Rules),
}

impl Moment {
    pub fn read(calendar: &Calendar, property: &Property, warnings: &mut Vec<String>) -> Result<Self> {
        let text = property.val.as_str().trim();
        let local = local(text).ok_or_else(|| damaged(format!("its {} is no time", property.name.as_str())))?;
        let clock = match parameter(property, "TZID") {
            _ if !text.contains('T') => Clock::AllDay,
            _ if text.ends_with('Z') => Clock::Known(TimeZone::UTC),
            None => Clock::Floating,
            Some(id) => zone(calendar, id).unwrap_or_else(|| {
                warnings.push(format!(
                    "The invitation's times may be wrong: they are shown as local, since its time zone is unknown: {id}."
                ));
                Clock::Floating
            }),
        };
        Ok(Self { local, clock })
    }

    pub fn written(&self) -> Result<String> {
        self.after(Span::new(), SignedDuration::ZERO).map_err(damaged)
    }

    /// For an event that starts now, and has no `DTEND`.
    pub fn end(&self, duration: Option<&str>) -> Result<String> {
        let default = if matches!(self.clock, Clock::AllDay) { "P1D" } else { "P0D" };
        let duration = duration.unwrap_or(default);
        let (days, time) = duration.split_once('T').unwrap_or((duration, "0S"));
        let days = if days.trim_start_matches('+') == "P" { "P0D" } else { days };
        let end = || self.after(days.parse()?, format!("PT{time}").parse()?);
        end().map_err(|_: jiff::Error| damaged("its DURATION is no length of time"))
    }

    /// Days go by the wall clock, and hours by the time that passes (RFC 5545, section 3.3.6).
    fn after(&self, days: Span, time: SignedDuration) -> Result<String, jiff::Error> {
        let local = self.local.checked_add(days)?;
        let written = |instant: jiff::Timestamp, offset: Offset| instant.display_with_offset(offset).to_string();
        Ok(match &self.clock {
            Clock::AllDay if time.is_zero() => local.date().to_string(),
            Clock::AllDay | Clock::Floating => local.checked_add(time)?.to_string(),
            Clock::Known(zone) => {
                let instant = zone.to_timestamp(local)?.checked_add(time)?;
                written(instant, zone.to_offset(instant))
            }
            Clock::Defined(rules) => {
                let offset = rules.offset_at(local);
                written(offset.to_timestamp(local)?.checked_add(time)?, offset)
            }
        })
    }
}

/// The file's own definition comes first: it is what the organizer's program went by.
fn zone(calendar: &Calendar, id: &str) -> Option<Clock> {
    calendar.zone(id).and_then(Rules::read).map(Clock::Defined).or_else(|| TimeZone::get(id).ok().map(Clock::Known))
}

/// A date or a time as it is written, whatever its zone.
pub fn local(text: &str) -> Option<DateTime> {
    let text = text.trim().trim_end_matches('Z');
    if text.contains('T') { text.parse().ok() } else { text.parse::<Date>().ok().map(DateTime::from) }
}
