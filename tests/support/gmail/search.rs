//! Gmail's `q`: operators, quoted phrases, `-` and `OR`.

use mail_parser::{Address, Message};

use super::mailbox::Stored;

/// `after:2026/12/01` is midnight on America's west coast.
const PACIFIC_OFFSET: i64 = 8 * 3600;

pub fn matches(q: &str, stored: &Stored) -> bool {
    let terms = terms(q);
    let alternatives = terms.chunk_by(|left, right| left == "OR" || right == "OR");
    alternatives.into_iter().all(|any| any.iter().any(|term| term != "OR" && holds(term, stored)))
}

fn terms(q: &str) -> Vec<String> {
    let mut quoted = false;
    let is_gap = |letter: char| {
        quoted ^= letter == '"';
        letter.is_whitespace() && !quoted
    };
    q.split(is_gap).filter(|term| !term.is_empty()).map(Into::into).collect()
}

fn holds(term: &str, stored: &Stored) -> bool {
    if let Some(negated) = term.strip_prefix('-') {
        return !holds(negated, stored);
    }
    let (operator, value) = term.split_once(':').filter(|_| !term.starts_with('"')).unwrap_or(("", term));
    let value = value.trim_matches('"').to_lowercase();
    let is_in = |text: &str| text.to_lowercase().contains(&value);
    match operator {
        "in" | "label" | "is" => stored.has(value.to_uppercase().replace("DRAFTS", "DRAFT").as_str()),
        // Google does not say whether the bounds are inclusive, so the fake takes the less generous reading.
        "after" => stored.arrival / 1000 > seconds(&value),
        "before" => stored.arrival / 1000 < seconds(&value),
        "has" => value == "attachment" && stored.parsed().attachment_count() > 0,
        "larger" => stored.raw.len() > value.parse::<usize>().expect("a size in bytes"),
        "from" => is_in(&people(stored.parsed().from())),
        "to" => is_in(&people(stored.parsed().to())),
        "subject" => is_in(stored.parsed().subject().unwrap_or_default()),
        _ => is_in(&all_text(&stored.parsed())),
    }
}

fn seconds(value: &str) -> i64 {
    value.parse().unwrap_or_else(|_| {
        let midnight: jiff::Timestamp = format!("{}T00:00Z", value.replace('/', "-")).parse().expect("a date");
        midnight.as_second() + PACIFIC_OFFSET
    })
}

fn all_text(message: &Message) -> String {
    let people = [message.from(), message.to(), message.cc()].map(people).join("\n");
    format!("{people}\n{}\n{}", message.subject().unwrap_or_default(), message.body_text(0).unwrap_or_default())
}

/// Addresses as Gmail gives them in a header's value: decoded.
pub fn people(addresses: Option<&Address>) -> String {
    let each = addresses.into_iter().flat_map(Address::iter).map(|person| match (person.name(), person.address()) {
        (Some(name), address) => format!("\"{}\" <{}>", name.replace('"', "\\\""), address.unwrap_or_default()),
        (None, address) => address.unwrap_or_default().into(),
    });
    each.collect::<Vec<_>>().join(", ")
}
