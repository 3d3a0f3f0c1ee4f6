//! As much of CSS's cascade as it takes to tell which declarations apply to an element.

use std::collections::HashMap;
use std::rc::Rc;

use cssparser::{Delimiter, ParseError, Parser, Token};
use scraper::{ElementRef, Html};

use super::appearance::PROPERTIES;
use super::selector::{self, Selector, key_of, keys_of};
use crate::util::first_chars;

/// Roughly how many elements may be visited in matching one document's selectors.
const MAX_MATCHING_STEPS: usize = 200_000_000;
const STEPS_PER_DECLARATION: usize = 30;
/// Only a picture given as data is longer, and its start tells enough.
const MAX_VALUE_CHARS: usize = 200;
/// How deep `@media` and its kin may nest.
const MAX_NESTING: usize = 4;
const MAX_SELECTOR_BYTES: usize = 512;

#[derive(Clone)]
pub struct Declaration {
    pub property: &'static str,
    /// In lower case, without comments or escapes.
    pub value: Rc<str>,
    is_important: bool,
}

struct Rule {
    selector: Selector,
    /// Specificity, then order in the document.
    rank: (u32, usize),
    visits_siblings: bool,
    declarations: Rc<[Declaration]>,
}

/// The rules of a document's `<style>` elements, filed under a class, id or tag that a match must have.
#[derive(Default)]
pub struct StyleSheet {
    rules: HashMap<String, Vec<Rule>>,
    rule_count: usize,
    most_siblings: usize,
    steps: usize,
}

impl StyleSheet {
    pub fn of(document: &Html) -> Self {
        let most_siblings = document.tree.nodes().map(|node| node.children().count()).max().unwrap_or(0);
        let mut sheet = Self { most_siblings, ..Self::default() };
        for element in document.tree.nodes().filter_map(ElementRef::wrap) {
            if element.value().name() == "style" && element.attr("media").is_none_or(holds_on_a_desktop) {
                sheet.add_rules(&mut Parser::new(&element.text().collect::<String>()), 0);
            }
        }
        sheet
    }

    /// The declarations for an element at this depth, weakest first. None once matching has cost too much.
    pub fn declarations(&mut self, element: ElementRef<'_>, depth: usize) -> Option<Vec<Declaration>> {
        let mut matching = Vec::new();
        for rule in keys_of(element).filter_map(|key| self.rules.get(&key)).flatten() {
            let siblings = if rule.visits_siblings { self.most_siblings } else { 0 };
            self.steps += STEPS_PER_DECLARATION * rule.declarations.len() + depth + siblings;
            if self.steps > MAX_MATCHING_STEPS {
                return None;
            }
            if selector::matches(&rule.selector, element) {
                matching.push(rule);
            }
        }
        matching.sort_by_key(|rule| rule.rank);
        let mut found: Vec<_> = matching.iter().flat_map(|rule| rule.declarations.iter().cloned()).collect();
        found.extend(declarations(&mut Parser::new(element.attr("style").unwrap_or_default())));
        found.sort_by_key(|declaration| declaration.is_important);
        Some(found)
    }

    fn add_rules(&mut self, parser: &mut Parser<'_>, nesting: usize) {
        let mut prelude = vec![String::new()];
        loop {
            let start = parser.position();
            let Ok(token) = parser.next_including_whitespace_and_comments() else { return };
            match token {
                Token::Comment(_) | Token::CDO | Token::CDC => {}
                Token::Semicolon => prelude = vec![String::new()],
                Token::Comma => prelude.push(String::new()),
                Token::CurlyBracketBlock => {
                    inside_block(parser, |block| self.add_block(&prelude, block, nesting));
                    prelude = vec![String::new()];
                }
                _ => {
                    if opens_block(token) {
                        inside_block(parser, |_| ());
                    }
                    if let Some(selector) = prelude.last_mut() {
                        selector.push_str(parser.slice_from(start));
                    }
                }
            }
        }
    }

    fn add_block(&mut self, prelude: &[String], block: &mut Parser<'_>, nesting: usize) {
        if let Some(at_rule) = prelude.first().and_then(|first| first.trim().strip_prefix('@')) {
            let at_rule = at_rule.to_ascii_lowercase();
            let applies = at_rule.strip_prefix("media").map_or(at_rule.starts_with("layer"), holds_on_a_desktop);
            if applies && nesting < MAX_NESTING {
                self.add_rules(block, nesting + 1);
            }
            return;
        }
        let declarations: Rc<[Declaration]> = declarations(block).into();
        for text in prelude.iter().map(|text| text.trim()) {
            if !declarations.is_empty()
                && text.len() <= MAX_SELECTOR_BYTES
                && let Some(selector) = selector::parse(text)
                && let Some(visits_siblings) = selector::visits_siblings(&selector, false)
            {
                self.rule_count += 1;
                let (key, rank) = (key_of(&selector), (selector.specificity(), self.rule_count));
                let rule = Rule { selector, rank, visits_siblings, declarations: declarations.clone() };
                self.rules.entry(key).or_default().push(rule);
            }
        }
    }
}

/// Rules for phones, print and dark mode are passed over, so that one consistent view is judged.
fn holds_on_a_desktop(media: &str) -> bool {
    let media = media.to_ascii_lowercase();
    let is_for_phones = media.split("max-").skip(1).any(|condition| {
        let number = condition.split(|character: char| !character.is_ascii_digit()).find(|digits| !digits.is_empty());
        number.and_then(|digits| digits.parse::<u32>().ok()).is_none_or(|pixels| pixels < 1000)
    });
    !is_for_phones && !["print", "speech", "dark", "not ", "portrait"].iter().any(|word| media.contains(word))
}

fn declarations(parser: &mut Parser<'_>) -> Vec<Declaration> {
    let mut found = Vec::new();
    while !parser.is_exhausted() {
        found.extend(parser.parse_until_after(Delimiter::Semicolon, declaration));
    }
    found
}

fn declaration(parser: &mut Parser<'_>) -> Result<Declaration, ParseError<()>> {
    let name = parser.expect_ident()?;
    let known = PROPERTIES.split(' ').find(|property| name.eq_ignore_ascii_case(property));
    let property = known.ok_or_else(ParseError::unexpected_token)?;
    parser.expect_colon()?;
    let mut words = Vec::new();
    loop {
        parser.skip_whitespace();
        let start = parser.position();
        match parser.next() {
            Ok(Token::Ident(word)) => words.push(word.to_ascii_lowercase()),
            Ok(token) => {
                if opens_block(token) {
                    inside_block(parser, |_| ());
                }
                words.push(parser.slice_from(start).to_ascii_lowercase());
            }
            Err(_) => break,
        }
    }
    let value = words.join(" ");
    let stripped = value.strip_suffix(" ! important");
    Ok(Declaration {
        property,
        value: first_chars(stripped.unwrap_or(&value), MAX_VALUE_CHARS).into(),
        is_important: stripped.is_some(),
    })
}

fn opens_block(token: &Token<'_>) -> bool {
    matches!(token, Token::Function(_) | Token::ParenthesisBlock | Token::SquareBracketBlock)
}

/// Reads the block that has just opened, and moves past its end.
fn inside_block<'i>(parser: &mut Parser<'i>, read: impl FnOnce(&mut Parser<'i>)) {
    // The only error is that `read` left something unread.
    let _: Result<(), ParseError<()>> = parser.parse_nested_block(|block| {
        read(block);
        Ok(())
    });
}
