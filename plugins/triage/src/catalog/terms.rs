//! Splits a product's name, or a customer's question, into words and sizes.

use crate::strings;

const UNITS: [&str; 9] = ["mm", "cm", "kg", "ml", "cl", "dl", "m", "g", "l"];

const MARKS: [char; 12] = [',', ';', ':', '\t', '(', ')', '|', '、', '–', '—', '&', '+'];

#[derive(PartialEq)]
pub enum Term<'a> {
    Word(&'a str),
    Size(Size),
    Mark(char),
}

/// `45x145`, however it was typed, or a lone number such as that of `12 mm`.
#[derive(Clone, Debug, PartialEq)]
pub struct Size {
    numbers: Vec<String>,
    unit: Option<&'static str>,
}

pub fn split(folded: &str) -> Vec<Term<'_>> {
    let (mut terms, mut rest) = (Vec::new(), folded);
    while let Some(start) = rest.find(char::is_alphanumeric) {
        let gap;
        (gap, rest) = rest.split_at(start);
        let mark = gap.chars().find(|letter| MARKS.contains(letter)).or(gap.contains(" - ").then_some('–'));
        terms.extend(mark.map(Term::Mark));
        let word = strings::words(rest).next().unwrap_or(rest);
        // The size in "regel45x145" stands apart, but the grade "c24" is one word.
        let stem = word.find(|letter: char| letter.is_ascii_digit()).unwrap_or(word.len());
        match Size::read(&rest[stem..]).filter(|(size, _)| stem == 0 || (stem < word.len() && size.is_compound())) {
            Some((size, after)) => {
                terms.extend((stem > 0).then(|| Term::Word(&word[..stem])));
                terms.push(Term::Size(size));
                rest = after;
            }
            None => {
                terms.push(Term::Word(word));
                rest = &rest[word.len()..];
            }
        }
    }
    terms
}

pub fn sizes(text: &str) -> Vec<Size> {
    let folded = strings::fold(text);
    split(&folded).into_iter().filter_map(|term| if let Term::Size(size) = term { Some(size) } else { None }).collect()
}

impl Size {
    /// The size that `text` starts with, and the text after it.
    fn read(text: &str) -> Option<(Self, &str)> {
        let mut size = Self { numbers: Vec::new(), unit: None };
        let mut next = number(text);
        let mut rest = text;
        while let Some((digits, after)) = next {
            size.numbers.push(digits);
            let unit = UNITS.iter().find_map(|&unit| {
                let after = after.trim_start_matches(' ').strip_prefix(unit)?;
                let goes_on = after.starts_with(|letter: char| {
                    letter != 'x' && letter.is_alphanumeric() && !strings::is_unspaced(letter)
                });
                (!goes_on).then_some((unit, after))
            });
            size.unit = unit.map(|(unit, _)| unit);
            rest = unit.map_or(after, |(_, after)| after);
            let times = rest.trim_start_matches(' ').strip_prefix(['x', '×', '*', '✕']);
            next = times.and_then(|after| number(after.trim_start_matches(' ')));
        }
        (!size.numbers.is_empty()).then_some((size, rest))
    }

    pub fn is_compound(&self) -> bool {
        self.numbers.len() > 1
    }

    /// Whether it is more than a bare number.
    pub fn is_measured(&self) -> bool {
        self.is_compound() || self.unit.is_some()
    }

    /// Whether both are lone numbers in the same unit.
    pub fn is_like(&self, other: &Self) -> bool {
        !self.is_compound() && !other.is_compound() && self.unit == other.unit
    }

    /// What the index holds for it, the most telling last.
    pub fn keys(&self) -> impl Iterator<Item = String> {
        let section = self.numbers.first_chunk().map(|[a, b]| format!("{}x{}#", a.min(b), a.max(b)));
        self.numbers.first().map(|first| format!("{first}#")).into_iter().chain(section)
    }

    /// Whether a customer who wrote this means `product`. They may leave out a length, or turn a section round.
    pub fn means(&self, product: &Self) -> bool {
        match (self.numbers.as_slice(), product.numbers.as_slice()) {
            // With no unit, a lone number is more likely a quantity.
            ([own], [first, ..]) => {
                own == first && (self.unit == product.unit || (self.unit == Some("mm") && product.unit.is_none()))
            }
            ([a, b, own @ ..], [c, d, listed @ ..]) => {
                ((a, b) == (c, d) || (a, b) == (d, c)) && own.iter().zip(listed).all(|(own, listed)| own == listed)
            }
            _ => false,
        }
    }
}

impl std::fmt::Display for Size {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.numbers.join("x"))
    }
}

/// The number that `text` starts with, and the text after it.
fn number(text: &str) -> Option<(String, &str)> {
    fn digits(text: &str) -> (&str, &str) {
        text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
    }
    let (whole, rest) = Some(digits(text)).filter(|(whole, _)| !whole.is_empty())?;
    // In "45x95,45x145" the comma is no decimal comma.
    match rest.strip_prefix(['.', ',']).map(digits).filter(|(decimals, _)| decimals.len() == 1) {
        Some(("0", rest)) => Some((whole.to_owned(), rest)),
        Some((decimals, rest)) => Some((format!("{whole}.{decimals}"), rest)),
        None => Some((whole.to_owned(), rest)),
    }
}
