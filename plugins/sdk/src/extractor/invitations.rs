//! For the extractor that reads `text/calendar`.

use super::Extractor;
use crate::Result;
pub use crate::bindings::invitations::exports::mailbay::plugin::invitations::{Answer, Invitation, Person};

/// Exported with `export_extractor!(Mine: Invitations);`
pub trait Invitations: Extractor {
    /// None for a calendar that holds no event. The extra `event` names the event, the same in each mail about it.
    fn find(calendar: &str) -> Result<Option<Invitation>>;

    /// The calendar to send to the organizer, with `METHOD:REPLY`.
    fn reply(calendar: &str, answer: Answer) -> Result<String>;
}
