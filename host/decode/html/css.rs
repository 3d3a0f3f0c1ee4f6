//! As much of CSS's cascade as it takes to tell which declarations apply to an element.

use std::collections::HashMap;
use std::rc::Rc;

use cssparser::{Delimiter, ParseError, Parser, Token};
use scraper::{ElementRef, Html};

use super::appearance::{Appearance, PROPERTIES};
use super::selector::{self, Selector, key_of, keys_of};
use crate::text::first_chars;

const STEPS_PER_DECLARATION: usize = 30;
/// Only a picture given as data is longer, and its start tells enough.
const MAX_VALUE_CHARS: usize = 200;
/// How deep `@media` and its kin may nest.
const MAX_NESTING: usize = 4;
const MAX_SELECTOR_BYTES: usize = 512;
const MAX_RULES: usize = 50_000;
/// Signs of a selector for what a reader must do first, or for something other than an element's text.
const NOT_AT_REST: [&str; 9] =
    [":hover", ":focus", ":active", ":visited", ":checked", ":target", ":before", ":after", "::-"];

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
    /// How many times the cost of a short selector it has.
    cost: usize,
    declarations: Rc<[Declaration]>,
}

/// The rules of a document's `<style>` elements, filed under a class, id or tag that a match must have.
#[derive(Default)]
pub struct StyleSheet {
    rules: HashMap<String, Vec<Rule>>,
    rule_count: usize,
    most_siblings: usize,
    /// Rules that may hide text were passed over.
    pub is_incomplete: bool,
}

impl StyleSheet {
    pub fn of(document: &Html) -> Self {
        let most_siblings = document.tree.nodes().map(|node| node.children().count()).max().unwrap_or(0);
        let mut sheet = Self { most_siblings, ..Self::default() };
        for element in document.tree.nodes().filter_map(ElementRef::wrap) {
            if element.value().name() == "style" && element.attr("media").is_none_or(holds_on_a_desktop) {
                sheet.add_rules(&mut Parser::new(&element.text().collect::<String>()), 0, true);
            }
        }
        sheet
    }

    /// The declarations for an element at this depth, weakest first. None once matching has cost too much.
    pub fn declarations(
        &self,
        element: ElementRef<'_>,
        depth: usize,
        steps_left: &mut usize,
    ) -> Option<Vec<Declaration>> {
        let mut matching = Vec::new();
        for rule in keys_of(element).filter_map(|key| self.rules.get(&key)).flatten() {
            let siblings = if rule.visits_siblings { self.most_siblings } else { 0 };
            let steps = STEPS_PER_DECLARATION * rule.declarations.len() + rule.cost * (depth + siblings);
            *steps_left = steps_left.saturating_sub(steps);
            if *steps_left == 0 {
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

    /// Rules that are not `is_sure` to apply are only looked at for whether they could hide text.
    fn add_rules(&mut self, parser: &mut Parser<'_>, nesting: usize, is_sure: bool) {
        let mut prelude = vec![String::new()];
        loop {
            let start = parser.position();
            let Ok(token) = parser.next_including_whitespace_and_comments() else { return };
            match token {
                Token::Comment(_) | Token::CDO | Token::CDC => {}
                Token::Semicolon => prelude = vec![String::new()],
                Token::Comma if prelude.len() > MAX_RULES => self.is_incomplete = true,
                Token::Comma => prelude.push(String::new()),
                Token::CurlyBracketBlock => {
                    inside_block(parser, |block| self.add_block(&prelude, block, nesting, is_sure));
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

    fn add_block(&mut self, prelude: &[String], block: &mut Parser<'_>, nesting: usize, is_sure: bool) {
        if let Some(at_rule) = prelude.first().and_then(|first| first.trim().strip_prefix('@')) {
            let at_rule = at_rule.to_ascii_lowercase();
            let applies = at_rule.strip_prefix("media").map_or(at_rule.starts_with("layer"), holds_on_a_desktop);
            let may_apply = applies || ["supports", "container", "scope"].iter().any(|name| at_rule.starts_with(name));
            if may_apply && nesting < MAX_NESTING {
                self.add_rules(block, nesting + 1, is_sure && applies);
            } else {
                self.is_incomplete |= may_apply;
            }
            return;
        }
        let start = block.position();
        let declarations: Rc<[Declaration]> = declarations(block).into();
        let has_nested_rules = block.slice_from(start).contains('{');
        self.is_incomplete |= has_nested_rules;
        if declarations.is_empty() {
            return;
        }
        let could_hide = Appearance::could_hide(&declarations);
        for text in prelude.iter().map(|text| text.trim()) {
            if text.len() > MAX_SELECTOR_BYTES || self.rule_count == MAX_RULES {
                self.is_incomplete = true;
            } else if let Some(selector) = selector::parse(text).filter(|_| is_sure) {
                self.add_rule(selector, text.len(), declarations.clone());
            } else {
                let applies_at_rest = text.contains(":not(") || !NOT_AT_REST.iter().any(|sign| text.contains(sign));
                self.is_incomplete |= could_hide && applies_at_rest;
            }
        }
    }

    fn add_rule(&mut self, selector: Selector, length: usize, declarations: Rc<[Declaration]>) {
        let Some(visits_siblings) = selector::visits_siblings(&selector, false) else {
            self.is_incomplete = true;
            return;
        };
        self.rule_count += 1;
        let (key, rank) = (key_of(&selector), (selector.specificity(), self.rule_count));
        let rule = Rule { selector, rank, visits_siblings, cost: 1 + length / 32, declarations };
        self.rules.entry(key).or_default().push(rule);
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

/// Of several for one property only the last counts, so a block holds few however long it is.
fn declarations(parser: &mut Parser<'_>) -> Vec<Declaration> {
    let mut found: Vec<Declaration> = Vec::new();
    while !parser.is_exhausted() {
        if let Ok(new) = parser.parse_until_after(Delimiter::Semicolon, declaration) {
            found.retain(|old| (old.property, old.is_important) != (new.property, new.is_important));
            found.push(new);
        }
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
        // The last two may be `! important`.
        if words.len() > MAX_VALUE_CHARS + 2 {
            words.remove(MAX_VALUE_CHARS);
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
