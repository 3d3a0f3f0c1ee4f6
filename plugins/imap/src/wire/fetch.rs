//! A FETCH response, read one attribute at a time. That keeps PREVIEW, which imap-proto discards,
//! and lets one malformed attribute spoil only itself.

use imap_proto::{AttributeValue, Response, core};
use jiff::fmt::strtime;
use mailbay_sdk::Timestamp;

use super::unescape;
use crate::structure::Structure;

/// How deeply the lists of one attribute may nest. imap-proto recurses on them.
const MAX_NESTING: usize = 64;

#[derive(Clone, Debug, Default)]
pub struct Fetched {
    /// 0 if the response names none.
    pub uid: u32,
    pub flags: Flags,
    pub arrival: Timestamp,
    is_dated: bool,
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
    pub draft: bool,
    pub deleted: bool,
}

impl Fetched {
    /// Reads the list of attributes as far as it makes sense. A notice of changed flags gives none.
    pub fn parse(list: &[u8]) -> Option<Self> {
        let mut fetched = Self::default();
        let mut is_notice = true;
        let mut rest = list.strip_prefix(b"(").unwrap_or_default();
        while let Some((name, value)) = next_attribute(&mut rest) {
            let name = String::from_utf8_lossy(name).to_ascii_uppercase();
            is_notice &= matches!(&*name, "UID" | "FLAGS" | "MODSEQ" | "X-GM-LABELS");
            fetched.set(&name, value);
        }
        (!is_notice || rest != b")").then_some(fetched)
    }

    pub fn section(&self, name: &str) -> Option<&[u8]> {
        self.sections.iter().find(|(section, _)| section == name).map(|(_, bytes)| &bytes[..])
    }

    pub fn take_section(&mut self, name: &str) -> Option<Vec<u8>> {
        let index = self.sections.iter().position(|(section, _)| section == name)?;
        Some(self.sections.swap_remove(index).1)
    }

    pub fn header(&self) -> &[u8] {
        self.section("HEADER").unwrap_or_default()
    }

    /// Whether enough was read to know which message this is and where it belongs in a list.
    pub fn is_placed(&self) -> bool {
        self.uid > 0 && self.is_dated
    }

    /// Messages are listed in descending order of this.
    pub fn order(&self) -> (Timestamp, u32) {
        (self.arrival, self.uid)
    }

    fn set(&mut self, name: &str, value: &[u8]) {
        let number = || str::from_utf8(value).ok()?.parse().ok();
        match name {
            "UID" => self.uid = number().unwrap_or_default(),
            "RFC822.SIZE" => self.size = number(),
            "FLAGS" => self.flags = flags(value),
            "INTERNALDATE" => (self.arrival, self.is_dated) = (arrival(value).unwrap_or_default(), true),
            "PREVIEW" => self.preview = string(value).map(|text| String::from_utf8_lossy(&text).into_owned()),
            "BODYSTRUCTURE" => self.structure = structure(value),
            _ => {
                let section = name.strip_prefix("BODY[").and_then(|rest| rest.split(']').next());
                let section = section.map(|section| if section.starts_with("HEADER") { "HEADER" } else { section });
                self.sections.extend(section.map(String::from).zip(string(value)));
            }
        }
    }
}

fn next_attribute<'a>(rest: &mut &'a [u8]) -> Option<(&'a [u8], &'a [u8])> {
    *rest = rest.trim_ascii_start();
    let (name, after_name) = split_item(rest)?;
    let (value, after_value) = split_item(after_name.trim_ascii_start())?;
    *rest = after_value;
    Some((name, value))
}

/// Splits off one atom, string or list. An item that nests too deeply is given as empty.
fn split_item(input: &[u8]) -> Option<(&[u8], &[u8])> {
    let (mut depth, mut deepest, mut rest) = (0, 0, input);
    loop {
        let (&byte, after) = rest.split_first()?;
        match byte {
            b' ' | b')' | b']' if depth == 0 => break,
            b'"' | b'{' => {
                rest = core::string(rest).ok()?.0;
                continue;
            }
            b'(' | b'[' => depth += 1,
            b')' | b']' => depth -= 1,
            _ => {}
        }
        deepest = deepest.max(depth);
        rest = after;
    }
    let item = input.get(..input.len() - rest.len()).filter(|item| !item.is_empty())?;
    Some((if deepest > MAX_NESTING { &[] } else { item }, rest))
}

/// Yahoo sends small parts as quoted strings, so every string may be escaped.
fn string(value: &[u8]) -> Option<Vec<u8>> {
    let content = core::string(value).ok()?.1;
    Some(if value.starts_with(b"\"") { unescape(content) } else { content.to_vec() })
}

fn flags(list: &[u8]) -> Flags {
    let has =
        |flag: &str| list.split(|byte| b"( )".contains(byte)).any(|set| set.eq_ignore_ascii_case(flag.as_bytes()));
    Flags { seen: has("\\Seen"), flagged: has("\\Flagged"), draft: has("\\Draft"), deleted: has("\\Deleted") }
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
        let fetched = Fetched::parse(SAMPLE.as_bytes()).unwrap();
        assert_eq!(fetched.order(), (86_400_000, 7));
        assert_eq!(fetched.flags, Flags { seen: true, ..Flags::default() });
        assert_eq!(fetched.preview.as_deref(), Some("say \"hi\""));
        assert_eq!((fetched.header(), fetched.section("1")), (&b"To: )\r\n"[..], Some(&b""[..])));
        assert!(fetched.structure.unwrap().has_attachments());
    }

    #[test]
    fn a_bad_structure_spoils_only_itself() {
        let deep = format!("{}{}", "(".repeat(100_000), ")".repeat(100_000));
        for structure in [r#"("text" NIL)"#, &deep] {
            let fetched = Fetched::parse(format!("(BODYSTRUCTURE {structure} UID 7)").as_bytes()).unwrap();
            assert!(fetched.uid == 7 && fetched.structure.is_none());
        }
    }

    #[test]
    fn flags_alone_are_a_notice() {
        assert!(Fetched::parse(br"(UID 7 FLAGS (\Seen) MODSEQ (4))").is_none());
        assert!(Fetched::parse(br#"(UID 7 BODYSTRUCTURE ("unclosed))"#).is_some());
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn sections_round_trip_property(body in vec(any::<u8>(), 0..100)) {
            let list = [format!("(BODY[1.2] {{{}}}\r\n", body.len()).as_bytes(), &body, b" UID 7)"].concat();
            let fetched = Fetched::parse(&list).unwrap();
            prop_assert_eq!((fetched.uid, fetched.section("1.2")), (7, Some(&body[..])));
        }

        #[test]
        fn no_fetch_panics_property(list in damaged(&[SAMPLE])) {
            Fetched::parse(&list);
        }
    }
}
