//! Recipients as callers write them: `address`, `Name <address>`, or several with commas between.

use email_address::EmailAddress;
use mail_parser::MessageParser;

use crate::decode::Address;
use crate::error::{Error, Result};
use crate::util::first_chars;

/// Anything doubtful is refused, since mail to a guessed address cannot be taken back.
pub fn parse_addresses(entries: &[String]) -> Result<Vec<Address>> {
    let mut addresses = Vec::new();
    for entry in entries.iter().filter(|entry| !entry.trim().is_empty()) {
        let refusal = || Error::invalid(format!("{:?} is no mail address.", first_chars(entry, 200)));
        addresses.extend(
            parse(entry).ok_or_else(|| refusal().suggest("Write name@example.com, or Name <name@example.com>."))?,
        );
    }
    Ok(addresses)
}

fn parse(entry: &str) -> Option<Vec<Address>> {
    if entry.contains(char::is_control) {
        return None;
    }
    let header = format!("To: {entry}\r\n\r\n");
    let message = MessageParser::new().with_address_headers().parse_headers(&header)?;
    let found = message.to()?.iter().map(|found| {
        // The parser takes stray words beside a bare address for a name.
        let name = found.name().map(String::from);
        let address = found.address().filter(|address| name.is_none() || entry.contains(&format!("<{address}>")))?;
        deliverable(&Address { name, address: address.into() })
    });
    let found: Vec<_> = found.collect::<Option<_>>()?;
    let in_names: usize =
        found.iter().filter_map(|found| found.name.as_ref()).map(|name| name.matches('@').count()).sum();
    let is_complete = entry.matches('@').count() <= found.len() + in_names;
    (is_complete && !found.is_empty()).then_some(found)
}

/// The address as SMTP carries it, with its domain in ASCII. None if it has no such form.
pub fn deliverable(Address { name, address }: &Address) -> Option<Address> {
    let (local, domain) = address.rsplit_once('@')?;
    let is_plain = local.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'"');
    let url::Host::Domain(domain) = url::Host::parse(domain).ok()? else { return None };
    let address = format!("{local}@{domain}");
    (is_plain && !address.contains(['<', '>']) && EmailAddress::is_valid(&address))
        .then(|| Address { name: name.clone(), address })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::parse;

    fn read(entry: &str) -> Option<Vec<String>> {
        Some(parse(entry)?.iter().map(|found| found.address.clone()).collect())
    }

    #[test]
    fn usual_spellings_are_read() {
        assert_eq!(read("\"Doe, Jo\" <jo@a.test>, 山田 <y@b.test>").unwrap(), ["jo@a.test", "y@b.test"]);
        assert_eq!(read("order@trävaror.test").unwrap(), ["order@xn--trvaror-6wa.test"]);
    }

    #[test]
    fn doubtful_ones_are_refused() {
        for entry in
            ["jo", "jo@", "a@a.test b@b.test", "a@a.test\r\nBcc: b@b.test", "jo doe@a.test", "Jo <a@a.test> <b@b.test>"]
        {
            assert_eq!(read(entry), None, "{entry}");
        }
    }

    proptest! {
        #![proptest_config(crate::util::seeded())]

        #[test]
        fn an_address_cannot_leave_its_smtp_command_property(entry in "([ab<>@.,;:\" ()\\\\\r\nå]|a@b\\.c){0,12}") {
            for address in read(&entry).unwrap_or_default() {
                prop_assert!(address.bytes().all(|byte| byte.is_ascii_graphic() && !b"<>".contains(&byte)));
            }
        }
    }
}
