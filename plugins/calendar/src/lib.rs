//! Reads invitations to meetings, and writes answers to them: iCalendar (RFC 5545) as mail carries it (RFC 5546).

mod calendar;
mod invitation;
mod reply;
mod times;
mod zones;

use calendar::Calendar;
use icalendar::parser::unfold;
use mailbay_sdk::extractor::{Answer, Extractor, File, Format, Invitation, Invitations, Output};
use mailbay_sdk::{Error, Manifest, Result, export_extractor, manifest};

export_extractor!(Calendars: Invitations);

pub struct Calendars;

impl Extractor for Calendars {
    fn describe() -> Manifest {
        manifest!("calendar")
    }

    fn formats() -> Vec<Format> {
        vec![Format::new(&["text/calendar"], &[]).invitation()]
    }

    fn read(_: File, _: &mut Output) -> Result<()> {
        Err(Error::unsupported("A calendar is text already."))
    }
}

impl Invitations for Calendars {
    fn find(calendar: &str) -> Result<Option<Invitation>> {
        let unfolded = unfold(calendar);
        let calendar = Calendar::parse(&unfolded)?;
        calendar.main_event().map(|event| invitation::describe(&calendar, event)).transpose()
    }

    fn reply(calendar: &str, answer: Answer) -> Result<String> {
        let unfolded = unfold(calendar);
        let calendar = Calendar::parse(&unfolded)?;
        let event = calendar.main_event().ok_or_else(|| Error::invalid("The calendar holds no event."))?;
        reply::write(&calendar, event, &answer)
    }
}
