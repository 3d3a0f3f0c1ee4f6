//! The people in a header such as `To`.
//!
//! mail-parser takes a quoted local part for a name, and drops or joins whatever it does not understand.

use std::fmt;
use std::sync::LazyLock;

use regex::Regex;

use super::{pattern, words};
use crate::text::one_line;

/// A comment, an address in angle brackets, a word, or else one character. A quote or a comment that is never closed
/// is such a character, and so swallows nobody.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let quoted = r#""(?:[^"\\]|\\.)*""#;
    let comment = r"\((?:[^()\\]|\\.|\((?:[^()\\]|\\.)*\))*\)";
    let bracketed = format!(r#"< *(?:@[^:<>"]*:)?(?:{quoted})?[^<>,]*>?"#);
    let word = format!(r#"(?:{quoted}|\\.|@\[[0-9A-Za-z.:]*\]|[^ \t"(<,;:\\])+"#);
    pattern(&format!(r"{comment}|{bracketed}|{word}|[^ \t]"))
});

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    pub name: Option<String>,
    /// With its local part in quotes if it needs them. An entry that is no address keeps its text here.
    pub address: String,
}

impl fmt::Display for Address {
    /// In a form that is read back as the same address.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let address = &self.address;
        let is_one_word = || TOKEN.find(address).is_some_and(|word| word.len() == address.len());
        match &self.name {
            Some(name) if could_pass_for_syntax(name) => write!(formatter, "{} <{address}>", quote(name)),
            Some(name) => write!(formatter, "{name} <{address}>"),
            None if !address.contains('@') || is_one_word() && !is_comment(address) => formatter.write_str(address),
            None => write!(formatter, "<{address}>"),
        }
    }
}

pub fn parse(value: &str) -> Vec<Address> {
    let line = words::mend(value);
    let mut list = List::default();
    for token in TOKEN.find_iter(&line).map(|token| token.as_str()) {
        match token {
            // What came before is a group's name.
            ":" if list.bracketed.is_none() && !list.before.iter().any(|word| word.contains('@')) => {
                list.before.clear();
            }
            "," | ";" | ":" => list.end_entry(),
            _ if token.starts_with('<') => list.add_bracketed(token),
            _ if list.bracketed.is_some() => list.after.push(token),
            _ => list.before.push(token),
        }
    }
    list.end_entry();
    list.keep_loose();
    list.found
}

#[derive(Default)]
struct List<'a> {
    found: Vec<Address>,
    /// Entries without an address, which may start the next one's name: `Berg, Anna <anna@…>`.
    loose: Vec<String>,
    /// The entry that is being read.
    before: Vec<&'a str>,
    bracketed: Option<&'a str>,
    after: Vec<&'a str>,
}

impl<'a> List<'a> {
    fn add_bracketed(&mut self, token: &'a str) {
        if self.bracketed.is_some() {
            let name = std::mem::take(&mut self.after);
            self.end_entry();
            self.before = name;
        }
        let inside = token.trim_start_matches('<').trim_end_matches('>').trim();
        let is_route = |hops: &str| hops.split(',').all(|hop| hop.trim().rfind('@') == Some(0));
        let without_route = inside.split_once(':').filter(|(hops, _)| is_route(hops));
        self.bracketed = Some(without_route.map_or(inside, |(_, address)| address));
    }

    fn end_entry(&mut self) {
        let (mut tokens, after) = (std::mem::take(&mut self.before), std::mem::take(&mut self.after));
        let (others, rest): (Vec<_>, Vec<_>) = after.into_iter().partition(|word| is_address(word));
        tokens.extend(rest);
        match self.bracketed.take().map(spelt).filter(|address| !address.is_empty()) {
            Some(address) => {
                let mut name = phrase(&tokens);
                if !name.is_empty() {
                    name = self.loose.drain(..).chain([name]).collect::<Vec<_>>().join(", ");
                }
                self.add(name, address);
            }
            None => self.add_bare(&tokens),
        }
        others.into_iter().for_each(|word| self.add(String::new(), spelt(word)));
    }

    fn add_bare(&mut self, tokens: &[&str]) {
        let (comments, words): (Vec<&str>, Vec<&str>) = tokens.iter().partition(|token| is_comment(token));
        let text = phrase(tokens);
        match words[..] {
            [word] if !comments.is_empty() && word.chars().all(is_plain) && !word.contains("=?") => {
                self.add(phrase(&comments), one_line(word));
            }
            [_, ..] if words.iter().all(|word| is_address(word)) => {
                let mut name = phrase(&comments);
                words.iter().for_each(|word| self.add(std::mem::take(&mut name), spelt(word)));
            }
            _ if text.contains('@') => self.add(String::new(), not_understood(text)),
            [_, ..] if !text.is_empty() => self.loose.push(text),
            _ => {}
        }
    }

    fn add(&mut self, name: String, address: String) {
        self.keep_loose();
        self.found.push(Address { name: Some(name).filter(|name| !name.is_empty() && *name != address), address });
    }

    fn keep_loose(&mut self) {
        self.found.extend(self.loose.drain(..).map(|text| Address { name: None, address: not_understood(text) }));
    }
}

/// In quotes if it could pass for an address, so that nobody writes to a guess.
fn not_understood(text: String) -> String {
    if text.contains(['@', '(']) || could_pass_for_syntax(&text) { quote(&text) } else { text }
}

/// An address in its one usual spelling. A local part that is neither quoted nor made of dots and letters stays.
fn spelt(address: &str) -> String {
    let address = one_line(address);
    let Some((written, domain)) = address.rsplit_once('@').filter(|_| is_address(&address)) else { return address };
    let local = unquote(written);
    if !local.chars().all(is_plain) {
        let is_quoted = quote(&local) == written;
        return if is_quoted { format!("{}@{domain}", quote(&local)) } else { address };
    }
    let has_odd_dots = !written.is_empty() && local.split('.').any(str::is_empty);
    format!("{}@{domain}", if has_odd_dots { quote(&local) } else { local })
}

/// The text of a name. A comment is part of it, or all of it.
fn phrase(tokens: &[&str]) -> String {
    let text = |token: &&str| match token.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')) {
        Some(inner) if tokens.len() == 1 => inner.to_owned(),
        _ => unquote(token),
    };
    let pieces: Vec<_> = tokens.iter().map(|token| words::decode(&text(token))).collect();
    one_line(&pieces.join(" "))
}

fn is_address(word: &str) -> bool {
    !is_comment(word) && word.rsplit_once('@').is_some_and(|(_, domain)| !domain.contains('"'))
}

fn is_comment(token: &str) -> bool {
    token.starts_with('(') && token.ends_with(')')
}

fn is_plain(character: char) -> bool {
    !character.is_whitespace() && !"()<>[]:;@\\,\"".contains(character)
}

fn could_pass_for_syntax(name: &str) -> bool {
    let brackets: String = name.matches(['(', ')']).collect();
    name.contains(['<', '>', ',', '"', ';', ':', '\\']) || !brackets.replace("()", "").is_empty()
}

fn quote(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

fn unquote(word: &str) -> String {
    let (mut text, mut is_quoted) = (String::new(), false);
    let mut characters = word.chars();
    while let Some(character) = characters.next() {
        match character {
            '"' => is_quoted = !is_quoted,
            '\\' if is_quoted => text.extend(characters.next()),
            _ => text.push(character),
        }
    }
    text
}
