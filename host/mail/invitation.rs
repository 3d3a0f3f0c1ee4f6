//! Invitations to meetings, as they are shown.

mod answering;

use std::time::Duration;

pub use answering::InvitationArguments;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use serde::Serialize;
use tokio::time::timeout_at;

use super::Service;
use super::summary::Decoded;
use crate::abi::{Invitation, Person, note};
use crate::accounts::Account;
use crate::decode::{Address, CalendarPart, Mail};
use crate::error::{Error, Kind, Result};
use crate::text::{first_chars, one_line, visible};

const MAX_FIELD_CHARS: usize = 1000;
const MAX_WARNINGS: usize = 10;
/// The calendar is given up this long before the call is, so that the mail is still shown.
const TIME_TO_ANSWER: Duration = Duration::from_millis(300);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Shown {
    method: String,
    summary: String,
    /// A cancellation or a reply may give no times.
    #[serde(skip_serializing_if = "Option::is_none")]
    start: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    end: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    all_day: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    location: Option<String>,
    organizer: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    recurrence: Option<String>,
}

struct Found {
    calendar: String,
    invitation: Invitation,
    shown: Shown,
    warnings: Vec<String>,
}

impl Service {
    /// Whatever goes wrong costs only a warning.
    pub(super) async fn shown_invitation(
        &self,
        account: &Account,
        message: &Decoded,
        warnings: &mut Vec<String>,
    ) -> Option<Shown> {
        let part = message.mail.calendar()?;
        let find = async {
            // A mirror may lack the part, and may not know the provider's ids of the parts.
            if part.is_too_large || part.text.is_some() && !message.is_marked("truncated") {
                return self.invitation_in(part).await;
            }
            self.fetch_invitation(account, &mut self.fetch_complete(account, &message.id).await?).await
        };
        let late = |_| Err(Error::new(Kind::Timeout, "The call's time ran out. Try again."));
        match timeout_at(self.deadline - TIME_TO_ANSWER, find).await.unwrap_or_else(late) {
            Ok(found) => found.map(|found| {
                warnings.extend(found.warnings);
                found.shown
            }),
            Err(error) => {
                warnings.push(format!("The mail's calendar is not shown as an invitation. {}", error.message));
                None
            }
        }
    }

    async fn fetch_invitation(&self, account: &Account, message: &mut Decoded) -> Result<Option<Found>> {
        let Some(part) = self.with_mail(message, Mail::calendar).await? else { return Ok(None) };
        if part.is_too_large || part.text.is_some() {
            return self.invitation_in(part).await;
        }
        let missing = message.mail.missing_attachment_part(&part.attachment_id);
        self.supply(account, message, missing.as_slice()).await?;
        self.invitation_in(self.with_mail(message, Mail::calendar).await?.unwrap_or(part)).await
    }

    async fn invitation_in(&self, part: CalendarPart) -> Result<Option<Found>> {
        if part.is_too_large {
            return Err(Error::invalid("The calendar is over the limit of 1 MiB."));
        }
        let calendar = part.text.ok_or_else(|| Error::other("The server did not give the calendar."))?;
        let Some(invitation) = self.extractors.invitation(&calendar, self.deadline).await? else { return Ok(None) };
        let mut warnings: Vec<_> =
            invitation.warnings.iter().take(MAX_WARNINGS).map(|text| line(&note(text))).collect();
        warnings.extend(part.has_others.then(|| "Only the first of the mail's calendars is read.".into()));
        let texts = [Some(&invitation.summary), invitation.location.as_ref(), invitation.recurrence.as_ref()];
        if texts.iter().flatten().any(|text| text.chars().count() > MAX_FIELD_CHARS) {
            warnings.push(format!("The invitation's texts are cut at {MAX_FIELD_CHARS} characters."));
        }
        let shown = Shown {
            method: line(&invitation.method),
            summary: line(&invitation.summary),
            start: time(&invitation.start)?,
            end: time(&invitation.end)?,
            all_day: !invitation.start.contains('T') && invitation.start.parse::<Date>().is_ok(),
            location: invitation.location.as_deref().map(line),
            organizer: invitation.organizer.as_ref().map(|person| address(person).to_string()).unwrap_or_default(),
            recurrence: invitation.recurrence.as_deref().map(line),
        };
        Ok(Some(Found { calendar, invitation, shown, warnings }))
    }
}

fn line(text: &str) -> String {
    one_line(&visible(first_chars(text, MAX_FIELD_CHARS)))
}

fn address(person: &Person) -> Address {
    Address { name: person.name.as_deref().map(line).filter(|name| !name.is_empty()), address: line(&person.address) }
}

/// With an offset: the event's own, or else this computer's.
fn time(text: &str) -> Result<Option<String>> {
    if text.is_empty() {
        return Ok(None);
    }
    if text.parse::<jiff::Timestamp>().is_ok() {
        return Ok(Some(line(text)));
    }
    let zone = TimeZone::system();
    let instant = text.parse::<DateTime>().and_then(|local| zone.to_timestamp(local));
    let instant = instant.map_err(|_| Error::invalid("The calendar holds a time that cannot be read."))?;
    Ok(Some(instant.display_with_offset(zone.to_offset(instant)).to_string()))
}
