//! Searching here, for servers such as Exchange that search only for ASCII, and checking what a server found.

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
        let holds = |place: String| term.texts.iter().any(|text| place.contains(&text.to_lowercase()));
        places.iter().map(|place| place.to_lowercase()).any(holds) != term.is_negated
    })
}

/// Whether a summary's headers show that a term is not there. Servers differ over spaces and punctuation.
pub fn plainly_lacks(terms: &[Term], fetched: &Fetched) -> bool {
    let is_in_summary = |term: &&Term| matches!(term.field, Field::Sender | Field::Subject) && !term.is_negated;
    let mut terms = terms.iter().filter(is_in_summary).peekable();
    let Some(header) = fetched.header().filter(|_| terms.peek().is_some()) else { return false };
    let Some(message) = MessageParser::new().parse_headers(header) else { return false };
    terms.any(|term| {
        let place = match term.field {
            Field::Subject => message.subject().unwrap_or_default().into(),
            _ => names(message.from()) + message.header_raw("From").unwrap_or_default(),
        };
        let place = place.to_lowercase();
        let lacks =
            |text: String| text.split(|character: char| !character.is_alphanumeric()).any(|word| !place.contains(word));
        term.texts.iter().map(|text| text.to_lowercase()).all(lacks)
    })
}

fn names(addresses: Option<&Address>) -> String {
    let each = addresses.into_iter().flat_map(Address::iter);
    each.map(|one| format!("{} <{}>\n", one.name().unwrap_or_default(), one.address().unwrap_or_default())).collect()
}
