//! Searching here, for servers such as Exchange that search only for ASCII.

use mail_parser::{Address, MessageParser};

use super::filter::{Field, Term};
use crate::wire::Fetched;

/// How many of a folder's newest messages are searched.
pub const MAX_MESSAGES: usize = 200;
/// What is fetched of each.
pub const ITEMS: &str = "BODYSTRUCTURE BODY.PEEK[]<0.32768>";

pub fn matches(terms: &[Term], fetched: &Fetched) -> bool {
    if terms.is_empty() {
        return true;
    }
    let Some(message) = fetched.section("").and_then(|raw| MessageParser::new().parse(raw)) else { return false };
    let (subject, sender) = (message.subject().unwrap_or_default(), names(message.from()));
    let recipients = names(message.to()) + &names(message.cc());
    let body: String = (0..message.text_body_count()).filter_map(|index| message.body_text(index)).collect();
    terms.iter().all(|term| {
        let places: &[&str] = match term.field {
            Field::Anywhere => &[subject, &sender, &recipients, &body],
            Field::Sender => &[&sender],
            Field::Recipient => &[&recipients],
            Field::Subject => &[subject],
        };
        places.iter().any(|place| place.to_lowercase().contains(&term.text.to_lowercase()))
    })
}

fn names(addresses: Option<&Address>) -> String {
    let each = addresses.into_iter().flat_map(Address::iter);
    each.map(|one| format!("{} <{}>\n", one.name().unwrap_or_default(), one.address().unwrap_or_default())).collect()
}
