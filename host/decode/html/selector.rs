//! A CSS selector, with what the cascade must know of it: how to file it, and what it costs to match.

use scraper::ElementRef;
use scraper::selector::{Parser, Simple};
use selectors::matching::{
    self, MatchingContext, MatchingForInvalidation, MatchingMode, NeedsSelectorFlags, QuirksMode,
};
use selectors::parser::{Combinator, Component};

pub type Selector = selectors::parser::Selector<Simple>;

pub fn parse(text: &str) -> Option<Selector> {
    Selector::parse(&Parser, &mut cssparser::Parser::new(text)).ok()
}

pub fn matches(selector: &Selector, element: ElementRef<'_>) -> bool {
    let (mode, quirks, mut caches) = (MatchingMode::Normal, QuirksMode::NoQuirks, Default::default());
    let (flags, invalidation) = (NeedsSelectorFlags::No, MatchingForInvalidation::No);
    let mut context = MatchingContext::new(mode, None, &mut caches, quirks, flags, invalidation);
    matching::matches_selector(selector, 0, None, &element, &mut context)
}

/// None for a selector that searches from inside its brackets, which has no bound on its cost.
pub fn visits_siblings(selector: &Selector, is_in_brackets: bool) -> Option<bool> {
    selector.iter_raw_match_order().try_fold(false, |found, component| match component {
        Component::Has(_) | Component::NthOf(_) => None,
        Component::Combinator(_) if is_in_brackets => None,
        Component::Combinator(Combinator::LaterSibling) | Component::Nth(_) => Some(true),
        Component::Negation(list) | Component::Is(list) | Component::Where(list) => {
            list.slice().iter().try_fold(found, |found, inner| Some(visits_siblings(inner, true)? || found))
        }
        _ => Some(found),
    })
}

/// A class, id or tag that an element needs to match the selector, or `*` if there is none.
pub fn key_of(selector: &Selector) -> String {
    let keys = selector.iter().filter_map(|component| match component {
        Component::Class(class) => Some(format!(".{}", class.0)),
        Component::ID(id) => Some(format!("#{}", id.0)),
        Component::LocalName(tag) => Some(tag.name.0.to_string()),
        _ => None,
    });
    keys.last().map_or("*".into(), |key| key.to_ascii_lowercase())
}

pub fn keys_of(element: ElementRef<'_>) -> impl Iterator<Item = String> {
    let element = element.value();
    let classes = element.classes().map(|class| format!(".{class}"));
    let others = ["*".to_owned(), element.name().to_owned()].into_iter().chain(element.id().map(|id| format!("#{id}")));
    classes.chain(others).map(|key| key.to_ascii_lowercase())
}
