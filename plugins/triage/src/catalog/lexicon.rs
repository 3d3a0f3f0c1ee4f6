//! The shop's own words for its products, and the part that each word plays in a name.

use std::collections::BTreeSet;

use super::index::Role;
use super::tokens::{self, Token};
use super::words::{Kind, Language};
use crate::business::SearchWords;
use crate::strings;

const MIN_STEM_CHARS: usize = 3;
/// The index's words for a name that has `and` or a comma in it.
pub const AND: &str = "&";
pub const COMMA: &str = ",";

pub struct Lexicon {
    pub qualifiers: BTreeSet<String>,
    endings: Vec<String>,
    /// What customers say, and the catalogue's words for it.
    pub synonyms: Vec<(Vec<String>, Vec<String>)>,
}

impl Lexicon {
    pub fn new(words: &SearchWords) -> Self {
        let split = |phrase: &String| -> Vec<String> {
            let tokens = tokens::of(&strings::fold(phrase), Language::Unknown, None).into_iter();
            tokens.filter_map(|token| if let Token::Word { text, .. } = token { Some(text) } else { None }).collect()
        };
        let pairs = words.synonyms.iter().flat_map(|(word, all)| all.0.iter().map(move |it| (split(it), split(word))));
        Self {
            qualifiers: words.qualifiers.0.iter().map(|word| strings::fold(word)).collect(),
            endings: words.endings.0.iter().map(|ending| strings::fold(ending)).collect(),
            synonyms: pairs.filter(|(said, meant)| !said.is_empty() && !meant.is_empty()).collect(),
        }
    }

    /// Each word that shares a stem with this one.
    pub fn forms(&self, word: &str, language: Language) -> BTreeSet<String> {
        if !word.ends_with(char::is_alphabetic) || word.starts_with(strings::is_unspaced) {
            return [word.into()].into();
        }
        // A Swedish ending would make an English car a cart.
        let applies = |ending: &&str| language != Language::English || !Language::Swedish.endings().contains(ending);
        let endings = || {
            self.endings
                .iter()
                .map(String::as_str)
                .filter(applies)
                .chain(language.endings().iter().copied())
                .chain([""])
        };
        let stems = endings().filter_map(|ending| word.strip_suffix(ending));
        let mut forms = BTreeSet::from([word.to_owned()]);
        for stem in stems.filter(|stem| stem.chars().count() >= MIN_STEM_CHARS) {
            // A stem may change before an ending: regel, reglar; battery, batteries; shelf, shelves.
            let changes = [("", ""), ("el", "l"), ("l", "el"), ("y", "ie"), ("ie", "y"), ("f", "ve"), ("ve", "f")];
            for (start, end) in changes.iter().filter_map(|(old, new)| Some((stem.strip_suffix(old)?, new))) {
                forms.extend(endings().map(|ending| [start, end, ending].concat()));
            }
        }
        forms
    }

    /// Other words, such as a colour, only choose between products.
    pub fn names_a_product(&self, word: &str, kind: Option<Kind>) -> bool {
        word.len() > 1 && matches!(kind, None | Some(Kind::Measure)) && !self.qualifiers.contains(word)
    }

    /// What the index holds for a product's name.
    pub fn entries(&self, label: &str) -> Vec<(String, Role)> {
        let tokens = tokens::of(&strings::fold(label), Language::Unknown, None);
        let is_name =
            |token: &Token| matches!(token, Token::Word { text, kind, .. } if self.names_a_product(text, *kind));
        let has_name = tokens.iter().any(is_name);
        let (mut entries, mut is_aside) = (Vec::new(), false);
        for (at, token) in tokens.iter().enumerate() {
            match token {
                Token::Word { text, kind, is_joined } => {
                    let is_unspaced = text.starts_with(strings::is_unspaced);
                    let is_model =
                        |token: &Token| matches!(token, Token::Word { text, .. } if text.contains(char::is_numeric));
                    let goes_on = |token: &&Token| matches!(token, Token::Word { .. } | Token::Link(Kind::Of));
                    let modifies = (*is_joined || !is_unspaced)
                        && tokens[at + 1..].iter().take_while(goes_on).any(|next| is_name(next) && !is_model(next));
                    let is_head = match kind {
                        Some(Kind::Form) => !tokens.get(at + 1).is_some_and(is_name),
                        _ => (is_name(token) || !has_name) && !modifies,
                    };
                    let role = if is_head { Role::Head } else { Role::Modifier };
                    entries.push((text.clone(), if is_aside { Role::Aside } else { role }));
                }
                Token::Size(size) => entries.extend(size.keys().map(|key| (key, Role::Aside))),
                Token::Link(Kind::And) => entries.push((AND.into(), Role::Aside)),
                Token::Link(Kind::Comma) => entries.push((COMMA.into(), Role::Aside)),
                // In `Box of chocolates`, the thing comes last.
                Token::Link(Kind::For) => {
                    is_aside |=
                        tokens[..at].iter().any(|it| is_name(it) && matches!(it, Token::Word { kind: None, .. }));
                }
                Token::Link(_) => {}
            }
        }
        entries
    }
}
