//! The calendar that answers an invitation (RFC 5546, section 3.2.3).

use icalendar::Property;
use icalendar::parser::{self, Component};
use jiff::Timestamp;
use mailbay_sdk::extractor::{Answer, damaged};
use mailbay_sdk::{Error, Result};

use crate::calendar::{Calendar, address, parameter, properties, property, value};

/// The first three name what is answered. Outlook shows the others.
const REPEATED: [&str; 7] = ["UID", "RECURRENCE-ID", "ORGANIZER", "DTSTART", "DTEND", "DURATION", "SUMMARY"];

pub fn write(calendar: &Calendar, event: &Component, answer: &Answer) -> Result<String> {
    value(event, "UID").ok_or_else(|| Error::invalid("The invitation has no UID, so no answer can name it."))?;
    let repeated: Vec<_> = REPEATED.into_iter().filter_map(|name| property(event, name)).collect();
    let mut zones: Vec<_> = repeated.iter().filter_map(|property| parameter(property, "TZID")).collect();
    zones.sort_unstable();
    zones.dedup();
    let now = Timestamp::from_millisecond(answer.now).map_err(damaged)?.strftime("%Y%m%dT%H%M%SZ").to_string();

    let head = [("BEGIN", "VCALENDAR"), ("VERSION", "2.0"), ("PRODID", "-//mailbay//EN"), ("METHOD", "REPLY")];
    let mut lines = Vec::from(head.map(Property::from));
    zones.into_iter().filter_map(|id| calendar.zone(id)).for_each(|zone| copy_whole(zone, &mut lines));
    lines.push(Property::new("BEGIN", "VEVENT"));
    lines.extend(repeated.into_iter().map(copy));
    lines.push(Property::new("SEQUENCE", value(event, "SEQUENCE").unwrap_or("0")));
    lines.extend([Property::new("DTSTAMP", now), attendee(event, answer)?]);
    lines.extend(answer.comment.as_deref().map(|comment| Property::new("COMMENT", text(comment))));
    lines.extend([("END", "VEVENT"), ("END", "VCALENDAR")].map(Property::from));
    lines.into_iter().map(|line| TryInto::<String>::try_into(line).map_err(damaged)).collect()
}

fn attendee(event: &Component, Answer { attendee, answer, .. }: &Answer) -> Result<Property> {
    let status = match answer.as_str() {
        "accept" => "ACCEPTED",
        "decline" => "DECLINED",
        "tentative" => "TENTATIVE",
        _ => return Err(Error::invalid("An answer is `accept`, `decline` or `tentative`.")),
    };
    // The organizer's program looks for the very value that it sent.
    let invited = properties(event, "ATTENDEE").find(|invited| address(invited) == Some(attendee.address.as_str()));
    let uri = invited.map_or_else(|| format!("mailto:{}", attendee.address), |invited| word(invited.val.as_str()));
    let mut line = Property::new("ATTENDEE", uri);
    line.add_parameter("PARTSTAT", status);
    if let Some(name) = &attendee.name {
        line.add_parameter("CN", &word(name));
    }
    Ok(line)
}

fn copy_whole(component: &Component, lines: &mut Vec<Property>) {
    let name = word(component.name.as_str());
    lines.push(Property::new("BEGIN", name.as_str()));
    lines.extend(component.properties.iter().map(copy));
    component.components.iter().for_each(|inner| copy_whole(inner, lines));
    lines.push(Property::new("END", name));
}

/// With only the parameters that change its meaning, or name a person.
fn copy(original: &parser::Property) -> Property {
    let mut line = Property::new(original.name.as_str().to_ascii_uppercase(), text(original.val.as_str()));
    for name in ["CN", "EMAIL", "RANGE", "TZID", "VALUE"] {
        if let Some(value) = parameter(original, name) {
            line.add_parameter(name, &word(value));
        }
    }
    line
}

/// A line break is escaped when it is written. Other control characters cannot be.
fn text(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && !matches!(letter, '\n' | '\t'), "")
}

/// For a place that has no escapes.
fn word(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() || letter == '"', "")
}
