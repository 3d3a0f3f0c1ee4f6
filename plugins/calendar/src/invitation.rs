//! What an event says, and what a reader should know is left out.

use icalendar::parser::{Component, Property};
use mailbay_sdk::Result;
use mailbay_sdk::extractor::{Invitation, Person, damaged};

use crate::calendar::{Calendar, address, parameter, properties, property, value};
use crate::times::Moment;

pub fn describe(calendar: &Calendar, event: &Component) -> Result<Invitation> {
    let mut warnings = Vec::new();
    let mut method = calendar.method();
    let is_cancelled = value(event, "STATUS").is_some_and(|status| status.eq_ignore_ascii_case("CANCELLED"));
    if is_cancelled && method != "REPLY" {
        method = "CANCEL".into();
    }
    let mut moment = |name| property(event, name).map(|time| Moment::read(calendar, time, &mut warnings)).transpose();
    let (start, end, occurrence) = (moment("DTSTART")?, moment("DTEND")?, moment("RECURRENCE-ID")?);
    let (start, end) = match start.as_ref().or(occurrence.as_ref()) {
        Some(start) => {
            let end = end.map_or_else(|| start.end(value(event, "DURATION")), |end| end.written())?;
            (start.written()?, end)
        }
        // These need only name the event.
        None if matches!(method.as_str(), "CANCEL" | "REPLY") => Default::default(),
        None => return Err(damaged("its event has no start")),
    };
    if let Some(occurrence) = &occurrence {
        let goes_on = property(event, "RECURRENCE-ID").is_some_and(|id| parameter(id, "RANGE").is_some());
        let which = if goes_on { "the occurrences of a series from" } else { "only one occurrence of a series," };
        warnings.push(format!("The invitation concerns {which} the one first set for {}.", occurrence.written()?));
    }
    warnings.extend(left_out(calendar, event));
    warnings.dedup();
    let name = ["UID", "RECURRENCE-ID"].map(|name| value(event, name).unwrap_or_default()).join("\n");
    Ok(Invitation {
        method,
        summary: value(event, "SUMMARY").unwrap_or_default().into(),
        start,
        end,
        location: value(event, "LOCATION").map(Into::into),
        organizer: property(event, "ORGANIZER").and_then(person),
        attendees: properties(event, "ATTENDEE").filter_map(person).collect(),
        recurrence: value(event, "RRULE").map(Into::into),
        warnings,
        extras: vec![("event".into(), name)],
    })
}

fn left_out(calendar: &Calendar, event: &Component) -> Vec<String> {
    let (same, others): (Vec<_>, Vec<_>) =
        calendar.all("VEVENT").partition(|other| value(other, "UID") == value(event, "UID"));
    let dates = |name| properties(event, name).map(|dates| dates.val.as_str().split(',').count()).sum();
    let counts: [(usize, &str); 4] = [
        (others.len(), "Further events in the calendar"),
        (same.len().saturating_sub(1), "Changed occurrences of the series"),
        (dates("EXDATE"), "Dates that the series skips"),
        (dates("RDATE"), "Dates that are added to the series"),
    ];
    let found = counts.into_iter().filter(|(count, _)| *count > 0);
    found.map(|(count, what)| format!("{what} are not shown: {count}. get_attachment gives the calendar.")).collect()
}

fn person(property: &Property) -> Option<Person> {
    let address = address(property)?;
    // Google repeats the address where it knows no name.
    let name = parameter(property, "CN").filter(|name| !name.eq_ignore_ascii_case(address));
    Some(Person { address: address.into(), name: name.map(Into::into) })
}
