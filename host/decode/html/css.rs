//! As much of CSS's cascade as it takes to tell which declarations apply to an element.

use std::collections::HashMap;
use std::rc::Rc;

use cssparser::{Delimiter, ParseError, Parser, Token};
use scraper::{ElementRef, Html, Selector};

use super::appearance::PROPERTIES;

/// Roughly how many elements may be visited in matching one document's selectors.
const MAX_MATCHING_STEPS: usize = 50_000_000;
const MAX_SELECTOR_BYTES: usize = 512;
/// How deep `@media` and its kin may nest.
const MAX_NESTING: usize = 4;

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
    rank: ([usize; 3], usize),
    /// Whether matching it can visit every sibling or descendant.
    is_costly: bool,
    declarations: Rc<[Declaration]>,
}

/// The rules of a document's `<style>` elements, filed under a class, id or tag that a match must have.
#[derive(Default)]
pub struct StyleSheet {
    rules: HashMap<String, Vec<Rule>>,
    rule_count: usize,
    node_count: usize,
    steps: usize,
}

impl StyleSheet {
    pub fn of(document: &Html) -> Self {
        let mut sheet = Self { node_count: document.tree.nodes().len(), ..Self::default() };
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
            self.steps += rule.declarations.len() + if rule.is_costly { self.node_count } else { depth };
            if self.steps > MAX_MATCHING_STEPS {
                return None;
            }
            if rule.selector.matches(&element) {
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
                && let Ok(selector) = Selector::parse(text)
            {
                self.rule_count += 1;
                let rule = Rule {
                    selector,
                    rank: (specificity(text), self.rule_count),
                    is_costly: ["~", ":nth", "-of-type", ":has"].iter().any(|sign| text.to_lowercase().contains(sign)),
                    declarations: declarations.clone(),
                };
                self.rules.entry(key_of(text)).or_default().push(rule);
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
    Ok(Declaration { property, value: stripped.unwrap_or(&value).into(), is_important: stripped.is_some() })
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

/// The last class, id or tag of a simple selector, and `*` for any other.
fn key_of(selector: &str) -> String {
    let last = selector.rsplit([' ', '\t', '\r', '\n', '>', '+', '~']).next().unwrap_or_default();
    if selector.contains(['\\', '(', '[']) || last.contains([':', '|']) {
        return "*".into();
    }
    last[last.rfind(['.', '#']).unwrap_or(0)..].to_ascii_lowercase()
}

fn keys_of(element: ElementRef<'_>) -> impl Iterator<Item = String> {
    let element = element.value();
    let classes = element.classes().map(|class| format!(".{class}"));
    let others = ["*".to_owned(), element.name().to_owned()].into_iter().chain(element.id().map(|id| format!("#{id}")));
    classes.chain(others).map(|key| key.to_ascii_lowercase())
}

fn specificity(selector: &str) -> [usize; 3] {
    let tags = selector.split([' ', '>', '+', '~']).filter(|part| part.starts_with(char::is_alphabetic));
    [selector.matches('#').count(), selector.matches(['.', '[', ':']).count(), tags.count()]
}
