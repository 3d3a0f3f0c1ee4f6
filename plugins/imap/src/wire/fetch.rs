//! A FETCH response, read one attribute at a time. That keeps PREVIEW, which imap-proto discards,
//! and lets one malformed attribute spoil only itself.

use imap_proto::{AttributeValue, Response};
use jiff::fmt::strtime;
use mailbay_sdk::Timestamp;

use super::items::{item, number, string, tidy, words};
use crate::structure::Structure;

#[derive(Clone, Debug, Default)]
pub struct Fetched {
    /// Its sequence number, which ties the responses about one message together.
    pub(super) number: u32,
    /// 0 if the response names none.
    pub uid: u32,
    pub flags: Flags,
    pub(super) has_flags: bool,
    /// Whether there was more than a notice of changed flags holds.
    has_more: bool,
    pub arrival: Timestamp,
    /// Whether the arrival time could be read; none if the server gave none.
    is_dated: Option<bool>,
    pub size: Option<u32>,
    pub preview: Option<String>,
    pub structure: Option<Structure>,
    /// Each `BODY[…]` by its section, with `HEADER` standing for `HEADER.FIELDS (…)` too.
    pub sections: Vec<(String, Vec<u8>)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags {
    pub seen: bool,
    pub flagged: bool,
    pub answered: bool,
    pub draft: bool,
    pub deleted: bool,
}

impl Fetched {
    /// Reads the list of attributes as far as it makes sense.
    pub fn parse(number: u32, list: &[u8]) -> Self {
        let mut fetched = Self { number, ..Self::default() };
        let mut rest = list.trim_ascii_start().strip_prefix(b"(").unwrap_or_default();
        while let Some((name, value)) = next_attribute(&mut rest) {
            let name = String::from_utf8_lossy(name).to_ascii_uppercase();
            fetched.has_more |= !matches!(&*name, "UID" | "FLAGS" | "MODSEQ" | "X-GM-LABELS");
            fetched.set(&name, value);
        }
        fetched.has_more |= rest.trim_ascii() != b")";
        fetched
    }

    /// Takes in a later response about the same message.
    pub(super) fn join(&mut self, later: Self) {
        self.uid = self.uid.max(later.uid);
        if later.has_flags {
            (self.flags, self.has_flags) = (later.flags, true);
        }
        if later.is_dated > self.is_dated {
            (self.arrival, self.is_dated) = (later.arrival, later.is_dated);
        }
        self.has_more |= later.has_more;
        self.size = later.size.or(self.size);
        self.preview = later.preview.or(self.preview.take());
        self.structure = later.structure.or(self.structure.take());
        self.sections.extend(later.sections);
    }

    pub(super) fn is_notice(&self) -> bool {
        !self.has_more
    }

    /// Whether the arrival time is 0 only because the server's could not be read.
    pub fn is_undated(&self) -> bool {
        self.is_dated == Some(false)
    }

    pub fn section(&self, name: &str) -> Option<&[u8]> {
        self.sections.iter().find(|(section, _)| section == name).map(|(_, bytes)| &bytes[..])
    }

    pub fn take_section(&mut self, name: &str) -> Option<Vec<u8>> {
        let index = self.sections.iter().position(|(section, _)| section == name)?;
        Some(self.sections.swap_remove(index).1)
    }

    pub fn header(&self) -> Option<&[u8]> {
        self.section("HEADER")
    }

    /// Whether enough was read to know which message this is and where it belongs in a list.
    pub fn is_placed(&self) -> bool {
        self.uid > 0 && self.has_flags && self.is_dated.is_some()
    }

    /// Messages are listed in descending order of this.
    pub fn order(&self) -> (Timestamp, u32) {
        (self.arrival, self.uid)
    }

