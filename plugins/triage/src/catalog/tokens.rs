//! Splits a product's name, or a sentence, into names, sizes and the words between them.

use super::terms::{self, Size, Term};
use super::words::{self, Kind, Language};
use crate::strings;

const MAX_JAPANESE_WORD_CHARS: usize = 12;
const PARTICLES: &str = "はがをにでもへか";

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    /// `is_joined` tells that the next word follows with no space, as in Japanese.
    Word {
        text: String,
        kind: Option<Kind>,
        is_joined: bool,
    },
    Size(Size),
    Link(Kind),
}

/// `is_known` picks the names out of a run of hiragana. Without it, the run is one name.
pub fn of(folded: &str, language: Language, is_known: Option<&dyn Fn(&str) -> bool>) -> Vec<Token> {
    let mut tokens = Vec::new();
    for term in terms::split(folded) {
        match term {
            Term::Size(size) => tokens.push(Token::Size(size)),
            Term::Mark('&' | '+') => tokens.push(Token::Link(Kind::And)),
            Term::Mark(_) => tokens.push(Token::Link(Kind::Comma)),
            Term::Word(word) if word.starts_with(strings::is_unspaced) => {
                let letters: Vec<char> = word.chars().collect();
                for run in letters.chunk_by(|a, b| script(*a) == script(*b) || *b == 'ー') {
                    match script(run[0]) {
                        Script::Hiragana => hiragana(run, is_known, &mut tokens),
                        Script::Kanji => kanji(run, &mut tokens),
                        Script::Katakana => tokens.push(token(&String::from_iter(run), language, true)),
                    }
                }
                if let Some(Token::Word { is_joined, .. }) = tokens.last_mut() {
                    *is_joined = false;
                }
            }
            Term::Word(word) => tokens.push(token(word, language, false)),
        }
    }
    tokens
}

fn token(word: &str, language: Language, is_joined: bool) -> Token {
    match words::kind(word, language) {
        kind @ (None | Some(Kind::Measure | Kind::Form | Kind::Quality)) => {
            Token::Word { text: word.into(), kind, is_joined }
        }
        Some(kind) => Token::Link(kind),
    }
}

#[derive(PartialEq)]
enum Script {
    Hiragana,
    Katakana,
    Kanji,
}

fn script(letter: char) -> Script {
    match letter {
        '\u{3040}'..='\u{309f}' => Script::Hiragana,
        '\u{30a0}'..='\u{30ff}' => Script::Katakana,
        _ => Script::Kanji,
    }
}

/// Parts a run at each general word of two letters or more, and at the 用 of 子供用.
fn kanji(run: &[char], tokens: &mut Vec<Token>) {
    let word = |letters: &[char]| token(&String::from_iter(letters), Language::Japanese, true);
    let (mut start, mut at) = (0, 0);
    while at < run.len() {
        let is_general = |&end: &usize| end <= run.len() && matches!(word(&run[at..end]), Token::Link(_));
        let general = [at + 4, at + 2].into_iter().find(is_general);
        let Some(end) =
            general.or((run[at] == '用' && (at == 0 || at - start > 1 || at + 1 == run.len())).then_some(at + 1))
        else {
            at += 1;
            continue;
        };
        tokens.extend((start < at).then(|| word(&run[start..at])));
        tokens.push(word(&run[at..end]));
        (start, at) = (end, end);
    }
    tokens.extend((start < at).then(|| word(&run[start..])));
}

fn hiragana(run: &[char], is_known: Option<&dyn Fn(&str) -> bool>, tokens: &mut Vec<Token>) {
    let word = |letters: &[char]| token(&String::from_iter(letters), Language::Japanese, true);
    // A lone letter is a particle, or the end of the word before it.
    let between = |letters: &[char]| match letters {
        [] => None,
        ['と' | 'や'] => Some(Token::Link(Kind::And)),
        ['の'] | [_, 'の'] | ['の', 'お' | 'ご'] => Some(Token::Link(Kind::Of)),
        [letter] if !PARTICLES.contains(*letter) => None,
        _ => Some(Token::Link(Kind::Plain)),
    };
    let Some(is_known) = is_known else {
        let name = run.strip_suffix(&['の']).unwrap_or(run);
        let name = name.strip_prefix(&['の']).filter(|_| !tokens.is_empty()).unwrap_or(name);
        return tokens.extend(if name.len() > 1 { Some(word(name)) } else { between(run) });
    };
    let (mut start, mut at) = (0, 0);
    while at < run.len() {
        // Two letters turn up inside any sentence, so they must stand as a word does.
        let stands = |end: usize| {
            end - at > 2
                || (at < 2 && run.get(end).is_none_or(|&next| "のとやって".contains(next) || PARTICLES.contains(next)))
        };
        let mut ends = (at + 2..=run.len().min(at + MAX_JAPANESE_WORD_CHARS)).rev();
        let Some(end) = ends.find(|&end| stands(end) && is_known(&String::from_iter(&run[at..end]))) else {
            at += 1;
            continue;
        };
        tokens.extend(between(&run[start..at]).into_iter().chain([word(&run[at..end])]));
        (start, at) = (end, end);
    }
    tokens.extend(between(&run[start..]));
}
