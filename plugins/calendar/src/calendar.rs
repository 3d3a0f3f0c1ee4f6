//! A parsed calendar, and ways to look things up in it. Its names may be in any case.

use icalendar::parser::{Component, Property, read_components};
use mailbay_sdk::Result;
use mailbay_sdk::extractor::damaged;

pub struct Calendar<'a>(Vec<Component<'a>>);

impl<'a> Calendar<'a> {
    pub fn parse(unfolded: &'a str) -> Result<Self> {
        let roots = read_components(unfolded.trim_start_matches('\u{feff}').trim()).ok();
        let roots = roots.filter(|roots| roots.first().is_some_and(|root| is(root, "VCALENDAR")));
        roots.map(Self).ok_or_else(|| damaged("it is no whole iCalendar file"))
    }

    pub fn method(&self) -> String {
        self.0.iter().find_map(|root| value(root, "METHOD")).unwrap_or("PUBLISH").to_ascii_uppercase()
    }

    pub fn all(&self, name: &'static str) -> impl Iterator<Item = &Component<'a>> {
        self.0.iter().flat_map(|root| &root.components).filter(move |component| is(component, name))
    }

    /// The first event, or its series, which may come after its changed occurrences.
    pub fn main_event(&self) -> Option<&Component<'a>> {
        let first = self.all("VEVENT").next()?;
        let mut same = self.all("VEVENT").filter(|event| value(event, "UID") == value(first, "UID"));
        same.find(|event| property(event, "RECURRENCE-ID").is_none()).or(Some(first))
    }

    pub fn zone(&self, id: &str) -> Option<&Component<'a>> {
        self.all("VTIMEZONE").find(|zone| value(zone, "TZID").is_some_and(|own| own.eq_ignore_ascii_case(id)))
    }
}

pub fn is(component: &Component, name: &str) -> bool {
    component.name.as_str().trim().eq_ignore_ascii_case(name)
}

pub fn properties<'c, 'a>(component: &'c Component<'a>, name: &'static str) -> impl Iterator<Item = &'c Property<'a>> {
    component.properties.iter().filter(move |property| property.name.as_str().eq_ignore_ascii_case(name))
}

pub fn property<'c, 'a>(component: &'c Component<'a>, name: &'static str) -> Option<&'c Property<'a>> {
    properties(component, name).find(|property| !property.val.as_str().trim().is_empty())
}

pub fn value<'c>(component: &'c Component, name: &'static str) -> Option<&'c str> {
    property(component, name).map(|property| property.val.as_str().trim())
}

pub fn parameter<'p>(property: &'p Property, name: &str) -> Option<&'p str> {
    let found = property.params.iter().find(|parameter| parameter.key.as_str().eq_ignore_ascii_case(name))?;
    found.val.as_ref().map(|value| value.as_str().trim_matches('"'))
}

/// The address of an organizer or an attendee. iCloud gives it as a parameter, beside a path or a relay of its own.
pub fn address<'p>(person: &'p Property) -> Option<&'p str> {
    let given = person.val.as_str().trim();
    let address = match given.split_once(':') {
        Some((scheme, address)) => scheme.eq_ignore_ascii_case("mailto").then_some(address),
        None => Some(given),
    };
    address.filter(|address| address.contains('@')).or_else(|| parameter(person, "EMAIL"))
}