    fn set(&mut self, name: &str, value: &[u8]) {
        match name {
            "UID" => self.uid = number(value).unwrap_or_default(),
            "RFC822.SIZE" => self.size = number(value),
            "FLAGS" if value.starts_with(b"(") || value.eq_ignore_ascii_case(b"NIL") => {
                (self.flags, self.has_flags) = (flags(value), true);
            }
            "INTERNALDATE" => {
                let arrival = arrival(value);
                (self.arrival, self.is_dated) = (arrival.unwrap_or_default(), Some(arrival.is_some()));
            }
            "PREVIEW" => self.preview = string(value).map(|text| String::from_utf8_lossy(&text).into_owned()),
            "BODYSTRUCTURE" => self.structure = structure(value).or_else(|| structure(&tidy(value)?)),
            _ => {
                let section = name.strip_prefix("BODY[").and_then(|rest| rest.split(']').next()).map(str::trim);
                let section = section.map(|section| if section.starts_with("HEADER") { "HEADER" } else { section });
                self.sections.extend(section.map(String::from).zip(string(value)));
            }
        }
    }
}

fn next_attribute<'a>(rest: &mut &'a [u8]) -> Option<(&'a [u8], &'a [u8])> {
    let mut after = *rest;
    let attribute = (item(&mut after)?, item(&mut after)?);
    *rest = after;
    Some(attribute)
}

fn flags(list: &[u8]) -> Flags {
    let flags = words(list);
    let has = |wanted: &str| flags.iter().any(|flag| flag == wanted);
    Flags {
        seen: has("\\SEEN"),
        flagged: has("\\FLAGGED"),
        answered: has("\\ANSWERED"),
        draft: has("\\DRAFT"),
        deleted: has("\\DELETED"),
    }
}

fn arrival(value: &[u8]) -> Option<Timestamp> {
    let time = strtime::parse("%d-%b-%Y %H:%M:%S %z", string(value)?.trim_ascii()).ok()?;
    Some(time.to_timestamp().ok()?.as_millisecond())
}

fn structure(value: &[u8]) -> Option<Structure> {
    let line = [b"* 1 FETCH (BODYSTRUCTURE ", value, b")\r\n"].concat();
    match Response::parse(&line).ok()?.1 {
        Response::Fetch(_, attributes) => match attributes.first()? {
            AttributeValue::BodyStructure(tree) => Some(Structure::new(tree)),
            _ => None,
        },
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{damaged, seeded};

    const SAMPLE: &str = concat!(
        r#"(UID 7 FLAGS (\Seen $Label) INTERNALDATE " 2-Jan-1970 09:00:00 +0900" PREVIEW "say \"hi\"" "#,
        r#"BODYSTRUCTURE (("text" "plain" ("charset" "utf-8") NIL NIL "7bit" 2 1)("image" "png" ("name" "a(.png") "#,
        r#"NIL NIL "base64" 8 NIL ("attachment" NIL)) "mixed") BODY[HEADER.FIELDS ("TO")] {7}"#,
        "\r\nTo: )\r\n BODY[1]<0> \"\")"
    );

    #[test]
    fn every_attribute_is_read() {
        let fetched = Fetched::parse(1, SAMPLE.as_bytes());
        assert_eq!(fetched.order(), (86_400_000, 7));
        assert_eq!(fetched.flags, Flags { seen: true, ..Flags::default() });
        assert_eq!(fetched.preview.as_deref(), Some("say \"hi\""));
        assert_eq!((fetched.header(), fetched.section("1")), (Some(&b"To: )\r\n"[..]), Some(&b""[..])));
        assert!(fetched.structure.unwrap().has_attachments());
    }

    #[test]
    fn a_bad_structure_spoils_only_itself() {
        let deep = format!("{}{}", "(".repeat(100_000), ")".repeat(100_000));
        for structure in [r#"("text" NIL)"#, &deep] {
            let fetched = Fetched::parse(1, format!("(BODYSTRUCTURE {structure} UID 7)").as_bytes());
            assert!(fetched.uid == 7 && fetched.structure.is_none());
        }
    }

    #[test]
    fn flags_alone_are_a_notice() {
        assert!(Fetched::parse(1, br"(UID 7 FLAGS (\Seen) MODSEQ (4))").is_notice());
        assert!(!Fetched::parse(1, br#"(UID 7 BODYSTRUCTURE ("unclosed))"#).is_notice());
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn sections_round_trip_property(body in vec(any::<u8>(), 0..100)) {
            let list = [format!("(BODY[1.2] {{{}}}\r\n", body.len()).as_bytes(), &body, b" UID 7)"].concat();
            let fetched = Fetched::parse(1, &list);
            prop_assert_eq!((fetched.uid, fetched.section("1.2")), (7, Some(&body[..])));
        }

        #[test]
        fn no_fetch_panics_property(list in damaged(&[SAMPLE])) {
            Fetched::parse(1, &list);
        }
    }
}
