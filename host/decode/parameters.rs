//! Headers such as `Content-Type`: a value and its parameters (RFC 2045 and RFC 2231).
//!
//! mail-parser forgets the charset after the first section of a long name, which garbles Japanese file names.

use std::collections::BTreeMap;

use super::charset;

pub struct Parameterised {
    /// In lower case.
    pub value: String,
    /// Names are in lower case, and keep their `*` suffixes.
    parameters: Vec<(String, String)>,
}

impl Parameterised {
    pub fn parse(header: &str) -> Self {
        let header = header.trim_start();
        let (value, mut rest) = header.split_at(header.find([';', ' ', '\t', '(']).unwrap_or(header.len()));
        let mut parameters = Vec::new();
        while let Some((before, after)) = rest.split_once('=') {
            let name = before.trim_end().rsplit([';', ' ', '\t']).next().unwrap_or_default();
            let (text, following) = parameter_value(after.trim_start());
            parameters.push((name.to_ascii_lowercase(), text));
            rest = following;
        }
        Self { value: value.trim_matches('"').to_ascii_lowercase(), parameters }
    }

    pub fn get(&self, name: &str) -> Option<String> {
        let plain = || self.parameters.iter().find(|(found, _)| found == name).map(|(_, text)| text.clone());
        self.extended(name).or_else(plain).filter(|text| !text.is_empty())
    }

    pub fn is(&self, name: &str, expected: &str) -> bool {
        self.get(name).is_some_and(|text| text.eq_ignore_ascii_case(expected))
    }

    /// Joins `name*`, or `name*0*`, `name*1` and so on.
    fn extended(&self, name: &str) -> Option<String> {
        let section = |key: &str| {
            let suffix = key.strip_prefix(name)?.strip_prefix('*')?;
            if suffix.is_empty() { Some(0) } else { suffix.trim_end_matches('*').parse::<u32>().ok() }
        };
        let sections: BTreeMap<_, _> = self
            .parameters
            .iter()
            .filter_map(|(key, text)| Some((section(key)?, (key.ends_with('*'), text))))
            .collect();
        let mut label = None;
        let mut bytes = Vec::new();
        for (index, &(is_escaped, text)) in sections.values().enumerate() {
            let mut text = text.as_str();
            if is_escaped
                && index == 0
                && let [charset, _language, rest] = text.splitn(3, '\'').collect::<Vec<_>>()[..]
            {
                (label, text) = (Some(charset), rest);
            }
            bytes.extend(if is_escaped {
                percent_encoding::percent_decode_str(text).collect::<Vec<u8>>()
            } else {
                text.into()
            });
        }
        (!bytes.is_empty()).then(|| charset::decode(&bytes, label))
    }
}

/// The value at the start of `text`, and what follows it. Mailers leave even names with spaces unquoted.
fn parameter_value(text: &str) -> (String, &str) {
    let Some(quoted) = text.strip_prefix('"') else {
        let (value, rest) = text.split_once(';').unwrap_or((text, ""));
        return (value.trim_end().to_owned(), rest);
    };
    let mut value = String::new();
    let mut characters = quoted.chars();
    while let Some(character) = characters.next() {
        match character {
            '"' => break,
            '\\' if characters.as_str().starts_with(['"', '\\']) => value.extend(characters.next()),
            _ => value.push(character),
        }
    }
    (value, characters.as_str())
}
