//! Splits text into the tokens that phrases are matched against.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

const FULL_STOP: &str = ".";
const COMMA: &str = ",";

pub struct Prose {
    /// With full-width and decomposed letters in their ordinary form.
    text: String,
    pub tokens: Vec<Token>,
}

/// A word in lower case, with `#` for each run of digits; or one character of a script
/// that has no spaces; or the mark that ends a sentence or a clause.
pub struct Token {
    pub word: String,
    place: Range<usize>,
}

impl Prose {
    pub fn new(text: &str) -> Self {
        Self::split(text, "")
    }

    /// Reads a word of a phrase, in which wildcards count as letters.
    pub fn of_pattern(text: &str) -> Self {
        Self::split(text, "*#")
    }

    fn split(text: &str, wildcards: &str) -> Self {
        let text: String = text.nfkc().collect();
        let is_letter = |letter: char| (letter.is_alphanumeric() && !is_unspaced(letter)) || wildcards.contains(letter);
        let mut tokens: Vec<Token> = Vec::new();
        let (mut letters, mut in_word, mut previous) = (text.char_indices().peekable(), false, ' ');
        while let Some((start, letter)) = letters.next() {
            let place = start..start + letter.len_utf8();
            let next = letters.peek().map_or(' ', |&(_, next)| next);
            let is_number = |letter: char| letter.is_ascii_digit() || (letter == '#' && is_letter(letter));
            // As in 14:30, 3:e and 45×145.
            let joins = is_number(previous)
                && ((".,/-×".contains(letter) && is_number(next)) || (letter == ':' && is_letter(next)));
            let is_apostrophe = in_word && "'’".contains(letter);
            if is_letter(letter) || joins || is_apostrophe {
                if !in_word {
                    tokens.push(Token { word: String::new(), place: place.clone() });
                }
                if let Some(token) = tokens.last_mut().filter(|_| !is_apostrophe) {
                    token.push(letter, place.end);
                }
            } else if let Some(word) = standalone(letter, next) {
                tokens.push(Token { word, place });
            }
            (in_word, previous) = (is_letter(letter) || joins || is_apostrophe, letter);
        }
        Self { text, tokens }
    }

    /// The text of these tokens as it was written.
    pub fn quote(&self, tokens: Range<usize>) -> &str {
        let tokens = self.tokens.get(tokens).unwrap_or_default();
        let place = tokens.first().zip(tokens.last()).map(|(first, last)| first.place.start..last.place.end);
        place.and_then(|place| self.text.get(place)).unwrap_or_default()
    }

    /// For each token, the number of the clause that it stands in.
    pub fn clauses(&self) -> Vec<usize> {
        let count = |clause: &mut usize, token: &Token| {
            *clause += usize::from(token.is_punctuation());
            Some(*clause)
        };
        self.tokens.iter().scan(0, count).collect()
    }

    /// As many of these positions as make up `words`, stopping where the clause ends.
    pub fn within_clause(&self, positions: impl Iterator<Item = usize>, mut words: f32) -> impl Iterator<Item = usize> {
        positions.take_while(move |&position| {
            let token = self.tokens.get(position).filter(|token| !token.is_punctuation());
            words -= token.map_or(f32::INFINITY, Token::length);
            words >= 0.0
        })
    }
}

impl Token {
    fn push(&mut self, letter: char, end: usize) {
        match letter {
            '0'..='9' if self.word.ends_with('#') => {}
            '0'..='9' => self.word.push('#'),
            '×' => self.word.push('x'),
            _ => self.word.extend(letter.to_lowercase()),
        }
        self.place.end = end;
    }

    pub fn ends_sentence(&self) -> bool {
        self.word == FULL_STOP
    }

    pub fn is_punctuation(&self) -> bool {
        self.ends_sentence() || self.word == COMMA
    }

    /// In words. One of Japanese takes two or three characters.
    pub fn length(&self) -> f32 {
        if self.word.starts_with(is_unspaced) { 0.4 } else { 1.0 }
    }
}

fn standalone(letter: char, next: char) -> Option<String> {
    match letter {
        '.' if next.is_alphanumeric() => None,
        '.' | '!' | '?' | '。' => Some(FULL_STOP.into()),
        '\n' if next == '\n' => Some(FULL_STOP.into()),
        ',' | ';' | '、' => Some(COMMA.into()),
        _ => is_unspaced(letter).then(|| letter.into()),
    }
}

fn is_unspaced(letter: char) -> bool {
    matches!(letter, '々' | '\u{3041}'..='\u{30fa}' | 'ー' | '\u{3400}'..='\u{9fff}')
}
