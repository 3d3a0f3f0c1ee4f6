//! Cuts a customer's own words into clauses.

use super::cues::{Plain, WORDS};
use crate::strings;

/// A line this long was probably broken by the mail program.
const WRAPPED_CHARS: usize = 60;
const MAX_NAME_WORDS: usize = 3;
const JOINERS: [&str; 14] =
    [", ", "、", "，", " and ", " och ", " samt ", " but ", " men ", " also ", " plus ", " & ", " - ", " – ", " — "];

pub struct Clause {
    pub text: String,
    /// It stands below a closing, where most is signature.
    pub is_below_closing: bool,
}

pub fn of(body: &str) -> Vec<Clause> {
    let (mut clauses, mut is_below_closing) = (Vec::new(), false);
    let lines = unwrapped(body);
    for (number, line) in lines.iter().enumerate() {
        let is_last = number > 0 && number + 1 == lines.len();
        if is_last && is_name(line) {
            break;
        }
        let is_postscript = matches!(Plain::of(line).words().next(), Some("ps" | "p" | "追伸"));
        is_below_closing = !is_postscript && (is_below_closing || line == "--");
        for sentence in sentences(line) {
            if Plain::of(sentence).has(&WORDS.closings) && is_formula(sentence) {
                is_below_closing |= !clauses.is_empty();
                continue;
            }
            let said = split(sentence).into_iter().filter(|text| {
                let plain = Plain::of(text);
                let is_greeting = plain.has(&WORDS.greetings) && (is_formula(text) || text.ends_with(['様', '中']));
                !plain.is_empty() && !is_greeting
            });
            clauses.extend(said.map(|text| Clause { text: text.to_owned(), is_below_closing }));
        }
    }
    clauses
}

/// The items of a list such as "a pump, a lock and a bell".
pub fn items(text: &str) -> Vec<&str> {
    let is_kana = |letter: char| matches!(letter, 'ぁ'..='ゖ');
    let between_nouns = text.match_indices(['と', 'や']).filter(|&(at, joiner)| {
        let next = &text[at + joiner.len()..];
        !text[..at].ends_with(is_kana) && (!next.starts_with(is_kana) || next.starts_with(['お', 'ご']))
    });
    let mut cuts = joints(text);
    cuts.extend(between_nouns.map(|(at, joiner)| (at, at + joiner.len())));
    cuts.sort_unstable();
    let (mut items, mut start) = (Vec::new(), 0);
    for (end, next) in cuts {
        items.extend(text.get(start..end));
        start = start.max(next);
    }
    items.push(&text[start..]);
    items
}

fn unwrapped(body: &str) -> Vec<String> {
    let (mut lines, mut previous) = (Vec::<String>::new(), "");
    for line in body.lines().map(str::trim).filter(|line| !line.starts_with(['>', '＞'])) {
        let runs_on = previous.ends_with(char::is_alphanumeric)
            && (previous.chars().count() >= WRAPPED_CHARS || line.starts_with(char::is_lowercase))
            && !Plain::of(line).has(&WORDS.closings)
            && !(line.starts_with(char::is_uppercase) && Plain::of(line).has(&WORDS.opens));
        match lines.last_mut() {
            _ if line.is_empty() => {}
            Some(last) if runs_on => *last = format!("{last} {line}"),
            _ => lines.push(line.to_owned()),
        }
        previous = line;
    }
    lines
}

fn sentences(line: &str) -> Vec<&str> {
    let (mut sentences, mut start) = (Vec::new(), 0);
    for (at, mark) in line.match_indices(['.', '!', '?', ';', '。', '！', '？']) {
        let end = at + mark.len();
        if mark != "." || line[end..].starts_with(|next: char| next == ' ' || next.is_uppercase()) {
            sentences.push(line[start..end].trim());
            start = end;
        }
    }
    sentences.push(line[start..].trim());
    sentences
}

/// Where each joiner starts and ends.
fn joints(text: &str) -> Vec<(usize, usize)> {
    let places = JOINERS.iter().flat_map(|joiner| text.match_indices(joiner));
    let mut joints: Vec<_> = places.map(|(at, joiner)| (at, at + joiner.len())).collect();
    joints.sort_unstable();
    joints
}

/// At each joiner that a new request follows, or that follows a greeting.
fn split(sentence: &str) -> Vec<&str> {
    let (mut clauses, mut start) = (Vec::new(), 0);
    for (end, next) in joints(sentence) {
        let Some(before) = sentence.get(start..end) else {
            start = next;
            continue;
        };
        let (left, right) = (Plain::of(before), Plain::of(strings::clip(&sentence[next..], WRAPPED_CHARS)));
        let ends_request = before.ends_with(strings::is_unspaced) && left.has(&WORDS.asks);
        let is_greeting = left.has(&WORDS.greetings) && is_formula(before);
        if right.has(&WORDS.opens) || ends_request || is_greeting {
            clauses.push(before);
            start = next;
        }
    }
    clauses.push(&sentence[start..]);
    clauses
}

/// Whether a greeting or a closing has nothing but a name with it.
fn is_formula(text: &str) -> bool {
    let rest = Plain::of(text).without(&WORDS.greetings).without(&WORDS.closings).content();
    let is_capitalised = |word: &str| strings::words(text).any(|own| is_name(own) && strings::fold(own) == word);
    let is_polite = |word: &str| ["regards", "wishes", "team", "all", "hälsningar", "hälsning"].contains(&word);
    !text.contains(['?', '？'])
        && rest.words().count() <= MAX_NAME_WORDS
        && rest.words().all(|word| is_capitalised(word) || is_polite(word))
}

fn is_name(line: &str) -> bool {
    let is_written_so = |word: &str| match word.starts_with(strings::is_unspaced) {
        true => word.chars().count() <= 5 && !word.contains(|letter| matches!(letter, 'ぁ'..='ゖ')),
        false => word.starts_with(char::is_uppercase),
    };
    let plain = Plain::of(line);
    !line.contains(['?', '？'])
        && plain.words().count() <= MAX_NAME_WORDS
        && strings::words(line).all(is_written_so)
        && ![&WORDS.common, &WORDS.asks, &WORDS.change, &WORDS.order].iter().any(|cues| plain.has(cues))
}
