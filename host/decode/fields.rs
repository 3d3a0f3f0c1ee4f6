//! A block of header lines.

use std::collections::BTreeMap;

use super::parameters::Parameterised;
use super::{charset, words};

/// The longest header block that is read: room for thousands of recipients.
pub const MAX_HEADER_BYTES: usize = 1 << 20;

/// How the names of headers start that only tell how a mail travelled.
const NOISE: &str = "received x-received dkim- domainkey- x-dkim arc- x-google- x-gm- x-gmail- x-antiabuse x-scanned \
    x-ms- x-microsoft- x-forefront- x-exchange- x-originating x-originatororg x-ymail- x-yahoo- x-sonic- \
    x-proofpoint- x-mimecast- x-barracuda- x-ironport ironport- x-sg- x-ses- x-cmae- x-uid x-keywords x-mozilla- \
    thread-index autocrypt mime-version content-transfer-encoding";

/// Words in the names of headers that give a filter's verdict on a mail or its sender.
const VERDICTS: [&str; 9] =
    ["spam", "phish", "virus", "-spf", "authentication-results", "-scl", "-pcl", "-authas", "-score"];
/// How the names start of those that hold only a filter's own encrypted notes.
const OPAQUE: [&str; 3] =
    ["x-microsoft-antispam-message-info", "x-ms-exchange-antispam-messagedata", "x-ironport-anti-spam-result"];

/// Looks like noise, but marks mail that a machine wrote.
const NOT_NOISE: [&str; 2] = ["x-ms-exchange-inbox-rules-loop", "x-ms-exchange-generated-message-source"];

/// Headers in their order: unfolded and in UTF-8, with encoded words still encoded.
#[derive(Default)]
pub struct Fields(Vec<(String, String)>);

impl Fields {
    pub fn parse(block: &[u8]) -> Fields {
        let block = block.get(..MAX_HEADER_BYTES).unwrap_or(block);
        let raw = unfold(block.strip_prefix("\u{feff}".as_bytes()).unwrap_or(block));
        let content_type = raw.iter().find(|(name, _)| name.eq_ignore_ascii_case("content-type"));
        let label =
            content_type.and_then(|(_, value)| Parameterised::parse(&String::from_utf8_lossy(value)).get("charset"));
        let decode = |value: &[u8]| charset::decode_header(value.trim_ascii(), label.as_deref());
        Fields(raw.into_iter().map(|(name, value)| (name.to_owned(), decode(&value))).collect())
    }

    pub fn first(&self, name: &str) -> Option<&str> {
        self.all(name).next()
    }

    pub fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(found, _)| found.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    pub fn in_order(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// A header such as `Content-Type`; empty where it is missing.
    pub fn parameterised(&self, name: &str) -> Parameterised {
        Parameterised::parse(self.first(name).unwrap_or_default())
    }

    /// Decoded values by name, with repeated headers joined and transport noise left out.
    pub fn readable(&self) -> BTreeMap<String, String> {
        let mut by_key = BTreeMap::<String, (String, String)>::new();
        for (name, value) in &self.0 {
            let key = name.to_ascii_lowercase();
            if is_noise(&key) {
                continue;
            }
            let value = readable(value);
            match by_key.get_mut(&key) {
                // Only the topmost was written by the user's own server; the sender may have forged the rest.
                Some(_) if matches!(key.as_str(), "authentication-results" | "return-path") => {}
                Some((_, joined)) => joined.extend([", ", &value]),
                None => drop(by_key.insert(key.clone(), (usual_spelling(&key), value))),
            }
        }
        by_key.into_values().collect()
    }
}

pub fn readable(value: &str) -> String {
    crate::text::one_line(&words::decode(value))
}

/// Whether some lines are no headers, as when the blank line before the text is missing.
pub fn has_stray_lines(block: &[u8]) -> bool {
    let block = block.strip_prefix("\u{feff}".as_bytes()).unwrap_or(block);
    let belongs = |line: &[u8]| {
        let is_mbox_start = line.strip_prefix(b">").unwrap_or(line).starts_with(b"From ");
        line.first().is_none_or(u8::is_ascii_whitespace) || name_and_value(line).is_some() || is_mbox_start
    };
    !block.split(|&byte| byte == b'\n').all(belongs)
}

/// The name and the value of a line that starts a header.
pub fn name_and_value(line: &[u8]) -> Option<(&str, &[u8])> {
    let (name, rest) = line.split_at(line.iter().position(|&byte| byte == b':')?);
    let name = str::from_utf8(name.trim_ascii_end()).ok()?;
    (!name.is_empty() && name.bytes().all(|byte| byte.is_ascii_graphic())).then_some((name, rest.get(1..)?))
}

fn unfold(block: &[u8]) -> Vec<(&str, Vec<u8>)> {
    let mut fields: Vec<(&str, Vec<u8>)> = Vec::new();
    for line in block.split(|&byte| byte == b'\n') {
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        if let Some((name, value)) = name_and_value(line) {
            fields.push((name, value.to_vec()));
        } else if let ([b' ' | b'\t', ..], Some((_, value))) = (line, fields.last_mut()) {
            value.push(b' ');
            value.extend(line.trim_ascii_start());
        }
    }
    fields
}

fn is_noise(key: &str) -> bool {
    let is_wanted = NOT_NOISE.contains(&key) || VERDICTS.iter().any(|word| key.contains(word));
    OPAQUE.iter().any(|start| key.starts_with(start))
        || !is_wanted && NOISE.split(' ').any(|start| key.starts_with(start))
}

/// `message-id` as `Message-ID`, so that a reader can look a header up however the sender spelled it.
fn usual_spelling(key: &str) -> String {
    let spell = |word: &str| match word.split_at_checked(1) {
        Some(_) if matches!(word, "ms" | "spf" | "scl" | "pcl" | "arc") || word == "id" && key != "list-id" => {
            word.to_ascii_uppercase()
        }
        Some((initial, rest)) => initial.to_ascii_uppercase() + rest,
        None => String::new(),
    };
    key.split('-').map(spell).collect::<Vec<_>>().join("-")
}
