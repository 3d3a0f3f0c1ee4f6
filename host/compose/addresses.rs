//! Recipients as callers write them: `address`, `Name <address>`, or several with commas between.

use std::sync::LazyLock;

use email_address::EmailAddress;
use mail_parser::MessageParser;
use regex::Regex;

use crate::decode::Address;
use crate::error::{Error, Result};
use crate::text::first_chars;

const MAX_RECIPIENTS: usize = 500;

pub fn check_recipients(count: usize) -> Result<()> {
    let too_many = || Error::invalid(format!("A mail may have {MAX_RECIPIENTS} recipients, and this has {count}."));
    (count <= MAX_RECIPIENTS).then_some(()).ok_or_else(too_many)
}

/// Anything doubtful is refused, since mail to a guessed address cannot be taken back.
pub fn parse_addresses(entries: &[String]) -> Result<Vec<Address>> {
    // Counted roughly before any is parsed. A name may hold an address too.
    let signs: usize = entries.iter().map(|entry| entry.matches('@').count()).sum();
    if signs > 2 * MAX_RECIPIENTS {
        check_recipients(signs)?;
    }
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
    // The parser would take a quoted local part for a name. `deliverable` puts the quotes back.
    static QUOTED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(^|[<, ])"([[:graph:]&&[^"\\<>@,;:()]]+)"@"#).expect("a valid pattern"));
    let entry = &*if entry.contains("\"@") { QUOTED.replace_all(entry, "$1$2@") } else { entry.into() };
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
    let local = local.strip_prefix('"').and_then(|local| local.strip_suffix('"')).unwrap_or(local);
    let url::Host::Domain(domain) = url::Host::parse(domain).ok()? else { return None };
    // Old Japanese mobile addresses have dots where only a quoted local part may. No other oddity is let through.
    let is_plain = local.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'"');
    let is_valid = is_plain && EmailAddress::is_valid(&format!("{}@{domain}", local.replace('.', "a")));
    let quote = if local.split('.').any(str::is_empty) { "\"" } else { "" };
    let address = format!("{quote}{local}{quote}@{domain}");
    (is_valid && !address.contains(['<', '>'])).then(|| Address { name: name.clone(), address })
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
    fn odd_dots_get_quotes_and_nothing_else_does() {
        for entry in ["taro..yamada@a.test", "\"taro..yamada\"@a.test", "\"Y, T\" <\"taro..yamada\"@a.test>"] {
            assert_eq!(read(entry).unwrap(), ["\"taro..yamada\"@a.test"], "{entry}");
        }
        assert_eq!(read("\"jo\"@a.test, yuki.@a.test").unwrap(), ["jo@a.test", "\"yuki.\"@a.test"]);
        assert_eq!(read("\"spy@b.test\"@a.test"), None);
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
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn an_address_cannot_leave_its_smtp_command_property(entry in "([ab<>@.,;:\" ()\\\\\r\nå]|a@b\\.c){0,12}") {
            for address in read(&entry).unwrap_or_default() {
                prop_assert!(address.bytes().all(|byte| byte.is_ascii_graphic() && !b"<>".contains(&byte)));
            }
        }
    }
}
